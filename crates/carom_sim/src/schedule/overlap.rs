//! Overlaps of sensor balls with other balls. Of each pair, the ball with the lower slot stores the link.

use crate::body::{BallKind, Body, Link, Relation};
use crate::broad_phase::Neighbours;
use crate::contact::pair;
use crate::context::StepContext;
use crate::event::EventKind;
use crate::journal::Journal;
use crate::{Key, ending, motion};

/// Begins or ends the overlap of two balls. If they were passing through each other, ends that instead.
pub(super) fn toggle(
    context: &StepContext,
    journal: &mut Journal,
    bodies: &mut [Body],
    [a, b]: [u32; 2],
    now: f64,
) {
    let (first, second) = (a.min(b) as usize, a.max(b) as usize);
    let other = bodies[second].key;
    if pair::are_passing(&bodies[first], &bodies[second]) {
        bodies[first].state.unlink(other, Relation::Pass);
        let own = bodies[first].key;
        return bodies[second].state.unlink(own, Relation::Pass);
    }
    let kinds = [first, second].map(|it| Some(bodies[it].properties.kind));
    let links = &mut bodies[first].state.links;
    let known = links.iter().position(|it| (it.other, it.relation) == (other, Relation::Overlap));
    let is_host = Link::is_host(known.map_or(0, |rank| links.remove(rank).part), kinds);
    let kind = if known.is_some() {
        EventKind::Exited
    } else {
        let part = if is_host { Link::HOST } else { Link::GUEST };
        links.push(Link { part, ..Link::new(other, Relation::Overlap) });
        EventKind::Entered
    };
    report(journal, [&bodies[first], &bodies[second]], is_host, now, kind);
    for [own, other] in [[first, second], [second, first]] {
        let Ok([body, other]) = bodies.get_disjoint_mut([own, other]) else { return };
        if kind != EventKind::Entered || !other.properties.is_target(&other.state) {
            continue;
        } else if body.properties.kind == BallKind::Solid {
            ending::report_hit(journal, body, other.key, now, false);
            continue;
        } else if body.state.limits.as_ref().is_some_and(|limits| limits.pierces == Some(0)) {
            motion::interrupt(context, body, now);
        }
        ending::count_pierce_at(journal, body, other.key, now);
    }
}

/// Reports an overlap event, with the sensor as its `other`. With `is_host`, the first ball is the sensor.
fn report(
    journal: &mut Journal,
    [first, second]: [&Body; 2],
    is_host: bool,
    now: f64,
    kind: EventKind,
) {
    let (ball, sensor) = if is_host { (second, first) } else { (first, second) };
    journal.report_at(now, ball, sensor.key, kind);
}

/// At the start of a step, ends the overlaps with balls that were moved away, changed or removed. It also unlinks a
/// ball from another that crushed it or that it passed through, once the two are apart.
pub(super) fn end_stale<'a>(
    journal: &mut Journal,
    bodies: &mut [Body],
    balls: impl Iterator<Item = &'a u32>,
    neighbours: &mut Neighbours,
) {
    for ball in balls.map(|&ball| ball as usize) {
        let mut rank = 0;
        while let Some(&link) = bodies[ball].state.links.get(rank) {
            rank += 1;
            if !matches!(link.relation, Relation::Overlap | Relation::Yield | Relation::Pass) {
                continue;
            }
            let body = &bodies[ball];
            let is_partner = |other: &&Body| other.key == link.other;
            let margin = if link.relation == Relation::Pass { body.flight.slop } else { 0.0 };
            let near = neighbours
                .in_box(&body.swept([0.0, 0.0]).grown(link.force.into()))
                .iter()
                .map(|&other| &bodies[other as usize])
                .find(is_partner);
            if link.relation != Relation::Overlap {
                let radii = |other: &Body| {
                    body.flight.radius + other.flight.radius + f64::from(link.force) + margin
                };
                if near.is_none_or(|other| {
                    pair::relative(body, other, 0.0).position.length() > radii(other)
                }) {
                    rank -= 1;
                    bodies[ball].state.links.remove(rank);
                }
                continue;
            }
            if near
                .is_some_and(|other| pair::can_meet(body, other) && !pair::are_solid(body, other))
            {
                continue;
            }
            let partner = bodies[ball..].iter().find(is_partner);
            let kinds = [Some(body), partner].map(|it| it.map(|it| it.properties.kind));
            let is_host = Link::is_host(link.part, kinds);
            match partner {
                Some(other) => report(journal, [body, other], is_host, 0.0, EventKind::Exited),
                None if is_host => report_departure(journal, body, link.other),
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
