//! What a point sees: the lower envelope of the edges round it, by angle.
//!
//! Each edge that faces the point covers a span of angles. Envelopes are merged in pairs. Two curves
//! change places only where their lines or circles meet, so the outline is exact.

use core::f64::consts::{PI, TAU};

use arrayvec::ArrayVec;
use bevy_math::DVec2;

use super::Sees;
use crate::Key;
use crate::broad_phase::Disc;
use crate::geometry::{Bounds, Edge, angle_between, direction};
use crate::shape::Contour;
use crate::tolerance::{ARITHMETIC_NOISE, thickness};
use crate::walls::Walls;

/// A gap of up to this many roundings is a seam, and nothing is seen through it.
const SEAM: f64 = 4.0;

/// About the eye.
#[derive(Clone, Copy, PartialEq)]
enum Curve {
    Line {
        point: DVec2,
        along: DVec2,
    },
    /// `side` is −1 for the half that is nearer to the eye, and 1 for the other.
    Circle {
        centre: DVec2,
        radius: f64,
        side: f64,
    },
}

impl Curve {
    fn distance(self, way: DVec2) -> f64 {
        match self {
            Self::Line { point, along } => point.perp_dot(along) / way.perp_dot(along),
            Self::Circle { centre, radius, side } => {
                let miss = way.perp_dot(centre);
                way.dot(centre) + side * ((radius - miss) * (radius + miss)).max(0.0).sqrt()
            }
        }
        .max(0.0)
    }

    /// Where the two whole lines or circles meet. A point that is not finite is no meeting.
    fn meetings(self, other: Self) -> [DVec2; 2] {
        match (self, other) {
            (Self::Line { point, along }, Self::Line { point: second, along: way }) => {
                [point + along * ((second - point).perp_dot(way) / along.perp_dot(way)), DVec2::NAN]
            }
            (Self::Line { point, along }, Self::Circle { centre, radius, .. }) => {
                let foot = point + along * along.dot(centre - point);
                let half = (radius * radius - foot.distance_squared(centre)).sqrt();
                [foot - along * half, foot + along * half]
            }
            (Self::Circle { .. }, Self::Line { .. }) => other.meetings(self),
            (
                Self::Circle { centre, radius, .. },
                Self::Circle { centre: second, radius: size, .. },
            ) => {
                let (way, apart) = (second - centre).normalize_and_length();
                let point =
                    centre + way * (0.5 * (apart + (radius - size) * (radius + size) / apart));
                Self::Line { point, along: way.perp() }.meetings(self)
            }
        }
    }
}

/// A curve between two angles from the start of the cone.
#[derive(Clone, Copy)]
struct Span {
    angles: [f64; 2],
    curve: Curve,
    /// Its owner's order and key. The end of the range has none.
    owner: Option<(u64, Key)>,
}

pub struct View {
    eye: DVec2,
    start: DVec2,
    width: f64,
    range: f64,
    /// The spans that cast shadows, and those that do not.
    spans: [Vec<Span>; 2],
}

impl View {
    /// A cone of `width` radians, with a finite range.
    pub fn new(eye: DVec2, facing: DVec2, width: f64, range: f64) -> Self {
        let width = width.min(TAU);
        Self {
            eye,
            start: direction(-0.5 * width).rotate(facing),
            width,
            range,
            spans: Default::default(),
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.eye, self.range)
    }

    /// The members of the layers in `clear` cast no shadow.
    pub fn add_walls(&mut self, walls: Walls, sees: &impl Sees, clear: u32) {
        let mut pieces = Vec::new();
        walls.list_pieces_in(&self.bounds(), &mut pieces);
        for (wall, piece) in
            pieces.into_iter().map(|id| walls.placed_piece(id)).filter(|it| sees(&it.0.properties))
        {
            self.add(
                piece.edge,
                piece.two_sided,
                wall.rank(),
                wall.properties.layers.member & clear != 0,
            );
        }
    }

    pub fn add_ball(&mut self, ball: &Disc, clear: u32) {
        let (centre, radius) =
            (ball.centre.as_dvec2(), f64::from(ball.radius).max(thickness(ball.centre.as_dvec2())));
        let (way, apart) = (self.eye - centre).normalize_and_length();
        if apart > radius && apart - radius <= self.range {
            let turn = libm::acos(radius / apart);
            let [a, b] = [turn, -turn].map(|turn| centre + direction(turn).rotate(way) * radius);
            let curve = Curve::Circle { centre: centre - self.eye, radius, side: -1.0 };
            self.cover(
                [a, b].map(|end| end - self.eye),
                curve,
                (ball.order, ball.key),
                ball.member & clear != 0,
            );
        }
    }

