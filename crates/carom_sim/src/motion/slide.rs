//! A ball that one surface holds, under constant forces.

use super::orbit::Orbit;
use super::traction::Traction;
use crate::body::Body;
use crate::contact::WallContact;
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::geometry::{Parabola, direction};
use crate::tolerance::{PAST_END, RIDE_ANGLE, ROUNDING, SLID_OFF};
use crate::walls::Frame;

/// A slope of under this many radians is level,
const LEVEL: f64 = 4.0 * ROUNDING;
/// and what such a slope gives a ball in this many seconds is no motion.
const DRIFT_TIME: f64 = 1.0;
/// The share of its radius by which a ball may stray from a turning wall in one leg.
const RIDE_STRAY: f64 = 0.1;
/// The most radians in a step for which a slide round a curve that grows is followed closely.
const MOST_ROUNDING: f64 = 8.0;

/// Moves the ball along one surface, by the law of [`Traction`]. Returns for how long that holds.
pub(super) fn slide(
    context: &StepContext,
    body: &mut Body,
    contact: &WallContact,
    remaining: f64,
) -> f64 {
    let (wall, piece) = context.walls.piece(contact.surface.0);
    let frame = context.frame(wall, body.flight.time);
    let (position, along) = (body.flight.path.position, contact.normal.perp());
    body.flight.path.velocity += contact.normal * contact.closing(body.flight.path.velocity);
    let (acceleration, carrying) = (body.forces().0, frame.carrying(position));
    let urge = (acceleration - carrying.acceleration).dot(along);
    // A floor that is turned to lie across the force is level only to the rounding of the two.
    let noise = LEVEL * acceleration.length();
    let is_level = urge.abs() <= noise && contact.flat;
    if is_level && !contact.moves && body.flight.path.velocity.length() <= noise * DRIFT_TIME {
        body.flight.path.velocity = Vector::ZERO;
    }
    let urge = if is_level { 0.0 } else { urge };
    let turning = ride_time(body, contact, &frame).min(remaining);
    let Slip { gain, at_rest, stops } = roll(body, contact, urge);
    body.scratch.at_rest = if body.is_solved() { body.scratch.at_rest } else { at_rest };
    // A belt takes a ball along the wall, even one that is at rest on it. So does a wall that turns under
    // a ball which cannot turn with it.
    let at_rest =
        at_rest && !contact.is_belt && (contact.turning == 0.0 || body.state.spin.is_some());
    if at_rest && frame.only_slides() {
        body.flight.path = Parabola::new(position, contact.surface_velocity, frame.acceleration);
        return f64::INFINITY;
    }
    if let (Some(orbit), Some(surface)) =
        (Orbit::on(context, body, contact), piece.surface(contact.surface.1))
    {
        let (start, slack) = (body.flight.time, SLID_OFF * body.flight.slop);
        let faces = |time: f64, at: Vector| {
            surface.faces(context.frame(wall, start + time).to_home(at), slack)
        };
        let (path, lasts) = if at_rest { (carrying, turning) } else { orbit.leg(turning, faces) };
        (body.flight.path, body.flight.ride) = (path, (!at_rest).then_some(contact.surface));
        body.flight.orbits = true;
        return lasts;
    }
    body.flight.path.acceleration =
        contact.normal * contact.bend + along * (gain + carrying.acceleration.dot(along));
    if !frame.only_slides() {
        // The wall's push turns with it, so the leg takes the direction that it has half way.
        let push = direction(0.5 * (frame.spin + frame.spin_rate * turning / 3.0) * turning)
            .rotate(body.flight.path.acceleration - acceleration);
        (body.flight.path.acceleration, body.flight.ride) =
            (acceleration + push, Some(contact.surface));
    }
    stays_on(context, body, contact, remaining).min(stops)
}

/// How a ball moves along a flat surface.
struct Slip {
    /// Its acceleration along it, and for how long that holds.
    gain: f64,
    stops: f64,
    at_rest: bool,
}

/// Sets the ball's spin too.
fn roll(body: &mut Body, contact: &WallContact, urge: f64) -> Slip {
    let (carried, rim) = Traction::rims(body, contact);
    let slide = (body.flight.path.velocity - contact.surface_velocity).dot(contact.normal.perp());
    let before = [slide - carried, rim - carried];
    let mut motions = before;
    let law = Traction::of(body, contact).begin((urge, contact.press), &mut motions);
    let rates = law.rates(urge, contact.press);
    body.flight.path.velocity += contact.normal.perp() * (motions[0] - before[0]);
    if let Some(spin) = body.state.spin.as_mut().filter(|_| law.inertia > 0.0) {
        (spin.leg.rim.z, spin.leg.rate.z) = (motions[1] + carried, rates[1]);
    }
    Slip { gain: rates[0], stops: law.lasts(motions, rates), at_rest: law.is_at_rest() }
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
    let ends = piece.surface(contact.surface.1).into_iter().flat_map(|surface| surface.ends);
    let exits = ends.flat_map(|(point, inward)| {
        let mut depth = seen.along(Vector::ZERO, frame.turned(inward));
        depth.0[0] = (home - point).dot(inward).max(-PAST_END * body.flight.slop)
            + SLID_OFF * body.flight.slop;
        depth.roots(remaining)
    });
    exits.fold(ride_time(body, contact, &frame), f64::min)
}

/// For how long one parabola follows a turning wall, to well within the ball's radius.
fn ride_time(body: &Body, contact: &WallContact, frame: &Frame) -> f64 {
    if frame.only_slides() {
        return f64::INFINITY;
    }
    // No orbit follows a curve that grows, so the ball's own way round it counts too.
    let slip = body.flight.path.velocity.distance(contact.surface_velocity);
    let round =
        if frame.growth.is_some() && !contact.flat { contact.bend.abs() / slip } else { 0.0 };
    let spin =
        frame.pace() + if round.is_finite() { round.min(MOST_ROUNDING * frame.rate) } else { 0.0 };
    let jerk = spin
        * (contact.bend.abs() + contact.press.abs() + spin * contact.surface_velocity.length());
    (RIDE_ANGLE / spin).min(libm::cbrt(RIDE_STRAY * body.flight.radius / jerk))
}
