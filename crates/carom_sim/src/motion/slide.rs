//! A ball that one surface holds, or two.

use bevy_math::DVec2;

use super::orbit::Orbit;
use super::traction::{Traction, brake_in_wedge};
use crate::body::Body;
use crate::contact::WallContact;
use crate::context::StepContext;
use crate::geometry::{Parabola, direction};
use crate::tolerance::{
    ARITHMETIC_NOISE, DIRECTION_NOISE, PAST_END, RIDE_ANGLE, SLID_OFF, STOPPED,
};
use crate::walls::Frame;

/// The share of its radius by which a ball may stray from a turning wall in one leg.
const RIDE_STRAY: f64 = 0.1;
/// The most radians in a step for which a slide round a curve that grows is followed closely.
const MOST_ROUNDING: f64 = 8.0;

/// The vector with given components along two normals, unless they are all but parallel.
fn meeting_both(normals: [DVec2; 2], components: [f64; 2]) -> Option<DVec2> {
    let sine = normals[0].perp_dot(normals[1]);
    (sine.abs() > DIRECTION_NOISE)
        .then(|| (normals[0] * components[1] - normals[1] * components[0]).perp() / sine)
}

/// Holds the ball between two surfaces. `None` if it is moving too fast to be caught there.
pub(super) fn wedge(
    context: &StepContext,
    body: &mut Body,
    pair: [WallContact; 2],
    remaining: f64,
) -> Option<f64> {
    let normals = pair.map(|contact| contact.normal);
    let velocity =
        meeting_both(normals, pair.map(|contact| contact.surface_velocity.dot(contact.normal)))?;
    if velocity.distance(body.flight.path.velocity) > pair[0].threshold.max(pair[1].threshold) {
        return None;
    }
    (body.flight.ride, body.flight.path.velocity) = (None, velocity);
    if let Some(spin) = &mut body.state.spin {
        spin.leg.rate.z = 0.0;
    }
    if pair.iter().all(|contact| !contact.moves) {
        (body.flight.path, body.scratch.at_rest) =
            (Parabola::straight(body.flight.path.position, DVec2::ZERO), true);
        return Some(brake_in_wedge(body, &pair));
    }
    let pair =
        pair.map(|contact| WallContact::measure(context, body, contact.surface).unwrap_or(contact));
    body.flight.path.acceleration = meeting_both(normals, pair.map(|contact| contact.bend))?;
    body.scratch.at_rest =
        pair.iter().all(|contact| velocity.distance(contact.surface_velocity) <= contact.threshold);
    let lasts = |contact: WallContact| {
        let slip = velocity.distance(contact.surface_velocity);
        let curve = if contact.bend == 0.0 {
            f64::INFINITY
        } else {
            RIDE_ANGLE * (slip + contact.surface_velocity.length()) / contact.bend.abs()
        };
        stays_on(context, body, &contact, remaining).min(curve.max(RIDE_ANGLE * context.dt))
    };
    let lasts = lasts(pair[0]).min(lasts(pair[1]));
    Some(lasts.min(brake_in_wedge(body, &pair)))
}

/// Moves the ball along one surface, which presses it with N: dv/dt = a·t̂ − sign(slip) (μ N + drag).
/// Returns for how long that holds.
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
    let (acceleration, drag) = body.forces();
    let carrying = frame.carrying(position);
    let urge = (acceleration - carrying.acceleration).dot(along);
    let turning = ride_time(body, contact, &frame).min(remaining);
    let Slip { gain, at_rest, stops, unmoved } = if Traction::applies(body, contact) {
        roll(body, contact, urge)
    } else {
        skid(body, contact, urge, drag, acceleration.length())
    };
    body.scratch.at_rest = if body.is_solved() { body.scratch.at_rest } else { at_rest };
    // A belt takes a ball along the wall, even one that is at rest on it.
    let at_rest = at_rest && !contact.is_belt;
    if at_rest && frame.only_slides() {
        body.flight.path = Parabola::new(position, contact.surface_velocity, frame.acceleration);
        return f64::INFINITY;
    }
    if let (Some(orbit), Some(surface)) =
        (Orbit::on(context, body, contact), piece.surface(contact.surface.1))
    {
        let (start, slack) = (body.flight.time, SLID_OFF * body.flight.slop);
        let faces = |time: f64, at: DVec2| {
            surface.faces(context.frame(wall, start + time).to_home(at), slack)
        };
        let (path, lasts) = if at_rest { (carrying, turning) } else { orbit.leg(turning, faces) };
        (body.flight.path, body.flight.ride) = (path, (!at_rest).then_some(contact.surface));
        return lasts;
    }
    body.flight.path.velocity -= along * unmoved;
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
    /// A speed along it that is only rounding.
    unmoved: f64,
}

/// As a block does, under an acceleration of this `size`.
#[inline]
fn skid(body: &Body, contact: &WallContact, urge: f64, drag: f64, size: f64) -> Slip {
    let resistance = contact.sliding_material(body).most_friction(contact.press) + drag;
    let slip = (body.flight.path.velocity - contact.surface_velocity).dot(contact.normal.perp());
    let stopped = slip.abs() <= resistance * STOPPED;
    let at_rest = stopped && urge.abs() <= resistance + ARITHMETIC_NOISE * size;
    let sense = if stopped { urge } else { slip }.signum();
    let gain = if at_rest { 0.0 } else { urge - sense * resistance };
    let stops = if resistance > 0.0 && !stopped && gain * sense < 0.0 {
        -slip / gain
    } else {
        f64::INFINITY
    };
    Slip { gain, stops, at_rest, unmoved: if stopped { slip } else { 0.0 } }
}

/// By the law of [`Traction`], which sets the ball's spin too.
fn roll(body: &mut Body, contact: &WallContact, urge: f64) -> Slip {
    let carried = body.state.spin.as_ref().map_or(0.0, |spin| contact.turning * spin.leg.radius);
    let rim = body.rim().z - carried;
    let before = [contact.slip(body) + rim, rim];
    let mut motions = before;
    let law = Traction::begin(body, contact, (urge, contact.press), &mut motions);
    let rates = law.rates(urge, contact.press);
    body.flight.path.velocity += contact.normal.perp() * (motions[0] - before[0]);
    if let Some(spin) = &mut body.state.spin {
        (spin.leg.rim.z, spin.leg.rate.z) = (motions[1] + carried, rates[1]);
    }
    Slip {
        gain: rates[0],
        stops: law.lasts(motions, rates),
        at_rest: law.is_at_rest(),
        unmoved: 0.0,
    }
}

/// How long until the leg takes the ball past an end of the surface, or the wall has turned too far.
fn stays_on(context: &StepContext, body: &Body, contact: &WallContact, remaining: f64) -> f64 {
    let (wall, piece) = context.walls.piece(contact.surface.0);
    let frame = context.frame(wall, body.flight.time);
    let seen = body.flight.path.relative_to(&frame.carrying(body.flight.path.position));
    let home = frame.to_home(body.flight.path.position);
    let ends = piece.surface(contact.surface.1).into_iter().flat_map(|surface| surface.ends);
    let exits = ends.flat_map(|(point, inward)| {
        let mut depth = seen.along(DVec2::ZERO, frame.turned(inward));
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
