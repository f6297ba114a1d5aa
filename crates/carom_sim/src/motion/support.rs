//! Which surfaces hold a ball, and so which law it moves by.

use arrayvec::ArrayVec;
use bevy_math::DVec2;

use super::slide::{slide, wedge};
use super::{cloth, free, traction};
use crate::body::{Body, Relation};
use crate::contact::{WallContact, WallView, sweep_walls};
use crate::context::StepContext;
use crate::geometry::{Limit, Parabola, project};
use crate::tolerance::{ACCELERATION_NOISE, DIRECTION_NOISE, ROUNDING_DIP, SEATED};

/// Normals that agree to this cosine, 8°, are too near for the second to wedge a ball.
const SAME_SLOPE: f64 = 0.99;
/// A dip from rounding is left if it takes a lift of more than this many times its depth.
const LONGEST_LIFT: f64 = 4.0;
/// A lift is swept as a flight of this share of a step, in which no wall gets far.
const LIFT_TIME: f64 = 1.0e-6;

/// Gives a ball its leg, among contacts on which it does not close. Returns for how long it holds.
#[inline]
pub fn plan(view: WallView, body: &mut Body, contacts: &[WallContact], remaining: f64) -> f64 {
    let held = |body: &mut Body| {
        let phase = body.cloth_phase().filter(|_| !body.is_solved());
        if let Some((phase, spin)) = phase.zip(body.state.spin.as_mut()) {
            body.flight.path.velocity = phase.velocity;
            spin.leg.set_roll(phase.roll);
        }
        let lasts = hold(view, body, contacts, remaining)?;
        Some(phase.map_or(lasts, |phase| lasts.min(cloth::turn_held(body, &phase))))
    };
    let lasts = if contacts.is_empty() { None } else { held(body) };
    lasts.unwrap_or_else(|| free::fly(body, view.context.dt, remaining))
}

/// `None` if nothing holds the ball.
fn hold(view: WallView, body: &mut Body, contacts: &[WallContact], remaining: f64) -> Option<f64> {
    let context = view.context;
    let mut holders = holders(context, body, contacts);
    seat(view, body, contacts, &holders);
    for holder in &mut holders {
        *holder = WallContact::measure(context, body, holder.surface)?;
    }
    if let [first, second] = holders[..]
        && let Some(kept) = traction::driven_up(body, &[first, second])
    {
        holders.swap_remove(1 - kept);
    }
    let first = *holders.first()?;
    let lasts =
        match holders.get(1).and_then(|second| wedge(context, body, [first, *second], remaining)) {
            Some(lasts) => lasts,
            None => {
                holders.truncate(1);
                let lasts = slide(context, body, &first, remaining);
                // Friction, drag or clinging can press the ball on a surface that gravity does not.
                let path = body.flight.path;
                let blocker = contacts.iter().find(|other| {
                    other.closing(path.velocity).abs() <= other.threshold
                        && other.normal.dot(first.normal) < SAME_SLOPE
                        && path.acceleration.dot(other.normal)
                            < other.bend - ACCELERATION_NOISE * path.acceleration.length()
                });
                let wedged = blocker.and_then(|other| {
                    Some((*other, wedge(context, body, [first, *other], remaining)?))
                });
                holders.extend(wedged.map(|(other, _)| other));
                wedged.map_or(lasts, |(_, lasts)| lasts)
            }
        };
    for holder in &holders {
        body.state.link(holder.wall, Relation::Support);
    }
    Some(holders.iter().fold(lasts, |lasts, holder| lasts.min(holder.until - body.flight.time)))
}

