//! Regions that act on the balls inside them: sand, wind, pockets and magnets.
//!
//! Add a [`Zone`] to a wall, and the wall stops blocking. It then slows, pushes or captures each ball whose centre is
//! inside its shape. An [`Attractor`] pulls balls towards a point. In 2D, a `Portal` sends them to another wall.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_carom::zones::Attractor;
//!
//! let sand = Zone::default().with_drag(900.0);
//! let pocket = Zone::default().capturing();
//! let magnet = Attractor::new(2.0e6, 15.0).with_reach(90.0);
//! ```

pub use carom_sim::walls::Boost;

pub use crate::common::attractor::Attractor;
#[cfg(not(dim3))]
pub use crate::common::portal::{Portal, ScreenWrap};
pub use crate::common::zone::{Captured, HookedEntry, Zone, ZoneHook, ZoneReaction};
