use core::f32::consts::TAU;

use crate::prelude::*;

#[test]
fn damped_ball_follows_the_exponential_and_comes_to_a_true_rest() {
    for (hz, damping) in RATES.into_iter().zip([0.7, 3.0, 40.0, 1.0e4]).chain([(2.0, 1.0e4)]) {
        let mut sim = alone().hz(hz).gravity(GRAVITY);
        let falling = sim.ball(Ball::new(5.0).with_damping(damping), (0.0, 0.0), (600.0, 800.0));
        let level = Ball::new(5.0).with_damping(damping).with_gravity_scale(0.0);
        let level = sim.ball(level, (0.0, 0.0), (600.0, 0.0));
        let terminal = GRAVITY / damping;
        let wanted =
            terminal + (vec2(600.0, 800.0) - terminal) * (1.0 - ops::exp(-damping)) / damping;
        assert_near(sim.seconds(1.0).position(falling), wanted, 2e-3);
        assert_near(sim.seconds(30.0).position(level), (600.0 / damping, 0.0), 2e-3);
        assert!(sim.get::<BallState>(level).is_at_rest() && sim.take::<BallStalled>().is_empty());
    }
}

#[test]
fn damping_slows_a_ball_on_a_floor_as_in_the_air() {
    for hz in RATES {
        let mut sim = alone().hz(hz).gravity(GRAVITY);
        sim.spawn(floor());
        let ball = sim.ball(Ball::new(5.0).with_damping(2.0), (0.0, 5.0), (400.0, 0.0));
        assert_near(sim.seconds(1.0).position(ball), (200.0 * (1.0 - ops::exp(-2.0)), 5.0), 0.01);
        assert!(sim.seconds(10.0).get::<BallState>(ball).is_at_rest());
    }
}

#[test]
fn orbit_keeps_its_energy_and_its_period_for_a_hundred_turns() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        // Half the long axis is 100, so that a turn takes one second.
        let strength = TAU * TAU * 1.0e6;
        sim.spawn(Attractor::new(strength, 1.0));
        let speed = (strength * (2.0 / 150.0 - 1.0 / 100.0)).sqrt();
        let ball = sim.ball(Ball::new(1.0), (150.0, 0.0), (0.0, speed));
        assert_near(sim.seconds(1.0).position(ball), (150.0, 0.0), 0.01);
        sim.seconds(99.0);
        let energy =
            0.5 * sim.velocity(ball).length_squared() - strength / sim.position(ball).length();
        assert_close(energy / (-strength / 200.0), 1.0, 1e-4);
    }
}

#[test]
fn ball_swings_through_a_core_as_on_a_spring() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        sim.spawn(Attractor::new(9.0e6, 100.0));
        let ball = sim.ball(Ball::new(1.0), (80.0, 0.0), (0.0, 0.0));
        assert_near(sim.seconds(2.0).position(ball), (80.0 * ops::cos(6.0), 0.0), 2e-3);
    }
}

#[test]
fn repeller_turns_a_ball_back_at_its_own_speed_and_leaves_the_far_ones_alone() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        sim.spawn(Attractor::new(-4.0e6, 5.0).with_reach(100.0));
        let near = sim.ball(Ball::new(1.0), (-500.0, 0.0), (300.0, 0.0));
        let far = sim.ball(Ball::new(1.0), (-500.0, 101.0), (300.0, 0.0));
        assert_near(sim.seconds(4.0).velocity(near), (-300.0, 0.0), 0.05);
        assert_eq!(sim.velocity(far), vec2(300.0, 0.0));
    }
}

#[test]
fn balls_land_on_a_planet_and_rest_and_wake_when_a_magnet_comes_on() {
    let mut sim = alone();
    let planet = sim.spawn((Wall::circle(50.0), BounceMaterial::new(0.3).with_friction(0.5)));
    let balls =
        [Ball::new(5.0), Ball::new(5.0).solid()].map(|it| sim.ball(it, (120.0, 90.0), (0.0, 0.0)));
    sim.seconds(1.0).entity(planet).insert(Attractor::new(3.0e6, 50.0));
    sim.seconds(5.0);
    for ball in balls {
        assert_near(sim.position(ball), (44.0, 33.0), 0.01);
        assert!(sim.get::<BallState>(ball).is_at_rest());
    }
}

#[test]
fn snapshot_follows_attractors_that_a_drive_or_a_ball_carries() {
    let mut sim = alone();
    sim.spawn((Attractor::new(2.0e6, 20.0), WallDrive::default().with_velocity(vec2(40.0, 0.0))));
    sim.spawn((
        Ball::new(3.0),
        Attractor::new(1.0e6, 20.0),
        at(0.0, 300.0),
        BallVelocity(vec2(90.0, 0.0)),
    ));
    let ball = sim.ball(Ball::new(1.0), (0.0, 100.0), (150.0, 0.0));
    let mut ahead = sim.ask(|preview: PathPreview| preview.snapshot());
    ahead.run_for(3.0).unwrap();
    assert_eq!(sim.seconds(3.0).position(ball), ahead.ball(ball).unwrap().position);
}

#[test]
fn bad_attractor_is_reported_and_pulls_nothing() {
    let mut sim = alone();
    let bad = sim.spawn(Attractor::new(1.0e6, 0.0));
    let ball = sim.ball(Ball::new(1.0), (50.0, 0.0), (0.0, 0.0));
    let [fault] = sim.steps(5).take::<InputRejected>()[..] else { panic!() };
    assert_eq!(
        (fault.entity, fault.fault, sim.velocity(ball)),
        (bad, Fault::Zero("core"), Vec2::ZERO)
    );
}
