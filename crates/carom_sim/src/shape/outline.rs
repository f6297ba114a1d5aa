use core::f64::consts::{FRAC_PI_2, TAU};
use core::ops::Range;

use bevy_math::{DAffine2, DVec2, Vec2};

use super::fit::fit;
use super::nesting::{self, Loop};
use super::{Contour, WallShape, WallSides};
use crate::geometry::{Bounds, Edge, Piece, direction};
use crate::tolerance::{ARITHMETIC_NOISE, DIRECTION_NOISE, ELLIPSE_FIT, ROUNDING};

/// A run of edges, each starting where the last ended.
#[derive(Clone, Debug)]
struct Chain {
    edges: Range<usize>,
    closed: bool,
    bounds: Bounds,
}

/// A checked shape as edges in the world. It keeps its buffers from one shape to the next.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    edges: Vec<Edge>,
    chains: Vec<Chain>,
    mirrored: bool,
    /// The world direction of the shape's local Y axis.
    up: DVec2,
}

impl Outline {
    pub fn of(shape: &WallShape, pose: DAffine2) -> Self {
        let mut outline = Self::default();
        outline.trace(shape, WallSides::Solid, pose);
        outline
    }

    /// Each run of edges, and whether it is closed.
    pub fn chains(&self) -> impl Iterator<Item = (&[Edge], bool)> {
        self.chains.iter().map(|chain| (&self.edges[chain.edges.clone()], chain.closed))
    }

    pub fn bounds(&self) -> Bounds {
        self.chains.iter().fold(Bounds::EMPTY, |all, chain| all.union(chain.bounds))
    }

