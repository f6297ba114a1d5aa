use bevy_math::DVec2;

use crate::tolerance::magnitude;

/// An upright box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    #[inline]
    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    #[inline]
    pub fn around(centre: DVec2, reach: f64) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub fn including(self, point: DVec2) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    #[inline]
    pub fn size(&self) -> DVec2 {
        self.max - self.min
    }

    #[inline]
    pub fn centre(&self) -> DVec2 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn magnitude(&self) -> f64 {
        magnitude(self.min).max(magnitude(self.max))
    }

    /// The part of `0..=length` for which a ray is inside the box.
    #[inline]
    pub fn clip(&self, origin: DVec2, direction: DVec2, length: f64) -> Option<(f64, f64)> {
        if self.contains(origin) && self.contains(origin + direction * length) {
            return Some((0.0, length));
        }
        let (mut near, mut far) = (0.0_f64, length);
        for axis in 0..2 {
            let (low, high) = (self.min[axis] - origin[axis], self.max[axis] - origin[axis]);
            if direction[axis] != 0.0 {
                let (a, b) = (low / direction[axis], high / direction[axis]);
                near = near.max(a.min(b));
                far = far.min(a.max(b));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (near <= far && self.min.x <= self.max.x).then_some((near, far))
    }
}
