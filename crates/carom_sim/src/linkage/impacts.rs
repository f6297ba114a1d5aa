//! Solves a group's impacts at one instant.
//!
//! In each round, every joint that closes fast, at a speed u, must separate at e u, by Newton's law of restitution. The
//! inelastic joints stay active meanwhile: a taut rope, a stop, and a contact with no restitution. Such a joint that is
//! opening at speed w may close at no more than w, so it does no work. For one ball on a mechanism this gives the
//! impulse (1 + e) u / (1/m + (J·n)² / M). A last round stops the approaches that are too slow to bounce.

use bevy_math::{DVec2, DVec3};

use super::group::Group;
use super::joint::{Joint, Kind};
use super::rows::Rows;
use crate::body::within_limit;
use crate::contact::{Constraint, Material, WallContact};
use crate::solver::Instant;
use crate::solver::ball_response::{self, Verdict};
use crate::tolerance::{ACCELERATION_NOISE, BALANCE, IMPACT_ROUNDS};
use crate::walls::Stage;
use crate::{ending, response};

/// Bisection steps in the search for the largest rebound that adds no energy.
const HALVINGS: u32 = 14;

#[derive(Debug, Default)]
pub(super) struct Impacts {
    /// The indices of the joints that have an impact in this round, and their balls' velocities before the round.
    struck: Vec<(usize, [DVec2; 2])>,
    verdicts: Vec<Verdict>,
    contacts: Vec<WallContact>,
}

fn material(at: &Instant, group: &Group, joint: &Joint) -> Material {
    let smooth = |restitution: f64| Material { restitution, friction: 0.0, falloffs: [0.0; 2] };
    match joint.kind {
        Kind::Wall(rank) => group.contacts[rank as usize].material,
        Kind::Pair => Constraint::between(at.bodies, joint.balls, joint.line.normal).material,
        Kind::Tether(rank) if !joint.line.pulls => {
            smooth(at.context.walls.moving.tethers[rank as usize].restitution.into())
        }
        _ => smooth(0.0),
    }
}

/// Sets a walker that is not on the ground to the velocity that it wants. A walker on the ground is driven by friction
/// instead, during the tick.
fn steer(at: &mut Instant, group: &mut Group) {
    let mut has_walkers = false;
    for &ball in &group.members {
        let body = &mut at.bodies[ball as usize];
        let Some(walk) = body.state.walk.as_deref().filter(|_| body.flies()) else { continue };
        let is_ground = |Joint { kind, balls, line, .. }: &Joint| {
            balls[0] == ball
                && matches!(kind, Kind::Wall(_))
                && walk.can_stand_on(line.normal)
                && line.closing().abs() <= line.threshold
        };
        if !group.joints.iter().any(is_ground) {
            (body.flight.path.velocity, has_walkers) =
                (walk.unhindered(body.flight.path.velocity), true);
        }
    }
    if has_walkers {
        group.measure(at, 0.0);
    }
}

impl Impacts {
    /// Applies impulses until no joint is closing.
    pub fn resolve(&mut self, at: &mut Instant, group: &mut Group, rows: &mut Rows) {
        steer(at, group);
        for left in (0..IMPACT_ROUNDS as usize + 4 * group.joints.len()).rev() {
            self.struck.clear();
            self.verdicts.clear();
            if left > 0 && !at.work.is_spent() {
                (0..group.joints.len()).for_each(|rank| self.strike(at, group, rank));
            }
            let is_last = self.struck.is_empty();
            if !self.solve(at, group, rows) {
                return;
            }
            self.respond(at, group);
            group.measure(at, 0.0);
            if is_last {
                return;
            }
        }
    }

    /// Records an impact on a joint if it closes fast, unless a hook lets its ball through.
    fn strike(&mut self, at: &mut Instant, group: &mut Group, rank: usize) {
        let joint @ Joint { kind, balls, line, .. } = group.joints[rank];
        if !line.holds || line.closing() <= line.threshold {
            return;
        }
        let holds = match kind {
            Kind::Wall(place) => {
                let (body, contact) =
                    (&mut at.bodies[balls[0] as usize], &mut group.contacts[place as usize]);
                contact.note_impact(body.flight.path.velocity);
                contact.reaction = response::decide(at.context, at.journal, body, contact);
                contact.reaction.is_some()
            }
            Kind::Pair => {
                let constraint = Constraint::between(at.bodies, balls, line.normal);
                balls.iter().all(|&ball| at.bodies[ball as usize].state.own_response.is_none())
                    || ball_response::decide(at, &constraint, &mut self.verdicts)
            }
            _ if material(at, group, &joint).restitution == 0.0 => return,
            _ => true,
        };
        if holds {
            let velocity = |ball: u32| {
                let body = at.bodies.get_mut(ball as usize)?;
                body.mark_spin();
                Some(body.flight.path_from(at.now).velocity)
            };
            self.struck.push((rank, balls.map(velocity).map(Option::unwrap_or_default)));
        } else {
            // The other pieces of that wall let the ball through too.
            let through = |it: &&mut Joint| it.balls == balls && it.kind != kind;
            for other in group.joints[rank..].iter_mut().filter(through) {
                other.measure(at, &mut group.contacts, 0.0);
            }
            group.joints[rank].line.holds = false;
        }
    }

