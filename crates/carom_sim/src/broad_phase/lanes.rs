//! A box in the plane, packed so that one four-lane comparison tests it.

use bevy_math::{DVec2, Vec4};

use crate::geometry::Bounds;

/// The least x and y, then the greatest x and y negated.
pub type Lanes = [f32; 4];

#[inline]
pub fn pack(bounds: &Bounds) -> Lanes {
    let (min, max) = (bounds.min.as_vec2(), bounds.max.as_vec2());
    [min.x, min.y, -max.x, -max.y]
}

/// The lanes against which to test for overlap with a box.
#[derive(Clone, Copy)]
pub struct Probe(Vec4);

impl Probe {
    #[inline]
    pub fn of([left, bottom, right, top]: Lanes) -> Self {
        Self(-Vec4::new(right, top, left, bottom))
    }

    #[inline]
    pub fn meets(self, lanes: Lanes) -> bool {
        Vec4::from_array(lanes).cmple(self.0).all()
    }
}

/// A ray-box test. A box's least offset along any direction is a weighted sum of its lanes. Testing across the ray and
/// along it, both ways, makes four tests, which run in parallel lanes.
pub struct RayProbe {
    weights: [Vec4; 4],
    most: Vec4,
}

impl RayProbe {
    /// Boxes are treated as larger by `slack`.
    #[inline]
    pub fn new(origin: DVec2, direction: DVec2, slack: f32) -> Self {
        let (ahead, across) = (direction.as_vec2(), direction.perp().as_vec2());
        let x = Vec4::new(across.x, -across.x, ahead.x, -ahead.x);
        let y = Vec4::new(across.y, -across.y, ahead.y, -ahead.y);
        let weights = [x, y, -x, -y].map(|weight| weight.max(Vec4::ZERO));
        let (beside, behind) = (origin.dot(direction.perp()) as f32, origin.dot(direction) as f32);
        Self { weights, most: Vec4::new(beside, -beside, behind, -behind) + slack }
    }

    #[inline(always)]
    pub fn meets(&self, [a, b, c, d]: Lanes, length: f32) -> bool {
        let weights = self.weights;
        let least = (weights[0] * a + weights[1] * b) + (weights[2] * c + weights[3] * d);
        least.cmple(self.most + Vec4::Z * length).all()
    }
}
