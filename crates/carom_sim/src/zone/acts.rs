//! A zone's instant effects on a ball, such as boosts and captures.

use core::num::NonZero;

use crate::body::{Anchor, Body, Boosted, Ending, Relation, within_limit};
use crate::context::StepContext;
use crate::dimension::{Linear, Mapping, Stored, Vector};
use crate::ending;
use crate::event::EventKind;
use crate::fault::bounded_vector;
use crate::geometry::Parabola;
use crate::journal::Journal;
use crate::tolerance::{PARTED, REST_TIME};
use crate::walls::{Acts, Boost, Entry, Wall};

/// A speed within this fraction of a zone's capture limit counts as having reached it.
const REACHED: f64 = 1.0e-9;

/// Reports that a newly linked ball has entered, and applies the zone's effects. Returns whether the ball changed.
pub fn enter(context: &StepContext, journal: &mut Journal, body: &mut Body, wall: &Wall) -> bool {
    let (key, path) = (wall.properties.key, body.flight.path);
    journal.report(body, key, EventKind::Entered);
    let Some(rules) = wall.zone() else { return false };
    let frame = context.frame(wall, body.flight.time);
    let boosted = rules.boost.map(|boost| match boost {
        Boost::Add(more) => path.velocity + frame.turned(wall.oriented(more)),
        Boost::Set(velocity) => frame.turned(wall.oriented(velocity)),
        Boost::Scale(share) => path.velocity * f64::from(share),
    });
    let was_slow = is_slow(context, body, wall);
    let mut acts = Acts { captures: was_slow, layers: rules.layers, velocity: None };
    if let Some(hook) = &rules.hook {
        let (position, velocity) = (path.position.narrow(), path.velocity.narrow());
        let ball_layers = body.properties.layers;
        hook(&Entry { ball: body.key, zone: key, ball_layers, position, velocity }, &mut acts);
        if acts.velocity.take_if(|it| bounded_vector("velocity", *it).is_err()).is_some() {
            journal.report(body, key, EventKind::BadHook);
        }
    }
    let velocity = acts.velocity.map(|it| it.wide()).or(boosted);
    let old_layers = body.properties.layers;
    body.properties.layers = acts.layers.unwrap_or(old_layers);
    if acts.captures {
        capture(context, journal, body, wall);
        return true;
    }
    let velocity = velocity.filter(|_| body.state.anchor.is_none() && is_new_boost(body, key));
    if let Some(velocity) = velocity {
        body.flight.path.velocity = within_limit(body.properties.speed.apply(velocity));
        (body.state.in_island, body.scratch.jam) = (false, Default::default());
    }
    // Otherwise a ball that the hook chose not to capture would be captured in the same instant.
    if (was_slow || acts.velocity.is_some()) && is_slow(context, body, wall) {
        spare(body, key);
    }
    velocity.is_some() || body.properties.layers != old_layers
}

/// A wall or a ball may push a ball out of a boost zone's edge and straight back in. That is not a new entry, and a
/// second boost would start an endless loop.
fn is_new_boost(body: &mut Body, zone: crate::Key) -> bool {
    let (time, position) = (body.flight.time as f32, body.flight.path.position.narrow());
    let is_repeat = body.ambient.boosted.is_some_and(|last| {
        last.zone.get() == zone
            && f64::from(time - last.time) < REST_TIME
            && f64::from(last.position.distance(position)) < PARTED * body.flight.slop
    });
    body.ambient.boosted = NonZero::new(zone).map(|zone| Boosted { zone, time, position });
    !is_repeat
}

/// The ball's motion relative to a zone, and the speed below which the zone captures it.
fn over(context: &StepContext, body: &Body, wall: &Wall) -> Option<(Parabola, f64)> {
    let limit = wall.zone()?.captures_below?;
    let link = body.state.links.iter().find(|link| {
        link.other == wall.properties.key && link.relation == Relation::InSensor && link.part == 0
    });
    let path = body.flight.path;
    let carried = context.frame(wall, body.flight.time).carrying(path.position);
    link.map(|_| (path.relative_to(&carried), limit.into()))
}

fn is_slow(context: &StepContext, body: &Body, wall: &Wall) -> bool {
    over(context, body, wall)
        .is_some_and(|(path, limit)| path.velocity.length() < limit * (1.0 + REACHED))
}

pub(super) fn capture_if_slow(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    wall: &Wall,
) -> bool {
    let is_slow = is_slow(context, body, wall);
    if is_slow {
        capture(context, journal, body, wall);
    }
    is_slow
}

/// How long until the ball, on its current leg, is slow enough to be captured by a zone that it is in.
pub fn capture_time(context: &StepContext, body: &Body, remaining: f64) -> f64 {
    let linked = body.state.links.iter().filter(|link| link.relation == Relation::InSensor);
    let zones = linked.filter_map(|link| context.walls.find(link.other)).filter(|it| it.0.is_area);
    // An impact may have just slowed the ball.
    if zones.clone().any(|(wall, _)| is_slow(context, body, wall)) {
        return 0.0;
    }
    let times =
        zones.filter_map(|(wall, _)| over(context, body, wall)).flat_map(|(path, limit)| {
            let mut excess =
                Parabola::straight(path.velocity, path.acceleration).distance_squared(Vector::ZERO);
            excess.0[0] -= limit * limit;
            if excess.0[0].is_finite() { excess.roots(remaining) } else { Default::default() }
        });
    times.fold(f64::INFINITY, f64::min)
}

fn capture(context: &StepContext, journal: &mut Journal, body: &mut Body, wall: &Wall) {
    let key = wall.properties.key;
    ending::take_out(journal, body, key, Ending::Captured);
    let home = context.frame(wall, body.flight.time).to_home(body.flight.path.position);
    let offset = wall.pose.inverse().point_to(home).narrow();
    body.state.anchor = Some(Anchor { wall: key, offset });
}

fn spare(body: &mut Body, zone: crate::Key) {
    let links = body.state.links.iter_mut();
    links
        .filter(|it| it.other == zone && it.relation == Relation::InSensor)
        .for_each(|it| it.part = 1);
}

/// Keeps a zone from capturing the ball that it holds a second time, until the ball has been released and has left.
pub fn note_held(body: &mut Body, zone: crate::Key) {
    body.state.link(zone, Relation::InSensor);
    spare(body, zone);
}
