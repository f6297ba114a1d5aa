//! Friction on a ball that one surface supports, seen from the side: it slips, or it grips and rolls.
//!
//! Let s be the ball's speed along the surface and w its rim speed, both relative to the surface. The normal force is N
//! (`press`), the friction is F, and the applied acceleration along the surface is a (`urge`). Then ds/dt = a + F −
//! drag, and k dw/dt = −F − c N, where the drag and the rolling resistance c N each oppose their own motion. While the
//! ball slips, F is μ N against s − w. While it grips, s = w.
//!
//! A ball that cannot spin is treated as one with infinite rolling resistance.

use crate::body::Body;
use crate::contact::WallContact;
use crate::dimension::{Angular, Linear, Rotary, Spatial};
use crate::tolerance::{ACCELERATION_NOISE, DIRECTION_NOISE, STOPPED};

/// The friction law for one leg. Each sign is the direction of a motion, or zero if friction holds that motion still.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traction {
    pub inertia: f64,
    friction: f64,
    resistance: f64,
    pub drag: f64,
    speed_sign: f64,
    rim_sign: f64,
    slip_sign: f64,
    /// The rounding error of a slip speed, and of the wall's own velocity.
    pub noise: f64,
    jitter: f64,
}

/// How a ball moves along a flat surface.
pub(super) struct Slip {
    /// The ball's acceleration along the surface, and for how long that is valid.
    pub gain: Angular,
    pub stops: f64,
    pub at_rest: bool,
}

/// The sign of `motion`. At rest, it is the sign of `force` if that overcomes `friction`, and otherwise zero.
fn sign_of(motion: f64, force: f64, friction: f64) -> f64 {
    if motion != 0.0 {
        motion.signum()
    } else if force.abs() > friction * (1.0 + ACCELERATION_NOISE) {
        force.signum()
    } else {
        0.0
    }
}

impl Traction {
    /// `spin` is the inertia and the rolling resistance of a ball that can spin.
    pub fn new(spin: Option<(f64, f64)>, friction: f64, drag: f64) -> Self {
        let (inertia, resistance) = spin.unwrap_or((0.0, f32::MAX.into()));
        let [speed_sign, rim_sign, slip_sign, noise, jitter] = [0.0; 5];
        Self { inertia, friction, resistance, drag, speed_sign, rim_sign, slip_sign, noise, jitter }
    }

    /// In an island, the contact solver has applied friction already.
    pub fn of(body: &Body, contact: &WallContact) -> Self {
        let spin = body.state.spin.as_deref().filter(|_| !body.is_solved());
        let size = body.flight.path.velocity.abs().element_sum()
            + contact.surface_velocity.abs().element_sum()
            + body.rim().axial().norm();
        let law = Self::new(
            spin.map(|spin| (spin.inertia(), spin.rolling_resistance())),
            if body.is_solved() { 0.0 } else { contact.material.friction },
            body.forces().1,
        );
        Self { noise: DIRECTION_NOISE * size + contact.jitter, jitter: contact.jitter, ..law }
    }

    /// The rim speed of a ball that turns with the wall, and the ball's own. Both are zero if this law does not turn
    /// it.
    pub fn rims(body: &Body, contact: &WallContact) -> (Angular, Angular) {
        let spin = body.state.spin.as_deref().filter(|_| !body.is_solved());
        spin.map_or((Angular::NONE, Angular::NONE), |spin| {
            (contact.turning * spin.leg.radius, spin.leg.rim.axial())
        })
    }

    /// Moves a ball whose slide, roll and `urge` all lie along the unit vector `line`, and sets its spin.
    pub fn along(body: &mut Body, contact: &WallContact, urge: Angular, line: Angular) -> Slip {
        let ((carried, rim), normal) = (Self::rims(body, contact), contact.normal);
        let before =
            normal.cross_with(body.flight.path.velocity - contact.surface_velocity) - carried;
        let (mut motions, urge) =
            ([before, rim - carried].map(|it| it.inner(line)), urge.inner(line));
        let law = Self::of(body, contact).begin((urge, contact.press), &mut motions);
        let rates = law.rates(urge, contact.press);
        body.flight.path.velocity += normal.swirl(line * motions[0] - before);
        if let Some(spin) = body.state.spin.as_mut().filter(|_| law.inertia > 0.0) {
            spin.leg.rim = spin.leg.rim.with_axial(line * motions[1] + carried + rim.twist(normal));
            spin.leg.rate = spin.leg.rate.with_axial(line * rates[1]);
        }
        Slip { gain: line * rates[0], stops: law.lasts(motions, rates), at_rest: law.is_at_rest() }
    }

