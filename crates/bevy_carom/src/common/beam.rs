use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// What a wall or a ball does to a beam that hits it. Without this component, it reflects the beam.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum BeamResponse {
    /// Reflects the beam.
    #[default]
    Mirror,
    /// Ends the beam.
    Absorb,
    /// Lets the beam through. The hit is still listed.
    PassThrough,
    /// Lets the beam through, and also starts a reflected branch.
    Split,
}
