//! What Carom tells your game: bounces, hits, captures and bad input.
//!
//! Events are sent at the end of each step, in time order. Read them all with a `MessageReader`, or put an observer on
//! one ball or wall. [`InputRejected`] names an entity that has a bad value.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! fn play_sounds(mut bounces: MessageReader<Bounced>) {
//!     for bounce in bounces.read() {
//!         println!("a bounce at {}", bounce.point);
//!     }
//! }
//!
//! fn watch(brick: Entity, mut commands: Commands) {
//!     commands.entity(brick).observe(|_: On<WallBroken>| println!("ten points"));
//! }
//! ```

pub use carom_sim::fault::Fault;

pub use crate::common::events::{
    BallCaptured, BallCrushed, BallSpent, BallSqueezed, BallStalled, Bounced, ProjectileHit,
    SensorEntered, SensorExited, TouchBegan, TouchEnded, WallBroken,
};
#[cfg(not(dim3))]
pub use crate::common::events::{BallTeleported, HingeTurned, StopReached};
pub use crate::common::faults::InputRejected;
