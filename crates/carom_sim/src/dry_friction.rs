//! A motion m that a steady push drives and a dry friction opposes: dm/dt = push − resistance m̂.
//!
//! That is a parabola while m keeps its direction. Otherwise it goes in short legs, each with the
//! direction that it has half way, which makes the error of second order.

use crate::dimension::{Linear, Rotary, Vector};
use crate::tolerance::DIRECTION_NOISE;

/// A slip or a speed that friction would end in this many seconds has ended.
pub const ENDED: f64 = 1.0e-5;
/// Friction keeps one direction while what it opposes turns by this many radians,
const MOST_TURN: f64 = 0.02;
/// or shrinks by this share.
const MOST_LOSS: f64 = 0.2;

/// What friction takes from the push over a leg of at most `horizon`, and for how long that holds.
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

/// For how long a vector that changes at this rate keeps its direction, near enough, or until it
/// falls straight to nothing.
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
