//! The types that differ between the plane and space, and the few operations on them that glam names
//! differently. The rest of the crate is written in these, and is compiled once for each.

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

/// Of a [`Vector`].
pub trait Linear: Sized {
    /// As it is stored.
    fn narrow(self) -> Vector32;
    /// In space, where the plane is z = 0.
    fn in_space(self) -> DVec3;
    /// self × other.
    fn cross_with(self, other: Self) -> Angular;
    /// spin × self: the velocity of this arm as it turns.
    fn swirl(self, spin: Angular) -> Self;
    /// The angle that a [track](Rotary::track) holds.
    fn angle(self) -> Angular;
    /// Vectors of its length, at right angles to it and to each other.
    fn asides(self) -> [Self; AXES - 1];
    /// The two coordinates along which a world most likely spreads.
    fn plan_view(self) -> DVec2;
    /// Each coordinate, rounded towards zero.
    fn to_cell(self) -> CellIndex;
}

/// Of a [`Vector32`].
pub trait Stored {
    /// As a step works with it.
    fn wide(self) -> Vector;
    /// As a translation. In the plane it keeps the z of an `old` one.
    fn at_depth_of(self, old: Vec3) -> Vec3;
}

/// Of a translation or a scale.
pub trait Located {
    /// The coordinates that count.
    fn located(self) -> Vector32;
}

/// Of an [`Angular`].
///
/// A vector t along a surface, such as a slip or a friction, is kept as the angular n × t. That is one
/// number in the plane, it adds to a ball's rim as it stands, and it is the same seen from either ball.
/// [`Linear::swirl`] of the normal gives t back.
pub trait Rotary: Sized {
    const NONE: Self;

    fn widened(stored: Angular32) -> Self;
    fn narrow_angle(self) -> Angular32;
    /// Its size.
    fn norm(self) -> f64;
    /// The dot product.
    fn inner(self, other: Self) -> f64;
    /// No larger than `most`.
    fn capped(self, most: f64) -> Self;
    /// Of size one. Nothing has no direction in space, and a sign in the plane.
    fn sense(self) -> Self;
    /// Its part about a unit normal, which rolls nothing. The plane has none.
    fn twist(self, normal: Vector) -> Self;
    /// The rest.
    fn untwisted(self, normal: Vector) -> Self;
    /// As a vector, so that a parabola can hold it.
    fn track(self) -> Vector;
    /// As a spin in space.
    fn to_spin(self) -> DVec3;
    /// The same turn, seen through a map that may mirror.
    fn carried_by(self, map: Matrix) -> Self;
}

/// Of a vector or a spin in space.
pub trait Spatial {
    /// The coordinates that count.
    fn flat(self) -> Vector;
    /// The part of a spin that can roll a ball along a wall.
    fn axial(self) -> Angular;
    fn with_axial(self, part: Angular) -> Self;
}

/// Of a [`Rotation`].
pub trait Turn: Sized {
    const UNTURNED: Self;

    /// That which takes X along a map's first axis, and Y to the side of its second if it can.
    fn of_axes(map: Matrix) -> Self;
    fn turn_vector(self, vector: Vector) -> Vector;
    fn turn_back(self, vector: Vector) -> Vector;
    /// It, and then a further turn.
    fn turned_by(self, angle: Angular) -> Self;
    /// The shortest turn that takes it to another.
    fn angle_to(self, other: Self) -> Angular;
    fn to_matrix(self) -> Matrix;
}

/// Of an [`Affine`].
pub trait Mapping {
    fn of_parts(linear: Matrix, translation: Vector) -> Self;
    /// What a map of space does to the coordinates that count.
    fn of_space(map: DAffine3) -> Self;
    fn linear(&self) -> Matrix;
    /// The columns of that.
    fn axes(&self) -> [Vector; AXES];
    fn point_to(&self, point: Vector) -> Vector;
    fn vector_to(&self, vector: Vector) -> Vector;
}
