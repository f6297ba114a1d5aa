//! What follows a step: damage, events and diagnostics.

use bevy_diagnostic::{DiagnosticMeasurement, DiagnosticsStore};
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use carom_sim::event::EventKind;
use carom_sim::fault::Fault;

use super::WallBouncePlugin;
use super::step::Stepping;
use crate::common::faults::{Faults, Part};
use crate::common::projectile::Projectile;
use crate::common::response::Breakable;
use crate::sync::walls::WallIndex;
use crate::sync::{breaking, departures};

pub(super) fn apply_damage(
    mut stepping: ResMut<Stepping>,
    mut index: ResMut<WallIndex>,
    mut walls: Query<&mut Breakable>,
) {
    for (key, hits) in stepping.balls.journal_mut().damage.drain() {
        if let Ok(mut breakable) = walls.get_mut(Entity::from_bits(key)) {
            breakable.hits = breakable.hits.saturating_sub(hits);
            breakable.is_whole = breakable.hits > 0;
            index.set_hits_left(Entity::from_bits(key), breakable.hits);
        }
    }
}

pub(super) fn notify(world: &mut World) {
    let mut stepping = world.resource_mut::<Stepping>();
    let Some(took) = stepping.took.take() else { return };
    let (start, mut events) =
        (stepping.started_at, core::mem::take(&mut stepping.balls.journal_mut().events));
    let impacts =
        departures::after(world, |world| crate::common::events::send(world, &events, start));
    let mut has_warned = false;
    for event in events.drain(..) {
        let wall = Entity::from_bits(event.other);
        match event.kind {
            EventKind::Broke => breaking::despawn_if_broken(world, wall),
            EventKind::Spent(_) => {
                let ball = Entity::from_bits(event.ball);
                if world.get::<Projectile>(ball).is_some_and(|it| it.despawns && it.spent.is_some())
                {
                    breaking::despawn(world, ball);
                }
            }
            EventKind::Looped => world.resource::<Faults>().report(wall, Part::Loop, Fault::Loops),
            EventKind::BadHook if world.get_entity(wall).is_ok() => {
                world.resource::<Faults>().report(wall, Part::Hook, Fault::NotFinite("velocity"));
            }
            EventKind::Squeezed if !core::mem::replace(&mut has_warned, true) => {
                let ball = Entity::from_bits(event.ball);
                log::warn!(
                    "ball {ball} is stuck deep in ball {wall}: they have no room, or their pile is past Carom's limits"
                );
            }
            _ => {}
        }
    }
    world.resource_mut::<Stepping>().balls.journal_mut().events = events;

    let Some(mut store) = world.get_resource_mut::<DiagnosticsStore>() else { return };
    for (path, value) in [
        (WallBouncePlugin::STEP_TIME, took.as_secs_f64() * 1000.0),
        (WallBouncePlugin::IMPACTS, impacts as f64),
    ] {
        if let Some(diagnostic) = store.get_mut(&path).filter(|diagnostic| diagnostic.is_enabled) {
            diagnostic.add_measurement(DiagnosticMeasurement { time: Instant::now(), value });
        }
    }
}
