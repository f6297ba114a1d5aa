//! The types that differ between `bevy_carom` and `bevy_carom3d`. Those that games see are named here again,
//! and privately, so that the API docs show what they stand for.

pub(crate) use carom_sim::dimension::*;

#[cfg(not(dim3))]
pub(crate) type Vector32 = bevy_math::Vec2;
#[cfg(dim3)]
pub(crate) type Vector32 = bevy_math::Vec3;
#[cfg(not(dim3))]
pub(crate) type Direction = bevy_math::Dir2;
#[cfg(dim3)]
pub(crate) type Direction = bevy_math::Dir3;

/// The numbers in an [`Affine`].
pub(crate) const POSE: usize = AXES * (AXES + 1);
