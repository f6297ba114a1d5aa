//! A direct solver for lasting contact, whose cost does not depend on a pile's depth or on mass ratios.
//!
//! This is a primal-dual interior point method (Mehrotra, 1992) for M (v − v*) = Jᵀ λ and
//! s = J v + R λ − b, with λ ≥ 0, s ≥ 0 and λ s = 0. Each step solves
//! (M + Jᵀ D J) dv = Jᵀ (λ + D q) − M (v − v*), where D = 1 / (s / λ + R) and q is the row's residual.
//! The small compliance R keeps that system regular, and gives a solution even when a ball is crushed.
//!
//! A row with friction becomes the two edges of its cone, n ± μ t (Anitescu, 2006). A slip u would then lift the ball
//! at μ |u|, so that speed is subtracted from b (De Saxcé and Feng, 1998). Rolling resistance doubles the edges in the
//! same way. In 3D a cone is taken as four edges, of which two lie along the slip.

use arrayvec::ArrayVec;

use super::skyline::Skyline;
use super::{ContactSolver, Row};
use crate::dimension::{AXES, Angular, IS_3D, Linear, Rotary, Vector};

/// R, times the greatest mass.
const COMPLIANCE: f64 = 1.0e-8;
/// The solve ends when the mean of λ s falls to this fraction of the least mass × the given speed squared.
const SOLVED: f64 = 1.0e-11;
const MOST_STEPS: u32 = 40;
/// The share of the way to the nearest zero that a step goes.
const TO_BOUNDARY: f64 = 0.995;
/// The index of the first unknown, for a body that has no unknowns: a wall, or an immovable ball.
const FIXED: usize = usize::MAX;

/// The number of unknowns for a ball's spin.
const SPINS: usize = if IS_3D { 3 } else { 1 };

/// The edges of a friction cone about `normal`, for friction that opposes `motion`.
fn edges(most: f64, normal: Vector, motion: Angular) -> impl Iterator<Item = Angular> {
    let way = if IS_3D { normal.swirl(motion).try_normalize() } else { None };
    let first = normal.cross_with(way.unwrap_or_else(|| normal.asides()[0])).sense() * most;
    let second = normal.cross_with(first.track());
    [first, -first, second, -second].into_iter().take(if most > 0.0 { 2 * (AXES - 1) } else { 1 })
}

fn parts_of(spin: Angular) -> impl Iterator<Item = f64> {
    spin.track().to_array().into_iter().take(SPINS)
}

/// One inequality.
#[derive(Clone, Debug, Default)]
struct Limit {
    row: usize,
    /// Its share of friction, 0 or ±μ, and of rolling resistance.
    lean: Angular,
    twist: Angular,
    /// Its row of J, in ascending order of the unknowns.
    terms: ArrayVec<(usize, f64), { 2 * (AXES + SPINS) }>,
    least: f64,
    impulse: f64,
    slack: f64,
    /// D, and the part of q that does not depend on the centring.
    stiffness: f64,
    lack: f64,
    centring: f64,
    impulse_step: f64,
    slack_step: f64,
}

impl Limit {
    #[inline]
    fn of(&self, vector: &[f64]) -> f64 {
        self.terms.iter().map(|&(unknown, factor)| factor * vector[unknown]).sum()
    }
}

#[derive(Debug, Default)]
pub struct DirectSolver {
    /// The first unknown of each place in the contact solver.
    unknowns: Vec<usize>,
    masses: Vec<f64>,
    free: Vec<f64>,
    velocities: Vec<f64>,
    step: Vec<f64>,
    limits: Vec<Limit>,
    matrix: Skyline,
    compliance: f64,
}

