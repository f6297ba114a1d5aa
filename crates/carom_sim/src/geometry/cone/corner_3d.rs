//! Where two or three limits meet, in 3D.
//!
//! The limits are taken in turn. If the answer so far violates a limit, the new answer lies on that limit, which leaves
//! the same problem with one dimension less (Seidel, "Small-Dimensional Linear Programming and Convex Hulls Made Easy",
//! 1991).

use arrayvec::ArrayVec;
use bevy_math::DVec3;
use smallvec::SmallVec;

use super::{Limit, PARALLEL, Projection};
use crate::tolerance::{ARITHMETIC_NOISE, DIRECTION_NOISE};

/// The nearest vector that lies exactly on all the limits. `None` if their normals are almost linearly dependent.
pub fn meeting_all(vector: DVec3, mut limits: impl Iterator<Item = Limit>) -> Option<DVec3> {
    limits
        .try_fold(Held::none(vector), |held, limit| held.with(limit, DIRECTION_NOISE))
        .map(|it| it.vector)
}

/// The projection on which several limits push. It obeys all the limits, except those that are parallel.
pub(super) fn find(
    vector: DVec3,
    limits: impl Iterator<Item = Limit>,
    _: impl Fn(DVec3) -> bool,
) -> Option<Projection> {
    let held = Held::none(vector).obeying(&limits.collect::<SmallVec<[Limit; 8]>>(), vector)?;
    // The change is a sum of the normals, and only the last of those has a part along the last axis.
    let (mut change, mut pushes) = (held.vector - vector, ArrayVec::new());
    for (limit, axis) in held.limits.iter().rev() {
        let push = change.dot(*axis) / limit.normal.dot(*axis);
        change -= limit.normal * push;
        pushes.extend((push > 0.0).then_some((limit.index, push)));
    }
    Some(Projection { vector: held.vector, pushes })
}

/// The nearest vector that lies on some limits. Each limit is stored with an axis: the part of its normal that is
/// perpendicular to the earlier normals, normalised.
#[derive(Clone)]
struct Held {
    vector: DVec3,
    limits: ArrayVec<(Limit, DVec3), 3>,
}

impl Held {
    fn none(vector: DVec3) -> Self {
        Self { vector, limits: ArrayVec::new() }
    }

    /// Adds one more limit, if more than `least` of its normal is perpendicular to the earlier normals.
    fn with(&self, limit: Limit, least: f64) -> Option<Self> {
        let reject = |normal: DVec3, held: &(Limit, DVec3)| normal.reject_from_normalized(held.1);
        // Orthogonalise twice, since the first pass leaves its own rounding error in a small result.
        let (axis, share) = self
            .limits
            .iter()
            .chain(&self.limits)
            .fold(limit.normal, reject)
            .normalize_and_length();
        let mut limits = (share > least).then(|| self.limits.clone())?;
        limits.try_push((limit, axis)).ok()?;
        Some(Self {
            vector: self.vector + axis * ((limit.least - self.vector.dot(limit.normal)) / share),
            limits,
        })
    }

    /// The nearest vector to `start` that lies on these limits, and obeys some more.
    fn obeying(&self, limits: &[Limit], start: DVec3) -> Option<Self> {
        let mut best = self.clone();
        for (rank, limit) in limits.iter().enumerate() {
            let (lack, size) = (
                limit.least - best.vector.dot(limit.normal),
                (best.vector.abs() + start.abs()).element_sum(),
            );
            if lack > ARITHMETIC_NOISE * size {
                match self
                    .with(*limit, PARALLEL)
                    .and_then(|held| held.obeying(&limits[..rank], start))
                {
                    Some(next) => best = next,
                    None if lack <= 2.0 * PARALLEL * size => {}
                    None => return None,
                }
            }
        }
        Some(best)
    }
}
