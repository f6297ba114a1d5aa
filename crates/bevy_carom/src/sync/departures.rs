//! Sends the `SensorExited` and `TouchEnded` events of a ball that is despawned, disabled or given a new state. No step
//! would send them for such a ball.

use bevy_app::App;
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use carom_sim::body::{Link, Relation};

use crate::common::ball::{Ball, BallPosition, BallVelocity};
use crate::common::ball_state::BallState;
use crate::common::events::{self, SensorExited, TouchEnded};
use crate::common::settings::StepLength;

/// The events that wait to be sent. They are held while a step's own events go out, since those may include the
/// matching entry events.
#[derive(Resource, Default)]
pub(crate) struct Departures {
    exits: Vec<SensorExited>,
    partings: Vec<TouchEnded>,
    are_held: bool,
}

pub(super) fn register(app: &mut App) {
    app.init_resource::<Departures>()
        .add_observer(|event: On<Discard, BallState>, world: DeferredWorld| {
            note(world, event.entity)
        })
        .add_observer(|event: On<Remove, Ball>, world: DeferredWorld| note(world, event.entity));
}

pub(super) fn depart(world: &mut World, entity: Entity) {
    note(world.into(), entity);
    world.flush();
}

fn note(mut world: DeferredWorld, entity: Entity) {
    let Some(links) = world
        .get_mut::<BallState>(entity)
        .map(|mut state| state.take_reported())
        .filter(|it| !it.is_empty())
    else {
        return;
    };
    let time = world.resource::<StepLength>().ended.as_secs_f64();
    for (other, relation, part) in links {
        let kind = |ball: Entity| world.get::<Ball>(ball).map(|ball| ball.kind);
        let is_the_sensor =
            relation == Relation::Overlap && Link::is_host(part, [entity, other].map(kind));
        // Two touching balls both keep a link. The end of the touch is reported once, for the ball that stays.
        let other_stays = relation == Relation::Touch
            && world.get_mut::<BallState>(other).is_some_and(|mut it| it.part_from(entity));
        let seen = if other_stays { other } else { entity };
        let position = world.get::<BallPosition>(seen).copied().unwrap_or_default().0;
        let velocity = world.get::<BallVelocity>(seen).copied().unwrap_or_default().0;
        let (ball, other) =
            if is_the_sensor || other_stays { (other, entity) } else { (entity, other) };
        let (entity, mut departures) = (ball, world.resource_mut::<Departures>());
        match relation {
            Relation::Touch => departures.partings.push(TouchEnded {
                entity,
                ball,
                time,
                other,
                position,
                velocity,
            }),
            _ => departures.exits.push(SensorExited {
                entity,
                ball,
                time,
                sensor: other,
                position,
                velocity,
            }),
        }
    }
    world.commands().queue(send);
}

fn send(world: &mut World) {
    let mut departures = world.resource_mut::<Departures>();
    if !departures.are_held {
        let Departures { exits, partings, .. } = core::mem::take(&mut *departures);
        exits.into_iter().for_each(|it| events::tell(world, it, [it.ball, it.sensor]));
        partings.into_iter().for_each(|it| events::tell(world, it, [it.ball, it.other]));
    }
}

/// Runs `work`, and sends the departures that it causes only after it is done.
pub(crate) fn after<T>(world: &mut World, work: impl FnOnce(&mut World) -> T) -> T {
    world.resource_mut::<Departures>().are_held = true;
    let result = work(world);
    world.resource_mut::<Departures>().are_held = false;
    send(world);
    result
}
