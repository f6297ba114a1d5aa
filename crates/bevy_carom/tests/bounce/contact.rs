use core::f32::consts::PI;

use crate::prelude::*;

fn supports(sim: &Sim, ball: Entity) -> Vec<Entity> {
    sim.get::<BallState>(ball).supports().collect()
}

#[test]
fn game_can_ask_whether_a_ball_rests_and_on_what() {
    let mut sim = alone().gravity(GRAVITY);
    let left = sim.spawn(Wall::segment(vec2(-100.0, 100.0), Vec2::ZERO));
    let right = sim.spawn(Wall::segment(Vec2::ZERO, vec2(100.0, 100.0)));
    let ball = dead_ball(&mut sim, (-60.0, 80.0), (0.0, 0.0));
    assert!(supports(sim.steps(2), ball).is_empty());
    assert_eq!(supports(sim.steps(14), ball), [left]);
    assert!(!sim.get::<BallState>(ball).is_at_rest());
    let held = supports(sim.steps(64), ball);
    assert!(held.len() == 2 && held.contains(&left) && held.contains(&right));
    assert!(sim.get::<BallState>(ball).is_at_rest());
}

#[test]
fn ball_at_rest_wakes_for_every_kind_of_change() {
    let changes: [fn(&mut Sim, Entity, Entity); 8] = [
        |sim, floor, _| sim.entity(floor).despawn(),
        |sim, floor, _| sim.edit::<Transform>(floor).translation.y = -50.0,
        |sim, floor, _| {
            _ = sim.entity(floor).insert(WallDrive::default().with_velocity(vec2(0.0, 100.0)))
        },
        |sim, _, _| {
            _ = sim.spawn((
                Wall::circle(5.0),
                at(-30.0, 5.0),
                WallDrive::default().with_velocity(vec2(300.0, 0.0)),
            ))
        },
        |sim, _, _| sim.world_mut().resource_mut::<BounceSettings>().gravity.x = 500.0,
        |sim, _, ball| sim.edit::<BallVelocity>(ball).0.x = 100.0,
        |sim, _, ball| sim.edit::<Ball>(ball).gravity_scale = -1.0,
        |sim, _, ball| _ = sim.entity(ball).remove::<BounceLayers>(),
    ];
    for (rank, change) in changes.into_iter().enumerate() {
        let mut sim = alone().gravity(GRAVITY);
        let floor = sim.spawn((floor(), BounceLayers::new(1, 2)));
        let ball = sim.spawn((Ball::new(5.0), at(0.0, 5.0), BounceLayers::new(2, 1)));
        sim.steps(8);
        change(&mut sim, floor, ball);
        assert!(sim.steps(10).position(ball).distance(vec2(0.0, 5.0)) > 2.0, "change {rank}");
    }
}

#[test]
fn friction_stops_a_slide_after_the_closed_form_distance() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn((floor(), BounceMaterial::new(1.0).with_friction(0.25)));
    let ball = sim.ball(Ball::new(5.0), (0.0, 5.0), (350.0, 0.0));
    assert_near(sim.steps(128).position(ball), (350.0 * 350.0 / (2.0 * 245.0), 5.0), 0.01);
    assert_eq!(sim.velocity(ball), Vec2::ZERO);
    assert!(sim.take::<Bounced>().is_empty());
}

#[test]
fn friction_in_a_loop_takes_speed_exponentially_with_the_angle() {
    let mut sim = alone();
    sim.spawn((Wall::arc(105.0, -PI / 2.0, PI / 2.0), DEAD.with_friction(0.2)));
    let ball = sim.ball(Ball::new(5.0), (-10.0, -100.0), (500.0, 0.0));
    assert_near(sim.steps(128).velocity(ball), (-500.0 * ops::exp(-0.2 * PI), 0.0), 0.1);
}

#[test]
fn small_swing_in_a_bowl_has_a_pendulums_period() {
    let mut sim = alone().gravity(vec2(0.0, -100.0 * PI * PI));
    sim.spawn(Wall::circle(105.0).hollow());
    let ball = dead_ball(&mut sim, (0.0, -100.0), (5.0, 0.0));
    assert_near(sim.steps(64 * 5).velocity(ball), (-5.0, 0.0), 0.01);
}

