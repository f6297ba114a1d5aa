//! Balls on surfaces.

use crate::prelude::*;

fn rolling(radius: f32, velocity: Vec3, normal: Vec3) -> (Ball, BallSpin, BounceMaterial) {
    (Ball::new(radius), BallSpin::new(normal.cross(velocity) / radius), DEAD)
}

#[test]
fn ball_rolled_over_a_thousand_seams_never_hops() {
    let mut dice = Dice::new(4);
    for (hz, speed) in RATES.into_iter().zip([250.0, 50.0, 125.0, 500.0]) {
        // Turned, the mesh's points are still in one plane, since the turn is the entity's.
        let turn = dice.rotation();
        let mut sim = Sim::new().hz(hz).gravity(turn * GRAVITY);
        sim.spawn((terrain([520, 4], |_, _| 0.0), ROUGH, Transform::from_rotation(turn)));
        let (start, velocity) = (vec3(-255.0, 0.5, -1.0), vec3(speed, 0.0, speed / 250.0));
        let ball =
            sim.ball(rolling(0.5, turn * velocity, turn * Vec3::Y), turn * start, turn * velocity);
        for _ in 0..(hz as f32 * 500.0 / speed) as u32 {
            assert_close((turn.inverse() * sim.steps(1).position(ball)).y, 0.5, 1.0e-3);
        }
        assert_near(turn.inverse() * sim.position(ball), start + vec3(500.0, 0.0, 2.0), 0.02);
        assert!(sim.take::<Bounced>().len() <= 1, "at {hz} Hz");
    }
}

#[test]
fn rolling_resistance_stops_a_putt_where_its_energy_is_spent() {
    // The resistance r m g at the rim slows it by r g / (1 + k).
    let (velocity, resistance) = (vec3(1.2, 0.0, -1.6), 0.07);
    let distance = 4.0 * 1.4 / (2.0 * resistance * G);
    for hz in RATES {
        let mut sim = Sim::new().hz(hz).gravity(GRAVITY);
        sim.spawn((terrain([20, 20], |_, _| 0.0), ROUGH));
        let (ball, spin, material) = rolling(0.05, velocity, Vec3::Y);
        let ball = sim.ball(
            (ball, spin.with_rolling_resistance(resistance), material),
            0.05 * Vec3::Y,
            velocity,
        );
        assert_near(
            sim.seconds(5.0).position(ball),
            velocity / 2.0 * distance + 0.05 * Vec3::Y,
            2.0e-3,
        );
        assert!(sim.get::<BallState>(ball).is_at_rest());
    }
}

#[test]
fn transform_turns_as_the_ball_rolls() {
    let mut sim = Sim::new().gravity(GRAVITY);
    sim.spawn((floor(), ROUGH));
    let velocity = vec3(0.0, 0.0, core::f32::consts::FRAC_PI_2);
    let ball = sim.ball(rolling(1.0, velocity, Vec3::Y), Vec3::Y, velocity);
    assert_near(sim.seconds(1.0).get::<Transform>(ball).rotation * Vec3::Y, Vec3::Z, 1.0e-4);
}

#[test]
fn ball_leaves_a_dome_at_the_height_that_its_energy_gives() {
    // It leaves where cos θ = (2 + v₀² / g R) / 3, with the speed √(g R cos θ).
    let (reach, start) = (2.0, 1.0);
    let cos = (2.0 + start * start / (G * reach)) / 3.0;
    for hz in RATES {
        let mut sim = Sim::new().hz(hz).gravity(GRAVITY);
        sim.spawn(Wall::sphere(1.9));
        let ball = sim.ball((Ball::new(0.1), DEAD), reach * Vec3::Y, start * vec3(0.6, 0.0, 0.8));
        let level = sim.seconds(2.0).velocity(ball).with_y(0.0);
        assert_near(level, vec3(0.6, 0.0, 0.8) * (G * reach * cos).sqrt() * cos, 0.01);
    }
}

