//! What must hold with no option set, and at any tick rate.

use crate::prelude::*;

fn foreseen(sim: &mut Sim, ball: Entity, seconds: f32) -> Vec2 {
    sim.ask(move |it: PathPreview| {
        it.predict(Preview::of(ball), seconds).unwrap().paths[0].position
    })
}

#[test]
fn aim_line_bounces_off_other_balls_unless_it_is_told_to_ignore_them() {
    let solid = Ball::new(5.0).solid();
    for (other, end) in [(solid, 50.0), (solid.immovable(), 0.0)] {
        let mut sim = alone();
        let cue = sim.ball(solid, (0.0, 0.0), (100.0, 0.0));
        sim.spawn((other, at(60.0, 0.0)));
        assert_near(foreseen(&mut sim, cue, 1.0), (end, 0.0), 1e-3);
        let blind = Preview::of(cue).ignoring_other_balls();
        let blind = sim.ask(move |it: PathPreview| it.predict(blind, 1.0).unwrap());
        assert_near(blind.paths[0].position, (100.0, 0.0), 1e-3);
    }
}

#[test]
fn aim_line_passes_a_brick_that_another_ball_will_break_first() {
    let mut sim = alone();
    sim.spawn((Wall::rectangle(10.0, 10.0), Breakable::new(1), at(60.0, 0.0)));
    sim.ball(Ball::new(1.0), (60.0, 30.0), (0.0, -100.0));
    let cue = sim.ball(Ball::new(1.0), (0.0, 0.0), (100.0, 0.0));
    assert_near(foreseen(&mut sim, cue, 1.0), (100.0, 0.0), 1e-3);
}

#[test]
fn aim_line_allows_for_what_other_balls_carry() {
    let carried: [fn(&mut EntityWorldMut); 3] = [
        |ball| _ = ball.insert(Attractor::new(2.0e5, 10.0)),
        |ball| _ = ball.with_child((Attractor::new(2.0e5, 10.0), at(3.0, 0.0))),
        |ball| _ = ball.with_child((Wall::rectangle(4.0, 30.0), at(9.0, 0.0))),
    ];
    for (carry, kind) in carried.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (mut sim, ball) = (alone(), Ball::new(2.0));
        let carrier = sim.ball(if kind { ball.solid() } else { ball }, (80.0, 60.0), (0.0, -70.0));
        carry(&mut sim.entity(carrier));
        let cue = sim.ball(ball, (0.0, 0.0), (100.0, 0.0));
        let end = foreseen(sim.steps(2), cue, 2.0);
        assert!(end.distance(vec2(203.0, 0.0)) > 10.0, "{end}");
        assert_eq!(sim.seconds(2.0).position(cue), end);
    }
}

#[test]
fn orbit_round_an_attractor_that_moves_is_the_still_one_carried_along() {
    for (hz, rides) in RATES.into_iter().flat_map(|hz| [(hz, false), (hz, true)]) {
        let (mut sim, drift) = (alone().hz(hz), vec2(150.0, -40.0));
        let planet = sim.spawn(Attractor::new(4.0e6, 10.0));
        if rides {
            sim.entity(planet).insert((Ball::new(1.0), BallVelocity(drift)));
        } else {
            sim.entity(planet).insert(WallDrive::default().with_velocity(drift));
        }
        // v² = 4e6 / 100, so it turns by 2 radians a second.
        let moon = sim.ball(Ball::new(1.0), (100.0, 0.0), (drift + Vec2::Y * 200.0).into());
        let wanted = drift * 2.0 + vec2(ops::cos(4.0), ops::sin(4.0)) * 100.0;
        assert_near(sim.seconds(2.0).position(moon), wanted, 0.02);
    }
}

#[derive(Component)]
struct Paddle;

#[test]
fn paddle_that_is_moved_by_its_transform_strikes_with_its_speed() {
    for (hz, fps) in [(64.0, 60.0), (64.0, 144.0), (250.0, 30.0), (10.0, 60.0), (64.0, 0.0)] {
        let mut sim = alone().hz(hz);
        let slide = |mut paddle: Single<&mut Transform, With<Paddle>>, time: Res<Time>| {
            paddle.translation.x += 460.0 * time.delta_secs();
        };
        if fps > 0.0 {
            sim = sim.frames_per_second(fps);
            sim.add_systems(Update, slide);
        } else {
            sim.add_systems(FixedUpdate, slide);
        }
        sim.spawn((Paddle, Wall::rectangle(2.0, 400.0)));
        let balls: Vec<_> = (0..20_u8)
            .map(|it| sim.spawn((Ball::new(1.0), at(150.0 + 3.7 * f32::from(it), f32::from(it)))))
            .collect();
        sim.steps(fps.max(64.0) as usize);
        for ball in balls {
            assert_near(sim.velocity(ball), (920.0, 0.0), 1.0);
        }
    }
}

#[test]
fn lone_move_of_a_wall_and_a_leap_back_to_its_start_strike_nothing() {
    let mut sim = alone();
    let wall = sim.spawn((Wall::rectangle(2.0, 400.0), at(-300.0, 0.0)));
    let ball = sim.spawn(Ball::new(1.0));
    let places = [(300.0, 20), (-300.0, 20), (-302.0, 1), (-304.0, 1), (-306.0, 1), (300.0, 1)];
    for (x, steps) in places.into_iter().chain([(298.0, 20), (-300.0, 20)]) {
        sim.steps(1).edit::<Transform>(wall).translation.x = x;
        sim.steps(steps - 1);
    }
    assert_eq!((sim.position(ball), sim.velocity(ball)), (Vec2::ZERO, Vec2::ZERO));
}