    fn add(&mut self, edge: Edge, two_sided: bool, owner: (u64, Key), is_clear: bool) {
        let (near, on) = (thickness(self.eye), edge.closest_point(self.eye));
        let (a, b, centre) = (edge.a - self.eye, edge.b - self.eye, edge.centre - self.eye);
        if on.distance(self.eye) > self.range {
            return;
        } else if on.distance(self.eye) <= near && (edge.is_straight() || edge.turn < 0.0) {
            // As for a ray: from a solid's face, all of that side is hidden.
            if !two_sided && a.length().min(b.length()) > near {
                let along = edge.tangent(on);
                self.cover(
                    [-along, along],
                    Curve::Line { point: DVec2::ZERO, along },
                    owner,
                    is_clear,
                );
            }
            return;
        }
        // An arc is cut where it turns away from the eye.
        let mut shares: ArrayVec<f64, 4> = [0.0, 1.0].into_iter().collect();
        let radius = a.distance(centre);
        if !edge.is_straight() && centre.length() > radius {
            let turn = libm::acos(radius / centre.length());
            let tangents = [turn, -turn]
                .map(|turn| angle_between(a - centre, direction(turn).rotate(-centre)) / edge.turn);
            shares.extend(tangents.into_iter().filter(|share| *share > 0.0 && *share < 1.0));
            shares.sort_unstable_by(f64::total_cmp);
        }
        for pair in shares.windows(2) {
            let end = |share: f64| {
                if share == 0.0 {
                    a
                } else if share == 1.0 {
                    b
                } else {
                    edge.point(share) - self.eye
                }
            };
            let (mut ends, middle) =
                ([end(pair[0]), end(pair[1])], edge.point(0.5 * (pair[0] + pair[1])));
            let (along, to_middle) = (edge.tangent(middle), middle - self.eye);
            let curve = if edge.is_straight() {
                Curve::Line { point: a, along }
            } else {
                Curve::Circle { centre, radius, side: (to_middle - centre).dot(to_middle).signum() }
            };
            // It runs anticlockwise about an eye on its left.
            let turning = to_middle.perp_dot(along);
            if turning < 0.0 {
                ends.reverse();
            }
            if turning.abs() > ARITHMETIC_NOISE * to_middle.length() && (two_sided || turning > 0.0)
            {
                self.cover(ends, curve, owner, is_clear);
            }
        }
    }

    fn angle(&self, way: DVec2) -> f64 {
        angle_between(self.start, way).rem_euclid(TAU)
    }

    fn way(&self, angle: f64) -> DVec2 {
        direction(angle).rotate(self.start)
    }

    /// Adds a curve that runs anticlockwise between two directions.
    fn cover(&mut self, ends: [DVec2; 2], curve: Curve, owner: (u64, Key), is_clear: bool) {
        let [from, to] = ends.map(|end| self.angle(end));
        // No edge goes nearly all the way round: its ends have changed places by a rounding.
        if (to - from).rem_euclid(TAU) > 1.9 * PI {
            return;
        }
        for [from, to] in if from <= to { [[from, to], [0.0; 2]] } else { [[from, TAU], [0.0, to]] }
        {
            let span = Span { angles: [from, to.min(self.width)], curve, owner: Some(owner) };
            self.spans[usize::from(is_clear)]
                .extend((span.angles[0] < span.angles[1]).then_some(span));
        }
    }

    /// Visits each part of `angles` over which one of two spans is the nearer, with whether the first is.
    fn compare(
        &self,
        both: [&Span; 2],
        [from, to]: [f64; 2],
        mut visit: impl FnMut([f64; 2], bool),
    ) {
        let meetings =
            both[0].curve.meetings(both[1].curve).into_iter().filter(|point| point.is_finite());
        let mut cuts: ArrayVec<f64, 4> =
            meetings.map(|point| self.angle(point)).filter(|&it| it > from && it < to).collect();
        cuts.extend([from, to]);
        cuts.sort_unstable_by(f64::total_cmp);
        for pair in cuts.windows(2).filter(|pair| pair[0] < pair[1]) {
            // Off the middle, where a curve that only touches another often does so.
            let way = self.way(pair[0] + 0.47 * (pair[1] - pair[0]));
            let [first, second] = both.map(|span| (span.curve.distance(way), span.owner));
            visit([pair[0], pair[1]], first <= second);
        }
    }

