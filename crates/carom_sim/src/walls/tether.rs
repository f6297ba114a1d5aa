//! A rope, rod or spring attached to a ball's centre. A ball on a rail is treated as on a rod of zero length.

use std::sync::Arc;

use bevy_math::{DVec2, Vec2};
use bevy_reflect::Reflect;

use super::motion::Motion;
use super::rail::Rail;
use crate::Key;
use crate::pose::{Hierarchy, lineage};

/// Whether a tether acts as a rope, a rod or a spring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum TetherKind {
    /// The two ends can never be further apart than the tether's length. When they are closer, it goes slack.
    #[default]
    Rope,
    /// The two ends always stay exactly the tether's length apart.
    Rod,
    /// It pulls when stretched and pushes when compressed, towards the tether's length.
    Spring {
        /// The force for each unit of stretch.
        stiffness: f32,
        /// The force for each unit of the speed at which the spring stretches or shortens.
        damping: f32,
    },
}

/// The far end of a tether.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Ball(Key),
    Rail {
        rail: Arc<Rail>,
        /// The ball's distance along the rail. With `None`, the ball is put at the nearest point.
        distance: Option<f32>,
        /// The piece that the ball is on. At a corner, this tells the two sides apart.
        piece: u32,
    },
    Point {
        /// The key of the object whose origin this point is, if any.
        key: Option<Key>,
        /// The point's position at the end of the step, and its motion during the step.
        place: DVec2,
        motion: Option<Arc<Motion>>,
        /// Its position at the end of the last step.
        last: Option<Vec2>,
        /// The index of the mechanism that carries it. If this is set, `place` is its position at the start of the
        /// step.
        mechanism: Option<u32>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tether {
    pub key: Key,
    pub order: u64,
    pub ball: Key,
    pub end: End,
    pub kind: TetherKind,
    pub length: f32,
    /// The speed at which it gets shorter.
    pub reel: f32,
    pub restitution: f32,
    /// The tension after the last step. It warm-starts the next solve.
    pub tension: f32,
}

impl Tether {
    pub fn balls(&self) -> impl Iterator<Item = Key> + use<> {
        let other = if let End::Ball(other) = self.end { Some(other) } else { None };
        [self.ball].into_iter().chain(other)
    }

    /// The object that the far end is tied to, if that is not a ball.
    pub fn anchor(&self) -> Option<Key> {
        if let End::Point { key, .. } = self.end { key } else { self.rail().map(|rail| rail.key) }
    }

    /// Whether `is_one` accepts the anchor, or any of the anchor's ancestors.
    pub fn hangs_on(
        &self,
        nodes: &(impl Hierarchy + ?Sized),
        is_one: impl Fn(Key) -> bool,
    ) -> bool {
        self.anchor().is_some_and(|anchor| lineage(nodes, anchor).any(|it| is_one(it.0)))
    }

    pub(crate) fn rail(&self) -> Option<&Rail> {
        if let End::Rail { rail, .. } = &self.end { Some(rail) } else { None }
    }

    /// Its length at a time in the step. Reeling in stops at the ball's `radius`.
    #[inline]
    pub(crate) fn length_at(&self, time: f64, radius: f32) -> f64 {
        (f64::from(self.length) - f64::from(self.reel) * time).max(self.length.min(radius).into())
    }
}
