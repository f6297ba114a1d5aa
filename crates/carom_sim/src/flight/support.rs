//! Lasting contact: which surfaces hold the ball, and how it moves along them.

use arrayvec::ArrayVec;
use bevy_math::DVec2;

use super::coast::STOPPED;
use super::orbit::Orbit;
use super::{Body, Contact, Pilot, StepContext};
use crate::ball::Relation;
use crate::geometry::{Limit, Parabola, direction, project};
use crate::tolerance::{DIRECTION_NOISE, RIDE_ANGLE};

/// The vector with given components along two normals, unless they are all but parallel.
fn meeting_both(normals: [DVec2; 2], components: [f64; 2]) -> Option<DVec2> {
    let sine = normals[0].perp_dot(normals[1]);
    (sine.abs() > DIRECTION_NOISE)
        .then(|| (normals[0] * components[1] - normals[1] * components[0]).perp() / sine)
}

impl Pilot {
    /// Sets the leg's acceleration, given contacts on which the ball does not close. Returns for
    /// how long it holds.
    #[inline]
    pub(super) fn support(
        &mut self,
        context: &StepContext,
        body: &mut Body,
        remaining: f64,
    ) -> f64 {
        let lasts =
            if self.contacts.is_empty() { None } else { self.hold(context, body, remaining) };
        lasts.unwrap_or_else(|| {
            let (path, lasts) = body.free_leg(context);
            body.set_free(path);
            lasts
        })
    }

    /// `None` if nothing holds the ball.
    fn hold(&mut self, context: &StepContext, body: &mut Body, remaining: f64) -> Option<f64> {
        let mut holders = self.holders(context, body);
        self.seat(context, body, &holders);
        for holder in &mut holders {
            *holder = Contact::measure(context, body, holder.surface)?;
        }
        let first = *holders.first()?;
        let lasts = match holders
            .get(1)
            .and_then(|second| wedge(context, body, [first, *second], remaining))
        {
            Some(lasts) => lasts,
            None => {
                holders.truncate(1);
                let lasts = slide(context, body, &first, remaining);
                // Friction, drag or clinging can press the ball on a surface that gravity does not.
                let path = body.path;
                let blocker = self.contacts.iter().find(|other| {
                    other.closing(path.velocity).abs() <= other.gentle
                        && other.normal.dot(first.normal) < 0.99
                        && path.acceleration.dot(other.normal)
                            < other.bend - 1.0e-9 * path.acceleration.length()
                });
                let wedged = blocker.and_then(|other| {
                    Some((*other, wedge(context, body, [first, *other], remaining)?))
                });
                holders.extend(wedged.map(|(other, _)| other));
                wedged.map_or(lasts, |(_, lasts)| lasts)
            }
        };
        for holder in &holders {
            body.link(holder.wall, Relation::Support);
        }
        Some(lasts)
    }

