use crate::prelude::*;

fn zone(sim: &mut Sim, size: (f32, f32), place: (f32, f32), zone: Zone) -> Entity {
    sim.spawn((Wall::rectangle(size.0, size.1), at(place.0, place.1), zone))
}

fn pushing(x: f32, y: f32) -> Zone {
    Zone::default().with_acceleration(vec2(x, y))
}

#[test]
fn sand_takes_its_exact_toll_along_any_chord() {
    let mut dice = Dice::new(1);
    for hz in RATES {
        let mut sim = alone().hz(hz);
        sim.spawn((Wall::circle(20.0), at(300.0, -200.0), Zone::default().with_drag(4000.0)));
        let shots: Vec<_> = (0..50)
            .map(|_| {
                let (way, miss) = (dice.direction(), dice.range(-19.0, 19.0));
                let start = vec2(300.0, -200.0) + way.perp() * miss - way * 100.0;
                (sim.ball(Ball::new(5.0), start.into(), (way * 700.0).into()), miss)
            })
            .collect();
        sim.seconds(1.0);
        for (ball, miss) in shots {
            let chord = 2.0 * (400.0 - miss * miss).sqrt();
            assert_close(sim.velocity(ball).length(), (490_000.0 - 8000.0 * chord).sqrt(), 0.02);
        }
        assert_eq!((sim.take::<SensorEntered>().len(), sim.take::<SensorExited>().len()), (50, 50));
    }
}

#[test]
fn accelerations_add_and_the_last_spawned_drag_wins() {
    let mut sim = alone();
    zone(&mut sim, (900.0, 900.0), (0.0, 0.0), pushing(30.0, 0.0).with_drag(500.0));
    zone(&mut sim, (900.0, 900.0), (0.0, 0.0), pushing(70.0, 0.0).with_drag(20.0));
    let other = zone(&mut sim, (900.0, 900.0), (0.0, 0.0), pushing(0.0, 999.0));
    sim.entity(other).insert(BounceLayers::new(1, 0b10));
    let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (0.0, 0.0));
    assert_near(sim.seconds(1.0).position(ball), (40.0, 0.0), 1e-3);
}

#[test]
fn ball_on_the_seam_of_two_tiles_is_in_one_of_them() {
    let mut sim = alone();
    for y in [-50.0, 50.0] {
        zone(&mut sim, (200.0, 100.0), (200.0, y), pushing(-100.0, 0.0));
    }
    let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (300.0, 0.0));
    assert_near(sim.seconds(2.0).velocity(ball), (50_000_f32.sqrt(), 0.0), 0.01);
}

#[test]
fn ball_with_drag_curves_on_a_slope_alike_at_any_rate() {
    // With drag equal to the slope's pull, speed less the downhill part is constant, so a ball that
    // sets out across the slope ends at half its speed.
    for hz in RATES {
        let mut sim = alone().hz(hz);
        zone(&mut sim, (9000.0, 9000.0), (0.0, 0.0), pushing(0.0, -200.0));
        let ball = sim.ball(Ball::new(5.0).with_drag(200.0), (0.0, 0.0), (100.0, 0.0));
        assert_near(sim.seconds(4.0).velocity(ball), (0.0, -50.0), 0.01);
        assert_close(sim.position(ball).x, 2.0 * 100.0 * 100.0 / (3.0 * 200.0), 0.01);
    }
}

#[test]
fn ball_floats_at_rest_on_water_and_drifts_along_a_valley() {
    for hz in RATES {
        let mut sim = alone().hz(hz).gravity(GRAVITY);
        zone(&mut sim, (900.0, 900.0), (0.0, -450.0), pushing(0.0, 2000.0).with_damping(6.0));
        let cork = sim.ball(Ball::new(5.0), (0.0, 60.0), (0.0, 0.0));
        assert_near(sim.seconds(10.0).position(cork), (0.0, 0.0), 1e-3);
        assert!(sim.get::<BallState>(cork).is_at_rest() && sim.take::<BallStalled>().is_empty());

        let mut sim = alone().hz(hz);
        let turn = Quat::from_rotation_z(0.6);
        let (across, along) = ((turn * Vec3::X).truncate(), (turn * Vec3::Y).truncate());
        for (side, push) in [(1.0, 300.0), (-1.0, 100.0)] {
            let place = at(across.x * side * 200.0, across.y * side * 200.0).with_rotation(turn);
            let slope = Zone::default().with_acceleration(along * 20.0 - across * side * push);
            sim.spawn((Wall::rectangle(400.0, 900.0), place, slope));
        }
        let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (0.0, 0.0));
        assert_near(sim.seconds(3.0).position(ball), along * 90.0, 0.01);
        assert!(sim.take::<SensorEntered>().len() <= 2);
    }
}

