//! Tests whether a 3D box touches a piece of a wall.
//!
//! A box touches a flat or round piece if a point of the piece is in the box, or if the box has points on both sides of
//! the piece. Each case reduces to clipping the box between two planes, and finding the clipped part's least and
//! greatest distance from an axis.

use bevy_math::{DQuat, DVec3};

use crate::dimension::Turn;
use crate::geometry::{Element, Piece, Polygon};

/// The corners of each face of a box, as bits of x, y and z.
const FACES: [[u8; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
/// Ternary search steps: enough to find the nearest point of a segment to within 1e-11 of its length.
const THIRDS: u32 = 64;

pub(super) fn box_touches((centre, rotation): (DVec3, DQuat), half: DVec3, piece: &Piece) -> bool {
    let slack = f64::from(piece.rounding);
    let gap = |point: DVec3| (point.abs() - half).max(DVec3::ZERO).length();
    let corner = |bits: u8| {
        half * DVec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))
    };
    // The distance to a box is a convex function along a line.
    let least_gap = |[mut a, mut b]: [DVec3; 2]| {
        for _ in 0..THIRDS {
            let [near, far] = [a.lerp(b, 1.0 / 3.0), b.lerp(a, 1.0 / 3.0)];
            (a, b) = if gap(near) <= gap(far) { (a, far) } else { (near, b) };
        }
        gap(a)
    };
    // The least and greatest distance from an axis, over the part of the box that lies between the two `ends`.
    let radii = |ends @ [a, b]: [DVec3; 2], axis: DVec3| {
        let mut range = [if least_gap(ends) <= slack { 0.0 } else { f64::INFINITY }, 0.0];
        for face in FACES {
            let part = Polygon::of(face.map(corner))
                .clip((a, axis), slack)
                .and_then(|it| it.clip((b, -axis), slack));
            if let Some(seen) =
                part.map(|it| it.mapped(|point| (point - a).reject_from_normalized(axis)))
            {
                range = [
                    range[0].min(seen.distance_to_rim(DVec3::ZERO)),
                    seen.points().iter().fold(range[1], |most: f64, it| most.max(it.length())),
                ];
            }
        }
        range
    };
    match piece
        .element
        .mapped(|point| rotation.turn_back(point - centre), |vector| rotation.turn_back(vector))
    {
        Element::Triangle { corners, .. } => {
            let mut sides = DVec3::AXES.into_iter().flat_map(|axis| [(-half, axis), (half, -axis)]);
            sides.try_fold(Polygon::of(corners), |part, side| part.clip(side, slack)).is_some()
        }
        Element::Corner { point, .. } => gap(point) <= slack,
        Element::Capsule { ends: ends @ [a, b], radius } => {
            let is_outside = |point: DVec3| {
                point.distance(a.lerp(b, carom_math::precise::closest_fraction(point, a, b)))
                    >= radius
            };
            least_gap(ends) <= radius + slack && (0..8).map(corner).any(is_outside)
        }
        Element::Tube { ends: ends @ [a, b], radius } => {
            let [least, most] = radii(ends, (b - a).normalize());
            least <= radius + slack && most >= radius
        }
        Element::Disc { centre, normal, radius } => radii([centre; 2], normal)[0] <= radius + slack,
    }
}
