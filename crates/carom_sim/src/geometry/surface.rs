use super::{End, Form};
use crate::dimension::Vector;
use crate::tolerance::DIRECTION_NOISE;

/// One side of a piece, or a corner: the thing that a ball touches.
#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub form: Form,
    /// It faces the points in front of both of these lines, each a point and a normal.
    pub ends: [(Vector, Vector); 2],
    /// The surface is the tip of a one-way line. The second normal in `ends` points to that line's left.
    pub one_way_tip: bool,
}

impl Surface {
    #[inline]
    pub fn corner(point: Vector, from: Vector, to: Vector) -> Self {
        let form = Form::Round { centre: point, radius: 0.0, outward: 1.0 };
        Self { form, ends: [(point, from), (point, to)], one_way_tip: false }
    }

    /// The origin, as a surface that faces every direction.
    #[inline]
    pub fn origin() -> Self {
        Self::corner(Vector::ZERO, Vector::ZERO, Vector::ZERO)
    }

    #[inline]
    pub fn ends(&self) -> impl Iterator<Item = End> + use<> {
        self.ends.into_iter().map(|(point, inward)| End::Flat(point, inward))
    }

    /// Whether `at` lies between the ends, give or take `slack`.
    #[inline]
    pub fn faces(&self, at: Vector, slack: f64) -> bool {
        let [(start, from), (end, to)] = self.ends;
        (at - start).dot(from) >= -slack
            && (at - end).dot(to) >= -slack
            && match self.form {
                Form::Flat { .. } => true,
                Form::Round { centre, .. } => (at - centre).dot(from + to) >= 0.0,
            }
    }

    /// A ball on its way through a one-way line does not catch on the tip.
    #[inline]
    pub fn lets_pass(&self, velocity: Vector) -> bool {
        self.one_way_tip && velocity.dot(self.ends[1].1) > DIRECTION_NOISE * velocity.length()
    }
}

impl core::ops::Deref for Surface {
    type Target = Form;

    #[inline]
    fn deref(&self) -> &Form {
        &self.form
    }
}