#[test]
fn ball_rests_where_four_slopes_meet() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        for corner in [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)] {
            let slope = Zone::default().with_acceleration(corner * -200.0);
            zone(&mut sim, (400.0, 400.0), (corner * 200.0).into(), slope);
        }
        let ball = sim.ball(Ball::new(5.0).with_drag(60.0), (90.0, 20.0), (0.0, 30.0));
        assert_near(sim.seconds(20.0).position(ball), (0.0, 0.0), 0.01);
        assert!(sim.get::<BallState>(ball).is_at_rest() && sim.take::<BallStalled>().is_empty());
    }
}

#[test]
fn belt_brings_a_ball_to_its_speed_by_drag_and_by_a_cloth() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let place = Transform::from_rotation(Quat::from_rotation_z(core::f32::consts::FRAC_PI_2));
        sim.spawn((Wall::circle(900.0), place, Zone::default().with_floor(vec2(80.0, 0.0))));
        let ball = sim.ball(Ball::new(5.0).with_drag(200.0), (0.0, 0.0), (60.0, 0.0));
        // Over the belt it starts at (60, −80), and stops in 0.5 s and 25 units.
        assert_near(sim.seconds(2.0).position(ball), (15.0, 160.0 - 20.0), 0.01);

        let cloth = Cloth::new(1000.0).with_roll(0.0);
        sim.insert_resource(BounceSettings::default().with_cloth(cloth));
        let roller = sim.spawn((Ball::new(5.0), BallSpin::default()));
        assert_near(sim.seconds(1.0).velocity(roller), (0.0, 80.0 * 2.0 / 7.0), 0.01);
    }
}

#[test]
fn belt_slides_a_ball_along_a_wall() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        sim.spawn(floor());
        zone(&mut sim, (9000.0, 900.0), (0.0, 0.0), Zone::default().with_floor(vec2(60.0, -20.0)));
        let ball = sim.spawn((Ball::new(5.0).with_drag(300.0), DEAD, at(0.0, 9.0)));
        assert_near(sim.seconds(3.0).velocity(ball), (60.0, 0.0), 0.01);
    }
}

#[test]
fn rough_cloth_stops_a_rolling_ball_sooner() {
    let mut sim = alone();
    sim.insert_resource(BounceSettings::default().with_cloth(Cloth::new(1000.0)));
    let rough = Zone::default().with_cloth(Cloth::new(1000.0).with_roll(0.1));
    zone(&mut sim, (400.0, 400.0), (300.0, 0.0), rough);
    let spin = BallSpin::default().with_velocity(Vec3::Y * 20.0);
    let ball = sim.spawn((Ball::new(5.0), spin, BallVelocity(vec2(100.0, 0.0))));
    assert_near(sim.seconds(3.0).position(ball), (100.0 + (10_000.0 - 2000.0) / 200.0, 0.0), 0.01);
}

#[test]
fn moving_zone_acts_from_the_moment_that_it_reaches_a_ball() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let gust = zone(&mut sim, (100.0, 9000.0), (-130.0, 0.0), pushing(0.0, 400.0));
        sim.entity(gust).insert(WallDrive::default().with_velocity(vec2(200.0, 0.0)));
        let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (0.0, 0.0));
        assert_near(sim.seconds(1.0).position(ball), (0.0, 50.0 + 20.0), 0.01);
    }
}

