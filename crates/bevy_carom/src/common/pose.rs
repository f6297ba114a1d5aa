//! Where an entity is now. `GlobalTransform` is a frame old in a fixed step, so Carom walks up the
//! parents itself.

pub(crate) use carom_sim::pose::{DEEPEST, Hierarchy, Node, heading, solid};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{DAffine2, DVec2, Quat, Vec2};
use bevy_transform::components::Transform;
use carom_sim::Key;
use carom_sim::fault::Fault;

#[derive(SystemParam)]
pub(crate) struct LivePoses<'w, 's> {
    nodes: Query<
        'w,
        's,
        (&'static Transform, Option<&'static ChildOf>),
        Allow<bevy_ecs::entity_disabling::Disabled>,
    >,
    hidden: Res<'w, HiddenNodes>,
}

/// The parents that are disabled. No query can allow a disabling component of the game's own.
#[derive(Resource, Default)]
pub(crate) struct HiddenNodes(pub EntityHashMap<Node>);

impl Hierarchy for LivePoses<'_, '_> {
    #[inline]
    fn node(&self, key: Key) -> Option<Node> {
        let entity = Entity::from_bits(key);
        let own = self.nodes.get(entity).ok().map(|(transform, parent)| node(transform, parent));
        own.or_else(|| self.hidden.0.get(&entity).copied())
    }
}

#[inline]
pub(crate) fn node(transform: &Transform, parent: Option<&ChildOf>) -> Node {
    Node { transform: *transform, parent: parent.map(|parent| parent.parent().to_bits()) }
}

/// The methods of a [`Node`], for entities and their components.
pub(crate) trait Poses: Hierarchy {
    #[inline]
    fn of(&self, entity: Entity) -> Result<DAffine2, Fault> {
        carom_sim::pose::of(self, entity.to_bits())
    }

    #[inline]
    fn of_node(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<DAffine2, Fault> {
        node(transform, parent).pose(self)
    }

    #[inline]
    fn position(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<DVec2, Fault> {
        node(transform, parent).position(self)
    }

    fn frame_of(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<DAffine2, Fault> {
        node(transform, parent).frame(self)
    }
}

impl<T: Hierarchy> Poses for T {}

/// Sets x and y, and marks the transform changed only if they differ.
#[inline]
pub(crate) fn place(transform: &mut Mut<Transform>, local: Vec2) {
    if transform.translation.truncate() != local {
        transform.translation = local.extend(transform.translation.z);
    }
}

/// The same for its rotation.
#[inline]
pub(crate) fn turn_to(transform: &mut Mut<Transform>, rotation: Quat) {
    if transform.rotation != rotation {
        transform.rotation = rotation;
    }
}
