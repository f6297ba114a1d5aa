//! Finds which surfaces support a ball, and whether its motion on them has a closed form.

use arrayvec::ArrayVec;

use super::slide::slide;
use crate::body::{Body, Relation, SpeedRule};
use crate::contact::{WallContact, WallView, sweep_walls};
use crate::context::StepContext;
use crate::dimension::{AXES, Angular, Rotary, Vector};
use crate::geometry::{Form, Limit, Parabola, Surface, project};
use crate::medium::Medium;
use crate::tolerance::{ACCELERATION_NOISE, DIRECTION_NOISE, ROUNDING_DIP, SEATED};

/// Two normals within this cosine (8°) are too similar for the second surface to wedge a ball.
const SAME_SLOPE: f64 = 0.99;
/// A penetration from rounding is left alone if removing it needs a shift of more than this many times its depth.
const LONGEST_LIFT: f64 = 4.0;
/// Depenetration is swept as a flight that lasts this fraction of a step, so no wall moves far during it.
const LIFT_TIME: f64 = 1.0e-6;

/// The surfaces that support a ball, strongest first. Also moves the ball out of any that it penetrates.
#[inline]
pub(super) fn find(
    view: WallView,
    body: &mut Body,
    contacts: &[WallContact],
) -> ArrayVec<WallContact, AXES> {
    if contacts.is_empty() {
        return ArrayVec::new();
    }
    let mut holders = holders(view.context, body, contacts);
    seat(view, body, contacts, &holders);
    for holder in &mut holders {
        *holder = WallContact::measure(view.context, body, holder.surface).unwrap_or(*holder);
    }
    holders
}

/// Whether a wall pushes the ball faster than its speed rule would let it go.
#[inline]
pub(super) fn outruns_rule(body: &Body, contacts: &[WallContact]) -> bool {
    let ruled = || body.properties.speed.apply(body.flight.path.velocity);
    body.properties.speed != SpeedRule::Free
        && contacts.iter().any(|contact| contact.moves && contact.closing(ruled()) > contact.noise)
}

/// Gives a ball an exact leg along the one wall that supports it, and returns for how long the leg is valid. `None` if
/// there is no exact leg.
pub(super) fn slide_on(
    context: &StepContext,
    body: &mut Body,
    holders: &[WallContact],
    contacts: &[WallContact],
    medium: Option<&Medium>,
    remaining: f64,
) -> Option<f64> {
    let [holder] = holders else { return None };
    let rule = if body.is_solved() { SpeedRule::Free } else { body.properties.speed };
    let is_dragged_aside = body.forces().1 > 0.0 && (holder.moves || holder.is_belt);
    let grips = holder.material.friction > 0.0 && !body.is_solved();
    if is_dragged_aside
        || (grips && changes_its_press(context, body, holder))
        || rule.binds(body.flight.path.velocity)
        || !medium.is_none_or(Medium::is_steady)
        || (body.cloth().is_some() && !body.is_solved())
    {
        return None;
    }
    let (flight, rim) = (body.flight, body.rim());
    let lasts = slide(context, body, holder, remaining)?;
    // Friction, drag or clinging can press the ball on a surface that gravity does not.
    let path = body.flight.path;
    let blocks = |other: &WallContact| {
        other.closing(path.velocity).abs() <= other.threshold
            && other.normal.dot(holder.normal) < SAME_SLOPE
            && path.acceleration.dot(other.normal)
                < other.bend - ACCELERATION_NOISE * path.acceleration.length()
    };
    if contacts.iter().any(blocks) {
        body.flight = flight;
        body.set_rim(rim);
        return None;
    }
    body.state.link(holder.wall, Relation::Support);
    Some(lasts.min(holder.until - body.flight.time).min(rule.time_to_bind(&path)))
}

