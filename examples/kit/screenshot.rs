//! Runs an exact number of steps, saves a picture and exits.

use core::time::Duration;
use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::{TimeSystems, TimeUpdateStrategy};

use crate::Phase;

const STEPS_A_FRAME: u32 = 256;
/// New meshes and text take a few frames to reach the screen.
const SETTLING_FRAMES: u32 = 6;

#[derive(Resource)]
struct Plan {
    file: PathBuf,
    steps_left: u32,
    still_frames: u32,
}

pub(crate) fn take(app: &mut App, file: PathBuf, steps: u32) {
    app.insert_resource(Plan { file, steps_left: steps, still_frames: 0 })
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
    plan: Res<Plan>,
    phase: Res<Phase>,
    mut exit: MessageWriter<AppExit>,
) {
    let write = || -> Result<(), Box<dyn core::error::Error>> {
        Ok(shot.image.clone().try_into_dynamic()?.to_rgb8().save(&plan.file)?)
    };
    let saved = write().inspect_err(|cause| error!("cannot save {}: {cause}", plan.file.display()));
    let failed = saved.is_err() || matches!(*phase, Phase::BadLevel(_));
    exit.write(if failed { AppExit::error() } else { AppExit::Success });
}
