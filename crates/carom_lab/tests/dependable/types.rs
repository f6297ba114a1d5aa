//! The public types that a game holds can be reflected and stored.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// This does not compile if a type lacks a trait.
macro_rules! reflected_and_stored {
    ($($name:ident)*) => {$(const _: fn() = has_traits::<$name>;)*};
}

fn has_traits<T: Reflect + Serialize + DeserializeOwned>() {}

reflected_and_stored! {
    Attractor Ball BallCaptured BallCrushed BallKind BallPosition BallPush BallSpent BallSpin
    BallSqueezed BallStalled BallState BallTeleported BallVelocity BallWalker BeamPath BeamResponse
    Belt Boost BounceLayers BounceMaterial BounceResponse BounceSettings Bounced BoxEdge BoxRay
    BoxRayHits Breakable Captured CaromDebug Cast CastMode Cloth Contour CueStroke CushionHeight
    FieldOfView FlipperCoil GamePlane Ground Gun GunPace HingeTurned HookedEntry HookedImpact
    Intercept LeadSolution LeastImpact MapObject Mechanism MovingWall NoIntercept NoInterceptReason
    OnRail PathLine PoolTable Portal PredictedPath Prediction Preview Projectile ProjectileHit Rail
    RayExit RayHit Reaction ScreenWrap SensorEntered SensorExited Shooter ShotArc Sight SmoothMotion
    SnapshotBall SnapshotEnd SnapshotEvent SolidStroke SpawnOrder SpeedRule SpentBy StopReached
    StuckTo TargetChoice TargetLead TargetMotion TargetPicker Targetable Tether TetherEnd TetherKind
    TouchBegan TouchEnded TouchEvents Turret WalkerContact WalkerContacts Wall WallBroken WallDrive
    WallFromShape WallSensor WallShape WallSides WatchedMotion Waypoints WindingRule Zone
    ZoneReaction
}

#[derive(Debug, Deserialize, PartialEq)]
struct Stored {
    coil: FlipperCoil,
    ray: BoxRay,
    lead: TargetLead,
    stuck: StuckTo,
    mover: MovingWall,
    walker: BallWalker,
    push: BallPush,
    hinge: Mechanism,
    table: PoolTable,
    rule: WindingRule,
}

#[test]
fn components_written_for_version_0_3_open_whole() {
    let found: Stored = ron::from_str(include_str!("../fixtures/components_0_3.ron")).unwrap();
    let mut coil = FlipperCoil::new(0.1, 0.9);
    coil.is_held = true;
    let ray = BoxRay::new(Dir2::Y, 50.0).with_mode(CastMode::Beam(2));
    let wanted = Stored {
        coil,
        ray: ray.only_balls().without_portals(),
        lead: TargetLead::unaimed(Gun::angled(0.7).with_tolerance(9.0)),
        stuck: StuckTo::new(Entity::from_bits(4_294_967_290), Vec2::Y),
        mover: MovingWall::default(),
        walker: BallWalker::default().falling(),
        push: BallPush::from_force(Vec2::X),
        hinge: Mechanism::hinge().with_mass(3.0).with_stops(-0.3, 0.3),
        table: PoolTable::new(400.0),
        rule: WindingRule::EvenOdd,
    };
    assert_eq!(found, wanted);
}

#[test]
fn prediction_returns_from_json_with_its_events() {
    let mut sim = Sim::new();
    sim.spawn(Wall::rectangle(100.0, 100.0).hollow());
    let shot = Preview::imagined(Ball::new(5.0), Vec2::ZERO, vec2(90.0, 0.0));
    let ahead = sim.ask(move |preview: PathPreview| preview.predict(shot, 1.0)).unwrap();
    assert_eq!(ahead.events.len(), 1);
    let text = serde_json::to_string(&ahead).unwrap();
    assert_eq!(serde_json::from_str::<Prediction>(&text).unwrap(), ahead);
}
