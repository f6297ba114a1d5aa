//! Finds where a line of zero radius crosses a piece of a 2D wall.

use bevy_math::DVec2;

use super::Ray;
use crate::geometry::Piece;
use crate::tolerance::thickness;

/// For a ray at a shallow angle, a crossing within this many `thickness` tolerances counts as at its origin.
const START_LENGTH: f64 = 1.0e3;

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub distance: f64,
    /// The normal, facing the ray.
    pub normal: DVec2,
    /// Whether the ray comes from the piece's left.
    pub from_left: bool,
    /// Whether the crossing is within rounding error of an end, where other pieces may meet.
    pub at_end: bool,
    /// Whether the crossing is really between the ends, not just within rounding error of one.
    pub is_between: bool,
}

/// Visits each crossing of a piece by the ray's infinite line, from either side, and whether the ray starts there.
#[inline]
pub(super) fn crossings(ray: &Ray, piece: &Piece, mut visit: impl FnMut(Crossing, bool)) {
    let (edge, rounding) = (&piece.edge, f64::from(piece.rounding));
    let (a, b) = (edge.a - ray.origin, edge.b - ray.origin);
    if edge.is_straight() {
        // Two pieces compute the same offset for an end that they share, so no ray slips between them.
        let (side_a, side_b) = (ray.direction.perp_dot(a), ray.direction.perp_dot(b));
        if side_a.min(side_b) > rounding || side_a.max(side_b) < -rounding {
            return;
        }
        let (along_a, along_b) = (ray.direction.dot(a), ray.direction.dot(b));
        let at_end = side_a.abs().min(side_b.abs()) <= rounding;
        if side_a.abs().max(side_b.abs()) <= rounding {
            // The ray runs along the segment. In a closed outline, the next piece takes this hit.
            let a_first = along_a <= along_b;
            let is_open = if a_first { piece.starts_line } else { piece.ends_line };
            let distance = along_a.min(along_b);
            if is_open && piece.two_sided {
                visit(
                    Crossing {
                        distance,
                        normal: -ray.direction,
                        from_left: true,
                        at_end,
                        is_between: false,
                    },
                    distance <= thickness(ray.origin),
                );
            }
            return;
        }
        let distance = along_a + (along_b - along_a) * (side_a / (side_a - side_b)).clamp(0.0, 1.0);
        let from_left = side_b > side_a;
        let normal = piece.start_tangent.perp() * if from_left { 1.0 } else { -1.0 };
        let starts_on = piece.start_tangent.perp_dot(a).abs() <= thickness(ray.origin)
            && distance <= thickness(ray.origin).max(rounding) * START_LENGTH;
        return visit(
            Crossing { distance, normal, from_left, at_end, is_between: side_a * side_b <= 0.0 },
            starts_on,
        );
    }
    let (centre, radius) = (edge.centre - ray.origin, edge.a.distance(edge.centre));
    let (middle, miss) = (ray.direction.dot(centre), ray.direction.perp_dot(centre).abs());
    if miss > radius + rounding {
        return;
    }
    let half_chord = ((radius - miss) * (radius + miss)).max(0.0).sqrt();
    if half_chord.max(middle.abs()) <= thickness(ray.origin) {
        // The ray starts along the tangent, like a reflected ray that has just grazed the circle.
        return;
    }
    let on_circle = (centre.length() - radius).abs() <= thickness(ray.origin);
    for entering in [true, false] {
        let distance = if entering { middle - half_chord } else { middle + half_chord };
        let point = ray.direction * distance;
        let past_ends =
            (point - a).dot(piece.start_tangent).min((b - point).dot(piece.end_tangent));
        if past_ends >= -rounding && (point - centre).dot(a + b - 2.0 * centre) > 0.0 {
            let normal =
                (point - centre).normalize_or(-ray.direction) * if entering { 1.0 } else { -1.0 };
            let from_left = entering == (edge.turn < 0.0);
            visit(
                Crossing {
                    distance,
                    normal,
                    from_left,
                    at_end: past_ends <= rounding,
                    is_between: past_ends >= 0.0,
                },
                on_circle && entering == (middle > 0.0),
            );
        }
    }
}
