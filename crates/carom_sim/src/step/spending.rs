//! Counts the hits that are found after a step against their shots' pierces. A shot that is spent by such a hit has
//! already flown to the end of the step, so everything that it did after the hit is undone.

use bevy_math::Vec3;
use bevy_platform::collections::HashMap;

use super::Balls;
use super::columns::{BallId, Outcome};
use crate::Key;
use crate::body::{Ball, Ending, Relation, SpentBy};
use crate::dimension::{Stored, Vector, Vector32};
use crate::event::{self, Event, EventKind, Leg};
use crate::geometry::Parabola;

const PIERCE: EventKind = EventKind::Hit { is_pierce: true };

/// The running count for one shot with pierces, while the step's events are replayed.
struct Tally {
    id: BallId,
    /// The pierces left. It is negative once the shot is spent.
    left: i64,
    /// The hit that spent it.
    last: Option<Event>,
}

/// Moves the hits in `found` into the journal. Each hit comes with its target's order and its shot's ID.
pub(super) fn add_hits(balls: &mut Balls, found: &mut Vec<((u64, BallId), Event)>) {
    let mut tallies: HashMap<Key, Tally> = HashMap::default();
    for &((_, id), hit) in found.iter().filter(|it| it.1.kind == PIERCE) {
        if let Some(left) = balls.at(id).state().limits.as_ref().and_then(|it| it.pierces) {
            tallies.insert(hit.ball, Tally { id, left: left.into(), last: None });
        }
    }
    let events = &mut balls.journal_mut().events;
    // Reset each count to its value at the start of the step.
    for event in events.iter().filter(|_| !found.is_empty()) {
        if let Some(tally) = tallies.get_mut(&event.ball) {
            tally.left += i64::from(event.kind == PIERCE);
            tally.left -= i64::from(event.kind == EventKind::Spent(SpentBy::Pierces));
        }
    }
    found.sort_unstable_by_key(|&((order, _), hit)| (order, hit.other));
    let sequences = events.len() as u32..;
    events.extend(
        found.drain(..).zip(sequences).map(|((_, hit), sequence)| Event { sequence, ..hit }),
    );
    if tallies.is_empty() {
        return;
    }
    event::sort(events);
    let begun = take_back(balls, &mut tallies);
    for Tally { id, left, last } in tallies.into_values() {
        balls.amend(id, Outcome::Changed, |ball| {
            ball.state.limits.iter_mut().for_each(|it| it.pierces = Some(left.max(0) as u32));
        });
        last.into_iter().for_each(|hit| spend(balls, id, hit));
    }
    for (pair, relations) in begun {
        let holders = balls.iter().filter(|(_, ball)| pair.contains(&ball.key()));
        for id in holders.map(|(id, _)| id).collect::<Vec<_>>() {
            balls.amend(id, Outcome::Changed, |Ball { state, .. }| {
                state
                    .links
                    .retain(|it| !(pair.contains(&it.other) && relations.contains(&it.relation)));
            });
        }
    }
}

/// Counts the pierces, and drops each spent shot's later events and damage. Returns the links whose begin event was
/// dropped, and that have not ended.
fn take_back(
    balls: &mut Balls,
    tallies: &mut HashMap<Key, Tally>,
) -> Vec<([Key; 2], &'static [Relation])> {
    let (journal, mut begun) = (balls.journal_mut(), Vec::new());
    journal.events.retain(|event| {
        let pair = [event.ball.min(event.other), event.ball.max(event.other)];
        let is_spent = |key: &Key| tallies.get(key).is_some_and(|tally| tally.last.is_some());
        // When two shots meet, each hits the other, even if the first hit spends one of them.
        let last = tallies.get(&event.other).and_then(|tally| tally.last);
        let is_answer = matches!(event.kind, EventKind::Hit { .. })
            && last.is_some_and(|last| last.other == event.ball && last.time == event.time);
        if !(is_spent(&event.ball) || (is_spent(&event.other) && !is_answer)) {
            if let Some(tally) = tallies.get_mut(&event.ball).filter(|_| event.kind == PIERCE) {
                tally.left -= 1;
                tally.last = (tally.left < 0).then_some(*event);
            }
            return true;
        }
        let relations: &[Relation] = match event.kind {
            EventKind::Entered | EventKind::Exited => &[Relation::InSensor, Relation::Overlap],
            _ => &[Relation::Touch],
        };
        match event.kind {
            EventKind::Entered | EventKind::TouchBegan { .. } => begun.push((pair, relations)),
            // Keep an end event if its overlap or touch began before the hit.
            EventKind::Exited | EventKind::TouchEnded => {
                return begun.extract_if(.., |it| *it == (pair, relations)).count() == 0;
            }
            EventKind::Damaged(hits) => {
                journal.damage.entry(event.other).and_modify(|it| *it = it.saturating_sub(hits));
            }
            _ => {}
        }
        false
    });
    begun
}

/// Takes a shot out of play, at the position of the hit that spent it.
fn spend(balls: &mut Balls, id: BallId, hit: Event) {
    let kind = EventKind::Spent(SpentBy::Pierces);
    balls.journal_mut().events.push(Event { kind, sequence: u32::MAX, ..hit });
    balls.amend(id, Outcome::Reassigned, |Ball { state, .. }| {
        (state.position, state.remainder) = (hit.position, Some(Vector32::ZERO));
        (state.velocity, state.left_with) = Default::default();
        (state.anchor, state.ending) = (None, Some(Ending::Spent(SpentBy::Pierces)));
        state.spin.iter_mut().for_each(|spin| spin.velocity = Vec3::ZERO);
        state.unlink_all(Relation::Support);
        state.at_rest = true;
    });
    if balls.at(id).cold.traced {
        let still = Parabola::straight(hit.position.wide(), Vector::ZERO);
        let flown = balls.legs(id).iter().copied().filter(|leg| leg.start < hit.time);
        let legs: Vec<Leg> =
            flown.chain([Leg { start: hit.time, ..Leg::free(hit.ball, still) }]).collect();
        let old = event::place_of_legs(&balls.legs, hit.ball);
        balls.legs.splice(old, legs);
        balls.cold[id.0 as usize].legs = [0; 2];
    }
}
