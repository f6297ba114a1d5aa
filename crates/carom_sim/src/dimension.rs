//! The types that differ between 2D and 3D, and the few operations on them that glam names differently. The rest of the
//! crate uses these types, and is compiled once for 2D and once for 3D.

#[cfg(not(dim3))]
mod plane;
#[cfg(dim3)]
mod space;

#[cfg(not(dim3))]
pub use plane::*;
#[cfg(dim3)]
pub use space::*;

use bevy_math::{DAffine3, DVec2, DVec3, Vec3};

pub const IS_3D: bool = AXES == 3;

/// Operations on a [`Vector`].
pub trait Linear: Sized {
    /// Converts to `f32`, for storage.
    fn narrow(self) -> Vector32;
    /// As a 3D vector. A 2D vector gets z = 0.
    fn in_space(self) -> DVec3;
    /// self × other.
    fn cross_with(self, other: Self) -> Angular;
    /// spin × self: the velocity at the end of this lever arm as it rotates.
    fn swirl(self, spin: Angular) -> Self;
    /// The inverse of [`Rotary::track`]: the angular value that this vector holds.
    fn angle(self) -> Angular;
    /// Vectors of the same length, perpendicular to this one and to each other.
    fn asides(self) -> [Self; AXES - 1];
    /// The two coordinates along which a world most likely spreads.
    fn plan_view(self) -> DVec2;
    /// Each coordinate, rounded towards zero.
    fn to_cell(self) -> CellIndex;
}

/// Operations on a [`Vector32`].
pub trait Stored {
    /// Converts to `f64`, which a step works in.
    fn wide(self) -> Vector;
    /// As a translation. In 2D it keeps the z of `old`.
    fn at_depth_of(self, old: Vec3) -> Vec3;
}

/// Operations on a translation or a scale.
pub trait Located {
    /// The coordinates that the simulation uses: x and y in 2D, and all three in 3D.
    fn located(self) -> Vector32;
}

/// Operations on an [`Angular`].
///
/// A tangent vector t, such as a slip or a friction impulse, is stored as the angular value n × t. That form is one
/// number in 2D, can be added directly to a ball's rim speed, and is the same for both balls of a contact.
/// [`Linear::swirl`] of the normal gives t back.
pub trait Rotary: Sized {
    const NONE: Self;

    fn widened(stored: Angular32) -> Self;
    fn narrow_angle(self) -> Angular32;
    /// The magnitude.
    fn norm(self) -> f64;
    /// The dot product.
    fn inner(self, other: Self) -> f64;
    /// Clamps the magnitude to `most`.
    fn capped(self, most: f64) -> Self;
    /// Scales to magnitude one. Zero stays zero in 3D, and gives its sign in 2D.
    fn sense(self) -> Self;
    /// The part about a unit normal, which twists a ball without rolling it. It is zero in 2D.
    fn twist(self, normal: Vector) -> Self;
    /// What remains without the twist.
    fn untwisted(self, normal: Vector) -> Self;
    /// As a vector, so that a parabola can hold it.
    fn track(self) -> Vector;
    /// As a spin in space.
    fn to_spin(self) -> DVec3;
    /// The same rotation after a linear map, which may mirror.
    fn carried_by(self, map: Matrix) -> Self;
}

/// Operations on a 3D vector or spin.
pub trait Spatial {
    /// The coordinates that the simulation uses: x and y in 2D, and all three in 3D.
    fn flat(self) -> Vector;
    /// The part of a spin that can roll a ball along a wall.
    fn axial(self) -> Angular;
    fn with_axial(self, part: Angular) -> Self;
}

/// Operations on a [`Rotation`].
pub trait Turn: Sized {
    const UNTURNED: Self;

    /// The rotation that takes X to a map's first axis, and Y towards its second axis if possible.
    fn of_axes(map: Matrix) -> Self;
    fn turn_vector(self, vector: Vector) -> Vector;
    fn turn_back(self, vector: Vector) -> Vector;
    /// This rotation, followed by a rotation by `angle`.
    fn turned_by(self, angle: Angular) -> Self;
    /// The shortest rotation from this one to `other`.
    fn angle_to(self, other: Self) -> Angular;
    fn to_matrix(self) -> Matrix;
}

/// Operations on an [`Affine`].
pub trait Mapping {
    fn of_parts(linear: Matrix, translation: Vector) -> Self;
    /// Restricts a 3D map to the coordinates that the simulation uses.
    fn of_space(map: DAffine3) -> Self;
    fn linear(&self) -> Matrix;
    /// The columns of the linear part.
    fn axes(&self) -> [Vector; AXES];
    fn point_to(&self, point: Vector) -> Vector;
    fn vector_to(&self, vector: Vector) -> Vector;
}
