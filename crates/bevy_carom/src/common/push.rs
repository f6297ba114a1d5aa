use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::fault::{Fault, bounded_vector};

use crate::dimension::Vector32;

/// Applies an impulse or a force to a ball in the next step. Insert this component, or add to its fields.
///
/// The step divides both values by the ball's [mass](crate::balls::Ball::mass), and then sets them back to zero.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::balls::BallPush;
///
/// fn kick(ball: Single<Entity, With<Ball>>, mut commands: Commands) {
///     commands.entity(*ball).insert(BallPush::from_impulse(Vec2::new(0.0, 400.0)));
/// }
///
/// // In FixedUpdate.
/// fn thrust(mut push: Single<&mut BallPush>) {
///     push.force += Vec2::new(90.0, 0.0);
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BallPush {
    /// The momentum that the ball gains at the start of the step.
    pub impulse: Vector32,
    /// A force that acts all through the step.
    pub force: Vector32,
}

impl BallPush {
    /// A single, instant push.
    pub const fn from_impulse(impulse: Vector32) -> Self {
        Self { impulse, force: Vector32::ZERO }
    }

    /// A force for one step.
    pub const fn from_force(force: Vector32) -> Self {
        Self { impulse: Vector32::ZERO, force }
    }

    /// The change of velocity, and the acceleration, that the push gives to a ball of this mass.
    #[inline]
    pub(crate) fn gains(&self, mass: f32) -> Result<[Vector32; 2], Fault> {
        let [velocity, acceleration] = [self.impulse / mass, self.force / mass];
        bounded_vector("impulse", velocity).and(bounded_vector("force", acceleration))?;
        Ok([velocity, acceleration])
    }
}
