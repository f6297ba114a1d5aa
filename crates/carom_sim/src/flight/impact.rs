//! One ball against all the walls that it touches at one instant.

use bevy_math::DVec2;

use super::{Body, Contact, Pilot, Role, StepContext};
use crate::ball::{Relation, within_limit};
use crate::event::EventKind;
use crate::geometry::{Projection, project};
use crate::tolerance::{
    CLOSED, CRUSH_IMPACTS, CRUSH_RATIO, DIRECTION_NOISE, IMPACT_ROUNDS, SMOOTH_JOINT,
};

/// Takes friction from the slide along a surface, without reversing it. `push` is the normal
/// change of velocity.
#[inline]
pub(crate) fn rub(velocity: DVec2, contact: &Contact, push: f64) -> DVec2 {
    let (along, grip) = (contact.normal.perp(), contact.friction * push);
    if grip > 0.0 {
        velocity - along * (velocity - contact.surface_velocity).dot(along).clamp(-grip, grip)
    } else {
        velocity
    }
}

impl Pilot {
    /// Resolves the impacts among the contacts, and leaves the ball closing on none.
    /// `struck` says that a sweep ended here, so that all in the slop counts as touching.
    pub(super) fn strike(&mut self, context: &StepContext, body: &mut Body, struck: bool) {
        let before = body.path.velocity;
        let hard = |contact: &Contact| contact.closing(before) > contact.gentle;
        let closed = |contact: &Contact| contact.gap <= CLOSED * body.slop;
        if !struck && !self.contacts.iter().any(|contact| hard(contact) && closed(contact)) {
            // The sweep will find the exact moment of these.
            self.contacts.retain(|contact| !hard(contact));
        }
        self.round_joint(context, body);
        let before = body.path.velocity;
        let bounced = self.bounce(context, body);
        self.respond(context, body);
        let escaped = bounced && self.stop_closing(body);
        self.report_impacts(context, body, before);
        if !escaped || self.is_squeezed(body) {
            self.crush(body);
        }
        let mut contacts = core::mem::take(&mut self.contacts);
        contacts.retain_mut(|contact| {
            let wall = context.walls.piece(contact.surface.0).0;
            *contact = Contact::measure(context, body, contact.surface).unwrap_or(*contact);
            self.role(body, wall) == Role::Blocking
        });
        self.contacts = contacts;
        self.share_pressure(body);
    }

    /// A ball that slides into a shallow joint of one wall turns with no loss, as on a curve.
    fn round_joint(&mut self, context: &StepContext, body: &mut Body) {
        let velocity = body.path.velocity;
        let slides_on = |old: &Contact, new: &Contact| {
            let speed = (velocity - old.surface_velocity).length();
            old.wall == new.wall
                && old.normal.dot(new.normal) >= SMOOTH_JOINT
                && speed > old.gentle
                && old.closing(velocity).abs() <= DIRECTION_NOISE * speed
        };
        let ahead = self.contacts.iter().find(|new| {
            new.closing(velocity) > DIRECTION_NOISE * velocity.length()
                && self.contacts.iter().any(|old| slides_on(old, new))
                && context.walls.piece(new.surface.0).0.is_plain()
        });
        if let Some(new) = ahead {
            let (relative, along) = (velocity - new.surface_velocity, new.normal.perp());
            body.path.velocity =
                new.surface_velocity + along * relative.length().copysign(relative.dot(along));
        }
    }

    /// Reflects off all that approaches, again until nothing does. False if there is no way out.
    fn bounce(&mut self, context: &StepContext, body: &mut Body) -> bool {
        for _ in 0..IMPACT_ROUNDS {
            self.admit_impacts(context, body);
            let velocity = body.path.velocity;
            let hard = |contact: &Contact| contact.closing(velocity) > contact.gentle;
            if !self.contacts.iter().any(hard) {
                break;
            }
            // A dead wall goes on holding, or a wedge of two would take endless rounds.
            let dead = |contact: &Contact| contact.reaction.is_some() && contact.restitution == 0.0;
            let limits = self
                .contacts
                .iter()
                .enumerate()
                .filter(|(_, contact)| hard(contact) || dead(contact));
            let stopped =
                project(velocity, limits.map(|(index, contact)| contact.speed_limit(index)));
            let Some(stopped) = stopped.filter(|stopped| self.is_escape(velocity, stopped.vector))
            else {
                return false;
            };
            body.path.velocity = within_limit(self.rebound(velocity, &stopped));
        }
        true
    }

