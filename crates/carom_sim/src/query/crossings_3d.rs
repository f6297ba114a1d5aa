//! Finds where a line of zero radius crosses a piece of a 3D wall.

use bevy_math::DVec3;

use super::Ray;
use crate::geometry::{Element, Form, Piece};
use crate::tolerance::{ARITHMETIC_NOISE, thickness};

/// For a ray at a shallow angle, a crossing within this many `thickness` tolerances counts as at its origin.
const START_LENGTH: f64 = 1.0e3;

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub distance: f64,
    /// The normal, facing the ray.
    pub normal: DVec3,
    /// Whether the ray comes from the piece's front.
    pub from_left: bool,
    /// Whether the crossing is within rounding error of an edge, where other pieces may meet.
    pub at_end: bool,
    /// Whether the crossing is really on the piece, not just within rounding error of it.
    pub is_between: bool,
}

/// Visits each crossing of a piece by the ray's infinite line, from either side, and whether the ray starts there. Each
/// piece is widened by its rounding error, so no ray slips between two pieces.
#[inline]
pub(super) fn crossings(ray: &Ray, piece: &Piece, mut visit: impl FnMut(Crossing, bool)) {
    let (rounding, thickness) = (f64::from(piece.rounding), thickness(ray.origin));
    let mut cross = |distance: f64, front: DVec3, depth: f64, height: f64| {
        let from_left = front.dot(ray.direction) < 0.0;
        let (normal, at_end, is_between) =
            (if from_left { front } else { -front }, depth <= rounding, depth >= -ARITHMETIC_NOISE);
        let starts_on =
            height.abs() <= thickness && distance.abs() <= thickness.max(rounding) * START_LENGTH;
        if depth >= -rounding {
            visit(Crossing { distance, normal, from_left, at_end, is_between }, starts_on);
        }
    };
    let to_plane = |point: DVec3, normal: DVec3| {
        let (height, rate) = ((ray.origin - point).dot(normal), ray.direction.dot(normal));
        (rate.abs() > ARITHMETIC_NOISE).then(|| (-height / rate, height))
    };
    if let Element::Triangle { ref corners, normal, .. } = piece.element {
        let Some((distance, height)) = to_plane(corners[0], normal) else { return };
        let (point, mut least) = (ray.at(distance), f64::INFINITY);
        for edge in 0..3 {
            let along = corners[(edge + 1) % 3] - corners[edge];
            let (depth, squared) =
                (normal.cross(along).dot(point - corners[edge]), along.length_squared());
            if depth * depth <= rounding * rounding * squared {
                least = least.min(depth / squared.sqrt());
            } else if depth < 0.0 {
                return;
            }
        }
        // At a sharp corner, the margins of the two edges extend far past the corner, so check the true distance.
        if least >= 0.0 || piece.closest_point(point).distance(point) <= 2.0 * rounding {
            cross(distance, normal, least, height);
        }
        return;
    }
    for face in piece.fronts() {
        let distances = match face.form {
            Form::Flat { point, normal } => [to_plane(point, normal).map(|it| it.0), None],
            Form::Round { centre, radius, .. } => chord(ray.origin - centre, ray.direction, radius),
            Form::Tube { centre, axis, radius, .. } => chord(
                (ray.origin - centre).reject_from_normalized(axis),
                ray.direction.reject_from_normalized(axis),
                radius,
            ),
            Form::Ring { .. } => [None; 2],
        };
        for (distance, point) in distances.into_iter().flatten().map(|it| (it, ray.at(it))) {
            let depth = face.ends().map(|end| end.depth(point)).fold(f64::INFINITY, f64::min);
            cross(
                distance,
                face.normal(point).unwrap_or(-ray.direction),
                depth,
                face.distance(ray.origin),
            );
        }
    }
}

/// The roots of |offset + direction t| = radius. They are computed from the miss distance, which stays accurate far
/// away.
fn chord(offset: DVec3, direction: DVec3, radius: f64) -> [Option<f64>; 2] {
    let rate = direction.length_squared();
    let squared = radius * radius * rate - offset.cross(direction).length_squared();
    [-1.0, 1.0].map(|sign: f64| {
        (squared > 0.0).then(|| (sign * squared.sqrt() - offset.dot(direction)) / rate)
    })
}
