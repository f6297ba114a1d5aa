//! Rays that reflect.

use core::f32::consts::SQRT_2;

use crate::*;

#[test]
fn beam_reflects_as_often_as_allowed_and_ends_on_the_next_wall() {
    let mut sim = alone();
    sim.spawn(Wall::rectangle(2000.0, 20.0).hollow());
    let cast = Cast::ray(Vec2::ZERO, Dir2::NORTH_EAST, f32::INFINITY);
    let path = sim.beam(cast, 2);
    assert_path(&path.branches[0], &[(0.0, 0.0), (10.0, 10.0), (30.0, -10.0), (50.0, 10.0)]);
    assert_hit(path.hits.last().copied(), 50.0 * SQRT_2, (50.0, 10.0), (0.0, -1.0));
    let thick = sim.beam(cast.with_radius(4.0), 2);
    assert_path(&thick.branches[0], &[(0.0, 0.0), (6.0, 6.0), (18.0, -6.0), (30.0, 6.0)]);
}

#[test]
fn beam_spends_one_length_on_all_its_legs() {
    let mut sim = alone();
    sim.block(50.0, 0.0);
    let path = sim.beam(line((0.0, 0.0), (100.0, 0.0)), 9);
    assert_path(&path.branches[0], &[(0.0, 0.0), (40.0, 0.0), (-20.0, 0.0)]);
}

#[test]
fn each_wall_mirrors_absorbs_lets_through_or_splits() {
    let (origin, on, through, up) = ((0.0, 0.0), (40.0, 0.0), (100.0, 0.0), (40.0, 60.0));
    let cases = [
        (BeamResponse::Mirror, vec![vec![origin, on, up]]),
        (BeamResponse::Absorb, vec![vec![origin, on]]),
        (BeamResponse::PassThrough, vec![vec![origin, through]]),
        (BeamResponse::Split, vec![vec![origin, through], vec![on, up]]),
    ];
    for (response, branches) in cases {
        let mut sim = alone();
        let wall = sim.spawn((segment((30.0, -10.0), (50.0, 10.0)), response));
        let path = sim.beam(line(origin, through), 4);
        assert_eq!((entities(&path.hits), path.branches.len()), (vec![wall], branches.len()));
        path.branches.iter().zip(branches).for_each(|(found, wanted)| assert_path(found, &wanted));
    }
}

#[test]
fn beam_is_listed_each_time_that_it_crosses_hollow_glass() {
    let mut sim = alone();
    sim.spawn((Wall::circle(10.0).hollow(), BeamResponse::PassThrough, at(50.0, 0.0)));
    for radius in [0.0, 2.0] {
        let path = sim.beam(line((0.0, 0.0), (100.0, 0.0)).with_radius(radius), 0);
        let points: Vec<Vec2> = path.hits.iter().map(|hit| hit.point).collect();
        assert_path(&points, &[(40.0, 0.0), (60.0, 0.0)]);
    }
}

#[test]
fn beam_reflects_off_a_ball() {
    let mut sim = alone();
    sim.ball(Ball::new(5.0), (50.0, -3.0), (0.0, 0.0));
    let cast = line((0.0, 0.0), (71.0, 0.0));
    let path = sim.query(|walls| walls.beam(cast, 3, CastFilter::default().with_balls()));
    assert_path(&path.branches[0], &[(0.0, 0.0), (46.0, 0.0), (39.0, 24.0)]);
}

