//! What balls and walls both have.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::Layers;
use carom_sim::fault::{Fault, non_negative};

/// How lively and how rough a ball or a wall is. Without it, a bounce is perfect.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BounceMaterial {
    /// The share of the normal speed that a bounce keeps. The two sides' shares are multiplied.
    pub restitution: f32,
    /// The coefficient of friction. A contact has the greater of its two sides'.
    pub friction: f32,
    /// How its restitution falls with the closing speed, as rubber's does: to
    /// `restitution` / (1 + `falloff` × speed).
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

/// Which things meet, as two sets of 32 bits. Two things meet if each is a member of a layer that
/// the other sees. Without it, a thing is in layer `0b1` and sees all.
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
    /// The layers that it is in. A ray's filter tests these.
    pub member: u32,
    /// The layers that it meets.
    pub sees: u32,
}

impl Default for BounceLayers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

impl BounceLayers {
    /// In the layers of `member`, meeting those of `sees`.
    pub const fn new(member: u32, sees: u32) -> Self {
        Self { member, sees }
    }

    #[inline]
    pub(crate) fn of(layers: Option<&Self>) -> Layers {
        let Self { member, sees } = layers.copied().unwrap_or_default();
        Layers { member, sees }
    }
}

/// Makes a ball or a wall report [`TouchBegan`](crate::events::TouchBegan) and
/// [`TouchEnded`](crate::events::TouchEnded), for bounces, slides and rests alike. It is enough for one of
/// the two to have it. No speed skips a touch, and asking for them changes no flight.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct TouchEvents;

/// Makes a wall's surface run along its outline at this speed, from a to b. Boxes, circles and
/// capsules run anticlockwise, so the top of one goes left. In 3D every wall's runs so, round its own Z.
/// Only friction hands that on to a ball.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Belt(pub f32);

/// On a [`Cloth`](crate::pool::Cloth), how far above the centre a wall touches a ball, as a share of the
/// ball's radius between −1 and 1. It is 0 without this, and 0.28 on a pool table.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct CushionHeight(pub f32);
