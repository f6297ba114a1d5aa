//! Every public function on the worst numbers there are.

use crate::kit::{Case, Space, for_cases};
use bevy_math::{Ray2d, Vec2, Vec3, bounding::Aabb2d, vec2};
use carom_math::*;
use std::fmt::Debug;

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

fn extreme(case: &mut Case) -> f32 {
    let size = case.pick(&[0.0, 0.0, f32::from_bits(1), 1e-20, 1.0, 3.0, 1e20, f32::MAX]);
    let not_finite = case.pick(&NOT_FINITE);
    if case.range(0.0, 1.0) < 0.02 { not_finite } else { size * case.pick(&[1.0, 1.0, -1.0]) }
}

fn extreme_vector<V: Space>(case: &mut Case) -> V {
    V::from_3d([(); 3].map(|()| extreme(case)).into())
}

/// Goes by the printed form, so that no field is overlooked.
#[track_caller]
fn assert_finite(answer: impl Debug) {
    let text = format!("{answer:?}");
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
}

#[test]
fn no_extreme_input_gives_a_panic_or_an_answer_that_is_not_finite() {
    fn check<V: Space>(case: &mut Case) {
        let [a, b, c, d] = [(); 4].map(|()| extreme_vector::<V>(case));
        let [x, y, z] = [(); 3].map(|()| extreme(case));
        let (ball, normal) = (MovingBall::new(a, b, x), case.direction::<V>());
        assert_finite((reflect(a, normal), rebound(a, normal, x, y)));
        assert_finite((closest_point(a, b, c), ball_touches_segment(a, x, b, c)));
        assert_finite(ball_ball_impact(ball, MovingBall::new(c, d, y)));
        assert_finite(ball_plane_impact(ball, c, normal));
        assert_finite(ball_ball_rebound([a, b], [x, y], normal, z));
        assert_finite((lead(a, x, b, c), lead_in_time(a, x, b, c)));
        assert_finite(line_box(a, b, c, d));
    }
    for_cases(check::<Vec2>);
    for_cases(check::<Vec3>);
    for_cases(|case| {
        let [a, b, c, d] = [(); 4].map(|()| extreme_vector::<Vec2>(case));
        let [x, y, z] = [(); 3].map(|()| extreme(case));
        let ray = Ray2d::new(a, case.direction::<Vec2>());
        assert_finite((reflect_at_angle(a, x), segment_normals(a, b)));
        assert_finite(ball_segment_impact(MovingBall::new(a, b, x), c, d));
        assert_finite((ray_segment(ray, x, b, c), hypotenuse_distance(x, y, z)));
        assert_finite(ray_box(ray, x, Aabb2d { min: b, max: c }));
    });
}

/// Takes a call that has an answer, and spoils each of its numbers in turn.
#[track_caller]
fn assert_each_number_matters<const N: usize>(good: [f32; N], answers: impl Fn([f32; N]) -> bool) {
    assert!(answers(good));
    for (index, bad) in (0..N).flat_map(|index| NOT_FINITE.map(|bad| (index, bad))) {
        let mut numbers = good;
        numbers[index] = bad;
        assert!(!answers(numbers), "{numbers:?} has an answer");
    }
}

#[test]
fn one_number_that_is_not_finite_stops_a_bounce() {
    let up = Vec2::Y.direction().unwrap();
    assert_each_number_matters([3.0, -4.0, 0.5, 0.1], |[x, y, restitution, friction]| {
        rebound(vec2(x, y), up, restitution, friction) != Vec2::ZERO
    });
    assert_each_number_matters([3.0, -4.0, 0.5], |[x, y, angle]| {
        reflect_at_angle(vec2(x, y), angle) != Vec2::ZERO
    });
}

#[test]
fn one_number_that_is_not_finite_leaves_a_question_unanswered() {
    let right = Vec2::X.direction().unwrap();
    let questions: [&dyn Fn(Vec2, Vec2, Vec2) -> bool; 8] = [
        &|from, a, b| closest_point(from, a, b).is_some(),
        &|from, a, b| ball_touches_segment(from, 9.0, a, b),
        &|from, a, b| ball_segment_impact(MovingBall::new(from, *right, 1.0), a, b).is_some(),
        &|from, a, b| lead(from, 9.0, a, b) != Err(NoMeeting::InvalidInput),
        &|from, a, b| lead_in_time(from, 9.0, a, b) != Err(NoMeeting::InvalidInput),
        &|from, a, b| line_box(from, vec2(9.0, 0.0), a, b).is_some(),
        &|from, a, b| ray_segment(Ray2d::new(from, right), 9.0, a, b).is_some(),
        &|from, min, max| ray_box(Ray2d::new(from, right), 9.0, Aabb2d { min, max }).is_some(),
    ];
    for question in questions {
        assert_each_number_matters([0.0, 0.0, 3.0, -1.0, 5.0, 1.0], |[x, y, ax, ay, bx, by]| {
            question(vec2(x, y), vec2(ax, ay), vec2(bx, by))
        });
    }
    assert_each_number_matters([3.0, 4.0, 0.5], |[upright, level, angle]| {
        hypotenuse_distance(upright, level, angle).is_some()
    });
}
