//! A motion m under a constant push and dry friction: dm/dt = push − resistance m̂.
//!
//! The path is a parabola while m keeps its direction. Otherwise it is split into short legs. Each leg uses the
//! direction at its midpoint, which makes the error second order.

use crate::dimension::{Linear, Rotary, Vector};
use crate::tolerance::DIRECTION_NOISE;

/// A slip or a speed counts as zero if friction would stop it within this many seconds.
pub const ENDED: f64 = 1.0e-5;
/// Friction keeps one direction until the motion that it opposes has turned by this many radians.
const MOST_TURN: f64 = 0.02;
/// Friction's direction is also updated when a turning motion has shrunk by this fraction.
const MOST_LOSS: f64 = 0.2;

/// The friction to subtract from `push` over a leg of at most `horizon`, and for how long that value is valid.
#[inline]
pub fn oppose(motion: Vector, push: Vector, resistance: f64, horizon: f64) -> (Vector, f64) {
    if motion == Vector::ZERO || resistance <= 0.0 {
        return (push.clamp_length_max(resistance), f64::INFINITY);
    }
    let friction = motion.normalize() * resistance;
    let lasts = steady_time(motion, push - friction);
    if push == Vector::ZERO {
        return (friction, lasts);
    }
    let middle = motion + (push - friction) * (0.5 * lasts.min(horizon).min(f32::MAX.into()));
    (middle.try_normalize().map_or(friction, |way| way * resistance), lasts)
}

/// For how long a vector that changes at this rate keeps nearly the same direction. If it shrinks straight to zero, the
/// time that this takes.
#[inline]
fn steady_time(vector: Vector, rate: Vector) -> f64 {
    let (squared, shrinking, turning) =
        (vector.length_squared(), -vector.dot(rate), vector.cross_with(rate).norm());
    let stops = if shrinking > 0.0 { squared / shrinking } else { f64::INFINITY };
    if turning <= DIRECTION_NOISE * shrinking.abs() {
        stops
    } else {
        (MOST_TURN * squared / turning).min(MOST_LOSS * stops)
    }
}
