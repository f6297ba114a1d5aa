//! What happens when a ball meets a wall or another ball.
//!
//! Add these components to a wall or a ball. [`BounceMaterial`] sets bounce and friction, and [`BounceLayers`] chooses
//! what meets what. [`BounceResponse`] and [`Breakable`] make bumpers, glue and bricks. For a rule of your own, write a
//! [`BounceHook`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_carom::surfaces::LeastImpact;
//!
//! let rubber = BounceMaterial::new(0.9).with_friction(0.4);
//! let bumper = BounceResponse::Kick(400.0);
//! let window = (Breakable::new(1), LeastImpact(300.0));
//! ```

pub use carom_sim::reaction::Reaction;

pub use crate::common::response::{
    BounceHook, BounceResponse, Breakable, HookedImpact, LeastImpact, WallSensor,
};
pub use crate::common::surface::{Belt, BounceLayers, BounceMaterial, TouchEvents};