    /// The surfaces that push on the ball, strongest first.
    fn holders(&self, context: &StepContext, body: &Body) -> ArrayVec<Contact, 2> {
        let velocity = body.path.velocity;
        let parting = |contact: &Contact| -contact.closing(velocity);
        let soft = |contact: &Contact| parting(contact).abs() <= contact.gentle;
        // At a shallow joint a moving ball parts gently from the old face, and follows the new.
        let pressed = self.contacts.iter().filter(|contact| soft(contact) && contact.press > 0.0);
        let least = pressed.map(parting).fold(f64::INFINITY, f64::min);
        let candidates = self.contacts.iter().enumerate().filter(|(_, contact)| {
            let speed = (velocity - contact.surface_velocity).length();
            soft(contact)
                && (speed <= contact.gentle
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
        let mut holders: ArrayVec<Contact, 2> =
            pushes.iter().map(|&(index, _)| self.contacts[index]).collect();
        if holders.is_empty() && body.properties.clings {
            let is_tip = |contact: &Contact| {
                context.walls.piece(contact.surface.0).1.is_tip(contact.surface.1)
            };
            let grips = candidates.map(|(_, contact)| *contact).filter(|contact| !is_tip(contact));
            holders
                .extend(grips.reduce(
                    |best, next| if parting(&next) < parting(&best) { next } else { best },
                ));
        }
        holders
    }

    /// Lifts the ball out of what holds it, and out of any dip that rounding made. Speed is kept.
    fn seat(&mut self, context: &StepContext, body: &mut Body, holders: &[Contact]) {
        let slop = body.slop;
        let is_point = body.radius > f64::from(body.properties.radius);
        let lift = |contact: &Contact| {
            let held = holders.iter().any(|holder| holder.surface == contact.surface);
            let dipped = contact.gap > -4.0 * slop;
            let mend = contact.gap < -0.25 * slop && (held || dipped || is_point);
            if mend { -contact.gap } else { -contact.gap.max(0.0) }
        };
        if self.contacts.iter().all(|contact| lift(contact) <= 0.0) {
            return;
        }
        let limits = self.contacts.iter().enumerate().map(|(index, contact)| Limit {
            index,
            normal: contact.normal,
            least: lift(contact),
        });
        let Some(shift) = project(DVec2::ZERO, limits).map(|lifted| lifted.vector) else {
            return;
        };
        let length = shift.length();
        // In a narrow wedge the least dip takes a long lift, which would add energy for nothing.
        let deepest = self.contacts.iter().map(lift).fold(0.0, f64::max);
        if !is_point && deepest < 4.0 * slop && length > 4.0 * deepest {
            return;
        }
        if length <= slop.min(0.5 * body.radius) {
            body.path.position += shift;
        } else if length <= 2.0 * body.radius {
            // A long lift is swept, so that it stops at any other wall.
            let mut probe = body.clone();
            let instant = 1.0e-6 * context.dt;
            (probe.path, probe.ride) =
                (Parabola::straight(body.path.position, shift / instant), None);
            probe.due = probe.time + instant;
            self.sweep(context, &mut probe);
            body.path.position += shift * ((probe.due - probe.time) / instant).min(1.0);
        }
    }
}

/// Holds the ball between two surfaces. `None` if it is moving too fast to be caught there.
fn wedge(
    context: &StepContext,
    body: &mut Body,
    pair: [Contact; 2],
    remaining: f64,
) -> Option<f64> {
    let normals = pair.map(|contact| contact.normal);
    let velocity =
        meeting_both(normals, pair.map(|contact| contact.surface_velocity.dot(contact.normal)))?;
    if velocity.distance(body.path.velocity) > pair[0].gentle.max(pair[1].gentle) {
        return None;
    }
    (body.ride, body.path.velocity) = (None, velocity);
    if pair.iter().all(|contact| !contact.moves) {
        (body.path, body.at_rest) = (Parabola::straight(body.path.position, DVec2::ZERO), true);
        return Some(f64::INFINITY);
    }
    let pair =
        pair.map(|contact| Contact::measure(context, body, contact.surface).unwrap_or(contact));
    body.path.acceleration = meeting_both(normals, pair.map(|contact| contact.bend))?;
    body.at_rest =
        pair.iter().all(|contact| velocity.distance(contact.surface_velocity) <= contact.gentle);
    let lasts = |contact: Contact| {
        let slip = velocity.distance(contact.surface_velocity);
        let curve = if contact.bend == 0.0 {
            f64::INFINITY
        } else {
            RIDE_ANGLE * (slip + contact.surface_velocity.length()) / contact.bend.abs()
        };
        stays_on(context, body, &contact, remaining).min(curve.max(RIDE_ANGLE * context.dt))
    };
    Some(lasts(pair[0]).min(lasts(pair[1])))
}

/// Moves the ball along one surface.
fn slide(context: &StepContext, body: &mut Body, contact: &Contact, remaining: f64) -> f64 {
    let (wall, piece) = context.walls.piece(contact.surface.0);
    let frame = context.frame(wall, body.time);
    let (position, along) = (body.path.position, contact.normal.perp());
    body.path.velocity += contact.normal * contact.closing(body.path.velocity);
    let (pull, drag) = body.forces();
    let resistance = contact.friction * contact.press.abs() + drag;
    let carrying = frame.carrying(position);
    let slip = (body.path.velocity - contact.surface_velocity).dot(along);
    let urge = (pull - carrying.acceleration).dot(along);
    let stopped = slip.abs() <= resistance * STOPPED;
    let turning = ride_time(body, contact, frame.spin).min(remaining);
    let at_rest = stopped && urge.abs() <= resistance + 1.0e-12 * pull.length();
    body.at_rest = if body.heaped { body.at_rest } else { at_rest };
    if at_rest && frame.spin == 0.0 {
        body.path = Parabola::straight(position, contact.surface_velocity);
        return f64::INFINITY;
    }
    if let (Some(orbit), Some(surface)) =
        (Orbit::new(context, body, contact), piece.surface(contact.surface.1))
    {
        let (start, slack) = (body.time, 0.5 * body.slop);
        let faces = |time: f64, at: DVec2| {
            surface.faces(context.frame(wall, start + time).to_home(at), slack)
        };
        let (path, lasts) = if at_rest { (carrying, turning) } else { orbit.leg(turning, faces) };
        (body.path, body.ride) = (path, (!at_rest).then_some(contact.surface));
        return lasts;
    }
    let sense = if stopped { urge } else { slip }.signum();
    let gain = if at_rest { 0.0 } else { urge - sense * resistance };
    body.path.velocity -= along * if stopped { slip } else { 0.0 };
    body.path.acceleration =
        contact.normal * contact.bend + along * (gain + carrying.acceleration.dot(along));
    if frame.spin != 0.0 {
        // The wall's push turns with it, so the leg takes the direction that it has half way.
        let push = direction(0.5 * frame.spin * turning).rotate(body.path.acceleration - pull);
        (body.path.acceleration, body.ride) = (pull + push, Some(contact.surface));
    }
    let stops = if resistance > 0.0 && !stopped && gain * sense < 0.0 {
        -slip / gain
    } else {
        f64::INFINITY
    };
    stays_on(context, body, contact, remaining).min(stops)
}

/// How long until the leg takes the ball past an end of the surface, or the wall has turned too far.
fn stays_on(context: &StepContext, body: &Body, contact: &Contact, remaining: f64) -> f64 {
    let (wall, piece) = context.walls.piece(contact.surface.0);
    let frame = context.frame(wall, body.time);
    let seen = body.path.relative_to(&frame.carrying(body.path.position));
    let home = frame.to_home(body.path.position);
    let ends = piece.surface(contact.surface.1).into_iter().flat_map(|surface| surface.ends);
    let exits = ends.flat_map(|(point, inward)| {
        let mut depth = seen.along(DVec2::ZERO, frame.turned(inward));
        depth.0[0] = (home - point).dot(inward).max(-0.25 * body.slop) + 0.5 * body.slop;
        depth.roots(remaining)
    });
    exits.fold(ride_time(body, contact, frame.spin), f64::min)
}

/// For how long one parabola follows a turning wall, to well within the ball's radius.
fn ride_time(body: &Body, contact: &Contact, spin: f64) -> f64 {
    if spin == 0.0 {
        return f64::INFINITY;
    }
    let jerk = spin.abs()
        * (contact.bend.abs()
            + contact.press.abs()
            + spin.abs() * contact.surface_velocity.length());
    (RIDE_ANGLE / spin.abs()).min(libm::cbrt(0.1 * body.radius / jerk))
}
