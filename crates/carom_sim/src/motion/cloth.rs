//! The legs of a ball on a cloth.

use bevy_math::{DVec2, DVec3};

use crate::body::{Body, Phase, steady_time};
use crate::geometry::Parabola;

/// Beside a wall friction keeps its first direction, and not its mean, so legs are this much shorter.
const HELD: f64 = 0.25;

/// The leg of a ball that touches nothing else, how its roll changes, and for how long.
#[inline]
pub fn leg(body: &Body, phase: &Phase, remaining: f64) -> (Parabola, DVec2, f64) {
    let rates = phase.rates(remaining);
    (
        Parabola::new(body.flight.path.position, phase.velocity, rates.acceleration),
        rates.roll,
        rates.lasts,
    )
}

/// Sets the spin that goes with a leg.
#[inline]
pub fn turn(body: &mut Body, phase: &Phase, roll_rate: DVec2) {
    let Some(spin) = &mut body.state.spin else { return };
    spin.leg.set_roll(if phase.rolls { body.flight.path.velocity } else { phase.roll });
    (spin.leg.rate, spin.leg.rolls) = (roll_rate.perp().extend(spin.leg.rate.z), phase.rolls);
    body.scratch.at_rest &= spin.leg.rim == DVec3::ZERO && roll_rate == DVec2::ZERO;
}

/// Sets the spin of a ball that a wall has given its leg. Returns for how long that holds.
pub fn turn_held(body: &mut Body, phase: &Phase) -> f64 {
    let acceleration = body.flight.path.acceleration;
    if phase.rolls {
        turn(body, phase, acceleration);
        return f64::INFINITY;
    }
    let roll_rate = phase.rates(0.0).roll;
    turn(body, phase, roll_rate);
    let (slip, rate) = (body.flight.path.velocity - phase.roll, acceleration - roll_rate);
    let lasts = steady_time(slip, rate);
    let runs_out = (slip + rate * lasts).length() <= HELD * slip.length();
    if runs_out { lasts } else { HELD * lasts }
}
