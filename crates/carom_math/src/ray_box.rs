//! The fast case of a line against a box: in 2D and `f32`, and only the entry.

use crate::BoxEdge;
use bevy_math::{Dir2, Ray2d, Vec2Swizzles, Vec4, Vec4Swizzles, bounding::Aabb2d};
use core::hint::select_unpredictable;

/// A distance is at most √2 times a coordinate, so no distance overflows while coordinates are below this.
const FARTHEST: f32 = 1e38;

const EDGES: [(BoxEdge, Dir2); 4] = [
    (BoxEdge::Left, Dir2::NEG_X),
    (BoxEdge::Right, Dir2::X),
    (BoxEdge::Bottom, Dir2::NEG_Y),
    (BoxEdge::Top, Dir2::Y),
];

/// Where a ray enters a box. See [`ray_box`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayBoxHit {
    /// The distance along the ray.
    pub distance: f32,
    /// The edge's outward normal, which faces the ray.
    pub normal: Dir2,
    /// The edge that is hit. At a corner it is the left or right edge, unless the ray runs along that edge.
    pub edge: BoxEdge,
}

/// Where a ray enters a box, within `max_distance`. [`line_box`](crate::line_box()) also gives the exit,
/// and works in 3D.
///
/// Grazing a corner or running along an edge is a hit. A ray that starts inside the box does not hit it. A ray that
/// starts on an edge and heads in hits at distance 0. The box's `min` and `max` may be any two opposite corners.
///
/// `max_distance` may be infinite. Returns `None` for a miss, if any other argument is not finite, or if a corner is
/// 10³⁸ or more from the origin of the ray along an axis.
///
/// ```
/// use bevy_math::{Dir2, Ray2d, Vec2, bounding::Aabb2d, vec2};
/// use carom_math::{BoxEdge, ray_box};
///
/// let aabb = Aabb2d::new(vec2(10.0, 0.0), vec2(2.0, 1.0));
/// let hit = ray_box(Ray2d::new(Vec2::ZERO, Dir2::X), 100.0, aabb).unwrap();
/// assert_eq!((hit.distance, hit.normal, hit.edge), (8.0, Dir2::NEG_X, BoxEdge::Left));
///
/// assert_eq!(ray_box(Ray2d::new(vec2(10.0, 0.0), Dir2::X), 100.0, aabb), None);
/// ```
#[inline]
#[must_use]
pub fn ray_box(ray: Ray2d, max_distance: f32, aabb: Aabb2d) -> Option<RayBoxHit> {
    // All four edges at once. A true division keeps an exact graze exact; a reciprocal would not.
    let offsets = Vec4::from((aabb.min, aabb.max)) - ray.origin.xyxy();
    let direction = ray.direction.xyxy();
    let distances = offsets / direction;
    let opposite = distances.zwxy();

    // Along an edge the division is 0 / 0. The ray never leaves that slab, so it sets no limit.
    let along_edge = distances.is_nan_mask() | opposite.is_nan_mask();
    let near = Vec4::select(along_edge, Vec4::NEG_INFINITY, distances.min(opposite));
    let far = Vec4::select(along_edge, Vec4::INFINITY, distances.max(opposite));
    let entry = near.max(near.yxwz());
    let exit = far.min(far.yxwz());

    let hits = entry.cmpge(Vec4::ZERO)
        & entry.cmple(exit)
        & entry.cmple(Vec4::splat(max_distance))
        & offsets.abs().cmplt(Vec4::splat(FARTHEST));

    let axis = usize::from(near.y > near.x);
    let high_end = (direction.is_negative_bitmask() as usize >> axis) & 1;
    let (edge, normal) = EDGES[2 * axis + high_end];
    let hit = RayBoxHit { distance: entry.x.abs(), normal, edge };
    // The branch predictor cannot tell a hit from a miss, so select without a branch.
    select_unpredictable(hits.all(), Some(hit), None)
}
