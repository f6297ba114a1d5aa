//! Balls in the air, and what they meet there.

use crate::prelude::*;

#[test]
fn ball_comes_straight_back_from_each_shape_solid_or_hollow() {
    // Each with how far its surface is from its middle, along X and along Y.
    let shapes = [
        (Wall::from(Cuboid::new(2.0, 4.0, 6.0)), [1.0, 2.0]),
        (Wall::from(Sphere::new(1.5)), [1.5, 1.5]),
        (Wall::from(Capsule3d::new(1.0, 2.0)), [1.0, 2.0]),
        (Wall::from(Cylinder::new(1.0, 3.0)), [1.0, 1.5]),
    ];
    let mut dice = Dice::new(1);
    for ((wall, reaches), hz) in shapes.iter().flat_map(|shape| RATES.map(|hz| (shape, hz))) {
        for (axis, reach) in [Vec3::X, Vec3::Y].into_iter().zip(reaches) {
            let pose = Transform::from_rotation(dice.rotation());
            let way = pose.rotation * axis;
            let [mut outside, mut inside] = [(); 2].map(|()| Sim::new().hz(hz));
            outside.spawn((wall.clone(), pose));
            inside.spawn((wall.clone().hollow(), pose));
            let ball = outside.ball(Ball::new(0.25), way * (reach + 1.25), -3.0 * way);
            assert_near(outside.seconds(1.0).position(ball), way * (reach + 2.25), 1.0e-4);
            let ball = inside.ball(Ball::new(0.25), way * (reach - 0.75), way);
            assert_near(inside.seconds(1.5).position(ball), way * (reach - 1.25), 1.0e-4);
        }
    }
}

#[test]
fn plane_and_stretched_sphere_block_where_they_are_drawn() {
    let mut sim = Sim::new();
    sim.spawn(Wall::from(Plane3d::new(Vec3::X, vec2(1.0, 1.0))));
    sim.spawn((Wall::sphere(1.0), at(20.0, 0.0, 0.0).with_scale(vec3(1.0, 3.0, 1.0))));
    let hits = sim.ball(Ball::new(0.1), vec3(1.1, 0.9, 0.9), vec3(-2.0, 0.0, 0.0));
    let misses = sim.ball(Ball::new(0.1), vec3(1.1, 1.2, 0.0), vec3(-2.0, 0.0, 0.0));
    sim.ball(Ball::new(0.1), vec3(20.0, 4.1, 0.0), vec3(0.0, -2.0, 0.0));
    assert_close(sim.seconds(1.0).position(hits).x, 1.1, 1.0e-5);
    assert_close(sim.position(misses).x, -0.9, 1.0e-5);
    let times: Vec<_> = sim.take::<Bounced>().iter().map(|it| it.time as f32).collect();
    assert!(times.len() == 2 && times.iter().all(|time| (time - 0.5).abs() < 0.005), "{times:?}");
}

#[test]
fn lift_turns_a_ball_on_a_helix_about_its_spin() {
    // a = c ω × v turns the velocity about ω at the rate c |ω|.
    let (lift, rate, velocity) = (0.05, 30.0, vec3(4.0, 1.0, 0.0));
    let angle: f32 = lift * rate * 2.0;
    let wanted =
        vec3(ops::sin(angle), 0.0, ops::cos(angle) - 1.0) * 4.0 / (lift * rate) + 2.0 * Vec3::Y;
    for hz in RATES {
        let mut sim = Sim::new().hz(hz);
        let spin = BallSpin::new(Vec3::Y * rate).with_lift(lift);
        let ball = sim.ball((Ball::new(0.1), spin), Vec3::ZERO, velocity);
        assert_near(sim.seconds(2.0).position(ball), wanted, 2.0e-3);
        assert_close(sim.velocity(ball).length(), velocity.length(), 1.0e-3);
    }
}

#[test]
fn attractor_holds_a_ball_on_a_tilted_circle() {
    for hz in RATES {
        let mut sim = Sim::new().hz(hz);
        sim.spawn(Attractor::new(8.0, 0.1));
        let [x, y] = [vec3(0.6, 0.0, 0.8), Vec3::Y];
        let ball = sim.ball(Ball::new(0.1), 2.0 * x, 2.0 * y);
        assert_near(
            sim.seconds(2.0).position(ball),
            2.0 * (x * ops::cos(2.0) + y * ops::sin(2.0)),
            5.0e-3,
        );
    }
}

#[test]
fn zone_pushes_only_inside_and_a_cup_captures() {
    for hz in RATES {
        let mut sim = Sim::new().hz(hz);
        let wind = Zone::default().with_acceleration(vec3(0.0, 0.0, 8.0));
        sim.spawn((Wall::cuboid(2.0, 9.0, 9.0), wind));
        let cup =
            sim.spawn((Wall::cylinder(1.0, 2.0), Zone::default().capturing(), at(0.0, 20.0, 0.0)));
        let blown = sim.ball(Ball::new(0.1), vec3(-3.0, 0.0, 0.0), vec3(4.0, 0.0, 0.0));
        let holed = sim.ball(Ball::new(0.1), vec3(0.3, 24.0, 0.3), vec3(0.0, -4.0, 0.0));
        assert_near(sim.seconds(2.0).position(blown), vec3(5.0, 0.0, 5.0), 1.0e-4);
        let [capture] = sim.take::<BallCaptured>()[..] else { panic!("one capture") };
        assert_eq!((capture.ball, capture.zone), (holed, cup));
        assert_close(capture.time as f32, 0.75, 1.0e-5);
    }
}

