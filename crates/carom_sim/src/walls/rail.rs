//! A curve of lines and arcs that balls are held to.

use bevy_math::{DAffine2, DVec2};

use crate::Key;
use crate::fault::Fault;
use crate::geometry::{Edge, angle_between};
use crate::pose;
use crate::shape::Contour;
use crate::tolerance::ROUNDING;

/// Two pieces whose directions differ by fewer radians join smoothly. It allows for points that were rounded.
const SMOOTH: f64 = 1.0e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Length {
    edge: Edge,
    /// The distance along the rail at which this piece begins, and the piece's length.
    start: f64,
    length: f64,
    /// Whether there is a *break*, which is an end or a corner of the rail, at this piece's start and at its end.
    breaks: [bool; 2],
}

#[derive(Debug, PartialEq)]
pub struct Rail {
    /// The key of the rail's owner, the curve in the owner's local coordinates, and the owner's pose.
    pub(crate) key: Key,
    contour: Contour,
    pose: DAffine2,
    pieces: Vec<Length>,
    is_loop: bool,
    /// The greatest curvature of any piece.
    pub(crate) curvature: f64,
}

/// A point on a rail, such as the projection of a ball's position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub piece: u32,
    /// The distance from the start of the whole rail.
    pub distance: f64,
    pub point: DVec2,
    pub direction: DVec2,
    /// The distances to a break behind it and to a break ahead. Each is negative past that break.
    pub room: [f64; 2],
}

impl Rail {
    /// The contour's points must be finite.
    pub fn new(key: Key, contour: Contour, pose: DAffine2) -> Result<Self, Fault> {
        let has_arcs = contour.turns.iter().any(|&turn| turn != 0.0);
        if has_arcs && pose::even_scale(pose).is_none() {
            return Err(Fault::Conflicts("an uneven scale, since it has arcs"));
        }
        let measure =
            |edge: Edge| Length { edge, start: 0.0, length: edge.length(), breaks: [true; 2] };
        let mut pieces: Vec<Length> = contour.edges(pose).map(measure).collect();
        let count = pieces.len();
        let last = pieces.last().ok_or(Fault::TooFewPoints)?;
        let is_loop = last.edge.b == pieces[0].edge.a;
        for rank in 0..count - usize::from(!is_loop) {
            let (own, next) = (pieces[rank], (rank + 1) % count);
            let [before, after] =
                [own.edge.tangent(own.edge.b), pieces[next].edge.tangent(own.edge.b)];
            let is_corner = angle_between(before, after).abs() > SMOOTH;
            (pieces[rank].breaks[1], pieces[next].breaks[0]) = (is_corner, is_corner);
            pieces[next].start = if next == 0 { 0.0 } else { own.start + own.length };
        }
        let curvature = pieces.iter().map(|it| it.edge.turn.abs() / it.length).fold(0.0, f64::max);
        Ok(Self { key, contour, pose, pieces, is_loop, curvature })
    }

    /// This rail at another pose. `None` if the pose is unchanged or invalid.
    pub(crate) fn moved_to(&self, pose: DAffine2) -> Option<Self> {
        (pose != self.pose).then(|| Self::new(self.key, self.contour.clone(), pose).ok())?
    }

    pub fn length(&self) -> f64 {
        self.pieces.last().map_or(0.0, |last| last.start + last.length)
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.pieces.iter().map(|piece| piece.edge)
    }

    pub fn direction_at(&self, distance: f64, piece: u32) -> DVec2 {
        self.at(distance, piece).direction
    }

    /// The spot at a distance along the rail. At a corner, it is on the piece `known`.
    pub(crate) fn at(&self, distance: f64, known: u32) -> Spot {
        let rounding = ROUNDING * self.length();
        let is_within =
            |it: &&Length| (-rounding..=it.length + rounding).contains(&(distance - it.start));
        if let Some(own) = self.pieces.get(known as usize).filter(is_within) {
            return self.spot(known, (distance - own.start).clamp(0.0, own.length));
        }
        let whole = self.length();
        let distance =
            if self.is_loop { distance.rem_euclid(whole) } else { distance.clamp(0.0, whole) };
        let piece = self.pieces.partition_point(|it| it.start <= distance).saturating_sub(1);
        self.spot(piece as u32, distance - self.pieces[piece].start)
    }

    /// The spot on the whole rail that is nearest to a point.
    pub(crate) fn nearest(&self, point: DVec2) -> Spot {
        let closest =
            (0..).zip(&self.pieces).map(|(piece, it)| (piece, it.edge.closest_point(point)));
        let nearest = closest
            .min_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)));
        let (piece, point) = nearest.unwrap_or_default();
        self.follow(piece, point)
    }

    /// Projects a point onto the rail. The search starts at `piece` and passes no break, so a rail may cross itself.
    pub(crate) fn follow(&self, mut piece: u32, point: DVec2) -> Spot {
        let mut came_by = None;
        for _ in 0..self.pieces.len() {
            let (own, along) = (&self.pieces[piece as usize], self.along(piece, point));
            let end = usize::from(along > own.length);
            if (0.0..=own.length).contains(&along) || own.breaks[end] || came_by == Some(1 - end) {
                break;
            }
            (piece, came_by) = (self.beyond(piece, end).unwrap_or(piece), Some(end));
        }
        self.spot(piece, self.along(piece, point))
    }

    /// The piece that adjoins `piece` at its start (`end` = 0) or at its end (`end` = 1).
    pub(crate) fn beyond(&self, piece: u32, end: usize) -> Option<u32> {
        let count = self.pieces.len() as u32;
        let is_last = piece == [0, count - 1][end];
        (self.is_loop || !is_last).then_some((piece + [count - 1, 1][end]) % count)
    }

    /// The spot at the start of a piece, or at its end.
    pub(crate) fn end_of(&self, piece: u32, end: usize) -> Spot {
        self.spot(piece, self.pieces[piece as usize].length * end as f64)
    }

    fn along(&self, piece: u32, point: DVec2) -> f64 {
        let Length { edge, length, .. } = self.pieces[piece as usize];
        if edge.is_straight() {
            return (point - edge.a).dot(edge.b - edge.a) / length;
        }
        let middle = edge.a + edge.b - 2.0 * edge.centre;
        length * (0.5 + angle_between(middle, point - edge.centre) / edge.turn)
    }

    fn spot(&self, piece: u32, along: f64) -> Spot {
        let Length { edge, start, length, breaks } = self.pieces[piece as usize];
        let (point, room) = (edge.point(along / length), [along, length - along]);
        let room = [0, 1].map(|end| if breaks[end] { room[end] } else { f64::INFINITY });
        Spot { piece, distance: start + along, point, direction: edge.tangent(point), room }
    }
}
