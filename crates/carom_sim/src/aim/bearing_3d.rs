//! Where a 3D gun's muzzle is, for a given aim. The gun yaws about its up axis and then pitches, so it never rolls.

use bevy_math::{DMat3, DQuat, DVec2, DVec3};

use crate::dimension::{Rotation, Turn};
use crate::tolerance::ARITHMETIC_NOISE;

#[derive(Clone, Copy, Debug)]
pub struct Barrel {
    /// The offset from the pivot: x is along the aim, y is above it, and z is to its right.
    pub muzzle: DVec3,
    /// A unit vector.
    pub up: DVec3,
}

impl Default for Barrel {
    fn default() -> Self {
        Self { muzzle: DVec3::ZERO, up: DVec3::Y }
    }
}

impl Barrel {
    /// The rotation of a gun that fires in this direction, from one that fires along +X.
    #[inline]
    pub fn bearing(&self, direction: DVec3) -> DQuat {
        Rotation::of_axes(DMat3::from_cols(direction, self.up, DVec3::ZERO))
    }

    /// Whether [`Self::aim_for`] has a solution. A muzzle that is off the barrel's axis leaves a blind spot near the up
    /// direction, since the gun does not pitch past the vertical.
    pub(super) fn can_aim(&self, offset: DVec3, reach: f64) -> bool {
        let (DVec3 { y, z, .. }, height) = (self.muzzle, offset.dot(self.up));
        let ahead = ((offset - self.up * height).length_squared() - z * z
            + ARITHMETIC_NOISE * y * y)
            .sqrt();
        (y == 0.0 && z == 0.0) || reach * ahead + y * height > 0.0
    }

    /// The aim direction (not normalised) that puts a bullet at `offset` from the pivot, when the bullet is `reach`
    /// along the aim.
    ///
    /// With F the horizontal forward direction, the offset's horizontal part is f F + z F × up, which gives the yaw.
    /// The pitch turns (reach, y) to (f, height).
    pub(super) fn aim_for(&self, offset: DVec3, reach: f64) -> DVec3 {
        let (DVec3 { y, z, .. }, height) = (self.muzzle, offset.dot(self.up));
        let level = offset - self.up * height;
        let ahead = (level.length_squared() - z * z).max(0.0).sqrt();
        let pitch = DVec2::new(reach, -y).rotate(DVec2::new(ahead, height));
        (level * ahead - level.cross(self.up) * z)
            .try_normalize()
            .unwrap_or_else(|| self.up.any_orthonormal_vector())
            * pitch.x
            + self.up * pitch.y
    }
}
