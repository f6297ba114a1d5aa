//! Copies data between the components and the simulation, with one reader and one writer for each kind of entity.

pub(crate) mod attractors;
pub(crate) mod balls;
pub(crate) mod breaking;
pub(crate) mod departures;
mod disabling;
#[cfg(not(dim3))]
mod ground;
mod hidden_parents;
pub(crate) mod looks;
pub(crate) mod mirror;
mod radii;
mod responses;
pub(crate) mod slips;
mod ticks;
pub(crate) mod walls;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use crate::common::sets::{Breaking, CaromSystems};
use crate::common::{self, faults, settings};
use crate::scenes::SaveInScenes;

/// The schedules in which the shared systems already run.
#[derive(Resource, Default)]
struct Prepared(Vec<InternedScheduleLabel>);

/// Adds what every plugin needs, once for the app and once for each schedule.
pub(crate) fn prepare(app: &mut App, schedule: InternedScheduleLabel) {
    if !app.world().contains_resource::<Prepared>() {
        app.init_resource::<Prepared>();
        common::register_types(app);
        faults::register(app);
        app.save_in_scenes::<settings::BounceSettings>()
            .init_resource::<settings::BounceSettings>()
            .insert_resource(settings::StepLength::of(schedule))
            .init_resource::<balls::BallIndex>();
        breaking::register(app);
        departures::register(app);
        disabling::register(app);
        slips::register(app);
        mirror::register(app);
        app.add_observer(radii::copy_radius);
        #[cfg(not(dim3))]
        app.add_observer(ground::drop_walls);
        #[cfg(all(dim3, feature = "mesh"))]
        crate::mesh::register(app);
        walls::register(app);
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
    // Bevy's `TimePlugin` puts this system in `FixedPostUpdate`. It only sets a flag, so its order does not matter.
    app.configure_sets(
        schedule,
        Step.ambiguous_with(bevy_ecs::message::signal_message_update_system),
    );
    app.add_systems(
        schedule,
        (breaking::break_spent_walls.in_set(Breaking), slips::warn, faults::announce)
            .chain()
            .in_set(Notify),
    );
    walls::schedule(app, schedule);
}
