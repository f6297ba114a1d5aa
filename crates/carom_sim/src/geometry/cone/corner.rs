//! Where two limits meet, in the plane.

use bevy_math::DVec2;

use super::{Limit, PARALLEL, Projection};
use crate::tolerance::DIRECTION_NOISE;

/// Pairs are sought among this many limits. More touch only where walls are piled on each other.
const PAIRED: usize = 48;

/// The vector that lies exactly on the first two limits. `None` if they are almost parallel.
pub fn meeting_all(_: DVec2, mut limits: impl Iterator<Item = Limit>) -> Option<DVec2> {
    let (a, b) = limits.next().zip(limits.next())?;
    let sine = a.normal.perp_dot(b.normal);
    (sine.abs() > DIRECTION_NOISE).then(|| (a.normal * b.least - b.normal * a.least).perp() / sine)
}

/// The projection on which two limits push, if there is one that `obeys` them all.
pub(super) fn find(
    vector: DVec2,
    limits: impl Iterator<Item = Limit> + Clone,
    obeys: impl Fn(DVec2) -> bool,
) -> Option<Projection> {
    for (rank, a) in limits.clone().take(PAIRED).enumerate() {
        for b in limits.clone().take(PAIRED).skip(rank + 1) {
            let sine = a.normal.perp_dot(b.normal);
            if sine.abs() < PARALLEL {
                continue;
            }
            let corner = (a.normal * b.least - b.normal * a.least).perp() / sine;
            let change = corner - vector;
            let (on_a, on_b) = (change.perp_dot(b.normal) / sine, a.normal.perp_dot(change) / sine);
            if on_a >= 0.0 && on_b >= 0.0 && obeys(corner) {
                return Some(Projection {
                    vector: corner,
                    pushes: [(a.index, on_a), (b.index, on_b)].into(),
                });
            }
        }
    }
    None
}