    /// Solves one round. Returns false if no joint is closing.
    fn solve(&self, at: &mut Instant, group: &Group, rows: &mut Rows) -> bool {
        let holding = || group.joints.iter().enumerate().filter(|it| it.1.line.holds);
        let closing = |joint: &Joint| {
            if joint.line.pulls { joint.line.closing().abs() } else { joint.line.closing() }
        };
        let matters =
            |joint: &Joint| closing(joint) > ACCELERATION_NOISE * joint.line.velocity.length();
        if !holding().any(|it| matters(it.1)) {
            return false;
        }
        rows.at_an_instant(at, group);
        let (mut struck, mut fastest) = (self.struck.iter().map(|it| it.0).peekable(), 0.0_f64);
        for (rank, joint) in holding() {
            let (closing, material) = (joint.line.closing(), material(at, group, joint));
            let least = if struck.next_if_eq(&rank).is_some() {
                material.at(closing).restitution * closing
            } else if self.struck.is_empty() || joint.line.pulls {
                0.0
            } else if material.restitution == 0.0 {
                closing.min(0.0)
            } else {
                continue;
            };
            fastest = fastest.max(closing.abs());
            rows.add(at, group, rank, Rows::row(at, group, joint, least));
        }
        if rows.solve(at, group, fastest) {
            self.take_back_gain(at, group, rows, fastest);
        }
        for &ball in &group.members {
            let (body, place) = (&mut at.bodies[ball as usize], group.place_of(ball));
            if body.flies() {
                body.flight.path.velocity = within_limit(rows.solver.velocity(place));
                body.set_rim(DVec3 { z: rows.solver.rim(place), ..body.rim() });
            }
        }
        for &mechanism in &group.mechanisms {
            let (way, speed) =
                (&at.context.ways[mechanism as usize], rows.speed_of(at, group, mechanism));
            way.hold(Stage::new(at.now, [way.stage(at.now).0.travel, speed, 0.0]));
        }
        true
    }

    /// With friction, Newton's law of restitution can add energy (Kane, 1984). In that case all rebounds are scaled
    /// down by the same factor, until no energy is added.
    fn take_back_gain(&self, at: &mut Instant, group: &Group, rows: &mut Rows, speed: f64) {
        let restitution = |at: &Instant, rank: usize| {
            let joint = &group.joints[rank];
            material(at, group, joint).at(joint.line.closing()).restitution
        };
        let liveliest = self.struck.iter().map(|it| restitution(at, it.0)).fold(0.0, f64::max);
        if liveliest == 0.0 || liveliest > 1.0 || rows.gain(group) <= BALANCE {
            return;
        }
        let mut shares = [0.0, 1.0];
        for left in (0..=HALVINGS).rev() {
            let share = if left > 0 { 0.5 * (shares[0] + shares[1]) } else { shares[0] };
            rows.solve_again(at, speed, |at, rank, row| {
                if row.is_in_force() && self.struck.iter().any(|it| it.0 == rank) {
                    let line = group.joints[rank].line;
                    row.least = line.carried.dot(line.normal)
                        + share * restitution(at, rank) * line.closing();
                }
            });
            shares[usize::from(rows.gain(group) > 0.0)] = share;
        }
    }

    /// Applies the responses and the balls' own rules, and reports the round.
    fn respond(&mut self, at: &mut Instant, group: &Group) {
        let (context, joint) = (at.context, |rank: usize| &group.joints[rank]);
        self.verdicts.iter().for_each(|verdict| verdict.apply(at));
        for run in self.struck.chunk_by(|a, b| joint(a.0).balls == joint(b.0).balls) {
            let (&Joint { balls, .. }, before) = (joint(run[0].0), run[0].1);
            self.contacts.clear();
            for &(rank, _) in run {
                if let Kind::Wall(place) = joint(rank).kind {
                    let contact = group.contacts[place as usize];
                    let now = WallContact::measure(
                        context,
                        &at.bodies[balls[0] as usize],
                        contact.surface,
                    );
                    let surface_velocity = now.unwrap_or(contact).surface_velocity;
                    self.contacts.push(WallContact { surface_velocity, ..contact });
                }
            }
            let body = &mut at.bodies[balls[0] as usize];
            let sender = response::respond(context, body, &self.contacts);
            body.flight.path.velocity =
                response::absorbed(body.flight.path.velocity, &self.contacts, sender);
            response::report(context, at.journal, body, &self.contacts, before[0]);
            if let Some(pair) = run.iter().map(|it| joint(it.0)).find(|it| it.kind == Kind::Pair) {
                report_pair(at, balls, pair.line.normal, before);
            }
        }
    }
}

fn report_pair(at: &mut Instant, balls: [u32; 2], normal: DVec2, before: [DVec2; 2]) {
    for (ball, normal) in balls.into_iter().zip([normal, -normal]) {
        let body = &mut at.bodies[ball as usize];
        if !body.is_immovable() {
            body.flight.path.velocity =
                body.properties.after_impact(body.flight.path.velocity, normal);
        }
    }
    let both = balls.map(|ball| &at.bodies[ball as usize]);
    let velocities = [0, 1].map(|end| [before[end], both[end].flight.path_from(at.now).velocity]);
    at.journal.report_impact(at.now, both, normal, velocities);
    ending::count_bounces(at.journal, at.bodies, balls);
}
