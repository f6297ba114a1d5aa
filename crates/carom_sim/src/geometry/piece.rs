use core::borrow::Borrow;

use bevy_math::DVec2;

use super::{Bounds, Edge, Form, Parabola, Polynomial, Surface, Sweep};

/// Tangents within this sine are in line, so their joint is smooth or folds straight back.
const IN_LINE: f64 = 1.0e-9;

/// One edge of a wall, in the wall's home frame, with the corners that belong to it. It blocks balls on its left.
#[derive(Clone, Debug)]
#[repr(C, align(64))] // What a thin ray reads comes first, to share a cache line.
pub(crate) struct Piece {
    /// The slot of its wall.
    pub wall: u32,
    /// The piece's index in the shape's own order of edges.
    pub index: u32,
    pub two_sided: bool,
    /// It is part of the outline of a solid.
    pub encloses: bool,
    pub starts_line: bool,
    pub ends_line: bool,
    /// It runs against the shape's own order.
    pub reversed: bool,
    /// How far rounding error may have moved the piece.
    pub rounding: f32,
    pub edge: Edge,
    /// The direction in which the piece before it arrives.
    pub arrival: DVec2,
    pub start_tangent: DVec2,
    pub end_tangent: DVec2,
}

impl Piece {
    /// The slots of [`Self::surface`]: the left face, the right face and the two corners.
    pub const SLOTS: core::ops::Range<u8> = 0..4;
    /// The slots whose surfaces can mask a sharper surface.
    pub const BLUNT_SLOTS: core::ops::Range<u8> = 0..2;

    /// The slots that a ball may touch on a path, within a time.
    #[inline]
    pub fn slots_near(&self, _: &Parabola, _: f64, _: f64) -> core::ops::Range<u8> {
        Self::SLOTS
    }

    /// Whether a slot is a face that looks out of the solid.
    #[inline]
    pub fn is_front(&self, slot: u8) -> bool {
        slot == 0
    }

    /// The front face, at a point of the piece.
    pub fn front_face(&self, _: DVec2) -> Surface {
        self.face(1.0)
    }

    /// The unit normal of the front face, at a point of the piece.
    #[inline]
    pub fn front_at(&self, point: DVec2) -> DVec2 {
        self.edge.tangent(point).perp()
    }

    #[inline]
    pub fn closest_point(&self, point: DVec2) -> DVec2 {
        self.edge.closest_point(point)
    }

    /// Whether a point of the piece is within `reach` of where another begins.
    pub fn ends_near(&self, point: DVec2, reach: f64) -> bool {
        [self.edge.a, self.edge.b].iter().any(|end| end.distance(point) <= reach)
    }

    /// Four points of the piece, which include its furthest points in both directions along a unit axis.
    pub fn extremes(&self, axis: DVec2) -> [DVec2; 4] {
        let edge = self.edge;
        let reach = axis * edge.a.distance(edge.centre);
        [
            edge.a,
            edge.b,
            edge.closest_point(edge.centre + reach),
            edge.closest_point(edge.centre - reach),
        ]
    }

    pub fn bounds(&self) -> Bounds {
        self.edge.bounds()
    }

    /// If it is straight, its ends and its normal.
    pub fn as_flat(&self) -> Option<([DVec2; 2], DVec2)> {
        self.edge.is_straight().then(|| ([self.edge.a, self.edge.b], self.start_tangent.perp()))
    }

    /// The fraction of a chord after which the chord may come within `margin` of the piece.
    #[inline]
    pub fn first_nearness(&self, start: DVec2, chord: DVec2, margin: f64) -> f64 {
        let edge = &self.edge;
        let (area, start, chord) = if edge.is_straight() {
            let seen = |vector: DVec2| {
                DVec2::new(self.start_tangent.dot(vector), self.start_tangent.perp_dot(vector))
            };
            (Bounds::between(DVec2::ZERO, seen(edge.b - edge.a)), seen(start - edge.a), seen(chord))
        } else {
            (edge.bounds(), start, chord)
        };
        area.grown(margin).clip(start, chord, 1.0).map_or(f64::INFINITY, |(near, _)| near)
    }

