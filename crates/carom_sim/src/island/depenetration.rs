//! Position correction: moves overlapping balls apart, and changes no velocity.
//!
//! It finds the least-squares shifts s with J s ≥ overlap − allowed. That is the contact solver's problem, with every
//! mass 1.

use crate::body::{Body, Link, Relation};
use crate::contact::{BlockingWalls, NOBODY, WallView, pair};
use crate::contact_solver::{ContactSolver, Row};
use crate::dimension::Vector;
use crate::event::EventKind;
use crate::geometry::{Bounds, Limit, project, scattered};
use crate::motion;
use crate::solver::Instant;
use crate::tolerance::{
    CORRECTED_ABOVE, CORRECTED_TO, LONGEST_CORRECTION, SQUEEZED, SQUEEZED_TIME,
};

/// Overlap that remains after this many iterations is corrected in the next substep.
const ITERATIONS: u32 = 24;
/// The solve ends when a sweep changes no gap by more than this fraction of the smallest radius.
const DONE: f64 = 0.05 * (CORRECTED_ABOVE - CORRECTED_TO);
/// A ball is moved out of at most this many others at once.
const MOST_OVERLAPS: usize = 12;

#[derive(Clone, Copy, Debug)]
struct Member {
    ball: u32,
    /// How far the earlier members may push this ball.
    push: f64,
    /// Where its rows against walls begin and end.
    walls: (usize, usize),
}

/// A ball near the one that is being corrected.
#[derive(Clone, Copy, Debug)]
struct Neighbour {
    ball: u32,
    normal: Vector,
    /// How far the two must be parted. If negative, how far they may close.
    excess: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Depenetration {
    solver: ContactSolver,
    /// A member's place in the solver is its index here, plus one.
    members: Vec<Member>,
    places: Vec<u32>,
    near: Vec<Neighbour>,
    blocking: BlockingWalls,
}

impl Depenetration {
    /// Corrects the overlaps of `balls`, at the end of a substep. Returns the balls that need new legs: `balls`, and
    /// any that they may push.
    pub fn correct(
        &mut self,
        at: &mut Instant,
        balls: &[u32],
    ) -> impl Iterator<Item = u32> + use<'_> {
        self.solver.clear();
        self.members.clear();
        self.places.resize(at.bodies.len(), NOBODY);
        balls.iter().for_each(|&ball| _ = self.admit(at, ball, 0.0));
        let (mut rank, mut least_radius) = (0, f64::INFINITY);
        while let Some(&Member { ball, .. }) = self.members.get(rank) {
            least_radius = least_radius.min(at.bodies[ball as usize].flight.radius);
            self.list_neighbours(at, ball);
            self.add_rows(at, rank);
            rank += 1;
        }
        self.solver.start();
        for _ in 0..ITERATIONS {
            if self.solver.iterate() <= DONE * least_radius {
                break;
            }
        }
        for (place, member) in (1..).zip(&self.members) {
            let body = &mut at.bodies[member.ball as usize];
            // Even if the solve did not converge, do not move the ball into a wall, or beyond the search for walls.
            let shift = self
                .solver
                .velocity(place)
                .clamp_length_max(LONGEST_CORRECTION * body.flight.radius);
            let walls = self.solver.rows[member.walls.0..member.walls.1].iter();
            let limits = walls.map(|row| Limit { index: 0, normal: row.normal, least: row.least });
            body.flight.path.position +=
                project(shift, limits).map_or(Vector::ZERO, |safe| safe.vector);
            self.places[member.ball as usize] = NOBODY;
        }
        self.members.iter().map(|member| member.ball)
    }

    fn admit(&mut self, at: &mut Instant, ball: u32, push: f64) -> u32 {
        if self.places[ball as usize] == NOBODY {
            let body = &mut at.bodies[ball as usize];
            motion::interrupt(at.context, body, at.now);
            (body.flight.due, body.scratch.was_corrected) = (at.now, true);
            let inverse_mass = if body.is_immovable() { 0.0 } else { 1.0 };
            self.places[ball as usize] = self.solver.add_ball(Vector::ZERO, inverse_mass);
            self.members.push(Member { ball, push, walls: (0, 0) });
        }
        self.places[ball as usize]
    }

