//! When two balls next meet.

use carom_math::precise::{contact_velocity, first_touch, grip};

use super::material::Material;
use crate::body::{BallKind, Body, Relation};
use crate::dimension::{Linear, Spatial, Vector};
use crate::geometry::{Parabola, Surface, Sweep};
use crate::tolerance::{
    CLEARING_TIME, CLOSED, CORRECTED_ABOVE, DEEPEST_SINK, ENTERED, LEAST_CONTACT_SPEED, LEAST_SINK,
    LEFT, LINKED_GLIDE, REST_TIME, ROUNDING, SQUEEZED,
};

/// How often a ball may take on another's velocity in one substep. A wave through a jam and its reflection need two,
/// and streams of balls that run into each other need up to a dozen. Only a crush reaches the limit.
pub const MOST_HOLDS: u8 = 24;

/// The motion of `a` relative to `b`, from `now`.
#[inline]
pub fn relative(a: &Body, b: &Body, now: f64) -> Parabola {
    a.flight.path_from(now).relative_to(&b.flight.path_from(now))
}

#[inline]
pub fn can_meet(a: &Body, b: &Body) -> bool {
    a.meets_balls() && b.meets_balls() && a.properties.layers.meet(b.properties.layers)
}

#[inline]
pub fn are_solid(a: &Body, b: &Body) -> bool {
    a.properties.kind == BallKind::Solid && b.properties.kind == BallKind::Solid
}

/// Whether one ball ignores the other until they are apart.
#[inline]
pub fn are_passing(a: &Body, b: &Body) -> bool {
    (a.scratch.passes | b.scratch.passes)
        && (a.state.is_linked(b.key, Relation::Pass) || b.state.is_linked(a.key, Relation::Pass))
}

/// Whether either can change the other's velocity.
#[inline]
pub fn can_push(a: &Body, b: &Body) -> bool {
    can_meet(a, b)
        && are_solid(a, b)
        && !are_passing(a, b)
        && match (a.is_immovable(), b.is_immovable()) {
            (false, false) => true,
            (true, true) => false,
            (true, false) => !b.state.is_linked(a.key, Relation::Yield),
            (false, true) => !a.state.is_linked(b.key, Relation::Yield),
        }
}

/// Whether both balls are immovable, and one is a walker that stops for the other.
#[inline]
pub fn block_each_other(a: &Body, b: &Body) -> bool {
    a.is_immovable()
        && b.is_immovable()
        && (can_be_blocked(a) || can_be_blocked(b))
        && can_meet(a, b)
        && are_solid(a, b)
        && !are_passing(a, b)
}

/// Whether a ball is a walker that can still be blocked. After `MOST_HOLDS` blocks it is being squeezed, and the other
/// ball passes through it.
#[inline]
pub fn can_be_blocked(body: &Body) -> bool {
    let walk = body.state.walk.as_ref().filter(|_| body.state.anchor.is_none());
    walk.is_some_and(|walk| walk.substep.blocks < MOST_HOLDS)
}

/// The normal towards `a`, if the two touch now and can push each other.
#[inline]
pub fn touching(a: &Body, b: &Body, now: f64) -> Option<Vector> {
    let offset = a.flight.path.at(now - a.flight.time) - b.flight.path.at(now - b.flight.time);
    let squared = offset.length_squared();
    let reach = a.flight.radius + b.flight.radius + a.flight.slop.max(b.flight.slop);
    (squared <= reach * reach && squared > 0.0 && can_push(a, b)).then(|| offset / squared.sqrt())
}

/// Whether two balls overlap so deeply, and separate so slowly, that they need position correction.
#[inline]
pub fn is_too_deep(a: &Body, b: &Body, now: f64) -> bool {
    let reach = a.flight.radius + b.flight.radius;
    let offset = a.flight.path.at(now - a.flight.time) - b.flight.path.at(now - b.flight.time);
    let near = reach - allowed_overlap(a, b, CORRECTED_ABOVE);
    let squared = offset.length_squared();
    squared < near * near
        && near > 0.0
        && can_push(a, b)
        && !is_clearing(&relative(a, b, now), reach)
}

