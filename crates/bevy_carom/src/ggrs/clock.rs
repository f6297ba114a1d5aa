//! Tracks the steps of a session, so that drawing can be smoothed and maps can be spawned inside a step.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ggrs::{AdvanceWorld, AdvanceWorldSystems, RollbackFrameCount, RunGgrsSystems};
use bevy_time::Time;

use crate::common::settings::{Clock, RollbackClock};
use crate::wall_bounce::draw_true;

pub(super) fn register(app: &mut App) {
    let note_step =
        |frame: Res<RollbackFrameCount>, mut clock: ResMut<RollbackClock>| clock.frame = frame.0;
    app.init_resource::<RollbackClock>()
        .add_systems(
            AdvanceWorld,
            note_step
                .after(AdvanceWorldSystems::First)
                .before(AdvanceWorldSystems::Main)
                .ambiguous_with_all(),
        )
        .add_systems(
            PreUpdate,
            (
                draw_true().before(RunGgrsSystems),
                note_frame.after(RunGgrsSystems).ambiguous_with_all(),
            ),
        );
}

/// Estimates the fraction of a step that is left over after this frame, since bevy_ggrs keeps its own remainder
/// private. The estimate adds each frame's time, and subtracts the time of each new step.
fn note_frame(
    (time, clock, frame): (Res<Time>, Clock, Res<RollbackFrameCount>),
    mut rollback: ResMut<RollbackClock>,
    mut last: Local<i32>,
) {
    let steps = f64::from(frame.0 - core::mem::replace(&mut *last, frame.0));
    let fraction = rollback.fraction + time.delta_secs_f64() / clock.next_step() - steps;
    *rollback = RollbackClock { frame: frame.0, fraction: fraction.clamp(0.0, 1.0) };
}
