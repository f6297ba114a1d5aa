//! Walls, kept in an index that follows their components.

mod changes;
mod first_pose;
mod frames;
mod index;
#[cfg(not(dim3))]
mod joints;
mod moving;
mod parts;
mod trails;

pub use changes::SyncWalls;
pub(crate) use index::{Carriage, WallIndex};
#[cfg(not(dim3))]
pub(crate) use joints::Joints;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use crate::common::sets::{CaromSystems, EndingSweeps};
use crate::common::settings::StepLength;
#[cfg(feature = "lyon")]
use crate::scenes::SaveInScenes;

pub(crate) fn register(app: &mut App) {
    #[cfg(feature = "lyon")]
    app.save_in_scenes::<crate::lyon::WallFromShape>()
        .save_in_scenes::<crate::lyon::SolidStroke>()
        .add_observer(crate::lyon::note_stroke::<Add>)
        .add_observer(crate::lyon::note_stroke::<Remove>);
    #[cfg(not(dim3))]
    app.add_observer(joints::mark_new_anchor);
    app.init_resource::<WallIndex>()
        .add_observer(changes::drop_wall)
        .add_observer(changes::await_wall)
        .add_observer(changes::note_removal)
        .init_resource::<first_pose::Orphan>()
        .init_resource::<frames::Seen>()
        .add_observer(first_pose::note_first_pose)
        .add_observer(first_pose::note_old_parent)
        .add_observer(first_pose::note_new_parent)
        .add_observer(first_pose::note_no_parent)
        .add_systems(
            RunFixedMainLoop,
            (
                (first_pose::confirm_first_poses, frames::note_moves)
                    .chain()
                    .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
                    .before(RunFixedMainLoopSystems::FixedMainLoop),
                frames::pass_over_steps.after(RunFixedMainLoopSystems::AfterFixedMainLoop),
            )
                .ambiguous_with_all(),
        )
        .add_systems(PostStartup, changes::systems::<false>().ambiguous_with_all())
        .add_systems(
            RunFixedMainLoop,
            changes::systems::<false>()
                .run_if(changes::no_step_ran)
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                .ambiguous_with_all(),
        )
        .add_systems(
            Last,
            (changes::end_frame, first_pose::confirm_first_poses, frames::note_moves)
                .chain()
                .ambiguous_with_all(),
        );
}

pub(crate) fn schedule(app: &mut App, schedule: InternedScheduleLabel) {
    // If the plugins run in several schedules, the movers run in only one of them.
    let moves = move |length: Res<StepLength>| length.schedule == schedule;
    let movers = (
        crate::common::settings::note_step_length,
        first_pose::confirm_first_poses,
        crate::common::drive::work_flippers,
        (
            changes::sync_if_any_yields,
            #[cfg(not(dim3))]
            joints::mark_anchors,
        ),
        moving::drive,
        moving::walk,
        moving::note_roads,
    );
    let any_ride = |balls: Query<(), changes::Carriers>| !balls.is_empty();
    app.add_systems(
        schedule,
        (
            movers.chain().run_if(moves).in_set(CaromSystems::Move),
            (
                changes::systems::<true>().run_if(moves),
                changes::systems::<false>().run_if(not(moves)),
            )
                .chain()
                .in_set(CaromSystems::SyncWalls),
            (moving::end_sweeps, changes::sync_walls::<false>.run_if(any_ride))
                .chain()
                .run_if(moves)
                .in_set(CaromSystems::Bounce)
                .in_set(EndingSweeps),
        ),
    );
}
