//! Spin, seen from the side.

use bevy_carom::math::{SpinningBall, spinning_ball_ball_rebound};

use crate::piles::overlap;
use crate::prelude::*;

fn rough(friction: f32) -> BounceMaterial {
    BounceMaterial::new(1.0).with_friction(friction)
}

/// Its kinetic and potential energy under `gravity`.
pub fn energy(sim: &Sim, ball: Entity, gravity: f32) -> f64 {
    let (body, spin) = (sim.get::<Ball>(ball), sim.get::<BallSpin>(ball));
    let turning = f64::from(spin.inertia)
        * (spin.velocity.as_dvec3() * f64::from(body.radius)).length_squared();
    f64::from(body.mass)
        * (0.5 * (sim.velocity(ball).as_dvec2().length_squared() + turning)
            + f64::from(gravity) * f64::from(sim.position(ball).y))
}

#[test]
fn rolling_resistance_brings_a_true_stop_and_the_transform_has_turned_with_the_ball() {
    for (hz, inertia) in [(10.0, 0.4), (64.0, 1.0), (240.0, 0.5)] {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn((floor(), rough(0.5)));
        let spin = BallSpin::new(-10.0).with_inertia(inertia).with_rolling_resistance(0.05);
        let [ball, upright] = [spin, spin.without_turning_transform()].map(|spin| {
            sim.spawn((Ball::new(10.0), spin, at(0.0, 10.0), BallVelocity(vec2(100.0, 0.0))))
        });
        let rolled = (1.0 + inertia) * 100.0 * 100.0 / (2.0 * 0.05 * 980.0);
        assert_near(sim.steps(5 * hz as usize).position(ball), (rolled, 10.0), 0.01);
        assert!(sim.get::<BallState>(ball).is_at_rest() && sim.spin(ball) == Vec3::ZERO);
        let heading = (sim.get::<Transform>(ball).rotation * Vec3::X).truncate();
        assert_near(heading, Vec2::from_angle(-rolled / 10.0), 2e-3);
        assert_eq!(sim.get::<Transform>(upright).rotation, Quat::IDENTITY);
    }
}

#[test]
fn rolling_resistance_holds_a_ball_on_a_slope_of_its_own_gradient_and_no_more() {
    for (gradient, speed) in [(0.09, 0.0), (0.2, 980.0 * (0.2 - 0.1) / (1.4 * 1.04_f32.sqrt()))] {
        let mut sim = alone().gravity(GRAVITY);
        let down = vec2(1.0, -gradient).normalize();
        sim.spawn((Wall::segment(-500.0 * down, 500.0 * down), rough(0.8)));
        let ball = sim.spawn((
            Ball::new(10.0),
            BallSpin::default().with_rolling_resistance(0.1),
            BallPosition(10.0 * down.perp()),
        ));
        assert_near(sim.steps(64).velocity(ball), speed * down, 0.01);
    }
}

#[test]
fn ball_on_an_accelerated_slope_of_tiles_rolls_as_on_one_line() {
    let mut sim = alone().gravity(GRAVITY);
    let down = Vec2::from_angle(-0.3);
    for k in 0..40 {
        sim.spawn((
            Wall::segment(down * (20.0 * k as f32 - 10.0), down * (20.0 * k as f32 + 10.0)),
            rough(1.0),
        ));
    }
    let ball = sim.spawn((Ball::new(10.0), BallSpin::default(), BallPosition(10.0 * down.perp())));
    assert_near(sim.steps(128).velocity(ball), down * (2.0 * 980.0 * -down.y / 1.4), 0.05);
    assert_eq!(sim.take::<Bounced>(), []);
}

#[test]
fn moving_floor_gives_a_ball_two_sevenths_of_its_speed_and_a_block_all_of_it() {
    for is_belt in [false, true] {
        let mut sim = alone().gravity(GRAVITY);
        let wall = sim.spawn((floor(), rough(0.5)));
        if is_belt {
            sim.entity(wall).insert(Belt(140.0));
        } else {
            sim.entity(wall).insert(WallDrive::default().with_velocity(vec2(140.0, 0.0)));
        }
        let ball = sim.spawn((Ball::new(5.0), BallSpin::default(), at(0.0, 5.0)));
        let block = sim.spawn((Ball::new(5.0), at(0.0, 5.0)));
        assert_near(sim.steps(64).velocity(ball), (40.0, 0.0), 0.01);
        assert_close(sim.spin(ball).z, 20.0, 0.01);
        assert_near(sim.position(block), (140.0 - 140.0 * 140.0 / 980.0, 5.0), 0.01);
        assert!(sim.get::<BallState>(block).is_at_rest());
    }
}

