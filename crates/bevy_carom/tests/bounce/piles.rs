//! Seeded piles, hoppers, lifts and drums, and what sleep must not change.

use crate::prelude::*;

const RATES: [f64; 4] = [30.0, 64.0, 144.0, 480.0];

/// Balls of radius 3 to 30 and mass 1 to 1,000, apart, in three columns from y = 40 up.
fn drop_mixed(sim: &mut Sim, dice: &mut Dice, count: usize) -> Vec<Entity> {
    let restitution = dice.range(0.0, 0.6);
    let mut spawn = |k: usize| {
        let ball = Ball::new(3.0 * ops::powf(10.0, dice.f32()))
            .solid()
            .with_mass(ops::powf(1000.0, dice.f32()));
        let place =
            vec2(64.0 * (k % 3) as f32 - 64.0, 40.0 + 64.0 * (k / 3) as f32) + dice.point(1.5);
        sim.spawn((ball, BounceMaterial::new(restitution), BallPosition(place)))
    };
    (0..count).map(&mut spawn).collect()
}

/// The deepest overlap, as a share of the smaller radius.
pub fn overlap(sim: &Sim, balls: &[Entity]) -> f32 {
    let discs: &Vec<_> =
        &balls.iter().map(|&ball| (sim.position(ball), sim.get::<Ball>(ball).radius)).collect();
    let pairs = (0..discs.len()).flat_map(|a| (0..a).map(move |b| (discs[a], discs[b])));
    pairs.map(|(a, b)| (a.1 + b.1 - a.0.distance(b.0)) / a.1.min(b.1)).fold(0.0, f32::max)
}

/// The energy, as the height to which it would lift all the balls.
pub fn head(sim: &Sim, balls: &[Entity]) -> f64 {
    let mass = |&ball: &Entity| f64::from(sim.get::<Ball>(ball).mass);
    let height = |&ball: &Entity| {
        f64::from(sim.position(ball).y) + sim.velocity(ball).as_dvec2().length_squared() / 1960.0
    };
    balls.iter().map(|ball| mass(ball) * height(ball)).sum::<f64>()
        / balls.iter().map(mass).sum::<f64>()
}

fn assert_nothing_went_wrong(sim: &mut Sim, seed: u64) {
    let counts = [
        sim.take::<BallStalled>().len(),
        sim.take::<BallCrushed>().len(),
        sim.take::<BallSqueezed>().len(),
    ];
    assert_eq!(counts, [0; 3], "seed {seed}");
}

#[test]
fn piles_and_hoppers_gain_no_energy_stay_in_their_room_and_rest() {
    for seed in 0..24 {
        let (hz, friction, is_hopper) =
            (RATES[seed as usize % 4], [0.0, 0.5][seed as usize / 4 % 2], seed >= 16);
        let (mut sim, mut dice) = (alone().gravity(GRAVITY).hz(hz), Dice::new(seed));
        let material = BounceMaterial::new(0.8).with_friction(friction);
        let bottom = if is_hopper { -400.0 } else { 0.0 };
        sim.spawn((Wall::from(Rect::new(-100.0, bottom, 100.0, 2000.0)).hollow(), material));
        for side in [-1.0, 1.0].into_iter().filter(|_| is_hopper) {
            sim.spawn((Wall::segment(vec2(100.0 * side, 0.0), vec2(35.0 * side, -90.0)), material));
            sim.spawn((Wall::segment(vec2(100.0 * side, -300.0), vec2(0.0, bottom)), material));
        }
        let balls = drop_mixed(&mut sim, &mut dice, 60);
        let mut least = head(&sim, &balls);
        // Step by step while they fall and settle.
        for _ in 0..(3.0 * hz) as usize {
            let now = head(sim.steps(1), &balls);
            // Mending may lift a ball, by less than the overlap that is allowed.
            assert!(now <= least + 0.3, "seed {seed}: from {least} to {now}");
            least = least.min(now);
        }
        assert!(head(sim.steps(9 * hz as usize), &balls) <= least + 0.3, "seed {seed}");
        for &ball in &balls {
            let (place, radius) = (sim.position(ball), sim.get::<Ball>(ball).radius);
            assert!(
                place.x.abs() + radius <= 100.01 && place.y - radius >= bottom - 0.01,
                "seed {seed}"
            );
            let (rests, velocity) = (sim.get::<BallState>(ball).is_at_rest(), sim.velocity(ball));
            // Nothing slows a loose ball on a smooth and level floor.
            let coasts =
                friction == 0.0 && !is_hopper && velocity.y == 0.0 && place.y - radius < 1e-3;
            assert!((rests && velocity == Vec2::ZERO) || coasts, "seed {seed}: {place} {velocity}");
        }
        assert!(overlap(&sim, &balls) <= 0.1, "seed {seed}");
        assert_nothing_went_wrong(&mut sim, seed);
    }
}

