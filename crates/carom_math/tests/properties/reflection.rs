use crate::kit::{Case, Space, assert_at, assert_near, for_cases};
use bevy_math::{Dir2, Vec2, Vec3, dvec3, vec2};
use carom_math::{rebound, reflect, reflect_at_angle};

#[test]
fn reflection_keeps_the_slide_and_reverses_the_approach() {
    fn check<V: Space>(case: &mut Case) {
        let (velocity, normal) = (case.vector::<V>(500.0), case.direction::<V>());
        let (before, after) = (velocity.exact(), reflect(velocity, normal).exact());
        let normal = normal.exact();
        assert_near(after.dot(normal), -before.dot(normal), 500.0);
        assert_near((after - before).cross(normal).length(), 0.0, 500.0);
        assert_near(after.length(), before.length(), 0.0);
    }
    for_cases(check::<Vec2>);
    for_cases(check::<Vec3>);
}

#[test]
fn either_normal_gives_the_same_bounce() {
    for_cases(|case| {
        let (velocity, normal) = (case.vector::<Vec2>(500.0), case.direction::<Vec2>());
        assert_eq!(reflect(velocity, normal), reflect(velocity, -normal));
        assert_eq!(rebound(velocity, normal, 0.7, 0.2), rebound(velocity, -normal, 0.7, 0.2));
    });
}

#[test]
fn wall_turns_a_heading_into_twice_its_angle_less_that_heading() {
    for_cases(|case| {
        let (velocity, wall) = (case.vector::<Vec2>(500.0), case.range(-10.0, 10.0));
        let before = velocity.exact();
        let (sin, cos) = libm::sincos(2.0 * f64::from(wall) - libm::atan2(before.y, before.x));
        let expected = dvec3(cos, sin, 0.0) * before.length();
        assert_at(reflect_at_angle(velocity, wall), expected, 0.0);
    });
}

#[test]
fn friction_takes_its_share_of_the_impulse_and_never_reverses_the_slide() {
    fn check<V: Space>(case: &mut Case) {
        let (velocity, normal) = (case.vector::<V>(500.0), case.direction::<V>());
        let (restitution, friction) = (case.range(0.0, 1.0), case.range(0.0, 1.5));
        let after = rebound(velocity, normal, restitution, friction).exact();
        let (before, normal) = (velocity.exact(), normal.exact().normalize());
        assert_near(after.dot(normal), -f64::from(restitution) * before.dot(normal), 500.0);

        let impulse = (after - before).dot(normal).abs();
        let [slide, slide_after] = [before, after].map(|v| v.reject_from(normal));
        let expected = (slide.length() - f64::from(friction) * impulse).max(0.0);
        assert_near(slide_after.distance(slide.normalize() * expected), 0.0, 500.0);
    }
    for_cases(check::<Vec2>);
    for_cases(check::<Vec3>);
}

#[test]
fn head_on_bounce_has_no_slide_for_friction_to_take() {
    assert_eq!(rebound(vec2(0.0, -4.0), Dir2::Y, 0.5, 1.0), vec2(0.0, 2.0));
}

#[test]
fn negative_coefficients_count_as_zero() {
    assert_eq!(rebound(vec2(3.0, -4.0), Dir2::Y, -1.0, -1.0), vec2(3.0, 0.0));
}

#[test]
fn greatest_speed_reflects_without_overflow() {
    assert_eq!(reflect(Vec2::MAX, Dir2::Y), vec2(f32::MAX, f32::MIN));
}
