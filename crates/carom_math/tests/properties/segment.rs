use crate::kit::{Case, Space, assert_at, assert_near, distance_to_segment};
use crate::kit::{for_cases, for_hits_and_misses, lowest};
use bevy_math::{Dir2, Vec2, Vec3, vec2};
use carom_math::{ball_touches_segment, closest_point, segment_normals};

#[test]
fn normals_are_a_quarter_turn_left_and_right() {
    for_cases(|case| {
        let (a, b) = (case.vector::<Vec2>(100.0), case.vector::<Vec2>(100.0));
        let (left, right) = segment_normals(a, b).unwrap();
        let along = (b.exact() - a.exact()).normalize();
        assert_near(along.dot(left.exact()), 0.0, 1.0);
        assert_near(along.cross(left.exact()).z, 1.0, 0.0);
        assert_eq!(right, -left);
    });
}

#[test]
fn shortest_and_longest_segments_have_normals() {
    for length in [f32::from_bits(1), f32::MAX] {
        let normals = segment_normals(vec2(-length, 0.0), vec2(length, 0.0));
        assert_eq!(normals, Some((Dir2::Y, Dir2::NEG_Y)));
    }
}

#[test]
fn closest_point_is_the_one_a_search_finds() {
    fn check<V: Space>(case: &mut Case) {
        let [point, a, b] = [(); 3].map(|()| case.vector::<V>(100.0));
        let closest = closest_point(point, a, b).unwrap();
        let at = |fraction| a.exact().lerp(b.exact(), fraction);
        let found = at(lowest(|fraction| at(fraction).distance(point.exact()), 0.0, 1.0));
        assert_at(closest.point, found, 100.0);
        assert_at(closest.point, at(closest.fraction.into()), 100.0);
        assert_near(closest.distance, found.distance(point.exact()), 1.0);
    }
    for_cases(check::<Vec2>);
    for_cases(check::<Vec3>);
}

#[test]
fn point_past_an_end_gives_exactly_that_end() {
    let (a, b) = (vec2(-1e30, 0.0), vec2(0.1, 0.0));
    assert_eq!(closest_point(Vec2::ONE, a, b).unwrap().point, b);
    assert_eq!(closest_point(Vec2::ONE, b, a).unwrap().point, b);
}

#[test]
fn segment_of_no_length_is_a_point() {
    let closest = closest_point(vec2(4.0, 5.0), Vec2::ONE, Vec2::ONE).unwrap();
    assert_eq!((closest.point, closest.fraction, closest.distance), (Vec2::ONE, 0.0, 5.0));
}

#[test]
fn ball_touches_a_segment_that_is_within_its_radius() {
    fn check<V: Space>(case: &mut Case) -> bool {
        let [center, a, b] = [(); 3].map(|()| case.vector::<V>(100.0));
        let radius = case.range(0.0, 100.0);
        let expected = distance_to_segment(center.exact(), a.exact(), b.exact()) <= radius.into();
        assert_eq!(ball_touches_segment(center, radius, a, b), expected);
        expected
    }
    for_hits_and_misses(check::<Vec2>);
    for_hits_and_misses(check::<Vec3>);
}

#[test]
fn ball_of_no_radius_touches_only_where_it_lies() {
    let (a, b) = (Vec2::ZERO, vec2(4.0, 4.0));
    assert!(ball_touches_segment(Vec2::ONE, 0.0, a, b));
    assert!(!ball_touches_segment(vec2(1.0, 1.001), 0.0, a, b));
    assert!(!ball_touches_segment(Vec2::ONE, -1.0, a, b));
}
