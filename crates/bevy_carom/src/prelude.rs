//! The names that a usual game types. Import them with `use bevy_carom::prelude::*`, and anything else from its module.
//!
//! No name here clashes with the preludes of Bevy, bevy_prototype_lyon, avian2d or bevy_rapier2d.

#[doc(no_inline)]
pub use crate::{
    balls::{
        Ball, BallPosition, BallSpin, BallState, BallVelocity, BallWalker, Projectile,
        SmoothMotion, SpeedRule, StuckTo,
    },
    drives::{WallDrive, Waypoints},
    events::{
        BallCaptured, BallSpent, Bounced, ProjectileHit, SensorEntered, TouchBegan, WallBroken,
    },
    guns::{
        Gun, LeadQuery, LeadSolution, TargetChoice, TargetLead, TargetPicker, Targetable, Turret,
    },
    plugins::{
        BounceSettings, BoxRaycastPlugin, CaromPlugins, CaromSystems, TargetLeadPlugin,
        WallBouncePlugin,
    },
    preview::{PathPreview, Preview},
    rays::{BoxRay, BoxRayHits, Cast, CastFilter, WallQuery},
    surfaces::{BounceLayers, BounceMaterial, BounceResponse, Breakable, TouchEvents, WallSensor},
    walls::Wall,
    zones::{Boost, Captured, Zone},
};

// A game that turns a feature on types these too.
#[cfg(feature = "debug")]
#[doc(no_inline)]
pub use crate::debug::CaromDebugPlugin;
#[cfg(feature = "ggrs")]
#[doc(no_inline)]
pub use crate::ggrs::CaromGgrsPlugin;
#[cfg(feature = "level")]
#[doc(no_inline)]
pub use crate::level::LevelPlugin;
#[cfg(feature = "lyon")]
#[doc(no_inline)]
pub use crate::lyon::WallFromShape;
#[cfg(feature = "maps")]
#[doc(no_inline)]
pub use crate::maps::{MapObject, WallMapPlugin, WallMapRoot};
#[cfg(all(dim3, feature = "mesh"))]
#[doc(no_inline)]
pub use crate::walls::WallFromMesh;
