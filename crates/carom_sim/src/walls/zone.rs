//! Attractors, and walls that act on a ball's centre instead of blocking it: zones and portals.

use std::sync::Arc;

use bevy_math::Rect;
use bevy_reflect::Reflect;

use super::motion::Motion;
use crate::cloth::Cloth;
use crate::dimension::{Vector, Vector32};
use crate::geometry::Parabola;
use crate::tolerance::FORCE_CHANGE;
use crate::{Key, Layers};

/// How a zone changes the velocity of a ball that enters it. The vectors rotate with the zone.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum Boost {
    /// Adds this vector to the ball's velocity.
    Add(Vector32),
    /// Sets the ball's velocity to this vector.
    Set(Vector32),
    /// Multiplies the ball's velocity by this factor.
    Scale(f32),
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub ball: Key,
    pub zone: Key,
    pub ball_layers: Layers,
    pub position: Vector32,
    pub velocity: Vector32,
}

/// What a zone does to one ball as it enters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Acts {
    pub captures: bool,
    pub layers: Option<Layers>,
    pub velocity: Option<Vector32>,
}

pub type EntryHook = Arc<dyn Fn(&Entry, &mut Acts) + Send + Sync>;

#[derive(Clone, Default)]
pub struct ZoneRules {
    pub acceleration: Vector32,
    pub drag: Option<f32>,
    pub damping: Option<f32>,
    pub cloth: Option<Cloth>,
    pub floor: Option<Vector32>,
    pub captures_below: Option<f32>,
    pub layers: Option<Layers>,
    pub boost: Option<Boost>,
    pub hook: Option<EntryHook>,
}

/// What a wall does in place of blocking.
#[derive(Clone)]
pub enum Effect {
    Zone(ZoneRules),
    /// Teleports whatever crosses it to the wall with this key.
    Portal(Key),
    /// Whatever leaves this box, given in the wall's local coordinates, comes back in at the opposite side.
    Wrap(Rect),
}

/// An attractor.
#[derive(Clone, Debug, PartialEq)]
pub struct Well {
    pub key: Key,
    pub order: u64,
    pub layers: Layers,
    /// Its position at the end of the step, and its motion during the step.
    pub centre: Vector,
    pub motion: Option<Arc<Motion>>,
    pub strength: f64,
    pub core: f64,
    pub reach: f64,
}

impl Well {
    /// Its path from `time` on, and for how long that is valid. With `None`, it stands at its end-of-step position.
    #[inline]
    pub(crate) fn way(&self, time: Option<f64>) -> (Parabola, f64) {
        let Some((motion, time)) = self.motion.as_ref().zip(time) else {
            return (Parabola::straight(self.centre, Vector::ZERO), f64::INFINITY);
        };
        let frame = motion.frame(time);
        let lasts = (frame.until - time).min(FORCE_CHANGE / frame.pace());
        (frame.carrying(frame.to_world(Vector::ZERO)), lasts)
    }

    /// How far from `centre` its pull can reach, allowing for its motion during the step.
    #[inline]
    pub(crate) fn range(&self) -> f64 {
        self.reach + self.motion.as_ref().map_or(0.0, |motion| motion.wander(self.centre, 0.0))
    }

    /// a = s (1/r² − 1/reach²), which falls continuously to zero at `reach`. Within the core it falls linearly to zero,
    /// as inside a planet of uniform density. `offset` is from the ball to the attractor.
    #[inline]
    pub(crate) fn pull(&self, offset: Vector) -> Vector {
        let distance = offset.length().max(self.core);
        let size = (distance * distance).recip() - (self.reach * self.reach).recip();
        offset * (self.strength * size.max(0.0) / distance)
    }
}