#[test]
fn sensor_brick_layers_and_projectile_act_at_their_own_moments() {
    for hz in RATES {
        let mut sim = Sim::new().hz(hz);
        sim.spawn((Wall::sphere(0.9), WallSensor::Edge, at(0.0, 0.0, 2.0)));
        sim.spawn((Wall::sphere(0.5), BounceLayers::new(2, 2), at(0.0, 0.0, 4.0)));
        let brick = sim.spawn((Wall::cuboid(1.0, 1.0, 1.8), Breakable::new(1), at(0.0, 0.0, 7.0)));
        sim.spawn((Wall::capsule(Vec3::NEG_X, Vec3::X, 0.9), at(0.0, 0.0, -2.0)));
        let bullet =
            (Ball::new(0.1), Projectile::default().with_bounces(1), BounceLayers::new(1, 1));
        sim.ball(bullet, Vec3::ZERO, vec3(0.0, 0.0, 10.0));
        sim.seconds(2.0);
        let times = [
            sim.take::<SensorEntered>()[0].time,
            sim.take::<SensorExited>()[0].time,
            sim.take::<BallSpent>()[0].time,
        ];
        assert_near(Vec3::from(times.map(|time| time as f32)), vec3(0.1, 0.3, 1.3), 1.0e-5);
        assert_eq!(sim.take::<WallBroken>()[0].wall, brick);
    }
}

#[test]
fn driven_and_hand_moved_walls_give_twice_their_speed() {
    let velocity = vec3(0.0, 0.0, 2.0);
    for (hz, is_driven) in RATES.into_iter().flat_map(|hz| [(hz, true), (hz, false)]) {
        let mut sim = Sim::new().hz(hz);
        let wall = sim.spawn((
            terrain([2, 2], |_, _| 0.0),
            MovingWall::default(),
            Transform::default().looking_to(Vec3::Y, Vec3::Z),
        ));
        if is_driven {
            sim.entity(wall).insert(WallDrive::default().with_velocity(velocity));
        } else {
            let push = move |mut wall: Single<&mut Transform, With<Wall>>, time: Res<Time>| {
                wall.translation += velocity * time.delta_secs()
            };
            sim.add_systems(FixedUpdate, push);
        }
        let ball = sim.ball(Ball::new(0.1), vec3(0.2, 0.3, 1.5), Vec3::ZERO);
        assert_near(sim.seconds(1.0).position(ball), vec3(0.2, 0.3, 2.7), 1.0e-4);
    }
}

#[test]
fn smoothed_ball_is_drawn_between_its_steps() {
    let mut sim = Sim::new().hz(10.0).frames_per_second(40.0);
    let velocity = vec3(1.0, 2.0, 3.0);
    let ball = sim.ball((Ball::new(0.1), SmoothMotion::default()), Vec3::ZERO, velocity);
    let mut last = sim.steps(9).get::<Transform>(ball).translation;
    for _ in 0..8 {
        let now = sim.steps(1).get::<Transform>(ball).translation;
        assert_near(now - last, velocity / 40.0, 1.0e-4);
        last = now;
    }
}

#[test]
fn bad_values_are_reported_and_spoil_nothing_else() {
    let mut sim = Sim::new().gravity(GRAVITY);
    sim.spawn(floor());
    let good = sim.ball((Ball::new(0.5), DEAD), Vec3::Y, Vec3::ZERO);
    let mut bad = vec![
        sim.ball(Ball::new(1.0), vec3(0.0, 0.0, f32::NAN), Vec3::ZERO),
        sim.ball(Ball::new(1.0), Vec3::ONE, Vec3::Z * f32::INFINITY),
        sim.ball((Ball::new(1.0), BallSpin::default().with_lift(f32::NAN)), Vec3::ONE, Vec3::Z),
        sim.spawn(Wall::cuboid(1.0, 1.0, -1.0)),
        sim.spawn(Wall::cylinder(1.0, f32::NAN)),
        sim.spawn((Wall::sphere(1.0), Transform::from_scale(vec3(1.0, 1.0, 0.0)))),
        sim.spawn((
            Wall::sphere(1.0),
            at(9.0, 9.0, 9.0),
            WallDrive::default().with_spin(1.0).about(Vec3::NAN),
        )),
    ];
    assert_near(sim.seconds(1.0).position(good), vec3(0.0, 0.5, 0.0), 1.0e-5);
    let mut named: Vec<_> = sim.take::<InputRejected>().iter().map(|it| it.entity).collect();
    named.sort();
    bad.sort();
    assert_eq!(named, bad);
}

#[test]
fn absurd_lift_does_no_work() {
    let mut sim = Sim::new();
    let ball = sim.ball(
        (Ball::new(0.1), BallSpin::new(Vec3::Y * 1000.0).with_lift(100.0)),
        Vec3::ZERO,
        10.0 * Vec3::X,
    );
    assert_close(sim.seconds(1.0).velocity(ball).length(), 10.0, 0.01);
}
