//! Solves simultaneous impacts among balls that touch each other and walls.
//!
//! Each round finds, all together, the impulses that just stop every approach. Each impulse is then applied again,
//! scaled by its restitution. Rounds repeat until no contact is closing.

use super::ball_response::{self, Verdict};
use super::impulses::{Row, give_back, stop_approaches};
use super::instant::Instant;
use super::jam;
use crate::body::{Body, Squeeze, within_limit};
use crate::contact::{BlockingWalls, Constraint, NOBODY, WallContact, WallView, pair};
use crate::geometry::Bounds;
use crate::tolerance::JAMMING_LOSS;
use crate::{ending, motion, response};

/// The base limit on rounds at one instant. Each ball adds four more, which a Newton's cradle needs.
const ROUNDS: usize = 64;
/// Each round solves all the inelastic contacts again. More of them than this count as a jam.
const MOST_DEAD: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Touch {
    constraint: Constraint,
    /// For a wall contact, its index in [`SimultaneousImpact::walls`].
    wall: u32,
    struck: bool,
    /// Whether it has an impact in this round, and is not only still active from an earlier round.
    hard: bool,
}

#[derive(Debug, Default)]
pub struct SimultaneousImpact {
    members: Vec<u32>,
    is_member: Vec<bool>,
    touches: Vec<Touch>,
    walls: Vec<WallContact>,
    /// The ball of each contact in `walls`. One ball's contacts are adjacent.
    owners: Vec<u32>,
    rows: Vec<Row>,
    /// The index in `touches` of each row.
    sources: Vec<u32>,
    blocking: BlockingWalls,
    verdicts: Vec<Verdict>,
}

impl SimultaneousImpact {
    /// Resolves all the impacts around a ball, and returns the balls that need new legs. With no `partner`, it does
    /// nothing unless another ball is involved.
    pub fn resolve(&mut self, at: &mut Instant, ball: u32, partner: Option<u32>) -> Option<&[u32]> {
        if partner.is_none() && (at.work.is_spent() || !at.bodies[ball as usize].meets_balls()) {
            return None;
        }
        for member in self.members.drain(..) {
            self.is_member[member as usize] = false;
        }
        self.is_member.resize(at.bodies.len(), false);
        self.touches.clear();
        self.walls.clear();
        self.owners.clear();
        self.admit(at, ball);
        if let Some(partner) = partner {
            self.admit(at, partner);
        } else if !self.touches.iter().any(|touch| self.is_hard(at, touch)) {
            return None;
        }
        self.run_rounds(at);
        Some(&self.members)
    }

    /// Adds a ball to the impact, advances it to the current time, and lists the other balls that it touches.
    fn admit(&mut self, at: &mut Instant, ball: u32) {
        if core::mem::replace(&mut self.is_member[ball as usize], true) {
            return;
        }
        self.members.push(ball);
        motion::interrupt(at.context, &mut at.bodies[ball as usize], at.now);
        let flight = &at.bodies[ball as usize].flight;
        let found = at
            .neighbours
            .in_box(&Bounds::around(flight.path.position, flight.radius + flight.slop));
        at.work.spend(found.len());
        let listed = self.touches.len();
        for &other in found.iter().filter(|&&other| !self.is_member[other as usize]) {
            let slots = [ball.min(other), ball.max(other)];
            let [a, b] = slots.map(|slot| &at.bodies[slot as usize]);
            if let Some(normal) = pair::touching(a, b, at.now) {
                let constraint = Constraint::between(at.bodies, slots, normal);
                self.touches.push(Touch { constraint, wall: 0, struck: false, hard: false });
            }
        }
        self.touches[listed..]
            .sort_unstable_by_key(|touch| (touch.constraint.a, touch.constraint.b));
    }

    /// Lists the walls that a member touches.
    fn admit_walls(&mut self, at: &Instant, ball: u32) {
        let body = &at.bodies[ball as usize];
        if body.is_immovable() || body.flight.in_the_open {
            return;
        }
        let contacts = self.blocking.find(WallView::new(at.context, &at.journal.damage), body, 0.0);
        // A contact with a mechanism is solved by a linkage, straight after this impact.
        let is_rigid = |contact: &&WallContact| {
            at.context.mechanism_of(at.context.walls.piece(contact.surface.0).0).is_none()
        };
        for contact in contacts.iter().filter(is_rigid) {
            let (constraint, wall) = (Constraint::on_wall(ball, contact), self.walls.len() as u32);
            self.touches.push(Touch { constraint, wall, struck: false, hard: false });
            self.walls.push(*contact);
            self.owners.push(ball);
        }
    }

