//! Finishes a solve whose rows form a chain, at a cost that does not depend on mass ratios.
//!
//! Sweeps need many iterations to pass a heavy weight up light links. So between sweeps, the rows that push or are
//! violated are solved as equations: J M⁻¹ Jᵀ δ = b − J v. Rows that δ would make pull are then released. This is an
//! active set method. A chain's matrix is a narrow band.

use bevy_math::DVec2;

use super::skyline::Skyline;
use super::{ContactSolver, Row};

const MOST_ITERATIONS: u32 = 512;
/// The number of sweeps between direct solves, and the most direct solves.
const DIRECT: [u32; 2] = [4, 6];
/// How often one direct solve may release rows and start again.
const MOST_RELEASES: u32 = 6;
/// A matrix counts as narrow if factoring it takes at most this many multiplications per row.
const NARROW: u64 = 256;
/// The fraction that is added to the diagonal, since two rows may be redundant.
const COMPLIANCE: f64 = 1.0e-11;

#[derive(Debug, Default)]
pub struct ChainSolver {
    /// Each place's velocity and rim with no contact.
    free: Vec<(DVec2, f64)>,
    /// `active` lists the rows that are equations. For both ends of each, `earlier` gives the previous active row at
    /// the same place.
    active: Vec<usize>,
    earlier: Vec<[usize; 2]>,
    /// The last active row at each place.
    lasts: Vec<usize>,
    velocities: Vec<DVec2>,
    changes: Vec<f64>,
    matrix: Skyline,
}

const NONE: usize = usize::MAX;

impl ChainSolver {
    /// Iterates until a sweep changes no speed by more than `noise`. Returns the count of sweeps, and the
    /// change that the last made.
    pub fn solve(&mut self, solver: &mut ContactSolver, noise: f64) -> (u32, f64) {
        self.free.clear();
        self.free
            .extend((0..solver.places() as u32).map(|it| (solver.velocity(it), solver.rim(it))));
        solver.start();
        let (mut count, mut is_narrow, mut change) = (1, solver.rows.len() > 1, solver.iterate());
        while change > noise && count < MOST_ITERATIONS {
            if is_narrow && count % DIRECT[0] == 1 && count < DIRECT[0] * DIRECT[1] {
                solver.read_impulses();
                is_narrow = self.refine(solver);
                self.rewind(solver);
                solver.resume();
            }
            (count, change) = (count + 1, solver.iterate());
        }
        solver.read_impulses();
        (count, change)
    }

    /// Gives the places the velocities that they had before the last solve.
    pub fn rewind(&self, solver: &mut ContactSolver) {
        for (place, &(velocity, rim)) in (0..).zip(&self.free) {
            solver.set_velocity(place, velocity);
            solver.set_rim(place, rim);
        }
    }

    /// Each place's velocity and rim before the last solve.
    pub fn free(&self) -> &[(DVec2, f64)] {
        &self.free
    }

    /// Improves the rows' impulses with a direct solve. Returns false if their matrix is too wide.
    fn refine(&mut self, solver: &mut ContactSolver) -> bool {
        let ContactSolver { rows, masses, .. } = solver;
        self.velocities.clear();
        self.velocities.extend(masses.iter().map(|mass| mass.velocity));
        let lack = |row: &Row, velocities: &[DVec2]| {
            row.least - (velocities[row.a as usize] - velocities[row.b as usize]).dot(row.normal)
        };
        let is_active =
            |row: &Row| row.pulls || row.impulse > 0.0 || lack(row, &self.velocities) > 0.0;
        self.active.clear();
        self.active.extend((0..rows.len()).filter(|&rank| is_active(&rows[rank])));
        for _ in 0..MOST_RELEASES {
            if !self.factor(rows, |place| masses[place as usize].inverse, masses.len()) {
                return false;
            }
            self.changes.clear();
            self.changes
                .extend(self.active.iter().map(|&rank| lack(&rows[rank], &self.velocities)));
            self.matrix.solve(&mut self.changes);
            let (known, mut changes) = (self.active.len(), self.changes.iter());
            self.active.retain(|&rank| {
                let row = &mut rows[rank];
                let holds = changes.next().is_some_and(|it| row.pulls || row.impulse + it >= 0.0);
                if !holds {
                    let impulse = row.normal * core::mem::take(&mut row.impulse);
                    self.velocities[row.a as usize] -= impulse * masses[row.a as usize].inverse;
                    self.velocities[row.b as usize] += impulse * masses[row.b as usize].inverse;
                }
                holds
            });
            if self.active.len() == known {
                self.active
                    .iter()
                    .zip(&self.changes)
                    .for_each(|(&rank, it)| rows[rank].impulse += it);
                break;
            }
        }
        true
    }

    fn factor(&mut self, rows: &[Row], inverse_mass: impl Fn(u32) -> f64, places: usize) -> bool {
        let Self { active, earlier, lasts, matrix, .. } = self;
        lasts.clear();
        lasts.resize(places, NONE);
        earlier.clear();
        for (rank, row) in active.iter().map(|&it| &rows[it]).enumerate() {
            let follow = |place: u32| {
                if place == 0 { NONE } else { core::mem::replace(&mut lasts[place as usize], rank) }
            };
            earlier.push([row.a, row.b].map(follow));
        }
        // The earlier rows that share the body at one end of a row, each with its own end at that body.
        let neighbours = |rank: usize, end: usize| {
            let (earlier, row) = (&*earlier, &rows[active[rank]]);
            let (place, active) = ([row.a, row.b][end], &*active);
            let with_end = move |it: usize| {
                (it != NONE).then(|| (it, usize::from(rows[active[it]].b == place)))
            };
            core::iter::successors(with_end(earlier[rank][end]), move |&(it, end)| {
                with_end(earlier[it][end])
            })
        };
        matrix.firsts.clear();
        matrix.firsts.extend((0..active.len()).map(|rank| {
            neighbours(rank, 0).chain(neighbours(rank, 1)).fold(rank, |first, it| first.min(it.0))
        }));
        if matrix.cost() > NARROW * active.len() as u64 {
            return false;
        }
        matrix.clear();
        for (rank, row) in active.iter().map(|&it| &rows[it]).enumerate() {
            let inverses = [row.a, row.b].map(&inverse_mass);
            matrix.add(rank, rank, (inverses[0] + inverses[1]) * (1.0 + COMPLIANCE));
            for (end, inverse) in inverses.into_iter().enumerate() {
                for (other, others_end) in neighbours(rank, end) {
                    let sign = if end == others_end { inverse } else { -inverse };
                    matrix.add(rank, other, sign * row.normal.dot(rows[active[other]].normal));
                }
            }
        }
        matrix.factor();
        true
    }
}