/// Whether a ball on this path soon gets further than `reach` from the origin, with no correction.
#[inline]
pub fn is_clearing(path: &Parabola, reach: f64) -> bool {
    let end = path.position + path.velocity * CLEARING_TIME;
    path.position.dot(path.velocity) >= 0.0 && end.length_squared() > reach * reach
}

/// The overlap that two balls may have: `share` of the smaller radius, plus the slop.
#[inline]
pub fn allowed_overlap(a: &Body, b: &Body, share: f64) -> f64 {
    share * a.flight.radius.min(b.flight.radius) + a.flight.slop.max(b.flight.slop)
}

/// Whether there may be any friction between two balls.
#[inline]
pub fn are_rough(a: &Body, b: &Body) -> bool {
    [a, b].iter().any(|body| body.properties.friction > 0.0 || body.state.spin.is_some())
}

/// The coefficient of friction between two balls, at this speed of slip: the greater of their two.
#[inline]
pub fn friction(a: &Body, b: &Body, slip: f64) -> f64 {
    let of = |body: &Body| {
        let extra = body.state.spin.as_ref().map_or(0.0, |spin| spin.friction(slip));
        f64::from(body.properties.friction) + extra
    };
    of(a).max(of(b))
}

/// Applies the friction that goes with a normal impulse to the spins of two balls, and returns the changes to their
/// velocities. On a cloth, the table absorbs the vertical part.
#[inline]
pub fn rub(
    [a, b]: [&mut Body; 2],
    velocities: [Vector; 2],
    normal: Vector,
    impulse: f64,
) -> [Vector; 2] {
    if !are_rough(a, b) {
        return [Vector::ZERO; 2];
    }
    let turning = [&*a, &*b].map(|body| {
        body.state.spin.as_ref().map_or(0.0, |spin| body.inverse_mass() / spin.inertia())
    });
    let normal = normal.in_space();
    let slip =
        contact_velocity((velocities[0] - velocities[1]).in_space(), a.rim() + b.rim(), normal);
    let most = friction(a, b, slip.reject_from_normalized(normal).length()) * impulse;
    let friction =
        grip(slip, normal, most, a.inverse_mass() + b.inverse_mass() + turning[0] + turning[1]);
    a.set_rim(a.rim() + friction.cross(normal) * turning[0]);
    b.set_rim(b.rim() + friction.cross(normal) * turning[1]);
    [friction.flat() * a.inverse_mass(), friction.flat() * -b.inverse_mass()]
}

/// A closing speed up to this is only rounding error in the two velocities.
#[inline]
pub fn ignored_speed(a: &Body, b: &Body) -> f64 {
    ROUNDING * (a.flight.path.velocity.abs() + b.flight.path.velocity.abs()).element_sum()
}

/// In an island, a closing speed up to this is resting contact, and not an impact.
#[inline]
pub fn contact_speed(a: &Body, b: &Body) -> f64 {
    let (a, b) = (&a.scratch, &b.scratch);
    (a.contact_speed.max(b.contact_speed) + a.steering + b.steering).into()
}

/// Like `contact_speed`, but in a linkage, for two balls with this relative velocity.
pub fn linked_speed(a: &Body, b: &Body, velocity: Vector) -> f64 {
    let of = |body: &Body| {
        body.own_forces().0.length() * REST_TIME + LEAST_CONTACT_SPEED * body.flight.radius
    };
    let steering = f64::from(a.scratch.steering + b.scratch.steering);
    of(a).max(of(b)) + LINKED_GLIDE * velocity.length() + ignored_speed(a, b) + steering
}

/// Whether two balls with this relative motion are so near, and close so slowly, that a linkage holds them apart.
pub fn lie_together(a: &Body, b: &Body, path: &Parabola) -> bool {
    let distance = path.position.length();
    distance - a.flight.radius - b.flight.radius <= a.linked_gap().min(b.linked_gap())
        && -path.position.dot(path.velocity) <= distance * linked_speed(a, b, path.velocity)
}