    /// Adds the times at which a swept ball may be exactly its radius from the piece's face, or from either end.
    pub fn add_passings(
        &self,
        &Sweep { path, duration, radius: level, .. }: &Sweep,
        times: &mut Vec<f64>,
    ) {
        let mut add = |mut polynomial: Polynomial, level: f64| {
            polynomial.0[0] -= level;
            times.extend(polynomial.roots(duration));
        };
        let edge = &self.edge;
        for (end, side) in [(edge.a, level), (edge.b, -level)] {
            add(path.distance_squared(end), level * level);
            if edge.is_straight() {
                add(path.along(edge.a, self.start_tangent.perp()), side);
            } else {
                let reach = edge.a.distance(edge.centre) + side;
                add(path.distance_squared(edge.centre), reach * reach);
            }
        }
    }

    #[inline]
    pub fn surface(&self, slot: u8) -> Option<Surface> {
        match slot {
            0 => Some(self.face(1.0)),
            1 => self.two_sided.then(|| self.face(-1.0)),
            2 if self.starts_line => {
                Some(self.cap(self.edge.a, -self.start_tangent, self.start_tangent))
            }
            2 => self.joint(),
            _ => self.ends_line.then(|| self.cap(self.edge.b, self.end_tangent, self.end_tangent)),
        }
    }

    /// The direction in which the shape's outline runs, on the surface of this piece that has this normal.
    pub fn way_along(&self, normal: DVec2) -> DVec2 {
        let is_on_the_right =
            self.two_sided && (self.start_tangent + self.end_tangent).perp_dot(normal) < 0.0;
        let along = if is_on_the_right { normal.perp() } else { -normal.perp() };
        if self.reversed { -along } else { along }
    }

    /// Whether a slot is the free end of a line.
    pub fn is_tip(&self, slot: u8) -> bool {
        slot == 3 || (slot == 2 && self.starts_line)
    }

    #[inline]
    fn face(&self, side: f64) -> Surface {
        let Edge { a, b, turn, centre } = self.edge;
        let form = if turn == 0.0 {
            Form::Flat { point: a, normal: self.start_tangent.perp() * side }
        } else {
            Form::Round { centre, radius: a.distance(centre), outward: -side * turn.signum() }
        };
        Surface {
            form,
            ends: [(a, self.start_tangent), (b, -self.end_tangent)],
            one_way_tip: false,
        }
    }

    #[inline]
    fn cap(&self, point: DVec2, outward: DVec2, tangent: DVec2) -> Surface {
        let side = if self.two_sided { outward } else { tangent.perp() };
        Surface { one_way_tip: !self.two_sided, ..Surface::corner(point, outward, side) }
    }

    /// The corner at the start, if it sticks out on a side that blocks.
    #[inline]
    fn joint(&self) -> Option<Surface> {
        let turn = self.arrival.perp_dot(self.start_tangent);
        let ahead = self.arrival.dot(self.start_tangent) > 0.0;
        let sticks_out = if turn.abs() < IN_LINE { !ahead } else { self.two_sided || turn < 0.0 };
        sticks_out.then(|| Surface::corner(self.edge.a, self.arrival, -self.start_tangent))
    }

    /// Whether `point` is inside the solid that these pieces outline.
    pub fn enclose(pieces: impl Iterator<Item = impl Borrow<Self>>, point: DVec2) -> bool {
        pieces.filter(|it| it.borrow().encloses && it.borrow().edge.toggles(point)).count() % 2 == 1
    }

    /// A cheap, conservative test: it is always true when `point` is within `reach` of the piece.
    #[inline]
    pub fn may_be_within(&self, point: DVec2, reach: f64) -> bool {
        let Edge { a, b, turn, centre } = self.edge;
        if turn == 0.0 {
            let tangent = self.start_tangent;
            (tangent.perp_dot(point - a).abs() <= reach)
                & (tangent.dot(point - a) >= -reach)
                & (tangent.dot(point - b) <= reach)
        } else {
            (point.distance(centre) - a.distance(centre)).abs() <= reach
        }
    }
}
