//! The sides from which a wall blocks.

use bevy_reflect::Reflect;

/// The sides from which a wall blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum WallSides {
    /// A closed shape blocks from outside, and what starts inside it leaves freely.
    /// An open shape, or a mesh, blocks from both sides.
    #[default]
    Solid,
    /// Both sides block.
    Hollow,
    /// In the plane only the left blocks, going from each point to the next in the wall's own frame. In
    /// space only the front of each triangle does. A closed shape blocks where it faces up its own Y axis.
    OneWay,
}