impl DirectSolver {
    /// Sets up a problem. `balls` gives each ball's place, free velocity and rim speed, in an order that keeps
    /// neighbours close together. Returns about how many multiplications each step would take.
    pub fn prepare(
        &mut self,
        solver: &ContactSolver,
        balls: impl Iterator<Item = (u32, Vector, Angular)>,
    ) -> u64 {
        self.unknowns.clear();
        self.unknowns.resize(solver.places(), FIXED);
        self.masses.clear();
        self.free.clear();
        for (place, velocity, rim) in balls.filter(|&(place, ..)| solver.inverse_mass(place) > 0.0)
        {
            self.unknowns[place as usize] = self.free.len();
            self.masses.extend([solver.inverse_mass(place).recip(); AXES]);
            self.free.extend(velocity.to_array());
            if solver.inverse_inertia(place) > 0.0 {
                self.masses.extend([solver.inverse_inertia(place).recip(); SPINS]);
                self.free.extend(parts_of(rim));
            }
        }
        // The medium's rows are bounded, so they keep the values that the sweeps have given them.
        for (place, change) in solver.medium_changes() {
            let first = self.unknowns[place as usize];
            (0..AXES).for_each(|axis| self.free[first + axis] += change[axis]);
        }
        self.limits.clear();
        for (rank, row) in solver.rows.iter().enumerate().filter(|(_, row)| row.is_in_force()) {
            for lean in edges(row.friction, row.normal, row.slip) {
                edges(row.resistance, row.normal, row.roll)
                    .for_each(|twist| self.add_limit(solver, rank, lean, twist));
            }
        }
        self.matrix.firsts.clear();
        self.matrix.firsts.extend(0..self.free.len());
        for limit in &self.limits {
            for &(unknown, _) in &limit.terms {
                let first = &mut self.matrix.firsts[unknown];
                *first = limit.terms[0].0.min(*first);
            }
        }
        self.matrix.cost()
    }

    fn add_limit(&mut self, solver: &ContactSolver, rank: usize, lean: Angular, twist: Angular) {
        let Row { a, b, normal, least, tangent_speed, slip, carried_rim, roll, .. } =
            solver.rows[rank];
        let least = least + lean.inner(tangent_speed) - lean.norm() * slip.norm()
            + twist.inner(carried_rim)
            - twist.norm() * roll.untwisted(normal).norm();
        let mut limit = Limit { row: rank, lean, twist, least, ..Limit::default() };
        let along = normal + normal.swirl(lean);
        let mut sides = [(a, along, twist - lean), (b, -along, -lean)];
        sides.sort_by_key(|&(place, ..)| self.unknowns[place as usize]);
        for (place, along, round) in sides {
            match self.unknowns[place as usize] {
                FIXED => {
                    limit.least -=
                        along.dot(solver.velocity(place)) + round.inner(solver.rim(place))
                }
                first => {
                    let spins = parts_of(round).filter(|_| solver.inverse_inertia(place) > 0.0);
                    limit.terms.extend((first..).zip(along.to_array().into_iter().chain(spins)));
                }
            }
        }
        self.limits.push(limit);
    }

    /// Puts the answer in the rows' impulses. `speed` is the scale of the speeds in the problem.
    pub fn solve(&mut self, rows: &mut [Row], speed: f64) {
        let (lightest, heaviest) =
            self.masses.iter().fold((f64::INFINITY, 0.0_f64), |(least, most), &mass| {
                (least.min(mass), most.max(mass))
            });
        self.compliance = COMPLIANCE / heaviest;
        self.velocities.clone_from(&self.free);
        for limit in &mut self.limits {
            limit.slack = speed + (limit.of(&self.free) - limit.least).max(0.0);
            limit.impulse = heaviest * speed * speed / limit.slack;
        }
        for _ in 0..MOST_STEPS {
            let gap = self.gap_after(0.0);
            if gap <= SOLVED * lightest * speed * speed {
                break;
            }
            self.factor();
            // The predictor aims at λ s = 0. How far it gets says how far the corrector may aim.
            self.limits.iter_mut().for_each(|limit| limit.centring = 0.0);
            let reach = self.find_step();
            let left = self.gap_after(reach.min(1.0)) / gap;
            for limit in &mut self.limits {
                limit.centring = left * left * left * gap - limit.impulse_step * limit.slack_step;
            }
            let length = (TO_BOUNDARY * self.find_step()).min(1.0);
            self.velocities
                .iter_mut()
                .zip(&self.step)
                .for_each(|(value, step)| *value += length * step);
            for limit in &mut self.limits {
                limit.impulse += length * limit.impulse_step;
                limit.slack += length * limit.slack_step;
            }
        }
        rows.iter_mut().for_each(Row::clear_impulses);
        // In each pair, either λ or s is almost zero. Keep the rows where it is s. A NaN fails this test too.
        for limit in self.limits.iter().filter(|limit| limit.impulse > limit.slack * lightest) {
            rows[limit.row].impulse += limit.impulse;
            rows[limit.row].friction_impulse += limit.impulse * limit.lean;
            rows[limit.row].resistance_impulse += limit.impulse * limit.twist;
        }
    }

