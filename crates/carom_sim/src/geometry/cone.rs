//! Projects a vector onto some one-sided limits. Impacts use this for a velocity, supports for an acceleration, and
//! depenetration for a shift.

#[cfg_attr(dim3, path = "cone/corner_3d.rs")]
mod corner;

pub(crate) use corner::meeting_all;

use arrayvec::ArrayVec;

use crate::dimension::{AXES, Vector};
use crate::tolerance::ARITHMETIC_NOISE;

/// Normals closer to parallel than this do not define an intersection point.
pub(crate) const PARALLEL: f64 = 1.0e-7;

/// Demands `vector · normal >= least`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    /// The caller's index for this limit.
    pub index: usize,
    pub normal: Vector,
    pub least: f64,
}

pub(crate) struct Projection {
    pub vector: Vector,
    /// The limits that push, and how hard. At most one per axis is needed.
    pub pushes: ArrayVec<(usize, f64), AXES>,
}

/// `None` if the limits contradict each other.
pub(crate) fn project(
    vector: Vector,
    limits: impl Iterator<Item = Limit> + Clone,
) -> Option<Projection> {
    let lack = |limit: &Limit, vector: Vector| limit.least - vector.dot(limit.normal);
    let mut pushes = ArrayVec::new();
    let worst =
        limits.clone().reduce(|a, b| if lack(&b, vector) > lack(&a, vector) { b } else { a });
    let Some(worst) = worst.filter(|worst| lack(worst, vector) > 0.0) else {
        return Some(Projection { vector, pushes });
    };
    let obeys = |result: Vector| {
        let noise = ARITHMETIC_NOISE * (result.abs() + vector.abs()).element_sum();
        limits.clone().all(|limit| lack(&limit, result) <= noise)
    };
    let push = lack(&worst, vector);
    let result = vector + worst.normal * push;
    if obeys(result) {
        pushes.push((worst.index, push));
        return Some(Projection { vector: result, pushes });
    }
    if let Some(corner) = corner::find(vector, limits.clone(), obeys) {
        return Some(corner);
    }
    // If the limits are parallel except for rounding error, the most violated one stands for them all.
    let slack = 2.0 * PARALLEL * (result.abs() + vector.abs()).element_sum();
    pushes.push((worst.index, push));
    let mut rest = limits;
    rest.all(|limit| lack(&limit, result) <= slack).then_some(Projection { vector: result, pushes })
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::DVec2;

    use super::*;
    use crate::testing::Dice;

    /// Hildreth's method, which only ever looks at one limit at a time.
    fn by_iteration(mut vector: DVec2, limits: &[Limit]) -> DVec2 {
        let mut pushes = vec![0.0_f64; limits.len()];
        for _ in 0..20_000 {
            for (limit, push) in limits.iter().zip(&mut pushes) {
                let more = (limit.least - vector.dot(limit.normal)).max(-*push);
                (*push, vector) = (*push + more, vector + limit.normal * more);
            }
        }
        vector
    }

    #[test]
    fn projection_is_the_nearest_vector_that_obeys_and_its_pushes_lead_there() {
        let (mut dice, mut corners) = (Dice::new(1), 0);
        for _ in 0..400 {
            let (inside, vector) = (dice.point(5.0), dice.point(10.0));
            let limits: Vec<Limit> = (0..dice.0.usize(1..7))
                .map(|index| {
                    let normal = dice.direction();
                    Limit { index, normal, least: inside.dot(normal) - dice.range(0.1, 2.0) }
                })
                .collect();
            let found = project(vector, limits.iter().copied()).unwrap();
            assert!(found.vector.distance(by_iteration(vector, &limits)) < 1e-6);
            let pushed: DVec2 =
                found.pushes.iter().map(|&(index, push)| limits[index].normal * push).sum();
            assert!(found.vector.distance(vector + pushed) < 1e-9);
            corners += u32::from(found.pushes.len() == 2);
        }
        assert!(corners > 50);
    }

    #[test]
    fn limits_that_face_each_other_with_no_room_have_no_answer() {
        let limits = [DVec2::X, DVec2::NEG_X].map(|normal| Limit { index: 0, normal, least: 1.0 });
        assert!(project(DVec2::Y, limits.into_iter()).is_none());
    }
}
