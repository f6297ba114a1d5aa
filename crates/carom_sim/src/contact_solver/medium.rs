//! The rows by which a medium acts on one ball. Each is a bounded change of velocity, since the medium's forces are
//! accelerations.
//!
//! Let u be the velocity over the floor, and r the velocity at which the ball's spin would roll it. A cloth's grip
//! opposes the slip u − r, and drag opposes the mean (u + k r) / (1 + k). Grip does not change the mean, and drag does
//! not change the slip, so neither disturbs the other. Off a cloth, k is zero.

use super::Unknown;
use crate::dimension::{Angular, Linear, Rotary, Vector};

/// Dry friction on a vector.
#[derive(Clone, Copy, Debug, Default)]
pub struct Friction {
    most: f64,
    /// Added to the motion that friction opposes. Setting it to that motion's initial value gives the midpoint rule.
    lead: Vector,
    change: Unknown<Vector>,
}

impl Friction {
    pub fn new(most: f64, lead: Vector) -> Self {
        Self { most, lead, change: Unknown::default() }
    }

    /// Opposes `motion`, which changes by `gain` times any change of velocity. Returns the change of velocity.
    #[inline]
    fn oppose(&mut self, motion: Vector, gain: f64) -> Vector {
        let wanted = self.change.value - (motion + self.lead) / gain;
        self.change.settle(wanted.clamp_length_max(self.most))
    }
}

/// The floor under a ball.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloorRow {
    pub place: u32,
    pub velocity: Vector,
    pub drag: Friction,
    pub grip: Friction,
    /// Friction on the rim speed about z, which is stored in x.
    pub brake: Friction,
    /// k, and r as the solve begins.
    pub inertia: f64,
    pub roll: Vector,
}

impl FloorRow {
    /// r, as the solve has it so far.
    pub(super) fn roll(&self) -> Vector {
        if self.inertia == 0.0 {
            return Vector::ZERO;
        }
        self.roll + self.drag.change.value - self.grip.change.value / self.inertia
    }

    pub(super) fn change(&self) -> Vector {
        self.drag.change.value + self.grip.change.value
    }

    pub(super) fn rim_change(&self) -> Angular {
        self.brake.change.value.angle()
    }

    /// Begins a solve with this share of the changes so far.
    pub(super) fn restart(&mut self, share: f64) {
        for friction in [&mut self.drag, &mut self.grip, &mut self.brake] {
            friction.change = Unknown::guess(friction.change.value * share);
        }
    }

    /// Returns the size of what it changed in the ball's motion.
    #[inline]
    pub(super) fn sweep(&mut self, velocity: &mut Vector, rim: &mut Angular, beta: f64) -> f64 {
        self.drag.change.extrapolate(beta);
        self.grip.change.extrapolate(beta);
        let (inertia, mut gripped, mut braked) = (self.inertia, Vector::ZERO, Angular::NONE);
        if inertia > 0.0 {
            self.brake.change.extrapolate(beta);
            braked = self.brake.oppose(rim.track(), 1.0).angle();
            *rim += braked;
            let slip = *velocity - self.velocity - self.roll();
            gripped = self.grip.oppose(slip, 1.0 + inertia.recip());
        }
        let mean = (*velocity + gripped - self.velocity + self.roll() * inertia) / (1.0 + inertia);
        let dragged = self.drag.oppose(mean, 1.0);
        *velocity += gripped + dragged;
        (gripped.length_squared() + dragged.length_squared() + (braked * inertia).inner(braked))
            .sqrt()
    }
}

/// The edge of a zone, beyond which the acceleration would push a ball back. It acts as a wall with a limited force.
/// This is implicit Euler for a discontinuous force, so it never adds energy.
#[derive(Clone, Copy, Debug)]
pub struct EdgeRow {
    pub(super) place: u32,
    normal: Vector,
    least: f64,
    most: f64,
    change: Unknown<f64>,
}

impl EdgeRow {
    /// Keeps the ball's speed along `normal` at `least` or more, with a change of velocity of at most `most`.
    pub fn new(place: u32, normal: Vector, least: f64, most: f64) -> Self {
        Self { place, normal, least, most, change: Unknown::default() }
    }

