//! Walls that move, and hit the balls in their way.
//!
//! A [`WallDrive`] moves its entity at a velocity, or to a place or an angle. [`Waypoints`] moves it along a route, and a
//! [`FlipperCoil`] makes it a pinball flipper. Previews and guns predict all three. You can also write a wall's `Transform`
//! yourself: see [`MovingWall`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_carom::drives::FlipperCoil;
//!
//! let windmill = WallDrive::default().with_spin(1.0);
//! let flipper = FlipperCoil::new(-0.5, 0.5);
//!
//! fn flip(keys: Res<ButtonInput<KeyCode>>, mut coil: Single<&mut FlipperCoil>) {
//!     coil.is_held = keys.pressed(KeyCode::Space);
//! }
//! ```

pub use crate::common::drive::{FlipperCoil, MovingWall, WallDrive};
pub use crate::common::waypoints::Waypoints;
