//! Walls: the shapes that balls bounce off and rays hit.
//!
//! A [`Wall`] is a shape at its entity's `Transform`. A closed shape is solid, unless [`Wall::hollow`] makes it a room.
//! See [`surfaces`](crate::surfaces) for how a wall treats a ball, and [`drives`](crate::drives) to move it.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! fn setup(mut commands: Commands) {
//!     commands.spawn(Wall::rectangle(800.0, 600.0).hollow());
//!     commands.spawn((Wall::circle(40.0), Transform::from_xyz(200.0, 0.0, 0.0)));
//! }
//! ```

pub use carom_sim::shape::{WallShape, WallSides};

pub use crate::common::wall::Wall;
#[cfg(all(dim3, feature = "mesh"))]
pub use crate::mesh::WallFromMesh;
pub use crate::sync::walls::SyncWalls;
#[cfg(not(dim3))]
pub use {
    crate::common::ground::Ground, crate::common::wall::WindingRule, carom_sim::shape::Contour,
};
