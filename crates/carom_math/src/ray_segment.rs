//! A ray against a segment, and the closed form for the hypotenuse of a right triangle.

use crate::vector::{Sealed, narrow, narrow_direction, widen_size};
use bevy_math::{DVec2, Dir2, Ray2d, Vec2};
use core::f64::consts::FRAC_PI_2;

/// Where a ray meets a segment. See [`ray_segment`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RaySegmentHit {
    /// The distance along the ray.
    pub distance: f32,
    /// The point on the segment that is hit.
    pub point: Vec2,
    /// The segment's normal on the side that faces the ray.
    pub normal: Dir2,
}

/// Where a ray first meets the segment from `a` to `b`, within `max_distance`.
///
/// The ends count, so no ray slips between two segments that share one. A ray that starts on the
/// segment hits at distance 0. A ray along the segment's own line, or through a segment of no
/// length, hits the first point it reaches, with the normal straight back along the ray.
///
/// `max_distance` may be infinite. `None` for a miss, or if anything else is not finite.
///
/// ```
/// use bevy_math::{Dir2, Ray2d, Vec2, vec2};
/// use carom_math::ray_segment;
///
/// let ray = Ray2d::new(Vec2::ZERO, Dir2::X);
/// let (a, b) = (vec2(5.0, -1.0), vec2(5.0, 3.0));
/// let hit = ray_segment(ray, f32::INFINITY, a, b).unwrap();
/// assert_eq!((hit.distance, hit.point, hit.normal), (5.0, vec2(5.0, 0.0), Dir2::NEG_X));
/// assert_eq!(ray_segment(ray, 4.0, a, b), None);
/// ```
#[must_use]
pub fn ray_segment(ray: Ray2d, max_distance: f32, a: Vec2, b: Vec2) -> Option<RaySegmentHit> {
    let (origin, direction) = (ray.origin.widen()?, ray.direction.widen()?);
    let (a, b) = (a.widen()?, b.widen()?);
    let distance = crossing(origin, direction, a, b)?;
    let left = (b - a).perp();
    let facing = narrow_direction::<Vec2>(left * -left.dot(direction));
    Some(RaySegmentHit {
        distance: narrow(distance).filter(|&distance| distance <= max_distance)?,
        point: Vec2::narrow(origin + direction * distance)?,
        normal: facing.unwrap_or(-ray.direction),
    })
}

/// Whether the endless line through `origin` passes between `a` and `b`, or through either.
pub(crate) fn passes_between(origin: DVec2, direction: DVec2, a: DVec2, b: DVec2) -> bool {
    // Each end's side depends on that end alone, so segments that share an end agree about it, even after rounding.
    direction.perp_dot(a - origin) * direction.perp_dot(b - origin) <= 0.0
}

/// The least `t >= 0` at which `origin + direction t` is on the segment.
fn crossing(origin: DVec2, direction: DVec2, a: DVec2, b: DVec2) -> Option<f64> {
    if !passes_between(origin, direction, a, b) {
        return None;
    }
    let across = direction.perp_dot(b - a);
    if across == 0.0 {
        let (to_a, to_b) = (direction.dot(a - origin), direction.dot(b - origin));
        return (to_a.max(to_b) >= 0.0)
            .then(|| to_a.min(to_b).max(0.0) / direction.length_squared());
    }
    let distance = (a - origin).perp_dot(b - a) / across;
    (distance >= 0.0).then_some(distance.abs())
}

/// The distance from the right-angled corner of a right triangle to its hypotenuse, in a given direction. `angle` is in
/// radians, from the horizontal leg `level` towards the vertical leg `upright`. The result is
/// `upright / (sin angle + (upright / level) cos angle)`.
///
/// This is [`ray_segment`] from the origin to the segment from `(level, 0)` to `(0, upright)`.
///
/// A leg of zero length gives 0. Returns `None` if the angle is outside `0..=π/2`, or a leg is negative or not finite.
///
/// ```
/// use carom_math::hypotenuse_distance;
///
/// assert_eq!(hypotenuse_distance(3.0, 4.0, 0.0), Some(4.0));
/// assert_eq!(hypotenuse_distance(3.0, 4.0, 90_f32.to_radians()), Some(3.0));
///
/// // The shortest way meets the hypotenuse squarely: 3 × 4 / 5.
/// let altitude = hypotenuse_distance(3.0, 4.0, 53.13_f32.to_radians()).unwrap();
/// assert!((altitude - 2.4).abs() < 1e-5);
/// ```
#[must_use]
pub fn hypotenuse_distance(upright: f32, level: f32, angle: f32) -> Option<f32> {
    let (upright, level) = (widen_size(upright)?, widen_size(level)?);
    if !(0.0..=core::f32::consts::FRAC_PI_2).contains(&angle) {
        return None;
    }
    if upright == 0.0 || level == 0.0 {
        return Some(0.0);
    }
    // π/2 in f32 is slightly too large. Clamping it makes its cosine exactly 0.
    let angle = f64::from(angle).min(FRAC_PI_2);
    let (sin, cos) = (libm::sin(angle), libm::sin(FRAC_PI_2 - angle));
    narrow(upright / (sin + upright / level * cos))
}
