use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// What a wall or a ball does to a beam. Without it, it is a mirror.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum BeamResponse {
    /// Reflects it.
    #[default]
    Mirror,
    /// Ends it.
    Absorb,
    /// Lets it through, and is listed as a hit.
    PassThrough,
    /// Lets it through, and starts a reflected branch.
    Split,
}
