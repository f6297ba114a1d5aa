//! The velocities after one ball strikes another.

use crate::precise::Wide;
use crate::vector::{Vector, widen, widen_direction};

/// The velocities of two frictionless balls after they collide. `normal` points from the second ball to the first, as
/// [`ball_ball_impact`](crate::ball_ball_impact) gives it.
///
/// Momentum is conserved. The speed at which the balls approach is reversed and scaled by `restitution`, which counts
/// as 0 if negative. Balls that are not moving closer keep their velocities.
///
/// A ball of infinite mass is not deflected, and a ball of zero mass deflects nothing. Returns `None` if both masses
/// are 0 or both are infinite, if a mass is negative or NaN, or if any other argument or the answer is not finite.
///
/// ```
/// use bevy_math::{Dir2, Vec2, vec2};
/// use carom_math::ball_ball_rebound;
///
/// // A light ball strikes a heavy one at rest, on its right.
/// let after = ball_ball_rebound([vec2(4.0, 0.0), Vec2::ZERO], [1.0, 3.0], Dir2::NEG_X, 1.0);
/// assert_eq!(after, Some([vec2(-2.0, 0.0), vec2(2.0, 0.0)]));
/// ```
#[must_use]
pub fn ball_ball_rebound<V: Vector>(
    velocities: [V; 2],
    masses: [f32; 2],
    normal: V::Direction,
    restitution: f32,
) -> Option<[V; 2]> {
    let (first, second) = (velocities[0].widen()?, velocities[1].widen()?);
    let [first_share, second_share] = shares(masses)?;
    let normal = widen_direction::<V>(normal)?;
    let closing = (second - first).dot(normal).max(0.0);
    let change = normal * ((1.0 + widen(restitution)?.max(0.0)) * closing);
    Some([V::narrow(first + change * first_share)?, V::narrow(second - change * second_share)?])
}

/// Each ball's part of the change in relative velocity.
fn shares(masses: [f32; 2]) -> Option<[f64; 2]> {
    // `abs` is for −0.0, which would turn the ratio to minus infinity.
    let [first, second] = masses.map(|mass| f64::from(mass).abs());
    // Using the ratio allows one mass to be 0 or infinite. If both are 0, or both infinite, the ratio is NaN.
    let ratio = first / second;
    (masses.iter().all(|&mass| mass >= 0.0) && !ratio.is_nan())
        .then(|| [1.0 / (1.0 + ratio), 1.0 / (1.0 + ratio.recip())])
}