    #[inline]
    fn is_hard(&self, at: &Instant, &Touch { constraint, wall, .. }: &Touch) -> bool {
        let closing = constraint.closing(at.bodies, at.now);
        closing > 0.0
            && match at.bodies.get(constraint.b as usize) {
                Some(other) => {
                    let body = &at.bodies[constraint.a as usize];
                    // Use half of the speed that a forecast ignores, so that every forecast impact is acted on.
                    closing > 0.5 * pair::ignored_speed(body, other)
                        && !jam::is_jam(body, other, closing)
                }
                None => self.walls[wall as usize]
                    .is_struck(at.bodies[constraint.a as usize].flight.path.velocity),
            }
    }

    /// Whether a contact is still active. An earlier round may have broken its wall, let the ball through, or stuck the
    /// balls.
    fn still_holds(&self, at: &Instant, &Touch { constraint, wall, .. }: &Touch) -> bool {
        let blocks = || {
            let wall = at.context.walls.piece(self.walls[wall as usize].surface.0).0;
            WallView::new(at.context, &at.journal.damage)
                .blocks(&at.bodies[constraint.a as usize], wall)
        };
        let meets = |other: &Body| {
            let body = &at.bodies[constraint.a as usize];
            !(body.scratch.is_out || other.scratch.is_out || pair::are_passing(body, other))
        };
        constraint.inverse_mass(at.bodies) > 0.0
            && at.bodies.get(constraint.b as usize).map_or_else(blocks, meets)
    }

    fn run_rounds(&mut self, at: &mut Instant) {
        let mut with_walls = 0;
        for round in 0.. {
            if !self.list_rows(at, &mut with_walls) {
                return;
            } else if round >= ROUNDS + 4 * self.members.len()
                || self.round().filter(|(_, touch)| !touch.hard).count() > MOST_DEAD
            {
                return self.give_up(at);
            }
            stop_approaches(&mut self.rows, at.bodies, at.now, at.work);
            give_back(&mut self.rows, at.bodies, at.now);
            self.apply_rules(at);
            self.respond(at);
            self.verdicts.iter().for_each(|verdict| verdict.apply(at));
            self.report_round(at);
        }
    }

    /// Extends the impact to every ball that it reaches, and lists the round's rows. Returns false if there is no round
    /// to run. The first `with_walls` members already have their walls listed.
    fn list_rows(&mut self, at: &mut Instant, with_walls: &mut usize) -> bool {
        self.rows.clear();
        self.sources.clear();
        self.verdicts.clear();
        let (mut rank, mut any_is_hard) = (0, false);
        loop {
            while let Some(&ball) = self.members.get(*with_walls) {
                self.admit_walls(at, ball);
                *with_walls += 1;
            }
            let Some(&touch) = self.touches.get(rank).filter(|_| !at.work.is_spent()) else {
                break;
            };
            let (constraint, mut hard) = (touch.constraint, self.is_hard(at, &touch));
            let mut holds = (hard || touch.struck) && self.still_holds(at, &touch);
            if hard && holds && constraint.b == NOBODY {
                let (body, contact) =
                    (&mut at.bodies[constraint.a as usize], &mut self.walls[touch.wall as usize]);
                contact.material = constraint.material;
                contact.note_impact(body.flight.path.velocity);
                contact.reaction = response::decide(at.context, at.journal, body, contact);
                holds = contact.reaction.is_some();
            }
            hard &= holds;
            if hard && constraint.b != NOBODY {
                self.admit(at, constraint.a);
                self.admit(at, constraint.b);
                if [constraint.a, constraint.b]
                    .iter()
                    .any(|&it| at.bodies[it as usize].state.own_response.is_some())
                {
                    holds = ball_response::decide(at, &constraint, &mut self.verdicts);
                    hard = holds;
                }
            }
            // An inelastic contact stays active, or a line of such balls would need endless rounds.
            if hard || (holds && constraint.material.restitution == 0.0) {
                self.rows.push(Row::new(
                    constraint.at_impact(at.bodies, at.now),
                    at.bodies,
                    at.now,
                ));
                for ball in [constraint.a, constraint.b] {
                    at.bodies.get_mut(ball as usize).into_iter().for_each(Body::mark_spin);
                }
                self.sources.push(rank as u32);
                self.touches[rank] = Touch { struck: true, hard, ..touch };
            }
            (rank, any_is_hard) = (rank + 1, any_is_hard | hard);
        }
        at.work.spend(1 + rank / 4);
        any_is_hard && !at.work.is_spent()
    }

