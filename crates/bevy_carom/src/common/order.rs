//! The order that breaks ties.

use core::sync::atomic::{AtomicU64, Ordering};

use bevy_ecs::component::component_clone_ignore;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::Reflect;

/// Only the order of the numbers matters, so the counter needs no saving or rolling back: it just
/// has to stay above every number in use.
static NEXT: AtomicU64 = AtomicU64::new(0);

/// When a ball, a wall or a target was spawned, relative to the others. It breaks ties, which
/// entity ids could not do the same way on every run.
///
/// It is added for you. Save it and roll it back, but leave it out of checksums: only its order,
/// not its value, is the same from run to run.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect)]
// A clone gets a number of its own. `Ignore` would do that too, but scenes skip such components.
#[component(immutable, on_insert = count_past, clone_behavior = Custom(component_clone_ignore))]
#[reflect(Component)]
#[type_path = "bevy_carom"]
pub struct SpawnOrder(pub(crate) u64);

impl Default for SpawnOrder {
    fn default() -> Self {
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A loaded scene brings numbers from another run.
fn count_past(world: DeferredWorld, context: HookContext) {
    if let Some(order) = world.get::<SpawnOrder>(context.entity) {
        NEXT.fetch_max(order.0.min(u64::MAX / 2) + 1, Ordering::Relaxed);
    }
}
