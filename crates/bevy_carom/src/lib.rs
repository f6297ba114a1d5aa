//! Exact arcade motion for Bevy 2D: balls that bounce, shots that lead, and lines that hit.
//!
//! | plugin | what it does | start with |
//! |---|---|---|
//! | [`WallBouncePlugin`] | flies balls among walls and each other | [`Ball`], [`Wall`], [`Bounced`], [`PathPreview`], [`Snapshot`] |
//! | [`TargetLeadPlugin`] | aims at moving targets | [`TargetLead`], [`Gun`], [`Turret`], [`LeadQuery`] |
//! | [`BoxRaycastPlugin`] | casts lines against walls | [`BoxRay`], [`WallQuery`] |
//!
//! Each works alone. [`CaromPlugins`] adds all three.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_carom::prelude::*;
//!
//! fn setup(mut commands: Commands) {
//!     commands.spawn(Wall::rectangle(800.0, 600.0).hollow());
//!     let ball = commands.spawn((Ball::new(8.0), BallVelocity(Vec2::new(300.0, 200.0)))).id();
//!     commands.spawn((TargetLead::new(ball, 900.0), Transform::from_xyz(-300.0, 0.0, 0.0)));
//!     commands.spawn(BoxRay::new(Dir2::X, 500.0));
//! }
//!
//! fn read(mut bounces: MessageReader<Bounced>, aim: Single<&LeadSolution>, sight: Single<&BoxRayHits>) {
//!     for bounce in bounces.read() {
//!         println!("a bounce at {}", bounce.point);
//!     }
//!     if let (Ok(shot), Some(hit)) = (aim.shot, sight.first()) {
//!         println!("fire at {}; the wall is {} away", shot.velocity, hit.distance);
//!     }
//! }
//!
//! App::new()
//!     .add_plugins((MinimalPlugins, CaromPlugins::default()))
//!     .add_systems(Startup, setup)
//!     .add_systems(FixedUpdate, read)
//!     .update();
//! ```
//!
//! # Features
//!
//! None is on by default, and the crate then needs no renderer.
//!
//! | feature | adds |
//! |---|---|
//! | `serde` | `Serialize` and `Deserialize` for walls, balls, materials and guns |
//! | `level` | `LevelPlugin`, which loads a game's own RON files as assets |
//! | `lyon` | `WallFromShape`, and `ShapeBuilder::with(&wall)`, for bevy_prototype_lyon |
//! | `svg`, `tiled`, `ldtk` | `WallMapPlugin`, which loads those editors' files as walls |
//! | `ggrs` | `CaromGgrsPlugin`, for rollback with bevy_ggrs |
//! | `debug` | `CaromDebugPlugin`, which draws everything with gizmos |

mod box_raycast;
#[cfg(feature = "serde")]
mod checked_serde;
mod common;
#[cfg(feature = "debug")]
mod debug;
#[cfg(feature = "ggrs")]
mod ggrs;
#[cfg(feature = "level")]
mod level;
#[cfg(feature = "lyon")]
mod lyon;
#[cfg(feature = "maps")]
mod maps;
mod plugins;
mod sync;
mod target_lead;
mod wall_bounce;

pub use carom_math as math;
pub use prelude::*;

/// Everything but [`math`]. No name here clashes with the preludes of Bevy,
/// bevy_prototype_lyon, avian2d or bevy_rapier2d.
pub mod prelude {
    pub use carom_math::{BoxEdge, CueStroke};
    pub use carom_sim::body::{BallKind, Cloth, SpeedRule, SpentBy};
    pub use carom_sim::fault::Fault;
    pub use carom_sim::reaction::Reaction;
    pub use carom_sim::shape::{Contour, WallShape, WallSides};
    pub use carom_sim::walls::{Boost, TetherKind};

    pub use crate::box_raycast::{
        BeamPath, BoxRay, BoxRayHits, BoxRaycastPlugin, Cast, CastFilter, CastMode, FieldOfView,
        RayExit, RayHit, Sight, WallQuery,
    };
    pub use crate::common::attractor::Attractor;
    pub use crate::common::ball::{Ball, BallPosition, BallVelocity, StuckTo};
    pub use crate::common::ball_state::BallState;
    pub use crate::common::beam::BeamResponse;
    pub use crate::common::drive::{FlipperCoil, MovingWall, WallDrive};
    pub use crate::common::events::{
        BallCaptured, BallCrushed, BallSpent, BallSqueezed, BallStalled, BallTeleported, Bounced,
        HingeTurned, ProjectileHit, SensorEntered, SensorExited, SnapshotEvent, StopReached,
        TouchBegan, TouchEnded, WallBroken,
    };
    pub use crate::common::faults::InputRejected;
    pub use crate::common::ground::Ground;
    pub use crate::common::mechanism::Mechanism;
    pub use crate::common::order::SpawnOrder;
    pub use crate::common::pool::PoolTable;
    pub use crate::common::portal::{Portal, ScreenWrap};
    pub use crate::common::projectile::Projectile;
    pub use crate::common::push::BallPush;
    pub use crate::common::rail::{OnRail, Rail};
    pub use crate::common::response::{
        BounceHook, BounceResponse, Breakable, HookedImpact, LeastImpact, WallSensor,
    };
    pub use crate::common::sets::CaromSystems;
    pub use crate::common::settings::BounceSettings;
    pub use crate::common::smooth::SmoothMotion;
    pub use crate::common::spin::BallSpin;
    pub use crate::common::surface::{
        Belt, BounceLayers, BounceMaterial, CushionHeight, TouchEvents,
    };
    pub use crate::common::tether::{Tether, TetherEnd};
    pub use crate::common::walker::{BallWalker, WalkerContact, WalkerContacts};
    pub use crate::common::wall::{Wall, WindingRule};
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
        ShotArc, TargetChoice, TargetLead, TargetLeadPlugin, TargetMotion, TargetPicker,
        Targetable, Turret, VelocityFrom, WatchedMotion,
    };
    pub use crate::wall_bounce::{
        PathPreview, PredictedPath, Prediction, Preview, Snapshot, SnapshotBall, SnapshotEnd,
        SnapshotRun, WallBouncePlugin,
    };
}
