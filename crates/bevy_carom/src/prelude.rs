//! Everything but [`math`](crate::math). No name here clashes with the preludes of Bevy, bevy_prototype_lyon,
//! avian2d or bevy_rapier2d.

pub use carom_sim::body::{BallKind, SpeedRule, SpentBy};
pub use carom_sim::fault::Fault;
pub use carom_sim::reaction::Reaction;
pub use carom_sim::shape::{WallShape, WallSides};
pub use carom_sim::walls::Boost;

pub use crate::box_raycast::{
    BeamPath, BoxRay, BoxRayHits, BoxRaycastPlugin, Cast, CastFilter, CastMode, RayExit, RayHit,
    WallQuery,
};
pub use crate::common::attractor::Attractor;
pub use crate::common::ball::{Ball, BallPosition, BallVelocity, StuckTo};
pub use crate::common::ball_state::BallState;
pub use crate::common::beam::BeamResponse;
pub use crate::common::drive::{FlipperCoil, MovingWall, WallDrive};
pub use crate::common::events::{
    BallCaptured, BallCrushed, BallSpent, BallSqueezed, BallStalled, Bounced, ProjectileHit,
    SensorEntered, SensorExited, SnapshotEvent, TouchBegan, TouchEnded, WallBroken,
};
pub use crate::common::faults::InputRejected;
pub use crate::common::order::SpawnOrder;
pub use crate::common::projectile::Projectile;
pub use crate::common::push::BallPush;
pub use crate::common::response::{
    BounceHook, BounceResponse, Breakable, HookedImpact, LeastImpact, WallSensor,
};
pub use crate::common::sets::CaromSystems;
pub use crate::common::settings::BounceSettings;
pub use crate::common::smooth::SmoothMotion;
pub use crate::common::spin::BallSpin;
pub use crate::common::surface::{Belt, BounceLayers, BounceMaterial, TouchEvents};
pub use crate::common::walker::{BallWalker, WalkerContact, WalkerContacts};
pub use crate::common::wall::Wall;
pub use crate::common::waypoints::Waypoints;
pub use crate::common::zone::{Captured, HookedEntry, Zone, ZoneHook, ZoneReaction};
#[cfg(feature = "debug")]
pub use crate::debug::{CaromDebug, CaromDebugPlugin};
#[cfg(feature = "ggrs")]
pub use crate::ggrs::CaromGgrsPlugin;
#[cfg(feature = "level")]
pub use crate::level::LevelPlugin;
#[cfg(feature = "lyon")]
pub use crate::lyon::{SolidStroke, WallFromShape};
#[cfg(feature = "maps")]
pub use crate::maps::{MapObject, WallMap, WallMapPlugin, WallMapRoot};
pub use crate::plugins::CaromPlugins;
pub use crate::sync::walls::SyncWalls;
pub use crate::target_lead::{
    Gun, GunPace, Intercept, LeadQuery, LeadSolution, NoIntercept, NoInterceptReason, Shooter,
    ShotArc, TargetChoice, TargetLead, TargetLeadPlugin, TargetMotion, TargetPicker, Targetable,
    Turret, VelocityFrom, WatchedMotion,
};
pub use crate::wall_bounce::{
    PathPreview, PredictedPath, Prediction, Preview, Snapshot, SnapshotBall, SnapshotEnd,
    SnapshotRun, WallBouncePlugin,
};

#[cfg(all(dim3, feature = "mesh"))]
pub use crate::mesh::WallFromMesh;

// What only the plane has.
#[cfg(not(dim3))]
pub use {
    crate::box_raycast::{FieldOfView, Sight},
    crate::common::events::{BallTeleported, HingeTurned, StopReached},
    crate::common::ground::Ground,
    crate::common::mechanism::Mechanism,
    crate::common::plane::GamePlane,
    crate::common::pool::PoolTable,
    crate::common::portal::{Portal, ScreenWrap},
    crate::common::rail::{OnRail, Rail},
    crate::common::surface::CushionHeight,
    crate::common::tether::{Tether, TetherEnd},
    crate::common::wall::WindingRule,
    carom_math::{BoxEdge, CueStroke},
    carom_sim::body::Cloth,
    carom_sim::shape::Contour,
    carom_sim::walls::TetherKind,
};
