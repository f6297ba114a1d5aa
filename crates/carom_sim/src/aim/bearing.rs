//! Where a 2D gun's muzzle is, for a given aim.

use bevy_math::DVec2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Barrel {
    /// The offset from the pivot: x is along the aim, and y is to its left.
    pub muzzle: DVec2,
}

impl Barrel {
    /// The rotation of a gun that fires in this direction.
    #[inline]
    pub fn bearing(&self, direction: DVec2) -> DVec2 {
        direction
    }

    /// Whether [`Self::aim_for`] has a solution. In 2D it always has.
    #[inline]
    pub(super) fn can_aim(&self, _: DVec2, _: f64) -> bool {
        true
    }

    /// The aim direction (not normalised) that puts a bullet at `offset` from the pivot, when the bullet is `reach`
    /// along the aim.
    #[inline]
    pub(super) fn aim_for(&self, offset: DVec2, reach: f64) -> DVec2 {
        DVec2::new(reach, -self.muzzle.y).rotate(offset)
    }
}
