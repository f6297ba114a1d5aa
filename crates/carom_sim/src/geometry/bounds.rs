use crate::dimension::{AXES, Vector};
use crate::tolerance::magnitude;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vector,
    pub max: Vector,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vector::INFINITY, max: Vector::NEG_INFINITY };

    #[inline]
    pub fn between(a: Vector, b: Vector) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    #[inline]
    pub fn around(centre: Vector, reach: f64) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub fn including(self, point: Vector) -> Self {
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
    pub fn contains(&self, point: Vector) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    #[inline]
    pub fn size(&self) -> Vector {
        self.max - self.min
    }

    #[inline]
    pub fn centre(&self) -> Vector {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn magnitude(&self) -> f64 {
        magnitude(self.min).max(magnitude(self.max))
    }

    /// The part of `0..=length` for which a ray is inside the box.
    #[inline]
    pub fn clip(&self, origin: Vector, direction: Vector, length: f64) -> Option<(f64, f64)> {
        if self.contains(origin) && self.contains(origin + direction * length) {
            return Some((0.0, length));
        }
        let (mut near, mut far) = (0.0_f64, length);
        for axis in 0..AXES {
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
