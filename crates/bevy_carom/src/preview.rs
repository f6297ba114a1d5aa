//! Looking ahead: aim lines, and computer players that try shots first.
//!
//! The system parameter [`PathPreview`] predicts one ball's flight. A [`Snapshot`] is a copy of the whole world that you
//! can change and run, on any thread. Both use the game's own steps, and both return a [`Prediction`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! fn aim_line(ball: Single<Entity, With<Ball>>, preview: PathPreview) -> Result {
//!     let ahead = preview.predict(Preview::of(*ball), 2.0)?;
//!     for line in ahead.paths[0].lines() {
//!         println!("draw a line through {line:?}");
//!     }
//!     Ok(())
//! }
//! ```

pub use crate::common::events::SnapshotEvent;
pub use crate::wall_bounce::{
    PathLine, PathPreview, PredictedPath, Prediction, Preview, Snapshot, SnapshotBall, SnapshotEnd,
};
