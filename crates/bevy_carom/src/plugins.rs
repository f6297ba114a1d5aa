//! The plugin group, and what its three plugins share.

use bevy_app::{PluginGroupBuilder, prelude::*};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use crate::prelude::*;
use crate::{faults, walls};

/// [`WallBouncePlugin`], [`BoxRaycastPlugin`] and [`TargetLeadPlugin`], by default in
/// [`FixedPostUpdate`].
#[derive(Clone, Debug)]
pub struct CaromPlugins(InternedScheduleLabel);

impl CaromPlugins {
    /// Runs one step each time that `schedule` runs.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self(schedule.intern())
    }
}

impl Default for CaromPlugins {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl PluginGroup for CaromPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(WallBouncePlugin::new(self.0))
            .add(BoxRaycastPlugin::new(self.0))
            .add(TargetLeadPlugin::new(self.0))
    }
}

/// The parts of a step, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CaromSystems {
    /// The whole step. Give it a run condition to pause Carom.
    Step,
    /// Moves what has a [`WallDrive`] or [`Waypoints`].
    Move,
    /// Brings the index up to date with the walls.
    SyncWalls,
    /// Flies the balls.
    Bounce,
    /// Answers each [`TargetLead`], and turns turrets.
    Lead,
    /// Answers each [`BoxRay`], which by now has turned with its turret.
    Raycast,
    /// Sends the step's events, and despawns broken walls.
    Notify,
}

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

/// The schedules in which the shared systems already run.
#[derive(Resource, Default)]
struct Prepared(Vec<InternedScheduleLabel>);

/// Adds what every plugin needs, once for the app and once for each schedule.
pub(crate) fn prepare(app: &mut App, schedule: InternedScheduleLabel) {
    if !app.world().contains_resource::<Prepared>() {
        app.init_resource::<Prepared>().register_type::<SpawnOrder>();
        faults::register(app);
        crate::settings::register(app, schedule);
        walls::register(app);
        crate::wall_bounce::register_types(app);
    }
    let mut prepared = app.world_mut().resource_mut::<Prepared>();
    if prepared.0.contains(&schedule) {
        return;
    }
    prepared.0.push(schedule);
    use CaromSystems::{Bounce, Lead, Move, Notify, Raycast, Step, SyncWalls};
    app.configure_sets(
        schedule,
        (Move, SyncWalls, Bounce, Lead, Raycast, Notify).chain().in_set(Step),
    );
    // Bevy's clock puts this in `FixedPostUpdate`, and it only sets a flag.
    app.configure_sets(
        schedule,
        Step.ambiguous_with(bevy_ecs::message::signal_message_update_system),
    );
    app.add_systems(schedule, faults::announce.in_set(Notify));
    walls::schedule(app, schedule);
}
