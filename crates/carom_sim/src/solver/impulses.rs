//! The impulses of one round of a simultaneous impact.
//!
//! With J the constraints' normals, M the masses and c the closing speeds, the impulses p that stop
//! every approach solve the complementarity problem 0 ≤ p ⊥ J M⁻¹ Jᵀ p − c ≥ 0. Projected
//! Gauss-Seidel finds them (Catto, "Iterative Dynamics with Temporal Coherence", 2005).

use crate::body::Body;
use crate::budget::Work;
use crate::contact::Constraint;
use crate::dimension::Vector;

/// The most solver iterations in one round.
const PASSES: u32 = 128;
/// The solver stops when no impulse changes a speed by more than this share of the fastest approach.
const SOLVED: f64 = 1.0e-10;

/// A constraint that takes part in a round. Its balls have been advanced to the current time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub constraint: Constraint,
    pub impulse: f64,
    /// The closing speed and the two velocities as the round began.
    closing: f64,
    pub before: [Vector; 2],
}

impl Row {
    #[inline]
    pub fn new(constraint: Constraint, bodies: &[Body], now: f64) -> Self {
        let (closing, before) =
            (constraint.closing(bodies, now), constraint.velocities(bodies, now));
        Self { constraint, impulse: 0.0, closing, before }
    }

    #[inline]
    fn apply(&self, bodies: &mut [Body], impulse: f64) {
        let Constraint { a, b, normal, .. } = self.constraint;
        for (ball, impulse) in [(a, impulse), (b, -impulse)] {
            if let Some(body) = bodies.get_mut(ball as usize) {
                body.flight.path.velocity += normal * (impulse * body.inverse_mass());
            }
        }
    }
}

/// Finds and applies the impulses that stop every row from closing.
pub(super) fn stop_approaches(rows: &mut [Row], bodies: &mut [Body], now: f64, work: &mut Work) {
    let fastest = rows.iter().fold(0.0, |most: f64, row| most.max(row.closing));
    for _ in 0..PASSES {
        let mut largest: f64 = 0.0;
        for row in rows.iter_mut() {
            let inverse_mass = row.constraint.inverse_mass(bodies);
            let more = (row.constraint.closing(bodies, now) / inverse_mass).max(-row.impulse);
            row.impulse += more;
            row.apply(bodies, more);
            largest = largest.max(more.abs() * inverse_mass);
        }
        work.spend(rows.len());
        if rows.len() == 1 || largest <= SOLVED * fastest || work.is_spent() {
            break;
        }
    }
}

/// Applies restitution. Impulses p remove the energy ½ Σ p (c + c'), where c' is the closing speed after them. The
/// rebound is scaled from that energy, so a solve that did not converge adds no energy.
pub(super) fn give_back(rows: &mut [Row], bodies: &mut [Body], now: f64) {
    let mut scale = 1.0;
    let mut most = f64::INFINITY;
    if rows.len() > 1 {
        let taken = |bodies: &[Body], impulse: &dyn Fn(&Row) -> f64| -> [f64; 2] {
            rows.iter().fold([0.0; 2], |[before, after], row| {
                [
                    before + impulse(row) * row.closing,
                    after + impulse(row) * row.constraint.closing(bodies, now),
                ]
            })
        };
        let [before, after] = taken(bodies, &|row| row.impulse);
        scale = if before > after { (before / (before - after)).clamp(0.0, 2.0) } else { 0.0 };
        let restitutions = rows.iter().map(|row| row.constraint.material.restitution);
        let (least, liveliest) = restitutions
            .fold((most, 0.0_f64), |(least, most), next| (least.min(next), most.max(next)));
        // Unequal restitutions can add energy. In that case use the lowest restitution for all rows.
        if least < liveliest && liveliest <= 1.0 {
            let trial =
                |row: &Row| row.impulse * (row.constraint.material.normal_impulse(scale) - 1.0);
            rows.iter().for_each(|row| row.apply(bodies, trial(row)));
            let [before, after] = taken(bodies, &|row| row.impulse + trial(row));
            rows.iter().for_each(|row| row.apply(bodies, -trial(row)));
            most = if before + after < 0.0 { least } else { most };
        }
    }
    for row in rows {
        let total =
            row.constraint.material.no_livelier_than(most).normal_impulse(row.impulse * scale);
        row.apply(bodies, total - row.impulse);
        row.impulse = total;
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::Vec2;

    use bevy_math::DVec2;

    use super::*;
    use crate::geometry::direction;
    use crate::testing::{Dice, body};

    fn solve(bodies: &mut [Body], touches: &[([u32; 2], DVec2)]) {
        let row =
            |&(slots, normal)| Row::new(Constraint::between(bodies, slots, normal), bodies, 0.0);
        let mut rows: Vec<Row> = touches.iter().map(row).collect();
        stop_approaches(&mut rows, bodies, 0.0, &mut Work::new(1 << 16, 1, 1));
        give_back(&mut rows, bodies, 0.0);
    }

    #[test]
    fn ball_that_strikes_two_at_once_comes_back_at_a_fifth_of_its_speed() {
        let mut bodies =
            [Vec2::X, Vec2::ZERO, Vec2::ZERO].map(|velocity| body(0, Vec2::ZERO, velocity));
        let sides = [1.0, -1.0].map(|side| direction(side * core::f64::consts::FRAC_PI_6));
        solve(&mut bodies, &[([1, 0], sides[0]), ([2, 0], sides[1])]);
        // Momentum, energy and symmetry leave one answer.
        let wanted =
            [DVec2::X * -0.2, sides[0] * 0.4 * 3_f64.sqrt(), sides[1] * 0.4 * 3_f64.sqrt()];
        for (body, wanted) in bodies.iter().zip(wanted) {
            assert!(body.flight.path.velocity.distance(wanted) < 1e-9);
        }
    }

    #[test]
    fn round_keeps_momentum_and_gains_no_energy_at_any_masses_and_restitutions() {
        let mut dice = Dice::new(1);
        let totals = |bodies: &[Body]| {
            bodies.iter().fold((DVec2::ZERO, 0.0), |(momentum, energy), body| {
                let (mass, velocity) = (f64::from(body.properties.mass), body.flight.path.velocity);
                (momentum + velocity * mass, energy + mass * velocity.length_squared())
            })
        };
        for _ in 0..2000 {
            let mut bodies: Vec<Body> =
                (0..5).map(|key| body(key, Vec2::ZERO, dice.point(1.0).as_vec2())).collect();
            for body in &mut bodies {
                (body.properties.mass, body.properties.restitution) =
                    (libm::exp(dice.range(0.0, 7.0)) as f32, dice.0.f32());
            }
            let touches: Vec<_> = (1..5)
                .map(|ball| {
                    let (slots, normal) = ([ball, dice.0.u32(..ball)], dice.direction());
                    (
                        slots,
                        normal
                            * Constraint::between(&bodies, slots, normal)
                                .closing(&bodies, 0.0)
                                .signum(),
                    )
                })
                .collect();
            let before = totals(&bodies);
            solve(&mut bodies, &touches);
            let after = totals(&bodies);
            assert!(after.0.distance(before.0) < 1e-9 && after.1 <= before.1 * (1.0 + 1e-12));
        }
    }
}
