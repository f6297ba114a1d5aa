//! The kernel of a flow: many small steps, with one sweep of the rows in each (Macklin and others, "Small Steps in
//! Physics Simulation", 2019). Stiffness grows as the square of the number of steps, but would grow only linearly with
//! iterations of one long step.
//!
//! Let d be a grain's displacement so far in a slice, and u its displacement after the next small step. A row with the
//! normal n and the gap s moves its ends apart by −min(0, s + n·(u_b − u_a)), each by its share of the inverse mass.
//! Then u becomes 2u − d + a h², which is Verlet integration. Friction corrects a slip along the tangent in the same
//! way, by at most μ times the normal correction.

use crate::dimension::{Angular, Linear, Rotary, Vector};

/// Once in this many small steps, the pile is checked for springing apart.
const RELAX_EVERY: u32 = 4;
/// A pile that springs apart discards this fraction of each compression. Otherwise balls with no restitution would
/// bounce as one block.
pub const FORGOTTEN: f64 = 0.9;

/// `b` must not approach `a`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub normal: Vector,
    pub a: u32,
    pub b: u32,
    pub gap: f64,
    /// Each end's share of the inverse mass.
    pub shares: [f64; 2],
}

/// The data of a row that the sweep does not read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// The reduced mass.
    pub mass: f64,
    /// The widest that the row's gap may become when compression is discarded.
    pub widest: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Grip {
    pub friction: f64,
    /// The slip that friction is holding.
    pub slip: Angular,
    /// Each end's share of the inverse mass divided by its k, or zero if it cannot spin.
    pub turns: [f64; 2],
    /// `1 / (1 + turns[0] + turns[1])`.
    pub give: f64,
}

/// A row that begins open and closes fast enough for a bounce.
#[derive(Clone, Copy, Debug)]
pub struct Strike {
    pub row: u32,
    pub restitution: f64,
    /// The least rebound, as a distance per small step.
    pub least: f64,
    /// The small step in which it bounced.
    pub at: Option<u32>,
}

/// One slice. Its bodies are the grains, followed by one immovable body for each wall row.
#[derive(Debug, Default)]
pub struct SmallSteps {
    /// u, d and a h².
    pub ahead: Vec<Vector>,
    pub done: Vec<Vector>,
    pub gains: Vec<Vector>,
    /// u and d of each rim. `rims` and `grips` are empty if nothing has friction.
    pub rims: Vec<[Angular; 2]>,
    pub rows: Vec<Row>,
    pub loads: Vec<Load>,
    pub grips: Vec<Grip>,
    pub strikes: Vec<Strike>,
}

impl Row {
    /// The row's gap after its ends have moved by the displacements in `ways`.
    #[inline(always)]
    pub fn gap_after(&self, ways: &[Vector]) -> f64 {
        self.gap + self.normal.dot(ways[self.b as usize] - ways[self.a as usize])
    }
}

