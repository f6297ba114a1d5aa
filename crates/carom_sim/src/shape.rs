//! Wall shapes in local coordinates, and their edges in world coordinates.

mod check;
mod fill;
mod fit;
mod mask;
mod nesting;
mod outline;
mod pen;
mod stroke;
mod tiles;

pub use check::check;
pub use fill::{Filling, Join, clip, clip_lines, combine, contours_of, fill, holds, upright};
pub use mask::smooth_mask;
pub use outline::Outline;
pub use pen::Pen;
pub use stroke::{Cap, Corner, Nib, painted};
pub use tiles::tile_contours;

use bevy_math::{DAffine2, Vec2};
use bevy_reflect::Reflect;

use crate::fault::{Fault, bounded, bounded_vector};
use crate::geometry::Edge;
pub use crate::sides::WallSides;

/// The shape of a wall, in its entity's local coordinates. Angles are in radians, anticlockwise from +X.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum WallShape {
    /// A straight line between two points. If the two are equal, the wall is a single point.
    Segment(Vec2, Vec2),
    /// An open chain of segments.
    Polyline(Vec<Vec2>),
    /// A closed chain of segments, clockwise or anticlockwise. It may be concave, but must not cross itself.
    Polygon(Vec<Vec2>),
    /// A box.
    Rectangle {
        /// Its width and height.
        size: Vec2,
        /// The position of its centre.
        #[cfg_attr(feature = "serde", serde(default))]
        center: Vec2,
    },
    /// A circle with this radius, centred on the origin.
    Circle(f32),
    /// An ellipse with this half width and half height, centred on the origin.
    Ellipse(Vec2),
    /// An open arc of a circle that is centred on the origin.
    Arc {
        /// The circle's radius.
        radius: f32,
        /// The angle at which it starts.
        from: f32,
        /// The angle at which it ends, going anticlockwise.
        to: f32,
    },
    /// A capsule: all the points within `radius` of the segment from `a` to `b`.
    Capsule {
        /// One end of the segment.
        a: Vec2,
        /// The other end.
        b: Vec2,
        /// Half the capsule's thickness.
        radius: f32,
    },
    /// Any number of chains of segments and arcs. A closed chain inside another is a hole.
    Path(Vec<Contour>),
}

/// A chain of segments and arcs, as used in [`WallShape::Path`].
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct Contour {
    /// The points that the chain passes through, in order.
    pub points: Vec<Vec2>,
    /// How much each edge curves: entry `i` is the angle, in radians anticlockwise, of the arc from point `i` to the
    /// next point. Zero, or a missing entry, gives a straight line.
    #[cfg_attr(feature = "serde", serde(default))]
    pub turns: Vec<f32>,
    /// Whether an edge joins the last point to the first.
    #[cfg_attr(feature = "serde", serde(default))]
    pub closed: bool,
}

impl Contour {
    /// Starts a chain at a point.
    pub fn new(start: Vec2) -> Self {
        Self { points: vec![start], turns: Vec::new(), closed: false }
    }

    /// Adds a straight line to `point`.
    #[must_use]
    pub fn line_to(self, point: Vec2) -> Self {
        self.arc_to(point, 0.0)
    }

    /// Adds an arc to `point`, which turns through `turn` radians anticlockwise.
    #[must_use]
    pub fn arc_to(mut self, point: Vec2, turn: f32) -> Self {
        self.turns.resize(self.points.len().saturating_sub(1), 0.0);
        self.turns.push(turn);
        self.points.push(point);
        self
    }

    /// Closes the chain with a straight line.
    #[must_use]
    pub fn close(mut self) -> Self {
        self.closed = true;
        self
    }

    /// Its edges of nonzero length, transformed by `pose`. The pose must keep arcs circular.
    #[doc(hidden)]
    pub fn edges(&self, pose: DAffine2) -> impl Iterator<Item = Edge> {
        let (count, hand) = (self.points.len(), pose.matrix2.determinant().signum());
        let edge = move |rank: usize| {
            let [a, b] = [rank, (rank + 1) % count]
                .map(|it| pose.transform_point2(self.points[it].as_dvec2()));
            Edge::bent(a, b, hand * self.turns.get(rank).map_or(0.0, |&turn| f64::from(turn)))
        };
        (0..count.saturating_sub(usize::from(!self.closed)))
            .map(edge)
            .filter(|it| it.a != it.b)
            .flat_map(Edge::quarters)
    }

    /// Whether its numbers are finite and within the limits.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Fault> {
        self.points.iter().try_for_each(|&point| bounded_vector("point", point))?;
        self.turns.iter().try_for_each(|&turn| bounded("turn", turn))?;
        let is_whole = |turn: &f32| turn.abs() >= core::f32::consts::TAU;
        if self.turns.iter().any(is_whole) { Err(Fault::OutOfRange("turn")) } else { Ok(()) }
    }
}

/// Whether a hit on this shape reports which edge it is on.
pub(crate) fn has_parts(shape: &WallShape) -> bool {
    matches!(shape, WallShape::Rectangle { size, .. } if size.min_element() > 0.0)
}