    /// Gives back each push that would stop the approach, scaled by its restitution.
    fn rebound(&self, velocity: DVec2, stopped: &Projection) -> DVec2 {
        let pushes = || stopped.pushes.iter().map(|&(index, push)| (&self.contacts[index], push));
        let returned = |most: f64| -> DVec2 {
            pushes()
                .map(|(contact, push)| contact.normal * push * contact.restitution.min(most))
                .sum()
        };
        // In a wedge, unequal restitutions could give back more than was taken.
        let liveliest = pushes().fold(0.0, |most: f64, (contact, _)| most.max(contact.restitution));
        let taken = (stopped.vector - velocity).length() * liveliest;
        let back = returned(f64::INFINITY);
        let back = if stopped.pushes.len() == 2 && back.length() > taken * (1.0 + 1.0e-12) {
            returned(pushes().fold(liveliest, |least, (contact, _)| least.min(contact.restitution)))
        } else {
            back
        };
        pushes().fold(stopped.vector + back, |velocity, (contact, push)| {
            rub(velocity, contact, push * (1.0 + contact.restitution))
        })
    }

    /// Removes what is left of any approach. False if there is no way out.
    fn stop_closing(&mut self, body: &mut Body) -> bool {
        let velocity = body.path.velocity;
        let limits =
            self.contacts.iter().enumerate().map(|(index, contact)| contact.speed_limit(index));
        match project(velocity, limits).filter(|stopped| self.is_escape(velocity, stopped.vector)) {
            Some(stopped) => {
                body.path.velocity =
                    stopped.pushes.iter().fold(stopped.vector, |velocity, &(index, push)| {
                        if stopped.pushes.len() == 1 {
                            rub(velocity, &self.contacts[index], push)
                        } else {
                            velocity
                        }
                    });
                true
            }
            None => self
                .contacts
                .iter()
                .all(|contact| contact.closing(velocity) <= contact.gentle && !contact.moves),
        }
    }

    /// Walls that close almost face to face would shoot the ball out sideways at any speed.
    fn is_escape(&self, before: DVec2, after: DVec2) -> bool {
        let fastest = self
            .contacts
            .iter()
            .fold(0.0, |most: f64, contact| most.max(contact.surface_velocity.length()));
        fastest == 0.0 || after.length() <= before.length() + CRUSH_RATIO * fastest
    }

    fn is_squeezed(&self, body: &mut Body) -> bool {
        if self.contacts.iter().any(|contact| contact.moves && contact.reaction.is_some()) {
            body.note_push();
        }
        body.squeeze.0 >= CRUSH_IMPACTS
    }

    /// The fixed walls win: the ball ignores the moving ones that close on it.
    fn crush(&mut self, body: &mut Body) {
        body.path.velocity = body.start_velocity.as_dvec2();
        body.squeeze = (0, 0.0);
        for rank in (0..self.contacts.len()).rev() {
            let contact = self.contacts[rank];
            if contact.surface_velocity.dot(contact.normal) > 0.0 {
                self.give_way(body, contact.wall);
            }
        }
        self.contacts.retain(|contact| !body.is_linked(contact.wall, Relation::Through));
        self.stop_closing(body);
    }

    /// Lets a crushing wall pass through the ball.
    pub(crate) fn give_way(&mut self, body: &mut Body, wall: crate::Key) {
        if !body.is_linked(wall, Relation::Through) {
            body.link(wall, Relation::Through);
            self.report(body, wall, EventKind::Crushed);
        }
    }
}

impl Body {
    /// Counts an impact from a moving wall towards a crush, if it left the ball faster than the last.
    pub(crate) fn note_push(&mut self) {
        let speed = self.path.velocity.length() as f32;
        let run = if speed >= self.squeeze.1 { self.squeeze.0.saturating_add(1) } else { 0 };
        self.squeeze = (run, speed);
    }
}
