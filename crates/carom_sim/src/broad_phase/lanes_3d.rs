//! A box in space, packed so that two four-lane comparisons test it.

use bevy_math::{DVec3, Vec3A, Vec4};

use crate::geometry::Bounds;

/// The least x, y and z, then the greatest negated.
pub type Lanes = [f32; 6];

/// A ray that is parallel to a face is given this slope, so that no product is NaN.
const LEAST_SLOPE: f32 = 1.0e-20;

#[inline]
pub fn pack(bounds: &Bounds) -> Lanes {
    let (min, max) = (bounds.min.as_vec3(), bounds.max.as_vec3());
    [min.x, min.y, min.z, -max.x, -max.y, -max.z]
}

/// The first four lanes and the last four.
#[inline(always)]
fn halves(lanes: Lanes) -> [Vec4; 2] {
    [0, 2].map(|first| Vec4::from_slice(&lanes[first..]))
}

/// The lanes against which to test for overlap with a box.
#[derive(Clone, Copy)]
pub struct Probe([Vec4; 2]);

impl Probe {
    #[inline]
    pub fn of([a, b, c, d, e, f]: Lanes) -> Self {
        Self(halves([d, e, f, a, b, c]).map(|half| -half))
    }

    #[inline]
    pub fn meets(self, lanes: Lanes) -> bool {
        let [first, last] = halves(lanes);
        (first.cmple(self.0[0]) & last.cmple(self.0[1])).all()
    }
}

/// A ray meets a box if it is between all three pairs of faces at once.
pub struct RayProbe {
    /// The ray's origin, shifted by the slack for the box's least corner and for its greatest corner.
    origins: [Vec3A; 2],
    pace: Vec3A,
}

impl RayProbe {
    /// Boxes are treated as larger by `slack`.
    #[inline]
    pub fn new(origin: DVec3, direction: DVec3, slack: f32) -> Self {
        let (origin, direction) = (origin.as_vec3a(), direction.as_vec3a());
        let pace = direction.abs().max(Vec3A::splat(LEAST_SLOPE)).copysign(direction).recip();
        Self { origins: [origin + slack, origin - slack], pace }
    }

    #[inline(always)]
    pub fn meets(&self, [a, b, c, d, e, f]: Lanes, length: f32) -> bool {
        let low = (Vec3A::new(a, b, c) - self.origins[0]) * self.pace;
        let high = (-Vec3A::new(d, e, f) - self.origins[1]) * self.pace;
        low.min(high).max(Vec3A::ZERO).max_element()
            <= low.max(high).min(Vec3A::splat(length)).min_element()
    }
}
