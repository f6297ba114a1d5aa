//! What a ball carries from one step to the next.

use std::sync::Arc;

use bevy_reflect::Reflect;
use smallvec::SmallVec;

use super::limits::{Ending, Limits};
use super::properties::BallKind;
use super::spin::Spin;
use super::walk::Walk;
use crate::Key;
use crate::dimension::{Angular32, Linear, Stored, Vector, Vector32};
use crate::fault::{Fault, bounded_vector};
use crate::reaction::OwnResponse;

/// How a ball is related to a wall, a zone or another ball.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
pub enum Relation {
    /// A wall supports the ball.
    Support,
    /// The ball is in a sensor wall or a zone. If `part` is 1, the ball cannot be captured until it has left.
    InSensor,
    /// The ball ignores a wall until it is clear of the wall by the gap that is stored in `force`.
    Through,
    /// The ball overlaps another, and one of the two is a sensor. `part` is [`Link::GUEST`] or [`Link::HOST`].
    Overlap,
    /// In an island, a wall or a ball bears this one's weight.
    Load,
    /// The two balls jammed in the last substep, and the contact solver has not handled them yet.
    Jam,
    /// The ball was crushed by an immovable ball, and ignores that ball until they are apart.
    Yield,
    /// The ball is too deep in another. `force` counts the seconds.
    Sunk,
    /// The ball still touches a wall, and its hit on that wall has already been counted.
    Hit,
    /// The ball touches a wall or a ball, and one of the two reports that.
    Touch,
    /// The ball has come out of a portal and is not yet clear of it, or is in a box that wraps.
    InPortal,
    /// The ball ignores another ball until they are apart.
    Pass,
    /// The ball is a shot aimed at this wall or ball. It hits that target even if it starts inside the target, or if
    /// the target is also a shot.
    Aimed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub other: Key,
    pub relation: Relation,
    /// Distinguishes several loads on one wall.
    pub part: u16,
    /// The normal force and the friction of a load, which warm start the next solve.
    pub force: f32,
    pub friction: Angular32,
    /// Its rolling resistance, as a force at the rim.
    pub resistance: Angular32,
}

pub type Links = SmallVec<[Link; 2]>;

impl Link {
    /// The `part` of an overlap in which this ball entered the other, and of one in which it is the sensor.
    pub const GUEST: u16 = 1;
    pub const HOST: u16 = 2;

    /// Whether the ball that has an overlap with this `part` is its sensor. The role is stored at the entry, since by
    /// the exit either ball may be gone or of another kind. Until then, and in a save of 0.2, the kinds decide.
    pub fn is_host(part: u16, [own, other]: [Option<BallKind>; 2]) -> bool {
        match part {
            Self::GUEST | Self::HOST => part == Self::HOST,
            _ => own == Some(BallKind::Sensor) && other != Some(BallKind::Sensor),
        }
    }

    #[inline]
    pub fn new(other: Key, relation: Relation) -> Self {
        let (friction, resistance) = Default::default();
        Self { other, relation, part: 0, force: 0.0, friction, resistance }
    }
}

/// Where a stuck ball sits, in its wall's own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    pub wall: Key,
    pub offset: Vector32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub position: Vector32,
    /// The rounding error of `position`. Without it, a slow ball far from the origin would never move. `None` if the
    /// game has just placed the ball.
    pub remainder: Option<Vector32>,
    pub velocity: Vector32,
    pub links: Links,
    pub anchor: Option<Anchor>,
    /// It is in lasting contact with other balls.
    pub in_island: bool,
    /// If the ball is in a flow, the seconds for which the flow has been neither stirred nor at rest.
    pub flows: Option<f32>,
    pub at_rest: bool,
    /// The velocity at the end of the last step. If `velocity` differs, the game has written it.
    pub left_with: Vector32,
    /// Boxed, so that a ball which cannot spin stays small.
    pub spin: Option<Box<Spin>>,
    pub limits: Option<Box<Limits>>,
    pub walk: Option<Box<Walk>>,
    pub own_response: Option<Arc<OwnResponse>>,
    pub ending: Option<Ending>,
}