    pub(crate) fn trace(&mut self, shape: &WallShape, _: WallSides, pose: DAffine2) {
        self.edges.clear();
        self.chains.clear();
        self.mirrored = pose.matrix2.determinant() < 0.0;
        self.up = pose.matrix2.y_axis.normalize_or_zero();
        match *shape {
            WallShape::Segment(a, b) => self.add(lines(&[a, b], false), false, pose),
            WallShape::Polyline(ref points) => self.add(lines(points, false), false, pose),
            WallShape::Polygon(ref points) => self.add(lines(points, true), true, pose),
            WallShape::Rectangle { size, center } => {
                // Bottom, right, top, left: a ray's hit names the edge by this order.
                let corner = |turns: usize| {
                    let (x, y) = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)][turns % 4];
                    center.as_dvec2() + size.as_dvec2() * DVec2::new(x, y)
                };
                self.add((0..4).map(|side| Edge::line(corner(side), corner(side + 1))), true, pose);
            }
            WallShape::Circle(radius) => self.add(circle(radius.into()), true, pose),
            WallShape::Ellipse(half_size) => {
                self.add(circle(1.0), true, pose * DAffine2::from_scale(half_size.as_dvec2()));
            }
            WallShape::Arc { radius, from, to } => {
                let (radius, from, to) = (f64::from(radius), f64::from(from), f64::from(to));
                let turn =
                    if to < from { (to - from).rem_euclid(TAU) } else { (to - from).min(TAU) };
                let (a, b) = (direction(from) * radius, direction(from + turn) * radius);
                let turn = if radius > 0.0 { turn } else { 0.0 };
                self.add(Edge { a, b, turn, centre: DVec2::ZERO }.quarters(), false, pose);
            }
            WallShape::Capsule { a, b, radius } => {
                self.add(capsule(a.as_dvec2(), b.as_dvec2(), radius.into()), true, pose);
            }
            WallShape::Path(ref contours) => {
                for contour in contours {
                    self.add(contour_edges(contour), contour.closed, pose);
                }
            }
        }
    }

    fn add(&mut self, local: impl Iterator<Item = Edge>, mut closed: bool, pose: DAffine2) {
        let start = self.edges.len();
        let mut last_point = pose.translation;
        for edge in local {
            last_point = pose.transform_point2(edge.b);
            if pose.transform_point2(edge.a) != last_point {
                self.place(edge, pose);
            }
        }
        if self.edges.len() == start {
            self.edges.push(Edge::line(last_point, last_point));
            closed = false;
        }
        let bounds =
            self.edges[start..].iter().fold(Bounds::EMPTY, |all, edge| all.union(edge.bounds()));
        self.chains.push(Chain { edges: start..self.edges.len(), closed, bounds });
    }

    fn place(&mut self, edge: Edge, pose: DAffine2) {
        let (a, b) = (pose.transform_point2(edge.a), pose.transform_point2(edge.b));
        if edge.is_straight() {
            return self.edges.push(Edge::line(a, b));
        }
        let (x, y) = (pose.matrix2.x_axis, pose.matrix2.y_axis);
        let hand = if self.mirrored { -1.0 } else { 1.0 };
        if x.perp() * hand == y || (x.perp() * hand).distance(y) <= ARITHMETIC_NOISE * x.length() {
            let centre = pose.transform_point2(edge.centre);
            return self.edges.push(Edge::arc(centre, a, b, edge.turn * hand));
        }
        let stretched = |fraction: f64| {
            let point = if fraction == 1.0 { edge.b } else { edge.point(fraction) };
            (pose.transform_point2(point), pose.transform_vector2(edge.tangent(point)))
        };
        let size = edge.a.distance(edge.b) * x.length().max(y.length());
        fit(&stretched, ELLIPSE_FIT * size, &mut self.edges);
    }

    /// The pieces of the wall in `slot`, each directed so that its left side blocks. A closed one-way outline keeps
    /// only the pieces that face up, which makes it a platform.
    pub(crate) fn pieces(&self, sides: WallSides, slot: u32) -> impl Iterator<Item = Piece> {
        let rounding = (ROUNDING * self.bounds().magnitude()) as f32;
        let is_solid = move |chain: &Chain| chain.closed && sides != WallSides::Hollow;
        let as_loop =
            |chain: &Chain| Loop { edges: &self.edges[chain.edges.clone()], bounds: chain.bounds };
        let loops =
            || self.chains.iter().filter(|it| is_solid(it)).map(as_loop).collect::<Vec<_>>();
        let mut holes =
            if self.chains.len() > 1 { nesting::holes(&loops()) } else { Vec::new() }.into_iter();
        self.chains.iter().flat_map(move |chain| {
            let is_platform = chain.closed && sides == WallSides::OneWay;
            let encloses = is_solid(chain) && !is_platform;
            // The solid must lie on the right of each piece.
            let reversed = if is_solid(chain) {
                as_loop(chain).is_anticlockwise() != holes.next().unwrap_or(false)
            } else {
                self.mirrored
            };
            let count = chain.edges.len();
            let index = move |rank: usize| {
                chain.edges.start + if reversed { count - 1 - rank } else { rank }
            };
            let edge = move |rank: usize| {
                let edge = self.edges[index(rank)];
                if reversed { edge.reversed() } else { edge }
            };
            let is_kept = move |rank: usize| {
                let faces_up = |edge: Edge| {
                    (edge.b - edge.a).perp_dot(self.up) > DIRECTION_NOISE * edge.a.distance(edge.b)
                };
                !is_platform || faces_up(edge(rank % count))
            };
            (0..count).filter(move |&rank| is_kept(rank)).map(move |rank| {
                let (before, edge) = (edge((rank + count - 1) % count), edge(rank));
                Piece {
                    wall: slot,
                    index: index(rank) as u32,
                    two_sided: !encloses && sides != WallSides::OneWay,
                    encloses,
                    starts_line: (!chain.closed && rank == 0) || !is_kept(rank + count - 1),
                    ends_line: (!chain.closed && rank == count - 1) || !is_kept(rank + 1),
                    reversed,
                    rounding,
                    edge,
                    arrival: before.tangent(before.b),
                    start_tangent: edge.tangent(edge.a),
                    end_tangent: edge.tangent(edge.b),
                }
            })
        })
    }
}

fn links(points: &[Vec2], closed: bool) -> impl Iterator<Item = (DVec2, DVec2)> {
    let ends = points.iter().skip(1).chain(points.first().filter(|_| closed));
    points.iter().zip(ends).map(|(a, b)| (a.as_dvec2(), b.as_dvec2()))
}

fn lines(points: &[Vec2], closed: bool) -> impl Iterator<Item = Edge> {
    links(points, closed).map(|(a, b)| Edge::line(a, b))
}

pub(super) fn contour_edges(contour: &Contour) -> impl Iterator<Item = Edge> {
    let turns = contour.turns.iter().copied().chain(core::iter::repeat(0.0));
    links(&contour.points, contour.closed)
        .zip(turns)
        .flat_map(|((a, b), turn)| Edge::bent(a, b, turn.into()).quarters())
}

fn quarter(centre: DVec2, from: DVec2) -> Edge {
    Edge::arc(centre, centre + from, centre + from.perp(), FRAC_PI_2)
}

fn circle(radius: f64) -> impl Iterator<Item = Edge> {
    [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
        .into_iter()
        .map(move |axis| quarter(DVec2::ZERO, axis * radius))
}

fn capsule(a: DVec2, b: DVec2, radius: f64) -> impl Iterator<Item = Edge> {
    let ahead = Edge::line(a, b).tangent(a) * radius;
    [(a, b, ahead), (b, a, -ahead)].into_iter().flat_map(|(from, to, ahead)| {
        let right = -ahead.perp();
        [Edge::line(from + right, to + right), quarter(to, right), quarter(to, ahead)]
    })
}