    /// The mean of λ s after a step of this length.
    fn gap_after(&self, length: f64) -> f64 {
        let product = |it: &Limit| {
            (it.impulse + length * it.impulse_step) * (it.slack + length * it.slack_step)
        };
        self.limits.iter().map(product).sum::<f64>() / self.limits.len() as f64
    }

    fn factor(&mut self) {
        self.matrix.clear();
        self.masses
            .iter()
            .enumerate()
            .for_each(|(unknown, &mass)| self.matrix.add(unknown, unknown, mass));
        for limit in &mut self.limits {
            limit.stiffness = (limit.slack / limit.impulse + self.compliance).recip();
            limit.lack = limit.least - limit.of(&self.velocities) - self.compliance * limit.impulse;
            for (rank, &(row, factor)) in limit.terms.iter().enumerate() {
                for &(column, other) in &limit.terms[..=rank] {
                    self.matrix.add(row, column, limit.stiffness * factor * other);
                }
            }
        }
        self.matrix.factor();
    }

    /// Finds Newton's step. Returns at what length it would take a λ or an s to zero.
    fn find_step(&mut self) -> f64 {
        let all = self.masses.iter().zip(&self.free).zip(&self.velocities);
        self.step.clear();
        self.step.extend(all.map(|((mass, free), velocity)| mass * (free - velocity)));
        for limit in &mut self.limits {
            limit.impulse_step = limit.stiffness * (limit.lack + limit.centring / limit.impulse);
            for &(unknown, factor) in &limit.terms {
                self.step[unknown] += factor * (limit.impulse + limit.impulse_step);
            }
        }
        self.matrix.solve(&mut self.step);
        let mut steepest: f64 = 0.0;
        for limit in &mut self.limits {
            limit.impulse_step -= limit.stiffness * limit.of(&self.step);
            limit.slack_step =
                (limit.centring - limit.slack * limit.impulse_step) / limit.impulse - limit.slack;
            steepest = steepest
                .max(-limit.impulse_step / limit.impulse)
                .max(-limit.slack_step / limit.slack);
        }
        steepest.recip()
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::DVec2;

    use super::*;
    use crate::testing::Dice;

    /// Balls in a column on a floor, each about to fall at 1.
    fn column(masses: &[f64]) -> ContactSolver {
        let mut solver = ContactSolver::default();
        solver.clear();
        for mass in masses {
            let a = solver.add_ball(DVec2::NEG_Y, mass.recip());
            solver.rows.push(Row { a, b: a - 1, normal: DVec2::Y, ..Row::default() });
        }
        solver
    }

    fn solve_directly(solver: &mut ContactSolver) {
        let mut direct = DirectSolver::default();
        direct.prepare(
            solver,
            (1..solver.places() as u32).map(|place| (place, solver.velocity(place), 0.0)),
        );
        direct.solve(&mut solver.rows, 1.0);
    }

    #[test]
    fn each_ball_of_a_column_bears_the_weight_above_it_by_either_solver() {
        let mut dice = Dice::new(1);
        for (is_direct, ratio) in [(true, 1.0e4_f64), (false, 4.0)] {
            let masses: Vec<f64> = (0..30).map(|_| libm::pow(ratio, dice.0.f64())).collect();
            let mut solver = column(&masses);
            if is_direct {
                solve_directly(&mut solver);
            } else {
                solver.start();
                assert!((0..2000).any(|_| solver.iterate() < 1e-10));
                solver.read_impulses();
            }
            for (rank, row) in solver.rows.iter().enumerate() {
                let weight: f64 = masses[rank..].iter().sum();
                assert!((row.impulse / weight - 1.0).abs() < 1e-5, "{is_direct} {rank}");
            }
        }
    }

    #[test]
    fn friction_holds_a_ball_on_a_slope_only_within_its_cone() {
        for (slope, wanted) in [(0.3, 0.3), (0.8, 0.5)] {
            let mut solver = column(&[2.0]);
            solver.set_velocity(1, DVec2::new(slope, -1.0));
            (solver.rows[0].friction, solver.rows[0].slip) = (0.5, slope - wanted);
            solve_directly(&mut solver);
            let Row { impulse, friction_impulse, .. } = solver.rows[0];
            assert!((impulse - 2.0).abs() < 1e-4 && (friction_impulse - 2.0 * wanted).abs() < 1e-4);
        }
    }
}