/// `f64::min`, without the work that it does for a NaN.
#[inline(always)]
pub fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn most(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl SmallSteps {
    /// Leaves the total displacements in `ahead`, and those before the last small step in `done`. The pile is springing
    /// apart if its loaded rows separate by more than `springing` in one small step.
    pub fn run(&mut self, count: u32, springing: f64) {
        for step in 0..count {
            if step > 0 {
                self.go_on();
            }
            if step > 0 && step % RELAX_EVERY == 0 {
                self.relax(springing);
            }
            self.strike(step);
            if self.grips.is_empty() { self.sweep() } else { self.sweep_rough() }
        }
    }

    fn go_on(&mut self) {
        for ((ahead, done), gain) in self.ahead.iter_mut().zip(&mut self.done).zip(&self.gains) {
            (*ahead, *done) = (*ahead + (*ahead - *done) + *gain, *ahead);
        }
        for [ahead, done] in &mut self.rims {
            (*ahead, *done) = (*ahead + (*ahead - *done), *ahead);
        }
    }

    fn relax(&mut self, springing: f64) {
        let (mut power, mut force) = (0.0, 0.0);
        for (row, load) in self.rows.iter().zip(&self.loads) {
            let gap = row.gap_after(&self.done);
            let push = most(-gap, 0.0) * load.mass;
            power += push * (row.gap_after(&self.ahead) - gap);
            force += push;
        }
        if power > springing * force {
            for (row, load) in self.rows.iter_mut().zip(&self.loads) {
                let forgotten = -FORGOTTEN * row.gap_after(&self.done);
                row.gap += most(least(forgotten, load.widest - row.gap), 0.0);
            }
        }
    }

    /// Newton's law of restitution, for the rows that close in this small step.
    fn strike(&mut self, step: u32) {
        for strike in &mut self.strikes {
            let row = &self.rows[strike.row as usize];
            let (before, after) = (row.gap_after(&self.done), row.gap_after(&self.ahead));
            if after < 0.0 && before > 0.0 && (before - after) * strike.restitution > strike.least {
                let push = row.normal * ((after - before) * (1.0 + strike.restitution));
                self.ahead[row.a as usize] += push * row.shares[0];
                self.ahead[row.b as usize] -= push * row.shares[1];
                strike.at = strike.at.or(Some(step));
            }
        }
    }

    #[inline(never)]
    fn sweep(&mut self) {
        let ahead = &mut self.ahead[..];
        for row in &self.rows {
            let (a, b) = (ahead[row.a as usize], ahead[row.b as usize]);
            let push = row.normal * least(row.gap + row.normal.dot(b - a), 0.0);
            ahead[row.a as usize] = a + push * row.shares[0];
            ahead[row.b as usize] = b - push * row.shares[1];
        }
    }

    #[inline(never)]
    fn sweep_rough(&mut self) {
        let (ahead, rims) = (&mut self.ahead[..], &mut self.rims[..]);
        for (row, grip) in self.rows.iter().zip(&mut self.grips) {
            let (first, second) = (row.a as usize, row.b as usize);
            let (a, b) = (ahead[first], ahead[second]);
            let press = least(row.gap + row.normal.dot(b - a), 0.0);
            let slip =
                (grip.slip + row.normal.cross_with(b - a) - rims[first][0] - rims[second][0])
                    .untwisted(row.normal);
            let rub = (slip * grip.give).capped(-press * grip.friction);
            // Slip beyond the friction limit has really slid, so later steps must not correct it.
            grip.slip -= slip - rub * (1.0 + grip.turns[0] + grip.turns[1]);
            let push = row.normal * press + row.normal.swirl(rub);
            (ahead[first], ahead[second]) = (a + push * row.shares[0], b - push * row.shares[1]);
            rims[first][0] += rub * grip.turns[0];
            rims[second][0] += rub * grip.turns[1];
        }
    }

    /// The slip that a row's friction holds at the end.
    pub fn slip(&self, rank: usize) -> Angular {
        let Row { a, b, normal, .. } = self.rows[rank];
        let (a, b) = (a as usize, b as usize);
        self.grips.get(rank).map_or(Angular::NONE, |grip| {
            grip.slip + normal.cross_with(self.ahead[b] - self.ahead[a])
                - (self.rims[a][0] + self.rims[b][0]).untwisted(normal)
        })
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::DVec2;

    use super::*;

    /// Two bodies with these displacements per small step, and a row along x.
    fn pair(ways: [DVec2; 2], gap: f64, shares: [f64; 2]) -> SmallSteps {
        SmallSteps {
            ahead: ways.into(),
            done: vec![DVec2::ZERO; 2],
            gains: vec![DVec2::ZERO; 2],
            rows: vec![Row { normal: DVec2::X, a: 0, b: 1, gap, shares }],
            loads: vec![Load::default()],
            ..SmallSteps::default()
        }
    }

    #[test]
    fn strike_follows_newtons_law_and_a_dead_row_leaves_one_velocity() {
        // Masses of 3 and 1.
        for (restitution, wanted) in [(0.0, [0.75, 0.75]), (0.6, [0.6, 1.2])] {
            let mut steps = pair([DVec2::X, DVec2::ZERO], 4.5, [0.25, 0.75]);
            steps.strikes.push(Strike { row: 0, restitution, least: 0.0, at: None });
            steps.run(16, f64::INFINITY);
            for (body, wanted) in wanted.into_iter().enumerate() {
                assert!(((steps.ahead[body] - steps.done[body]).x - wanted).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn sphere_that_is_pressed_on_a_rough_wall_rolls_at_five_sevenths_of_its_speed() {
        let mut steps = pair([DVec2::ZERO, DVec2::new(-0.1, 7.0)], 0.0, [0.0, 1.0]);
        (steps.gains[1], steps.rims) = (DVec2::X * -0.1, vec![[0.0; 2]; 2]);
        steps.grips.push(Grip { friction: 0.5, slip: 0.0, turns: [0.0, 2.5], give: 1.0 / 3.5 });
        steps.run(64, f64::INFINITY);
        assert!((steps.ahead[1] - steps.done[1]).distance(DVec2::Y * 5.0) < 1e-9);
        assert!((steps.rims[1][0] - steps.rims[1][1] - 5.0).abs() < 1e-9);
    }
}
