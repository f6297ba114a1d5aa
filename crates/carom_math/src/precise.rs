//! The `f64` kernels that `carom_sim` shares. Not part of the stable API.
//!
//! They do not check their input. Any value that was converted from a finite `f32` is safe, since its fourth power
//! still fits in `f64`.

use bevy_math::{DVec2, DVec3};
use core::ops::{Add, Div, IndexMut, Mul, Neg, Sub};

pub use crate::polynomial::{Polynomial, falling_root};

/// [`DVec2`] or [`DVec3`].
pub trait Wide:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + IndexMut<usize, Output = f64>
{
    /// The number of components.
    const AXES: usize;
    /// The zero vector.
    const ZERO: Self;

    /// The dot product.
    fn dot(self, other: Self) -> f64;

    /// The squared length of the cross product.
    fn cross_squared(self, other: Self) -> f64;

    /// The length.
    #[inline]
    fn length(self) -> f64 {
        libm::sqrt(self.dot(self))
    }
}

impl Wide for DVec2 {
    const AXES: usize = 2;
    const ZERO: Self = Self::ZERO;

    #[inline]
    fn dot(self, other: Self) -> f64 {
        Self::dot(self, other)
    }

    #[inline]
    fn cross_squared(self, other: Self) -> f64 {
        let cross = self.perp_dot(other);
        cross * cross
    }
}

impl Wide for DVec3 {
    const AXES: usize = 3;
    const ZERO: Self = Self::ZERO;

    #[inline]
    fn dot(self, other: Self) -> f64 {
        Self::dot(self, other)
    }

    #[inline]
    fn cross_squared(self, other: Self) -> f64 {
        self.cross(other).length_squared()
    }
}

/// The real roots of `a t² + b t + c`, ascending. A linear equation gives its root twice, and a constant gives `None`.
///
/// ```
/// # use carom_math::precise::quadratic_roots;
/// assert_eq!(quadratic_roots(1.0, -5.0, 6.0), Some((2.0, 3.0)));
/// assert_eq!(quadratic_roots(0.0, 2.0, -8.0), Some((4.0, 4.0)));
/// ```
#[inline]
#[must_use]
pub fn quadratic_roots(a: f64, b: f64, c: f64) -> Option<(f64, f64)> {
    if a == 0.0 {
        return (b != 0.0).then(|| (-c / b, -c / b));
    }
    // Adding terms of the same sign avoids cancellation. The other root comes from the product of the roots, c / a.
    let q = -0.5 * (b + real_sqrt(b * b - 4.0 * a * c)?.copysign(b));
    if q == 0.0 {
        return Some((0.0, 0.0));
    }
    let (one, other) = (q / a, c / q);
    Some((one.min(other), one.max(other)))
}

/// The fraction of the way from `a` to `b`, in `0..=1`, at which the segment is closest to `point`. 0 if `a == b`.
///
/// ```
/// # use {bevy_math::{DVec2, dvec2}, carom_math::precise::closest_fraction};
/// assert_eq!(closest_fraction(dvec2(1.0, 7.0), DVec2::ZERO, dvec2(4.0, 0.0)), 0.25);
/// ```
#[inline]
#[must_use]
pub fn closest_fraction<W: Wide>(point: W, a: W, b: W) -> f64 {
    let along = b - a;
    let projection = (point - a).dot(along);
    let length_squared = along.dot(along);
    if projection <= 0.0 {
        0.0
    } else if projection >= length_squared {
        1.0
    } else {
        projection / length_squared
    }
}

