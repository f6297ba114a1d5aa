//! What a ball carries from one step to the next, and so what is saved.

use bevy_math::Vec2;
use bevy_reflect::Reflect;
use smallvec::SmallVec;

use crate::Key;
use crate::fault::{Fault, bounded_vector};

/// What a ball has to do with another thing. These names are in saved scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
pub enum Relation {
    /// A wall holds the ball.
    Support,
    /// The ball is in a sensor wall.
    InSensor,
    /// The ball ignores a wall until it is clear.
    Through,
    /// The ball overlaps another, and one of the two is a sensor.
    Overlap,
    /// In a heap, a wall or a ball bears this one's weight.
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub other: Key,
    pub relation: Relation,
    /// Tells apart the loads on one wall.
    pub part: u16,
    /// The force of a load, from which the next solve starts.
    pub force: f32,
}

/// Where a stuck ball sits, in its wall's own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    pub wall: Key,
    pub offset: Vec2,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub position: Vec2,
    pub velocity: Vec2,
    pub links: SmallVec<[Link; 2]>,
    pub anchor: Option<Anchor>,
    /// It is in lasting contact with other balls.
    pub in_island: bool,
    pub at_rest: bool,
}

impl State {
    /// A step can take a ball beyond the limit, and the next must then leave it out.
    #[inline]
    pub fn check(&self) -> Result<(), Fault> {
        bounded_vector("position", self.position)?;
        bounded_vector("velocity", self.velocity)
    }

    #[inline]
    pub(crate) fn is_linked(&self, other: Key, relation: Relation) -> bool {
        self.links.iter().any(|link| link.other == other && link.relation == relation)
    }

    pub(crate) fn link(&mut self, other: Key, relation: Relation) {
        if !self.is_linked(other, relation) {
            self.links.push(Link { other, relation, part: 0, force: 0.0 });
        }
    }

    #[inline]
    pub(crate) fn unlink_all(&mut self, relation: Relation) {
        if !self.links.is_empty() {
            self.links.retain(|link| link.relation != relation);
        }
    }
}
