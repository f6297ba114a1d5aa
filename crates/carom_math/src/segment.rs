//! Normals, closest points and overlaps for a segment, with nothing moving.

use crate::precise::{Wide, closest_fraction};
use crate::vector::{Sealed, Vector, narrow, narrow_direction};
use bevy_math::{Dir2, Vec2};

/// The two normals of a segment: first the one to the left of `a` → `b`, then the one to the right.
///
/// `None` if the segment has no length, or an end is not finite.
///
/// ```
/// use bevy_math::{Dir2, Vec2, vec2};
/// use carom_math::segment_normals;
///
/// assert_eq!(segment_normals(Vec2::ZERO, vec2(5.0, 0.0)), Some((Dir2::Y, Dir2::NEG_Y)));
/// assert_eq!(segment_normals(Vec2::ONE, Vec2::ONE), None);
/// ```
#[must_use]
pub fn segment_normals(a: Vec2, b: Vec2) -> Option<(Dir2, Dir2)> {
    let left = narrow_direction::<Vec2>((b.widen()? - a.widen()?).perp())?;
    Some((left, -left))
}

/// Where a segment comes closest to a point. See [`closest_point`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosestPoint<V: Vector> {
    /// The closest point on the segment.
    pub point: V,
    /// How far along the segment the closest point is, from 0 at `a` to 1 at `b`.
    pub fraction: f32,
    /// The distance from the given point.
    pub distance: f32,
}

/// The place on the segment from `a` to `b` that is closest to `point`.
///
/// A segment of no length gives `a`. `None` if an argument is not finite, or the distance too
/// large for `f32`.
///
/// ```
/// use bevy_math::{Vec2, vec2};
/// use carom_math::closest_point;
///
/// let (a, b) = (Vec2::ZERO, vec2(8.0, 0.0));
/// let between = closest_point(vec2(2.0, 3.0), a, b).unwrap();
/// assert_eq!((between.point, between.fraction, between.distance), (vec2(2.0, 0.0), 0.25, 3.0));
///
/// let past = closest_point(vec2(11.0, 4.0), a, b).unwrap();
/// assert_eq!((past.point, past.fraction, past.distance), (b, 1.0, 5.0));
/// ```
#[must_use]
pub fn closest_point<V: Vector>(point: V, a: V, b: V) -> Option<ClosestPoint<V>> {
    let (point, a, b) = (point.widen()?, a.widen()?, b.widen()?);
    let fraction = closest_fraction(point, a, b);
    // `a + (b − a)` need not round to `b`.
    let closest = if fraction < 1.0 { a + (b - a) * fraction } else { b };
    Some(ClosestPoint {
        point: V::narrow(closest)?,
        fraction: fraction as f32,
        distance: narrow((point - closest).length())?,
    })
}

/// Whether a ball touches or overlaps the segment from `a` to `b`.
///
/// A radius of 0 is a point. `false` if the radius is negative, or an argument is not finite.
///
/// ```
/// use bevy_math::{Vec2, vec2};
/// use carom_math::ball_touches_segment;
///
/// let (a, b) = (Vec2::ZERO, vec2(8.0, 0.0));
/// assert!(ball_touches_segment(vec2(4.0, 2.0), 2.0, a, b));
/// assert!(!ball_touches_segment(vec2(9.0, 2.0), 2.0, a, b));
/// ```
#[must_use]
pub fn ball_touches_segment<V: Vector>(center: V, radius: f32, a: V, b: V) -> bool {
    radius.is_finite()
        && closest_point(center, a, b).is_some_and(|closest| closest.distance <= radius)
}
