//! Keeps copies of the transforms of disabled parents, which queries may not be able to see.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::common::pose::{self, HiddenNodes};

/// Keeps a copy of a disabled entity's transform and parent, if the entity has children.
pub(super) fn note_parent(mut entity: EntityWorldMut) {
    let id = entity.id();
    let node = entity
        .get::<Transform>()
        .filter(|_| entity.contains::<Children>())
        .map(|it| pose::node(it, entity.get()));
    entity.resource_mut::<HiddenNodes>().0.extend(node.map(|node| (id, node)));
}

pub(super) fn any(hidden: Res<HiddenNodes>) -> bool {
    !hidden.0.is_empty()
}

/// Brings those copies up to date.
pub(super) fn renew(world: &mut World) {
    let hidden = world.get_resource::<HiddenNodes>().into_iter().flat_map(|it| it.0.keys());
    for entity in hidden.copied().collect::<Vec<_>>() {
        world.get_entity_mut(entity).into_iter().for_each(note_parent);
    }
}
