use crate::kit::{Space, assert_at, assert_near, distance_to_segment};
use crate::kit::{for_cases, for_hits_and_misses, lowest};
use bevy_math::{Dir2, Ray2d, Vec2, ops, vec2};
use carom_math::{hypotenuse_distance, ray_segment};
use std::f32::consts::FRAC_PI_2;

#[test]
fn ray_hits_a_segment_where_a_search_finds_no_gap() {
    for_hits_and_misses(|case| {
        let [origin, a, b] = [(); 3].map(|()| case.vector::<Vec2>(100.0));
        let (ray, length) = (Ray2d::new(origin, case.direction::<Vec2>()), case.range(0.0, 300.0));
        let at = |distance| origin.exact() + ray.direction.exact() * distance;
        let gap = |distance| distance_to_segment(at(distance), a.exact(), b.exact());
        let nearest = lowest(gap, 0.0, length.into());

        let hit = ray_segment(ray, length, a, b);
        assert_eq!(hit.is_some(), gap(nearest) < 1e-9);
        if let Some(hit) = hit {
            assert_near(hit.distance, nearest, 1.0);
            assert_at(hit.point, at(nearest), 100.0);
            assert_near(hit.normal.exact().dot(b.exact() - a.exact()), 0.0, 200.0);
            assert!(hit.normal.dot(*ray.direction) < 0.0);
        }
        hit.is_some()
    });
}

#[test]
fn ray_does_not_slip_between_two_segments() {
    for_cases(|case| {
        let (origin, seam) = (case.vector::<Vec2>(100.0), case.vector::<Vec2>(100.0));
        let ray = Ray2d::new(origin, Dir2::new(seam - origin).unwrap());
        let across = ray.direction.perp();
        let cast = |a, b| ray_segment(ray, f32::INFINITY, a, b);
        assert!(cast(seam + across, seam).or(cast(seam, seam - across)).is_some());
    });
}

#[test]
fn ray_along_a_segment_hits_the_first_point_it_reaches() {
    let cast = |a, b| {
        ray_segment(Ray2d::new(Vec2::ZERO, Dir2::X), 10.0, vec2(a, 0.0), vec2(b, 0.0))
            .map(|hit| (hit.distance, hit.normal))
    };
    assert_eq!(cast(7.0, 3.0), Some((3.0, Dir2::NEG_X)));
    assert_eq!(cast(3.0, 3.0), Some((3.0, Dir2::NEG_X)));
    assert_eq!(cast(-1.0, 3.0), Some((0.0, Dir2::NEG_X)));
    assert_eq!(cast(-1.0, -3.0), None);
}

#[test]
fn ray_beside_a_parallel_segment_misses() {
    let ray = Ray2d::new(Vec2::Y, Dir2::X);
    assert_eq!(ray_segment(ray, f32::INFINITY, Vec2::ZERO, Vec2::X), None);
}

#[test]
fn hypotenuse_distance_is_a_ray_against_the_hypotenuse() {
    for_cases(|case| {
        let (upright, level) = (case.range(1.0, 100.0), case.range(1.0, 100.0));
        let angle = case.range(0.0, FRAC_PI_2);
        let (sin, cos) = ops::sin_cos(angle);
        let ray = Ray2d::new(Vec2::ZERO, Dir2::from_xy(cos, sin).unwrap());
        let hit = ray_segment(ray, f32::INFINITY, vec2(level, 0.0), vec2(0.0, upright)).unwrap();
        let distance = hypotenuse_distance(upright, level, angle).unwrap();
        assert_near(distance, hit.distance.into(), 0.0);
    });
}

#[test]
fn thinnest_triangle_still_measures_its_legs() {
    assert_eq!(hypotenuse_distance(1e30, 1e-30, FRAC_PI_2), Some(1e30));
    assert_eq!(hypotenuse_distance(1e30, 1e-30, 0.0), Some(1e-30));
}

#[test]
fn triangle_with_a_leg_of_no_length_has_its_corner_on_the_hypotenuse() {
    for (upright, level) in [(0.0, 4.0), (3.0, 0.0), (0.0, 0.0)] {
        assert_eq!(hypotenuse_distance(upright, level, 0.0), Some(0.0));
    }
}

#[test]
fn angle_outside_the_triangle_or_a_negative_leg_gives_no_distance() {
    assert_eq!(hypotenuse_distance(3.0, 4.0, -0.01), None);
    assert_eq!(hypotenuse_distance(3.0, 4.0, FRAC_PI_2.next_up()), None);
    assert_eq!(hypotenuse_distance(-3.0, 4.0, 0.5), None);
}
