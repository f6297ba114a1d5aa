//! When two balls next meet.

use carom_math::precise::first_touch;

use super::meets_balls;
use crate::ball::{BallKind, Relation};
use crate::flight::Body;
use crate::geometry::{Parabola, Surface, Sweep};
use crate::tolerance::{CLOSED, ROUNDING};

/// After this many soft impacts in a step, a ball begins to ignore the slowest approaches. Soft
/// balls in a clump would otherwise strike endlessly in a finite time.
const BUSY: u16 = 32;
/// What it ignores starts at this share of the most, and doubles with each few impacts more.
const FIRST_GIVE: f64 = 1.0e-3;
const IMPACTS_TO_DOUBLE: u16 = 8;

/// The motion of `a` as `b` sees it, from `now`.
#[inline]
pub(super) fn relative(a: &Body, b: &Body, now: f64) -> Parabola {
    a.path.after(now - a.time).relative_to(&b.path.after(now - b.time))
}

#[inline]
pub(super) fn can_meet(a: &Body, b: &Body) -> bool {
    meets_balls(a) && meets_balls(b) && a.properties.layers.meet(b.properties.layers)
}

#[inline]
pub(super) fn are_solid(a: &Body, b: &Body) -> bool {
    a.properties.kind == BallKind::Solid && b.properties.kind == BallKind::Solid
}

/// A closing speed up to this is no impact.
#[inline]
pub(super) fn ignored_speed(a: &Body, b: &Body) -> f64 {
    let mut speed = ROUNDING * (a.path.velocity.abs() + b.path.velocity.abs()).element_sum();
    if a.heaped && b.heaped {
        speed = speed.max(shared_give(a, b));
    }
    let losses = a.losses.max(b.losses);
    if losses > BUSY {
        let share = FIRST_GIVE * f64::from(1_u32 << ((losses - BUSY) / IMPACTS_TO_DOUBLE).min(10));
        speed = speed.max(share * a.most_give().min(b.most_give()));
    }
    speed
}

#[inline]
pub(super) fn shared_give(a: &Body, b: &Body) -> f64 {
    a.give().max(b.give()).min(a.most_give()).min(b.most_give())
}

/// The time of their next impact, or change of overlap, on their present legs. `a` is the earlier
/// in order.
#[inline]
pub(super) fn next_meeting(a: &Body, b: &Body, now: f64) -> Option<f64> {
    if !can_meet(a, b) {
        return None;
    }
    let end = a.due.min(b.due);
    let sweep = Sweep {
        path: relative(a, b, now),
        duration: end - now,
        radius: a.radius + b.radius,
        slop: a.slop.max(b.slop),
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
            && (a.anchor.is_none() || b.anchor.is_none())
    };
    if sweep.path.is_straight() || (a.heaped && b.heaped) {
        return first_touch(offset, velocity, sweep.radius)
            .filter(|&wait| wait <= sweep.duration && counts(wait));
    }
    let gap = offset.length() - sweep.radius;
    if gap > sweep.path.travel(sweep.duration) || (a.anchor.is_some() && b.anchor.is_some()) {
        None
    } else if gap <= CLOSED * sweep.slop && counts(0.0) {
        Some(0.0)
    } else {
        sweep.touch(&Surface::origin(), |_| true)
    }
}

fn next_toggle(a: &Body, b: &Body, sweep: &Sweep) -> Option<f64> {
    let gap = sweep.path.position.length() - sweep.radius;
    match a.is_linked(b.key, Relation::Overlap) {
        false if gap <= 0.25 * sweep.slop => Some(0.0),
        false => sweep.touch(&Surface::origin(), |_| true),
        true if gap > 0.75 * sweep.slop => Some(0.0),
        true => sweep.clearance(&Surface::origin()),
    }
}
