//! Walls, which all three plugins share.

mod index;
mod moving;
mod parts;
mod response;
mod surface;
mod sync;
mod wall;

pub(crate) use index::WallIndex;
pub use moving::{MovingWall, WallDrive};
pub(crate) use parts::WallData;
pub use response::{BounceHook, BounceResponse, Breakable, HookedImpact, WallSensor};
pub use surface::{BounceLayers, BounceMaterial};
pub use sync::SyncWalls;
pub use wall::Wall;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use crate::CaromSystems;

pub(crate) fn register(app: &mut App) {
    #[cfg(feature = "lyon")]
    app.register_type::<crate::WallFromShape>();
    app.init_resource::<WallIndex>()
        .register_type::<Wall>()
        .register_type::<MovingWall>()
        .register_type::<WallDrive>()
        .register_type::<BounceMaterial>()
        .register_type::<BounceLayers>()
        .register_type::<BounceResponse>()
        .register_type::<Breakable>()
        .register_type::<WallSensor>()
        .add_observer(sync::drop_wall)
        .add_observer(sync::drop_disabled_wall)
        .add_observer(sync::note_removal)
        .add_observer(moving::note_first_pose)
        .add_systems(PostStartup, sync::systems().ambiguous_with_all())
        .add_systems(
            RunFixedMainLoop,
            sync::systems()
                .run_if(sync::no_step_ran)
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                .ambiguous_with_all(),
        )
        .add_systems(Last, (sync::end_frame, moving::confirm_first_poses).ambiguous_with_all());
}

pub(crate) fn schedule(app: &mut App, schedule: InternedScheduleLabel) {
    app.add_systems(
        schedule,
        (
            (crate::settings::note_step_length, moving::confirm_first_poses, moving::drive)
                .chain()
                .in_set(CaromSystems::Move)
                .in_set(Driving),
            sync::systems().in_set(CaromSystems::SyncWalls),
            moving::end_sweeps.in_set(CaromSystems::Bounce).in_set(EndingSweeps),
        ),
    );
}

/// Where walls are driven, for other systems of that part of the step to come after.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Driving;

/// Where moving walls take their new pose as their last, for the balls to come before.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EndingSweeps;