    fn merge(&self, first: &[Span], second: &[Span]) -> Vec<Span> {
        let (mut merged, mut lists, mut at) = (Vec::<Span>::new(), [first, second], 0.0);
        let mut keep = |span: &Span, angles: [f64; 2]| match merged.last_mut() {
            Some(last)
                if (last.curve, last.owner, last.angles[1])
                    == (span.curve, span.owner, angles[0]) =>
            {
                last.angles[1] = angles[1]
            }
            _ => merged.push(Span { angles, ..*span }),
        };
        loop {
            lists = lists
                .map(|list| &list[list.iter().take_while(|span| span.angles[1] <= at).count()..]);
            let heads = lists.map(<[Span]>::first);
            let Some(next) = heads
                .iter()
                .flatten()
                .flat_map(|span| span.angles)
                .filter(|&it| it > at)
                .reduce(f64::min)
            else {
                return merged;
            };
            match heads.map(|head| head.filter(|span| span.angles[0] <= at)) {
                [Some(a), Some(b)] => self.compare([a, b], [at, next], |angles, is_first| {
                    keep(if is_first { a } else { b }, angles)
                }),
                [Some(only), None] | [None, Some(only)] => keep(only, [at, next]),
                [None, None] => {}
            }
            at = next;
        }
    }

    fn envelope(&self, spans: &[Span]) -> Vec<Span> {
        let (first, second) = spans.split_at(spans.len() / 2);
        if first.is_empty() {
            second.to_vec()
        } else {
            self.merge(&self.envelope(first), &self.envelope(second))
        }
    }

    /// The outline of what is seen, anticlockwise, and the things that are seen, in the order of ties.
    pub fn finish(&self) -> (Contour, Vec<Key>) {
        let curve = Curve::Circle { centre: DVec2::ZERO, radius: self.range, side: 1.0 };
        let mut outline = self.merge(
            &self.envelope(&self.spans[0]),
            &[Span { angles: [0.0, self.width], curve, owner: None }],
        );
        self.close_seams(&mut outline);
        let mut seen: Vec<(u64, Key)> = outline.iter().filter_map(|span| span.owner).collect();
        for span in &self.spans[1] {
            let first = outline.partition_point(|it| it.angles[1] <= span.angles[0]);
            for cover in outline[first..].iter().take_while(|it| it.angles[0] < span.angles[1]) {
                let angles =
                    [span.angles[0].max(cover.angles[0]), span.angles[1].min(cover.angles[1])];
                self.compare([span, cover], angles, |_, is_nearer| {
                    seen.extend(span.owner.filter(|_| is_nearer))
                });
            }
        }
        seen.sort_unstable();
        seen.dedup();
        (self.contour(&outline), seen.into_iter().map(|it| it.1).collect())
    }

    fn close_seams(&self, outline: &mut Vec<Span>) {
        let mut before = outline.last().copied();
        outline.retain(|span| {
            let way = self.way(span.angles[0]);
            let near = before
                .replace(*span)
                .map_or(self.range, |it| it.curve.distance(self.way(it.angles[1])));
            let gap = (span.angles[1] - span.angles[0]) * near;
            let is_behind = span.curve.distance(way) > near + SEAM * gap;
            !(is_behind && near > 0.0 && gap <= SEAM * thickness(self.eye.abs() + near))
        });
    }

    fn contour(&self, outline: &[Span]) -> Contour {
        let mut marks = Vec::from_iter(
            (self.width < TAU || outline.is_empty()).then_some((self.eye.as_vec2(), 0.0)),
        );
        for span in outline {
            let [from, to] = span.angles;
            // In parts of at most a quarter turn about the eye, so that no arc turns by more than a half.
            let count = if matches!(span.curve, Curve::Line { .. }) {
                1.0
            } else {
                ((to - from) / (0.5 * PI)).ceil()
            };
            let point = |part: u8| {
                let way = self.way(from + (to - from) * (f64::from(part) / count).min(1.0));
                way * span.curve.distance(way).min(self.range)
            };
            for part in 0..=count as u8 {
                let turn = match span.curve {
                    Curve::Circle { centre, side, .. } if f64::from(part) < count => {
                        let turn =
                            side * angle_between(point(part) - centre, point(part + 1) - centre);
                        side * if turn < -0.5 * PI { turn + TAU } else { turn }
                    }
                    _ => 0.0,
                };
                let mark = ((self.eye + point(part)).as_vec2(), turn as f32);
                marks.pop_if(|last| last.0 == mark.0);
                marks.push(mark);
            }
        }
        let (points, turns) = marks.into_iter().unzip();
        Contour { points, turns, closed: true }
    }
}
