//! Things that balls push or hang from: hinges, sliders, ropes and rails.
//!
//! A [`Mechanism`] lets balls turn or slide a wall. A [`Tether`] ties a ball with a rope, a rod or a spring. [`OnRail`]
//! holds a ball to the curve of a [`Rail`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_carom::mechanisms::{Mechanism, Tether};
//!
//! fn setup(mut commands: Commands) {
//!     commands.spawn((Wall::rectangle(240.0, 8.0), Mechanism::hinge().with_stops(-0.3, 0.3)));
//!     let bob = commands.spawn((Ball::new(8.0), Transform::from_xyz(100.0, 200.0, 0.0))).id();
//!     commands.spawn(Tether::rope(bob, vec2(0.0, 200.0), 100.0));
//! }
//! ```

pub use carom_sim::walls::TetherKind;

pub use crate::common::mechanism::Mechanism;
pub use crate::common::rail::{OnRail, Rail};
pub use crate::common::tether::{Tether, TetherEnd};
