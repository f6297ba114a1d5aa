//! Worlds that would never end a step, were any loop unbounded.

use crate::prelude::*;

fn assert_inside(sim: &Sim, balls: &[Entity], half: f32, fastest: f32) {
    for &ball in balls {
        let (position, velocity) = (sim.position(ball), sim.velocity(ball));
        assert!(
            position.abs().max_element() <= half + 0.01 && velocity.length() <= fastest,
            "{position} {velocity}"
        );
    }
}

#[test]
fn thousand_balls_on_one_spot_part_with_no_gain_of_energy() {
    for jitter in [0.0, 1.0] {
        let (mut sim, mut dice) = (Sim::new(), Dice::new(1));
        sim.spawn(Wall::rectangle(2000.0, 2000.0).hollow());
        let balls: Vec<_> = (0..1000)
            .map(|_| {
                sim.ball(
                    Ball::new(5.0).solid(),
                    dice.point(jitter).into(),
                    (dice.direction() * 600.0).into(),
                )
            })
            .collect();
        sim.steps(48);
        assert_inside(&sim, &balls, 995.0, 20_000.0);
        assert_close(
            balls.iter().map(|&ball| sim.velocity(ball).length_squared()).sum::<f32>() / 3.6e8,
            1.0,
            1e-3,
        );
        assert!(balls.iter().filter(|&&ball| sim.position(ball).length() > 50.0).count() > 900);
    }
}

#[test]
fn inelastic_ball_stops_in_a_narrow_wedge() {
    for (restitution, gravity) in [(0.0, 0.0), (0.3, 0.0), (0.0, -980.0), (0.5, -980.0)] {
        let mut sim = Sim::new().gravity(vec2(0.0, gravity));
        sim.spawn((
            Wall::polyline([vec2(-20.0, 1000.0), Vec2::ZERO, vec2(20.0, 1000.0)]),
            BounceMaterial::new(restitution),
        ));
        let ball = sim.ball(Ball::new(5.0), (3.0, 900.0), (0.0, -3000.0));
        assert_near(
            sim.steps(256).position(ball),
            (0.0, 5.0 * vec2(20.0, 1000.0).length() / 20.0),
            0.1,
        );
        assert!(
            sim.velocity(ball).length() < 0.01 && sim.take::<BallStalled>().is_empty(),
            "{restitution} {gravity}"
        );
    }
}

#[test]
fn ball_runs_down_a_gap_exactly_as_wide_as_itself() {
    let mut dice = Dice::new(2);
    for rotation in [Quat::IDENTITY, dice.rotation(), dice.rotation()] {
        let mut sim = Sim::new();
        for side in [-5.0, 5.0] {
            sim.spawn((
                Wall::segment(vec2(-900.0, side), vec2(900.0, side)),
                Transform::from_rotation(rotation),
            ));
        }
        let turned = |x: f32, y: f32| (rotation * vec3(x, y, 0.0)).truncate();
        let balls = [0.0, 300.0]
            .map(|across| sim.ball(Ball::new(5.0), (0.0, 0.0), turned(200.0, across).into()));
        sim.steps(64);
        balls
            .into_iter()
            .for_each(|ball| assert_near(sim.position(ball), turned(200.0, 0.0), 0.05));
        assert!(sim.take::<BallStalled>().is_empty());
    }
}

#[test]
fn paddle_that_crushes_a_heap_puts_no_ball_through_the_floor() {
    for (restitution, speed) in [(0.5, 150.0), (0.3, 20.0), (1.0, 150.0)] {
        let (mut sim, mut dice) = (Sim::new().gravity(GRAVITY), Dice::new(3));
        sim.spawn(Wall::rectangle(100.0, 100.0).hollow());
        sim.spawn((
            Wall::rectangle(120.0, 10.0),
            at(0.0, 30.0),
            WallDrive::default().with_velocity(vec2(0.0, -speed)),
        ));
        let mut place = |k: i32| {
            vec2(11.0 * (k % 8) as f32 - 40.0, 11.0 * (k / 8) as f32 - 44.0) + dice.point(0.4)
        };
        let balls: Vec<_> = (0..40)
            .map(|k| {
                sim.spawn((
                    Ball::new(5.0).solid(),
                    BounceMaterial::new(restitution),
                    BallPosition(place(k)),
                ))
            })
            .collect();
        for _ in 0..(6400.0 / speed) as u32 {
            assert_inside(sim.steps(1), &balls, 45.0, 1.0e4);
        }
        assert!(!sim.take::<BallCrushed>().is_empty(), "{restitution} {speed}");
    }
}
