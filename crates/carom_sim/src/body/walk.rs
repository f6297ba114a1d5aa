//! A walker: a ball that the game steers.

use smallvec::SmallVec;

use crate::Key;
use crate::dimension::{Linear, Stored, Vector, Vector32};

/// The settings of a walker that do not depend on the velocity it wants.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gait {
    /// The walker does not steer along its gravity, so physics controls that axis.
    pub falls: bool,
    /// The steepest slope that counts as ground, in radians.
    pub steepest: f32,
}

/// Something that a walker touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    pub other: Key,
    /// Towards the walker.
    pub normal: Vector32,
    pub velocity: Vector32,
    pub is_ground: bool,
    pub(crate) is_ball: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Walk {
    /// The wanted velocity, relative to whatever carries the walker.
    pub wanted: Vector32,
    pub gait: Gait,
    /// The velocity of whatever carries the walker. In the air, the value from when it left the ground.
    pub carried: Vector32,
    pub is_on_ground: bool,
    /// A step writes `footings` and `is_on_ground`, but reads only `is_on_ground`.
    pub footings: SmallVec<[Footing; 2]>,
    /// The axis that the walker does not steer along, opposite to its gravity. Zero if there is none.
    pub(crate) up: Vector,
    /// The cosine of the steepest slope.
    least_rise: f64,
    pub(crate) substep: WalkScratch,
}

/// Temporary data about a walker, for one substep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WalkScratch {
    /// What its steering added to its velocity as the substep began.
    pub gain: Vector,
    /// Another ball has changed the walker's velocity. If it steered again at once, it would hit that ball endlessly.
    pub is_knocked: bool,
    /// How often an immovable ball has blocked the walker, and whether such a ball supports its weight.
    pub blocks: u8,
    pub is_borne: bool,
}

impl Clone for Walk {
    fn clone(&self) -> Self {
        Self { footings: self.footings.clone(), ..*self }
    }

    /// Keeps the capacity of `footings`, so that a walker in a corner allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let mut footings = core::mem::take(&mut self.footings);
        footings.clone_from(&other.footings);
        *self = Self { footings, ..*other };
    }
}

impl Walk {
    pub fn new(wanted: Vector32, gait: Gait, gravity: Vector32) -> Self {
        let up = if gait.falls { -gravity.wide().normalize_or_zero() } else { Vector::ZERO };
        // A slope of exactly the steepest angle must count as ground, despite rounding error.
        let least_rise = (libm::cos(gait.steepest.into()) - 1.0e-5).max(1.0e-2);
        Self { wanted, gait, up, least_rise, ..Self::default() }
    }

    /// The part of a vector that is left to physics.
    #[inline]
    pub(crate) fn free(&self, vector: Vector) -> Vector {
        self.up * vector.dot(self.up)
    }

    /// The part of a vector that the walker steers.
    #[inline]
    pub(crate) fn steered(&self, vector: Vector) -> Vector {
        vector - self.free(vector)
    }

    /// The velocity after steering, for a walker that touches nothing.
    #[inline]
    pub(crate) fn unhindered(&self, velocity: Vector) -> Vector {
        self.free(velocity) + self.steered(self.wanted.wide() + self.carried.wide())
    }

    /// Whether it can stand on a surface with this normal.
    #[inline]
    pub(crate) fn can_stand_on(&self, normal: Vector) -> bool {
        normal.dot(self.up) >= self.least_rise
    }

    /// Records a contact. The walker is carried by the flattest ground that it touches.
    pub(crate) fn touch(&mut self, other: Key, [normal, velocity]: [Vector; 2], is_ball: bool) {
        let is_ground = self.can_stand_on(normal);
        let is_flatter = |it: &Footing| it.normal.wide().dot(self.up) > normal.dot(self.up);
        if is_ground && !self.footings.iter().any(is_flatter) {
            self.carried = self.steered(velocity).narrow();
        }
        let [normal, velocity] = [normal, velocity].map(|it| it.narrow());
        self.is_on_ground |= is_ground;
        // Two pieces of one wall may meet under it.
        if !self.footings.iter().any(|it| it.other == other && it.normal.dot(normal) > 0.9999) {
            self.footings.push(Footing { other, normal, velocity, is_ground, is_ball });
        }
    }

    /// Forgets the walls that the walker touched. With `balls_too`, forgets the balls as well.
    #[inline]
    pub(crate) fn let_go(&mut self, balls_too: bool) {
        self.footings.retain(|it| it.is_ball && !balls_too);
        self.is_on_ground = self.footings.iter().any(|it| it.is_ground);
    }
}