/// A position as it is stored, and the remainder of that rounding.
#[inline(always)]
pub(crate) fn rounded(position: Vector) -> (Vector32, Vector32) {
    let stored = position.narrow();
    (stored, (position - stored.wide()).narrow())
}

impl State {
    #[inline]
    pub fn exact_position(&self) -> Vector {
        self.position.wide() + self.remainder.unwrap_or_default().wide()
    }

    /// Whether the state holds only what every ball has: a position, a velocity and `at_rest`.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        let Self { links, anchor, in_island, flows, spin, limits, own_response, ending, .. } = self;
        links.is_empty()
            & !in_island
            & (anchor.is_none() & flows.is_none() & ending.is_none())
            & (spin.is_none() & limits.is_none() & own_response.is_none() & self.walk.is_none())
    }

    /// Whether two states have the same relations to other things.
    #[inline]
    pub(crate) fn has_same_ties(&self, other: &Self) -> bool {
        (&self.links, &self.anchor, self.in_island, self.flows, self.ending)
            == (&other.links, &other.anchor, other.in_island, other.flows, other.ending)
    }

    #[inline]
    pub(crate) fn has_same_parts(&self, other: &Self) -> bool {
        self.limits == other.limits
            && self.walk == other.walk
            && self.spin.as_deref().map(Spin::saved) == other.spin.as_deref().map(Spin::saved)
    }

    /// Like `clone_from`, but reuses the boxes, which a derived `clone_from` does not.
    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        let Self { links, spin, limits, walk, own_response, .. } = self;
        walk.clone_from(&other.walk);
        links.clear();
        links.extend_from_slice(&other.links);
        spin.clone_from(&other.spin);
        limits.clone_from(&other.limits);
        own_response.clone_from(&other.own_response);
        let (links, spin, limits, own_response) =
            (core::mem::take(links), spin.take(), limits.take(), own_response.take());
        *self = Self { links, spin, limits, own_response, walk: walk.take(), ..*other };
    }

    /// Sets the position, as an edit by the game does.
    pub fn place(&mut self, position: Vector32) {
        self.remainder = self.remainder.filter(|_| position == self.position);
        self.position = position;
    }

    /// A step can take a ball beyond `LIMIT`, and the next step must then skip that ball.
    #[inline]
    pub fn check(&self) -> Result<(), Fault> {
        bounded_vector("position", self.position)?;
        bounded_vector("velocity", self.velocity)?;
        self.spin.as_deref().map_or(Ok(()), Spin::check)
    }

    #[inline]
    pub(crate) fn is_linked(&self, other: Key, relation: Relation) -> bool {
        self.links.iter().any(|link| link.other == other && link.relation == relation)
    }

    #[inline]
    pub(crate) fn has(&self, relation: Relation) -> bool {
        self.links.iter().any(|link| link.relation == relation)
    }

    /// The saved load against another ball, or against one part of a wall.
    #[inline]
    pub(crate) fn load(&self, other: Key, part: u16) -> Option<&Link> {
        self.links
            .iter()
            .find(|it| (it.other, it.part, it.relation) == (other, part, Relation::Load))
    }

    pub(crate) fn unlink(&mut self, other: Key, relation: Relation) {
        self.links.retain(|link| link.other != other || link.relation != relation);
    }

    pub(crate) fn link(&mut self, other: Key, relation: Relation) {
        if !self.is_linked(other, relation) {
            self.links.push(Link::new(other, relation));
        }
    }

    #[inline]
    pub(crate) fn unlink_all(&mut self, relation: Relation) {
        if !self.links.is_empty() {
            self.links.retain(|link| link.relation != relation);
        }
    }
}
