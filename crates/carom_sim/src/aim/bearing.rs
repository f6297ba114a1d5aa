//! How a gun in the plane carries its muzzle.

use bevy_math::DVec2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Barrel {
    /// From the pivot: along the aim, and to its left.
    pub muzzle: DVec2,
}

impl Barrel {
    /// The rotation of a gun that fires in this direction.
    #[inline]
    pub fn bearing(&self, direction: DVec2) -> DVec2 {
        direction
    }

    /// Whether any aim does what [`Self::aim_for`] is asked for.
    #[inline]
    pub(super) fn can_aim(&self, _: DVec2, _: f64) -> bool {
        true
    }

    /// A vector along the aim that puts a bullet at `offset` from the pivot, when it is `reach` along that aim.
    #[inline]
    pub(super) fn aim_for(&self, offset: DVec2, reach: f64) -> DVec2 {
        DVec2::new(reach, -self.muzzle.y).rotate(offset)
    }
}
