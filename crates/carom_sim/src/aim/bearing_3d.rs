//! How a gun in space carries its muzzle. It yaws about its up, and then pitches, so it never rolls.

use bevy_math::{DMat3, DQuat, DVec2, DVec3};

use crate::dimension::{Rotation, Turn};
use crate::tolerance::ARITHMETIC_NOISE;

#[derive(Clone, Copy, Debug)]
pub struct Barrel {
    /// From the pivot: along the aim, above it, and to its right.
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

    /// Whether any aim does what [`Self::aim_for`] is asked for. Near its up, a muzzle that is off the line of
    /// the barrel leaves a blind spot, since the gun does not pitch over the top.
    pub(super) fn can_aim(&self, offset: DVec3, reach: f64) -> bool {
        let (DVec3 { y, z, .. }, height) = (self.muzzle, offset.dot(self.up));
        let ahead = ((offset - self.up * height).length_squared() - z * z
            + ARITHMETIC_NOISE * y * y)
            .sqrt();
        (y == 0.0 && z == 0.0) || reach * ahead + y * height > 0.0
    }

    /// A vector along the aim that puts a bullet at `offset` from the pivot, when it is `reach` along that aim.
    ///
    /// With F the level way ahead, the offset's level part is f F + z F × up, which gives the yaw. The pitch
    /// turns (reach, y) to (f, height).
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
