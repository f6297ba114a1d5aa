//! What a snapshot says about one ball.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use carom_sim::body::Ending;
use carom_sim::step::BallRef;

use crate::common::surface::BounceLayers;
use crate::dimension::Vector32;

/// A ball in a [`Snapshot`](crate::preview::Snapshot).
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct SnapshotBall {
    /// The ball's entity.
    pub entity: Entity,
    /// The position of the ball's centre.
    pub position: Vector32,
    /// The ball's velocity.
    pub velocity: Vector32,
    /// The ball's [spin](crate::balls::BallSpin::velocity), or zero if it has none.
    pub spin: Vec3,
    /// The ball's [orientation](crate::balls::BallSpin::orientation).
    pub orientation: Quat,
    /// Whether the ball is still. See [`BallState::is_at_rest`](crate::balls::BallState::is_at_rest).
    pub is_at_rest: bool,
    /// The wall that the ball is stuck to, if any.
    pub stuck_to: Option<Entity>,
    /// The zone that has captured the ball, if any.
    pub captured_by: Option<Entity>,
    /// Whether the ball is neither captured nor spent. See
    /// [`BallState::is_in_play`](crate::balls::BallState::is_in_play).
    pub is_in_play: bool,
    /// The ball's layers, which a zone may have changed.
    pub layers: BounceLayers,
}

impl SnapshotBall {
    pub(super) fn of(ball: BallRef) -> Self {
        let (key, state) = (ball.key(), ball.state());
        let holder = state.anchor.map(|anchor| Entity::from_bits(anchor.wall));
        let (is_captured, layers) =
            (state.ending == Some(Ending::Captured), ball.properties().layers);
        Self {
            entity: Entity::from_bits(key),
            position: state.position,
            velocity: state.velocity,
            spin: state.spin.as_ref().map_or(Vec3::ZERO, |spin| spin.velocity),
            orientation: state.spin.as_ref().map_or(Quat::IDENTITY, |spin| spin.orientation),
            is_at_rest: state.at_rest,
            stuck_to: holder.filter(|_| !is_captured),
            captured_by: holder.filter(|_| is_captured),
            is_in_play: state.ending.is_none(),
            layers: BounceLayers::new(layers.member, layers.sees),
        }
    }
}