/// The least `t >= 0` at which `|offset + velocity t| <= reach`, if that distance is shrinking now.
///
/// If the distance is shrinking and already within `reach`, the time is 0. An exact graze counts.
///
/// ```
/// # use {bevy_math::dvec2, carom_math::precise::first_touch};
/// assert_eq!(first_touch(dvec2(10.0, 3.0), dvec2(-2.0, 0.0), 5.0), Some(3.0));
/// ```
#[inline]
#[must_use]
pub fn first_touch<W: Wide>(offset: W, velocity: W, reach: f64) -> Option<f64> {
    let closing = Some(-offset.dot(velocity)).filter(|&closing| closing > 0.0)?;
    let gap = offset.dot(offset) - reach * reach;
    if gap <= 0.0 {
        return Some(0.0);
    }
    // The discriminant is speed² (reach² − miss²). The textbook b² − 4ac loses a small reach beside a long offset.
    let swept = velocity * reach;
    let root = real_sqrt(swept.dot(swept) - offset.cross_squared(velocity))?;
    Some(gap / (closing + root))
}

/// The least `t >= 0` with `|offset + velocity t| = speed t`.
///
/// ```
/// # use {bevy_math::dvec2, carom_math::precise::earliest_meeting};
/// assert_eq!(earliest_meeting(dvec2(8.0, 0.0), dvec2(0.0, 3.0), 5.0), Some(2.0));
/// ```
#[inline]
#[must_use]
pub fn earliest_meeting<W: Wide>(offset: W, velocity: W, speed: f64) -> Option<f64> {
    let range_squared = offset.dot(offset);
    if range_squared == 0.0 {
        return Some(0.0);
    }
    let closing = -offset.dot(velocity);
    let advantage = speed * speed - velocity.dot(velocity);
    // Two forms of the same discriminant. Each is used where it has the least cancellation.
    let root = real_sqrt(if advantage >= 0.0 {
        closing * closing + advantage * range_squared
    } else {
        let swept = offset * speed;
        swept.dot(swept) - offset.cross_squared(velocity)
    })?;
    if closing > 0.0 {
        // No division by the advantage, so equal speeds need no case of their own.
        Some(range_squared / (closing + root))
    } else {
        (advantage > 0.0).then(|| (root - closing) / advantage)
    }
}

/// The velocity after a bounce off a surface with this unit normal, which may face either way.
///
/// Friction takes `friction` times the normal impulse from the slide, and never reverses it.
///
/// ```
/// # use {bevy_math::{DVec2, dvec2}, carom_math::precise::rebound};
/// assert_eq!(rebound(dvec2(8.0, -4.0), DVec2::Y, 0.5, 0.5), dvec2(5.0, 2.0));
/// ```
#[inline]
#[must_use]
pub fn rebound<W: Wide>(velocity: W, normal: W, restitution: f64, friction: f64) -> W {
    let normal_speed = velocity.dot(normal);
    let impulse = (1.0 + restitution) * normal_speed;
    let loss = friction * impulse.abs();
    if loss > 0.0 {
        let slide = velocity - normal * normal_speed;
        let kept = (1.0 - loss / slide.length()).max(0.0);
        slide * kept - normal * (restitution * normal_speed)
    } else {
        velocity - normal * impulse
    }
}

#[inline]
fn real_sqrt(value: f64) -> Option<f64> {
    (value >= 0.0).then(|| libm::sqrt(value))
}

/// The velocity of the point at which a ball touches a surface. `rim` is the ball's spin times its radius, and `normal`
/// points towards the ball.
#[inline]
#[must_use]
pub fn contact_velocity(velocity: DVec3, rim: DVec3, normal: DVec3) -> DVec3 {
    velocity + normal.cross(rim)
}

/// Coulomb friction at an impact: the impulse that stops `slip`, limited to the length `most`. `mobility` is the change
/// in slip for each unit of impulse: the sum of (1 + 1/k) / m over the balls. Each ball's spin times its radius then
/// gains impulse × normal / (k m).
#[inline]
#[must_use]
pub fn grip(slip: DVec3, normal: DVec3, most: f64, mobility: f64) -> DVec3 {
    let slip = slip - normal * slip.dot(normal);
    let speed = Wide::length(slip);
    if speed > 0.0 { slip * -(most / speed).min(mobility.recip()) } else { DVec3::ZERO }
}
