//! Exact legs for a ball that one surface supports, under constant forces.

use bevy_math::DVec3;

#[cfg(not(dim3))]
use super::orbit::Orbit;
#[cfg(dim3)]
use super::swerve::roll;
use super::traction::{Slip, Traction};
use crate::body::Body;
use crate::contact::WallContact;
use crate::context::StepContext;
use crate::dimension::{Angular, IS_3D, Linear, Rotary, Rotation, Turn, Vector};
use crate::geometry::Parabola;
use crate::tolerance::{PAST_END, RIDE_ANGLE, ROUNDING, SLID_OFF};
use crate::walls::Frame;

/// A slope of less than this many radians counts as level.
const LEVEL: f64 = 4.0 * ROUNDING;
/// The speed that a ball gains on such a slope in this many seconds counts as rest.
const DRIFT_TIME: f64 = 1.0;
/// The share of its radius by which a ball may stray from a turning wall in one leg.
const RIDE_STRAY: f64 = 0.1;
/// The most radians per step for which a slide round a growing curve is followed closely.
const MOST_ROUNDING: f64 = 8.0;

/// Moves the ball along one surface, by the law of [`Traction`]. Returns for how long the leg is valid. In 3D, only a
/// plane that does not turn has such a closed form.
pub(super) fn slide(
    context: &StepContext,
    body: &mut Body,
    contact: &WallContact,
    remaining: f64,
) -> Option<f64> {
    let wall = context.walls.piece(contact.surface.0).0;
    let frame = context.frame(wall, body.flight.time);
    if IS_3D && !(contact.flat && frame.only_slides()) {
        return None;
    }
    let (position, normal) = (body.flight.path.position, contact.normal);
    body.flight.path.velocity += contact.normal * contact.closing(body.flight.path.velocity);
    let (acceleration, carrying) = (body.forces().0, frame.carrying(position));
    let urge = normal.cross_with(acceleration - carrying.acceleration);
    // A floor that is rotated to be perpendicular to the force is level only within the rounding error of both.
    let noise = LEVEL * acceleration.length();
    let is_level = urge.norm() <= noise && contact.flat;
    if is_level && !contact.moves && body.flight.path.velocity.length() <= noise * DRIFT_TIME {
        body.flight.path.velocity = Vector::ZERO;
    }
    let urge = if is_level { Angular::NONE } else { urge };
    let turning = ride_time(body, contact, &frame).min(remaining);
    let Slip { gain, at_rest, stops } = roll(body, contact, urge, remaining)?;
    body.scratch.at_rest = if body.is_solved() { body.scratch.at_rest } else { at_rest };
    // A belt moves a ball along the wall, even a ball at rest on the belt. So does a turning wall, if the ball cannot
    // spin with it.
    let at_rest = at_rest
        && !contact.is_belt
        && (contact.turning == Angular::NONE || body.state.spin.is_some());
    if at_rest && frame.only_slides() {
        body.flight.path = Parabola::new(position, contact.surface_velocity, frame.acceleration);
        let twists =
            body.state.spin.as_ref().is_some_and(|spin| IS_3D && spin.leg.rate != DVec3::ZERO);
        return Some(if twists { stops } else { f64::INFINITY });
    }
    #[cfg(not(dim3))]
    if let Some(orbit) = Orbit::on(context, body, contact)
        && let Some(surface) = context.walls.piece(contact.surface.0).1.surface(contact.surface.1)
    {
        let (start, slack) = (body.flight.time, SLID_OFF * body.flight.slop);
        let faces = |time: f64, at: Vector| {
            surface.faces(context.frame(wall, start + time).to_home(at), slack)
        };
        let (path, lasts) = if at_rest { (carrying, turning) } else { orbit.leg(turning, faces) };
        (body.flight.path, body.flight.ride) = (path, (!at_rest).then_some(contact.surface));
        body.flight.orbits = true;
        return Some(lasts);
    }
    body.flight.path.acceleration = contact.normal * contact.bend
        + normal.swirl(gain + normal.cross_with(carrying.acceleration));
    if !frame.only_slides() {
        // The wall's push turns with the wall, so the leg uses the push's direction at mid-leg.
        let push = Rotation::UNTURNED
            .turned_by(0.5 * (frame.spin + frame.spin_rate * turning / 3.0) * turning)
            .turn_vector(body.flight.path.acceleration - acceleration);
        (body.flight.path.acceleration, body.flight.ride) =
            (acceleration + push, Some(contact.surface));
    }
    Some(stays_on(context, body, contact, remaining).min(stops))
}

/// Finds the ball's motion along the surface, and sets its spin.
#[cfg(not(dim3))]
fn roll(body: &mut Body, contact: &WallContact, urge: Angular, _: f64) -> Option<Slip> {
    Some(Traction::along(body, contact, urge, 1.0))
}

/// How long until the leg takes the ball past an end of the surface, or the wall has turned too far.
pub(super) fn stays_on(
    context: &StepContext,
    body: &Body,
    contact: &WallContact,
    remaining: f64,
) -> f64 {
    let (wall, piece) = context.walls.piece(contact.surface.0);
    let frame = context.frame(wall, body.flight.time);
    let seen = body.flight.path.relative_to(&frame.carrying(body.flight.path.position));
    let home = frame.to_home(body.flight.path.position);
    let ends = piece.surface(contact.surface.1).into_iter().flat_map(|surface| surface.ends());
    let exits = ends.flat_map(|end| {
        let mut depth = end.depths(&Parabola { position: home, ..seen }, frame.rotation);
        depth.0[0] = depth.0[0].max(-PAST_END * body.flight.slop) + SLID_OFF * body.flight.slop;
        depth.roots(remaining)
    });
    exits.fold(ride_time(body, contact, &frame), f64::min)
}

/// For how long one parabola follows a turning wall, to well within the ball's radius.
fn ride_time(body: &Body, contact: &WallContact, frame: &Frame) -> f64 {
    if frame.only_slides() {
        return f64::INFINITY;
    }
    // `Orbit` does not handle a growing curve, so the ball's own turning round the curve counts here too.
    let slip = body.flight.path.velocity.distance(contact.surface_velocity);
    let round =
        if frame.growth.is_some() && !contact.flat { contact.bend.abs() / slip } else { 0.0 };
    let spin =
        frame.pace() + if round.is_finite() { round.min(MOST_ROUNDING * frame.rate) } else { 0.0 };
    let jerk = spin
        * (contact.bend.abs() + contact.press.abs() + spin * contact.surface_velocity.length());
    (RIDE_ANGLE / spin).min(libm::cbrt(RIDE_STRAY * body.flight.radius / jerk))
}
