//! Finds the balls that a game steers by writing their velocity, when it should use a `BallWalker`.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use carom_sim::event::EventKind;

use super::step::Stepping;
use crate::common::settings::Clock;
use crate::common::walker::BallWalker;
use crate::sync::balls::BallIds;
use crate::sync::slips;

/// A ball counts as steered once the game has sent it into the same entity in this many steps, at most `LONGEST_PAUSE`
/// seconds apart.
const STEERED_AFTER: u8 = 8;
const LONGEST_PAUSE: f64 = 0.1;

/// The entity that a ball was last sent into, the start time of that step, and how many times in a row.
pub(super) struct Run(Entity, f64, u8);

pub(super) fn warn_of_steering(
    stepping: Res<Stepping>,
    mut ids: ResMut<BallIds>,
    walkers: Query<(), With<BallWalker>>,
    mut runs: Local<EntityHashMap<Run>>,
    clock: Clock,
    mut commands: Commands,
) {
    let (written, now) = (&mut ids.bypass_change_detection().written, stepping.started_at);
    let events = &stepping.balls.journal().events;
    if written.is_empty() || events.is_empty() {
        return written.clear();
    }
    written.sort_unstable();
    runs.retain(|_, run| (0.0..=LONGEST_PAUSE + clock.step()).contains(&(now - run.1)));
    for event in events.iter().filter(|event| matches!(event.kind, EventKind::Impact(_))) {
        let [first, second] = [event.ball, event.other].map(Entity::from_bits);
        for [ball, other] in [[first, second], [second, first]] {
            if written.binary_search(&ball).is_err() || walkers.contains(ball) {
                continue;
            }
            let Run(last, time, count) = runs.entry(ball).or_insert(Run(other, now, 1));
            if *last == other && *time != now {
                (*time, *count) = (now, count.saturating_add(1));
                if *count == STEERED_AFTER {
                    let slip = "has its BallVelocity set towards the same obstacle step after step, and each write is a new hit: to steer it, add a BallWalker and set its velocity";
                    commands.queue(move |world: &mut World| slips::name(world, ball, slip));
                }
            }
        }
    }
    written.clear();
}
