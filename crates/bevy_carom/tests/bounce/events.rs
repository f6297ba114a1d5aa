use bevy::diagnostic::DiagnosticsStore;

use crate::prelude::*;

#[derive(Resource, Default)]
struct Told(Vec<(Entity, Bounced)>);

#[test]
fn impact_reaches_readers_observers_of_both_entities_and_the_diagnostics() {
    let mut sim = alone();
    sim.init_resource::<Told>();
    let wall = sim.spawn((floor(), BounceMaterial::new(0.5)));
    let ball = sim.ball(Ball::new(5.0), (0.0, 15.0), (30.0, -100.0));
    for entity in [ball, wall] {
        sim.entity(entity).observe(move |bounce: On<Bounced>, mut told: ResMut<Told>| {
            told.0.push((entity, *bounce))
        });
    }
    let [bounce] = sim.steps(7).take::<Bounced>()[..] else { panic!("not one impact") };
    assert_eq!((bounce.ball, bounce.other, bounce.normal), (ball, wall, Vec2::Y));
    assert_eq!(
        (bounce.velocity_before, bounce.velocity_after),
        (vec2(30.0, -100.0), vec2(30.0, 50.0))
    );
    assert_near(bounce.point, (3.0, 0.0), 1e-4);
    assert_close(bounce.time as f32, 0.1, 1e-6);
    let told: Vec<_> = sim
        .world()
        .resource::<Told>()
        .0
        .iter()
        .map(|(entity, told)| (*entity, told.entity, told.point))
        .collect();
    assert_eq!(told, [(ball, ball, bounce.point), (wall, wall, bounce.point)]);
    let value = |path| sim.world().resource::<DiagnosticsStore>().get(&path).unwrap().value();
    assert_eq!(value(WallBouncePlugin::IMPACTS), Some(1.0));
    assert!(value(WallBouncePlugin::STEP_TIME).is_some());
}

#[test]
fn events_come_in_time_order_and_ties_in_spawn_order() {
    let mut sim = alone().hz(1.0);
    let spare: Vec<_> = (0..3000).map(|_| sim.spawn(())).collect();
    spare.into_iter().for_each(|entity| sim.entity(entity).despawn());
    sim.spawn(floor());
    let balls: Vec<_> = (0..3000)
        .map(|k| sim.ball(Ball::new(5.0), (0.0, 50.0 - (k % 3) as f32), (0.0, -100.0)))
        .collect();
    let heard: Vec<_> = sim.steps(1).take::<Bounced>().iter().map(|bounce| bounce.ball).collect();
    assert_eq!(
        heard,
        [2, 1, 0]
            .into_iter()
            .flat_map(|first| balls.iter().copied().skip(first).step_by(3))
            .collect::<Vec<_>>()
    );
}

#[test]
fn sensor_reports_entry_and_exit_by_edge_or_centre_within_one_step() {
    for (wall, sensor, times) in [
        (Wall::circle(20.0), WallSensor::Edge, [0.075, 0.125]),
        (Wall::rectangle(40.0, 40.0), WallSensor::Center, [0.08, 0.12]),
        (Wall::segment(Vec2::Y, Vec2::NEG_Y), WallSensor::Center, [0.1, 0.1]),
    ] {
        let mut sim = alone().hz(1.0);
        let pocket = sim.spawn((wall, sensor));
        let ball = sim.ball(Ball::new(5.0), (-100.0, 0.0), (1000.0, 0.0));
        assert_eq!(sim.steps(1).position(ball), vec2(900.0, 0.0));
        let ([entered], [exited]) =
            (&sim.take::<SensorEntered>()[..], &sim.take::<SensorExited>()[..])
        else {
            panic!("{sensor:?}")
        };
        assert_eq!((entered.sensor, exited.ball), (pocket, ball));
        assert_near(vec2(entered.time as f32, exited.time as f32), times, 1e-5);
    }
}

#[test]
fn ball_put_down_in_a_sensor_enters_once_and_exits_when_either_moves_or_goes() {
    let mut sim = alone();
    let sensor = sim.spawn((Wall::circle(200.0), WallSensor::Edge));
    let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (0.0, 0.0));
    let counts = |sim: &mut Sim| {
        (sim.steps(5).take::<SensorEntered>().len(), sim.take::<SensorExited>().len())
    };
    assert_eq!(counts(&mut sim), (1, 0));
    assert_eq!(sim.get::<BallState>(ball).sensors().collect::<Vec<_>>(), [sensor]);
    sim.edit::<Transform>(ball).translation.x = 900.0;
    assert_eq!(counts(&mut sim), (0, 1));
    sim.edit::<Transform>(sensor).translation.x = 900.0;
    assert_eq!(counts(&mut sim), (1, 0));
    sim.entity(sensor).despawn();
    assert_eq!(counts(&mut sim), (0, 1));
}

#[test]
fn thousands_of_bullets_touch_moving_creeps_with_no_bounce() {
    for creeps_are_balls in [false, true] {
        let mut sim = alone();
        let pair = |k: i32| {
            let (x, y) = (400.0 * (k % 50) as f32, 400.0 * (k / 50) as f32);
            let creep = if creeps_are_balls {
                sim.ball(Ball::new(8.0).sensor(), (x, y), (0.0, 300.0))
            } else {
                sim.spawn((
                    Wall::circle(8.0),
                    WallSensor::Edge,
                    at(x, y),
                    WallDrive::default().with_velocity(vec2(0.0, 300.0)),
                ))
            };
            let bullet = if creeps_are_balls { Ball::new(2.0).solid() } else { Ball::new(2.0) };
            (sim.ball(bullet, (x - 110.0, y), (2000.0, 300.0)), creep)
        };
        let pairs: Vec<_> = (0..2000).map(pair).collect();
        let mut touches = sim.steps(5).take::<SensorEntered>();
        touches.iter().for_each(|touch| assert_close(touch.time as f32, 0.05, 1e-5));
        touches.sort_by_key(|touch| *sim.get::<SpawnOrder>(touch.ball));
        assert_eq!(
            touches.iter().map(|touch| (touch.ball, touch.sensor)).collect::<Vec<_>>(),
            pairs
        );
        assert_eq!((sim.take::<SensorExited>().len(), sim.take::<Bounced>().len()), (2000, 0));
    }
}

#[test]
fn events_of_one_instant_come_cause_first_in_any_order_of_spawning() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1], [1, 0, 2]] {
        let mut sim = alone();
        let cushion = sim.spawn(floor());
        let mut balls = [cushion; 3];
        for rank in order {
            let (height, speed) = [(40.0, -100.0), (15.0, 0.0), (5.0, 0.0)][rank];
            balls[rank] = sim.ball(Ball::new(5.0).solid(), (0.0, height), (0.0, speed));
        }
        let [cue, first, second] = balls;
        let sorted = |mut pair: [Entity; 2]| {
            pair.sort();
            pair
        };
        let heard: Vec<_> =
            sim.steps(16).take::<Bounced>().iter().map(|it| sorted([it.ball, it.other])).collect();
        // The blow runs down the row, and back.
        let wanted =
            [[cue, first], [first, second], [second, cushion], [first, second], [cue, first]];
        assert_eq!(heard, wanted.map(sorted));
    }
}
