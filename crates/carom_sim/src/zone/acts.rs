//! What a zone does to a ball at one moment.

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

/// A speed within this share of a zone's limit has fallen to it.
const REACHED: f64 = 1.0e-9;

/// Reports the entry of a ball that has been linked, and acts. Returns whether that changed the ball.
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
    // A ball that the hook let by would else be taken in the same instant.
    if (was_slow || acts.velocity.is_some()) && is_slow(context, body, wall) {
        spare(body, key);
    }
    velocity.is_some() || body.properties.layers != old_layers
}

/// A ball on the edge of a pad may be sent out and straight back in, by a wall or a ball that it
/// touches. It has not left, and a second boost would begin a loop with no end.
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

/// The ball's motion over a zone, and the speed below which that takes it.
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

/// How long until the ball's leg slows it enough for a zone that it is in to take it.
pub fn capture_time(context: &StepContext, body: &Body, remaining: f64) -> f64 {
    let linked = body.state.links.iter().filter(|link| link.relation == Relation::InSensor);
    let zones = linked.filter_map(|link| context.walls.find(link.other)).filter(|it| it.0.is_area);
    // An impact may just have slowed it.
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

/// Keeps a zone from taking the ball that it holds again, until that has been let go and has left.
pub fn note_held(body: &mut Body, zone: crate::Key) {
    body.state.link(zone, Relation::InSensor);
    spare(body, zone);
}
