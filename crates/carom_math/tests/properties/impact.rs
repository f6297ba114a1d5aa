use crate::kit::{Case, Space, assert_at, assert_near, distance_to_segment};
use crate::kit::{first_closing, for_cases, for_hits_and_misses};
use bevy_math::{DVec3, Dir2, Vec2, Vec3, vec2};
use carom_math::{Impact, MovingBall, ball_ball_impact, ball_plane_impact, ball_segment_impact};

fn ball<V: Space>(case: &mut Case) -> MovingBall<V> {
    MovingBall::new(case.vector(100.0), case.vector(50.0), case.range(1.0, 40.0))
}

fn center_at<V: Space>(ball: MovingBall<V>, time: f64) -> DVec3 {
    ball.center.exact() + ball.velocity.exact() * time
}

/// Checks an impact, given only the distance from any point to the surface at any time.
fn check_impact<V: Space>(
    impact: Option<Impact<V>>,
    ball: MovingBall<V>,
    distance: impl Fn(DVec3, f64) -> f64,
) -> bool {
    let height = |time| distance(center_at(ball, time), time);
    let expected = first_closing(|time| height(time) - f64::from(ball.radius));
    assert_eq!(impact.is_some(), expected.is_some(), "{impact:?}, {expected:?}");
    if let Some((impact, time)) = impact.zip(expected) {
        let center = center_at(ball, time);
        let scale = center.length().max(100.0);
        assert_near(impact.time, time, 1e-3);
        assert_near(distance(impact.point.exact(), time), 0.0, scale);
        assert_at(impact.point, center - impact.normal.exact() * height(time), scale);
    }
    impact.is_some()
}

#[test]
fn ball_meets_a_ball_when_a_search_says_so() {
    fn check<V: Space>(case: &mut Case) -> bool {
        let (ball, other) = (ball::<V>(case), ball::<V>(case));
        check_impact(ball_ball_impact(ball, other), ball, |point, time| {
            point.distance(center_at(other, time)) - f64::from(other.radius)
        })
    }
    for_hits_and_misses(check::<Vec2>);
    for_hits_and_misses(check::<Vec3>);
}

#[test]
fn ball_meets_a_plane_when_a_search_says_so() {
    fn check<V: Space>(case: &mut Case) -> bool {
        let (ball, on_plane) = (ball::<V>(case), case.vector::<V>(100.0));
        let normal = case.direction::<V>();
        check_impact(ball_plane_impact(ball, on_plane, normal), ball, |point, _| {
            (point - on_plane.exact()).project_onto(normal.exact()).length()
        })
    }
    for_hits_and_misses(check::<Vec2>);
    for_hits_and_misses(check::<Vec3>);
}

#[test]
fn ball_meets_a_segment_when_a_search_says_so() {
    for length in [0.0, 10.0, 200.0] {
        for_hits_and_misses(|case| {
            let (ball, a) = (ball(case), case.vector::<Vec2>(100.0));
            let b = a + case.vector::<Vec2>(length);
            check_impact(ball_segment_impact(ball, a, b), ball, |point, _| {
                distance_to_segment(point, a.exact(), b.exact())
            })
        });
    }
}

#[test]
fn ball_of_no_radius_does_not_slip_through_a_seam() {
    for_cases(|case| {
        let (center, seam) = (case.vector::<Vec2>(100.0), case.vector::<Vec2>(100.0));
        let ball = MovingBall::new(center, seam - center, 0.0);
        let across = ball.velocity.perp();
        let impact = ball_segment_impact(ball, seam + across, seam).or(ball_segment_impact(
            ball,
            seam,
            seam - across,
        ));
        assert_near(impact.unwrap().time, 1.0, 0.0);
    });
}

#[test]
fn ball_that_rests_on_a_slanted_segment_hits_it_only_if_it_closes() {
    let (a, b) = (vec2(-8.0, -6.0), vec2(8.0, 6.0));
    let time = |velocity| {
        ball_segment_impact(MovingBall::new(vec2(-3.0, 4.0), velocity, 5.0), a, b)
            .map(|impact| impact.time)
    };
    assert_eq!(time(Vec2::NEG_Y), Some(0.0));
    assert_eq!(time(Vec2::Y), None);
    assert_eq!(time(vec2(4.0, 3.0)), None);
    assert_eq!(time(Vec2::ZERO), None);
}

#[test]
fn exact_graze_is_an_impact() {
    let ball = MovingBall::new(vec2(-7.0, 0.3), vec2(0.7, 0.0), 0.3);
    let impact = ball_segment_impact(ball, Vec2::ZERO, Vec2::X).unwrap();
    assert_near(impact.time, 10.0, 0.0);
    assert_at(*impact.normal, DVec3::Y, 0.0);
}

#[test]
fn small_ball_far_away_is_told_from_a_near_miss() {
    let target = MovingBall::new(Vec2::ZERO, Vec2::ZERO, 1.0);
    let shot = |miss| ball_ball_impact(MovingBall::new(vec2(-1e9, miss), Vec2::X, 0.0), target);
    assert_at(shot(0.6).unwrap().point, DVec3::new(-0.8, 0.6, 0.0), 0.0);
    assert_eq!(shot(1.0001), None);
}

#[test]
fn two_points_meet_head_on() {
    let ball = MovingBall::new(vec2(-1.0, 0.0), vec2(0.3, 0.0), 0.0);
    let other = MovingBall::new(Vec2::ZERO, Vec2::ZERO, 0.0);
    assert_eq!(ball_ball_impact(ball, other).unwrap().normal, Dir2::NEG_X);
}

#[test]
fn ball_centred_on_a_surface_leaves_freely() {
    let ball = MovingBall::new(Vec2::ZERO, Vec2::NEG_Y, 1.0);
    assert_eq!(ball_plane_impact(ball, Vec2::ZERO, Dir2::Y), None);
    assert_eq!(ball_segment_impact(ball, Vec2::NEG_X, Vec2::X), None);
    assert_eq!(ball_ball_impact(ball, MovingBall::new(Vec2::ZERO, Vec2::X, 1.0)), None);
}

#[test]
fn ball_of_negative_radius_hits_nothing() {
    let ball = MovingBall::new(Vec2::Y, Vec2::NEG_Y, -0.5);
    assert_eq!(ball_plane_impact(ball, Vec2::ZERO, Dir2::Y), None);
}
