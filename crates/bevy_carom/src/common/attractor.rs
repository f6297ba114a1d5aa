use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded, extent, positive};
use carom_sim::tolerance::LIMIT;
use carom_sim::walls::Well;

use super::order::SpawnOrder;
use super::surface::BounceLayers;
use crate::dimension::Vector;

/// Pulls balls towards its entity, like a planet or a magnet. [`BounceLayers`] on the entity choose which balls it
/// pulls.
///
/// At a distance r in world units, the acceleration is `strength` × (1/r² − 1/`reach`²). Inside `core`, the pull falls
/// linearly to zero at the centre.
///
/// The entity may also be a wall or a ball. If a drive moves it, it pulls from where it is at each moment.
///
/// ```
/// # use bevy_carom::prelude::*;
/// use bevy_carom::zones::Attractor;
///
/// let planet = (Wall::circle(50.0), Attractor::new(8.0e6, 50.0));
/// let fan = Attractor::new(-2.0e6, 20.0).with_reach(150.0);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform, SpawnOrder)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Attractor {
    /// The acceleration at a distance of 1 world unit, up to 1e18. A negative value pushes balls away. 0 by default.
    pub strength: f32,
    /// The distance at which the pull is strongest. It must be above zero. 1 by default.
    pub core: f32,
    /// The distance at which the pull ends. With `None`, the default, it reaches everywhere.
    pub reach: Option<f32>,
}

/// An attractor with no strength.
impl Default for Attractor {
    fn default() -> Self {
        Self::new(0.0, 1.0)
    }
}

impl Attractor {
    /// An attractor that reaches everywhere.
    pub const fn new(strength: f32, core: f32) -> Self {
        Self { strength, core, reach: None }
    }

    /// Sets [`Self::reach`].
    #[must_use]
    pub const fn with_reach(self, reach: f32) -> Self {
        Self { reach: Some(reach), ..self }
    }

    /// Converts to the simulation's attractor, placed at the origin.
    pub(crate) fn well(
        &self,
        entity: Entity,
        order: SpawnOrder,
        layers: Option<&BounceLayers>,
    ) -> Result<Well, Fault> {
        let reach = self.reach.unwrap_or(f32::INFINITY);
        bounded("strength", self.strength / LIMIT).map_err(|fault| match fault {
            Fault::TooLarge(name) => Fault::OutOfRange(name),
            fault => fault,
        })?;
        positive("core", self.core)?;
        extent("reach", reach)?;
        Ok(Well {
            key: entity.to_bits(),
            order: order.0,
            layers: BounceLayers::of(layers),
            centre: Vector::ZERO,
            motion: None,
            strength: self.strength.into(),
            core: self.core.into(),
            reach: reach.into(),
        })
    }
}
