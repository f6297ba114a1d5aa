//! The types that differ between `bevy_carom` and `bevy_carom3d`. The types in the public API are declared again here
//! as private aliases, so that the API docs show the real type, such as `Vec2`.

pub(crate) use carom_sim::dimension::*;

#[cfg(not(dim3))]
pub(crate) type Vector32 = bevy_math::Vec2;
#[cfg(dim3)]
pub(crate) type Vector32 = bevy_math::Vec3;
#[cfg(not(dim3))]
pub(crate) type Direction = bevy_math::Dir2;
#[cfg(dim3)]
pub(crate) type Direction = bevy_math::Dir3;

/// How many numbers an [`Affine`] holds.
pub(crate) const POSE: usize = AXES * (AXES + 1);
