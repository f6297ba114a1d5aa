//! Piles that are large enough to flow.

use crate::piles::overlap;
use crate::prelude::*;

/// 300 balls of radius 5, apart, in rows of 20 from y = 6 up.
fn pour(sim: &mut Sim, seed: u64, material: BounceMaterial, heavier: f32) -> Vec<Entity> {
    let mut dice = Dice::new(seed);
    let spawn = |k: u16| {
        let place =
            11.0 * vec2(f32::from(k % 20) - 9.5, f32::from(k / 20) + 0.6) + dice.point(0.45);
        let ball = Ball::new(5.0).solid().with_mass([1.0, heavier][usize::from(k % 2)]);
        sim.spawn((ball, material, BallPosition(place)))
    };
    (0..300).map(spawn).collect()
}

fn bin() -> (Wall, BounceMaterial) {
    (Wall::from(Rect::new(-115.0, 0.0, 115.0, 400.0)).hollow(), BounceMaterial::new(0.5))
}

#[test]
fn heap_keeps_its_balls_apart_gains_no_energy_and_rests() {
    for (seed, (hz, friction, heavier)) in (0..).zip([
        (64.0, 0.0, 1.0),
        (30.0, 0.4, 10.0),
        (240.0, 0.2, 1.0),
        (64.0, 0.3, 100.0),
        (64.0, 0.0, 60.0),
    ]) {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn(bin());
        let balls = pour(&mut sim, seed, BounceMaterial::new(0.5).with_friction(friction), heavier);
        let mut least = f64::INFINITY;
        for _ in 0..(2.0 * hz) as usize {
            let now = crate::piles::head(sim.steps(1), &balls);
            least = least.min(now);
            assert!(now <= least + 0.3 && overlap(&sim, &balls) <= 0.1, "seed {seed}");
        }
        let mut ahead = sim.ask(|preview: PathPreview| preview.snapshot());
        assert_eq!(ahead.run_until_rest(60.0).unwrap().end, SnapshotEnd::Rest, "seed {seed}");
        let at_rest: Vec<_> = ahead.balls().collect();
        assert!(ahead.run_for(1.0).unwrap().events.is_empty() && ahead.balls().eq(at_rest));
    }
}

#[test]
fn drum_keeps_hundreds_of_balls_apart_at_every_step() {
    for (seed, wall) in (0..).zip([Wall::rectangle(300.0, 300.0), Wall::circle(170.0)]) {
        let mut sim = alone().gravity(GRAVITY);
        let material = BounceMaterial::new(0.5).with_friction(0.4 * seed as f32);
        sim.spawn((wall.hollow(), at(0.0, 100.0), material, WallDrive::default().with_spin(1.0)));
        let balls = pour(&mut sim, seed, material, 1.0);
        for step in 0..256 {
            assert!(overlap(sim.steps(1), &balls) <= 0.1, "seed {seed}, step {step}");
        }
        assert!(balls.iter().all(|&ball| sim.position(ball).distance(Vec2::Y * 100.0) < 208.0));
        assert!(sim.take::<BallCrushed>().is_empty() && sim.take::<BallStalled>().is_empty());
    }
}

#[test]
fn balls_that_pour_through_pegs_in_small_streams_keep_apart_at_every_step() {
    let mut sim = alone().gravity(GRAVITY);
    let soft = BounceMaterial::new(0.5);
    sim.spawn((Wall::from(Rect::new(-115.0, -500.0, 115.0, 400.0)).hollow(), soft));
    for (column, row) in (0..30_u8).map(|peg| (f32::from(peg % 5), f32::from(peg / 5))) {
        let place = at(40.0 * column + 20.0 * (row % 2.0) - 90.0, -40.0 - 25.0 * row);
        sim.spawn((Wall::circle(3.0), soft, place));
    }
    let balls = pour(&mut sim, 1, soft, 1.0);
    for step in 0..128 {
        assert!(overlap(sim.steps(1), &balls) <= 0.1, "step {step}");
    }
}

