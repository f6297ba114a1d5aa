//! Motion under a force that is no constant, as short parabolas.
//!
//! In free flight each leg is a Runge-Kutta step: its parabola has the true start, the true first
//! velocity and the true end, and the velocity is put right as the ball leaves it. Along a wall or
//! on a cloth the forces are held at what they are half way, which is of second order.

use bevy_math::{DVec2, DVec3};

use super::support;
use crate::body::{Body, Relation};
use crate::contact::{WallContact, WallView, share_pressure};
use crate::geometry::Parabola;
use crate::medium::Medium;
use crate::tolerance::{DIRECTION_NOISE, FORCE_CHANGE};

/// A speed that drag and the other forces would change in this many seconds has no direction.
const ENDED: f64 = 1.0e-4;
/// Where drag turns, a leg may change the velocity by this share.
const DRAG_CHANGE: f64 = 0.125;
/// Damping has done its work when it has this share of a slop left to do.
const SETTLED: f64 = 0.25;
/// Legs of the second order are this share of the others,
const HELD: f64 = 0.25;
/// and at most this many seconds where a moving floor drags.
const FLOWING: f64 = 1.0 / 480.0;

/// Gives a ball its leg, among contacts on which it does not close. Returns for how long it holds.
pub fn plan(
    view: WallView,
    body: &mut Body,
    contacts: &mut [WallContact],
    medium: &Medium,
    remaining: f64,
) -> f64 {
    let Parabola { position, velocity, .. } = body.flight.path;
    let (floor, least) = (medium.floor_at(position), SETTLED * body.flight.slop * medium.damping);
    let may_rest = !contacts.is_empty() || medium.push(position).length() < least / ENDED;
    if may_rest && velocity.distance(floor) < least {
        body.flight.path.velocity = floor;
        body.set_rim(if body.rim().length() < 2.0 * least { DVec3::ZERO } else { body.rim() });
    }
    if contacts.is_empty() && body.cloth().is_none() {
        return fly(body, medium, remaining);
    }
    let most = (HELD * (FORCE_CHANGE / medium.damping).min(medium.steady_time(position, velocity)))
        .min(if medium.flows() { FLOWING } else { f64::INFINITY });
    let mut plan_as_on = |body: &mut Body, path: &Parabola| {
        medium.impose(body, path, most.min(view.context.dt));
        for contact in contacts.iter_mut() {
            *contact =
                WallContact::measure(view.context, body, contact.surface).unwrap_or(*contact);
        }
        share_pressure(body, contacts);
        body.flight.ride = None;
        support::plan(view, body, contacts, remaining.min(most))
    };
    let lasts = plan_as_on(body, &{ body.flight.path });
    let path = body.flight.path;
    if !body.state.has(Relation::Support) && body.cloth().is_none() {
        fly(body, medium, remaining)
    } else if medium.is_steady() || (path.velocity == DVec2::ZERO && path.is_straight()) {
        lasts
    } else {
        let span = lasts.min(most).min(remaining);
        plan_as_on(body, &path.after(0.5 * span)).min(most)
    }
}

fn fly(body: &mut Body, medium: &Medium, remaining: f64) -> f64 {
    let Parabola { position, velocity, .. } = body.flight.path;
    let (push, floor) = (medium.push(position), medium.floor_at(position));
    let (over, strength, drag) = (velocity - floor, push.length(), medium.drag);
    let (speed, mut most) = (over.length(), medium.steady_time(position, velocity));
    let is_level = push.perp_dot(over).abs() <= DIRECTION_NOISE * speed * (strength + drag);
    let mut begin = |velocity: DVec2, acceleration: DVec2| {
        body.flight.path = Parabola::new(position, velocity, acceleration);
        body.scratch.at_rest =
            velocity == DVec2::ZERO && acceleration == DVec2::ZERO && body.rim() == DVec3::ZERO;
    };
    let gain = medium.total(position, velocity);
    if speed == 0.0 && strength <= drag {
        // The floor holds it, and takes it round if it turns.
        let turning = medium.floor_at(position + floor) - floor;
        begin(floor, (push - turning).clamp_length_max(drag) * -1.0 + push);
        return most;
    } else if drag > 0.0 && speed <= ENDED * (strength + drag) {
        let is_stopping = drag >= strength || push.dot(over) < 0.0;
        let away = push * (1.0 - drag / strength);
        begin(
            if is_stopping { floor } else { velocity },
            if drag < strength { away } else { DVec2::ZERO },
        );
        return most.min(ENDED * (strength + drag) / (strength - drag).abs());
    } else if most.is_infinite() && medium.damping == 0.0 && (drag == 0.0 || is_level) {
        begin(velocity, gain);
        let braking = -gain.dot(over);
        return if drag > 0.0 && braking > 0.0 { speed * speed / braking } else { most };
    } else if gain.length() < SETTLED * body.flight.slop * medium.damping * medium.damping {
        body.flight.path = Parabola::straight(position, velocity + gain / medium.damping);
        body.scratch.at_rest = false;
        return most;
    }
    most = most.min(FORCE_CHANGE / medium.damping);
    if drag > 0.0 {
        most = most.min(DRAG_CHANGE * speed / gain.length().max(strength));
    }
    let span = most.min(remaining);
    let (shift, end) = runge_kutta(medium, [position, velocity], span);
    let acceleration = if span > 0.0 { shift } else { gain };
    body.flight.path = Parabola::new(position, velocity, acceleration);
    body.scratch.at_rest = false;
    (body.ambient.span, body.ambient.lack) = (span as f32, ((end - shift) * span).as_vec2());
    most
}

/// The two steady accelerations that give the true position and the true velocity after `span`.
fn runge_kutta(medium: &Medium, [position, velocity]: [DVec2; 2], span: f64) -> (DVec2, DVec2) {
    let half = 0.5 * span;
    let first = medium.total(position, velocity);
    let second = medium.total(position + velocity * half, velocity + first * half);
    let third = medium.total(position + (velocity + first * half) * half, velocity + second * half);
    let fourth =
        medium.total(position + (velocity + second * half) * span, velocity + third * span);
    ((first + second + third) / 3.0, (first + 2.0 * (second + third) + fourth) / 6.0)
}

/// What a leg's velocity lacks after `seconds`. Under a steady jerk that goes as 3s² − 2s.
#[inline]
pub(super) fn lack(body: &Body, seconds: f64) -> DVec2 {
    let share = (seconds / f64::from(body.ambient.span)).min(1.0);
    body.ambient.lack.as_dvec2() * (share * (3.0 * share - 2.0))
}
