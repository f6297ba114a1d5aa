//! Where an entity is now. `GlobalTransform` is a frame old in a fixed step, so Carom walks up the
//! parents itself.

pub(crate) use carom_sim::pose::{DEEPEST, Hierarchy, Node, heading, solid};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Quat;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::Key;
use carom_sim::fault::Fault;

use super::plane::{GamePlane, Sighting};
use crate::dimension::{Affine, IS_3D, Located, Stored, Vector, Vector32};

#[derive(SystemParam)]
pub(crate) struct LivePoses<'w, 's> {
    nodes: Query<
        'w,
        's,
        (&'static Transform, Option<&'static ChildOf>),
        Allow<bevy_ecs::entity_disabling::Disabled>,
    >,
    hidden: Res<'w, HiddenNodes>,
    plane: Option<Res<'w, GamePlane>>,
}

/// The disabled parents. They are copied here because no query can allow a disabling component that the game defines.
#[derive(Resource, Default)]
pub(crate) struct HiddenNodes(pub EntityHashMap<Node>);

/// The rotations before and after the turn that a turret made in the last step. A turret turns after the balls have
/// moved, so its walls sweep through that turn in the next step, also in a scene that was saved in between.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(crate) struct LastTurn(pub Option<[Quat; 2]>);

impl Hierarchy for LivePoses<'_, '_> {
    #[inline]
    fn node(&self, key: Key) -> Option<Node> {
        self.stored(key).map(|node| self.seen(node))
    }
}

impl Poses for LivePoses<'_, '_> {
    #[inline]
    fn plane(&self) -> Option<&GamePlane> {
        self.plane.as_deref()
    }

    #[inline(always)]
    fn stored(&self, key: Key) -> Option<Node> {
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
    fn plane(&self) -> Option<&GamePlane>;

    /// An entity's transform and parent, as stored. [`Hierarchy::node`] gives them converted for the simulation.
    fn stored(&self, key: Key) -> Option<Node>;

    #[inline]
    fn sighting(&self, stored: &Node) -> Sighting {
        let parents = core::iter::successors(Some(*stored), |it| self.stored(it.parent?)).skip(1);
        Sighting::new(
            self.plane(),
            stored.transform.rotation,
            parents.take(DEEPEST).map(|it| it.transform.rotation),
        )
    }

    #[inline]
    fn sighting_of(&self, key: Key) -> Sighting {
        self.plane()
            .and_then(|_| self.stored(key))
            .map(|node| self.sighting(&node))
            .unwrap_or_default()
    }

    #[inline]
    fn seen(&self, stored: Node) -> Node {
        if self.plane().is_none() {
            stored
        } else {
            stored.with(self.sighting(&stored).seen(&stored.transform))
        }
    }

    /// An entity's position in its parent's frame, converted for the simulation.
    #[inline]
    fn local_point(&self, transform: &Transform, parent: Option<&ChildOf>) -> Vector32 {
        if self.plane().is_none() {
            transform.translation.located()
        } else {
            self.sighting(&node(transform, parent)).point(transform.translation)
        }
    }
    #[inline]
    fn of(&self, entity: Entity) -> Result<Affine, Fault> {
        carom_sim::pose::of(self, entity.to_bits())
    }

    #[inline]
    fn of_node(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<Affine, Fault> {
        self.seen(node(transform, parent)).pose(self)
    }

    #[inline]
    fn position(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<Vector, Fault> {
        self.seen(node(transform, parent)).position(self)
    }

    fn frame_of(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<Affine, Fault> {
        self.seen(node(transform, parent)).frame(self)
    }
}

/// Moves an entity to `local`, and marks its transform as changed only if the position differs. Returns the position
/// that the simulation will read back.
#[inline]
pub(crate) fn place(
    transform: &mut Mut<Transform>,
    local: Vector32,
    sighting: &Sighting,
) -> Vector32 {
    if sighting.is_solid() && !IS_3D {
        return place_in_plane(transform, local, sighting);
    } else if transform.translation.located() != local {
        transform.translation = local.at_depth_of(transform.translation);
    }
    local
}

/// Kept out of line, so that a game with no [`GamePlane`] pays for only one branch.
#[inline(never)]
fn place_in_plane(
    transform: &mut Mut<Transform>,
    local: Vector32,
    sighting: &Sighting,
) -> Vector32 {
    if sighting.point(transform.translation) != local {
        transform.translation = sighting.translation(local, transform.translation);
    }
    sighting.point(transform.translation)
}

/// Sets the rotation, and marks the transform as changed only if the rotation differs.
#[inline]
pub(crate) fn turn_to(transform: &mut Mut<Transform>, rotation: Quat) {
    if transform.rotation != rotation {
        transform.rotation = rotation;
    }
}
