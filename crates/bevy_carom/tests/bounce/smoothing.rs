use crate::prelude::*;

#[test]
fn picture_follows_the_path_through_a_bounce_one_step_behind() {
    for kind in [Ball::new(5.0), Ball::new(5.0).solid()] {
        let mut sim = alone().hz(2.0).frames_per_second(40.0);
        sim.spawn(floor());
        let parent = sim.spawn(at(7.0, 0.0));
        let ball = sim.spawn((
            kind,
            SmoothMotion::default(),
            at(-7.0, 80.0),
            BallVelocity(vec2(100.0, -100.0)),
            ChildOf(parent),
        ));
        sim.steps(19);
        for frame in 0..60 {
            let time = frame as f32 / 40.0;
            let drawn = sim.steps(1).get::<Transform>(ball).translation.truncate();
            assert_near(drawn, (100.0 * time - 7.0, 5.0 + (75.0 - 100.0 * time).abs()), 1e-3);
        }
    }
}

#[test]
fn fixed_steps_see_the_true_position() {
    let mut sim = alone().frames_per_second(144.0);
    let ball = sim.spawn((Ball::new(5.0), SmoothMotion::default(), BallVelocity(vec2(64.0, 0.0))));
    sim.add_systems(FixedUpdate, |mut ball: Single<&mut Transform>| ball.translation.y += 1.0);
    let position = sim.steps(145).position(ball);
    assert_eq!(position, vec2(64.0, 64.0));
}

#[test]
fn writing_the_transform_moves_the_ball_with_no_streak() {
    let mut sim = alone().frames_per_second(256.0);
    let ball = sim.spawn((Ball::new(5.0), SmoothMotion::default(), BallVelocity(vec2(64.0, 0.0))));
    sim.steps(9).edit::<Transform>(ball).translation = vec3(500.0, 9.0, 0.0);
    for _ in 0..7 {
        assert_near(sim.steps(1).get::<Transform>(ball).translation.truncate(), (500.5, 9.0), 0.5);
    }
    assert_eq!(sim.position(ball), vec2(502.0, 9.0));
}