    fn list_neighbours(&mut self, at: &mut Instant, ball: u32) {
        let body = &at.bodies[ball as usize];
        let area = Bounds::around(
            body.flight.path.position,
            (1.0 + LONGEST_CORRECTION) * body.flight.radius,
        );
        let found = at.neighbours.in_box(&area);
        found.sort_unstable();
        self.near.clear();
        let (mut overlaps, mut sunk_in) = (0, None);
        // Start after this ball's own index, so that balls heaped on one spot each get different partners.
        let (before, after) = found.split_at(found.partition_point(|&other| other <= ball));
        for &other in after.iter().chain(before).filter(|&&other| other != ball) {
            let partner = &at.bodies[other as usize];
            let (seen, radii) =
                (pair::relative(body, partner, at.now), body.flight.radius + partner.flight.radius);
            let overlap = radii - seen.position.length();
            let is_deep = overlap > pair::allowed_overlap(body, partner, CORRECTED_ABOVE);
            if !pair::can_push(body, partner) || (is_deep && pair::is_clearing(&seen, radii)) {
                continue;
            }
            if overlap > pair::allowed_overlap(body, partner, SQUEEZED) {
                sunk_in = sunk_in.or(Some(partner.key));
            }
            let excess = overlap - pair::allowed_overlap(body, partner, CORRECTED_TO);
            let normal = seen.position.try_normalize().unwrap_or_else(|| {
                scattered(ball.min(other)) * if ball < other { -1.0 } else { 1.0 }
            });
            let most = LONGEST_CORRECTION * radii;
            self.near.push(Neighbour {
                ball: other,
                normal,
                excess: excess.min(if is_deep { most } else { 0.0 }),
            });
            overlaps += usize::from(is_deep);
            if overlaps == MOST_OVERLAPS {
                break;
            }
        }
        if let Some(other) = sunk_in {
            let body = &mut at.bodies[ball as usize];
            if count_time_sunk(body, other, at.context.substep_length() as f32) {
                at.journal.report(body, other, EventKind::Squeezed);
            }
        }
    }

    fn add_rows(&mut self, at: &mut Instant, rank: usize) {
        let (Member { ball, push, .. }, a) = (self.members[rank], rank as u32 + 1);
        let push = self.near.iter().fold(push, |most, other| most.max(other.excess));
        let (body, first) = (&at.bodies[ball as usize], self.solver.rows.len());
        if !body.is_immovable() {
            let view = WallView::new(at.context, &at.journal.damage);
            for contact in self.blocking.find(view, body, LONGEST_CORRECTION * body.flight.radius) {
                let (normal, least) = (contact.normal, -contact.gap.max(0.0));
                self.solver.rows.push(Row { a, b: 0, normal, least, ..Row::default() });
            }
        }
        #[cfg(not(dim3))]
        if at.context.walls.have_portals() {
            let view = WallView::new(at.context, &at.journal.damage);
            let limits = crate::portal::limits(view, body, LONGEST_CORRECTION * body.flight.radius);
            let row =
                |Limit { normal, least, .. }| Row { a, b: 0, normal, least, ..Row::default() };
            self.solver.rows.extend(limits.into_iter().map(row));
        }
        self.members[rank].walls = (first, self.solver.rows.len());
        for index in 0..self.near.len() {
            let Neighbour { ball: other, normal, excess } = self.near[index];
            if self.places[other as usize] > a && push + excess > 0.0 {
                let b = self.admit(at, other, push + excess.min(0.0));
                self.solver.rows.push(Row { a, b, normal, least: excess, ..Row::default() });
            }
        }
    }
}

/// Adds `seconds` to the time that a ball has been too deep in another. Returns true when that time first reaches
/// `SQUEEZED_TIME`.
fn count_time_sunk(body: &mut Body, other: crate::Key, seconds: f32) -> bool {
    body.scratch.is_sunk = true;
    let links = &mut body.state.links;
    let Some(link) = links.iter_mut().find(|link| link.relation == Relation::Sunk) else {
        links.push(Link::new(other, Relation::Sunk));
        return false;
    };
    let before = link.force;
    (link.other, link.force) = (other, (before + seconds).min(SQUEEZED_TIME));
    before < SQUEEZED_TIME && link.force == SQUEEZED_TIME
}
