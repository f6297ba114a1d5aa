//! Overlaps, walkers and balls that cannot be moved.

use crate::piles::overlap;
use crate::prelude::*;

#[test]
fn balls_that_grow_are_moved_apart_and_given_no_speed() {
    for (hz, growth) in [(64.0, 20.0), (30.0, 20.0), (240.0, 0.1)] {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn(floor());
        let balls = [-30.5, 30.5].map(|x| sim.spawn((Ball::new(30.0).solid(), DEAD, at(x, 30.0))));
        for _ in 0..300 {
            sim.steps(1);
            for ball in balls {
                assert_eq!(sim.velocity(ball), Vec2::ZERO);
                let mut ball = sim.edit::<Ball>(ball);
                ball.radius = (ball.radius + growth).min(50.0);
            }
        }
        let [left, right] = balls.map(|ball| sim.position(ball));
        assert!((95.0..=100.0).contains(&(right.x - left.x)), "{left} {right}");
        assert_near(left.midpoint(right), (0.0, 50.0), 0.01);
    }
}

#[test]
fn ball_that_grows_against_walls_is_moved_out_of_them() {
    for (ball, wanted) in [(Ball::new(6.0), 21.0), (Ball::new(6.0).solid(), 60.0)] {
        let mut sim = alone();
        sim.spawn(Wall::from(Rect::new(0.0, 0.0, 500.0, 500.0)).hollow());
        let balls = [(200.0, 6.0), (6.0, 494.0)].map(|place| sim.ball(ball, place, (0.0, 0.0)));
        sim.steps(4);
        balls.into_iter().for_each(|ball| sim.edit::<Ball>(ball).radius = wanted);
        assert_near(sim.steps(8).position(balls[0]), (200.0, wanted), 1e-3);
        assert_near(sim.position(balls[1]), (wanted, 500.0 - wanted), 1e-3);
        assert_eq!(balls.map(|ball| sim.velocity(ball)), [Vec2::ZERO; 2]);
    }
}

#[test]
fn still_balls_on_one_spot_are_spread_out() {
    let mut sim = alone();
    let balls: Vec<_> =
        (0..100).map(|_| sim.ball(Ball::new(5.0).solid(), (3.0, 4.0), (0.0, 0.0))).collect();
    assert!(overlap(sim.steps(128), &balls) <= 0.1);
    assert!(
        balls
            .iter()
            .all(|&ball| sim.velocity(ball) == Vec2::ZERO && sim.position(ball).length() < 100.0)
    );
}

#[test]
fn balls_with_no_room_are_reported_once() {
    let mut sim = alone();
    sim.spawn(Wall::rectangle(32.0, 20.0).hollow());
    let balls = [-5.0, 5.0].map(|x| sim.ball(Ball::new(10.0).solid(), (x, 0.0), (0.0, 0.0)));
    let told: Vec<_> =
        sim.steps(640).take::<BallSqueezed>().iter().map(|it| (it.ball, it.other)).collect();
    assert_eq!(told, [(balls[0], balls[1]), (balls[1], balls[0])]);
    assert_near(sim.position(balls[1]), (6.0, 0.0), 0.01);
}

#[test]
fn heavy_walker_stops_against_a_light_ball_on_a_wall() {
    for (hz, restitution) in [(30.0, 0.0), (64.0, 0.0), (64.0, 0.5), (480.0, 0.0), (64.0, 1.0)] {
        let mut sim = alone().hz(hz);
        sim.spawn(Wall::segment(vec2(0.0, -1.0), vec2(0.0, 1.0)));
        let material = BounceMaterial::new(restitution);
        let light = sim.spawn((Ball::new(0.04).solid(), material, at(-0.04, 0.0)));
        let heavy = sim.spawn((Ball::new(0.05).solid().with_mass(300.0), material, at(-0.5, 0.0)));
        for step in 0..2 * hz as usize {
            sim.entity(heavy).insert(BallWalker::new(vec2(2.0, 0.0)));
            assert!(overlap(sim.steps(1), &[light, heavy]) <= 0.1, "{hz} {restitution}");
            assert!(sim.take::<Bounced>().is_empty() || step < hz as usize, "{hz} {restitution}");
        }
        assert_near(sim.position(heavy), (-0.13, 0.0), 0.004);
    }
}