/// Whether a surface turns, other than steadily about its own centre. Friction on it then has no closed form.
fn changes_its_press(context: &StepContext, body: &Body, holder: &WallContact) -> bool {
    let (wall, piece) = context.walls.piece(holder.surface.0);
    let frame = context.frame(wall, body.flight.time);
    let is_axle = |surface: Surface| matches!(surface.form, Form::Round { centre, .. } if frame.to_world(centre).distance(frame.pivot) <= body.flight.slop);
    frame.spin_rate != Angular::NONE
        || (frame.spin != Angular::NONE && !piece.surface(holder.surface.1).is_some_and(is_axle))
}

/// The surfaces that push on the ball, strongest first.
fn holders(
    context: &StepContext,
    body: &Body,
    contacts: &[WallContact],
) -> ArrayVec<WallContact, AXES> {
    let velocity = body.flight.path.velocity;
    let parting = |contact: &WallContact| -contact.closing(velocity);
    let soft = |contact: &WallContact| parting(contact).abs() <= contact.threshold;
    // Where two faces meet at a shallow angle, a moving ball slowly leaves the old face, and follows the new one.
    let pressed = contacts.iter().filter(|contact| soft(contact) && contact.press > 0.0);
    let least = pressed.map(parting).fold(f64::INFINITY, f64::min);
    let candidates = contacts.iter().enumerate().filter(|(_, contact)| {
        let speed = (velocity - contact.surface_velocity).length();
        soft(contact)
            && (speed <= contact.threshold
                || contact.moves
                || parting(contact) <= least + DIRECTION_NOISE * speed)
    });
    // These are limits on the walls' total push, so that each contact's own drag stays included.
    let limits = candidates.clone().map(|(index, contact)| Limit {
        index,
        normal: contact.normal,
        least: contact.press,
    });
    let mut pushes = match project(Vector::ZERO, limits.clone()) {
        Some(projection) => projection.pushes,
        None => limits
            .filter(|limit| limit.least > 0.0)
            .take(1)
            .map(|limit| (limit.index, limit.least))
            .collect(),
    };
    pushes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut holders: ArrayVec<WallContact, AXES> =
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

/// Moves the ball out of the walls that it penetrates and is not already leaving. Its speed is unchanged.
fn seat(view: WallView, body: &mut Body, contacts: &[WallContact], holders: &[WallContact]) {
    let slop = body.flight.slop;
    let is_point = body.flight.radius > f64::from(body.properties.radius);
    let lift = |contact: &WallContact| {
        let held = holders.iter().any(|holder| holder.is(contact));
        let dipped = contact.gap > -ROUNDING_DIP * slop;
        let stays = -contact.closing(body.flight.path.velocity) <= contact.threshold;
        let is_sunk = contact.gap < -SEATED * slop && (held || dipped || is_point || stays);
        if is_sunk { -contact.gap } else { -contact.gap.max(0.0) }
    };
    if contacts.iter().all(|contact| lift(contact) <= 0.0) {
        return;
    }
    let limits = contacts.iter().enumerate().map(|(index, contact)| Limit {
        index,
        normal: contact.normal,
        least: lift(contact),
    });
    let Some(shift) = project(Vector::ZERO, limits).map(|lifted| lifted.vector) else {
        return;
    };
    let length = shift.length();
    // In a narrow wedge, a tiny penetration needs a long shift, which would add energy for no benefit.
    let deepest = contacts.iter().map(lift).fold(0.0, f64::max);
    if !is_point && deepest < ROUNDING_DIP * slop && length > LONGEST_LIFT * deepest {
        return;
    }
    if length <= slop.min(0.5 * body.flight.radius) {
        body.flight.path.position += shift;
    } else if length <= 2.0 * body.flight.radius {
        // A long shift is swept, so that it stops at any other wall.
        let mut probe = body.clone();
        let instant = LIFT_TIME * view.context.dt;
        (probe.flight.path, probe.flight.ride) =
            (Parabola::straight(body.flight.path.position, shift / instant), None);
        probe.flight.due = probe.flight.time + instant;
        let stop = sweep_walls(view, &probe, &mut Vec::new()).unwrap_or(probe.flight.due);
        body.flight.path.position += shift * ((stop - probe.flight.time) / instant).min(1.0);
    }
}
