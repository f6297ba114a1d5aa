//! Carom in one app, and one module, with a general engine.

use avian2d::prelude::*;
use bevy::prelude::*;
use bevy_carom::guns::{TargetMotion, VelocityFrom};
use bevy_carom::prelude::*;
use carom_benches::app::{at, headless_app, position, start};

const BULLET_SPEED: f32 = 500.0;
const BODY_START: Vec2 = Vec2::new(-100.0, 300.0);
const BODY_VELOCITY: Vec2 = Vec2::new(200.0, 0.0);

/// An app with both engines, and a body of avian2d's in it.
fn shared_app() -> (App, Entity) {
    let mut app = headless_app();
    app.add_plugins((
        PhysicsPlugins::default().with_length_unit(100.0),
        CaromPlugins::default(),
        VelocityFrom::new(|v: &LinearVelocity| v.0),
    ))
    .insert_resource(Gravity::ZERO)
    // Both step in `FixedPostUpdate`. Aim once the body has moved.
    .configure_sets(FixedPostUpdate, CaromSystems::Step.after(PhysicsSystems::Writeback));
    start(&mut app);
    let body =
        (RigidBody::Dynamic, Collider::circle(5.0), LinearVelocity(BODY_VELOCITY), at(BODY_START));
    let body = app.world_mut().spawn(body).id();
    (app, body)
}

fn run_one_second(app: &mut App) {
    (0..64).for_each(|_| app.update());
}

#[track_caller]
fn assert_near(found: Vec2, expected: Vec2) {
    assert!(found.distance(expected) < 0.01, "{found} is not {expected}");
}

#[test]
fn each_engine_moves_its_own_and_ignores_the_others() {
    let (mut app, body) = shared_app();
    let world = app.world_mut();
    // Carom's wall is in the way of both, and avian2d's is in the way of the ball.
    world.spawn(Wall::segment(Vec2::new(0.0, -400.0), Vec2::new(0.0, 400.0)));
    world.spawn((RigidBody::Static, Collider::circle(20.0), at(Vec2::new(-50.0, 10.0))));
    let ball = (Ball::new(5.0), BallVelocity(Vec2::new(300.0, 40.0)), at(Vec2::new(-105.0, 0.0)));
    let ball = world.spawn(ball).id();

    run_one_second(&mut app);

    assert_near(position(app.world().entity(body)), BODY_START + BODY_VELOCITY);
    // 100 px to the wall, and 200 px back.
    assert_near(position(app.world().entity(ball)), Vec2::new(-205.0, 40.0));
}

#[test]
fn a_gun_leads_a_body_of_the_other_engine() {
    let (mut app, body) = shared_app();
    let gun = (TargetLead::new(body, BULLET_SPEED), at(Vec2::new(100.0, 0.0)));
    let gun = app.world_mut().spawn(gun).id();

    run_one_second(&mut app);

    // The body is now 300 px above the gun, so (200 t)² + 300² = (500 t)².
    let time = 300.0 / (BULLET_SPEED * BULLET_SPEED - BODY_VELOCITY.length_squared()).sqrt();
    let shot = app.world().get::<LeadSolution>(gun).unwrap().shot.unwrap();
    assert_near(shot.point, Vec2::new(100.0 + 200.0 * time, 300.0));
    assert_near(shot.velocity, Vec2::new(200.0, 300.0 / time));
    assert_eq!(app.world().get::<TargetMotion>(body).unwrap().velocity, BODY_VELOCITY);
}

/// A name that two globs both bring is an error where it is used, so this uses every one of ours.
#[allow(unused_imports)]
mod every_prelude {
    use avian2d::prelude::*;
    use bevy::prelude::*;
    use bevy_carom::prelude::*;
    use bevy_rapier2d::prelude::*;

    macro_rules! name_each {
        ($($name:ident)*) => {
            $(use self::$name as _;)*
            const NAMED: &[&str] = &[$(stringify!($name)),*];
        };
    }

    name_each! {
        Ball BallCaptured BallPosition BallSpent BallSpin BallState BallVelocity BallWalker Boost
        BounceLayers BounceMaterial BounceResponse BounceSettings Bounced BoxRay BoxRayHits
        BoxRaycastPlugin Breakable Captured CaromPlugins CaromSystems Cast CastFilter Gun LeadQuery
        LeadSolution PathPreview Preview Projectile ProjectileHit SensorEntered SmoothMotion
        SpeedRule StuckTo TargetChoice TargetLead TargetLeadPlugin TargetPicker Targetable
        TouchBegan TouchEvents Turret Wall WallBouncePlugin WallBroken WallDrive WallQuery
        WallSensor Waypoints Zone
    }

    /// Behind features that would bring Bevy's assets and renderer into this build.
    const OPTIONAL: &[&str] = &[
        "CaromDebugPlugin",
        "CaromGgrsPlugin",
        "LevelPlugin",
        "MapObject",
        "WallFromMesh",
        "WallFromShape",
        "WallMapPlugin",
        "WallMapRoot",
    ];

    #[test]
    fn every_name_in_the_prelude_is_tried_for_a_clash() {
        let prelude = include_str!("../../crates/bevy_carom/src/prelude.rs");
        let mut exported: Vec<&str> = prelude
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric()))
            .filter(|word| word.starts_with(char::is_uppercase) && !OPTIONAL.contains(word))
            .collect();
        exported.sort_unstable();
        assert_eq!(exported, NAMED);
    }
}
