//! Curves that balls are held to.

use std::sync::Arc;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::{DAffine2, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded};
use carom_sim::shape::Contour;
use carom_sim::walls::{self, End, TetherKind};

use super::order::SpawnOrder;

/// A track for balls that have [`OnRail`]: a curve of lines and arcs, in its entity's frame. It is not a wall.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::mechanisms::{OnRail, Rail};
/// use bevy_carom::walls::Contour;
///
/// fn lay_a_train(mut commands: Commands) {
///     let curve = Contour::new(Vec2::ZERO).line_to(Vec2::new(300.0, 0.0)).arc_to(Vec2::new(300.0, 200.0), 3.14);
///     let rail = commands.spawn(Rail(curve)).id();
///     for rank in 0..8 {
///         commands.spawn((Ball::new(10.0).solid(), BounceMaterial::new(0.0), OnRail::at(rail, 20.0 * rank as f32)));
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
#[reflect(Component)]
#[type_path = "bevy_carom"]
pub struct Rail(pub Contour);

impl Rail {
    /// The rail's length, in its own frame. Zero if the contour is invalid.
    pub fn length(&self) -> f32 {
        self.placed(Entity::PLACEHOLDER, DAffine2::IDENTITY)
            .map_or(0.0, |rail| rail.length() as f32)
    }

    pub(crate) fn placed(&self, entity: Entity, pose: DAffine2) -> Result<walls::Rail, Fault> {
        self.0.check().and_then(|()| walls::Rail::new(entity.to_bits(), self.0.clone(), pose))
    }
}

/// Keeps a ball's centre on a [`Rail`]. The ball still moves and hits walls and other balls, but only along the rail.
/// It keeps its speed round a corner, and stops instantly at an end. Remove this component to release the ball.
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
pub struct OnRail {
    /// The entity that has the rail.
    #[entities]
    pub rail: Entity,
    /// The distance along the rail from its first point to the ball, in world units. Write it to move the ball. Any
    /// balls that it then overlaps make room for it.
    pub distance: f32,
    /// Whether the next step must still find the point of the rail that is nearest to the ball.
    #[cfg_attr(feature = "serde", serde(default))]
    is_sought: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    piece: u32,
    #[cfg_attr(feature = "serde", serde(default))]
    direction: Vec2,
}

impl OnRail {
    /// Puts the ball at `distance` along the rail, in the next step.
    pub const fn at(rail: Entity, distance: f32) -> Self {
        Self { rail, distance, is_sought: false, piece: 0, direction: Vec2::ZERO }
    }

    /// Puts the ball at the nearest point of the rail, in the next step.
    pub const fn nearest(rail: Entity) -> Self {
        Self { is_sought: true, ..Self::at(rail, 0.0) }
    }

    /// The unit direction of the rail at the ball, as of the last step. It is zero before the first step.
    pub const fn direction(&self) -> Vec2 {
        self.direction
    }

    /// Converts to the simulation's type, in which this is a kind of tether.
    pub(crate) fn read(
        &self,
        (ball, order): (Entity, SpawnOrder),
        rail: Arc<walls::Rail>,
    ) -> Result<walls::Tether, Fault> {
        bounded("distance", self.distance)?;
        let distance = (!self.is_sought || self.distance != 0.0).then_some(self.distance);
        let (key, end) = (ball.to_bits(), End::Rail { rail, distance, piece: self.piece });
        let [length, reel, restitution, tension] = [0.0; 4];
        Ok(walls::Tether {
            key,
            order: order.0,
            ball: key,
            end,
            kind: TetherKind::Rod,
            length,
            reel,
            restitution,
            tension,
        })
    }

    /// A copy, updated with the simulation's state.
    pub(crate) fn following(self, rail: &walls::Rail, distance: f32, piece: u32) -> Self {
        let direction = rail.direction_at(distance.into(), piece).as_vec2();
        Self { distance, is_sought: false, piece, direction, ..self }
    }
}