    fn round(&self) -> impl Iterator<Item = (&Row, &Touch)> {
        self.rows.iter().zip(self.sources.iter().map(|&rank| &self.touches[rank as usize]))
    }

    /// Applies friction, and the balls' own rules.
    fn apply_rules(&self, at: &mut Instant) {
        for (row, touch) in self.round() {
            let Constraint { a, b, normal, .. } = row.constraint;
            if touch.hard && b != NOBODY {
                jam::note_impact(at.bodies, &row.constraint, row.before);
            }
            if let Ok([a, b]) = at.bodies.get_disjoint_mut([a as usize, b as usize]) {
                let velocities = [a.flight.path.velocity, b.flight.path.velocity];
                let gains = pair::rub([a, b], velocities, normal, row.impulse);
                (a.flight.path.velocity, b.flight.path.velocity) =
                    (velocities[0] + gains[0], velocities[1] + gains[1]);
            }
            for (ball, normal) in [(a, normal), (b, -normal)] {
                let Some(body) =
                    at.bodies.get_mut(ball as usize).filter(|body| !body.is_immovable())
                else {
                    continue;
                };
                if b == NOBODY {
                    self.walls[touch.wall as usize].rub(
                        body,
                        row.impulse * body.inverse_mass(),
                        touch.hard,
                    );
                }
                let velocity = body.flight.path.velocity;
                // Other balls are involved, so a series of pushes does not show that walls are crushing this ball.
                body.scratch.squeeze = Squeeze::default();
                body.flight.path.velocity = if touch.hard {
                    body.properties.after_impact(velocity, normal)
                } else {
                    within_limit(velocity)
                };
            }
        }
    }

    /// Applies the responses of the walls that were struck in this round.
    fn respond(&self, at: &mut Instant) {
        let mut rest = &self.walls[..];
        for owner in self.owners.chunk_by(u32::eq) {
            let (body, contacts) = (
                &mut at.bodies[owner[0] as usize],
                rest.split_off(..owner.len()).unwrap_or_default(),
            );
            let sender = response::respond(at.context, body, contacts);
            body.flight.path.velocity =
                response::absorbed(body.flight.path.velocity, contacts, sender);
        }
    }

    fn report_round(&mut self, at: &mut Instant) {
        for (&Row { constraint, before, .. }, &source) in self.rows.iter().zip(&self.sources) {
            let Touch { hard: true, wall, .. } = self.touches[source as usize] else { continue };
            let body = &at.bodies[constraint.a as usize];
            let Some(other) = at.bodies.get(constraint.b as usize) else {
                // All of a ball's wall impacts are reported at the first of them.
                let count = self.owners[wall as usize..]
                    .iter()
                    .take_while(|&&owner| owner == constraint.a)
                    .count();
                let contacts = &mut self.walls[wall as usize..][..count];
                response::report(
                    at.context,
                    at.journal,
                    &mut at.bodies[constraint.a as usize],
                    contacts,
                    before[0],
                );
                contacts.iter_mut().for_each(|contact| contact.reaction = None);
                continue;
            };
            let velocities =
                [[before[0], body.flight.path.velocity], [before[1], other.flight.path.velocity]];
            at.journal.report_impact(at.now, [body, other], constraint.normal, velocities);
            ending::count_bounces(at.journal, at.bodies, [constraint.a, constraint.b]);
        }
    }

    /// Gives up when the rounds do not converge. Contacts that still close are forecast again, and handled as a jam.
    fn give_up(&mut self, at: &mut Instant) {
        for &member in &self.members {
            at.bodies[member as usize].scratch.jam.loss = JAMMING_LOSS;
        }
    }
}
