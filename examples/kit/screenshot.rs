//! Runs an exact number of steps, saves a picture or a film's frames, and exits.

use core::time::Duration;
use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::{TimeSystems, TimeUpdateStrategy};

use crate::Phase;

const STEPS_A_FRAME: u32 = 256;
/// The steps between two frames of a film.
const FILM_STEPS: u32 = 3;
/// New meshes and text take a few frames to reach the screen.
const SETTLING_FRAMES: u32 = 6;

#[derive(Resource)]
struct Plan {
    file: PathBuf,
    steps_left: u32,
    still_frames: u32,
    /// For a film, the frames that are saved and those that are wanted.
    film: Option<(u32, u32)>,
}

pub(crate) fn take(app: &mut App, file: PathBuf, steps: u32, frames: Option<u32>) {
    app.insert_resource(Plan {
        file,
        steps_left: steps,
        still_frames: 0,
        film: frames.map(|count| (0, count)),
    })
    .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX))
    .add_systems(First, pace.before(TimeSystems))
    .add_systems(FixedLast, |mut plan: ResMut<Plan>| plan.steps_left -= 1);
}

fn pace(
    mut plan: ResMut<Plan>,
    phase: Res<Phase>,
    mut clock: ResMut<TimeUpdateStrategy>,
    mut commands: Commands,
) {
    let steps = match *phase {
        Phase::Loading | Phase::BadLevel(_) => 0,
        Phase::Playing | Phase::Over(_) => plan.steps_left.min(STEPS_A_FRAME),
    };
    *clock = TimeUpdateStrategy::FixedTimesteps(steps);
    if steps == 0 && *phase != Phase::Loading {
        plan.still_frames += 1;
        if plan.still_frames == SETTLING_FRAMES {
            commands.spawn(Screenshot::primary_window()).observe(save);
        }
    }
}

fn save(
    shot: On<ScreenshotCaptured>,
    mut plan: ResMut<Plan>,
    phase: Res<Phase>,
    mut exit: MessageWriter<AppExit>,
) {
    let numbered = |(saved, _): (u32, u32)| plan.file.with_extension(format!("{saved:04}.png"));
    let file = plan.film.map_or(plan.file.clone(), numbered);
    let write = || -> Result<(), Box<dyn core::error::Error>> {
        Ok(shot.image.clone().try_into_dynamic()?.to_rgb8().save(&file)?)
    };
    let saved = write().inspect_err(|cause| error!("cannot save {}: {cause}", file.display()));
    if saved.is_err() || matches!(*phase, Phase::BadLevel(_)) {
        exit.write(AppExit::error());
    } else if let Some((saved, count)) = plan.film.filter(|&(saved, count)| saved + 1 < count) {
        (plan.film, plan.steps_left) = (Some((saved + 1, count)), FILM_STEPS);
        plan.still_frames = SETTLING_FRAMES - 1;
    } else {
        exit.write(AppExit::Success);
    }
}
