//! The area that a stroke of some width covers: a band along each edge, and a piece for each joint and end.

use core::f32::consts::PI;

use bevy_math::DVec2;

use super::Contour;
use super::fill::{Filling, Join, combine, fill};
use super::outline::contour_edges;
use crate::fault::{Fault, bounded_vector, positive};
use crate::geometry::{Edge, angle_between};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cap {
    Butt,
    Square,
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Corner {
    /// A mitre longer than this many half widths is bevelled. With a limit of 1, every corner is bevelled.
    Mitre(f32),
    /// A mitre longer than the first value is cut square at the second value. Both are in half widths.
    Clipped([f32; 2]),
    Round,
}

#[derive(Clone, Copy, Debug)]
pub struct Nib {
    pub width: f32,
    /// At the start of a line, and at its end.
    pub caps: [Cap; 2],
    pub corner: Corner,
}

/// One anticlockwise outline, from points that each come with the turn of the edge to the next point.
fn piece(points: &[(DVec2, f64)]) -> Contour {
    let (points, turns) =
        points.iter().map(|(point, turn)| (point.as_vec2(), *turn as f32)).unzip();
    Contour { points, turns, closed: true }
}

fn stroke(contours: &[Contour], nib: Nib) -> Result<Vec<Contour>, Fault> {
    positive("stroke's width", nib.width)?;
    contours
        .iter()
        .flat_map(|it| &it.points)
        .try_for_each(|&point| bounded_vector("shape", point))?;
    let (half, mut pieces) = (0.5 * f64::from(nib.width), Vec::new());
    for contour in contours {
        let edges: Vec<Edge> = contour_edges(contour).filter(|edge| edge.a != edge.b).collect();
        // A line of no length is a dot, which is its two caps.
        let ends = match (edges.first().zip(edges.last()), &contour.points[..]) {
            (Some((first, last)), _) => {
                [(first.a, -first.tangent(first.a)), (last.b, last.tangent(last.b))]
            }
            (None, [dot, _, ..]) => [DVec2::NEG_X, DVec2::X].map(|way| (dot.as_dvec2(), way)),
            _ => continue,
        };
        pieces.extend(edges.iter().map(|edge| band(edge, half)));
        let next = edges.iter().skip(1).chain(edges.first().filter(|_| contour.closed));
        pieces.extend(
            edges.iter().zip(next).filter_map(|(old, new)| joint([old, new], half, nib.corner)),
        );
        for ((end, way), cap) in ends.into_iter().zip(nib.caps).filter(|_| !contour.closed) {
            let (side, ahead) = (way.perp() * half, way * half);
            pieces.extend(match cap {
                Cap::Butt => None,
                Cap::Round => {
                    Some(piece(&[(end, 0.0), (end - side, PI.into()), (end + side, 0.0)]))
                }
                Cap::Square => Some(piece(
                    &[end, end - side, end - side + ahead, end + side + ahead, end + side]
                        .map(|it| (it, 0.0)),
                )),
            });
        }
    }
    fill(&pieces, Filling::NonZero)
}

/// The band along one edge. Its points include the edge's own ends, so that the next piece meets it with no crack.
fn band(edge: &Edge, half: f64) -> Contour {
    let radius = if edge.is_straight() { f64::INFINITY } else { edge.a.distance(edge.centre) };
    // On the inside of a tight arc, the band ends at the arc's centre.
    let [right, left] =
        [-1.0, 1.0].map(|side| side * if side * edge.turn > 0.0 { half.min(radius) } else { half });
    let at = |point: DVec2, offset: f64| point + edge.tangent(point).perp() * offset;
    piece(&[
        (edge.a, 0.0),
        (at(edge.a, right), edge.turn),
        (at(edge.b, right), 0.0),
        (edge.b, 0.0),
        (at(edge.b, left), -edge.turn),
        (at(edge.a, left), 0.0),
    ])
}

/// What fills the gap on the outside of a bend.
fn joint([old, new]: [&Edge; 2], half: f64, corner: Corner) -> Option<Contour> {
    let (point, ways) = (new.a, [old.tangent(old.b), new.tangent(new.a)]);
    let turn = angle_between(ways[0], ways[1]);
    let [from, to] = if turn > 0.0 {
        ways.map(|way| way.perp() * -half)
    } else {
        [ways[1], ways[0]].map(|way| way.perp() * half)
    };
    let tip = (from + to) / (1.0 + ways[0].dot(ways[1]));
    (turn != 0.0).then(|| match corner {
        Corner::Round => piece(&[(point, 0.0), (point + from, turn.abs()), (point + to, 0.0)]),
        Corner::Mitre(limit) | Corner::Clipped([limit, _])
            if tip.length() <= f64::from(limit) * half =>
        {
            piece(&[point, point + from, point + tip, point + to].map(|it| (it, 0.0)))
        }
        Corner::Clipped([_, length]) => {
            // Extend each outer edge in its own direction, up to the line that cuts off the tip.
            let (out, [first, second]) = (
                (ways[0] - ways[1]).normalize(),
                if turn > 0.0 { [ways[0], -ways[1]] } else { [-ways[1], ways[0]] },
            );
            let run = (f64::from(length) * half - from.dot(out)).max(0.0) / first.dot(out);
            piece(
                &[
                    point,
                    point + from,
                    point + from + first * run,
                    point + to + second * run,
                    point + to,
                ]
                .map(|it| (it, 0.0)),
            )
        }
        Corner::Mitre(_) => piece(&[point, point + from, point + to].map(|it| (it, 0.0))),
    })
}

/// The area that some lines cover when they are filled, stroked or both. With neither, they are returned unchanged.
pub fn painted(
    lines: Vec<Contour>,
    filling: Option<Filling>,
    nib: Option<Nib>,
) -> Result<Vec<Contour>, Fault> {
    match (filling.map(|filling| fill(&lines, filling)).transpose()?, nib) {
        (Some(filled), Some(nib)) => combine(&filled, &stroke(&lines, nib)?, Join::Add),
        (None, Some(nib)) => stroke(&lines, nib),
        (filled, None) => Ok(filled.unwrap_or(lines)),
    }
}
