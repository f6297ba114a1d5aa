//! The laws of motion. Each gives a ball a leg, which is a parabola, and says for how long it holds.

pub mod anchor;
mod cloth;
pub mod curve;
pub mod free;
mod orbit;
mod slide;
pub mod support;
mod traction;

use self::orbit::Orbit;
use crate::body::Body;
use crate::contact::WallContact;
use crate::context::StepContext;
use crate::ending;
use crate::walls::SurfaceId;

/// Moves a ball along its leg to `time`. It must be planned again before it goes further.
#[inline]
pub fn advance(context: &StepContext, body: &mut Body, time: f64) {
    if !body.scratch.stalled && time > body.flight.time {
        let seconds = time - body.flight.time;
        if let Some(limits) = body.state.limits.as_mut().filter(|_| !body.scratch.is_out) {
            ending::use_up(limits, &body.flight.path, seconds);
        }
        match body.flight.ride {
            None => body.flight.path = body.flight.path_from(time),
            Some(surface) => ride(context, body, surface, time),
        }
        if body.ambient.span > 0.0 {
            body.flight.path.velocity += curve::lack(body, seconds);
            body.ambient.span = 0.0;
        }
        if let Some(spin) = &mut body.state.spin {
            spin.advance(seconds, body.flight.path.velocity);
        }
    }
    body.flight.time = time;
}

/// Ends a ball's leg at `time`, for a reason other than its own.
#[inline]
pub fn interrupt(context: &StepContext, body: &mut Body, time: f64) {
    body.flight.strikes &= body.flight.due <= time;
    advance(context, body, time);
}

/// Follows the surface itself, and not the parabola that stood in for it.
fn ride(context: &StepContext, body: &mut Body, surface: SurfaceId, time: f64) {
    let start = WallContact::measure(context, body, surface);
    if let Some(orbit) = start.as_ref().and_then(|start| Orbit::on(context, body, start)) {
        let (path, seconds) = (&mut body.flight.path, time - body.flight.time);
        let rim;
        (path.position, path.velocity, rim) = orbit.state(seconds);
        if let Some((spin, rim)) = body.state.spin.as_mut().zip(rim) {
            spin.leg.rate.z = (rim - spin.leg.rim.z) / seconds;
        }
        return;
    }
    (body.flight.path, body.flight.time) = (body.flight.path_from(time), time);
    if let (Some(start), Some(end)) = (start, WallContact::measure(context, body, surface)) {
        let path = &mut body.flight.path;
        path.position += end.normal * (start.gap - end.gap);
        path.velocity += end.normal * end.closing(path.velocity);
    }
}
