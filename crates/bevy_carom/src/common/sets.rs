//! The parts of a step.

use bevy_ecs::prelude::*;

/// The parts of a step, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CaromSystems {
    /// The whole step. Give it a run condition to pause Carom.
    Step,
    /// Moves what has a [`WallDrive`](crate::drives::WallDrive) or [`Waypoints`](crate::drives::Waypoints).
    Move,
    /// Brings the index up to date with the walls.
    SyncWalls,
    /// Flies the balls.
    Bounce,
    /// Answers each [`TargetLead`](crate::guns::TargetLead), and turns turrets.
    Lead,
    /// Answers each [`BoxRay`](crate::rays::BoxRay), which by now has turned with its turret.
    Raycast,
    /// Sends the step's events, and despawns broken walls.
    Notify,
}

/// Where moving walls take their new pose as their last, for the balls to come before.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EndingSweeps;

/// Where the walls that the game has run out of hits break, for the balls' own events to come before.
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
