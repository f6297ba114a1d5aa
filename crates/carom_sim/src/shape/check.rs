use core::f32::consts::TAU;

use bevy_math::{DVec2, Vec2};

use super::{Contour, WallShape, WallSides};
use crate::fault::{Fault, bounded, bounded_vector, non_negative};
use crate::geometry::Edge;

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
                _ => check_crossings(&corners, |sides| sides <= 0.0),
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
    let samples = |edge: Edge| {
        let count: u32 = if edge.is_straight() { 1 } else { 8 };
        (0..count).map(move |part| edge.point(f64::from(part) / f64::from(count)))
    };
    // Tiles that meet at a corner make an outline that touches itself, so only a crossing counts.
    let corners = distinct(super::outline::contour_edges(contour).flat_map(samples).collect());
    check_crossings(&corners, |sides| sides < 0.0)
}

fn distinct(mut corners: Vec<DVec2>) -> Vec<DVec2> {
    corners.dedup();
    if corners.len() > 1 && corners.first() == corners.last() {
        corners.pop();
    }
    corners
}

/// `straddles` judges the product of the sides on which two ends of a side lie.
fn check_crossings(corners: &[DVec2], straddles: fn(f64) -> bool) -> Result<(), Fault> {
    let count = corners.len();
    let side = |index: usize| Edge::line(corners[index], corners[(index + 1) % count]);
    let across = |line: Edge, other: Edge| {
        let along = line.b - line.a;
        straddles(along.perp_dot(other.a - line.a) * along.perp_dot(other.b - line.a))
    };
    let mut by_left: Vec<_> = (0..count).map(|index| (side(index).bounds(), index)).collect();
    by_left.sort_unstable_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));
    for (rank, (bounds, i)) in by_left.iter().enumerate() {
        let rivals =
            by_left[rank + 1..].iter().take_while(|(other, _)| other.min.x <= bounds.max.x);
        for (_, j) in rivals.filter(|(other, _)| other.overlaps(bounds)) {
            let neighbours = (i + 1) % count == *j || (j + 1) % count == *i;
            if !neighbours && across(side(*i), side(*j)) && across(side(*j), side(*i)) {
                return Err(Fault::CrossesItself);
            }
        }
    }
    Ok(())
}