/// The surfaces that push on the ball, strongest first.
fn holders(
    context: &StepContext,
    body: &Body,
    contacts: &[WallContact],
) -> ArrayVec<WallContact, 2> {
    let velocity = body.flight.path.velocity;
    let parting = |contact: &WallContact| -contact.closing(velocity);
    let soft = |contact: &WallContact| parting(contact).abs() <= contact.threshold;
    // At a shallow joint a moving ball parts gently from the old face, and follows the new.
    let pressed = contacts.iter().filter(|contact| soft(contact) && contact.press > 0.0);
    let least = pressed.map(parting).fold(f64::INFINITY, f64::min);
    let candidates = contacts.iter().enumerate().filter(|(_, contact)| {
        let speed = (velocity - contact.surface_velocity).length();
        soft(contact)
            && (speed <= contact.threshold
                || contact.moves
                || parting(contact) <= least + DIRECTION_NOISE * speed)
    });
    // Written as limits on the walls' total push, which keeps each contact's own drag in it.
    let limits = candidates.clone().map(|(index, contact)| Limit {
        index,
        normal: contact.normal,
        least: contact.press,
    });
    let mut pushes = match project(DVec2::ZERO, limits.clone()) {
        Some(projection) => projection.pushes,
        None => limits
            .filter(|limit| limit.least > 0.0)
            .take(1)
            .map(|limit| (limit.index, limit.least))
            .collect(),
    };
    if matches!(pushes[..], [(_, first), (_, second)] if second > first) {
        pushes.swap(0, 1);
    }
    let mut holders: ArrayVec<WallContact, 2> =
        pushes.iter().map(|&(index, _)| contacts[index]).collect();
    if holders.is_empty() && body.properties.clings {
        let is_tip = |contact: &WallContact| {
            context.walls.piece(contact.surface.0).1.is_tip(contact.surface.1)
        };
        let grips = candidates.map(|(_, contact)| *contact).filter(|contact| !is_tip(contact));
        holders.extend(
            grips.reduce(|best, next| if parting(&next) < parting(&best) { next } else { best }),
        );
    }
    holders
}

/// Lifts the ball out of the walls that it is not already leaving. Speed is kept.
fn seat(view: WallView, body: &mut Body, contacts: &[WallContact], holders: &[WallContact]) {
    let slop = body.flight.slop;
    let is_point = body.flight.radius > f64::from(body.properties.radius);
    let lift = |contact: &WallContact| {
        let held = holders.iter().any(|holder| holder.surface == contact.surface);
        let dipped = contact.gap > -ROUNDING_DIP * slop;
        let stays = -contact.closing(body.flight.path.velocity) <= contact.threshold;
        let mend = contact.gap < -SEATED * slop && (held || dipped || is_point || stays);
        if mend { -contact.gap } else { -contact.gap.max(0.0) }
    };
    if contacts.iter().all(|contact| lift(contact) <= 0.0) {
        return;
    }
    let limits = contacts.iter().enumerate().map(|(index, contact)| Limit {
        index,
        normal: contact.normal,
        least: lift(contact),
    });
    let Some(shift) = project(DVec2::ZERO, limits).map(|lifted| lifted.vector) else {
        return;
    };
    let length = shift.length();
    // In a narrow wedge the least dip takes a long lift, which would add energy for nothing.
    let deepest = contacts.iter().map(lift).fold(0.0, f64::max);
    if !is_point && deepest < ROUNDING_DIP * slop && length > LONGEST_LIFT * deepest {
        return;
    }
    // Rounding would undo it, and a ball at rest must be exactly where it is saved.
    let Parabola { position, velocity, .. } = body.flight.path;
    if velocity == DVec2::ZERO && (position + shift).as_vec2() == position.as_vec2() {
        return;
    }
    if length <= slop.min(0.5 * body.flight.radius) {
        body.flight.path.position += shift;
    } else if length <= 2.0 * body.flight.radius {
        // A long lift is swept, so that it stops at any other wall.
        let mut probe = body.clone();
        let instant = LIFT_TIME * view.context.dt;
        (probe.flight.path, probe.flight.ride) =
            (Parabola::straight(body.flight.path.position, shift / instant), None);
        probe.flight.due = probe.flight.time + instant;
        let stop = sweep_walls(view, &probe, &mut Vec::new()).unwrap_or(probe.flight.due);
        body.flight.path.position += shift * ((stop - probe.flight.time) / instant).min(1.0);
    }
}
