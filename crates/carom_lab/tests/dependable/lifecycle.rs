//! Entities that go, hide or come from scenes, and plugins in unusual apps.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;

use crate::prelude::*;
use crate::saves::{extract, load, save};

#[test]
fn every_entry_gets_one_exit_whichever_of_the_two_goes_and_however() {
    for case in 0..16 {
        let [is_a_ball, is_first, sensor_goes, hides] = [1, 2, 4, 8].map(|bit| case & bit != 0);
        let mut sim = Sim::new();
        let early = is_first.then(|| sim.spawn(Ball::new(2.0).solid()));
        let sensor = if is_a_ball {
            sim.spawn(Ball::new(30.0).sensor())
        } else {
            sim.spawn((Wall::circle(30.0), WallSensor::Edge))
        };
        let ball = early.unwrap_or_else(|| sim.spawn(Ball::new(2.0).solid()));
        let entered: Vec<_> =
            sim.steps(2).take::<SensorEntered>().iter().map(|it| [it.ball, it.sensor]).collect();
        let mut gone = sim.entity(if sensor_goes { sensor } else { ball });
        if hides {
            _ = gone.insert(Disabled)
        } else {
            gone.despawn()
        }
        let exited: Vec<_> =
            sim.steps(3).take::<SensorExited>().iter().map(|it| [it.ball, it.sensor]).collect();
        assert_eq!((entered, exited), (vec![[ball, sensor]], vec![[ball, sensor]]), "case {case}");
    }
}

#[test]
fn exit_from_a_sensor_ball_names_the_two_as_its_entry_did() {
    let (solid, sensor) = (Ball::new(5.0).solid(), Ball::new(5.0).sensor());
    let changes: [fn(EntityWorldMut); 7] = [
        |ball| ball.despawn(),
        |mut ball| _ = ball.insert(Disabled),
        |mut ball| _ = ball.insert(Projectile::default().with_lifetime(0.1)),
        |mut ball| _ = ball.insert(at(0.0, 500.0)),
        |mut ball| _ = ball.insert(Ball::new(5.0)),
        |mut ball| _ = ball.insert((Ball::new(5.0).sensor(), BallVelocity(vec2(0.0, 99.0)))),
        |mut ball| _ = ball.insert((Ball::new(5.0).solid(), BallVelocity(vec2(0.0, 99.0)))),
    ];
    // Each comes with the rank of the sensor. Of two sensors, that is the later.
    for (kinds, host) in [([sensor, solid], 0), ([solid, sensor], 1), ([sensor, sensor], 1)] {
        for (rank, change) in changes.into_iter().enumerate() {
            for changed in [0, 1] {
                let mut sim = Sim::new();
                let balls = [0, 1].map(|it| sim.spawn((kinds[it], at(3.0 * it as f32, 0.0))));
                let entered = sim.steps(2).take::<SensorEntered>();
                change(sim.entity(balls[changed]));
                let exited = sim.seconds(1.0).take::<SensorExited>();
                let wanted = [[balls[1 - host], balls[host]]];
                let case = format!("{:?}, change {rank} to {changed}", kinds.map(|it| it.kind));
                assert_eq!(
                    Vec::from_iter(entered.iter().map(|it| [it.ball, it.sensor])),
                    wanted,
                    "{case}"
                );
                assert_eq!(
                    Vec::from_iter(exited.iter().map(|it| [it.ball, it.sensor])),
                    wanted,
                    "{case}"
                );
            }
        }
    }
}

#[test]
fn touch_ends_once_when_either_ball_becomes_a_ghost() {
    for (ghost, watcher) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let (mut sim, solid) = (Sim::new(), Ball::new(5.0).solid());
        let balls = [-5.0, 5.0].map(|x| sim.spawn((solid, at(x, 0.0))));
        sim.entity(balls[watcher]).insert(TouchEvents);
        assert_eq!(sim.steps(8).take::<TouchBegan>().len(), 1);
        sim.entity(balls[ghost]).insert((Ball::new(5.0), BallVelocity(vec2(0.0, 640.0))));
        assert_eq!(sim.steps(8).take::<TouchEnded>().len(), 1);
        assert_eq!(balls.map(|ball| sim.get::<BallState>(ball).touches().count()), [0, 0]);
        sim.entity(balls[ghost]).insert(solid);
        assert_eq!(sim.steps(8).take::<TouchEnded>(), []);
    }
}

