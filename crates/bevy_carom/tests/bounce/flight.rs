use crate::prelude::*;

#[test]
fn gravity_scale_and_own_acceleration_make_a_true_parabola() {
    let mut sim = alone().gravity(GRAVITY);
    let ball = sim.ball(
        Ball::new(1.0).with_gravity_scale(0.5).with_acceleration(vec2(20.0, 90.0)),
        (1.0, 2.0),
        (30.0, 40.0),
    );
    sim.steps(128);
    assert_near(sim.position(ball), (1.0 + 60.0 + 40.0, 2.0 + 80.0 - 800.0), 0.01);
    assert_near(sim.velocity(ball), (70.0, -760.0), 0.01);
}

#[test]
fn flight_with_bounces_slides_and_an_arc_is_the_same_at_any_rate() {
    let end = |hz: usize| {
        let mut sim = alone().gravity(GRAVITY).hz(hz as f64);
        sim.spawn((
            Wall::segment(vec2(-900.0, 0.0), Vec2::ZERO),
            BounceMaterial::new(0.4).with_friction(0.05),
        ));
        sim.spawn((Wall::arc(200.0, -core::f32::consts::FRAC_PI_2, 0.0), at(0.0, 200.0), DEAD));
        let ball = sim.ball(Ball::new(5.0), (-600.0, 60.0), (450.0, 0.0));
        sim.steps(3 * hz).position(ball)
    };
    for hz in [2, 30, 240] {
        assert_near(end(hz), end(64), 0.1);
    }
}

#[test]
fn drag_under_gravity_rises_and_falls_as_the_closed_form_says() {
    let mut sim = alone().gravity(vec2(0.0, -100.0));
    let thrown = sim.ball(Ball::new(1.0).with_drag(50.0), (0.0, 0.0), (0.0, 150.0));
    let held = sim.ball(Ball::new(1.0).with_drag(150.0), (0.0, 0.0), (60.0, 30.0));
    sim.steps(192);
    assert_near(sim.position(thrown), (0.0, 75.0 - 100.0), 0.01);
    assert_eq!(sim.velocity(held), Vec2::ZERO);
    assert!(sim.get::<BallState>(held).is_at_rest());
}

#[test]
fn ball_meets_a_wall_only_if_each_sees_the_other() {
    let mut sim = alone();
    sim.spawn((floor(), BounceLayers::new(0b01, 0b10)));
    for (layers, bounces) in [((0b10, 0b01), true), ((0b10, 0b10), false), ((0b01, 0b01), false)] {
        let ball = sim.spawn((
            Ball::new(1.0),
            BounceLayers::new(layers.0, layers.1),
            at(0.0, 2.0),
            BallVelocity(vec2(0.0, -640.0)),
        ));
        assert_eq!(sim.steps(1).velocity(ball).y > 0.0, bounces);
    }
}

#[test]
fn parented_ball_flies_in_the_world_and_keeps_its_depth() {
    let mut sim = alone();
    let parent = sim.spawn(at(100.0, 0.0).with_scale(Vec3::splat(2.0)));
    let ball = sim.spawn((
        Ball::new(1.0),
        Transform::from_xyz(0.0, 0.0, 7.0),
        BallVelocity(vec2(64.0, 0.0)),
        ChildOf(parent),
    ));
    assert_eq!(sim.steps(2).position(ball), vec2(102.0, 0.0));
    assert_eq!(sim.get::<Transform>(ball).translation, vec3(1.0, 0.0, 7.0));
    sim.edit::<Transform>(ball).translation.y = 5.0;
    assert_eq!(sim.steps(1).position(ball), vec2(103.0, 10.0));
}

#[test]
fn ball_starts_from_its_transform_or_else_its_position() {
    let mut sim = alone();
    let by_transform = sim.spawn((Ball::new(1.0), at(3.0, 4.0)));
    let by_position = sim.spawn((Ball::new(1.0), BallPosition(vec2(5.0, 6.0))));
    assert_eq!(sim.position(by_transform), vec2(3.0, 4.0));
    assert_eq!(sim.steps(1).get::<Transform>(by_position).translation, vec3(5.0, 6.0, 0.0));
}

#[test]
fn ball_out_of_budget_holds_inside_and_says_so() {
    let mut sim = alone();
    sim.insert_resource(BounceSettings::default().with_budget(10));
    sim.spawn(Wall::rectangle(20.0, 20.0).hollow());
    let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (64_000.0, 0.0));
    sim.steps(1);
    assert_eq!(sim.take::<BallStalled>().len(), 1);
    assert_close(sim.position(ball).x.abs(), 5.0, 1e-3);
    assert_eq!(sim.velocity(ball).length(), 64_000.0);
}
