use core::time::Duration;

use bevy::time::TimeUpdateStrategy;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, SyncTestMismatch};

use crate::prelude::*;

type Config = GgrsConfig<u8>;

#[derive(Resource, Default)]
struct Mismatches(u32);

/// What a game of its own rules has counted.
#[derive(Resource, Clone, Copy, Debug, Default, Hash)]
struct Tally {
    step: u32,
    score: u32,
    seen: u64,
}

/// Runs each frame again five times.
pub fn sync_test<M>(carom: impl bevy::app::Plugins<M>) -> App {
    let session =
        SessionBuilder::<Config>::new().with_num_players(1).unwrap().with_check_distance(5);
    let session =
        session.add_player(PlayerType::Local, 0).unwrap().start_synctest_session().unwrap();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GgrsPlugin::<Config>::default()))
        .add_plugins(carom)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
        .insert_resource(Session::SyncTest(session))
        .init_resource::<Mismatches>()
        .init_resource::<Tally>()
        .add_systems(ReadInputs, |mut commands: Commands| {
            commands.insert_resource(LocalInputs::<Config>([(0, 0)].into_iter().collect()))
        })
        .add_observer(|_: On<SyncTestMismatch>, mut count: ResMut<Mismatches>| count.0 += 1)
        .rollback_resource_with_copy::<Tally>()
        .checksum_resource_with_hash::<Tally>()
        .checksum_component::<BallPosition>(|position| busy::hash_of(busy::bits(position.0)))
        .checksum_component::<BallVelocity>(|velocity| busy::hash_of(busy::bits(velocity.0)))
        .checksum_component::<LeadSolution>(|solution| {
            busy::hash_of(solution.aim().map(|aim| busy::bits(aim.velocity)))
        });
    app
}

pub fn mismatches(app: &mut App, frames: u32) -> u32 {
    (0..frames).for_each(|_| app.update());
    app.world().resource::<Mismatches>().0
}

#[test]
fn busy_game_has_no_mismatch_and_ends_as_a_run_with_no_rollback() {
    let mut app = sync_test(CaromGgrsPlugin::default());
    app.require_rollback::<Tag>()
        .rollback_component_with_copy::<Tag>()
        .rollback_resource_with_copy::<Progress>()
        .checksum_resource_with_hash::<Progress>();
    busy::add_rules(&mut app, GgrsSchedule);
    busy::build(app.world_mut(), 20, |_| {});
    assert_eq!(mismatches(&mut app, 700), 0);
    let progress = *app.world().resource::<Progress>();
    assert!(progress.step > 600 && progress.broken > 5 && progress.fired > 5, "{progress:?}");
    assert_eq!(
        busy::hash_world(app.world_mut()),
        busy::hash_world(busy_game(20).steps(progress.step as usize).world_mut())
    );
}

#[test]
fn joints_have_no_mismatch_and_end_as_a_run_with_no_rollback() {
    let mut app = sync_test(CaromGgrsPlugin::default());
    app.require_rollback::<Tag>()
        .rollback_component_with_copy::<Tag>()
        .rollback_resource_with_copy::<Progress>();
    busy::add_rules(&mut app, GgrsSchedule);
    busy::build_joints(app.world_mut());
    assert_eq!(mismatches(&mut app, 200), 0);
    let steps = app.world().resource::<Progress>().step as usize;
    assert!(steps > 150);
    assert_eq!(
        busy::hash_world(app.world_mut()),
        busy::hash_world(game_of_joints().steps(steps).world_mut())
    );
}

#[test]
fn scoring_bricks_dug_ground_watched_targets_and_previews_stay_in_step() {
    #[derive(Component)]
    struct Looks;
    let mut app = sync_test(CaromGgrsPlugin::default());
    let world = app.world_mut();
    world.spawn(Wall::rectangle(900.0, 900.0).hollow());
    for x in [-150.0, -50.0, 50.0, 150.0] {
        let score = |broken: On<WallBroken>, looks: Query<&Looks>, mut tally: ResMut<Tally>| {
            tally.score += 10 * u32::from(looks.contains(broken.wall));
        };
        world
            .spawn((Wall::rectangle(40.0, 10.0), Breakable::new(1), Looks, at(x, 250.0 + x)))
            .observe(score);
        world.spawn((
            Ball::new(4.0).solid(),
            BallVelocity(vec2(0.0, 300.0)),
            Projectile::default().with_bounces(9),
            at(x, 0.0),
        ));
    }
    let tiles = (-20..20).flat_map(|x| (-20..-5).map(move |y| ivec2(x, y)));
    world.spawn(Ground::from_tiles(tiles, Vec2::splat(10.0)).unwrap());
    let coil = FlipperCoil::new(0.0, 1.0);
    world.spawn((
        Wall::capsule(Vec2::ZERO, vec2(90.0, 0.0), 5.0),
        coil,
        coil.drive(true),
        at(90.0, 30.0),
    ));
    world.spawn((Targetable::default(), at(0.0, 400.0)));
    world.spawn((
        TargetLead::unaimed(700.0),
        TargetPicker::default(),
        Turret::new(2.0),
        at(-400.0, 0.0),
    ));

    let play = |mut tally: ResMut<Tally>,
                mut ground: Single<&mut Ground>,
                mut target: Single<&mut Transform, With<Targetable>>| {
        tally.step += 1;
        target.translation.x += 1.0;
        if tally.step.is_multiple_of(20) {
            let place =
                vec2((tally.step / 20 % 4) as f32 * 100.0 - 148.0, -50.0 - tally.step as f32 / 9.0);
            ground.cut(Wall::circle(25.0), place).unwrap();
        }
    };
    let look = |ahead: PathPreview, mut tally: ResMut<Tally>| {
        let path = ahead
            .predict(Preview::imagined(Ball::new(2.0), Vec2::ZERO, vec2(90.0, -300.0)), 0.5)
            .unwrap();
        tally.seen = busy::hash_of(
            path.paths[0].lines().flatten().copied().map(busy::bits).collect::<Vec<_>>(),
        );
    };
    app.add_systems(
        GgrsSchedule,
        (play.before(CaromSystems::Step), look.after(CaromSystems::Step)),
    );
    assert_eq!(mismatches(&mut app, 400), 0);
    assert_eq!(app.world().resource::<Tally>().score, 40);
}