#[test]
fn cup_that_slows_a_fast_ball_takes_each_that_is_then_slow_enough() {
    for speed in [240.0, 260.0, 300.0, 350.0, 365.0] {
        let mut sim = alone();
        let cup = Zone::default().capturing_below(250.0).with_boost(Boost::Scale(0.7));
        sim.spawn((Wall::circle(20.0), cup, at(100.0, 0.0)));
        sim.ball(Ball::new(4.0), (0.0, 0.0), (speed, 0.0));
        assert_eq!(sim.seconds(1.0).take::<BallCaptured>().len(), usize::from(0.7 * speed < 250.0));
    }
}

#[test]
fn closed_one_way_shape_is_a_platform_to_jump_through() {
    let corners = [vec2(-50.0, -10.0), vec2(50.0, -10.0), vec2(50.0, 10.0), vec2(-50.0, 10.0)];
    let shapes = [
        Wall::rectangle(100.0, 20.0),
        Wall::polygon(corners.into_iter().rev()),
        Wall::capsule(vec2(-50.0, 0.0), vec2(50.0, 0.0), 10.0),
        Wall::tiles((-5..5).map(|x| ivec2(x, 0)), Vec2::splat(10.0)),
    ];
    for (shape, hand) in shapes.iter().flat_map(|shape| [(shape, 1.0), (shape, -1.0)]) {
        let mut sim = alone().gravity(GRAVITY);
        sim.spawn((shape.clone().one_way(), Transform::from_scale(vec3(hand, 1.0, 1.0))));
        let jumper = dead_ball(&mut sim, (3.0, -40.0), (0.0, 500.0));
        let passer = sim.ball(Ball::new(1.0).with_gravity_scale(0.0), (-90.0, -1.0), (100.0, 0.0));
        assert_near(sim.seconds(2.0).position(jumper), (3.0, 15.0), 1e-3);
        assert_near(sim.position(passer), (110.0, -1.0), 1e-3);
    }
}

#[test]
fn zone_has_a_cloth_with_the_gravity_of_the_table_or_with_no_table() {
    let cloth = Cloth::new(1000.0);
    for (table, zone) in [(Some(cloth.with_roll(0.5)), Cloth::default()), (None, cloth)] {
        for hz in RATES {
            let mut sim = alone().hz(hz);
            sim.world_mut().resource_mut::<BounceSettings>().cloth = table;
            sim.spawn((Wall::circle(900.0), Zone::default().with_cloth(zone)));
            let ball =
                sim.spawn((Ball::new(5.0), BallSpin::default(), BallVelocity(vec2(70.0, 0.0))));
            // It slides for 0.1 s, down to 5/7 of its speed, and then rolls against 10 a second.
            assert_near(sim.seconds(6.0).position(ball), (6.0 + 125.0, 0.0), 0.02);
            assert!(sim.get::<BallState>(ball).is_at_rest());
        }
    }
}

#[test]
fn hook_and_observer_on_ground_act() {
    #[derive(Resource, Default)]
    struct Told(u32);
    let mut sim = alone();
    let ground = Ground::from_tiles([ivec2(0, -1), ivec2(-1, -1)], Vec2::splat(50.0)).unwrap();
    let ground = sim.spawn((ground, BounceHook::new(|_| Reaction::Velocity(vec2(3.0, 4.0)))));
    sim.init_resource::<Told>();
    sim.entity(ground).observe(|_: On<Bounced>, mut told: ResMut<Told>| told.0 += 1);
    let ball = sim.ball(Ball::new(1.0), (9.0, 20.0), (0.0, -100.0));
    assert_eq!(sim.seconds(1.0).velocity(ball), vec2(3.0, 4.0));
    assert_eq!(sim.world().resource::<Told>().0, 1);
}

#[test]
fn force_that_acts_in_every_step_gives_one_parabola_at_any_rate() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        sim.add_systems(FixedUpdate, |mut push: Single<&mut BallPush>| push.force.x += 60.0);
        let ball = sim.spawn((Ball::new(1.0).with_mass(3.0), BallPush::default()));
        assert_near(sim.seconds(2.0).position(ball), (40.0, 0.0), 1e-3);
    }
}

#[test]
fn yielding_paddle_keeps_its_speed_until_the_ball_has_no_more_room() {
    // Its face starts at 5. The ball is 20 wide and the rail at 200, and a lively ball is left 20 more.
    for (restitution, stop) in [(0.0, 175.0), (0.5, 175.0), (0.85, 175.0), (1.0, 155.0)] {
        let speeds = RATES.map(|hz| {
            let mut sim = alone().hz(hz);
            sim.spawn(Wall::segment(vec2(200.0, -90.0), vec2(200.0, 90.0)));
            let drive = WallDrive::default().with_velocity(vec2(170.0, 0.0)).yielding();
            let paddle = sim.spawn((Wall::rectangle(10.0, 60.0), drive));
            let ball =
                sim.spawn((Ball::new(10.0), BounceMaterial::new(restitution), at(61.0, 0.0)));
            for step in 1..=(2.0 * hz) as u32 {
                let wanted = (170.0 * f64::from(step) / hz).min(stop) as f32;
                assert_close(sim.steps(1).get::<Transform>(paddle).translation.x, wanted, 0.01);
            }
            assert_eq!(sim.take::<BallCrushed>(), [], "{hz} Hz, {restitution}");
            assert!((stop as f32 + 14.99..190.01).contains(&sim.position(ball).x));
            sim.velocity(ball).length()
        });
        // A lively ball gains twice the paddle's speed from each stroke, and a dull one dies down.
        let strokes = if restitution < 1.0 { 0.0 } else { (speeds[0] / 340.0).round().max(1.0) };
        speeds.into_iter().for_each(|speed| assert_close(speed, 340.0 * strokes, 0.5));
    }
}
