//! Stand-ins for the components that exist only in 2D. No entity can have them, but shared query filters can name them.

use bevy_ecs::prelude::*;

#[derive(Component)]
pub(crate) enum Mechanism {}

#[derive(Component)]
pub(crate) enum Rail {}

#[derive(Component)]
pub(crate) enum Anchor {}

#[derive(Component)]
pub(crate) enum Ground {}

#[derive(Component)]
pub(crate) enum GroundChunk {}
