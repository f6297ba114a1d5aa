//! The shapes of walls in the plane.

use bevy_math::bounding::Aabb2d;
use bevy_math::prelude::*;
use bevy_reflect::Reflect;
use carom_sim::fault::Fault;
use carom_sim::shape::{self, Contour, Filling, WallShape};

use super::Wall;

/// The rule that decides which points are inside a set of outlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum WindingRule {
    /// A point is inside if an odd number of outlines go round it.
    EvenOdd,
    /// A point is inside if the outlines go round it more often in one direction than in the other.
    NonZero,
}

/// A wall with nothing in it.
impl Default for Wall {
    fn default() -> Self {
        Self::path([])
    }
}

impl Wall {
    /// A straight line.
    pub fn segment(a: Vec2, b: Vec2) -> Self {
        WallShape::Segment(a, b).into()
    }

    /// An open chain of straight lines.
    pub fn polyline(points: impl IntoIterator<Item = Vec2>) -> Self {
        WallShape::Polyline(points.into_iter().collect()).into()
    }

    /// A closed chain of straight lines, clockwise or anticlockwise. It may be concave, and may touch itself.
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Self {
        WallShape::Polygon(points.into_iter().collect()).into()
    }

    /// A rectangle, centred on the origin.
    pub fn rectangle(width: f32, height: f32) -> Self {
        WallShape::Rectangle { size: Vec2::new(width, height), center: Vec2::ZERO }.into()
    }

    /// A circle, centred on the origin.
    pub fn circle(radius: f32) -> Self {
        WallShape::Circle(radius).into()
    }

    /// Part of a circle that is centred on the origin. It runs anticlockwise from `from` to `to`, in radians from +X.
    pub fn arc(radius: f32, from: f32, to: f32) -> Self {
        WallShape::Arc { radius, from, to }.into()
    }

    /// A line with thickness and round ends.
    pub fn capsule(a: Vec2, b: Vec2, radius: f32) -> Self {
        WallShape::Capsule { a, b, radius }.into()
    }

    /// Chains of lines and arcs.
    pub fn path(contours: impl IntoIterator<Item = Contour>) -> Self {
        WallShape::Path(contours.into_iter().collect()).into()
    }

    /// The area that the contours enclose, filled as in a drawing program. The contours may overlap, touch or cross.
    ///
    /// # Errors
    /// If a value is bad, or there are more than four million points.
    pub fn filled(contours: &[Contour], rule: WindingRule) -> Result<Self, Fault> {
        let filling =
            if rule == WindingRule::NonZero { Filling::NonZero } else { Filling::EvenOdd };
        shape::fill(contours, filling).map(Self::path)
    }

    /// The merged outlines of the filled tiles of a grid. Tile (0, 0) reaches from the origin to
    /// `size`, and y is up.
    pub fn tiles(filled: impl IntoIterator<Item = IVec2>, size: Vec2) -> Self {
        Self::path(shape::tile_contours(filled, size))
    }
}

const UP: f32 = core::f32::consts::FRAC_PI_2;

from_primitives! {
    Rectangle: |it| WallShape::Rectangle { size: it.size(), center: Vec2::ZERO };
    Rect: |it| WallShape::Rectangle { size: it.size(), center: it.center() };
    Aabb2d: |it| Rect { min: it.min, max: it.max };
    Circle: |it| WallShape::Circle(it.radius);
    Ellipse: |it| WallShape::Ellipse(it.half_size);
    Arc2d: |it| WallShape::Arc { radius: it.radius, from: UP - it.half_angle, to: UP + it.half_angle };
    Capsule2d: |it| WallShape::Capsule { a: Vec2::NEG_Y * it.half_length, b: Vec2::Y * it.half_length, radius: it.radius };
    Segment2d: |it| WallShape::Segment(it.point1(), it.point2());
    Triangle2d: |it| WallShape::Polygon(it.vertices.into());
    RegularPolygon: |it| WallShape::Polygon(it.vertices(0.0).into_iter().collect());
    Polyline2d: |it| WallShape::Polyline(it.vertices);
    Polygon: |it| WallShape::Polygon(it.vertices);
}
