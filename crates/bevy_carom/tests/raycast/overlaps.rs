//! What is at a place.

use crate::*;

#[test]
fn point_is_in_solids_and_balls_but_not_in_a_room() {
    let mut sim = alone();
    let room = sim.spawn(Wall::rectangle(200.0, 200.0).hollow());
    let ball = sim.ball(Ball::new(5.0), (12.0, 0.0), (0.0, 0.0));
    let block = sim.block(0.0, 0.0);
    sim.query(|walls| {
        let found = |x| walls.at_point(vec2(x, 0.0), CastFilter::default().with_balls());
        assert_eq!(found(0.0), [block]);
        assert_eq!(found(10.0), [ball, block]);
        assert_eq!(found(16.0), [ball]);
        assert_eq!(found(50.0), []);
        assert_eq!(found(100.0), [room]);
    });
}

#[test]
fn circle_and_box_find_what_has_any_part_in_them() {
    let mut sim = alone();
    let block = sim.block(40.0, 50.0);
    sim.query(|walls| {
        // Its corner, (30, 40), is 50 from the origin.
        assert_eq!(walls.in_circle(Vec2::ZERO, 49.9, default()), []);
        assert_eq!(walls.in_circle(Vec2::ZERO, 50.0, default()), [block]);
        assert_eq!(walls.in_box(Vec2::ZERO, vec2(59.0, 200.0), default()), []);
        assert_eq!(walls.in_box(Vec2::ZERO, vec2(61.0, 81.0), default()), [block]);
        assert_eq!(walls.in_box(vec2(40.0, 50.0), Vec2::ONE, default()), [block]);
        let towards = Isometry2d::from_rotation(Rot2::from_sin_cos(0.8, 0.6));
        assert_eq!(walls.in_box(towards, vec2(99.0, 1.0), default()), []);
        assert_eq!(walls.in_box(towards, vec2(101.0, 1.0), default()), [block]);
    });
}

#[test]
fn nearest_point_is_on_the_outline_from_outside_or_in() {
    let mut sim = alone();
    assert_eq!(sim.query(|walls| walls.nearest_point(Vec2::ZERO, f32::INFINITY, default())), None);
    sim.block(40.0, 50.0);
    sim.query(|walls| {
        let nearest = |x, y, within| walls.nearest_point(vec2(x, y), within, default());
        assert_hit(nearest(0.0, 0.0, f32::INFINITY), 50.0, (30.0, 40.0), (-0.6, -0.8));
        assert_eq!(nearest(0.0, 0.0, 49.0), None);
        assert_hit(nearest(47.0, 50.0, 9.0), 3.0, (50.0, 50.0), (-1.0, 0.0));
        assert!(nearest(47.0, 50.0, 9.0).unwrap().began_inside);
        assert_eq!(nearest(1.0e6, 50.0, f32::INFINITY).unwrap().point, vec2(50.0, 50.0));
    });
}