#[test]
fn sync_test_fails_if_a_falling_ball_is_not_rolled_back() {
    let mut app = sync_test(CaromPlugins::new(GgrsSchedule));
    app.insert_resource(BounceSettings::default().with_gravity(GRAVITY));
    app.world_mut().spawn((Ball::new(10.0), Rollback));
    assert!(mismatches(&mut app, 200) > 0);
}

#[test]
fn walls_that_are_built_moved_or_collected_in_play_are_rolled_back() {
    #[derive(Component)]
    struct Door;
    let mut app = sync_test(CaromGgrsPlugin::default());
    let world = app.world_mut();
    let room = world.spawn(Wall::rectangle(900.0, 900.0).hollow()).id();
    let hinge = world.spawn(at(0.0, 0.0)).id();
    world.spawn((Door, Wall::rectangle(4.0, 90.0), at(-200.0, 0.0), ChildOf(hinge)));
    world.spawn((Wall::circle(5.0), WallSensor::Edge, at(50.0, 0.0))).observe(
        |coin: On<SensorEntered>, mut tally: ResMut<Tally>, mut commands: Commands| {
            tally.score += 100;
            commands.entity(coin.sensor).despawn_rollback();
        },
    );
    let ball = world.spawn((Ball::new(4.0), BallVelocity(vec2(120.0, 0.0)))).id();
    let play = |mut tally: ResMut<Tally>,
                mut door: Single<&mut Transform, With<Door>>,
                mut commands: Commands| {
        tally.step += 1;
        match tally.step {
            20 => _ = commands.spawn((Wall::rectangle(2.0, 90.0), at(105.0, 0.0))),
            // It jumps over the ball, and later slides at it at 60.
            98 => door.translation.x = -20.0,
            130.. => door.translation.x += 1.0,
            _ => {}
        }
        door.translation.x = door.translation.x.min(50.0);
    };
    let count = move |mut bounces: MessageReader<Bounced>, mut tally: ResMut<Tally>| {
        tally.score += bounces.read().filter(|it| it.other != room).count().min(1) as u32;
    };
    app.add_systems(
        GgrsSchedule,
        (play.before(CaromSystems::Step), count.after(CaromSystems::Step)),
    );
    let lines = logged(|| assert_eq!(mismatches(&mut app, 125), 0));
    assert_eq!((app.world().resource::<Tally>().score, lines), (102, vec![]));
    assert_eq!(mismatches(&mut app, 120), 0);
    let world = app.world_mut();
    assert_eq!(world.query::<&Wall>().iter(world).count(), 3);
    // The door meets it once, and adds twice its own speed.
    assert!((world.get::<BallVelocity>(ball).unwrap().length() - 240.0).abs() < 0.01);
}

#[test]
fn eased_ball_moves_evenly_in_frames_that_are_faster_than_the_steps() {
    let mut app = sync_test(CaromGgrsPlugin::default());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 120.0)));
    let flight = (Ball::new(1.0), BallVelocity(vec2(120.0, 0.0)), SmoothMotion::default());
    let ball = app.world_mut().spawn(flight).id();
    let mut next = |frames: u32| {
        assert_eq!(mismatches(&mut app, frames), 0);
        app.world().get::<Transform>(ball).unwrap().translation.x
    };
    let start = next(20);
    (1..40_u8).for_each(|frame| assert_close(next(1), start + f32::from(frame), 0.01));
}

#[test]
fn map_that_arrives_in_a_session_has_its_bricks_and_they_break_once() {
    let bricks = (0..5).map(|rank| {
        format!(r#"<rect x="{}" y="0" width="10" height="10" data-hits="1"/>"#, 20 * rank)
    });
    let head = r#"<svg xmlns="http://www.w3.org/2000/svg" width="90" height="10">"#;
    let mut folder = Folder::new(WallMapPlugin::default());
    folder.write("bricks.svg", format!("{head}{}</svg>", bricks.collect::<String>()));
    let handle = folder.load::<WallMap>("bricks.svg").unwrap();
    let map = folder.sim.world().resource::<Assets<WallMap>>().get(&handle).unwrap().clone();

    let mut app =
        sync_test((CaromGgrsPlugin::default(), AssetPlugin::default(), WallMapPlugin::default()));
    app.world_mut().spawn((Ball::new(2.0), at(0.0, 100.0), BallVelocity(vec2(0.0, -100.0))));
    let left = |app: &mut App, frames: u32| {
        assert_eq!(mismatches(app, frames), 0);
        let world = app.world_mut();
        world.query::<&Breakable>().iter(world).count()
    };
    assert_eq!(left(&mut app, 20), 0);
    let map = app.world_mut().resource_mut::<Assets<WallMap>>().add(map);
    app.world_mut().spawn(WallMapRoot::new(map));
    let lines = logged(|| assert_eq!([20, 60].map(|frames| left(&mut app, frames)), [5, 4]));
    assert_eq!(lines, [""; 0]);
}