#[test]
fn walker_slides_along_a_wall_that_supports_it_with_no_impact() {
    for (hz, restitution, ball) in [
        (64.0, 0.0, Ball::new(5.0)),
        (30.0, 0.0, Ball::new(5.0).solid()),
        (240.0, 1.0, Ball::new(5.0).solid()),
    ] {
        let mut sim = alone().hz(hz);
        let (wall, walker) = (sim.spawn(floor()), BallWalker::new(vec2(80.0, -61.0)));
        let ball = sim.spawn((ball, walker, BounceMaterial::new(restitution), at(0.0, 20.0)));
        assert_near(sim.seconds(2.0).position(ball), (160.0, 5.0), 0.01);
        assert_eq!(sim.get::<BallState>(ball).supports().collect::<Vec<_>>(), [wall]);
        assert_eq!(sim.take::<Bounced>(), []);
    }
}

#[test]
fn one_stroke_into_a_wall_that_a_ball_lies_on_is_still_a_bounce() {
    let mut sim = alone();
    sim.spawn(floor());
    let ball = sim.ball(Ball::new(5.0).solid(), (0.0, 5.0), (0.0, 0.0));
    sim.steps(2).edit::<BallVelocity>(ball).0 = vec2(30.0, -40.0);
    assert_eq!(sim.steps(1).velocity(ball), vec2(30.0, 40.0));
}

#[test]
fn horde_packs_round_an_immovable_ball_at_any_rate_and_liveliness() {
    for (hz, restitution) in [(30.0, 0.0), (64.0, 1.0), (144.0, 0.3)] {
        let mut sim = alone().hz(hz);
        let mut balls = vec![sim.ball(Ball::new(15.0).immovable(), (0.0, 0.0), (0.0, 0.0))];
        balls.extend((6..156_u8).map(|k| {
            let place = Vec2::from_angle(2.399_963 * f32::from(k)) * 15.0 * f32::from(k).sqrt();
            sim.spawn((
                Ball::new(10.0).solid(),
                BounceMaterial::new(restitution),
                BallPosition(place),
            ))
        }));
        for step in 0..6 * hz as usize {
            for &ball in &balls[1..] {
                let wanted = -100.0 * sim.position(ball).normalize();
                sim.entity(ball).insert(BallWalker::new(wanted));
            }
            let impacts = sim.steps(1).take::<Bounced>().len();
            assert!(impacts == 0 || step < 3 * hz as usize, "{hz} {step}: {impacts}");
        }
        assert!(overlap(&sim, &balls) <= 0.1, "{hz}");
        assert_eq!(sim.position(balls[0]), Vec2::ZERO);
        // 150 discs of radius 10 fill one of radius 141 at a density of 0.75.
        assert!(balls.iter().all(|&ball| sim.position(ball).length() < 145.0), "{hz}");
    }
}

#[test]
fn immovable_ball_bounces_off_walls_and_crushes_a_ball_against_one() {
    for restitution in [0.0, 1.0] {
        let mut sim = alone();
        sim.spawn(Wall::segment(vec2(100.0, -50.0), vec2(100.0, 50.0)));
        let boss = sim.ball(Ball::new(10.0).immovable(), (0.0, 0.0), (50.0, 0.0));
        let ball =
            sim.spawn((Ball::new(5.0).solid(), BounceMaterial::new(restitution), at(40.0, 0.0)));
        assert_near(sim.steps(128).position(boss), (80.0, 0.0), 0.01);
        let [crush] = sim.take::<BallCrushed>()[..] else { panic!("not one crush") };
        assert_eq!((crush.ball, crush.wall), (ball, boss));
        assert!(sim.position(ball).x <= 95.01 && sim.take::<BallStalled>().is_empty());
    }
}
