use core::f64::consts::FRAC_PI_2;

use bevy_math::DVec2;
use carom_math::precise::closest_fraction;

use super::{Bounds, direction};

/// An arc flatter than this many radians is straight: its centre would be too far off to be exact.
const STRAIGHT: f64 = 1.0e-5;
/// A quarter turn that was stored in f32 may be too large by this fraction, and still counts as one part.
const TURN_ROUNDING: f64 = 1.0e-6;

/// A segment, or an arc of at most a quarter turn, from `a` to `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub a: DVec2,
    pub b: DVec2,
    /// The radians that it turns, anticlockwise. Zero for a segment.
    pub turn: f64,
    /// The centre of an arc.
    pub centre: DVec2,
}

impl Edge {
    pub fn line(a: DVec2, b: DVec2) -> Self {
        Self { a, b, turn: 0.0, centre: DVec2::ZERO }
    }

    pub fn arc(centre: DVec2, a: DVec2, b: DVec2, turn: f64) -> Self {
        if a == b { Self::line(a, b) } else { Self { a, b, turn, centre } }
    }

    /// The curve from `a` to `b` that turns by `turn`, which may be more than a quarter turn.
    pub fn bent(a: DVec2, b: DVec2, turn: f64) -> Self {
        if turn.abs() < STRAIGHT {
            return Self::line(a, b);
        }
        Self::arc(0.5 * (a + b + (b - a).perp() / libm::tan(0.5 * turn)), a, b, turn)
    }

    /// Splits a long arc into parts of at most a quarter turn.
    pub fn quarters(self) -> impl Iterator<Item = Self> {
        let count = (self.turn.abs() / FRAC_PI_2 - TURN_ROUNDING).ceil().max(1.0) as u32;
        let point = move |part: u32| match part {
            0 => self.a,
            _ if part == count => self.b,
            _ => self.point(f64::from(part) / f64::from(count)),
        };
        let turn = self.turn / f64::from(count);
        (0..count).map(move |part| Self { a: point(part), b: point(part + 1), turn, ..self })
    }

    #[inline]
    pub fn is_straight(&self) -> bool {
        self.turn == 0.0
    }

    pub fn point(&self, fraction: f64) -> DVec2 {
        if self.is_straight() {
            self.a.lerp(self.b, fraction)
        } else {
            self.centre + direction(self.turn * fraction).rotate(self.a - self.centre)
        }
    }

    /// The unit direction of travel at a point of the edge.
    #[inline]
    pub fn tangent(&self, point: DVec2) -> DVec2 {
        let along = if self.is_straight() {
            self.b - self.a
        } else {
            (point - self.centre).perp() * self.turn.signum()
        };
        let length = along.length();
        if length > 0.0 { along / length } else { DVec2::X }
    }

    pub fn length(&self) -> f64 {
        if self.is_straight() {
            self.a.distance(self.b)
        } else {
            self.a.distance(self.centre) * self.turn.abs()
        }
    }

    pub fn reversed(self) -> Self {
        Self { a: self.b, b: self.a, turn: -self.turn, ..self }
    }

    #[inline]
    pub fn closest_point(&self, point: DVec2) -> DVec2 {
        if self.is_straight() {
            return self.a + (self.b - self.a) * closest_fraction(point, self.a, self.b);
        }
        let offset = point - self.centre;
        if self.spans(offset) {
            self.centre + offset * (self.a.distance(self.centre) / offset.length())
        } else if point.distance_squared(self.a) <= point.distance_squared(self.b) {
            self.a
        } else {
            self.b
        }
    }

    /// Whether the arc has a point in this direction from its centre.
    fn spans(&self, towards: DVec2) -> bool {
        let (from, to) = (self.a - self.centre, self.b - self.centre);
        from.perp_dot(towards) * self.turn >= 0.0
            && towards.perp_dot(to) * self.turn >= 0.0
            && towards.dot(from + to) > 0.0
    }

    pub fn bounds(&self) -> Bounds {
        let ends = Bounds::between(self.a, self.b);
        if self.is_straight() {
            return ends;
        }
        let radius = self.a.distance(self.centre);
        [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
            .into_iter()
            .filter(|&axis| self.spans(axis))
            .fold(ends, |bounds, axis| bounds.including(self.centre + axis * radius))
    }

    /// Twice the signed area between the edge and `origin`.
    pub fn double_area(&self, origin: DVec2) -> f64 {
        let chord = (self.a - origin).perp_dot(self.b - origin);
        if self.is_straight() {
            return chord;
        }
        chord + self.a.distance_squared(self.centre) * (self.turn - libm::sin(self.turn))
    }

    /// The even-odd test: a point is inside a closed outline if this is true for an odd number of its edges.
    pub fn toggles(&self, point: DVec2) -> bool {
        let chord = self.b - self.a;
        // A point on the chord is treated as very slightly to its right, and then very slightly above it.
        let side = [chord.perp_dot(point - self.a), -chord.y, chord.x];
        let left = side.into_iter().find(|&side| side != 0.0).is_some_and(|side| side > 0.0);
        let crosses = (self.a.y > point.y) != (self.b.y > point.y) && left == (chord.y > 0.0);
        let in_bulge = !self.is_straight()
            && left == (self.turn < 0.0)
            && point.distance_squared(self.centre) < self.a.distance_squared(self.centre);
        crosses != in_bulge
    }
}
