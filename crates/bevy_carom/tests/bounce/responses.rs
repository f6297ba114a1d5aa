use crate::prelude::*;

/// A ball that reaches a paddle 100 wide at `x`, with velocity (30, -40), half a second ago.
fn strike(wall: impl Bundle, x: f32) -> (Sim, Entity, Entity) {
    let mut sim = alone();
    let wall = sim.spawn((Wall::rectangle(100.0, 10.0), at(0.0, -5.0), wall));
    let ball = sim.ball(Ball::new(5.0), (x - 15.0, 25.0), (30.0, -40.0));
    sim.steps(64);
    (sim, wall, ball)
}

#[test]
fn each_response_acts_at_the_moment_of_impact_and_is_reported_once() {
    for (response, leaves) in [
        (BounceResponse::Bounce, vec2(30.0, 40.0)),
        (BounceResponse::PassThrough, vec2(30.0, -40.0)),
        (BounceResponse::Stop, Vec2::ZERO),
        (BounceResponse::Stick, Vec2::ZERO),
        (BounceResponse::Kick(100.0), vec2(30.0, 140.0)),
        (BounceResponse::Steer(1.0), vec2(ops::sin(-0.5), ops::cos(0.5)) * 50.0),
    ] {
        let (mut sim, _, ball) = strike(response, -25.0);
        assert_near(sim.position(ball), vec2(-25.0, 5.0) + leaves * 0.5, 1e-3);
        let [bounce] = sim.take::<Bounced>()[..] else { panic!("{response:?} is not one impact") };
        assert_near(bounce.velocity_after, leaves, 1e-3);
    }
}

#[test]
fn wall_that_loses_a_hit_takes_any_other_edit_with_it() {
    // The ball falls from 105 at 100 a second, for two seconds.
    let edits: [(fn(EntityWorldMut), f32); 5] = [
        (|_| (), 105.0),
        (|mut wall| _ = wall.insert(at(0.0, 20.0)), 145.0),
        (|mut wall| _ = wall.insert(Wall::circle(10.0)), 125.0),
        (|mut wall| _ = wall.insert(BounceMaterial::new(0.5)), 55.0),
        (|mut wall| _ = wall.insert(BounceResponse::PassThrough), -95.0),
    ];
    for (edit, height) in edits {
        let mut sim = alone();
        let brick = sim.spawn((floor(), Breakable::new(5)));
        let ball = sim.ball(Ball::new(5.0), (0.0, 105.0), (0.0, -100.0));
        sim.seconds(0.5).entity(brick).insert(Breakable::new(4));
        edit(sim.entity(brick));
        assert_near(sim.seconds(1.5).position(ball), (0.0, height), 1e-2);
    }
}

#[test]
fn wall_breaks_on_its_last_hit_within_a_step() {
    for breakable in [Breakable::new(3), Breakable::new(3).kept()] {
        let mut sim = alone().hz(1.0);
        sim.spawn((floor(), at(0.0, 20.0)));
        let brick = sim.spawn((floor(), breakable));
        let ball = sim.ball(Ball::new(5.0), (0.0, 10.0), (0.0, -100.0));
        assert_near(sim.steps(1).position(ball), (0.0, -30.0), 1e-3);
        let [broken] = sim.take::<WallBroken>()[..] else { panic!("not one break") };
        assert_eq!((broken.wall, broken.ball), (brick, ball));
        assert_close(broken.time as f32, 0.45, 1e-6);
        assert_eq!(
            sim.world().get::<Breakable>(brick).map(|left| left.hits),
            (!breakable.despawns).then_some(0)
        );
    }
}

#[test]
fn ball_that_lies_on_a_brick_falls_from_the_moment_it_breaks() {
    let mut sim = alone().gravity(GRAVITY).hz(1.0);
    sim.spawn((floor(), Breakable::new(1)));
    let lying = sim.ball(Ball::new(5.0), (100.0, 5.0), (0.0, 0.0));
    sim.ball(Ball::new(5.0).with_gravity_scale(0.0), (0.0, 55.0), (0.0, -100.0));
    assert_near(sim.steps(1).position(lying), (100.0, 5.0 - 122.5), 0.01);
}

