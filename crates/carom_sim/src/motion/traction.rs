//! A ball that one surface holds, seen from the side: it slips, or it grips and rolls.
//!
//! Let s be its speed along the surface and w that of its rim, both as the surface sees them. The
//! surface presses it with N and rubs it with F, and it has an urge a along the surface:
//! ds/dt = a + F − drag, and k dw/dt = −F − c N, where the drag and the rolling resistance c N each
//! oppose their own motion. While it slips, F is μ N against s − w. While it grips, s = w.
//!
//! A ball that cannot spin is one whose rolling resistance has no end.

use crate::body::{Body, Spin};
use crate::contact::WallContact;
use crate::tolerance::{ACCELERATION_NOISE, DIRECTION_NOISE, STOPPED};

/// The law of one leg. Each sign is that of a motion, or zero if friction holds it at nothing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traction {
    pub inertia: f64,
    friction: f64,
    resistance: f64,
    drag: f64,
    speed_sign: f64,
    rim_sign: f64,
    slip_sign: f64,
    noise: f64,
}

/// The sign of a motion, or else of what sets it off against this much friction.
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
    /// Whether a ball on this surface needs more than the law of a block that slides.
    #[inline]
    pub fn applies(body: &Body, contact: &WallContact) -> bool {
        (body.state.spin.is_some() || contact.is_belt) && !body.is_solved()
    }

    /// Chooses the law, and puts to nothing what is only rounding in `[s, w]`.
    pub fn begin(
        body: &Body,
        contact: &WallContact,
        (urge, press): (f64, f64),
        [speed, rim]: &mut [f64; 2],
    ) -> Self {
        let spin = body.state.spin.as_deref();
        let rolling = |spin: &Spin| {
            if spin.properties.cloth.is_some() { 0.0 } else { spin.properties.rolling_resistance }
        };
        let size = body.flight.path.velocity.abs().element_sum()
            + contact.surface_velocity.abs().element_sum()
            + rim.abs();
        let mut law = Self {
            inertia: spin.map_or(0.0, |spin| spin.inertia()),
            friction: contact.material.friction,
            resistance: spin.map_or(f32::MAX, rolling).into(),
            drag: body.forces().1,
            speed_sign: 0.0,
            rim_sign: 0.0,
            slip_sign: 0.0,
            noise: DIRECTION_NOISE * size + contact.jitter,
        };
        let [grip, torque] = law.limits(press);
        if grip > 0.0 && (*speed - *rim).abs() <= law.noise + grip * STOPPED {
            *speed = if spin.is_some() {
                (*speed + law.inertia * *rim) / (1.0 + law.inertia)
            } else {
                0.0
            };
            *rim = *speed;
        }
        let least = |friction: f64| {
            if friction > 0.0 {
                friction.min(grip + law.drag) * STOPPED + contact.jitter
            } else {
                0.0
            }
        };
        if *speed == *rim && speed.abs() <= least(torque + law.drag) {
            (*speed, *rim) = (0.0, 0.0);
        }
        for (motion, friction) in [(&mut *speed, law.drag), (&mut *rim, torque)] {
            *motion = if motion.abs() <= least(friction) { 0.0 } else { *motion };
        }
        // On a smooth wall only rolling resistance stops the rim.
        if spin.is_some() && grip == 0.0 && rim.abs() <= torque * STOPPED {
            *rim = 0.0;
        }
        if *speed == *rim {
            law.speed_sign = sign_of(*speed, urge, torque + law.drag);
            law.rim_sign = law.speed_sign;
            if law.holds_grip(urge, press) {
                return law;
            }
        }
        law.slip_sign =
            if *speed == *rim { -law.needed_friction(urge, press) } else { *speed - *rim }.signum();
        law.speed_sign = sign_of(*speed, urge - law.slip_sign * grip, law.drag);
        law.rim_sign = sign_of(*rim, law.slip_sign * grip, torque);
        law
    }

    /// The most friction and rolling resistance.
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

    /// Whether it lies still on the surface, and will.
    pub fn is_at_rest(&self) -> bool {
        self.speed_sign == 0.0 && self.rim_sign == 0.0
    }

    /// Whether it rolls and loses no energy.
    pub fn is_lossless(&self) -> bool {
        self.slip_sign == 0.0
            && self.speed_sign != 0.0
            && self.drag == 0.0
            && self.resistance == 0.0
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

    /// For how long it holds under steady forces.
    pub fn lasts(&self, motions: [f64; 2], rates: [f64; 2]) -> f64 {
        let both = self.opposed(motions).zip(self.opposed(rates));
        both.filter(|&(motion, rate)| motion > 0.0 && rate < 0.0)
            .map(|(motion, rate)| -motion / rate)
            .fold(f64::INFINITY, f64::min)
    }

    /// Whether it still holds, as the forces change.
    pub fn holds(&self, urge: f64, press: f64, motions: [f64; 2]) -> bool {
        let [grip, torque] = self.limits(press);
        let is_held = if self.slip_sign == 0.0 {
            self.holds_grip(urge, press)
                && (self.speed_sign != 0.0 || sign_of(0.0, urge, torque + self.drag) == 0.0)
        } else {
            self.speed_sign != 0.0 || sign_of(0.0, urge - self.slip_sign * grip, self.drag) == 0.0
        };
        // A slip that has only just begun may seem to run backwards by a rounding.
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

/// How a ball that two surfaces hold is pressed on each, given the friction of those that it slips
/// on: a + Σ Nᵢ (nᵢ − μᵢ sign(slipᵢ) tᵢ) = 0. `None` if that friction locks it.
fn presses_in_wedge(body: &Body, pair: &[WallContact; 2]) -> Option<[f64; 2]> {
    let [first, second] =
        pair.map(|it| it.normal - it.normal.perp() * (it.material.friction * slip_sign(body, &it)));
    let (sine, urge) = (first.perp_dot(second), -body.forces().0);
    (sine * pair[0].normal.perp_dot(pair[1].normal) > 0.0)
        .then(|| [urge.perp_dot(second) / sine, first.perp_dot(urge) / sine])
}

fn slip_sign(body: &Body, contact: &WallContact) -> f64 {
    let noise = DIRECTION_NOISE * contact.surface_velocity.abs().element_sum() + contact.jitter;
    let slip = contact.slip(body);
    if slip.abs() > noise + contact.press.abs() * STOPPED { slip.signum() } else { 0.0 }
}

/// The one of two surfaces up which spin or a belt drives a ball, if it leaves the other.
pub(super) fn driven_up(body: &Body, pair: &[WallContact; 2]) -> Option<usize> {
    if !pair.iter().any(|contact| Traction::applies(body, contact)) {
        return None;
    }
    match presses_in_wedge(body, pair)? {
        [first, second] if first < 0.0 && second > 0.0 => Some(1),
        [first, second] if second < 0.0 && first > 0.0 => Some(0),
        _ => None,
    }
}

/// Lets two surfaces that hold a ball brake its spin. Returns for how long that holds.
pub(super) fn brake_in_wedge(body: &mut Body, pair: &[WallContact; 2]) -> f64 {
    let (Some(spin), false) = (body.state.spin.as_deref(), body.is_solved()) else {
        return f64::INFINITY;
    };
    let (inertia, rim) = (spin.inertia(), body.rim());
    let rolling = if spin.properties.cloth.is_some() {
        0.0
    } else {
        f64::from(spin.properties.rolling_resistance)
    };
    let (signs, slips) = (pair.map(|it| slip_sign(body, &it)), pair.map(|it| it.slip(body)));
    let presses = presses_in_wedge(body, pair).map(|both| both.map(|press| press.max(0.0)));
    let Some(presses) = presses.filter(|_| signs != [0.0; 2]) else {
        body.set_rim(rim.with_z(rim.z + 0.5 * (slips[0] + slips[1])));
        return f64::INFINITY;
    };
    let frictions = [0, 1].map(|rank| (pair[rank].material.friction + rolling) * presses[rank]);
    let driving = frictions[0] * signs[0] + frictions[1] * signs[1];
    let holding: f64 = (0..2).filter(|&rank| signs[rank] == 0.0).map(|rank| frictions[rank]).sum();
    let rate = (driving.abs() - holding).max(0.0).copysign(driving) / inertia;
    body.scratch.at_rest = false;
    if let Some(spin) = &mut body.state.spin {
        spin.leg.rate.z = rate;
    }
    let ends = (0..2).filter(|&rank| signs[rank] * rate > 0.0).map(|rank| slips[rank] / rate);
    ends.fold(f64::INFINITY, f64::min)
}