#[test]
fn belt_takes_a_block_round_the_way_that_its_outline_runs_and_drops_it_off_the_end() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn((Wall::capsule(vec2(-100.0, 0.0), vec2(100.0, 0.0), 20.0), rough(1.0), Belt(50.0)));
    let block = sim.spawn((Ball::new(5.0), DEAD, at(0.0, 25.0)));
    assert_near(sim.steps(64).velocity(block), (-50.0, 0.0), 1e-3);
    // It sticks for the first 0.4 radians round the end, since tan 0.4 is well under 1.
    let turned = (50.0 * 2.125 - 50.0 * 50.0 / 1960.0 - 100.0) / 25.0;
    assert_near(
        sim.steps(72).position(block),
        vec2(-100.0, 0.0) + 25.0 * Vec2::from_angle(turned).perp(),
        0.01,
    );
    assert!(sim.steps(64).position(block).y < -100.0 && sim.take::<BallStalled>().is_empty());
}

#[test]
fn ball_that_spins_in_a_corner_is_braked_by_both_walls() {
    for hz in [10.0, 240.0] {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn((Wall::polyline([vec2(-100.0, 0.0), Vec2::ZERO, vec2(0.0, 100.0)]), rough(0.3)));
        let ball = sim.spawn((Ball::new(10.0), DEAD, BallSpin::new(-200.0), at(-10.0, 10.0)));
        // The floor bears g / (1 + μ²), and the wall μ times that.
        let braking = 0.3 * 1.3 * 980.0 / 1.09 / (0.4 * 10.0);
        assert_close(sim.steps(hz as usize).spin(ball).z, braking - 200.0, 0.01);
        assert_near(sim.steps(2 * hz as usize).position(ball), (-10.0, 10.0), 1e-3);
        assert!(sim.get::<BallState>(ball).is_at_rest() && sim.spin(ball) == Vec3::ZERO);
    }
}

#[test]
fn flight_with_spin_is_the_same_at_10_and_at_240_steps_a_second() {
    for seed in 0..24 {
        let ends = [10.0, 240.0].map(|hz| {
            let (mut sim, mut dice) = (alone().gravity(GRAVITY).hz(hz), Dice::new(seed));
            let bowl = Contour::new(vec2(-300.0, 900.0))
                .line_to(vec2(-300.0, 100.0))
                .arc_to(vec2(-200.0, 0.0), core::f32::consts::FRAC_PI_2)
                .line_to(vec2(200.0, 0.0))
                .line_to(vec2(300.0, 20.0))
                .line_to(vec2(300.0, 900.0));
            sim.spawn((
                Wall::path([bowl]),
                BounceMaterial::new(dice.range(0.0, 0.6)).with_friction(dice.f32()),
            ));
            let spin =
                BallSpin::new(dice.range(-60.0, 60.0)).with_rolling_resistance(0.05 * dice.f32());
            let ball = sim.spawn((
                Ball::new(10.0),
                spin,
                at(dice.range(-250.0, 250.0), 100.0),
                BallVelocity(dice.point(300.0)),
            ));
            sim.steps(2 * hz as usize);
            assert_eq!(sim.take::<BallStalled>(), []);
            (sim.position(ball), sim.spin(ball).z)
        });
        assert_near(ends[0].0, ends[1].0, 0.1);
        assert_close(ends[0].1, ends[1].1, 0.02);
    }
}

#[test]
fn friction_never_adds_energy_among_any_still_walls() {
    for seed in 0..60 {
        let (mut sim, mut dice) = (alone().gravity(GRAVITY), Dice::new(seed));
        for wall in crate::properties::furnish(&mut sim, &mut dice, Vec2::ZERO, 1.0) {
            sim.entity(wall)
                .insert(BounceMaterial::new(dice.f32()).with_friction(2.0 * dice.f32()));
            // A ball that turns back half way through one is lifted out of it.
            if sim.get::<Wall>(wall).sides == WallSides::OneWay {
                sim.entity(wall).despawn();
            }
        }
        let spin = BallSpin::new(dice.range(-150.0, 150.0))
            .with_inertia(dice.range(0.1, 1.0))
            .with_rolling_resistance(dice.range(-0.1, 0.1).max(0.0));
        let ball = sim.spawn((
            Ball::new(dice.range(2.0, 12.0)),
            spin,
            BallPosition(dice.point(100.0)),
            BallVelocity(dice.point(400.0)),
        ));
        // The first steps lift it out of what it was spawned in.
        let mut last = energy(sim.steps(32), ball, 980.0);
        for _ in 0..256 {
            let now = energy(sim.steps(1), ball, 980.0);
            assert!(now <= last + 1.0, "seed {seed}: from {last} to {now}");
            last = now;
        }
        assert_eq!(sim.take::<BallStalled>(), [], "seed {seed}");
    }
}

