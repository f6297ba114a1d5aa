//! What can be hit.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use bevy::math::bounding::Aabb2d;

use crate::*;

#[test]
fn box_is_hit_where_its_turn_and_scale_put_it() {
    let mut sim = alone();
    let pose = at(100.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_4));
    sim.spawn((Wall::rectangle(1.0, 2.0), pose.with_scale(vec3(20.0, 10.0, 1.0))));
    let x = 105.0 - 10.0 * SQRT_2;
    let half = 0.5 * SQRT_2;
    assert_hit(sim.nearest(line((0.0, 5.0), (200.0, 5.0))), x, (x, 5.0), (-half, half));
}

#[test]
fn child_of_a_turned_and_mirrored_parent_is_hit_in_the_first_step() {
    let mut sim = alone();
    let pose = at(0.0, 10.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let parent = sim.spawn(pose.with_scale(vec3(-2.0, 1.0, 1.0)));
    sim.spawn((Wall::rectangle(20.0, 20.0), at(50.0, 0.0), ChildOf(parent)));
    let ray = sim.spawn(BoxRay::new(Dir2::NEG_Y, 500.0));
    let hit = sim.steps(1).get::<BoxRayHits>(ray).first().copied();
    assert_hit(hit, 70.0, (0.0, -70.0), (0.0, 1.0));
    assert_eq!(hit.unwrap().edge, Some(BoxEdge::Left));
}

#[test]
fn each_shape_is_hit_where_its_equation_says() {
    let notch = [vec2(-9.0, 9.0), vec2(0.0, 0.0), vec2(-9.0, -9.0), vec2(9.0, 0.0)];
    let slant = -0.5 * SQRT_2;
    let cases = [
        (Wall::circle(5.0), -4.0, vec2(-0.8, 0.6)),
        (Wall::from(Ellipse::new(10.0, 5.0)), -8.0, vec2(-0.08, 0.12).normalize()),
        (Wall::arc(5.0, 0.0, FRAC_PI_2), 4.0, vec2(-0.8, -0.6)),
        (Wall::arc(5.0, 0.0, PI), -4.0, vec2(-0.8, 0.6)),
        (Wall::capsule(vec2(-20.0, 0.0), vec2(20.0, 0.0), 5.0), -24.0, vec2(-0.8, 0.6)),
        (Wall::polygon(notch), -3.0, vec2(slant, slant)),
        (Wall::polyline(notch[..3].to_vec()), -3.0, vec2(slant, slant)),
        (Wall::tiles([ivec2(1, 0), ivec2(2, 0)], Vec2::splat(8.0)), 8.0, Vec2::NEG_X),
    ];
    for (wall, x, normal) in cases {
        let mut sim = alone();
        sim.spawn(wall);
        let hit = sim.nearest(line((-100.0, 3.0), (100.0, 3.0)));
        assert_hit(hit, 100.0 + x, (x, 3.0), normal.into());
    }
}

#[test]
fn hitbox_is_seen_by_rays_and_ignored_by_balls() {
    let hitboxes = [
        (Wall::rectangle(20.0, 40.0), 100.0),
        (Wall::from(Rectangle::new(20.0, 40.0)), 100.0),
        (Wall::from(Aabb2d::new(vec2(100.0, 0.0), vec2(10.0, 20.0))), 0.0),
        (Wall::from(Rect::new(90.0, -20.0, 110.0, 20.0)), 0.0),
    ];
    for (wall, x) in hitboxes {
        let mut sim = Sim::new();
        sim.spawn((wall.hitbox(), at(x, 0.0)));
        let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (1600.0, 0.0));
        assert_hit(sim.nearest(line((0.0, 0.0), (200.0, 0.0))), 90.0, (90.0, 0.0), (-1.0, 0.0));
        assert_near(sim.steps(8).position(ball), (200.0, 0.0), NEAR);
    }
}

#[test]
fn balls_and_sensors_are_hit_only_if_asked() {
    let mut sim = alone();
    let sensor = sim.spawn((Wall::circle(5.0), WallSensor::Edge, at(30.0, 0.0)));
    let ball = sim.ball(Ball::new(5.0), (60.0, -3.0), (0.0, 0.0));
    let wall = sim.block(100.0, 0.0);
    let (cast, plain) = (line((0.0, 0.0), (200.0, 0.0)), CastFilter::default());
    sim.query(|walls| {
        let seen = |filter| entities(&walls.all_hits(cast, filter));
        assert_eq!(seen(plain), [wall]);
        assert_eq!(seen(plain.with_balls()), [ball, wall]);
        assert_eq!(seen(plain.with_sensors()), [sensor, wall]);
        assert_eq!(seen(plain.only_balls()), [ball]);
        assert_hit(walls.nearest_hit(cast, plain.with_balls()), 56.0, (56.0, 0.0), (-0.8, 0.6));
    });
}

#[test]
fn one_way_wall_blocks_from_its_own_left_mirrored_or_not() {
    for (mirror, radius) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 4.0), (-1.0, 4.0)] {
        let mut sim = alone();
        let pose = Transform::from_scale(vec3(1.0, mirror, 1.0));
        sim.spawn((segment((-50.0, 0.0), (50.0, 0.0)).one_way(), pose));
        let (left, right) = ((0.0, 30.0 * mirror), (0.0, -30.0 * mirror));
        let hit = sim.nearest(line(left, right).with_radius(radius));
        assert_hit(hit, 30.0 - radius, (0.0, 0.0), (0.0, mirror));
        assert_eq!(sim.nearest(line(right, left).with_radius(radius)), None);
    }
}

#[test]
fn circle_on_its_way_through_a_one_way_wall_does_not_catch_on_the_tip() {
    let mut sim = alone();
    sim.spawn(segment((-90.0, 0.0), (90.0, 0.0)).one_way());
    for from in [(98.0, -30.0), (94.99, 0.1)] {
        assert_eq!(sim.nearest(line(from, (90.0, 50.0)).with_radius(10.0)), None);
    }
    let down = line((96.0, 50.0), (96.0, -50.0)).with_radius(10.0);
    assert_hit(sim.nearest(down), 42.0, (90.0, 0.0), (0.6, 0.8));
}