    pub(super) fn change(&self) -> Vector {
        self.normal * self.change.value
    }

    pub(super) fn restart(&mut self, share: f64) {
        self.change = Unknown::guess(self.change.value * share);
    }

    #[inline]
    pub(super) fn sweep(&mut self, velocity: &mut Vector, beta: f64) -> f64 {
        let (lack, most) = (self.least - velocity.dot(self.normal), self.most);
        let change = self.change.advance(beta, |it| (it + lack).clamp(0.0, most));
        *velocity += self.normal * change;
        change.abs()
    }
}

/// A speed rule: a force against the velocity that is just large enough to hold the speed.
#[derive(Clone, Copy, Debug)]
pub struct SpeedRow {
    pub(super) place: u32,
    pub(super) speed: f64,
    /// The greatest change that the rule may make, so that a wall can still push the ball faster.
    pub(super) most: f64,
    change: Unknown<Vector>,
}

impl SpeedRow {
    pub fn new(place: u32, speed: f64) -> Self {
        Self { place, speed, most: 0.0, change: Unknown::default() }
    }

    pub(super) fn added(&self) -> Vector {
        self.change.value
    }

    pub(super) fn restart(&mut self, share: f64) {
        self.change = Unknown::guess(self.change.value * share);
    }

    #[inline]
    pub(super) fn sweep(&mut self, velocity: &mut Vector, beta: f64) -> f64 {
        let (speed, most, own) = (self.speed, self.most, *velocity);
        let change = self.change.advance(beta, |change| {
            let free = own - change;
            (free.clamp_length_max(speed) - free).clamp_length_max(most)
        });
        *velocity += change;
        change.length()
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use super::super::{ContactSolver, Row};
    use bevy_math::DVec2;

    use super::*;

    fn solved(mut solver: ContactSolver) -> ContactSolver {
        solver.start();
        assert!((0..500).any(|_| solver.iterate() < 1e-12));
        solver
    }

    fn with_balls(velocities: &[DVec2]) -> ContactSolver {
        let mut solver = ContactSolver::default();
        solver.clear();
        velocities.iter().for_each(|&velocity| _ = solver.add_ball(velocity, 1.0));
        solver
    }

    #[test]
    fn drag_slows_a_pressed_pair_though_it_would_oppose_each_alone_the_other_way() {
        let mut solver = with_balls(&[DVec2::X * 7.0, DVec2::X * -3.0]);
        solver.rows.push(Row { a: 2, b: 1, normal: DVec2::X, ..Row::default() });
        let drag = Friction::new(0.5, DVec2::ZERO);
        solver.floors.extend([1, 2].map(|place| FloorRow { place, drag, ..FloorRow::default() }));
        assert!(solved(solver).velocity(2).distance(DVec2::X * 1.5) < 1e-9);
    }

    #[test]
    fn cloth_brings_a_skidding_sphere_to_roll_at_five_sevenths_of_its_speed() {
        let mut solver = with_balls(&[DVec2::new(7.0, 14.0)]);
        let grip = Friction::new(99.0, DVec2::ZERO);
        solver.floors.push(FloorRow { place: 1, grip, inertia: 0.4, ..FloorRow::default() });
        let solver = solved(solver);
        assert!(solver.velocity(1).distance(DVec2::new(5.0, 10.0)) < 1e-9);
        assert!(solver.roll(1).unwrap().distance(DVec2::new(5.0, 10.0)) < 1e-9);
    }

    #[test]
    fn edge_stops_a_slow_ball_and_only_slows_a_fast_one() {
        for (speed, wanted) in [(-1.0, 0.0), (-5.0, -3.0), (4.0, 4.0)] {
            let mut solver = with_balls(&[DVec2::Y * speed]);
            solver.edges.push(EdgeRow::new(1, DVec2::Y, 0.0, 2.0));
            assert!((solved(solver).velocity(1).y - wanted).abs() < 1e-9);
        }
    }
}
