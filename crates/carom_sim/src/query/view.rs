//! The area visible from a point: the lower envelope, by angle, of the edges round that point.
//!
//! Each edge that faces the point covers a span of angles. Envelopes are merged in pairs. The nearer of two curves
//! changes only where their lines or circles intersect, so the outline is exact.

use core::f64::consts::{PI, TAU};

use arrayvec::ArrayVec;
use bevy_math::{DAffine2, DVec2};

use super::{Ray, Sees};
use crate::Key;
use crate::broad_phase::Disc;
use crate::geometry::{Bounds, Edge, angle_between, direction};
use crate::shape::Contour;
use crate::tolerance::{ARITHMETIC_NOISE, thickness};
use crate::walls::{Effect, Walls};

/// A gap of up to this many rounding errors is a seam, and nothing is seen through it.
const SEAM: f64 = 4.0;

/// A line or a circle, in coordinates relative to the eye.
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

    /// The curve as seen through a portal that rotates, scales or mirrors by `map`.
    fn mapped(self, map: DAffine2) -> Self {
        let turned = |vector: DVec2| map.transform_vector2(vector);
        match self {
            Self::Line { point, along } => {
                Self::Line { point: turned(point), along: turned(along).normalize_or_zero() }
            }
            Self::Circle { centre, radius, side } => Self::Circle {
                centre: turned(centre),
                radius: turned(DVec2::X * radius).length(),
                side,
            },
        }
    }

    /// The intersections of the two full lines or circles. A point that is not finite stands for no intersection.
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
    /// The order and key of the wall or ball that it belongs to. `None` for the circle at the view's range.
    owner: Option<(u64, Key)>,
}

pub struct View {
    eye: DVec2,
    start: DVec2,
    width: f64,
    range: f64,
    /// The spans that cast shadows, and those that do not.
    spans: [Vec<Span>; 2],
    /// The curve and key of the exit portal that this view looks out of. Nothing nearer than that curve is seen.
    window: Option<(Curve, Key)>,
}

pub struct Seen {
    /// The outline of the visible area, anticlockwise.
    pub outline: Contour,
    /// The order and key of each wall or ball that is seen. There may be duplicates.
    pub things: Vec<(u64, Key)>,
    /// For each portal that is seen, a view out of its exit, with nothing added yet.
    pub beyond: Vec<View>,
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
            window: None,
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.eye, self.range)
    }

    /// Adds the walls in range. Those in the `clear` layers cast no shadow, except portals that `enters` accepts.
    pub fn add_walls(
        &mut self,
        walls: Walls,
        (sees, enters): (&impl Sees, &impl Sees),
        clear: u32,
    ) {
        let mut pieces = Vec::new();
        walls.list_pieces_in(&self.bounds(), &mut pieces);
        for (wall, piece) in pieces.into_iter().map(|id| walls.placed_piece(id)) {
            let (own, rank) = (&wall.properties, wall.rank());
            let is_exit = self.window.is_some_and(|(_, exit)| exit == own.key);
            match own.effect.as_deref() {
                // A wrapping box is a portal only from the inside.
                Some(Effect::Wrap(_)) if enters(own) => {
                    self.add(piece.edge.reversed(), false, rank, false)
                }
                _ if is_exit => {}
                Some(&Effect::Portal(exit)) if enters(own) && walls.contains(exit) => {
                    self.add(piece.edge, piece.two_sided, rank, false)
                }
                _ if sees(own) => {
                    self.add(piece.edge, piece.two_sided, rank, own.layers.member & clear != 0)
                }
                _ => {}
            }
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
            // As for a ray: if the eye is on a solid's face, everything on the solid's side is hidden.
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
            // An edge runs anticlockwise about the eye if the eye is on its left.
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
        // No edge covers nearly a full turn. Such a span means that rounding has swapped its ends.
        if (to - from).rem_euclid(TAU) > 1.9 * PI {
            return;
        }
        for [from, to] in if from <= to { [[from, to], [0.0; 2]] } else { [[from, TAU], [0.0, to]] }
        {
            let span = Span { angles: [from, to.min(self.width)], curve, owner: Some(owner) };
            let mut spans = core::mem::take(&mut self.spans[usize::from(is_clear)]);
            match self.window {
                _ if span.angles[0] >= span.angles[1] => {}
                None => spans.push(span),
                Some((curve, _)) => {
                    let window = Span { curve, owner: None, ..span };
                    self.compare([&window, &span], span.angles, |angles, is_beyond| {
                        spans.extend(is_beyond.then_some(Span { angles, ..span }));
                    });
                }
            }
            self.spans[usize::from(is_clear)] = spans;
        }
    }

    /// Splits `angles` where the two spans cross. Visits each part, with whether the first span is nearer there.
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
            // Sample away from the middle, since tangent curves often touch exactly there.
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

    /// The view through a span of the outline, if that span belongs to a portal.
    fn through(&self, walls: Walls, span: &Span) -> Option<Self> {
        let (entry, _) = walls.find(span.owner?.1).filter(|it| it.0.properties.is_portal())?;
        let middle = self.way(0.5 * (span.angles[0] + span.angles[1]));
        let (map, exit) = match entry.exit() {
            Some(exit) => (walls.find(exit)?.0.world_pose() * entry.world_pose().inverse(), exit),
            None => {
                let start = self.eye + middle * (span.curve.distance(middle) - thickness(self.eye));
                let ray = Ray::new(start, middle, f64::INFINITY, 0.0);
                let passage =
                    walls.next_portal(&ray, None, &|it| it.key == entry.properties.key)?;
                let shift = passage.onward.origin - ray.at(passage.distance);
                (DAffine2::from_translation(shift), passage.exit)
            }
        };
        let [from, to] = span.angles.map(|angle| map.transform_vector2(self.way(angle)));
        let [from, to] = if map.matrix2.determinant() < 0.0 { [to, from] } else { [from, to] };
        // A portal's scale changes the apparent distance of the eye, but not the range that is left beyond the portal.
        let (near, scale) = (span.curve.distance(middle), map.transform_vector2(middle).length());
        Some(Self {
            eye: map.transform_point2(self.eye),
            start: from.try_normalize()?,
            width: angle_between(from, to).rem_euclid(TAU),
            range: self.range + near * (scale - 1.0),
            spans: Default::default(),
            window: Some((span.curve.mapped(map), exit)),
        })
    }

    pub fn finish(&self, walls: Walls) -> Seen {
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
        let is_portal = |key: Key| walls.find(key).is_some_and(|it| it.0.properties.is_portal());
        let portals = outline.iter().filter(|_| walls.have_portals());
        let beyond = portals.filter_map(|span| self.through(walls, span)).collect();
        seen.retain(|it| !(walls.have_portals() && is_portal(it.1)));
        Seen { outline: self.contour(&outline), things: seen, beyond }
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
        let near_ends: ArrayVec<DVec2, 2> = match self.window {
            Some((curve, _)) => [self.width, 0.0]
                .map(|angle| self.way(angle) * curve.distance(self.way(angle)))
                .into(),
            None => (self.width < TAU || outline.is_empty())
                .then_some(DVec2::ZERO)
                .into_iter()
                .collect(),
        };
        let mut marks =
            Vec::from_iter(near_ends.iter().map(|end| ((self.eye + end).as_vec2(), 0.0)));
        for span in outline {
            let [from, to] = span.angles;
            // Split into parts of at most a quarter turn about the eye, so that no arc exceeds a half turn.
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
