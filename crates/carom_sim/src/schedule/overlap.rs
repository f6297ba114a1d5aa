//! Sensor balls, which report touching others. The earlier ball of a pair keeps the link.

use crate::Key;
use crate::body::{BallKind, Body, Relation};
use crate::broad_phase::Neighbours;
use crate::contact::pair;
use crate::event::EventKind;
use crate::journal::Journal;

/// Begins or ends the overlap of two balls.
pub(super) fn toggle(journal: &mut Journal, bodies: &mut [Body], [a, b]: [u32; 2], now: f64) {
    let (first, second) = (a.min(b) as usize, a.max(b) as usize);
    let other = bodies[second].key;
    let keeper = &mut bodies[first].state;
    let kind = if keeper.is_linked(other, Relation::Overlap) {
        keeper.links.retain(|link| link.other != other || link.relation != Relation::Overlap);
        EventKind::Exited
    } else {
        keeper.link(other, Relation::Overlap);
        EventKind::Entered
    };
    report(journal, [&bodies[first], &bodies[second]], now, kind);
}

/// The event's `other` is the sensor. Of two sensors it is the later.
fn report(journal: &mut Journal, [first, second]: [&Body; 2], now: f64, kind: EventKind) {
    let (ball, sensor) =
        if second.properties.kind == BallKind::Sensor { (first, second) } else { (second, first) };
    journal.report_at(now, ball, sensor.key, kind);
}

/// At the start of a step, ends the overlaps with balls that were moved away, changed or removed.
pub(super) fn end_stale(journal: &mut Journal, bodies: &mut [Body], neighbours: &mut Neighbours) {
    for ball in 0..bodies.len() {
        let mut rank = 0;
        while let Some(&link) = bodies[ball].state.links.get(rank) {
            rank += 1;
            if link.relation != Relation::Overlap {
                continue;
            }
            let body = &bodies[ball];
            let is_partner = |other: &&Body| other.key == link.other;
            let near = neighbours
                .in_box(&body.swept([0.0, 0.0]))
                .iter()
                .map(|&other| &bodies[other as usize])
                .find(is_partner);
            if near
                .is_some_and(|other| pair::can_meet(body, other) && !pair::are_solid(body, other))
            {
                continue;
            }
            match bodies[ball..].iter().find(is_partner) {
                Some(other) => report(journal, [body, other], 0.0, EventKind::Exited),
                None if body.properties.kind == BallKind::Sensor => {
                    report_departure(journal, body, link.other)
                }
                None => journal.report(body, link.other, EventKind::Exited),
            }
            rank -= 1;
            bodies[ball].state.links.remove(rank);
        }
    }
}

/// Reports that a ball which no longer exists has left a sensor ball.
fn report_departure(journal: &mut Journal, sensor: &Body, gone: Key) {
    journal.report(sensor, sensor.key, EventKind::Exited);
    if let Some(event) = journal.events.last_mut() {
        event.ball = gone;
    }
}
