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

/// A rope, rod or spring that is tied to a ball's centre. It has no mass, and passes through walls.
///
/// Put this component on the ball, or on a separate entity. Remove it to cut the tether.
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
    /// The ball at one end.
    #[entities]
    pub ball: Entity,
    /// The other end.
    #[entities]
    pub to: TetherEnd,
    /// Whether it is a rope, a rod or a spring.
    pub kind: TetherKind,
    /// The length, in world units. A ball that is further away than this is pulled in quickly, and gains no speed from
    /// the correction.
    pub length: f32,
    /// The speed at which the tether gets shorter, down to the ball's radius, in world units per second. A negative
    /// value makes it longer. 0 by default.
    #[cfg_attr(feature = "serde", serde(default))]
    pub reel: f32,
    /// How much a rope bounces when it snaps tight, from 0 to 1. 0 by default.
    #[cfg_attr(feature = "serde", serde(default))]
    pub restitution: f32,
    #[cfg_attr(feature = "serde", serde(default))]
    tension: f32,
    /// The position of the entity at the other end, after the last step.
    #[cfg_attr(feature = "serde", serde(default))]
    anchored_at: Option<Vec2>,
}

impl Tether {
    /// A rope, which is never longer than `length`, and may go slack.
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

    /// A rod, which keeps exactly this length.
    pub fn rod(ball: Entity, to: impl Into<TetherEnd>, length: f32) -> Self {
        Self { kind: TetherKind::Rod, ..Self::rope(ball, to, length) }
    }

    /// A spring. Its force is `stiffness` × the stretch + `damping` × the speed of stretching.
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

    /// The force with which the tether pulled at the end of the last step. It is negative when a rod or a spring
    /// pushes. It does not include the jerk of a rope that snaps tight.
    pub const fn tension(&self) -> f32 {
        self.tension
    }

    /// Converts to the simulation's type. The caller has already looked up the far `end`.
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
        // A corrupt save file could hold any value.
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

    /// A copy, updated with the simulation's state.
    pub(crate) fn following(
        self,
        &walls::Tether { length, tension, ref end, .. }: &walls::Tether,
    ) -> Self {
        let anchored_at = if let End::Point { last, .. } = *end { last } else { None };
        Self { length, tension, anchored_at, ..self }
    }
}

/// Marks an entity that a tether has been tied to, so its motion within a step matters.
#[derive(Component)]
pub(crate) struct Anchor;
