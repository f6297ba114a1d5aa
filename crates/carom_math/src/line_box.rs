//! Where a line segment enters and leaves a box.

use crate::BoxEdge;
use crate::precise::Wide;
use crate::vector::{Vector, narrow, narrow_direction};

/// One place where a line crosses a box's outline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoxCrossing<V: Vector> {
    /// The crossing point, exactly on the outline.
    pub point: V,
    /// The distance from the line's start.
    pub distance: f32,
    /// The edge's outward normal. It points against the line's direction at an entry, and along it at an exit.
    pub normal: V::Direction,
    /// The edge that is crossed. At a corner, an x edge is chosen before a y edge, and a y edge before a z edge.
    pub edge: BoxEdge,
}

/// How a line passes through a box. See [`line_box`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoxCrossings<V: Vector> {
    /// Where the line enters the box. `None` if it starts inside.
    pub entry: Option<BoxCrossing<V>>,
    /// Where the line leaves the box. `None` if it ends inside.
    pub exit: Option<BoxCrossing<V>>,
}

/// Where the line from `start` to `end` crosses the outline of an axis-aligned box. Give the box as any
/// two opposite corners.
///
/// The outline is part of the box. A line that grazes a corner enters and leaves there. A line along an
/// edge crosses the two edges at that edge's ends. A line that starts on an edge and heads in has an
/// entry at distance 0, and a line that ends on an edge on its way out has an exit. A line that is fully
/// inside, or has zero length, has no entry and no exit.
///
/// Returns `None` if no part of the line is in the box, or if an argument or a distance is not finite.
///
/// ```
/// use bevy_math::{Dir2, vec2};
/// use carom_math::{BoxEdge, line_box};
///
/// let (corner, opposite) = (vec2(2.0, 1.0), vec2(6.0, -1.0));
/// let through = line_box(vec2(0.0, 0.0), vec2(8.0, 0.0), corner, opposite).unwrap();
/// let (entry, exit) = (through.entry.unwrap(), through.exit.unwrap());
/// assert_eq!((entry.distance, entry.edge, entry.normal), (2.0, BoxEdge::Left, Dir2::NEG_X));
/// assert_eq!((exit.point, exit.edge), (vec2(6.0, 0.0), BoxEdge::Right));
///
/// let from_inside = line_box(vec2(4.0, 0.0), vec2(4.0, 5.0), corner, opposite).unwrap();
/// assert_eq!(from_inside.entry, None);
/// assert_eq!(from_inside.exit.unwrap().edge, BoxEdge::Top);
/// ```
#[must_use]
pub fn line_box<V: Vector>(start: V, end: V, corner: V, opposite: V) -> Option<BoxCrossings<V>> {
    let start = start.widen()?;
    let step = end.widen()? - start;
    let bounds = sorted(corner.widen()?, opposite.widen()?);
    let (entry, exit) = clip(start, step, bounds)?;

    let crossing = |side: Side| {
        // Rounding may leave the point slightly off the outline.
        let mut point = start + step * side.fraction;
        for axis in 0..V::Wide::AXES {
            point[axis] = point[axis].clamp(bounds[LOW][axis], bounds[HIGH][axis]);
        }
        point[side.axis] = bounds[side.end][side.axis];
        let mut normal = V::Wide::ZERO;
        normal[side.axis] = if side.end == LOW { -1.0 } else { 1.0 };
        Some(BoxCrossing {
            point: V::narrow(point)?,
            distance: narrow(side.fraction.abs() * step.length())?,
            normal: narrow_direction::<V>(normal)?,
            edge: BoxEdge::BY_AXIS[side.axis][side.end],
        })
    };
    let mut crossings = BoxCrossings { entry: None, exit: None };
    if entry.fraction >= 0.0 {
        crossings.entry = Some(crossing(entry)?);
    }
    if exit.fraction <= 1.0 {
        crossings.exit = Some(crossing(exit)?);
    }
    Some(crossings)
}

const LOW: usize = 0;
const HIGH: usize = 1;

/// A side of the box, and how far along the line it is reached.
#[derive(Clone, Copy)]
struct Side {
    fraction: f64,
    axis: usize,
    end: usize,
}

/// The low corner and the high corner.
fn sorted<W: Wide>(mut low: W, mut high: W) -> [W; 2] {
    for axis in 0..W::AXES {
        if low[axis] > high[axis] {
            core::mem::swap(&mut low[axis], &mut high[axis]);
        }
    }
    [low, high]
}

/// The slab test: the last side on the way in and the first on the way out, which may lie beyond
/// the line's ends. `None` if the line itself stays out.
fn clip<W: Wide>(start: W, step: W, bounds: [W; 2]) -> Option<(Side, Side)> {
    let [mut entry, mut exit] =
        [f64::NEG_INFINITY, f64::INFINITY].map(|fraction| Side { fraction, axis: 0, end: LOW });
    for axis in 0..W::AXES {
        if step[axis] == 0.0 {
            // The line is parallel to this slab, so it is always inside or never. Dividing would give 0
            // / 0 along a face.
            if start[axis] < bounds[LOW][axis] || start[axis] > bounds[HIGH][axis] {
                return None;
            }
            continue;
        }
        let ends = if step[axis] > 0.0 { [LOW, HIGH] } else { [HIGH, LOW] };
        let [near, far] = ends.map(|end| Side {
            fraction: (bounds[end][axis] - start[axis]) / step[axis],
            axis,
            end,
        });
        if near.fraction > entry.fraction {
            entry = near;
        }
        if far.fraction < exit.fraction {
            exit = far;
        }
    }
    (entry.fraction.max(0.0) <= exit.fraction.min(1.0)).then_some((entry, exit))
}
