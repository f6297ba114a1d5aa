//! Walls that block nothing and act on a ball's centre, and attractors.

use std::sync::Arc;

use bevy_math::Rect;
use bevy_reflect::Reflect;

use super::motion::Motion;
use crate::cloth::Cloth;
use crate::dimension::{Vector, Vector32};
use crate::geometry::Parabola;
use crate::tolerance::FORCE_CHANGE;
use crate::{Key, Layers};

/// What a zone does to the velocity of a ball that enters it. Vectors turn with the zone.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum Boost {
    /// Adds this to it.
    Add(Vector32),
    /// Replaces it.
    Set(Vector32),
    /// Multiplies it.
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

/// What a zone does at one entry.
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
    /// Sends what crosses it on from this wall.
    Portal(Key),
    /// What leaves this box, in the wall's own frame, comes in at the opposite side.
    Wrap(Rect),
}

/// An attractor.
#[derive(Clone, Debug, PartialEq)]
pub struct Well {
    pub key: Key,
    pub order: u64,
    pub layers: Layers,
    /// Where the step leaves it, and how it gets there.
    pub centre: Vector,
    pub motion: Option<Arc<Motion>>,
    pub strength: f64,
    pub core: f64,
    pub reach: f64,
}

impl Well {
    /// Its way on from a `time` in the step, and for how long that holds. With none, it stands at its end.
    #[inline]
    pub(crate) fn way(&self, time: Option<f64>) -> (Parabola, f64) {
        let Some((motion, time)) = self.motion.as_ref().zip(time) else {
            return (Parabola::straight(self.centre, Vector::ZERO), f64::INFINITY);
        };
        let frame = motion.frame(time);
        let lasts = (frame.until - time).min(FORCE_CHANGE / frame.pace());
        (frame.carrying(frame.to_world(Vector::ZERO)), lasts)
    }

    /// How far from its centre it pulls, at any time in the step.
    #[inline]
    pub(crate) fn range(&self) -> f64 {
        self.reach + self.motion.as_ref().map_or(0.0, |motion| motion.wander(self.centre, 0.0))
    }

    /// a = s (1/r² − 1/reach²), which is continuous at its reach. Within the core it falls straight
    /// to nothing, as in a planet of even density. `offset` is from the ball to it.
    #[inline]
    pub(crate) fn pull(&self, offset: Vector) -> Vector {
        let distance = offset.length().max(self.core);
        let size = (distance * distance).recip() - (self.reach * self.reach).recip();
        offset * (self.strength * size.max(0.0) / distance)
    }
}
