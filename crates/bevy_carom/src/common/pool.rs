//! The values of a regulation pool table.

use bevy_math::Vec2;
use bevy_reflect::Reflect;
use carom_sim::body::Cloth;

use super::ball::Ball;
use super::spin::BallSpin;
use super::surface::{BounceMaterial, CushionHeight};

/// Restitutions are multiplied, so a ball's is the root of the 0.95 that two keep between them.
const BALL_RESTITUTION: f32 = 0.974_679_4;

/// A nine-foot pool table's cloth, balls and cushions, at any scale. The values are pooltool's.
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
    /// In a world where a metre is this many units.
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

    /// A still ball.
    pub const fn ball(&self) -> (Ball, BounceMaterial, BallSpin) {
        (
            Ball::new(self.radius()).solid(),
            BounceMaterial::new(BALL_RESTITUTION).with_friction(0.009_951),
            BallSpin::new(0.0).with_slow_friction(0.108, self.metre / 1.088),
        )
    }

    /// What makes a wall a cushion.
    pub const fn cushion(&self) -> (BounceMaterial, CushionHeight) {
        (BounceMaterial::new(0.85 / BALL_RESTITUTION).with_friction(0.2), CushionHeight(0.28))
    }
}