#[test]
fn balls_keep_momentum_and_angular_momentum_and_gain_no_energy() {
    for seed in 0..12 {
        let (mut sim, mut dice) = (alone(), Dice::new(seed));
        let mut spawn = |k: u8| {
            let place = 30.0 * vec2(f32::from(k % 4) - 1.5, f32::from(k / 4) - 1.5);
            let ball = Ball::new(dice.range(5.0, 12.0)).solid().with_mass(dice.range(1.0, 9.0));
            let material = BounceMaterial::new(dice.range(0.7, 1.0)).with_friction(dice.f32());
            let spin = BallSpin::new(dice.range(-30.0, 30.0)).with_inertia(dice.range(0.2, 1.0));
            sim.spawn((
                ball,
                material,
                spin,
                BallPosition(place),
                BallVelocity(dice.point(40.0) - 2.0 * place),
            ))
        };
        let balls: Vec<_> = (0..16).map(&mut spawn).collect();
        let totals = |sim: &Sim| {
            balls.iter().fold((Vec3::ZERO, 0.0), |(momenta, total), &ball| {
                let (body, velocity) = (sim.get::<Ball>(ball), sim.velocity(ball));
                let turning = sim.get::<BallSpin>(ball).inertia
                    * body.radius
                    * body.radius
                    * sim.spin(ball).z;
                let own =
                    velocity.extend((sim.position(ball).perp_dot(velocity) + turning) / 100.0);
                (momenta + body.mass * own, total + energy(sim, ball, 0.0))
            })
        };
        let (before, after) = (totals(&sim), totals(sim.steps(64)));
        assert!(sim.take::<Bounced>().len() > 10 && after.1 < before.1);
        assert!(before.0.distance(after.0) < 0.05, "seed {seed}: {before:?} {after:?}");
    }
}

#[test]
fn events_and_hooks_tell_of_spin_and_a_ball_without_it_is_rubbed() {
    let mut sim = alone();
    let first = sim.spawn((
        Ball::new(5.0).solid(),
        rough(0.2),
        BallSpin::new(30.0),
        BallVelocity(vec2(100.0, 0.0)),
    ));
    sim.spawn((
        Ball::new(8.0).solid().with_mass(3.0),
        rough(0.8),
        BallSpin::new(5.0),
        at(50.0, 0.0),
    ));
    let [bounce] = sim.steps(32).take::<Bounced>()[..] else { panic!("not one impact") };
    let both = [
        SpinningBall::new(100.0 * Vec3::X, 30.0 * Vec3::Z, 5.0),
        SpinningBall::new(Vec3::ZERO, 5.0 * Vec3::Z, 8.0).with_mass(3.0),
    ];
    let wanted = spinning_ball_ball_rebound(both, Dir3::NEG_X, 1.0, 0.4).unwrap();
    assert_eq!((bounce.spin_before, bounce.spin_after), (both[0].spin, sim.spin(first)));
    assert_close(bounce.spin_after.z, wanted[0].spin.z, 1e-4);
    assert_close(bounce.other_spins.unwrap()[1].z, wanted[1].spin.z, 1e-4);

    let mut sim = alone();
    let hook = BounceHook::new(|impact| Reaction::Velocity(vec2(impact.spin.z, 1.0)));
    sim.spawn((floor(), hook));
    let ball = sim.spawn((
        Ball::new(5.0).solid(),
        rough(1.0),
        BallSpin::new(30.0),
        at(0.0, 60.0),
        BallVelocity(vec2(0.0, -100.0)),
    ));
    let plain = sim.spawn((
        Ball::new(5.0).solid().with_mass(1e-3),
        rough(1.0),
        at(0.0, 70.0),
        BallVelocity(vec2(0.0, -101.0)),
    ));
    // At μ = 1 the friction impulse is the normal one, which is twice the reduced mass.
    assert_close(sim.steps(2).velocity(plain).x, -2.0 / 1.001, 1e-5);
    let spin = 30.0 - 2.0e-3 / 1.001 / (0.4 * 5.0);
    assert_close(sim.spin(ball).z, spin, 1e-5);
    sim.entity(plain).despawn();
    assert_near(sim.steps(64).velocity(ball), (spin, 1.0), 1e-5);
}

