//! Leaving play: shots that reach a limit, and captures.

use bevy_math::DVec3;

use crate::Key;
use crate::body::{Body, Ending, Limits, SpentBy};
use crate::dimension::Vector;
use crate::event::EventKind;
use crate::geometry::Parabola;
use crate::journal::Journal;
use crate::tolerance::{ARITHMETIC_NOISE, CLOSED, slop};

/// Enough to find the end of a range to within 1e-15 of a leg.
const BISECTIONS: u32 = 50;

/// Takes a ball out of play, so that no ball or wall collides with it. It stops when its next leg is planned.
pub fn take_out(journal: &mut Journal, body: &mut Body, other: Key, ending: Ending) {
    if !core::mem::replace(&mut body.scratch.is_out, true) {
        body.state.ending = Some(ending);
        let kind = match ending {
            Ending::Captured => EventKind::Captured,
            Ending::Spent(cause) => EventKind::Spent(cause),
        };
        journal.report(body, other, kind);
    }
}

/// Counts an impact on `other` against a shot's bounces. The impact itself has already been reported.
#[inline]
pub fn count_bounce(journal: &mut Journal, body: &mut Body, other: Key) {
    report_hit(journal, body, other, body.flight.time, false);
    if body.state.limits.as_mut().is_some_and(|limits| runs_out(&mut limits.bounces)) {
        take_out(journal, body, other, Ending::Spent(SpentBy::Bounces));
    }
}

/// Counts an impact of the two balls in these slots.
#[inline]
pub fn count_bounces(journal: &mut Journal, bodies: &mut [Body], [a, b]: [u32; 2]) {
    for [own, other] in [[a, b], [b, a]] {
        let other = bodies[other as usize].key;
        count_bounce(journal, &mut bodies[own as usize], other);
    }
}

/// Does nothing unless the ball is a shot in play.
#[inline]
pub fn report_hit(journal: &mut Journal, body: &Body, other: Key, time: f64, is_pierce: bool) {
    if body.state.limits.is_some() && !body.scratch.is_out {
        journal.report_at(time, body, other, EventKind::Hit { is_pierce });
    }
}

/// Counts an entry into `other`.
pub fn count_pierce(journal: &mut Journal, body: &mut Body, other: Key) {
    count_pierce_at(journal, body, other, body.flight.time);
}

/// Like `count_pierce`, at `time`. The ball must have been advanced to `time` only if it has no pierces left.
pub fn count_pierce_at(journal: &mut Journal, body: &mut Body, other: Key, time: f64) {
    report_hit(journal, body, other, time, true);
    if body.state.limits.as_mut().is_some_and(|limits| runs_out(&mut limits.pierces)) {
        take_out(journal, body, other, Ending::Spent(SpentBy::Pierces));
    }
}

fn runs_out(count: &mut Option<u32>) -> bool {
    let was_last = *count == Some(0);
    *count = count.map(|left| left.saturating_sub(1));
    was_last
}

/// Subtracts the time and the distance of a flight from the limits.
pub fn use_up(limits: &mut Limits, path: &Parabola, seconds: f64) {
    limits.lifetime = (limits.lifetime - seconds).max(0.0);
    if limits.range.is_finite() {
        limits.range = (limits.range - path.length(seconds)).max(0.0);
    }
}

/// Whether a flight of `seconds` takes a ball of this radius to the end of its lifetime or range, or close to it.
#[inline]
pub fn may_expire(limits: &Limits, path: &Parabola, seconds: f64, radius: f64) -> bool {
    limits.lifetime <= seconds + 2.0 * ARITHMETIC_NOISE
        || limits.range <= path.travel(seconds) + slop(path.position, radius)
}

/// The limit of time or distance that it has reached.
#[inline]
pub fn expiry(body: &Body) -> Option<SpentBy> {
    let limits = body.state.limits.as_deref()?;
    if limits.lifetime <= ARITHMETIC_NOISE {
        Some(SpentBy::Lifetime)
    } else {
        (limits.range <= CLOSED * body.flight.slop).then_some(SpentBy::Range)
    }
}

/// Ends a leg where the ball expires.
#[inline]
pub fn cut_short(body: &mut Body) {
    let (Some(limits), flight) = (body.state.limits.as_deref(), &mut body.flight) else { return };
    let whole = flight.due - flight.time;
    let mut lasts = whole.min(limits.lifetime);
    let is_out_of_range = limits.range.is_finite() && flight.path.length(lasts) >= limits.range;
    if is_out_of_range {
        let mut short = 0.0;
        for _ in 0..BISECTIONS {
            let middle = 0.5 * (short + lasts);
            *if flight.path.length(middle) < limits.range { &mut short } else { &mut lasts } =
                middle;
        }
    }
    if is_out_of_range || limits.lifetime <= whole + ARITHMETIC_NOISE {
        (flight.due, flight.strikes) = ((flight.time + lasts).min(flight.due), true);
    }
}

/// Stops a ball that is out of play, unless a wall carries it.
pub fn halt(body: &mut Body) {
    (body.state.in_island, body.scratch.jam) = (false, Default::default());
    if body.state.anchor.is_none() {
        body.flight.path = Parabola::straight(body.flight.path.position, Vector::ZERO);
        body.set_rim(DVec3::ZERO);
        body.scratch.at_rest = true;
    }
}
