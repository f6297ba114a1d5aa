//! Rays, lasers, overlaps and lines of sight. This is what [`BoxRaycastPlugin`](crate::plugins::BoxRaycastPlugin) does.
//!
//! The system parameter [`WallQuery`] answers at once. Give it a [`Cast`], which is the line, and a [`CastFilter`], which
//! says what the line can hit. A [`BoxRay`] is those two as a component: it follows its entity, and each step writes the
//! answer to [`BoxRayHits`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! fn can_see(guard: &BallPosition, player: &BallPosition, walls: &WallQuery) -> bool {
//!     walls.is_clear(Cast::between(guard.0, player.0), CastFilter::default())
//! }
//! ```

pub use crate::box_raycast::{
    BeamPath, BoxRay, BoxRayHits, Cast, CastFilter, CastMode, RayExit, RayHit, WallQuery,
};
pub use crate::common::beam::BeamResponse;
#[cfg(not(dim3))]
pub use {
    crate::box_raycast::{FieldOfView, Sight},
    carom_math::BoxEdge,
};