#[test]
fn ball_rolls_on_a_turntable_in_a_circle() {
    // v′ = k / (1 + k) Ω × v, so it circles at 2/7 of the table's rate.
    let (rate, velocity) = (3.5, vec3(0.5, 0.0, 0.0));
    let wanted = 0.5 * vec3(ops::sin(2.0), 0.2, ops::cos(2.0) - 1.0);
    for hz in RATES {
        let mut sim = Sim::new().hz(hz).gravity(GRAVITY);
        sim.spawn((
            Wall::cylinder(5.0, 2.0),
            ROUGH,
            WallDrive::default().with_spin(rate),
            at(0.0, -1.0, 0.0),
        ));
        let ball = sim.ball(rolling(0.1, velocity, Vec3::Y), 0.1 * Vec3::Y, velocity);
        assert_near(sim.seconds(2.0).position(ball), wanted, 0.01);
    }
}

#[test]
fn three_balls_in_a_dish_carry_a_fourth_and_all_sleep() {
    let mut sim = Sim::new().gravity(GRAVITY);
    // Three touching balls lie on a circle of radius 2 / √3, and the fourth is √(8/3) above them.
    let ring = 2.0 / 3.0_f32.sqrt();
    sim.spawn((Wall::cylinder(ring + 1.0 + 1.0e-4, 20.0).hollow(), at(0.0, 10.0, 0.0)));
    let soft = (Ball::new(1.0).solid(), BounceMaterial::new(0.2));
    let mut balls: Vec<_> = [0.0_f32, 120.0, 240.0]
        .map(|degrees| Quat::from_rotation_y(degrees.to_radians()) * vec3(ring + 5.0e-5, 1.0, 0.0))
        .map(|place| sim.ball(soft, place, Vec3::ZERO))
        .into();
    balls.push(sim.ball(soft, 3.0 * Vec3::Y, Vec3::ZERO));
    assert_near(
        sim.seconds(4.0).position(balls[3]),
        Vec3::Y * (1.0 + (8.0_f32 / 3.0).sqrt()),
        0.02,
    );
    assert!(balls.iter().all(|&ball| sim.get::<BallState>(ball).is_at_rest()));
}

#[test]
fn walker_slides_along_a_wall_and_knows_its_ground() {
    for hz in RATES {
        let mut sim = Sim::new().hz(hz).gravity(GRAVITY);
        let ground = sim.spawn(terrain([20, 20], |_, _| 0.0));
        sim.spawn((Wall::cuboid(1.0, 4.0, 30.0), at(2.0, 0.0, 0.0)));
        let walker = BallWalker::new(vec3(2.0, 0.0, 1.0)).falling();
        let ball = sim.ball((Ball::new(0.5), walker), 0.5 * Vec3::Y, Vec3::ZERO);
        assert_near(sim.seconds(2.0).position(ball), vec3(1.0, 0.5, 2.0), 2.0e-3);
        assert_eq!(sim.get::<WalkerContacts>(ball).ground().map(|it| it.entity), Some(ground));
    }
}

#[test]
fn damped_ball_rolls_down_a_groove_at_its_terminal_speed() {
    // It rolls on a radius of r cos θ, where θ is the tilt of each side. At a steady speed no friction is needed to
    // turn it, so gravity along the groove balances drag and damping: v = (g − drag) / damping.
    let (radius, cosine, pull, speed) = (0.4, 0.6, 3.012, 0.008);
    for hz in RATES {
        let mut sim = Sim::new().hz(hz).gravity(vec3(3.0, -7.0, pull));
        for normal in [vec3(0.8, cosine, 0.0), vec3(-0.8, cosine, 0.0)] {
            let pose = Transform::from_translation(-(1.0 + radius) * normal)
                .with_rotation(Quat::from_rotation_arc(Vec3::Y, normal));
            sim.spawn((Wall::cuboid(8.0, 2.0, 8.0), ROUGH, pose));
        }
        let ball = Ball::new(radius).with_drag(3.0).with_damping(1.5);
        let ball = sim.ball((ball, DEAD, BallSpin::default()), Vec3::ZERO, Vec3::ZERO);
        assert_near(sim.seconds(15.0).velocity(ball), speed * Vec3::Z, 1.0e-5);
        assert_near(
            sim.get::<BallSpin>(ball).velocity,
            speed / (radius * cosine) * Vec3::X,
            1.0e-4,
        );
    }
}
