//! One side, edge or corner of a piece in space: the thing that a ball touches.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::{End, Form};
use crate::tolerance::DIRECTION_NOISE;

#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub form: Form,
    /// The surface faces the points inside all of these ends: the points nearer to it than to the rest of its wall.
    ends: SmallVec<[End; 4]>,
    /// The surface is an edge or a corner of a one-way wall. The last of `ends` gives that wall's front.
    pub one_way_tip: bool,
}

impl Surface {
    #[inline]
    pub fn new(form: Form, ends: impl IntoIterator<Item = End>) -> Self {
        Self { form, ends: ends.into_iter().collect(), one_way_tip: false }
    }

    /// The origin, as a surface that faces every direction.
    #[inline]
    pub fn origin() -> Self {
        Self::new(Form::Round { centre: DVec3::ZERO, radius: 0.0, outward: 1.0 }, [])
    }

    /// Its part that is in front of a one-way wall.
    pub fn one_way(mut self, point: DVec3, front: DVec3) -> Self {
        self.ends.push(End::Flat(point, front));
        Self { one_way_tip: true, ..self }
    }

    #[inline]
    pub fn ends(&self) -> impl Iterator<Item = End> + use<> {
        self.ends.clone().into_iter()
    }

    /// Whether `at` lies between the ends, give or take `slack`.
    #[inline]
    pub fn faces(&self, at: DVec3, slack: f64) -> bool {
        self.ends.iter().all(|end| end.depth(at) >= -slack)
    }

    /// A ball on its way through a one-way wall does not catch on the rim.
    #[inline]
    pub fn lets_pass(&self, velocity: DVec3) -> bool {
        self.one_way_tip
            && matches!(self.ends.last(), Some(End::Flat(_, front)) if velocity.dot(*front) > DIRECTION_NOISE * velocity.length())
    }
}

impl core::ops::Deref for Surface {
    type Target = Form;

    #[inline]
    fn deref(&self) -> &Form {
        &self.form
    }
}
