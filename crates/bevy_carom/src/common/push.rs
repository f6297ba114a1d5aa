use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_reflect::prelude::*;
use carom_sim::fault::{Fault, bounded_vector};

/// Pushes a ball in the next step, which divides by its [mass](crate::Ball::mass) and then sets both
/// values back to zero. Insert it, or add to its fields.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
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
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct BallPush {
    /// The momentum that it gains as the step begins.
    pub impulse: Vec2,
    /// A force that acts all through the step.
    pub force: Vec2,
}

impl BallPush {
    /// A blow.
    pub const fn from_impulse(impulse: Vec2) -> Self {
        Self { impulse, force: Vec2::ZERO }
    }

    /// A force for one step.
    pub const fn from_force(force: Vec2) -> Self {
        Self { impulse: Vec2::ZERO, force }
    }

    /// The velocity and the acceleration that it gives to this mass.
    #[inline]
    pub(crate) fn gains(&self, mass: f32) -> Result<[Vec2; 2], Fault> {
        let [velocity, acceleration] = [self.impulse / mass, self.force / mass];
        bounded_vector("impulse", velocity).and(bounded_vector("force", acceleration))?;
        Ok([velocity, acceleration])
    }
}