/// Rooms from -50 to 50: one wall, four segments, four that cross, and four slabs.
fn rooms() -> [Vec<Wall>; 4] {
    let sides = |wall: fn(Vec2) -> Wall| [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(wall).to_vec();
    [
        vec![Wall::rectangle(100.0, 100.0).hollow()],
        sides(|out| Wall::segment(50.0 * (out + out.perp()), 50.0 * (out - out.perp()))),
        sides(|out| Wall::segment(50.0 * out + 70.0 * out.perp(), 50.0 * out - 70.0 * out.perp())),
        sides(|out| {
            Rect::from_corners(50.0 * (out + out.perp()), 60.0 * out - 50.0 * out.perp()).into()
        }),
    ]
}

#[test]
fn beam_into_a_square_corner_comes_back_the_way_it_went() {
    let mut dice = Dice::new(1);
    for room in rooms() {
        for round in 0..60 {
            let mut sim = alone();
            let (scale, shift) = [(1.0, 0.0), (0.01, 0.0), (1.0, 5000.0)][round % 3];
            let turn = if round < 6 { Quat::IDENTITY } else { dice.rotation() };
            let pose = at(shift, shift).with_rotation(turn).with_scale(Vec3::splat(scale));
            room.iter().for_each(|wall| _ = sim.spawn((wall.clone(), pose)));
            let place = |point: Vec2| pose.transform_point(point.extend(0.0)).truncate();
            let radius = if round % 2 == 0 { 0.0 } else { 5.0 };
            let (from, corner) = (place(dice.point(30.0)), place(Vec2::splat(50.0 - radius)));
            let cast = Cast::between(from, from + 2.0 * (corner - from));
            let path = sim.beam(cast.with_radius(radius * scale), 4);
            let end = *path.branches[0].last().unwrap();
            assert_near(end, from, 1.0e-3 * scale + 2.0e-6 * shift);
        }
    }
}

#[test]
fn beam_from_corner_to_corner_never_leaves_the_room() {
    for room in rooms() {
        let mut sim = alone();
        room.into_iter().for_each(|wall| _ = sim.spawn(wall));
        for way in [vec2(1.0, 1.0), vec2(3.0, 1.0), vec2(-5.0, 7.0)] {
            for radius in [0.0, 5.0] {
                let cast = Cast::between(Vec2::ZERO, 1.0e6 * way).with_radius(radius);
                let path = sim.beam(cast, 500);
                assert_eq!(path.hits.len(), 501);
                let inside = |point: &Vec2| point.abs().max_element() <= 50.0 - radius + NEAR;
                assert!(path.branches[0].iter().all(inside));
            }
        }
    }
}

#[test]
fn beam_comes_back_out_of_a_narrow_wedge() {
    let mut sim = alone();
    sim.spawn(Wall::polyline([vec2(0.0, 7.0), vec2(100.0, 0.0), vec2(0.0, -7.0)]));
    for (y, radius) in [(0.0, 0.0), (2.0, 0.0), (0.0, 1.0), (2.0, 1.0)] {
        let cast = line((0.0, y), (1000.0, -9.0 * y)).with_radius(radius);
        let end = *sim.beam(cast, 100).branches[0].last().unwrap();
        assert!(end.x < -700.0, "{end}");
    }
}

#[test]
fn beam_onto_a_seam_reflects_as_from_one_floor() {
    let mut sim = alone();
    for (x, y) in [(-10.0, -10.0), (10.0, -10.0), (-10.0, -30.0), (10.0, -30.0)] {
        sim.block(x, y);
    }
    for radius in [0.0, 3.0] {
        for x in [-40.0, -7.0, 0.0, 25.0] {
            let cast = line((x, 30.0 + radius), (-x, radius - 30.0)).with_radius(radius);
            let path = sim.beam(cast, 5);
            let wanted = [(x, 30.0 + radius), (0.0, radius), (-x, 30.0 + radius)];
            assert_path(&path.branches[0], &wanted);
        }
    }
}

#[test]
fn beam_that_grazes_a_circle_goes_on() {
    let mut dice = Dice::new(2);
    let mut sim = alone();
    sim.spawn(Wall::circle(10.0));
    for round in 0..200 {
        let way = if round == 0 { Vec2::X } else { dice.direction() };
        let (from, to) = (10.0 * way.perp() - 50.0 * way, 10.0 * way.perp() + 50.0 * way);
        let path = sim.beam(Cast::between(from, to), 5);
        assert!(path.hits.len() <= 1, "{path:?}");
        // Rounding cuts the circle by 1e-6, which turns the beam by twice the root of 2e-7.
        assert_near(*path.branches[0].last().unwrap(), to, 0.1);
    }
}

#[test]
fn endless_splitting_is_cut_short_and_says_so() {
    let mut sim = alone();
    sim.spawn(Wall::rectangle(100.0, 100.0).hollow());
    sim.spawn((segment((10.0, -50.0), (10.0, 50.0)), BeamResponse::Split));
    let path = sim.beam(Cast::ray(Vec2::ZERO, Dir2::X, f32::INFINITY), u32::MAX);
    assert!(path.cut_short);
    assert!(path.hits.len() < 66_000);
}
