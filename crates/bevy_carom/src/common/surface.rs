//! The components that both balls and walls can have.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::Layers;
use carom_sim::fault::{Fault, non_negative};

/// How bouncy and how rough a ball or a wall is. Without this component, restitution is 1 and there is no friction.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BounceMaterial {
    /// The fraction of the speed along the normal that a bounce keeps. The values of the two surfaces are multiplied. 1
    /// by default.
    pub restitution: f32,
    /// The coefficient of friction. A contact uses the greater value of its two surfaces. 0 by default.
    pub friction: f32,
    /// Makes fast impacts less bouncy, as with rubber. At a given approach speed, the restitution is `restitution` /
    /// (1 + `falloff` × speed). 0 by default.
    #[reflect(default)]
    pub falloff: f32,
}

impl Default for BounceMaterial {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl BounceMaterial {
    /// A material with no friction.
    pub const fn new(restitution: f32) -> Self {
        Self { restitution, friction: 0.0, falloff: 0.0 }
    }

    /// Sets [`Self::friction`].
    #[must_use]
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`Self::falloff`].
    #[must_use]
    pub const fn with_falloff(self, falloff: f32) -> Self {
        Self { falloff, ..self }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), Fault> {
        non_negative("restitution", self.restitution)?;
        non_negative("falloff", self.falloff)?;
        non_negative("friction", self.friction)
    }
}

/// Collision layers, as two masks of 32 bits. Two entities collide only if each is a member of a layer that the other
/// sees. Without this component, an entity is in layer `0b1` and sees all layers.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BounceLayers {
    /// The layers that the entity is in. A ray's filter tests these.
    pub member: u32,
    /// The layers that the entity collides with.
    pub sees: u32,
}

impl Default for BounceLayers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

impl BounceLayers {
    /// An entity in the layers `member`, which collides with the layers `sees`.
    pub const fn new(member: u32, sees: u32) -> Self {
        Self { member, sees }
    }

    #[inline]
    pub(crate) fn of(layers: Option<&Self>) -> Layers {
        let Self { member, sees } = layers.copied().unwrap_or_default();
        Layers { member, sees }
    }
}

/// Makes a ball or a wall send [`TouchBegan`](crate::events::TouchBegan) and [`TouchEnded`](crate::events::TouchEnded),
/// for bouncing, sliding and resting contacts. Only one of the two entities needs this component. No touch is missed at
/// any speed, and the component does not change how balls move.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct TouchEvents;

/// Turns a wall into a conveyor belt: its surface moves along its outline at this speed. The belt moves a ball only
/// through friction.
///
/// A line runs from a to b. Boxes, circles and capsules run anticlockwise, so their top moves left. In 3D, every wall's
/// surface runs anticlockwise round the wall's own Z axis.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Belt(pub f32);

/// On a [`Cloth`](crate::pool::Cloth), how far above a ball's centre this wall touches the ball. It is a fraction of
/// the ball's radius, between −1 and 1. It is 0 without this component, and 0.28 on a pool table.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct CushionHeight(pub f32);
