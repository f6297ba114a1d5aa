use core::f32::consts::TAU;

use bevy_math::{DVec2, Vec2};

use super::fill::crosses_itself;
use super::{Contour, WallShape, WallSides};
use crate::fault::{Fault, bounded, bounded_vector, non_negative};
use crate::geometry::Edge;

/// Up to this many sides, testing every pair of sides is cheaper than filling the outline.
const FEW_SIDES: usize = 48;

/// Finds what is wrong with a shape, if anything.
pub fn check(shape: &WallShape, sides: WallSides) -> Result<(), Fault> {
    match shape {
        WallShape::Segment(a, b) => check_points(&[*a, *b], 2),
        WallShape::Polyline(points) => check_points(points, 2),
        WallShape::Polygon(points) => {
            check_points(points, 3)?;
            let corners = distinct(points.iter().map(|point| point.as_dvec2()).collect());
            match corners[..] {
                [] | [_] | [_, _] => Err(Fault::TooFewPoints),
                [a, b, c] if (b - a).perp_dot(c - a) == 0.0 => Err(Fault::CrossesItself),
                _ => check_crossings(&Contour {
                    points: points.clone(),
                    turns: Vec::new(),
                    closed: true,
                }),
            }
        }
        WallShape::Rectangle { size, center } => {
            check_size(*size)?;
            bounded_vector("center", *center)
        }
        WallShape::Circle(radius) => non_negative("radius", *radius),
        WallShape::Ellipse(half_size) => check_size(*half_size),
        WallShape::Arc { radius, from, to } => {
            non_negative("radius", *radius)?;
            bounded("angle", *from)?;
            bounded("angle", *to)
        }
        WallShape::Capsule { a, b, radius } => {
            non_negative("radius", *radius)?;
            check_points(&[*a, *b], 2)
        }
        WallShape::Path(contours) => {
            contours.iter().try_for_each(|contour| check_contour(contour, sides))
        }
    }
}

fn check_size(size: Vec2) -> Result<(), Fault> {
    non_negative("size", size.x)?;
    non_negative("size", size.y)
}

fn check_points(points: &[Vec2], least: usize) -> Result<(), Fault> {
    points.iter().try_for_each(|&point| bounded_vector("shape", point))?;
    if points.len() < least { Err(Fault::TooFewPoints) } else { Ok(()) }
}

fn check_contour(contour: &Contour, sides: WallSides) -> Result<(), Fault> {
    check_points(&contour.points, 2)?;
    for &turn in &contour.turns {
        bounded("turn", turn)?;
        if turn.abs() >= TAU {
            return Err(Fault::CrossesItself);
        }
    }
    if !contour.closed || sides != WallSides::Solid {
        return Ok(());
    }
    check_crossings(contour)
}

fn distinct(mut corners: Vec<DVec2>) -> Vec<DVec2> {
    corners.dedup();
    if corners.len() > 1 && corners.first() == corners.last() {
        corners.pop();
    }
    corners
}

/// Rejects an outline that crosses itself. It may touch itself.
fn check_crossings(contour: &Contour) -> Result<(), Fault> {
    if !is_plainly_simple(contour) && crosses_itself(contour)? {
        Err(Fault::CrossesItself)
    } else {
        Ok(())
    }
}

/// A quick test: whether the outline has few sides, all straight, and each comes near only its two neighbours.
fn is_plainly_simple(Contour { points, turns, .. }: &Contour) -> bool {
    let count = points.len();
    let side =
        |index: usize| Edge::line(points[index].as_dvec2(), points[(index + 1) % count].as_dvec2());
    let is_aside = |line: Edge, other: Edge| {
        let along = line.b - line.a;
        along.perp_dot(other.a - line.a) * along.perp_dot(other.b - line.a) > 0.0
    };
    let are_apart =
        |a: Edge, b: Edge| !a.bounds().overlaps(&b.bounds()) || is_aside(a, b) || is_aside(b, a);
    count <= FEW_SIDES
        && turns.iter().all(|&turn| turn == 0.0)
        && (0..count)
            .all(|i| (i + 2..count - usize::from(i == 0)).all(|j| are_apart(side(i), side(j))))
}
