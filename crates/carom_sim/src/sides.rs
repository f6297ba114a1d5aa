//! The sides from which a wall blocks.

use bevy_reflect::Reflect;

/// Chooses from which sides a wall blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum WallSides {
    /// A closed shape blocks from outside, and anything that starts inside it can leave freely. An open shape, or a
    /// mesh, blocks from both sides.
    #[default]
    Solid,
    /// The wall blocks from both sides, so a closed shape also keeps things in.
    Hollow,
    /// The wall blocks from one side only. In 2D that is the left side, as you go from each point to the next in the
    /// wall's local coordinates. In 3D it is the front of each triangle. A closed shape blocks only where its surface
    /// faces up, along its local Y axis.
    OneWay,
}