#[test]
fn heavy_balls_rest_on_a_bed_of_light_ones() {
    for (seed, hz) in (0..).zip(RATES) {
        let (mut sim, mut dice) = (alone().gravity(GRAVITY).hz(hz), Dice::new(seed));
        sim.spawn((
            Wall::rectangle(114.0, 800.0).hollow(),
            at(0.0, 400.0),
            BounceMaterial::new(0.5).with_friction(0.1),
        ));
        let mut spawn = |k: u8| {
            let ball = Ball::new(5.0).solid().with_mass(if k < 70 { 1.0 } else { 1000.0 });
            let place =
                11.0 * vec2(f32::from(k % 10) - 4.5, f32::from(k / 10) + 0.5) + dice.point(0.45);
            sim.spawn((ball, BounceMaterial::new(0.3), BallPosition(place)))
        };
        let balls: Vec<_> = (0..100).map(&mut spawn).collect();
        sim.steps(8 * hz as usize);
        assert!(balls.iter().all(|&ball| sim.velocity(ball) == Vec2::ZERO), "{hz}");
        assert!(overlap(&sim, &balls) <= 0.1, "{hz}");
        assert_nothing_went_wrong(&mut sim, seed);
    }
}

#[test]
fn pile_comes_to_rest_on_a_lift_that_goes_any_way() {
    for seed in 0..8 {
        let hz = RATES[seed as usize % 4];
        let (mut sim, mut dice) = (alone().gravity(GRAVITY).hz(hz), Dice::new(seed));
        let velocity = dice.direction() * dice.range(5.0, 60.0);
        let lift = sim.spawn((
            Wall::from(Rect::new(-100.0, 0.0, 100.0, 1000.0)).hollow(),
            BounceMaterial::new(0.8).with_friction(0.3),
            WallDrive::default().with_velocity(velocity),
        ));
        let balls = drop_mixed(&mut sim, &mut dice, 30);
        sim.steps(10 * hz as usize);
        for &ball in &balls {
            let place = sim.position(ball) - sim.get::<Transform>(lift).translation.truncate();
            let radius = sim.get::<Ball>(ball).radius;
            assert!(place.x.abs() + radius <= 100.01 && place.y >= radius - 0.01, "seed {seed}");
            assert!(
                sim.get::<BallState>(ball).is_at_rest(),
                "seed {seed}: {}",
                sim.velocity(ball) - velocity
            );
            assert_near(sim.velocity(ball), velocity, 0.5);
        }
        assert!(overlap(&sim, &balls) <= 0.1, "seed {seed}");
        assert_nothing_went_wrong(&mut sim, seed);
    }
}

#[test]
fn drum_keeps_its_balls_apart_crushes_none_and_leaves_them_at_rest() {
    for seed in 0..8 {
        let hz = RATES[seed as usize % 4];
        let (mut sim, mut dice) = (alone().gravity(GRAVITY).hz(hz), Dice::new(seed));
        let wall = if seed < 4 { Wall::rectangle(600.0, 600.0) } else { Wall::circle(330.0) };
        let drive = WallDrive::default().with_spin(dice.range(0.3, 2.0));
        let drum = sim.spawn((
            wall.hollow(),
            at(0.0, 270.0),
            BounceMaterial::new(0.8).with_friction(0.4),
            drive,
        ));
        let balls = drop_mixed(&mut sim, &mut dice, 24);
        for _ in 0..(5.0 * hz) as usize {
            assert!(overlap(sim.steps(1), &balls) < 1.0, "seed {seed}");
        }
        sim.edit::<WallDrive>(drum).spin = 0.0;
        sim.steps(10 * hz as usize);
        for &ball in &balls {
            assert!(sim.position(ball).distance(vec2(0.0, 270.0)) < 425.0, "seed {seed}");
            assert_eq!(sim.velocity(ball), Vec2::ZERO, "seed {seed}");
        }
        assert!(overlap(&sim, &balls) <= 0.1, "seed {seed}");
        assert_nothing_went_wrong(&mut sim, seed);
    }
}

#[test]
fn four_hundred_dead_balls_fall_into_a_box_with_no_stall_and_no_storm_of_impacts() {
    let (mut sim, mut dice) = (alone().gravity(GRAVITY), Dice::new(1));
    sim.spawn((Wall::rectangle(230.0, 800.0).hollow(), at(0.0, 400.0)));
    for k in 0..400_u16 {
        let place =
            11.0 * vec2(f32::from(k % 20) - 9.5, f32::from(k / 20) + 9.0) + dice.point(0.45);
        sim.spawn((Ball::new(5.0).solid(), DEAD, BallPosition(place)));
    }
    assert!(sim.steps(192).take::<Bounced>().len() < 10 * 400);
    assert_nothing_went_wrong(&mut sim, 1);
}

#[test]
fn ball_that_drops_on_a_resting_column_strikes_it_at_the_exact_time() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn(floor());
    let soft = (Ball::new(5.0).solid(), BounceMaterial::new(0.9));
    let top = [5.0, 15.0, 25.0].map(|y| sim.spawn((soft, at(0.0, y))))[2];
    let height = sim.steps(64).position(top).y;
    let dropped = sim.spawn((soft, at(0.0, height + 110.0)));
    let first = sim.steps(32).take::<Bounced>().into_iter().find(|it| it.other == dropped).unwrap();
    let fall = (200.0_f32 / 980.0).sqrt();
    assert_close(first.time as f32, 1.0 + fall, 1e-5);
    assert_near(first.other_velocities.unwrap()[1], (0.0, -980.0 * fall * 0.19 / 2.0), 0.01);
}