    /// Chooses the signs, and zeroes any part of `[s, w]` that is only rounding error.
    pub fn begin(self, (urge, press): (f64, f64), [speed, rim]: &mut [f64; 2]) -> Self {
        let mut law = self;
        let [grip, torque] = law.limits(press);
        if grip > 0.0 && (*speed - *rim).abs() <= law.noise + grip * STOPPED {
            *speed = if law.inertia > 0.0 {
                (*speed + law.inertia * *rim) / (1.0 + law.inertia)
            } else {
                0.0
            };
            *rim = *speed;
        }
        let least = |friction: f64| {
            if friction > 0.0 { friction.min(grip + law.drag) * STOPPED + law.jitter } else { 0.0 }
        };
        if *speed == *rim && speed.abs() <= least(torque + law.drag) {
            (*speed, *rim) = (0.0, 0.0);
        }
        for (motion, friction) in [(&mut *speed, law.drag), (&mut *rim, torque)] {
            *motion = if motion.abs() <= least(friction) { 0.0 } else { *motion };
        }
        // On a smooth wall only rolling resistance stops the rim.
        if law.inertia > 0.0 && grip == 0.0 && rim.abs() <= torque * STOPPED {
            *rim = 0.0;
        }
        if *speed == *rim && (law.inertia > 0.0 || torque > 0.0) {
            law.speed_sign = sign_of(*speed, urge, torque + law.drag);
            law.rim_sign = law.speed_sign;
            if law.holds_grip(urge, press) {
                return law;
            }
        }
        law.slip_sign = match (*speed == *rim, law.inertia > 0.0) {
            (false, _) => *speed - *rim,
            (true, true) => -law.needed_friction(urge, press),
            (true, false) => urge,
        }
        .signum();
        law.speed_sign = sign_of(*speed, urge - law.slip_sign * grip, law.drag);
        law.rim_sign =
            if law.inertia > 0.0 { sign_of(*rim, law.slip_sign * grip, torque) } else { 0.0 };
        law
    }

    /// The upper limits of friction and of rolling resistance.
    pub fn limits(&self, press: f64) -> [f64; 2] {
        [self.friction * press.abs(), self.resistance * press.abs()]
    }

    fn needed_friction(&self, urge: f64, press: f64) -> f64 {
        if self.speed_sign == 0.0 {
            return (urge.abs() - self.drag).max(0.0).copysign(-urge);
        }
        -self.inertia * self.rates(urge, press)[0] - self.speed_sign * self.limits(press)[1]
    }

    fn holds_grip(&self, urge: f64, press: f64) -> bool {
        self.needed_friction(urge, press).abs()
            <= self.limits(press)[0] * (1.0 + ACCELERATION_NOISE)
    }

    /// ds/dt and dw/dt.
    pub fn rates(&self, urge: f64, press: f64) -> [f64; 2] {
        let [grip, torque] = self.limits(press);
        let unless_held = |sign: f64, force: f64, friction: f64| {
            if sign == 0.0 { 0.0 } else { force - sign * friction }
        };
        if self.slip_sign == 0.0 {
            return [unless_held(self.speed_sign, urge, torque + self.drag) / (1.0 + self.inertia);
                2];
        }
        let turning = unless_held(self.rim_sign, self.slip_sign * grip, torque);
        [
            unless_held(self.speed_sign, urge - self.slip_sign * grip, self.drag),
            if turning == 0.0 { 0.0 } else { turning / self.inertia },
        ]
    }

