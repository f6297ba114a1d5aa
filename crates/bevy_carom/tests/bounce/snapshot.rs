//! A snapshot, against the world that it was taken of.

use crate::prelude::*;
use crate::properties::{furnish, random_ball};

fn take(sim: &mut Sim) -> Snapshot {
    sim.ask(|preview: PathPreview| preview.snapshot())
}

#[test]
fn snapshot_that_is_edited_as_the_game_is_stays_the_flight_bit_for_bit() {
    for seed in 0..24 {
        let (mut dice, hz) = (Dice::new(seed), [64, 60, 9][seed as usize % 3]);
        let mut sim = alone().gravity(GRAVITY * dice.usize(..2) as f32).hz(hz as f64);
        let walls = furnish(&mut sim, &mut dice, Vec2::ZERO, 1.0);
        sim.entity(walls[1]).insert(MovingWall::default());
        sim.entity(walls[2]).insert(WallSensor::Edge);
        walls[3..7].iter().for_each(|&wall| _ = sim.entity(wall).insert(Breakable::new(5)));
        let mut balls: Vec<_> = (0..12)
            .map(|rank| random_ball(&mut sim, &mut dice, Vec2::ZERO, 1.0, rank % 3 > 0))
            .map(|ball| (ball, ball))
            .collect();
        sim.steps(3).take::<Bounced>();
        let mut snapshot = take(&mut sim);
        for _ in 0..10 {
            let (rank, point) = (dice.usize(..balls.len()), dice.point(120.0));
            let (real, copy) = balls[rank];
            match dice.usize(..6) {
                0 => {
                    let ball = Ball::new(6.0).solid();
                    balls.push((
                        sim.ball(ball, point.into(), (90.0, 0.0)),
                        snapshot.add_ball(ball, point, vec2(90.0, 0.0)).unwrap(),
                    ));
                }
                1 => {
                    sim.entity(balls.remove(rank).0).despawn();
                    snapshot.remove_ball(copy).unwrap();
                }
                2 => {
                    sim.edit::<BallPosition>(real).0 = point;
                    snapshot.set_position(copy, point).unwrap();
                }
                3 => {
                    sim.edit::<BallVelocity>(real).0 = 4.0 * point;
                    snapshot.set_velocity(copy, 4.0 * point).unwrap();
                }
                4 => {
                    let drive = WallDrive::default()
                        .with_place(point, 60.0)
                        .with_spin(dice.range(-2.0, 2.0));
                    sim.entity(walls[1]).insert(drive);
                    snapshot.set_drive(walls[1], drive).unwrap();
                }
                _ => snapshot = snapshot.clone(),
            }
            let steps = dice.usize(1..hz / 2);
            let run = snapshot.run_for(steps as f32 / hz as f32).unwrap();
            let facts = |bounce: Bounced| (bounce.point, bounce.velocity_after);
            assert!(
                run.impacts.iter().copied().map(facts).eq(sim
                    .steps(steps)
                    .take::<Bounced>()
                    .into_iter()
                    .map(facts)),
                "seed {seed}"
            );
            let real = balls.iter().map(|&(ball, _)| {
                (sim.position(ball), sim.velocity(ball), sim.get::<BallState>(ball).is_at_rest())
            });
            assert!(
                snapshot
                    .balls()
                    .map(|ball| (ball.position, ball.velocity, ball.is_at_rest))
                    .eq(real),
                "seed {seed}"
            );
            assert_eq!(snapshot.transform(walls[1]).as_ref(), Ok(sim.get::<Transform>(walls[1])));
        }
    }
}

#[test]
fn player_on_another_thread_plans_two_shots_while_the_game_changes() {
    let mut sim = alone();
    let brick = sim.spawn((Wall::rectangle(10.0, 50.0), at(60.0, 0.0), Breakable::new(1), DEAD));
    let ball = sim.ball(Ball::new(5.0).with_drag(100.0), (0.0, 0.0), (0.0, 0.0));
    let mut table = take(&mut sim);
    sim.entity(brick).despawn();
    sim.spawn((Wall::circle(20.0), at(150.0, 0.0)));
    sim.steps(1);
    let plan = move || {
        let mut shoot = || {
            table.set_velocity(ball, vec2(200.0, 0.0)).unwrap();
            assert_eq!(table.run_until_rest(9.0).unwrap().end, SnapshotEnd::Rest);
            table.ball(ball).unwrap().position.x
        };
        (vec2(shoot(), shoot()), table.hits_taken(brick))
    };
    let (ends, hits) = std::thread::spawn(plan).join().unwrap();
    // The brick stops it, and breaks. It then rolls v² / 2a.
    assert_near(ends, (50.0, 250.0), 1e-3);
    assert_eq!(hits, 1);
}

