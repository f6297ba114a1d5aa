//! Balls: the things that fly, bounce and roll.
//!
//! Spawn a [`Ball`] with a `Transform`. Write its [`BallVelocity`] to launch it, and read its [`BallPosition`]. The other
//! components here are optional: [`BallSpin`] makes it roll, [`BallWalker`] lets you steer it, and [`Projectile`] makes it
//! a bullet.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_carom::balls::BallPush;
//!
//! fn setup(mut commands: Commands) {
//!     commands.spawn((Ball::new(12.0).solid(), BallSpin::default(), Transform::from_xyz(0.0, 200.0, 0.0)));
//! }
//!
//! fn thrust(mut rocket: Single<&mut BallPush>) {
//!     rocket.force.y += 90.0;
//! }
//! ```

pub use carom_sim::body::{BallKind, SpeedRule, SpentBy};

pub use crate::common::ball::{Ball, BallPosition, BallVelocity, StuckTo};
pub use crate::common::ball_state::BallState;
pub use crate::common::projectile::Projectile;
pub use crate::common::push::BallPush;
pub use crate::common::smooth::SmoothMotion;
pub use crate::common::spin::BallSpin;
pub use crate::common::walker::{BallWalker, WalkerContact, WalkerContacts};
