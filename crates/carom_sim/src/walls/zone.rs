//! Walls that block nothing and act on a ball's centre, and attractors.

use std::sync::Arc;

use bevy_math::{DVec2, Rect, Vec2};
use bevy_reflect::Reflect;

use crate::cloth::Cloth;
use crate::{Key, Layers};

/// What a zone does to the velocity of a ball that enters it. Vectors turn with the zone.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum Boost {
    /// Adds this to it.
    Add(Vec2),
    /// Replaces it.
    Set(Vec2),
    /// Multiplies it.
    Scale(f32),
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub ball: Key,
    pub zone: Key,
    pub ball_layers: Layers,
    pub position: Vec2,
    pub velocity: Vec2,
}

/// What a zone does at one entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Acts {
    pub captures: bool,
    pub layers: Option<Layers>,
    pub velocity: Option<Vec2>,
}

pub type EntryHook = Arc<dyn Fn(&Entry, &mut Acts) + Send + Sync>;

#[derive(Clone, Default)]
pub struct ZoneRules {
    pub acceleration: Vec2,
    pub drag: Option<f32>,
    pub damping: Option<f32>,
    pub cloth: Option<Cloth>,
    pub floor: Option<Vec2>,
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

/// An attractor, where it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Well {
    pub key: Key,
    pub order: u64,
    pub layers: Layers,
    pub centre: DVec2,
    pub strength: f64,
    pub core: f64,
    pub reach: f64,
}

impl Well {
    /// a = s (1/r² − 1/reach²), which is continuous at its reach. Within the core it falls straight
    /// to nothing, as in a planet of even density.
    #[inline]
    pub(crate) fn pull(&self, at: DVec2) -> DVec2 {
        let offset = self.centre - at;
        let distance = offset.length().max(self.core);
        let size = (distance * distance).recip() - (self.reach * self.reach).recip();
        offset * (self.strength * size.max(0.0) / distance)
    }
}