#[test]
fn press_crushes_each_ball_once_and_only_when_there_is_no_room() {
    for (speed, friction, restitution, hz) in [
        (3.0, 0.0, 0.2, 64.0),
        (60.0, 0.5, 0.5, 30.0),
        (300.0, 0.0, 0.0, 240.0),
        (40.0, 0.0, 1.0, 64.0),
    ] {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn((
            Wall::from(Rect::new(-10.0, 0.0, 10.0, 400.0)).hollow(),
            BounceMaterial::new(1.0).with_friction(friction),
        ));
        let drive = WallDrive::default().with_velocity(vec2(0.0, -speed));
        let press =
            sim.spawn((Wall::from(Rect::new(-50.0, 0.0, 50.0, 200.0)), at(0.0, 66.0), drive));
        let balls = [10.0, 30.0, 50.0].map(|y| {
            sim.spawn((Ball::new(10.0).solid(), BounceMaterial::new(restitution), at(0.0, y)))
        });
        sim.steps((60.0 * hz as f32 / speed) as usize);
        let crushes = sim.take::<BallCrushed>();
        let names: Vec<_> = crushes.iter().map(|it| (it.ball, it.wall)).collect();
        assert_eq!(names, [2, 1, 0].map(|rank| (balls[rank], press)), "{speed}");
        for (crush, gap) in crushes.iter().zip([6.0, 26.0, 46.0]) {
            assert_close(crush.time as f32, gap / speed, 0.04 + 1.0 / speed);
        }
        assert!(
            sim.take::<Bounced>().len() < 2000 && sim.take::<BallStalled>().is_empty(),
            "{speed}"
        );
    }
}

/// Three piles on shelves, which are shot at, robbed, nudged and let down, by the dice.
fn eventful_piles(seed: u64, denies_sleep: bool) -> Vec<(Vec2, Vec2)> {
    let (mut sim, mut dice) =
        (alone().gravity(GRAVITY).hz([64.0, 25.0][seed as usize % 2]), Dice::new(seed));
    let rough = BounceMaterial::new(0.5).with_friction(0.4);
    sim.spawn((Wall::rectangle(900.0, 900.0).hollow(), at(0.0, 300.0), rough));
    let mut balls = Vec::new();
    let soft = (Ball::new(8.0).solid(), BounceMaterial::new(0.4));
    let cups = [-200.0, 0.0, 200.0].map(|x| {
        balls.extend((0..12).map(|k| {
            sim.spawn((
                soft,
                BallPosition(
                    vec2(x + 18.0 * (k % 3 - 1) as f32, 30.0 + 18.0 * (k / 3) as f32)
                        + dice.point(0.9),
                ),
            ))
        }));
        let cup = Wall::polyline([
            vec2(-30.0, 90.0),
            vec2(-30.0, 10.0),
            Vec2::ZERO,
            vec2(30.0, 10.0),
            vec2(30.0, 90.0),
        ]);
        sim.spawn((cup, at(x, 0.0), rough))
    });
    sim.entity(cups[0]).insert(WallDrive::default());
    sim.entity(cups[1]).insert((Breakable::new(1), LeastImpact(900.0)));
    let mut seen = Vec::new();
    for round in 0..16 {
        for _ in 0..100 {
            if denies_sleep {
                // An edit that changes nothing.
                balls.iter().for_each(|&ball| sim.edit::<Ball>(ball).set_changed());
            }
            sim.steps(1);
        }
        seen.extend(balls.iter().map(|&ball| (sim.position(ball), sim.velocity(ball))));
        let chosen = dice.usize(..balls.len());
        match (round + seed) % 7 {
            0 => sim.entity(balls.swap_remove(chosen)).despawn(),
            1 => sim.edit::<BallVelocity>(balls[chosen]).0 = dice.point(300.0),
            2 => sim.edit::<WallDrive>(cups[0]).velocity.y = 0.0,
            3 => sim.edit::<Ball>(balls[chosen]).radius += 1.0,
            4 if round > 7 => {
                balls.push(sim.spawn((soft, at(5.0, -100.0), BallVelocity(vec2(0.0, 2000.0)))))
            }
            5 => _ = sim.entity(balls[chosen]).insert(TouchEvents),
            _ => {
                let above = sim.position(balls[chosen]).with_y(300.0);
                balls.push(sim.spawn((soft, BallPosition(above), BallVelocity(vec2(0.0, -500.0)))));
                sim.edit::<WallDrive>(cups[0]).velocity.y = 5.0;
            }
        }
    }
    seen
}

#[test]
fn sleep_changes_no_bit() {
    for seed in 0..10 {
        let slept = eventful_piles(seed, false);
        assert!(slept == eventful_piles(seed, true), "seed {seed}");
        assert!(
            slept.iter().filter(|(_, velocity)| *velocity == Vec2::ZERO).count() > slept.len() / 4
        );
    }
}
