//! The parts of a step.

use bevy_ecs::prelude::*;

/// The parts of a step, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CaromSystems {
    /// The whole step. Give it a run condition to pause Carom.
    Step,
    /// Moves the entities that have a [`WallDrive`](crate::drives::WallDrive) or
    /// [`Waypoints`](crate::drives::Waypoints).
    Move,
    /// Updates Carom's index of walls with the walls that have changed.
    SyncWalls,
    /// Moves the balls, and solves their impacts.
    Bounce,
    /// Solves the shot of each [`TargetLead`](crate::guns::TargetLead), and turns turrets.
    Lead,
    /// Casts each [`BoxRay`](crate::rays::BoxRay). A ray on a turret has already turned with the turret.
    Raycast,
    /// Sends the step's events, and despawns broken walls.
    Notify,
}

/// In this set, moving walls store their new pose as their last pose. The balls are stepped before it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EndingSweeps;

/// In this set, walls break if the game has set their hits to zero. The balls' own events are sent before it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Breaking;

/// Gives a plugin that holds only its schedule a constructor and a default.
macro_rules! scheduled_plugin {
    ($plugin:ident) => {
        impl $plugin {
            /// Runs in `schedule`, in place of [`FixedPostUpdate`](bevy_app::FixedPostUpdate).
            pub fn new(schedule: impl bevy_ecs::schedule::ScheduleLabel) -> Self {
                Self(schedule.intern())
            }
        }

        impl Default for $plugin {
            fn default() -> Self {
                Self::new(bevy_app::FixedPostUpdate)
            }
        }
    };
}
pub(crate) use scheduled_plugin;
