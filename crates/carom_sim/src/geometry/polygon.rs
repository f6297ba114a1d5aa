//! A part of a flat face: a segment in the plane, and a convex polygon in space.

use bevy_math::DVec3;
use carom_math::precise::closest_fraction;
use smallvec::SmallVec;

use crate::dimension::{IS_3D, Linear, Spatial, Vector};

#[derive(Clone, Debug)]
pub(crate) struct Polygon(SmallVec<[Vector; if IS_3D { 6 } else { 2 }]>);

impl Polygon {
    #[inline]
    pub fn of<const COUNT: usize>(points: [Vector; COUNT]) -> Self {
        Self(SmallVec::from_slice(&points))
    }

    #[cfg(dim3)]
    pub fn points(&self) -> &[Vector] {
        &self.0
    }

    #[inline]
    pub fn mapped(&self, map: impl Fn(Vector) -> Vector) -> Self {
        Self(self.0.iter().copied().map(map).collect())
    }

    /// Each point with the next. A segment has one such side.
    #[inline]
    pub fn sides(&self) -> impl Iterator<Item = [Vector; 2]> {
        let count = self.0.len();
        (0..if IS_3D { count } else { 1 })
            .map(move |rank| [self.0[rank], self.0[(rank + 1) % count]])
    }

    /// The part in front of a line or a plane, given by a point and a normal, with a tolerance of `slack`.
    #[inline]
    pub fn clip(&self, (point, normal): (Vector, Vector), slack: f64) -> Option<Self> {
        let mut kept = SmallVec::new();
        for [a, b] in self.sides() {
            let [from, to] = [a, b].map(|end| (end - point).dot(normal) + slack);
            // A search for banks spends most of its time here, and `extend` costs much more than `push`.
            if from >= 0.0 {
                kept.push(a);
            }
            if (from < 0.0) != (to < 0.0) {
                kept.push(a.lerp(b, from / (from - to)));
            }
            if !IS_3D && to >= 0.0 {
                kept.push(b);
            }
        }
        (!kept.is_empty()).then_some(Self(kept))
    }

    pub fn distance_to_rim(&self, point: Vector) -> f64 {
        let of_side =
            |[a, b]: [Vector; 2]| a.lerp(b, closest_fraction(point, a, b)).distance(point);
        self.sides().map(of_side).fold(f64::INFINITY, f64::min)
    }

    /// A lower bound on the distance from `point` to the polygon.
    pub fn least_distance(&self, point: Vector) -> f64 {
        #[cfg(dim3)]
        if let Some(normal) =
            self.sides().map(|[a, b]| (a - self.0[0]).cross(b - a)).sum::<Vector>().try_normalize()
            && self.sides().all(|[a, b]| normal.cross(b - a).dot(point - a) >= 0.0)
        {
            return (point - self.0[0]).dot(normal).abs();
        }
        self.distance_to_rim(point)
    }

    /// The inward unit normals of the sides of the beam from `source` through the polygon.
    pub fn beam(&self, source: Vector) -> impl Iterator<Item = Vector> {
        let middle = self.0.iter().sum::<Vector>() / self.0.len() as f64 - source;
        (0..self.0.len()).map(move |rank| {
            let own = (self.0[rank] - source).in_space();
            let next = if IS_3D {
                (self.0[(rank + 1) % self.0.len()] - source).in_space()
            } else {
                DVec3::Z
            };
            let normal = own.cross(next).flat().normalize_or_zero();
            normal * normal.dot(middle).signum()
        })
    }
}
