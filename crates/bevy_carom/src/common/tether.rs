//! Ropes, rods and springs.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_reflect::prelude::*;
use carom_sim::fault::{Fault, bounded, non_negative, positive};
use carom_sim::walls::{self, End, TetherKind};

use super::order::SpawnOrder;

/// What a [`Tether`] ties its ball to. A `Vec2` or an `Entity` converts to it.
#[derive(MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
pub enum TetherEnd {
    /// A point in the world.
    Point(Vec2),
    /// The origin of an entity. If that is a ball, or part of a [`Mechanism`](crate::mechanisms::Mechanism), the tether
    /// pulls on it too.
    Entity(#[entities] Entity),
}

impl From<Vec2> for TetherEnd {
    fn from(point: Vec2) -> Self {
        Self::Point(point)
    }
}

impl From<Entity> for TetherEnd {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

/// A rope, rod or spring from a ball's centre. It has no mass, and goes through walls.
///
/// Put it on its ball, or on an entity of its own. Remove it to cut it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::mechanisms::{Tether, TetherEnd};
///
/// fn hang_a_chain(mut commands: Commands) {
///     let mut above = TetherEnd::Point(Vec2::ZERO);
///     for link in 1..=10 {
///         let ball = commands.spawn((Ball::new(3.0), Transform::from_xyz(20.0 * link as f32, 0.0, 0.0))).id();
///         commands.spawn(Tether::rope(ball, above, 20.0));
///         above = ball.into();
///     }
/// }
/// ```
#[derive(Component, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[require(SpawnOrder)]
#[reflect(Component)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct Tether {
    /// The ball that it holds.
    #[entities]
    pub ball: Entity,
    /// Its other end.
    #[entities]
    pub to: TetherEnd,
    /// Whether it is a rope, a rod or a spring.
    pub kind: TetherKind,
    /// A ball that is beyond it is drawn in quickly, and gains no speed by that.
    pub length: f32,
    /// The speed at which it is reeled in, down to its ball's radius. Below zero it is paid out.
    #[cfg_attr(feature = "serde", serde(default))]
    pub reel: f32,
    /// How a rope bounces as it snaps taut, from 0 to 1. It is 0 by default.
    #[cfg_attr(feature = "serde", serde(default))]
    pub restitution: f32,
    #[cfg_attr(feature = "serde", serde(default))]
    tension: f32,
    /// Where the last step left the entity at its other end.
    #[cfg_attr(feature = "serde", serde(default))]
    anchored_at: Option<Vec2>,
}

impl Tether {
    /// One that is never longer than this, and may go slack.
    pub fn rope(ball: Entity, to: impl Into<TetherEnd>, length: f32) -> Self {
        let (to, kind) = (to.into(), TetherKind::Rope);
        Self {
            ball,
            to,
            kind,
            length,
            reel: 0.0,
            restitution: 0.0,
            tension: 0.0,
            anchored_at: None,
        }
    }

    /// One that keeps just this length.
    pub fn rod(ball: Entity, to: impl Into<TetherEnd>, length: f32) -> Self {
        Self { kind: TetherKind::Rod, ..Self::rope(ball, to, length) }
    }

    /// One with the force `stiffness` × its stretch + `damping` × the speed of that.
    pub fn spring(
        ball: Entity,
        to: impl Into<TetherEnd>,
        length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        Self { kind: TetherKind::Spring { stiffness, damping }, ..Self::rope(ball, to, length) }
    }

    /// Sets [`Self::reel`].
    #[must_use]
    pub const fn with_reel(self, reel: f32) -> Self {
        Self { reel, ..self }
    }

    /// Sets [`Self::restitution`].
    #[must_use]
    pub const fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// The force with which it pulled as the last step ended. It is below zero where a rod or a spring pushes.
    /// The jerk of a rope that snaps taut is not counted.
    pub const fn tension(&self) -> f32 {
        self.tension
    }

    /// As the simulation sees it, once its far `end` has been found.
    pub(crate) fn read(
        &self,
        (entity, order): (Entity, SpawnOrder),
        mut end: End,
    ) -> Result<walls::Tether, Fault> {
        let &Self { kind, length, reel, restitution, .. } = self;
        bounded("reel", reel)?;
        non_negative("length", length)?;
        match kind {
            TetherKind::Spring { stiffness, damping } => {
                non_negative("stiffness", stiffness).and(non_negative("damping", damping))?
            }
            _ => positive("length", length)?,
        }
        if !(0.0..=1.0).contains(&restitution) {
            return Err(Fault::OutOfRange("restitution"));
        }
        if let End::Point { last, .. } = &mut end {
            *last = self.anchored_at;
        }
        // A spoilt file could hold anything.
        let is_sound =
            self.tension.is_finite() && (self.tension >= 0.0 || kind != TetherKind::Rope);
        let (key, ball, tension) =
            (entity.to_bits(), self.ball.to_bits(), if is_sound { self.tension } else { 0.0 });
        Ok(walls::Tether {
            key,
            order: order.0,
            ball,
            end,
            kind,
            length,
            reel,
            restitution,
            tension,
        })
    }

    /// With the state that the simulation has given it.
    pub(crate) fn following(
        self,
        &walls::Tether { length, tension, ref end, .. }: &walls::Tether,
    ) -> Self {
        let anchored_at = if let End::Point { last, .. } = *end { last } else { None };
        Self { length, tension, anchored_at, ..self }
    }
}

/// On an entity that a tether has been tied to, whose way through a step therefore matters.
#[derive(Component)]
pub(crate) struct Anchor;
