//! Tests whether a 2D box touches a piece of a wall.

use bevy_math::DVec2;

use crate::geometry::{Bounds, Edge, Piece};

/// A point on an arc's circle counts as on the arc if it is within this fraction of the radius from the arc.
const ON_ARC: f64 = 1.0e-9;

/// `axis` is the unit direction of the box's own X.
pub(super) fn box_touches(
    (centre, axis): (DVec2, DVec2),
    half_size: DVec2,
    Piece { edge, .. }: &Piece,
) -> bool {
    let local = |point: DVec2| DVec2::new(axis.dot(point - centre), axis.perp_dot(point - centre));
    let edge =
        Edge { a: local(edge.a), b: local(edge.b), centre: local(edge.centre), turn: edge.turn };
    let area = Bounds::between(-half_size, half_size);
    if edge.is_straight() {
        return area.clip(edge.a, edge.b - edge.a, 1.0).is_some();
    }
    let radius = edge.a.distance(edge.centre);
    let crosses = |across: usize, side: f64| {
        let (level, along) = (side * half_size[across], 1 - across);
        let rise = level - edge.centre[across];
        let run = (radius * radius - rise * rise).sqrt();
        [-run, run].into_iter().any(|run| {
            let mut point = edge.centre;
            (point[across], point[along]) = (level, point[along] + run);
            area.contains(point) && edge.closest_point(point).distance(point) <= ON_ARC * radius
        })
    };
    area.contains(edge.a) || (0..2).any(|across| crosses(across, -1.0) || crosses(across, 1.0))
}
