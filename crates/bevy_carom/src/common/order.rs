//! The order that breaks ties.

use core::sync::atomic::{AtomicU64, Ordering};
use std::collections::BTreeMap;

use bevy_ecs::component::component_clone_ignore;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::Reflect;

/// Only the order of the numbers matters, so the counter needs no saving or rolling back: it just
/// has to stay above every number in use.
static NEXT: AtomicU64 = AtomicU64::new(0);

/// The order in which balls, walls and targets were spawned. Carom uses it to break ties, because entity ids can differ
/// from run to run.
///
/// Carom adds this component for you. Include it in saves and in rollback, but not in checksums: the order is the same
/// in every run, but the values are not. Entities from a scene count as spawned when the scene is loaded, in their
/// saved order.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
// A clone gets a number of its own. `Ignore` would do that too, but scenes skip such components.
#[component(immutable, on_insert = note_loaded, clone_behavior = Custom(component_clone_ignore))]
#[reflect(Component)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct SpawnOrder(
    pub(crate) u64,
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    Origin,
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// Loaded from a scene, so the number comes from another run.
    #[default]
    Loaded,
    Here,
}

impl Default for SpawnOrder {
    fn default() -> Self {
        Self(NEXT.fetch_add(1, Ordering::Relaxed), Origin::Here)
    }
}

/// The entities loaded from scenes since the last step, each with its saved number and a new number taken on arrival.
#[derive(Resource, Default)]
pub(crate) struct Loaded(Vec<(Entity, u64, SpawnOrder)>);

fn note_loaded(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(&SpawnOrder(saved, Origin::Loaded)) = world.get(entity)
        && let Some(mut loaded) = world.get_resource_mut::<Loaded>()
    {
        loaded.0.push((entity, saved, SpawnOrder::default()));
    }
}

/// Assigns each scene's new numbers in its saved order. A repeated saved number marks the start of another scene.
pub(crate) fn renumber(mut loaded: ResMut<Loaded>, mut commands: Commands) {
    if loaded.0.is_empty() {
        return;
    }
    let mut scenes = vec![BTreeMap::new()];
    for &(entity, saved, _) in &loaded.0 {
        if scenes.last().is_some_and(|scene| scene.contains_key(&saved)) {
            scenes.push(BTreeMap::new());
        }
        scenes.last_mut().map(|scene| scene.insert(saved, entity));
    }
    for (entity, (.., order)) in
        scenes.into_iter().flat_map(BTreeMap::into_values).zip(loaded.0.drain(..))
    {
        commands.entity(entity).try_insert(order);
    }
}
