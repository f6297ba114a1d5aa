//! The law of motion. It gives a ball its next leg, which is a parabola, and says for how long the leg is valid.
//!
//! The forces always come from the [`Medium`], the walls that support the ball, and its speed rule. Where they have a
//! closed form, the leg is exact: see `free` and `slide`. Otherwise the leg is one short integration step: Runge-Kutta
//! in free flight, and `implicit` in contact.

pub mod anchor;
pub mod free;
mod implicit;
#[cfg(not(dim3))]
mod orbit;
mod slide;
mod support;
#[cfg(dim3)]
mod swerve;
mod traction;
pub mod walk;

use crate::body::Body;
use crate::contact::{WallContact, WallView};
use crate::contact_solver::ContactSolver;
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::ending;
use crate::medium::Medium;
use crate::tolerance::{ARITHMETIC_NOISE, CHATTER_TIME, has_ended};
use crate::walls::SurfaceId;

/// Gives a ball its next leg, and returns for how long that is valid. The ball must not be closing on any contact.
/// `medium` is `None` if the ball has only its own constant forces, and `solver` is scratch space.
#[inline]
pub fn plan(
    view: WallView,
    body: &mut Body,
    contacts: &[WallContact],
    medium: Option<&Medium>,
    solver: &mut ContactSolver,
    remaining: f64,
) -> f64 {
    if walk::steers(body) && !body.chatters() {
        return walk::plan(view, body, contacts, medium, remaining);
    }
    walk::note_footings(body, contacts, medium);
    let (context, medium) = (view.context, medium.filter(|_| !body.is_solved()));
    let holders = support::find(view, body, contacts);
    let exact = if body.chatters() || support::outruns_rule(body, contacts) {
        None
    } else if holders.is_empty() {
        free::plan(context, body, medium, remaining)
    } else {
        support::slide_on(context, body, &holders, contacts, medium, remaining)
    };
    exact.unwrap_or_else(|| {
        let fewer = implicit::fewer(contacts, &holders);
        let leg = implicit::Leg {
            context,
            contacts: fewer.as_deref().unwrap_or(contacts),
            holders: &holders,
            medium,
        };
        leg.plan(body, solver, remaining)
    })
}

/// Moves a ball along its leg to `time`. It must be planned again before it goes further.
#[inline]
pub fn advance(context: &StepContext, body: &mut Body, time: f64) {
    let seconds = time - body.flight.time;
    let short_legs = &mut body.scratch.short_legs;
    *short_legs = if seconds < CHATTER_TIME { short_legs.saturating_add(1) } else { 0 };
    if !body.scratch.stalled && seconds > 0.0 {
        if let Some(limits) = body.state.limits.as_mut().filter(|_| !body.scratch.is_out) {
            ending::use_up(limits, &body.flight.path, seconds);
        }
        let before = body.flight.path.velocity.length_squared();
        match body.flight.ride {
            None => body.flight.path = body.flight.path_from(time),
            Some(surface) => ride(context, body, surface, time),
        }
        if body.ambient.span > 0.0 {
            body.flight.path.velocity += free::lack(body, seconds);
            body.ambient.span = 0.0;
        }
        if has_ended(before, body.flight.path.velocity.length_squared()) {
            body.flight.path.velocity = Vector::ZERO;
        }
        if let Some(spin) = &mut body.state.spin {
            spin.advance(seconds, body.flight.path.velocity);
        }
    }
    body.flight.time = time;
}

/// Ends a ball's leg at `time`, because of something other than the ball's own next event.
#[inline]
pub fn interrupt(context: &StepContext, body: &mut Body, time: f64) {
    body.flight.strikes &= body.flight.due <= time;
    advance(context, body, time);
}

/// Moves the ball along the surface itself, instead of along the parabola that approximated it.
fn ride(context: &StepContext, body: &mut Body, surface: SurfaceId, time: f64) {
    let (start, began) = (WallContact::measure(context, body, surface), body.flight.time);
    #[cfg(not(dim3))]
    if let Some(orbit) = start
        .as_ref()
        .filter(|_| body.flight.orbits)
        .and_then(|it| orbit::Orbit::on(context, body, it))
    {
        let (path, rim) = orbit.state(time - began);
        (body.flight.path.position, body.flight.path.velocity) = (path.position, path.velocity);
        if let Some((spin, rim)) = body.state.spin.as_mut().zip(rim) {
            spin.leg.rate.z = (rim - spin.leg.rim.z) / (time - began);
        }
        return;
    }
    // Measure just before `time`: a wall that stops at this moment must still pass its velocity to its ball.
    (body.flight.path, body.flight.time) =
        (body.flight.path_from(time), began.max(time - 2.0 * ARITHMETIC_NOISE));
    if let (Some(start), Some(end)) = (start, WallContact::measure(context, body, surface)) {
        let path = &mut body.flight.path;
        path.position += end.normal * (start.gap - end.gap);
        path.velocity += end.normal * end.closing(path.velocity);
    }
}
