//! The values of a regulation pool table.

use bevy_math::Vec2;
use bevy_reflect::Reflect;
use carom_sim::body::Cloth;

use super::ball::Ball;
use super::spin::BallSpin;
use super::surface::{BounceMaterial, CushionHeight};

/// Restitutions are multiplied, so each ball has the square root of 0.95, the restitution between two balls.
const BALL_RESTITUTION: f32 = 0.974_679_4;

/// The cloth, balls and cushions of a nine-foot pool table, at any scale. The values come from the pooltool simulator.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::pool::PoolTable;
///
/// fn setup(mut commands: Commands) {
///     let table = PoolTable::new(400.0);
///     commands.insert_resource(BounceSettings::default().with_cloth(table.cloth()));
///     commands.spawn((Wall::from(Rectangle::from_size(table.size())).hollow(), table.cushion()));
///     commands.spawn(table.ball());
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct PoolTable {
    metre: f32,
}

impl PoolTable {
    /// A table for a world in which one metre is `units_per_metre` world units.
    pub const fn new(units_per_metre: f32) -> Self {
        Self { metre: units_per_metre }
    }

    /// The length and width between the cushions.
    pub const fn size(&self) -> Vec2 {
        Vec2::new(2.54 * self.metre, 1.27 * self.metre)
    }

    /// The radius of a ball.
    pub const fn radius(&self) -> f32 {
        0.028_575 * self.metre
    }

    /// The cloth, for [`BounceSettings`](crate::plugins::BounceSettings).
    pub const fn cloth(&self) -> Cloth {
        Cloth::new(9.81 * self.metre)
    }

    /// The components of a pool ball at rest.
    pub const fn ball(&self) -> (Ball, BounceMaterial, BallSpin) {
        (
            Ball::new(self.radius()).solid(),
            BounceMaterial::new(BALL_RESTITUTION).with_friction(0.009_951),
            BallSpin::new(0.0).with_slow_friction(0.108, self.metre / 1.088),
        )
    }

    /// The components that make a wall a cushion.
    pub const fn cushion(&self) -> (BounceMaterial, CushionHeight) {
        (BounceMaterial::new(0.85 / BALL_RESTITUTION).with_friction(0.2), CushionHeight(0.28))
    }
}
