//! Lasting contact between balls.
//!
//! Balls that press on each other would collide endlessly. So at the start of each substep, the contact solver applies
//! their forces and finds velocities that keep them apart. They then move in straight lines. Like any other ball, they
//! are swept against walls and can be hit by fast balls. A ball is in an island while it presses on another ball. As
//! soon as it does not, it follows its own exact path again.

mod balance;
mod converge;
mod crush;
mod depenetration;
mod graph;

pub(crate) use depenetration::Depenetration;
pub(crate) use graph::reach;

use bevy_math::DVec3;

use self::balance::Balance;
use self::converge::Convergence;
use self::graph::{Graph, Side};
use crate::body::{Body, Link, Relation};
use crate::contact::{pair, restitution_threshold};
use crate::dimension::{Angular, Linear, Rotary, Spatial, Vector};
use crate::solver::Instant;
use crate::tolerance::BALANCE;
use crate::{ending, medium};

/// With no pile beside it, a ball that leaves an island counts as drifting below this fraction of the restitution
/// threshold.
const LONE_DRIFT: f64 = 0.05;

/// Solves one island after another. It keeps only scratch buffers.
#[derive(Debug, Default)]
pub(crate) struct Islands {
    graph: Graph,
    balance: Balance,
    convergence: Convergence,
}

impl Islands {
    /// Sets the velocities of the islands among the `awake` balls, for a substep.
    pub fn solve(&mut self, at: &mut Instant, awake: &[u32], has_walkers: bool) {
        let waits = |body: &Body| body.state.in_island && !body.scratch.is_settled;
        if !awake.iter().any(|&ball| waits(&at.bodies[ball as usize])) {
            return;
        }
        self.graph.prepare(at, awake);
        for &ball in awake {
            if at.bodies[ball as usize].state.in_island && !self.graph.has_seen(ball) {
                self.graph.gather(at, ball);
                self.convergence.solve(at, &mut self.graph, &mut self.balance);
                self.balance.judge(at, &self.graph);
                self.report_impacts(at);
                self.store(at);
                if has_walkers {
                    self.note_footings(at);
                }
            }
        }
    }

    /// Reports an impact for two balls of an island that meet fast, even if they have too little restitution to bounce.
    fn report_impacts(&self, at: &mut Instant) {
        let Graph { solver, members, contacts, .. } = &self.graph;
        for (row, contact) in solver.rows.iter().zip(contacts) {
            let Side::Ball { is_new: true, closing } = contact.side else { continue };
            let both =
                [row.a, row.b].map(|place| &at.bodies[members[place as usize].ball as usize]);
            if row.impulse > 0.0 && closing > pair::contact_speed(both[0], both[1]) {
                let velocities = [row.a, row.b]
                    .map(|place| [members[place as usize].velocity, solver.velocity(place)]);
                at.journal.report_impact(at.now, both, row.normal, velocities);
                let slots = [row.a, row.b].map(|place| members[place as usize].ball);
                ending::count_bounces(at.journal, at.bodies, slots);
            }
        }
    }