#[test]
fn half_pipe_of_segments_keeps_a_sliding_balls_energy() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn(Wall::polyline(
        (0..=16).map(|k| Vec2::from_angle(PI + PI * k as f32 / 16.0) * 200.0),
    ));
    let start = Vec2::from_angle(PI + PI * 1.5 / 16.0) * (200.0 * ops::cos(PI / 32.0) - 5.0);
    let ball = dead_ball(&mut sim, start.into(), (0.0, 0.0));
    sim.steps(640);
    assert_close(sim.velocity(ball).length_squared() / 1960.0 + sim.position(ball).y, start.y, 0.5);
}

#[test]
fn slow_ball_rolls_round_an_edge_and_leaves_at_two_thirds_of_its_radius() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn((Wall::rectangle(200.0, 200.0), at(-100.0, -100.0)));
    let ball = sim.spawn((Ball::new(30.0), DEAD, at(-1.0, 30.0), BallVelocity(vec2(10.0, 0.0))));
    let cos = (2.0 + 100.0 / (980.0 * 30.0)) / 3.0_f32;
    assert_close(sim.steps(128).velocity(ball).x, (980.0 * 30.0 * cos).sqrt() * cos, 0.05);
}

#[test]
fn ball_rides_a_rough_platform_and_a_seesaw() {
    let mut sim = alone().gravity(GRAVITY);
    let rough = DEAD.with_friction(1.0);
    let platform = sim.spawn((
        Wall::rectangle(200.0, 10.0),
        at(0.0, -5.0),
        rough,
        WallDrive::default().with_velocity(vec2(98.0, 0.0)),
    ));
    let carried = dead_ball(&mut sim, (0.0, 5.0), (0.0, 0.0));
    sim.spawn((
        Wall::segment(vec2(-90.0, 0.0), vec2(90.0, 0.0)),
        at(0.0, 500.0),
        rough,
        WallDrive::default().with_spin(0.25),
    ));
    let tilted = dead_ball(&mut sim, (50.0, 505.0), (0.0, 12.5));
    sim.steps(64);
    assert_near(sim.position(carried), (98.0 - 4.9, 5.0), 0.02);
    assert!(sim.get::<BallState>(carried).is_at_rest());
    assert_eq!(supports(&sim, carried), [platform]);
    // It does not spin, so the point that it stands on moves by its radius times the turn.
    assert_near(
        sim.position(tilted),
        vec2(0.0, 500.0) + Vec2::from_angle(0.25).rotate(vec2(51.25, 5.0)),
        0.05,
    );
    assert!(sim.take::<Bounced>().is_empty());
}

#[test]
fn clinging_ball_slides_under_a_line_and_leaves_at_its_end() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn(Wall::segment(vec2(-100.0, 0.0), vec2(100.0, 0.0)));
    let ball = sim.ball(Ball::new(5.0).clinging(), (0.0, -6.0), (100.0, 300.0));
    assert_near(sim.steps(32).position(ball), (50.0, -5.0), 0.01);
    assert_near(sim.steps(64).position(ball), (150.0, -5.0 - 122.5), 0.05);
}

#[test]
fn clinging_ball_goes_round_the_corners_of_a_box() {
    let mut sim = alone();
    sim.spawn(Wall::rectangle(100.0, 100.0));
    let ball = sim.ball(Ball::new(5.0).clinging(), (0.0, 55.0), (400.0 + 10.0 * PI, -1.0));
    assert_near(sim.steps(64).position(ball), (0.0, 55.0), 0.05);
}

#[test]
fn lively_ball_that_slides_down_a_slope_rests_against_an_upright_wall() {
    for lean in [-3.0, 0.0, 3.0] {
        let mut sim = alone().gravity(GRAVITY);
        sim.spawn(Wall::segment(vec2(-40.0, -30.0), vec2(400.0, 300.0)));
        sim.spawn(Wall::segment(vec2(-lean, -300.0), vec2(lean, 300.0)));
        let ball = sim.spawn((Ball::new(4.0), BounceMaterial::new(0.6), at(40.0, 60.0)));
        sim.steps(640).take::<Bounced>();
        assert_near(sim.steps(64).position(ball), (4.0, 8.0), 0.15);
        assert!(sim.get::<BallState>(ball).is_at_rest() && sim.take::<Bounced>().is_empty());
    }
}