#[test]
fn wall_breaks_once_when_the_game_takes_its_last_hit() {
    for breakable in [Breakable::new(3), Breakable::new(3).kept()] {
        let mut sim = Sim::new();
        let wall = sim.spawn((Wall::circle(10.0), breakable, at(50.0, 0.0)));
        sim.steps(1).edit::<Breakable>(wall).hits = 0;
        assert_eq!(
            sim.steps(3).take::<WallBroken>().iter().map(|it| it.wall).collect::<Vec<_>>(),
            [wall]
        );
        assert_eq!(sim.world().get_entity(wall).is_err(), breakable.despawns);
        assert_eq!(distance_from(&mut sim, (0.0, 0.0), Vec2::X), None);
    }
}

#[test]
fn hitbox_on_a_ball_is_seen_where_the_ball_is() {
    let mut sim = Sim::new();
    let ball = sim.ball(Ball::new(1.0), (100.0, 0.0), (640.0, 0.0));
    sim.spawn((Wall::rectangle(8.0, 8.0).hitbox(), ChildOf(ball)));
    let eye = sim.spawn(BoxRay::new(Dir2::X, 900.0));
    assert_close(
        sim.steps(3).get::<BoxRayHits>(eye).first().unwrap().distance,
        100.0 + 30.0 - 4.0,
        1e-3,
    );
}

#[test]
fn scene_under_a_root_keeps_its_ball_in_its_room() {
    let mut sim = Sim::new();
    sim.spawn(Wall::rectangle(100.0, 100.0).hollow());
    sim.ball(Ball::new(5.0), (0.0, 0.0), (64.0, 0.0));
    let (mut loaded, _, entities) = load(Sim::new(), &save(sim.steps(10)));
    let root = loaded.spawn(at(1000.0, 0.0));
    entities.values().for_each(|&entity| _ = loaded.entity(entity).insert(ChildOf(root)));
    let found = loaded.steps(54).ask(|ball: Query<&BallPosition>| ball.single().unwrap().0);
    // It flies 64, and turns at 45.
    assert_near(found, (1026.0, 0.0), 1e-3);
}

#[test]
fn scenes_count_as_spawned_when_they_come_and_in_their_saved_order() {
    let mut source = Sim::new();
    let mut saved = [(); 3].map(|()| source.spawn(at(0.0, 0.0)));
    saved.reverse();
    saved.iter().for_each(|&wall| _ = source.entity(wall).insert(Wall::circle(9.0)));
    let (scene, mut sim) = (extract(source.steps(1)), Sim::new());
    let mut wanted = vec![sim.spawn(Wall::circle(9.0))];
    for _ in 0..2 {
        let mut names = EntityHashMap::default();
        scene.write_to_world(sim.world_mut(), &mut names).unwrap();
        wanted.extend(saved.map(|wall| names[&wall]));
    }
    wanted.push(sim.spawn(Wall::circle(9.0)));
    assert_eq!(sim.steps(1).ask(|walls: WallQuery| walls.at_point(Vec2::ZERO, default())), wanted);
}

#[test]
fn drive_moves_once_a_step_with_plugins_in_different_schedules() {
    let mut sim = Sim::with((
        WallBouncePlugin::default(),
        BoxRaycastPlugin::new(FixedLast),
        TargetLeadPlugin::new(FixedUpdate),
    ));
    let wall = sim.spawn((Wall::circle(5.0), WallDrive::default().with_velocity(vec2(64.0, 0.0))));
    assert_close(sim.steps(10).get::<Transform>(wall).translation.x, 10.0, 1e-4);
}

#[test]
fn debug_plugin_with_no_gizmos_lets_the_game_run() {
    let mut sim = Sim::with((CaromPlugins::default(), CaromDebugPlugin::default()));
    let ball = sim.ball(Ball::new(1.0), (0.0, 0.0), (64.0, 0.0));
    assert_near(sim.steps(5).position(ball), (5.0, 0.0), 1e-4);
}
