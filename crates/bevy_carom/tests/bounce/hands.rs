//! Walls that follow a hand, at any frame rate.

use crate::prelude::*;

const FRAME_RATES: [f64; 4] = [30.0, 60.0, 144.0, 500.0];

#[test]
fn mallet_hits_with_the_speed_of_the_hand_that_sets_its_goal() {
    for (rate, x) in
        FRAME_RATES.into_iter().flat_map(|rate| [(rate, 0.6), (rate, 0.617), (rate, 0.833)])
    {
        let mut sim = alone().frames_per_second(rate);
        sim.spawn((Wall::circle(0.05), BounceMaterial::new(0.7), WallDrive::default()));
        let puck = sim.ball(Ball::new(0.03), (x, 0.0), (0.0, 0.0));
        sim.add_systems(Update, |mut drive: Single<&mut WallDrive>, time: Res<Time>| {
            **drive = drive.with_place(vec2(3.0 * time.elapsed_secs(), 0.0), 20.0);
        });
        assert_near(sim.steps(rate as usize / 2).velocity(puck), (5.1, 0.0), 0.02);
    }
}

#[test]
fn paddle_that_is_moved_in_update_hits_with_its_speed() {
    for (rate, x) in
        FRAME_RATES.into_iter().flat_map(|rate| [(rate, 20.0), (rate, 103.0), (rate, 150.0)])
    {
        let mut sim = alone().frames_per_second(rate);
        sim.spawn((Wall::rectangle(20.0, 50.0), MovingWall::default()));
        let ball = sim.ball(Ball::new(5.0), (x, 0.0), (0.0, 0.0));
        sim.steps(3).add_systems(
            Update,
            |mut paddle: Single<&mut Transform, With<Wall>>, time: Res<Time>| {
                paddle.translation.x += 500.0 * time.delta_secs();
            },
        );
        assert_near(sim.steps(rate as usize / 2).velocity(ball), (1000.0, 0.0), 0.1);
    }
}

#[test]
fn pinch_at_a_side_wall_gives_no_runaway() {
    for rate in FRAME_RATES {
        let mut sim = alone().frames_per_second(rate);
        sim.spawn(Wall::rectangle(800.0, 600.0).hollow());
        sim.spawn((Wall::rectangle(20.0, 500.0), at(360.0, 0.0), MovingWall::default()));
        let ball = sim.ball(Ball::new(8.0), (385.0, 0.0), (400.0, 0.0));
        sim.add_systems(
            Update,
            |mut paddle: Single<&mut Transform, With<MovingWall>>, time: Res<Time>| {
                paddle.translation.x =
                    (paddle.translation.x + 100.0 * time.delta_secs()).min(373.8);
            },
        );
        assert_close(sim.steps(rate as usize).velocity(ball).length(), 400.0, 0.1);
    }
}

#[test]
fn yielding_mallet_stops_against_a_puck_on_the_rail_and_strikes_a_free_one() {
    for (hz, offset, gap) in
        RATES.into_iter().flat_map(|hz| [(hz, 0.0, 0.0), (hz, 0.005, 0.0), (hz, 0.0, 0.04)])
    {
        let mut sim = alone().hz(hz);
        let rubber = BounceMaterial::new(0.7);
        sim.spawn((Wall::segment(vec2(0.5, -9.0), vec2(0.5, 9.0)), rubber));
        let drive = WallDrive::default().with_place(vec2(0.7, 0.0), 2.0).yielding();
        let mallet = sim.spawn((Wall::circle(0.05), rubber, at(0.3, 0.0), drive));
        let puck = sim.ball(Ball::new(0.03), (0.47 - gap, offset), (0.0, 0.0));
        let mut ahead = sim.ask(|preview: PathPreview| preview.snapshot());
        ahead.run_for(6.0).unwrap();
        assert_near(sim.seconds(6.0).position(puck), (0.47, offset), 2e-3);
        assert_close(sim.get::<Transform>(mallet).translation.x, 0.39, 2e-3);
        assert_eq!(
            (sim.take::<BallCrushed>().len(), ahead.ball(puck).unwrap().position),
            (0, sim.position(puck))
        );

        let free = sim.ball(Ball::new(0.03), (0.2, 0.0), (0.0, 0.0));
        sim.entity(mallet).insert(drive.with_place(Vec2::ZERO, 2.0));
        assert_near(sim.seconds(0.5).velocity(free), (-3.4, 0.0), 1e-3);
    }
}

#[test]
fn mallet_and_the_puck_that_it_pushes_are_drawn_touching() {
    let mut sim =
        Sim::with((TransformPlugin, WallBouncePlugin::default())).frames_per_second(144.0);
    let drive = WallDrive::default().with_velocity(vec2(3.0, 0.0));
    let mallet = sim.spawn((Wall::circle(0.05), drive, SmoothMotion::default()));
    let handle = sim.spawn((at(0.0, 1.0), ChildOf(mallet)));
    let puck = sim.spawn((Ball::new(0.03), DEAD, at(0.1, 0.0), SmoothMotion::default()));
    sim.steps(20);
    for frame in 21..60 {
        sim.steps(1);
        let [mallet, handle, puck] =
            [mallet, handle, puck].map(|it| sim.get::<GlobalTransform>(it).translation().x);
        assert_close(mallet, 3.0 * (frame as f32 / 144.0 - DT), 1e-4);
        assert_close(puck - mallet, 0.08, 1e-4);
        assert_eq!(handle, mallet);
    }
}

#[test]
fn smooth_ball_that_is_nudged_in_every_frame_keeps_its_speed() {
    let mut sim = alone().frames_per_second(144.0);
    let ball =
        sim.spawn((Ball::new(5.0), SmoothMotion::default(), BallVelocity(vec2(64.0, 320.0))));
    sim.add_systems(Update, |mut ball: Single<&mut Transform>| ball.translation.x += 0.01);
    assert_near(sim.steps(289).position(ball), (128.0 + 2.88, 640.0), 0.02);
}
