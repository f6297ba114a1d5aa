//! Walls, kept in an index that follows their components.

mod changes;
mod index;
mod moving;
mod parts;

pub use changes::SyncWalls;
pub(crate) use index::WallIndex;
pub(crate) use parts::WallData;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use crate::common::sets::{CaromSystems, Driving, EndingSweeps};

pub(crate) fn register(app: &mut App) {
    #[cfg(feature = "lyon")]
    app.register_type::<crate::lyon::WallFromShape>();
    app.init_resource::<WallIndex>()
        .add_observer(changes::drop_wall)
        .add_observer(changes::drop_disabled_wall)
        .add_observer(changes::note_removal)
        .add_observer(moving::note_first_pose)
        .add_systems(PostStartup, changes::systems().ambiguous_with_all())
        .add_systems(
            RunFixedMainLoop,
            changes::systems()
                .run_if(changes::no_step_ran)
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                .ambiguous_with_all(),
        )
        .add_systems(Last, (changes::end_frame, moving::confirm_first_poses).ambiguous_with_all());
}

pub(crate) fn schedule(app: &mut App, schedule: InternedScheduleLabel) {
    app.add_systems(
        schedule,
        (
            (crate::common::settings::note_step_length, moving::confirm_first_poses, moving::drive)
                .chain()
                .in_set(CaromSystems::Move)
                .in_set(Driving),
            changes::systems().in_set(CaromSystems::SyncWalls),
            moving::end_sweeps.in_set(CaromSystems::Bounce).in_set(EndingSweeps),
        ),
    );
}
