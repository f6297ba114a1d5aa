//! Solves the impact of one ball on all the walls that it touches at one instant.
//!
//! Each round projects the velocity v onto the cone {v : (v − wᵢ)·nᵢ ≥ 0} of the surfaces that it approaches. This is
//! Moreau's inelastic impact: v' = v + Σ pᵢ nᵢ with every pᵢ ≥ 0. Then eᵢ pᵢ is added to each impulse, by Poisson's law
//! of restitution. Rounds repeat until no contact is closing. See Brogliato, "Nonsmooth Mechanics", on multiple
//! impacts.

use crate::Key;
use crate::body::{Backing, Body, Relation, Squeeze, within_limit};
use crate::contact::{WallContact, WallView, share_pressure};
use crate::context::StepContext;
use crate::dimension::{Linear, Rotary, Stored, Vector};
use crate::geometry::{Projection, project};
use crate::journal::Journal;
use crate::query::Ray;
use crate::reaction::Response;
use crate::response;
use crate::tolerance::{
    ARITHMETIC_NOISE, CLOSED, CRUSH_IMPACTS, CRUSH_RATIO, DIRECTION_NOISE, IMPACT_ROUNDS,
    MOST_ACTS, SMOOTH_JOINT, SQUEEZED,
};
use crate::walls::WallProperties;

/// A ball is pinched if a wall that faces the advancing wall is within this many radii.
const PINCHING_ROOM: f64 = 4.0;
/// For a pinch, the two walls must face each other to within this cosine (25°).
const FACE_TO_FACE: f64 = 0.9;

pub struct WallImpact<'a> {
    pub context: &'a StepContext<'a>,
    pub journal: &'a mut Journal,
    pub body: &'a mut Body,
    /// The surfaces that block the ball. Afterwards it holds those that still block, measured again.
    pub contacts: &'a mut Vec<WallContact>,
}