#[test]
fn stuck_ball_is_carried_until_it_is_let_go_or_its_wall_is_gone() {
    let (mut sim, wall, ball) = strike(BounceResponse::Stick, 20.0);
    assert_near(sim.get::<StuckTo>(ball).offset, (20.0, 10.0), 1e-3);
    sim.entity(wall).insert(WallDrive::default().with_velocity(vec2(10.0, 0.0)).with_spin(1.0));
    assert_near(
        sim.steps(64).position(ball),
        vec2(10.0, -5.0) + Vec2::from_angle(1.0).rotate(vec2(20.0, 10.0)),
        0.01,
    );
    sim.entity(wall).despawn();
    assert!(sim.steps(1).world().get::<StuckTo>(ball).is_none());

    let paddle = sim.spawn((Wall::rectangle(100.0, 10.0), at(300.0, 0.0)));
    sim.entity(ball).insert(StuckTo::new(paddle, vec2(0.0, 10.0)));
    assert_eq!(sim.steps(1).position(ball), vec2(300.0, 10.0));
    sim.entity(ball).remove::<StuckTo>().insert(BallVelocity(vec2(0.0, 64.0)));
    assert_eq!(sim.steps(1).position(ball), vec2(300.0, 11.0));
}

#[test]
fn speed_rules_hold_from_the_impact_on() {
    for (rule, response, height) in
        [(SpeedRule::Constant(100.0), 0.2, 55.0), (SpeedRule::AtMost(150.0), 3.0, 80.0)]
    {
        let mut sim = alone().hz(1.0);
        sim.spawn((floor(), BounceMaterial::new(response)));
        let ball = sim.ball(Ball::new(5.0).with_speed(rule), (0.0, 55.0), (0.0, -100.0));
        assert_near(sim.steps(1).position(ball), (0.0, height), 1e-3);
    }
}

#[test]
fn least_angle_takes_a_level_ball_off_the_level() {
    let mut sim = alone();
    sim.spawn(Wall::rectangle(100.0, 900.0).hollow());
    let ball = sim.ball(Ball::new(5.0).with_least_angle(0.3), (0.0, 0.0), (100.0, -1.0));
    assert_near(
        sim.steps(64).velocity(ball),
        -Vec2::from_angle(0.3) * vec2(100.0, 1.0).length(),
        1e-3,
    );
}

#[test]
fn hook_decides_an_impact() {
    let (sim, _, ball) =
        strike(BounceHook::new(|impact| Reaction::Velocity(impact.rebound * 2.0)), 0.0);
    assert_near(sim.velocity(ball), (60.0, 80.0), 1e-3);
    let (mut sim, _, ball) =
        strike((BounceHook::new(|_| Reaction::PassThrough), Breakable::new(1)), 0.0);
    assert_eq!((sim.velocity(ball), sim.take::<WallBroken>().len()), (vec2(30.0, -40.0), 1));
    let (sim, wall, ball) = strike(BounceHook::new(|_| Reaction::Stick), 0.0);
    assert_eq!(sim.get::<StuckTo>(ball).wall, wall);
    let (sim, _, ball) = strike(BounceHook::new(|impact| Reaction::Velocity(impact.velocity)), 0.0);
    assert_near(sim.velocity(ball), (30.0, 0.0), 1e-3);
    let (mut sim, wall, ball) = strike(BounceHook::new(|_| Reaction::Velocity(Vec2::NAN)), 0.0);
    assert_eq!(
        (sim.velocity(ball), sim.take::<InputRejected>()[0].entity),
        (vec2(30.0, 40.0), wall)
    );
}