#[test]
fn run_ends_with_the_step_of_the_chosen_event_and_gives_paths_if_asked() {
    let mut sim = alone().hz(10.0);
    let wall = sim.spawn(floor());
    let goal = sim.spawn((floor(), at(0.0, 100.0), WallSensor::Edge));
    let ball = sim.ball(Ball::new(5.0), (0.0, 50.0), (20.0, -100.0));
    let mut snapshot = take(&mut sim);
    assert_eq!(
        snapshot.clone().run_until_rest(1.0).map(|run| (run.end, run.paths)),
        Ok((SnapshotEnd::Time, vec![]))
    );
    snapshot.set_tracing(true);
    let run =
        snapshot.run_until(60.0, |event| matches!(event, SnapshotEvent::SensorEntered(_))).unwrap();
    let SnapshotEnd::Event(SnapshotEvent::SensorEntered(entry)) = run.end else {
        panic!("{run:?}")
    };
    let bounce = run.impacts[0];
    assert_eq!((bounce.other, entry.sensor), (wall, goal));
    assert_near(vec2(entry.time as f32, snapshot.time() as f32), (1.35, 1.4), 1e-5);
    assert_near(*run.path(ball).unwrap().until(bounce.time).last().unwrap(), (9.0, 5.0), 1e-4);
}

#[test]
fn ball_waits_for_a_windmill_and_an_endless_run_ends() {
    let mut sim = alone();
    sim.spawn((Wall::segment(Vec2::ZERO, Vec2::X * 100.0), WallDrive::default().with_spin(0.5)));
    sim.ball(Ball::new(5.0), (0.0, 50.0), (0.0, 0.0));
    let mut snapshot = take(&mut sim);
    let run = snapshot.run_until(9.0, |_| true).unwrap();
    assert_close(run.impacts[0].time as f32, ops::acos(0.1) / 0.5, 1e-4);
    assert_eq!(snapshot.run_for(1e9).unwrap().end, SnapshotEnd::Limit);
}

#[test]
fn bad_value_is_an_error_and_changes_nothing() {
    let mut sim = alone();
    let (still, mover) = (sim.spawn(floor()), sim.spawn((floor(), MovingWall::default())));
    let ball = sim.ball(Ball::new(5.0), (0.0, 50.0), (7.0, -100.0));
    let (mut snapshot, mut untouched) = (take(&mut sim), take(&mut sim));
    let results = [
        snapshot.set_position(ball, Vec2::NAN),
        snapshot.set_velocity(ball, Vec2::splat(1e30)),
        snapshot.set_velocity(still, Vec2::X),
        snapshot.remove_ball(still),
        snapshot.set_material(ball, BounceMaterial::new(-1.0)),
        snapshot.add_ball(Ball::new(1.0).with_mass(0.0), Vec2::ZERO, Vec2::ZERO).map(drop),
        snapshot.add_ball(Ball::new(1.0), Vec2::INFINITY, Vec2::ZERO).map(drop),
        snapshot.set_drive(still, WallDrive::default()),
        snapshot.set_drive(mover, WallDrive::default().with_spin(f32::NAN)),
        snapshot.set_transform(mover, Transform::from_scale(Vec3::ZERO)),
        snapshot.run_for(-1.0).map(drop),
    ];
    use Fault::*;
    let wanted = [
        NotFinite("position"),
        TooLarge("velocity"),
        Missing("Ball"),
        Missing("Ball"),
        Negative("restitution"),
        Zero("mass"),
        NotFinite("position"),
        Missing("MovingWall"),
        NotFinite("spin"),
        Zero("scale"),
        Negative("duration"),
    ];
    assert_eq!(results, wanted.map(Err));
    assert_eq!(snapshot.run_for(1.0), untouched.run_for(1.0));
    assert!(snapshot.balls().eq(untouched.balls()));
}