#[test]
fn clump_in_space_keeps_its_momentum() {
    let mut sim = alone();
    let balls = pour(&mut sim, 1, BounceMaterial::new(0.2).with_friction(0.3), 3.0);
    for &ball in &balls {
        sim.edit::<BallVelocity>(ball).0 = vec2(20.0, 80.0) - sim.position(ball);
    }
    let momentum = |sim: &Sim| -> Vec2 {
        balls.iter().map(|&ball| sim.velocity(ball) * sim.get::<Ball>(ball).mass / 600.0).sum()
    };
    let before = momentum(&sim);
    assert_near(momentum(sim.steps(64)), before, 1e-3);
}

#[test]
fn sensor_counts_each_ball_of_a_flow_in_and_out() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn(Wall::polyline([vec2(-130.0, 200.0), vec2(-130.0, 0.0), vec2(-25.0, -120.0)]));
    sim.spawn(Wall::polyline([vec2(130.0, 200.0), vec2(130.0, 0.0), vec2(25.0, -120.0)]));
    sim.spawn((Wall::rectangle(400.0, 20.0), at(0.0, -60.0), WallSensor::Center));
    let balls = pour(&mut sim, 2, DEAD, 1.0);
    let (entries, exits) = (sim.seconds(5.0).take::<SensorEntered>(), sim.take::<SensorExited>());
    for ball in balls {
        let count = entries.iter().filter(|entry| entry.ball == ball).count();
        assert!(count > 0 && count == exits.iter().filter(|exit| exit.ball == ball).count());
    }
}

#[test]
fn press_on_a_large_pile_leaves_every_ball_in_its_bin() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn(bin());
    let balls = pour(&mut sim, 3, DEAD, 1.0);
    let drive = WallDrive::default().with_velocity(Vec2::Y * -100.0);
    sim.spawn((Wall::rectangle(400.0, 300.0), at(0.0, 340.0), drive));
    assert!(!sim.seconds(1.0).take::<BallCrushed>().is_empty());
    for ball in balls {
        assert!(sim.position(ball).x.abs() < 110.1 && sim.position(ball).y > 4.9);
    }
}

#[test]
fn thin_floor_that_starts_at_speed_within_a_step_passes_no_ball_of_a_flow() {
    for delay in [0.001, 0.006, 0.0125] {
        let mut sim = alone().gravity(GRAVITY);
        let tray = Wall::polyline([
            vec2(-115.0, 900.0),
            vec2(-115.0, 0.0),
            vec2(115.0, 0.0),
            vec2(115.0, 900.0),
        ]);
        let tray = sim.spawn((tray, DEAD, WallDrive::default()));
        let balls = pour(&mut sim, 5, DEAD, 1.0);
        let rise = WallDrive::default().with_velocity(Vec2::Y * 1500.0).with_delay(delay);
        *sim.steps(30).edit::<WallDrive>(tray) = rise;
        let floor = sim.steps(8).get::<Transform>(tray).translation.y;
        assert!(balls.iter().all(|&ball| sim.position(ball).y > floor), "{delay}");
    }
}

#[test]
fn sleep_of_a_flow_changes_no_bit() {
    let ends = [false, true].map(|denies_sleep| {
        let mut sim = alone().gravity(GRAVITY);
        sim.spawn(bin());
        let (rough, mut seen) = (BounceMaterial::new(0.3).with_friction(0.4), Vec::new());
        let mut balls = pour(&mut sim, 4, rough, 1.0);
        for (x, restitution, speed) in [(3.0, 0.3, 200.0), (-40.0, 1.0, 4000.0), (70.0, 0.0, 0.0)] {
            for _ in 0..200 {
                for &ball in balls.iter().filter(|_| denies_sleep) {
                    sim.edit::<Ball>(ball).set_changed();
                }
                sim.steps(1);
            }
            seen.extend(balls.iter().map(|&ball| (sim.position(ball), sim.velocity(ball))));
            let material = BounceMaterial::new(restitution).with_friction(0.4);
            let start = (at(x, 250.0), BallVelocity(Vec2::Y * -speed));
            balls.push(sim.spawn((Ball::new(5.0).solid(), material, start)));
        }
        seen
    });
    assert!(ends[0] == ends[1] && ends[0][..300].iter().all(|it| it.1 == Vec2::ZERO));
}