#[test]
fn rough_fruit_rolls_into_a_pile_that_rests() {
    for seed in 0..8 {
        let hz = [30.0, 64.0, 120.0, 64.0][seed as usize % 4];
        let (mut sim, mut dice) = (alone().gravity(GRAVITY).hz(hz), Dice::new(seed));
        sim.spawn((
            Wall::from(Rect::new(-100.0, 0.0, 100.0, 2000.0)).hollow(),
            BounceMaterial::new(0.5).with_friction(0.5),
        ));
        let mut spawn = |k: u8| {
            let radius = dice.range(6.0, 30.0);
            let place = vec2(64.0 * f32::from(k % 3) - 64.0, 40.0 + 64.0 * f32::from(k / 3))
                + dice.point(1.5);
            let material = BounceMaterial::new(0.3).with_friction([0.2, 0.8][seed as usize / 4]);
            sim.spawn((
                Ball::new(radius).solid().with_mass(radius * radius),
                material,
                BallSpin::default().with_rolling_resistance(0.02),
                BallPosition(place),
            ))
        };
        let balls: Vec<_> = (0..50).map(&mut spawn).collect();
        sim.steps(12 * hz as usize);
        for &ball in &balls {
            assert_eq!(
                (sim.velocity(ball), sim.spin(ball)),
                (Vec2::ZERO, Vec3::ZERO),
                "seed {seed}"
            );
            assert!(sim.get::<BallState>(ball).is_at_rest(), "seed {seed}");
        }
        assert!(
            overlap(&sim, &balls) <= 0.1
                && balls.iter().any(|&ball| sim.get::<BallSpin>(ball).angle.abs() > 1.0)
        );
    }
}

#[test]
fn smoothly_drawn_ball_turns_evenly_from_frame_to_frame_even_under_a_parent() {
    let mut sim = alone().frames_per_second(144.0);
    let parent = sim.spawn(Transform::from_rotation(Quat::from_rotation_z(1.0)));
    let ball = (Ball::new(5.0), BallSpin::new(2.0), SmoothMotion::default());
    let balls = [(sim.spawn(ball.clone()), 0.0), (sim.spawn((ball, ChildOf(parent))), 1.0)];
    sim.steps(9);
    for frame in 10..100 {
        sim.steps(1);
        for (ball, turned) in balls {
            let heading = (sim.get::<Transform>(ball).rotation * Vec3::X).truncate();
            assert_near(
                heading,
                Vec2::from_angle(2.0 * (frame as f32 / 144.0 - DT) - turned),
                1e-4,
            );
        }
    }
}

#[test]
fn bad_spin_is_reported_and_left_out_until_it_is_mended() {
    for (spin, fault) in [
        (BallSpin::new(f32::NAN), Fault::NotFinite("spin")),
        (BallSpin::new(1e10), Fault::TooLarge("spin")),
        (BallSpin::default().with_inertia(0.0), Fault::Zero("inertia")),
        (BallSpin::default().with_rolling_resistance(-1.0), Fault::Negative("rolling resistance")),
    ] {
        let mut sim = alone();
        let ball = sim.spawn((Ball::new(5.0), spin, BallVelocity(vec2(64.0, 0.0))));
        let told: Vec<_> =
            sim.steps(3).take::<InputRejected>().iter().map(|it| (it.entity, it.fault)).collect();
        assert_eq!((told, sim.position(ball)), (vec![(ball, fault)], Vec2::ZERO));
        *sim.edit::<BallSpin>(ball) = BallSpin::new(1.0);
        assert_eq!(sim.steps(2).position(ball), vec2(2.0, 0.0));
    }
}

#[test]
fn rolling_resistance_stops_the_spin_of_a_ball_that_swings_in_a_smooth_bowl() {
    let mut dice = Dice::new(5);
    for hz in RATES {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn((Wall::circle(100.0).hollow(), DEAD));
        let balls = [(); 30].map(|()| {
            let spin = BallSpin::new(dice.range(-2.0, 2.0)).with_rolling_resistance(0.01);
            sim.spawn((Ball::new(8.0), spin, at(0.0, -92.0), BallVelocity(Vec2::X * 190.0)))
        });
        assert_eq!(sim.seconds(2.0).take::<BallStalled>(), []);
        for ball in balls {
            assert_eq!(sim.spin(ball), Vec3::ZERO);
            // Nothing rubs its centre, which keeps its energy.
            assert_close(energy(&sim, ball, 980.0) as f32, 0.5 * 190.0 * 190.0 - 980.0 * 92.0, 2.0);
        }
    }
}

#[test]
fn lift_bends_a_flight_into_a_circle() {
    // a = c ω × v turns the velocity at the rate c ω, which is 1.5 here.
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let ball = sim.spawn((
            Ball::new(5.0),
            BallSpin::new(30.0).with_lift(0.05),
            BallVelocity(vec2(300.0, 0.0)),
        ));
        assert_near(
            sim.seconds(2.0).position(ball),
            200.0 * vec2(ops::sin(3.0), 1.0 - ops::cos(3.0)),
            0.1,
        );
    }
}