/// Ways for a wall to be marked that change no bounce.
fn idle_marks() -> [fn(&mut EntityWorldMut); 4] {
    [
        |_| {},
        |wall| _ = wall.insert(BounceHook::new(|_| Reaction::Usual)),
        |wall| _ = wall.insert(Breakable::new(1_000_000)),
        |wall| _ = wall.insert(BounceResponse::Kick(0.0)),
    ]
}

#[test]
fn ball_slides_round_a_shallow_joint_whatever_the_wall_does_to_impacts() {
    for mark in idle_marks() {
        for (degrees, hz) in [(15.0_f32, 64.0), (4.0, 20.0), (19.0, 240.0)] {
            let mut sim = alone().gravity(GRAVITY).hz(hz);
            let up = Vec2::from_angle(degrees.to_radians());
            let ramp = sim.spawn(Wall::polyline([vec2(-500.0, 0.0), Vec2::ZERO, up * 900.0]));
            mark(&mut sim.entity(ramp));
            let ball = sim.ball(Ball::new(5.0), (-125.0, 5.0), (500.0, 0.0));
            let on_ramp = 0.5 - (125.0 - 5.0 * ops::tan(0.5 * degrees.to_radians())) / 500.0;
            assert_near(
                sim.steps(hz as usize / 2).velocity(ball),
                up * (500.0 - 980.0 * up.y * on_ramp),
                0.01,
            );
            assert_eq!(sim.take::<Bounced>(), []);
        }
    }
}

#[test]
fn wall_that_does_nothing_more_than_bounce_takes_part_in_an_impact_of_many_as_a_plain_one() {
    for seed in 0..12 {
        let ends = idle_marks().map(|mark| {
            let (mut sim, mut dice) = (alone(), Dice::new(seed));
            let cushion = sim.spawn((floor(), BounceMaterial::new(dice.f32()).with_friction(0.2)));
            mark(&mut sim.entity(cushion));
            let soft =
                (Ball::new(5.0).solid(), BounceMaterial::new([0.0, 0.6, 1.0][seed as usize % 3]));
            let balls =
                [(0.0, 5.0), (10.0, 5.0), (6.0, 40.0)].map(|(x, y)| sim.spawn((soft, at(x, y))));
            sim.edit::<BallVelocity>(balls[2]).0 = vec2(dice.range(-20.0, 20.0), -200.0);
            let impacts = sim.steps(32).take::<Bounced>();
            assert!(impacts.iter().any(|impact| impact.other == cushion));
            (balls.map(|ball| sim.velocity(ball)), impacts.len())
        });
        assert_eq!(ends, [ends[0]; 4], "seed {seed}");
    }
}

#[test]
fn wall_responds_to_a_ball_that_another_drives_into_it() {
    let row = |mark: fn(&mut EntityWorldMut)| {
        let mut sim = alone();
        let wall = sim.spawn(floor());
        mark(&mut sim.entity(wall));
        let balls = [(5.0, 0.0), (40.0, -100.0)]
            .map(|(y, speed)| sim.ball(Ball::new(5.0).solid(), (0.0, y), (0.0, speed)));
        sim.steps(32);
        balls.map(|ball| sim.velocity(ball).y)
    };
    assert_eq!(row(|wall| _ = wall.insert(BounceResponse::Kick(30.0))), [0.0, 130.0]);
    assert_eq!(row(|wall| _ = wall.insert(BounceResponse::Stick)), [0.0, 0.0]);
    assert_eq!(row(|wall| _ = wall.insert(Breakable::new(1))), [0.0, 100.0]);
    assert_eq!(
        row(|wall| _ = wall.insert(BounceHook::new(|_| Reaction::PassThrough))),
        [-100.0, 0.0]
    );
    assert_eq!(
        row(|wall| _ = wall.insert(BounceHook::new(|it| Reaction::Velocity(it.velocity)))),
        [0.0, 0.0]
    );
}
