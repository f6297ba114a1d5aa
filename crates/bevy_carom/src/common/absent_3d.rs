//! The components that only the plane has. No entity can have these, so a query's filter may name them.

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
