//! What can be wrong with input.

use bevy_reflect::Reflect;
use thiserror::Error;

use crate::dimension::Vector32;
use crate::tolerance::LIMIT;

/// Why Carom ignored an entity or a request. Where a variant holds a name, that is the name of the invalid field.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum Fault {
    /// A value is NaN or infinite.
    #[error("its {0} is NaN or infinite")]
    NotFinite(&'static str),
    /// A value is beyond the limit of 1e9.
    #[error("its {0} is beyond the limit of 1e9")]
    TooLarge(&'static str),
    /// A value is below zero.
    #[error("its {0} is negative")]
    Negative(&'static str),
    /// A value is zero, and must not be.
    #[error("its {0} is zero")]
    Zero(&'static str),
    /// A polygon has fewer than three distinct points, or a line has fewer than two.
    #[error("its shape has too few points: a polygon needs three, a line two")]
    TooFewPoints,
    /// A closed outline crosses itself.
    #[error("its outline crosses itself")]
    CrossesItself,
    /// The chain of parents loops, or is more than 256 long.
    #[error("its chain of parents loops or is more than 256 long")]
    EndlessParents,
    /// The entity is gone, is disabled or lacks a component.
    #[error("it has no {0}")]
    Missing(&'static str),
    /// A value is outside the range that its documentation gives.
    #[error("its {0} is out of range")]
    OutOfRange(&'static str),
    /// A portal leads to itself, or portals and zones pass a ball round in a loop with no time passing.
    #[error("it is part of a loop of portals or zones")]
    Loops,
    /// Outlines that must be filled or joined have more than four million points. A circle counts as about 300 points.
    #[error("its outlines have too many points to be joined")]
    TooDetailed,
    /// A component cannot be used together with the thing that is named here.
    #[error("it does not go with {0}")]
    Conflicts(&'static str),
    /// The entity or one of its parents is rotated so that its shape has no width in the plane of the game.
    #[cfg(not(dim3))]
    #[error("it or a parent is turned out of the game's plane: insert a GamePlane")]
    OutOfPlane,
    /// A mesh has no triangle with an area.
    #[cfg(dim3)]
    #[error("its mesh has no triangles")]
    NoTriangles,
    /// The triangle at this index in a mesh refers to a point that does not exist.
    #[cfg(dim3)]
    #[error("triangle {0} of its mesh has an index past the last point")]
    BadIndex(u32),
}

/// Checks that a value is finite and within the limit.
#[inline]
pub fn bounded(name: &'static str, value: f32) -> Result<(), Fault> {
    if value.abs() <= LIMIT {
        Ok(())
    } else if value.is_finite() {
        Err(Fault::TooLarge(name))
    } else {
        Err(Fault::NotFinite(name))
    }
}

/// Checks each coordinate with [`bounded`].
#[inline]
pub fn bounded_vector(name: &'static str, value: Vector32) -> Result<(), Fault> {
    value.to_array().into_iter().try_for_each(|part| bounded(name, part))
}

/// Checks that a value is [`bounded`] and not below zero.
#[inline]
pub fn non_negative(name: &'static str, value: f32) -> Result<(), Fault> {
    bounded(name, value)?;
    if value < 0.0 { Err(Fault::Negative(name)) } else { Ok(()) }
}

/// Checks that a value is [`bounded`] and above zero.
#[inline]
pub fn positive(name: &'static str, value: f32) -> Result<(), Fault> {
    non_negative(name, value)?;
    if value == 0.0 { Err(Fault::Zero(name)) } else { Ok(()) }
}

/// Checks that a length or a duration is zero or more. It may be infinite.
#[inline]
pub fn extent(name: &'static str, value: f32) -> Result<(), Fault> {
    if value >= 0.0 { Ok(()) } else { non_negative(name, value) }
}