/// Whether an impact in an island would rebound too fast for the contact solver to treat it as resting contact.
#[inline]
pub fn is_lively(a: &Body, b: &Body, closing: f64) -> bool {
    Material::between(&a.properties, &b.properties).restitution * closing > contact_speed(a, b)
}

/// The time of two balls' next impact, or of the next start or end of their overlap, on their current legs. `a` must be
/// the earlier in spawn order.
#[inline]
pub fn next_meeting(a: &Body, b: &Body, [now, until]: [f64; 2]) -> Option<f64> {
    if !can_meet(a, b) || (a.is_on_chord() && b.is_on_chord()) {
        return None;
    }
    let end = a.flight.due.min(b.flight.due).min(until);
    let sweep = Sweep {
        path: relative(a, b, now),
        duration: end - now,
        radius: a.flight.radius + b.flight.radius,
        slop: a.flight.slop.max(b.flight.slop),
    };
    let wait = if are_solid(a, b) && !are_passing(a, b) {
        next_impact(a, b, &sweep, until - now)
    } else {
        next_toggle(a, b, &sweep)
    }?;
    (wait <= sweep.duration).then(|| (now + wait).min(end))
}

#[inline]
fn next_impact(a: &Body, b: &Body, sweep: &Sweep, remaining: f64) -> Option<f64> {
    let Parabola { position: offset, velocity, .. } = sweep.path;
    let blocks = block_each_other(a, b);
    if a.scratch.is_linked & b.scratch.is_linked && !blocks && lie_together(a, b, &sweep.path) {
        return None;
    }
    let is_lasting = a.state.in_island && b.state.in_island && !blocks;
    let counts = |wait: f64| {
        let offset = offset + velocity * wait;
        let closing = -offset.dot(velocity) / offset.length();
        closing > ignored_speed(a, b)
            && (!is_lasting
                || escapes_the_solver(
                    a,
                    b,
                    [sweep.radius - offset.length(), closing],
                    remaining - wait,
                ))
            && (blocks || can_push(a, b))
    };
    if sweep.path.is_straight() || is_lasting {
        return first_touch(offset, velocity, sweep.radius)
            .filter(|&wait| wait <= sweep.duration && counts(wait));
    }
    let gap = offset.length() - sweep.radius;
    if gap > sweep.path.travel(sweep.duration) || !(blocks || can_push(a, b)) {
        None
    } else if gap <= CLOSED * sweep.slop && counts(0.0) {
        Some(0.0)
    } else {
        sweep.touch(&Surface::origin(), |_| true)
    }
}

/// Whether two balls of an island cannot wait for the next solve: they would bounce, or sink.
#[inline]
fn escapes_the_solver(a: &Body, b: &Body, [depth, closing]: [f64; 2], remaining: f64) -> bool {
    let jams = [a.scratch.jam, b.scratch.jam];
    let room = (allowed_overlap(a, b, SQUEEZED - LEAST_SINK) - depth)
        .clamp(allowed_overlap(a, b, LEAST_SINK), allowed_overlap(a, b, DEEPEST_SINK));
    let sinks = closing * remaining > room;
    if jams.iter().any(|jam| jam.is_held) {
        sinks && jams.iter().all(|jam| jam.holds < MOST_HOLDS)
    } else {
        sinks || is_lively(a, b, closing)
    }
}

fn next_toggle(a: &Body, b: &Body, sweep: &Sweep) -> Option<f64> {
    let gap = sweep.path.position.length() - sweep.radius;
    match a.state.is_linked(b.key, Relation::Overlap) || are_passing(a, b) {
        false if gap <= ENTERED * sweep.slop => Some(0.0),
        false => sweep.touch(&Surface::origin(), |_| true),
        true if gap > LEFT * sweep.slop => Some(0.0),
        true => sweep.clearance(&Surface::origin()),
    }
}
