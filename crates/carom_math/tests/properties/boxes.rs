use crate::kit::{Case, Space, assert_at, assert_near, bisect, for_hits_and_misses, lowest};
use bevy_math::{DVec3, Dir2, Ray2d, Vec2, Vec3, bounding::Aabb2d, vec2};
use carom_math::{BoxEdge, line_box, ray_box};

fn outward(edge: BoxEdge) -> DVec3 {
    match edge {
        BoxEdge::Left => DVec3::NEG_X,
        BoxEdge::Right => DVec3::X,
        BoxEdge::Bottom => DVec3::NEG_Y,
        BoxEdge::Top => DVec3::Y,
        BoxEdge::Back => DVec3::NEG_Z,
        BoxEdge::Front => DVec3::Z,
        _ => unreachable!(),
    }
}

#[test]
fn line_crosses_a_box_where_a_search_finds_its_outline() {
    fn check<V: Space>(case: &mut Case) -> bool {
        let [start, end, corner, opposite] = [(); 4].map(|()| case.vector::<V>(100.0));
        let (low, high) =
            (corner.exact().min(opposite.exact()), corner.exact().max(opposite.exact()));
        let at = |fraction| start.exact().lerp(end.exact(), fraction);
        let gap = |fraction| at(fraction).distance(at(fraction).clamp(low, high));
        let inside = lowest(gap, 0.0, 1.0);
        let inside = [inside, inside + 1e-9].into_iter().find(|&f| gap(f) == 0.0);

        let crossings = line_box(start, end, corner, opposite);
        assert_eq!(crossings.is_some(), inside.is_some());
        let Some((crossings, inside)) = crossings.zip(inside) else {
            return false;
        };
        for (crossing, tip) in [(crossings.entry, 0.0), (crossings.exit, 1.0)] {
            assert_eq!(crossing.is_some(), gap(tip) > 0.0);
            let Some(crossing) = crossing else { continue };
            let expected = at(bisect(gap, tip, inside));
            assert_at(crossing.point, expected, 1.0);
            assert_near(crossing.distance, expected.distance(start.exact()), 1.0);

            let normal = outward(crossing.edge);
            assert_eq!(crossing.normal.exact(), normal);
            assert_eq!(crossing.point.exact().dot(normal), low.dot(normal).max(high.dot(normal)));
        }
        true
    }
    for_hits_and_misses(check::<Vec2>);
    for_hits_and_misses(check::<Vec3>);
}

type Crossed = Option<(f32, BoxEdge)>;

/// The entry to and exit from the square between the origin and (4, 4).
fn through_square(start: [f32; 2], end: [f32; 2]) -> Option<[Crossed; 2]> {
    let crossings = line_box(Vec2::from(start), end.into(), Vec2::ZERO, Vec2::splat(4.0))?;
    Some([crossings.entry, crossings.exit].map(|at| at.map(|at| (at.distance, at.edge))))
}

#[test]
fn line_along_an_edge_crosses_the_edges_at_its_ends() {
    for y in [0.0, -0.0, 4.0] {
        let expected = [Some((1.0, BoxEdge::Left)), Some((5.0, BoxEdge::Right))];
        assert_eq!(through_square([-1.0, y], [9.0, y]), Some(expected));
    }
}

#[test]
fn line_that_grazes_a_corner_enters_and_leaves_there() {
    let expected = [Some((5.0, BoxEdge::Left)), Some((5.0, BoxEdge::Top))];
    assert_eq!(through_square([-3.0, 0.0], [6.0, 12.0]), Some(expected));
}

#[test]
fn line_that_stops_or_starts_on_an_edge_crosses_it() {
    assert_eq!(through_square([-2.0, 1.0], [0.0, 1.0]), Some([Some((2.0, BoxEdge::Left)), None]));
    assert_eq!(through_square([0.0, 1.0], [2.0, 1.0]), Some([Some((0.0, BoxEdge::Left)), None]));
    assert_eq!(through_square([0.0, 1.0], [-2.0, 1.0]), Some([None, Some((0.0, BoxEdge::Left))]));
}

#[test]
fn line_of_no_length_is_inside_or_outside_and_crosses_nothing() {
    assert_eq!(through_square([1.0, 1.0], [1.0, 1.0]), Some([None, None]));
    assert_eq!(through_square([5.0, 1.0], [5.0, 1.0]), None);
}

/// Compares the fast ray with the general line, which the search above vouches for.
fn check_ray(origin: Vec2, end: Vec2, min: Vec2, max: Vec2) -> bool {
    let Ok((direction, length)) = Dir2::new_and_length(end - origin) else {
        return false;
    };
    let hit = ray_box(Ray2d::new(origin, direction), length, Aabb2d { min, max });
    let entry = line_box(origin, end, min, max).and_then(|line| line.entry);
    assert_eq!(
        hit.map(|hit| (hit.edge, hit.normal)),
        entry.map(|entry| (entry.edge, entry.normal)),
    );
    if let Some((hit, entry)) = hit.zip(entry) {
        assert_near(hit.distance, entry.distance.into(), 1000.0);
        assert!(hit.distance.is_sign_positive());
    }
    hit.is_some()
}

#[test]
fn ray_hits_a_box_where_a_line_enters_it() {
    for_hits_and_misses(|case| {
        let [origin, end, min, max] = [(); 4].map(|()| case.vector::<Vec2>(100.0));
        check_ray(origin, end, min, max)
    });
}

#[test]
fn ray_on_a_grid_agrees_with_a_line_along_edges_at_corners_and_on_flat_boxes() {
    let coordinates = [-2.0, -1.0, -0.0, 0.0, 1.0, 2.0];
    let steps = [-8.0, 0.0, 8.0];
    for_hits_and_misses(|case| {
        let [origin, min, max] =
            [(); 3].map(|()| vec2(case.pick(&coordinates), case.pick(&coordinates)));
        let end = origin + vec2(case.pick(&steps), case.pick(&steps));
        check_ray(origin, end, min, max)
    });
}

#[test]
fn ray_along_an_edge_hits_whatever_the_sign_of_its_zero() {
    let aabb = Aabb2d::new(vec2(4.0, 0.0), Vec2::ONE);
    for (y, zero) in [(1.0, 0.0), (1.0, -0.0), (-1.0, 0.0), (-1.0, -0.0)] {
        let ray = Ray2d::new(vec2(0.0, y), Dir2::from_xy(1.0, zero).unwrap());
        let hit = ray_box(ray, 9.0, aabb).unwrap();
        assert_eq!((hit.distance, hit.edge), (3.0, BoxEdge::Left));
    }
}

#[test]
fn ray_reaches_exactly_its_greatest_distance() {
    let aabb = Aabb2d::new(vec2(4.0, 0.0), Vec2::ONE);
    let hits =
        |direction, length| ray_box(Ray2d::new(Vec2::ZERO, direction), length, aabb).is_some();
    assert!(hits(Dir2::X, 3.0) && hits(Dir2::X, f32::INFINITY));
    assert!(!hits(Dir2::X, 3_f32.next_down()) && !hits(Dir2::Y, f32::INFINITY));
}
