//! Shapes in their own frame, and their edges in the world.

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

/// The form of a wall, in its entity's own frame. Angles are radians, anticlockwise from +X.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum WallShape {
    /// A straight line between two points. If they coincide it is a point.
    Segment(Vec2, Vec2),
    /// An open chain of segments.
    Polyline(Vec<Vec2>),
    /// A closed chain of segments, in either winding. It may be concave, but not cross itself.
    Polygon(Vec<Vec2>),
    /// A box.
    Rectangle {
        /// Its width and height.
        size: Vec2,
        /// Its middle.
        #[cfg_attr(feature = "serde", serde(default))]
        center: Vec2,
    },
    /// A circle about the origin, by its radius.
    Circle(f32),
    /// An ellipse about the origin, by its half width and half height.
    Ellipse(Vec2),
    /// An open part of a circle about the origin.
    Arc {
        /// The circle's radius.
        radius: f32,
        /// The angle at which it starts.
        from: f32,
        /// The angle at which it ends, going anticlockwise.
        to: f32,
    },
    /// Every point within a radius of a segment.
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

/// A chain of segments and arcs.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct Contour {
    /// The points that it passes.
    pub points: Vec<Vec2>,
    /// For each point, the radians that the chain turns anticlockwise on its way to the next.
    /// Zero, or no entry, is a straight line.
    #[cfg_attr(feature = "serde", serde(default))]
    pub turns: Vec<f32>,
    /// Whether the last point leads back to the first.
    #[cfg_attr(feature = "serde", serde(default))]
    pub closed: bool,
}

impl Contour {
    /// Starts a chain at a point.
    pub fn new(start: Vec2) -> Self {
        Self { points: vec![start], turns: Vec::new(), closed: false }
    }

    /// Goes on in a straight line.
    #[must_use]
    pub fn line_to(self, point: Vec2) -> Self {
        self.arc_to(point, 0.0)
    }

    /// Goes on by the arc that turns `turn` radians anticlockwise on the way.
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

    /// Its edges that have a length, in a pose that keeps arcs round.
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

/// Whether a hit names the edge that it is on.
pub(crate) fn has_parts(shape: &WallShape) -> bool {
    matches!(shape, WallShape::Rectangle { size, .. } if size.min_element() > 0.0)
}