#[test]
fn wind_presses_a_pile_on_a_wall_where_it_rests() {
    let mut sim = alone();
    sim.spawn(Wall::rectangle(200.0, 10.5).hollow());
    zone(&mut sim, (900.0, 900.0), (0.0, 0.0), pushing(500.0, 0.0));
    let balls: Vec<_> = (0..5)
        .map(|rank| sim.spawn((Ball::new(5.0).solid(), DEAD, at(20.0 * rank as f32, 0.0))))
        .collect();
    sim.seconds(4.0);
    for (rank, &ball) in balls.iter().enumerate() {
        assert_close(sim.position(ball).x, 55.0 + 10.0 * rank as f32, 0.5);
        assert!(sim.get::<BallState>(ball).is_at_rest());
    }
}

#[test]
fn cup_takes_a_ball_that_slows_in_it_holds_it_and_lets_it_go() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let cup =
            sim.spawn((Wall::circle(50.0), at(100.0, 0.0), Zone::default().capturing_below(100.0)));
        let ball = sim.ball(Ball::new(5.0).solid().with_drag(150.0), (0.0, 0.0), (200.0, 0.0));
        let [capture] = sim.seconds(1.0).take::<BallCaptured>()[..] else { panic!() };
        assert_close(capture.time as f32, 2.0 / 3.0, 1e-5);
        assert_near(sim.position(ball), (100.0, 0.0), 1e-3);
        assert_eq!((sim.get::<Captured>(ball).zone, sim.velocity(ball)), (cup, Vec2::ZERO));

        let passer = sim.ball(Ball::new(5.0).solid(), (100.0, -200.0), (0.0, 400.0));
        assert_near(sim.seconds(1.0).position(passer), (100.0, 200.0), 1e-3);
        let sight = Cast::ray(Vec2::ZERO, Dir2::X, 900.0);
        assert!(sim.ask(move |walls: WallQuery| {
            walls.is_clear(sight, CastFilter::default().with_balls())
        }));

        sim.entity(ball)
            .remove::<Captured>()
            .insert((Ball::new(5.0), BallVelocity(vec2(-80.0, 0.0))));
        assert_near(sim.seconds(1.0).position(ball), (20.0, 0.0), 1e-3);
        sim.entity(ball).insert(BallVelocity(vec2(80.0, 0.0)));
        assert_near(sim.seconds(1.0).position(ball), (50.0, 0.0), 1e-3);
        sim.entity(cup).despawn();
        assert!(
            sim.steps(1).get::<BallState>(ball).is_in_play()
                && !sim.entity(ball).contains::<Captured>()
        );
    }
}

#[test]
fn boost_and_hook_act_once_at_the_entry() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        zone(
            &mut sim,
            (100.0, 20.0),
            (100.0, 0.0),
            Zone::default().with_boost(Boost::Add(vec2(100.0, 0.0))),
        );
        let gate = Wall::segment(vec2(50.0, 90.0), vec2(50.0, 110.0));
        sim.spawn((gate, Zone::default().with_boost(Boost::Scale(0.5))));
        let lip = ZoneHook::new(|entry| ZoneReaction::Velocity(-entry.velocity));
        sim.spawn((Wall::circle(10.0), at(60.0, 200.0), Zone::default().capturing(), lip));
        let balls = [0.0, 100.0, 200.0].map(|y| sim.ball(Ball::new(5.0), (0.0, y), (125.0, 0.0)));
        sim.seconds(1.0);
        for (ball, x) in balls.into_iter().zip([185.0, 87.5, -25.0]) {
            assert_close(sim.position(ball).x, x, 2e-3);
        }
    }
}

#[test]
fn bad_zone_and_a_loop_of_boosts_are_reported() {
    let mut sim = alone();
    let bad = zone(&mut sim, (9.0, 9.0), (500.0, 0.0), Zone::default().with_drag(f32::NAN));
    let pads = [1.0, -1.0].map(|side| {
        zone(
            &mut sim,
            (20.0, 20.0),
            (10.0 * side, 0.0),
            Zone::default().with_boost(Boost::Set(vec2(-side * 100.0, 0.0))),
        )
    });
    let ball = sim.ball(Ball::new(1.0), (5.0, 0.0), (0.0, 0.0));
    let faults = sim.steps(20).take::<InputRejected>();
    assert_eq!((faults[0].entity, faults[0].fault), (bad, Fault::NotFinite("zone's drag")));
    assert!(pads.contains(&faults[1].entity) && faults[1].fault == Fault::Loops);
    assert_near(sim.position(ball), (0.0, 0.0), 1e-3);
}
