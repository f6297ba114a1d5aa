use core::time::Duration;

use bevy::time::TimeUpdateStrategy;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, SyncTestMismatch};

use crate::prelude::*;

type Config = GgrsConfig<u8>;

#[derive(Resource, Default)]
struct Mismatches(u32);

/// The list that docs/saving.md gives, but for `BallState`.
fn roll_back_carom(app: &mut App) {
    app.rollback_immutable_component_with_copy::<SpawnOrder>()
        .rollback_component_with_copy::<Transform>()
        .rollback_resource_with_copy::<BounceSettings>();
    macro_rules! cloned {
        ($($kind:ty),*) => {$(app.rollback_component_with_clone::<$kind>();)*};
    }
    cloned!(
        Ball,
        BallPosition,
        BallVelocity,
        BallSpin,
        StuckTo,
        BounceMaterial,
        BounceLayers,
        TouchEvents
    );
    cloned!(
        Wall,
        MovingWall,
        WallDrive,
        BounceResponse,
        Breakable,
        LeastImpact,
        WallSensor,
        BounceHook
    );
    cloned!(FlipperCoil, Zone, ZoneHook, Captured, Portal, ScreenWrap, Attractor, Projectile);
    cloned!(Belt, CushionHeight, BoxRay, BoxRayHits, BeamResponse);
    cloned!(
        TargetLead,
        LeadSolution,
        Turret,
        TargetPicker,
        Targetable,
        TargetMotion,
        WatchedMotion,
        Waypoints
    );
    app.update_component_with_map_entities::<StuckTo>()
        .update_component_with_map_entities::<Captured>()
        .update_component_with_map_entities::<Portal>()
        .update_component_with_map_entities::<BoxRay>()
        .update_component_with_map_entities::<BoxRayHits>()
        .update_component_with_map_entities::<TargetLead>();
}

fn sync_test(with_ball_state: bool, frames: u32) -> App {
    let session =
        SessionBuilder::<Config>::new().with_num_players(1).unwrap().with_check_distance(5);
    let session =
        session.add_player(PlayerType::Local, 0).unwrap().start_synctest_session().unwrap();
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        GgrsPlugin::<Config>::default(),
        CaromPlugins::new(GgrsSchedule),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
    .insert_resource(Session::SyncTest(session))
    .init_resource::<Mismatches>()
    .add_systems(ReadInputs, |mut commands: Commands| {
        commands.insert_resource(LocalInputs::<Config>([(0, 0)].into_iter().collect()))
    })
    .add_observer(|_: On<SyncTestMismatch>, mut count: ResMut<Mismatches>| count.0 += 1)
    .require_rollback::<Tag>()
    .rollback_component_with_copy::<Tag>()
    .rollback_resource_with_copy::<Progress>()
    .checksum_resource_with_hash::<Progress>()
    .checksum_component::<BallPosition>(|position| busy::hash_of(busy::bits(position.0)))
    .checksum_component::<BallVelocity>(|velocity| busy::hash_of(busy::bits(velocity.0)))
    .checksum_component::<LeadSolution>(|solution| {
        busy::hash_of(solution.aim().map(|aim| busy::bits(aim.velocity)))
    });
    roll_back_carom(&mut app);
    if with_ball_state {
        app.rollback_component_with_clone::<BallState>()
            .update_component_with_map_entities::<BallState>();
    }
    busy::add_rules(&mut app, GgrsSchedule);
    busy::build(app.world_mut(), 20, |_| {});
    (0..frames).for_each(|_| app.update());
    app
}

#[test]
fn sync_test_finds_no_mismatch_and_ends_as_a_run_with_no_rollback() {
    let mut app = sync_test(true, 700);
    let progress = *app.world().resource::<Progress>();
    assert_eq!(app.world().resource::<Mismatches>().0, 0, "{progress:?}");
    assert!(progress.step > 600 && progress.broken > 5 && progress.fired > 5, "{progress:?}");
    assert_eq!(
        busy::hash_world(app.world_mut()),
        busy::hash_world(busy_game(20).steps(progress.step as usize).world_mut())
    );
}

#[test]
fn sync_test_fails_if_a_type_is_left_off_the_list() {
    assert!(sync_test(false, 200).world().resource::<Mismatches>().0 > 0);
}