    /// Whether the ball is at rest on the surface, and will stay so.
    pub fn is_at_rest(&self) -> bool {
        self.speed_sign == 0.0 && self.rim_sign == 0.0
    }

    /// If the ball loses no energy: its spin energy as a fraction of its linear energy, and how much its rim speed
    /// changes for each unit change of speed.
    pub fn lossless(&self) -> Option<(f64, f64)> {
        if self.speed_sign == 0.0 || self.drag > 0.0 {
            None
        } else if self.slip_sign == 0.0 {
            (self.resistance == 0.0).then_some((self.inertia, 1.0))
        } else {
            (self.friction == 0.0).then_some((0.0, 0.0))
        }
    }

    /// Each motion that a friction opposes, with its sign.
    fn opposed(&self, [speed, rim]: [f64; 2]) -> impl Iterator<Item = f64> {
        let all = [
            (speed - rim, self.slip_sign, self.friction),
            (speed, self.speed_sign, self.drag),
            (rim, self.rim_sign, self.resistance),
        ];
        all.into_iter()
            .filter(|&(_, sign, friction)| sign != 0.0 && friction > 0.0)
            .map(|(motion, sign, _)| motion * sign)
    }

    /// For how long this law is valid under constant forces.
    pub fn lasts(&self, motions: [f64; 2], rates: [f64; 2]) -> f64 {
        let both = self.opposed(motions).zip(self.opposed(rates));
        both.filter(|&(motion, rate)| motion > 0.0 && rate < 0.0)
            .map(|(motion, rate)| -motion / rate)
            .fold(f64::INFINITY, f64::min)
    }

    /// Whether this law is still valid after the forces have changed.
    pub fn holds(&self, urge: f64, press: f64, motions: [f64; 2]) -> bool {
        let [grip, torque] = self.limits(press);
        let is_held = if self.slip_sign == 0.0 {
            self.holds_grip(urge, press)
                && (self.speed_sign != 0.0 || sign_of(0.0, urge, torque + self.drag) == 0.0)
        } else {
            self.speed_sign != 0.0 || sign_of(0.0, urge - self.slip_sign * grip, self.drag) == 0.0
        };
        // A slip that has only just begun may seem to run backwards, because of rounding.
        let allowed = |rank: usize| {
            if rank == 0 && self.slip_sign != 0.0 && self.friction > 0.0 {
                -0.25 * self.noise
            } else {
                0.0
            }
        };
        is_held && self.opposed(motions).enumerate().all(|(rank, motion)| motion >= allowed(rank))
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use super::*;

    /// The rates of a ball that is released on a slope of this gradient, under a normal force of 1.
    fn let_go(law: Traction, gradient: f64) -> [f64; 2] {
        law.begin((gradient, 1.0), &mut [0.0; 2]).rates(gradient, 1.0)
    }

    #[test]
    fn sphere_rolls_down_at_five_sevenths_until_friction_cannot_hold_it() {
        let law = Traction::new(Some((0.4, 0.0)), 0.2, 0.0);
        for (gradient, wanted) in [(0.35, [0.25, 0.25]), (0.9, [0.7, 0.5])] {
            let rates = let_go(law, gradient);
            assert!((rates[0] - wanted[0]).abs() + (rates[1] - wanted[1]).abs() < 1e-12);
        }
    }

    #[test]
    fn block_holds_within_friction_and_drag_and_slides_beyond_them() {
        let law = Traction::new(None, 0.3, 0.1);
        for (gradient, wanted) in [(0.39, 0.0), (-0.39, 0.0), (0.5, 0.1), (-0.9, -0.5)] {
            assert!((let_go(law, gradient)[0] - wanted).abs() < 1e-12, "{gradient}");
        }
    }

    #[test]
    fn skid_ends_when_the_slip_does() {
        let mut motions = [7.0, 0.0];
        let law = Traction::new(Some((0.4, 0.0)), 0.5, 0.0).begin((0.0, 2.0), &mut motions);
        assert!((law.lasts(motions, law.rates(0.0, 2.0)) - 2.0).abs() < 1e-12);
    }
}
