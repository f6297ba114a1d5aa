//! Pool and billiards: balls that slide, roll and swerve on a cloth.
//!
//! [`PoolTable`] gives the cloth, the cushions and the balls of a regulation table, at your scale. [`CueStroke`] turns a
//! stroke of the cue into a velocity and a spin.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_carom::pool::PoolTable;
//!
//! const TABLE: PoolTable = PoolTable::new(400.0); // units in a metre
//!
//! fn setup(mut commands: Commands) {
//!     commands.insert_resource(BounceSettings::default().with_cloth(TABLE.cloth()));
//!     commands.spawn((Wall::from(Rectangle::from_size(TABLE.size())).hollow(), TABLE.cushion()));
//!     commands.spawn(TABLE.ball());
//! }
//! ```

pub use carom_math::CueStroke;
pub use carom_sim::body::Cloth;

pub use crate::common::pool::PoolTable;
pub use crate::common::surface::CushionHeight;
