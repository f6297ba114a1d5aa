//! A cloth, seen from above, and what it does to a ball that lies on it.
//!
//! Let q be the velocity at which the ball's spin would roll it, so that it slips at u = v − q.
//! While it slips, dv/dt = a − μ g û and dq/dt = μ g û / k. Once it rolls, q = v and
//! dv/dt = a / (1 + k) − μ_roll g v̂. With no a, neither û nor v̂ turns, so each is one parabola.

use bevy_math::DVec3;
use bevy_reflect::prelude::*;

use crate::dimension::{Spatial, Vector};
use crate::dry_friction::{self, ENDED};
use crate::fault::{Fault, non_negative};
use crate::tolerance::DIRECTION_NOISE;

/// The cloth of a level table, as in pool, seen from above with z up. Every ball that can spin lies on the cloth, and
/// slides or rolls on it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Cloth {
    /// The acceleration that presses balls onto the cloth.
    pub gravity: f32,
    /// The coefficient of friction for a sliding ball.
    pub slide: f32,
    /// The rolling resistance. A rolling ball slows down at `roll` × `gravity`.
    pub roll: f32,
    /// How fast a ball loses its spin about z, in radians per second squared.
    pub spin_drag: f32,
}

/// A pool table's cloth, for a world that is measured in metres.
impl Default for Cloth {
    fn default() -> Self {
        Self::new(9.81)
    }
}

impl Cloth {
    /// A pool table's cloth. Give `gravity` in your world's units.
    pub const fn new(gravity: f32) -> Self {
        Self { gravity, slide: 0.2, roll: 0.01, spin_drag: 10.9 }
    }

    /// Sets [`Self::slide`].
    #[must_use]
    pub const fn with_slide(self, slide: f32) -> Self {
        Self { slide, ..self }
    }

    /// Sets [`Self::roll`].
    #[must_use]
    pub const fn with_roll(self, roll: f32) -> Self {
        Self { roll, ..self }
    }

    /// Sets [`Self::spin_drag`].
    #[must_use]
    pub const fn with_spin_drag(self, spin_drag: f32) -> Self {
        Self { spin_drag, ..self }
    }

    /// A zone's cloth, laid on a table's. If the zone's cloth has the default gravity, it takes the table's gravity.
    #[inline]
    pub(crate) fn on(self, table: Option<Self>) -> Self {
        let table = table.filter(|_| self.gravity == Self::default().gravity);
        Self { gravity: table.unwrap_or(self).gravity, ..self }
    }

    /// The deceleration of a ball that rolls.
    #[inline]
    pub(crate) fn resistance(&self) -> f64 {
        f64::from(self.roll) * f64::from(self.gravity)
    }

    /// The deceleration of a ball that slips.
    #[inline]
    pub(crate) fn grip(&self) -> f64 {
        f64::from(self.slide) * f64::from(self.gravity)
    }
}

/// Checks a cloth's values. This is not a method, since the methods of `Cloth` are public API.
#[inline]
pub fn check_cloth(cloth: &Cloth) -> Result<(), Fault> {
    non_negative("cloth's gravity", cloth.gravity)?;
    non_negative("cloth's sliding friction", cloth.slide)?;
    non_negative("cloth's rolling friction", cloth.roll)?;
    non_negative("cloth's spin drag", cloth.spin_drag)
}

/// A ball that slides or rolls. The motion m that friction opposes obeys dm/dt = `push` − `resistance` × m̂.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Phase {
    /// v and q. A slip or a speed that has almost ended is set to zero.
    pub velocity: Vector,
    pub roll: Vector,
    pub rolls: bool,
    /// The velocity of the cloth.
    floor: Vector,
    push: Vector,
    resistance: f64,
    inertia: f64,
}

/// How v and q change, and for how long.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rates {
    pub acceleration: Vector,
    pub roll: Vector,
    pub lasts: f64,
}

impl Phase {
    /// `drag` is the ball's own, which adds to the cloth's while it rolls.
    #[inline]
    pub fn of(
        cloth: &Cloth,
        inertia: f64,
        [velocity, roll, floor]: [Vector; 3],
        (push, drag): (Vector, f64),
    ) -> Self {
        let resistance = cloth.grip() * (1.0 + inertia.recip());
        let least = ENDED * resistance + DIRECTION_NOISE * velocity.abs().element_sum();
        let sliding = Self { velocity, roll, rolls: false, floor, push, resistance, inertia };
        if (velocity - roll).length_squared() > least * least || resistance == 0.0 {
            return sliding;
        }
        // Angular momentum about the point of contact is kept.
        let velocity = (velocity + roll * inertia) / (1.0 + inertia);
        if push.length_squared() > resistance * resistance {
            return Self { velocity, roll: velocity, ..sliding };
        }
        let resistance = cloth.resistance() + drag;
        let has_stopped =
            velocity.distance_squared(floor) <= (ENDED * resistance) * (ENDED * resistance);
        let velocity = if has_stopped { floor } else { velocity };
        Self {
            velocity,
            roll: velocity,
            rolls: true,
            floor,
            push: push / (1.0 + inertia),
            resistance,
            inertia,
        }
    }

    /// The motion that friction opposes: the slip, or for a rolling ball its velocity over the cloth.
    #[inline]
    fn motion(&self) -> Vector {
        self.velocity - if self.rolls { self.floor } else { self.roll }
    }

    /// The acceleration and the drag that a wall in contact with the ball must resist.
    #[inline]
    pub fn forces(&self) -> (Vector, f64) {
        if self.rolls { (self.push, self.resistance) } else { (self.rates(0.0).acceleration, 0.0) }
    }

    /// For a ball that touches nothing else, over a leg of at most `horizon`.
    #[inline]
    pub fn rates(&self, horizon: f64) -> Rates {
        let (friction, lasts) =
            dry_friction::oppose(self.motion(), self.push, self.resistance, horizon);
        if self.rolls {
            return Rates { acceleration: self.push - friction, roll: self.push - friction, lasts };
        }
        let roll = friction / (1.0 + self.inertia);
        Rates { acceleration: self.push - roll * self.inertia, roll, lasts }
    }
}

/// The velocity over a cloth at which a ball with this rim rolls.
#[inline]
pub(crate) fn roll_of(rim: DVec3) -> Vector {
    DVec3::new(rim.y, -rim.x, 0.0).flat()
}

/// The rim that rolls a ball at this velocity.
#[inline]
pub(crate) fn rim_for(roll: Vector) -> DVec3 {
    DVec3::new(-roll.y, roll.x, 0.0)
}
