//! The mass moments of a shape.

use core::ops::Add;

use bevy_math::DVec2;

use crate::geometry::Piece;

/// An arc is approximated by this many chords, which makes its moments accurate to one part in a million.
const CHORDS: u32 = 1024;

/// The integrals of 1, of r and of r², over an area or along a line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    pub size: f64,
    pub first: DVec2,
    pub second: f64,
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (size, first) = (self.size + other.size, self.first + other.first);
        Self { size, first, second: self.second + other.second }
    }
}

impl Moments {
    /// The moments of the area that some pieces enclose, and of their outline. Each chord from a to b adds a rod to the
    /// outline, and a triangle with the origin to the area.
    pub fn of(pieces: &[Piece]) -> [Self; 2] {
        let [mut area, mut line] = [Self::default(); 2];
        for Piece { edge, encloses, .. } in pieces {
            let count = if edge.is_straight() { 1 } else { CHORDS };
            for chord in 0..count {
                let [a, b] =
                    [chord, chord + 1].map(|it| edge.point(f64::from(it) / f64::from(count)));
                let (sum, squares) = (a + b, a.length_squared() + a.dot(b) + b.length_squared());
                let part = |size: f64, first: f64, second: f64| Self {
                    size,
                    first: sum * (size / first),
                    second: squares * size / second,
                };
                line = line + part(a.distance(b), 2.0, 3.0);
                // The enclosed area is on the right of an outline.
                area = area + part(if *encloses { 0.5 * b.perp_dot(a) } else { 0.0 }, 3.0, 6.0);
            }
        }
        [area, line]
    }

    /// The moments after a rotation and then a translation.
    pub fn moved(self, rotation: DVec2, shift: DVec2) -> Self {
        let first = rotation.rotate(self.first);
        let second = self.second + 2.0 * first.dot(shift) + self.size * shift.length_squared();
        Self { first: first + shift * self.size, second, ..self }
    }
}
