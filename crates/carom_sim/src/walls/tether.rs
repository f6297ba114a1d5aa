//! A rope, rod or spring from a ball's centre. A ball on a rail is on a rod of no length.

use std::sync::Arc;

use bevy_math::{DVec2, Vec2};
use bevy_reflect::Reflect;

use super::motion::Motion;
use super::rail::Rail;
use crate::Key;
use crate::pose::{Hierarchy, lineage};

/// What a tether does about its length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum TetherKind {
    /// It is never longer, and may go slack.
    #[default]
    Rope,
    /// It is never longer or shorter.
    Rod,
    /// It pulls and pushes towards it.
    Spring {
        /// The force for each unit of stretch.
        stiffness: f32,
        /// The force for each unit of the speed of that.
        damping: f32,
    },
}

/// The far end of a tether.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Ball(Key),
    Rail {
        rail: Arc<Rail>,
        /// How far along it the ball is. With none, it is put at the nearest point.
        distance: Option<f32>,
        /// At a corner, this tells which side it is on.
        piece: u32,
    },
    Point {
        /// The thing whose origin it is.
        key: Option<Key>,
        /// Where the step leaves it, and how it gets there.
        place: DVec2,
        motion: Option<Arc<Motion>>,
        /// Where the last step left it.
        last: Option<Vec2>,
        /// The mechanism that carries it, by its place in the set. `place` is then where the step finds it.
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
    /// As the last step left it. The next solve starts from it.
    pub tension: f32,
}

impl Tether {
    pub fn balls(&self) -> impl Iterator<Item = Key> + use<> {
        let other = if let End::Ball(other) = self.end { Some(other) } else { None };
        [self.ball].into_iter().chain(other)
    }

    /// The thing that it is tied to, if that is no ball.
    pub fn anchor(&self) -> Option<Key> {
        if let End::Point { key, .. } = self.end { key } else { self.rail().map(|rail| rail.key) }
    }

    /// Whether that thing, or a parent of it, is one of some.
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

    /// Its length at a time in the step. It is reeled in no further than to its ball's `radius`.
    #[inline]
    pub(crate) fn length_at(&self, time: f64, radius: f32) -> f64 {
        (f64::from(self.length) - f64::from(self.reel) * time).max(self.length.min(radius).into())
    }
}