    fn store(&self, at: &mut Instant) {
        let Graph { solver, members, contacts, .. } = &self.graph;
        let is_pile = (1..members.len() as u32).any(|place| self.balance.verdict(place).is_loaded);
        for (place, member) in (0..).zip(members).skip(1) {
            let body = &mut at.bodies[member.ball as usize];
            let verdict = self.balance.verdict(place);
            // A ball that jammed takes the solver's velocity once, or it could jam again immediately.
            let stays = verdict.is_loaded || body.state.has(Relation::Jam);
            let was_loaded = core::mem::replace(&mut body.state.in_island, stays);
            if !stays {
                let share = if is_pile { 1.0 } else { f64::from(was_loaded) * LONE_DRIFT };
                if self.graph.mover_speed == 0.0 && only_drifts(body, solver.velocity(place), share)
                {
                    body.flight.path.velocity = Vector::ZERO;
                    body.set_rim(DVec3::ZERO);
                }
                body.scratch.contact_speed = 0.0;
            } else if !body.is_immovable() {
                body.flight.path.velocity =
                    if verdict.is_still { Vector::ZERO } else { solver.velocity(place) };
                let gain = (body.flight.path.velocity - member.velocity) / (at.until - at.now);
                body.ambient.advanced =
                    (gain.clamp_length_max(body.own_forces().0.length()).narrow(), at.until as f32);
                (body.scratch.at_rest, body.scratch.jam.carrier) =
                    (verdict.is_at_rest, verdict.carrier);
                let (mut rim, noise) = (
                    medium::rim_of(solver, place),
                    BALANCE * f64::from(body.scratch.contact_speed),
                );
                let rolls_on_cloth = rim.with_axial(Angular::NONE).length() > noise;
                if verdict.is_still && !rolls_on_cloth {
                    rim = rim.axial().to_spin();
                }
                body.set_rim(if verdict.is_still && !verdict.spins {
                    rim.with_axial(Angular::NONE)
                } else {
                    rim
                });
                body.scratch.at_rest &= !verdict.spins && !rolls_on_cloth;
            }
            let keeps = self.keeps_loads(place);
            body.state.links.retain(|link| match link.relation {
                Relation::Load => keeps,
                relation => relation != Relation::Jam,
            });
        }
        let per_second = (at.until - at.now).recip();
        for (row, contact) in solver.rows.iter().zip(contacts) {
            let [a, b] = [row.a, row.b].map(|place| members[place as usize].ball as usize);
            if row.impulse <= 0.0 || !at.bodies[a].state.in_island {
                continue;
            }
            // The supported ball stores the link, so that it knows its supports.
            let (place, keeper, other, part) = match contact.side {
                Side::Wall { key, part, .. } => (row.a, a, key, part),
                _ if !at.bodies[b].state.in_island => continue,
                _ if members[row.a as usize].press.dot(row.normal) <= 0.0 => {
                    (row.a, a, at.bodies[b].key, 0)
                }
                _ => (row.b, b, at.bodies[a].key, 0),
            };
            let body = &mut at.bodies[keeper];
            if !self.keeps_loads(place) && (row.impulse * per_second) as f32 > 0.0 {
                let force = (row.impulse * per_second) as f32;
                let [friction, resistance] = [row.friction_impulse, row.resistance_impulse]
                    .map(|it| (it * per_second).narrow_angle());
                body.state.links.push(Link {
                    other,
                    relation: Relation::Load,
                    part,
                    force,
                    friction,
                    resistance,
                });
            }
        }
    }

    /// An island that was still and stays still keeps its saved loads. Then nothing changes, so it can sleep.
    fn keeps_loads(&self, place: u32) -> bool {
        let verdict = self.balance.verdict(place);
        verdict.is_loaded && verdict.stays_still
    }

    /// Tells each walker of the balls that it stands on.
    fn note_footings(&self, at: &mut Instant) {
        let Graph { solver, members, .. } = &self.graph;
        for row in solver.rows.iter().filter(|row| row.b != 0 && row.impulse > 0.0) {
            for (places, normal) in [([row.a, row.b], row.normal), ([row.b, row.a], -row.normal)] {
                let [own, other] = places.map(|place| members[place as usize].ball as usize);
                let stands =
                    at.bodies[own].state.walk.as_ref().is_some_and(|it| it.can_stand_on(normal));
                let Body { key, flight, .. } = at.bodies[other];
                for walk in at.bodies[own].state.walk.iter_mut().filter(|_| stands) {
                    walk.touch(key, [normal, flight.path.velocity], true);
                }
            }
        }
    }
}

/// Whether a ball that comes loose in a pile only drifts along a smooth, level floor, too slowly to bounce. The
/// solver's own changes of speed are larger than such a drift. If the ball were not stopped, it would creep across its
/// gap for minutes before it met a contact.
fn only_drifts(body: &Body, solved: Vector, share: f64) -> bool {
    let (speed, press) = (solved.length(), body.own_forces().0.narrow().length());
    let gain = (solved - body.flight.path.velocity).dot(solved);
    speed < share * restitution_threshold(press.into(), body.flight.slop)
        && gain.abs() <= BALANCE * f64::from(body.scratch.contact_speed) * speed
        && body.scratch.steering == 0.0
        && !body.is_immovable()
        && body.rim().length() <= 2.0 * speed
}
