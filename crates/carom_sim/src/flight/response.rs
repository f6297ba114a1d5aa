//! What an impact does besides bouncing: hooks, kicks, steering, sticking and breaking.

use bevy_math::DVec2;
use carom_math::precise::rebound;

use super::{Body, Contact, Pilot, StepContext};
use crate::ball::{Anchor, Relation};
use crate::event::{EventKind, Impact};
use crate::fault::bounded_vector;
use crate::geometry::direction;
use crate::walls::{HookInput, Reaction, Response, Wall};

/// Normals of one wall that agree to this cosine are one impact, on a seam between its pieces.
const SAME_IMPACT: f64 = 0.999_999;

impl Pilot {
    /// Decides the reaction of each contact that is struck for the first time at this instant.
    pub(super) fn admit_impacts(&mut self, context: &StepContext, body: &mut Body) {
        let velocity = body.path.velocity;
        let mut rank = 0;
        while let Some(&contact) = self.contacts.get(rank) {
            rank += 1;
            if contact.reaction.is_some() || contact.closing(velocity) <= contact.gentle {
                continue;
            }
            let wall = context.walls.piece(contact.surface.0).0;
            match self.ask_hook(body, wall, &contact) {
                Reaction::PassThrough => {
                    self.pass_through(body, wall, &contact);
                    self.contacts.retain(|other| other.wall != contact.wall);
                    rank = 0;
                }
                reaction => self.contacts[rank - 1].reaction = Some(reaction),
            }
        }
    }

    fn ask_hook(&mut self, body: &Body, wall: &Wall, contact: &Contact) -> Reaction {
        let Some(hook) = &wall.properties.hook else {
            return Reaction::Usual;
        };
        let relative = body.path.velocity - contact.surface_velocity;
        let usual = contact.surface_velocity
            + rebound(relative, contact.normal, contact.restitution, contact.friction);
        let reaction = hook(&HookInput {
            ball: body.key,
            wall: contact.wall,
            ball_layers: body.properties.layers,
            point: contact.point.as_vec2(),
            normal: contact.normal.as_vec2(),
            velocity: body.path.velocity.as_vec2(),
            rebound: usual.as_vec2(),
        });
        match reaction {
            Reaction::Velocity(velocity) if bounded_vector("velocity", velocity).is_err() => {
                self.report(body, contact.wall, EventKind::BadHook);
                Reaction::Usual
            }
            reaction => reaction,
        }
    }

    pub(super) fn pass_through(&mut self, body: &mut Body, wall: &Wall, contact: &Contact) {
        body.link(contact.wall, Relation::Through);
        self.report_impact(body, contact, body.path.velocity);
        self.damage_wall(body, wall);
    }

    /// Applies the responses of the struck walls, then the ball's own rules.
    pub(super) fn respond(&mut self, context: &StepContext, body: &mut Body) {
        let mut normal = None;
        let mut kicked = DVec2::ZERO;
        for rank in 0..self.contacts.len() {
            let Some(contact) = self.distinct_impact(rank) else { continue };
            let wall = context.walls.piece(contact.surface.0).0;
            let velocity = body.path.velocity;
            normal = Some(contact.normal);
            body.path.velocity = match (contact.reaction, wall.properties.response) {
                (Some(Reaction::Velocity(chosen)), _) => chosen.as_dvec2(),
                (Some(Reaction::Stick), _) | (_, Response::Stick) => {
                    let home = context.frame(wall, body.time).to_home(body.path.position);
                    let offset = wall.pose.inverse().transform_point2(home).as_vec2();
                    body.anchor = body.anchor.or(Some(Anchor { wall: contact.wall, offset }));
                    contact.surface_velocity
                }
                (_, Response::Stop) => DVec2::ZERO,
                (_, Response::Kick(speed)) => {
                    // Two bumpers in one plane kick once.
                    let kick = contact.normal
                        * (f64::from(speed) - kicked.dot(contact.normal).max(0.0)).max(0.0);
                    kicked += kick;
                    velocity + kick
                }
                (_, Response::Steer(angle)) => steer(context, body, wall, &contact, angle.into()),
                _ => velocity,
            };
        }
        if let (Some(normal), None) = (normal, body.anchor) {
            body.path.velocity = body.properties.after_impact(body.path.velocity, normal);
        }
    }

    pub(super) fn report_impacts(&mut self, context: &StepContext, body: &mut Body, before: DVec2) {
        for rank in 0..self.contacts.len() {
            let Some(contact) = self.distinct_impact(rank) else { continue };
            self.report_impact(body, &contact, before);
            let earlier = &self.contacts[..rank];
            if earlier.iter().any(|other| other.wall == contact.wall && other.reaction.is_some()) {
                continue;
            }
            let wall = context.walls.piece(contact.surface.0).0;
            self.damage_wall(body, wall);
            body.anchor =
                body.anchor.filter(|anchor| anchor.wall != contact.wall || !self.is_broken(wall));
        }
    }

    fn distinct_impact(&self, rank: usize) -> Option<Contact> {
        let contact = &self.contacts[rank];
        let repeats = |other: &Contact| {
            other.reaction.is_some()
                && other.wall == contact.wall
                && other.normal.dot(contact.normal) > SAME_IMPACT
        };
        (contact.reaction.is_some() && !self.contacts[..rank].iter().any(repeats))
            .then_some(*contact)
    }

    pub(crate) fn report_impact(&mut self, body: &Body, contact: &Contact, before: DVec2) {
        let impact = Impact {
            point: contact.point.as_vec2(),
            normal: contact.normal.as_vec2(),
            velocities: [before.as_vec2(), body.path.velocity.as_vec2()],
            face: contact.flat.then_some(contact.rank.2),
            other_velocities: None,
        };
        self.report(body, contact.wall, EventKind::Impact(impact));
    }

    fn damage_wall(&mut self, body: &Body, wall: &Wall) {
        if wall.properties.hits_left.is_none() || self.alone {
            return;
        }
        *self.damage.entry(wall.properties.key).or_insert(0) += 1;
        if self.is_broken(wall) {
            self.broken.push(wall.properties.key);
            self.report(body, wall.properties.key, EventKind::Broke);
        }
    }
}

/// Leaves at the rebound's speed, leaning from the wall's own Y axis by where along its X axis the
/// ball is. The wall's flat ends bounce as usual.
fn steer(context: &StepContext, body: &Body, wall: &Wall, contact: &Contact, most: f64) -> DVec2 {
    let frame = context.frame(wall, body.time);
    let axis = wall.pose.matrix2.x_axis.normalize_or(DVec2::X);
    let across = frame.turned(axis);
    let facing = contact.normal.dot(across.perp());
    let (Some((_, pieces)), true) = (context.walls.find(contact.wall), facing.abs() > 0.01) else {
        return body.path.velocity;
    };
    let extremes = pieces.flat_map(|piece| {
        let edge = piece.edge;
        let reach = axis * edge.a.distance(edge.centre);
        [
            edge.a,
            edge.b,
            edge.closest_point(edge.centre + reach),
            edge.closest_point(edge.centre - reach),
        ]
    });
    let (low, high) = extremes.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), point| {
        (low.min(point.dot(axis)), high.max(point.dot(axis)))
    });
    let offset = frame.to_home(body.path.position).dot(axis) - 0.5 * (low + high);
    let lean = direction(most * (offset / (0.5 * (high - low)).max(body.slop)).clamp(-1.0, 1.0));
    (across.perp() * (lean.x * facing.signum()) + across * lean.y) * body.path.velocity.length()
}
