//! When two balls next meet.

use bevy_math::DVec2;
use carom_math::precise::first_touch;

use crate::body::{BallKind, Body, Relation};
use crate::geometry::{Parabola, Surface, Sweep};
use crate::tolerance::{CLOSED, ENTERED, LEFT, ROUNDING};

/// After this many soft impacts in a step, a ball begins to ignore the slowest approaches. Soft
/// balls in a clump would otherwise strike endlessly in a finite time.
const BUSY: u16 = 32;
/// What it ignores starts at this share of the most, and doubles with each few impacts more.
const FIRST_SHARE: f64 = 1.0e-3;
const IMPACTS_TO_DOUBLE: u16 = 8;

/// The motion of `a` as `b` sees it, from `now`.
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

/// The normal towards `a`, if the two touch now and can push each other.
#[inline]
pub fn touching(a: &Body, b: &Body, now: f64) -> Option<DVec2> {
    let offset = a.flight.path.at(now - a.flight.time) - b.flight.path.at(now - b.flight.time);
    let squared = offset.length_squared();
    let reach = a.flight.radius + b.flight.radius + a.flight.slop.max(b.flight.slop);
    let pushes = || {
        can_meet(a, b) && are_solid(a, b) && (a.state.anchor.is_none() || b.state.anchor.is_none())
    };
    (squared <= reach * reach && squared > 0.0 && pushes()).then(|| offset / squared.sqrt())
}

/// A closing speed up to this is no impact.
#[inline]
pub fn ignored_speed(a: &Body, b: &Body) -> f64 {
    let mut speed =
        ROUNDING * (a.flight.path.velocity.abs() + b.flight.path.velocity.abs()).element_sum();
    if a.state.in_island && b.state.in_island {
        speed = speed.max(shared_contact_speed(a, b));
    }
    let losses = a.scratch.losses.max(b.scratch.losses);
    if losses > BUSY {
        let share = FIRST_SHARE * f64::from(1_u32 << ((losses - BUSY) / IMPACTS_TO_DOUBLE).min(10));
        speed = speed.max(share * a.sinking_speed().min(b.sinking_speed()));
    }
    speed
}

#[inline]
pub fn shared_contact_speed(a: &Body, b: &Body) -> f64 {
    a.contact_speed().max(b.contact_speed()).min(a.sinking_speed()).min(b.sinking_speed())
}

/// The time of their next impact, or change of overlap, on their present legs. `a` is the earlier
/// in order.
#[inline]
pub fn next_meeting(a: &Body, b: &Body, [now, until]: [f64; 2]) -> Option<f64> {
    if !can_meet(a, b) {
        return None;
    }
    let end = a.flight.due.min(b.flight.due).min(until);
    let sweep = Sweep {
        path: relative(a, b, now),
        duration: end - now,
        radius: a.flight.radius + b.flight.radius,
        slop: a.flight.slop.max(b.flight.slop),
    };
    let wait = if are_solid(a, b) { next_impact(a, b, &sweep) } else { next_toggle(a, b, &sweep) }?;
    (wait <= sweep.duration).then(|| (now + wait).min(end))
}

#[inline]
fn next_impact(a: &Body, b: &Body, sweep: &Sweep) -> Option<f64> {
    let Parabola { position: offset, velocity, .. } = sweep.path;
    let counts = |wait: f64| {
        let offset = offset + velocity * wait;
        -offset.dot(velocity) > ignored_speed(a, b) * offset.length()
            && (a.state.anchor.is_none() || b.state.anchor.is_none())
    };
    if sweep.path.is_straight() || (a.state.in_island && b.state.in_island) {
        return first_touch(offset, velocity, sweep.radius)
            .filter(|&wait| wait <= sweep.duration && counts(wait));
    }
    let gap = offset.length() - sweep.radius;
    if gap > sweep.path.travel(sweep.duration)
        || (a.state.anchor.is_some() && b.state.anchor.is_some())
    {
        None
    } else if gap <= CLOSED * sweep.slop && counts(0.0) {
        Some(0.0)
    } else {
        sweep.touch(&Surface::origin(), |_| true)
    }
}

fn next_toggle(a: &Body, b: &Body, sweep: &Sweep) -> Option<f64> {
    let gap = sweep.path.position.length() - sweep.radius;
    match a.state.is_linked(b.key, Relation::Overlap) {
        false if gap <= ENTERED * sweep.slop => Some(0.0),
        false => sweep.touch(&Surface::origin(), |_| true),
        true if gap > LEFT * sweep.slop => Some(0.0),
        true => sweep.clearance(&Surface::origin()),
    }
}
