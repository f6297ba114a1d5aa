//! The names of a box's sides.

/// An edge of a box in 2D, or a face of one in 3D, named by its outward normal.
///
/// z runs towards the viewer, as in Bevy, so the front is the face that a default camera sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect), type_path = "carom_math")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BoxEdge {
    /// Faces −x.
    Left,
    /// Faces +x.
    Right,
    /// Faces −y.
    Bottom,
    /// Faces +y.
    Top,
    /// Faces −z. Only in 3D.
    Back,
    /// Faces +z. Only in 3D.
    Front,
}

impl BoxEdge {
    /// For each axis, the side at its low end and the side at its high end.
    pub(crate) const BY_AXIS: [[Self; 2]; 3] =
        [[Self::Left, Self::Right], [Self::Bottom, Self::Top], [Self::Back, Self::Front]];
}