impl WallImpact<'_> {
    /// Resolves the impacts among the contacts, so that the ball closes on none. `struck` means that a sweep ended
    /// here, so every contact within the slop counts as touching.
    pub fn resolve(mut self, struck: bool) {
        let before = self.body.flight.path.velocity;
        let hard = |contact: &WallContact| contact.is_struck(before);
        let closed = |contact: &WallContact| contact.gap <= CLOSED * self.body.flight.slop;
        if !struck && !self.contacts.iter().any(|contact| hard(contact) && closed(contact)) {
            // These contacts still have a gap, so leave them to the sweep, which finds their exact time of impact.
            self.contacts.retain(|contact| !hard(contact));
        }
        self.round_joint();
        let _ = (1..=MOST_ACTS).all(|count| self.strike(count < MOST_ACTS));
    }

    /// Resolves one impact. Returns true if `may` is set and the responses send the ball into another wall.
    fn strike(&mut self, may: bool) -> bool {
        self.body.mark_spin();
        let before = self.body.flight.path.velocity;
        if self.body.is_solved() {
            let premature = self.body.premature(self.body.flight.time);
            for contact in self.contacts.iter_mut() {
                contact.material = contact
                    .material
                    .without(-premature.dot(contact.normal), contact.closing(before));
            }
        }
        let bounced = self.bounce();
        self.ease_pinch(before);
        let sender = response::respond(self.context, self.body, self.contacts);
        let is_sent_on = may && bounced && self.is_sent_on(sender);
        let escaped = is_sent_on || (bounced && self.stop_closing());
        response::report(self.context, self.journal, self.body, self.contacts, before);
        if !escaped || self.is_squeezed() {
            self.crush();
        }
        self.note_backing(before);
        let view = WallView::new(self.context, &self.journal.damage);
        self.contacts.retain_mut(|contact| {
            let wall = self.context.walls.piece(contact.surface.0).0;
            *contact =
                WallContact::measure(self.context, self.body, contact.surface).unwrap_or(*contact);
            view.blocks(self.body, wall) || wall.exit().is_some()
        });
        share_pressure(self.body, self.contacts);
        is_sent_on && !self.body.scratch.is_out
    }

    fn is_sent_on(&mut self, sender: Option<Key>) -> bool {
        let velocity = response::absorbed(self.body.flight.path.velocity, self.contacts, sender);
        let strikes = |it: &WallContact| !response::absorbs(it, sender) && it.is_struck(velocity);
        let is_sent_on = self.body.state.anchor.is_none() && self.contacts.iter().any(strikes);
        if is_sent_on {
            self.body.flight.path.velocity = velocity;
        }
        is_sent_on
    }

    /// A wall that closes on another would speed up a ball between them without limit, as the gap shrinks. So a pinched
    /// ball's rebound is capped at its incoming speed, or at the speed that the wall would give a ball at rest.
    fn ease_pinch(&mut self, before: Vector) {
        let path = self.body.flight.path;
        for contact in self.contacts.iter().filter(|it| it.moves && it.reaction.is_some()) {
            let (normal, advance) = (contact.normal, contact.surface_velocity.dot(contact.normal));
            let most = (-before.dot(normal)).max(contact.material.normal_impulse(advance));
            let excess = path.velocity.dot(normal) - most;
            if advance <= 0.0 || before.dot(normal) >= 0.0 || excess <= 0.0 {
                continue;
            }
            let radius = self.body.flight.radius;
            let ray = Ray {
                mirror: Vector::ZERO,
                origin: path.position,
                direction: normal,
                length: PINCHING_ROOM * radius,
                radius,
            };
            let layers = self.body.properties.layers;
            // Test only static walls, since rays see moving walls only at their end-of-step positions.
            let fixed = |wall: &WallProperties| {
                wall.layers.meet(layers)
                    && wall.sensor.is_none()
                    && wall.hits_left.is_none()
                    && wall.response != Response::PassThrough
                    && self.context.walls.fixed.contains(wall.key)
            };
            if self
                .context
                .walls
                .nearest_hit(&ray, &fixed)
                .is_some_and(|hit| hit.normal.dot(normal) < -FACE_TO_FACE)
            {
                self.body.flight.path.velocity -= normal * excess;
                return;
            }
        }
    }

    /// If a jam drives the ball into a wall, records that the wall backs the ball up.
    fn note_backing(&mut self, before: Vector) {
        let jam = &mut self.body.scratch.jam;
        let pressed =
            self.contacts.iter().rfind(|it| jam.is_held && it.closing(before) > it.threshold);
        if let Some(contact) = pressed {
            (jam.backing, jam.carrier) =
                (Backing::Ground, contact.moves.then_some(contact.surface.0));
        }
    }

    /// A ball that slides into a shallow corner of one wall turns without losing speed, as on a curve. This is not an
    /// impact, so the wall's response does not apply.
    fn round_joint(&mut self) {
        let velocity = self.body.flight.path.velocity;
        let slides_on = |old: &WallContact, new: &WallContact| {
            let speed = (velocity - old.surface_velocity).length();
            old.wall == new.wall
                && old.normal.dot(new.normal) >= SMOOTH_JOINT
                && speed > old.threshold
                && old.closing(velocity).abs() <= DIRECTION_NOISE * speed
        };
        let joint = self.contacts.iter().find_map(|new| {
            let closes = new.closing(velocity) > DIRECTION_NOISE * velocity.length();
            Some((self.contacts.iter().find(|old| closes && slides_on(old, new))?.normal, new))
        });
        if let Some((old, &WallContact { normal, surface_velocity, .. })) = joint {
            // The rotation that takes the old normal to the new one is the product of two reflections.
            let relative = velocity - surface_velocity;
            let turned =
                relative - (old + normal) * (relative.dot(normal) / (1.0 + old.dot(normal)));
            self.body.flight.path.velocity = surface_velocity
                + normal.swirl(normal.cross_with(turned).sense() * relative.length());
        }
    }

    /// Bounces off every closing contact, and repeats until none closes or a response must act. Returns false if the
    /// ball has no way out.
    fn bounce(&mut self) -> bool {
        for _ in 0..IMPACT_ROUNDS {
            response::admit(self.context, self.journal, self.body, self.contacts);
            let velocity = self.body.flight.path.velocity;
            let hard = |contact: &WallContact| contact.is_struck(velocity);
            if !self.contacts.iter().any(hard) {
                break;
            }
            // An inelastic wall stays active, or a wedge of two such walls would need endless rounds.
            let dead = |contact: &WallContact| {
                contact.reaction.is_some() && contact.material.restitution == 0.0
            };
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
            self.body.flight.path.velocity = self.rebound(velocity, &stopped);
            for &(index, push) in &stopped.pushes {
                let contact = &self.contacts[index];
                contact.rub(self.body, contact.material.normal_impulse(push), true);
            }
            self.body.flight.path.velocity = within_limit(self.body.flight.path.velocity);
            // A response must act on this rebound before the ball hits another wall.
            if self.contacts.iter().any(|it| response::changes_rebound(self.context, self.body, it))
            {
                break;
            }
        }
        true
    }

    /// The rebound velocity: `stopped`, plus each of its impulses scaled by that contact's restitution.
    fn rebound(&self, velocity: Vector, stopped: &Projection) -> Vector {
        let pushes = || stopped.pushes.iter().map(|&(index, push)| (&self.contacts[index], push));
        let returned = |most: f64| -> Vector {
            pushes()
                .map(|(contact, push)| {
                    contact.normal * push * contact.material.restitution.min(most)
                })
                .sum()
        };
        // In a wedge, unequal restitutions could add energy. In that case use the lowest restitution for all.
        let liveliest =
            pushes().fold(0.0, |most: f64, (contact, _)| most.max(contact.material.restitution));
        let taken = (stopped.vector - velocity).length() * liveliest;
        let back = returned(f64::INFINITY);
        let back = if stopped.pushes.len() > 1 && back.length() > taken * (1.0 + ARITHMETIC_NOISE) {
            returned(
                pushes()
                    .fold(liveliest, |least, (contact, _)| least.min(contact.material.restitution)),
            )
        } else {
            back
        };
        stopped.vector + back
    }

    /// Removes any remaining closing speed. Returns false if the ball has no way out.
    fn stop_closing(&mut self) -> bool {
        let velocity = self.body.flight.path.velocity;
        let limits =
            self.contacts.iter().enumerate().map(|(index, contact)| contact.speed_limit(index));
        match project(velocity, limits).filter(|stopped| self.is_escape(velocity, stopped.vector)) {
            Some(stopped) => {
                self.body.flight.path.velocity = stopped.vector;
                if let [(index, push)] = stopped.pushes[..] {
                    self.contacts[index].rub(self.body, push, false);
                }
                true
            }
            None => {
                self.contacts.iter().all(|contact| !contact.is_struck(velocity) && !contact.moves)
            }
        }
    }

    /// Whether `after` is a plausible escape. Nearly parallel walls that close would eject the ball at unbounded speed.
    fn is_escape(&self, before: Vector, after: Vector) -> bool {
        let fastest = self
            .contacts
            .iter()
            .fold(0.0, |most: f64, contact| most.max(contact.surface_velocity.length()));
        fastest == 0.0 || after.length() <= before.length() + CRUSH_RATIO * fastest
    }

    fn is_squeezed(&mut self) -> bool {
        if self.contacts.iter().any(|contact| contact.moves && contact.reaction.is_some()) {
            self.body.scratch.squeeze.note(self.body.flight.path.velocity.length());
        }
        self.body.scratch.squeeze.is_crush()
    }

    /// Crushes the ball. Static walls have priority, so the ball passes through the moving walls that close on it.
    fn crush(&mut self) {
        self.body.flight.path.velocity = self.body.state.velocity.wide();
        self.body.scratch.squeeze = Squeeze::default();
        for rank in (0..self.contacts.len()).rev() {
            let contact = self.contacts[rank];
            if contact.advance() > 0.0 {
                // A bouncy ball is found to be crushed while it still has some room to bounce in.
                let speed = contact.surface_velocity.length()
                    + self.body.flight.path.velocity.length() / f64::from(CRUSH_IMPACTS);
                let room = speed * self.context.dt + SQUEEZED * self.body.flight.radius;
                response::give_way(self.journal, self.body, contact.wall, Relation::Through, room);
            }
        }
        self.contacts.retain(|contact| !self.body.state.is_linked(contact.wall, Relation::Through));
        self.stop_closing();
    }
}
