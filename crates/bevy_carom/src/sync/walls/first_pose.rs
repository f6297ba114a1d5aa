//! Sets where a moving wall's first sweep starts, so that spawning or reparenting the wall does not count as motion.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use carom_sim::Key;

use crate::common::drive::MovingWall;
use crate::common::plane::GamePlane;
use crate::common::pose::{DEEPEST, Hierarchy, LastTurn, LivePoses, Node, Poses};

type Families<'w, 's> = Query<'w, 's, &'static Children, Allow<Disabled>>;
type Movers<'w, 's> = Query<'w, 's, &'static mut MovingWall, Allow<Disabled>>;

/// Visits the moving walls of an entity and its descendants.
fn for_each_below(
    entity: Entity,
    (families, movers): (&Families, &mut Movers),
    mut visit: impl FnMut(Entity, Mut<MovingWall>),
) {
    // Bounded, in case the parents loop.
    for entity in
        [entity].into_iter().chain(families.iter_descendants(entity).take(DEEPEST * DEEPEST))
    {
        movers.get_mut(entity).into_iter().for_each(|mover| visit(entity, mover));
    }
}

/// A wall's first sweep starts from the pose that it had when it got its `MovingWall`.
pub(super) fn note_first_pose(
    insert: On<Insert, (MovingWall, Transform, ChildOf)>,
    mut movers: Movers,
    families: Families,
    poses: LivePoses,
) {
    if insert.trigger().old_archetype.is_none()
        && let Ok(mut mover) = movers.get_mut(insert.entity)
    {
        // The entity was spawned with all its components at once, so its transform is the one that the game chose.
        mover.is_native |= !mover.started;
    }
    if families.contains(insert.entity) || movers.contains(insert.entity) {
        for_each_below(insert.entity, (&families, &mut movers), |entity, mut mover| {
            if !mover.started {
                mover.last_pose = poses.of(entity).ok().map(|pose| pose.to_cols_array());
            }
        });
    }
}

/// A scene adds one component at a time, and overwrites the default `Transform` without triggering an observer. So a
/// new wall that was not spawned with all its components at once starts from the pose at which it is first seen. A
/// cloned wall does the same.
pub(super) fn confirm_first_poses(
    mut movers: Query<(Entity, Ref<Transform>, &mut MovingWall), Changed<MovingWall>>,
    poses: BeforeTurns,
) {
    for (entity, transform, mut mover) in &mut movers {
        if mover.is_native || (mover.started && mover.last_pose.is_none()) {
            continue;
        }
        if mover.started || transform.is_added() {
            mover.last_pose = poses.of(entity).ok().map(|pose| pose.to_cols_array());
        }
        mover.is_native = true;
    }
}

/// The poses as they were before each turret's last turn.
#[derive(SystemParam)]
pub(super) struct BeforeTurns<'w, 's> {
    poses: LivePoses<'w, 's>,
    turns: Query<'w, 's, &'static LastTurn>,
}

impl Hierarchy for BeforeTurns<'_, '_> {
    fn node(&self, key: Key) -> Option<Node> {
        self.stored(key).map(|node| self.seen(node))
    }
}

impl Poses for BeforeTurns<'_, '_> {
    fn plane(&self) -> Option<&GamePlane> {
        self.poses.plane()
    }

    fn stored(&self, key: Key) -> Option<Node> {
        let mut node = self.poses.stored(key)?;
        // If the game has set another rotation since, the turn is no longer part of the wall's motion.
        if let Ok(&LastTurn(Some([before, after]))) = self.turns.get(Entity::from_bits(key))
            && node.transform.rotation == after
        {
            node.transform.rotation = before;
        }
        Some(node)
    }
}

/// The last entity that lost its parent, and that parent. A rollback inserts the same parent again, which must not
/// count as a new parent.
#[derive(Resource, Default)]
pub(super) struct Orphan(Option<(Entity, Entity)>);

pub(super) fn note_old_parent(
    discard: On<Discard, ChildOf>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    mut orphan: ResMut<Orphan>,
) {
    orphan.0 = parents.get(discard.entity).ok().map(|parent| (discard.entity, parent.parent()));
}

pub(super) fn note_new_parent(
    insert: On<Insert, ChildOf>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    mut orphan: ResMut<Orphan>,
    mut movers: Movers,
    families: Families,
) {
    let new = parents.get(insert.entity).ok().map(|parent| (insert.entity, parent.parent()));
    if orphan.0.take() != new {
        jump(insert.entity, (&families, &mut movers));
    }
}

pub(super) fn note_no_parent(
    remove: On<Remove, ChildOf>,
    mut orphan: ResMut<Orphan>,
    mut movers: Movers,
    families: Families,
) {
    orphan.0 = None;
    jump(remove.entity, (&families, &mut movers));
}

fn jump(entity: Entity, below: (&Families, &mut Movers)) {
    for_each_below(entity, below, |_, mut mover| {
        if mover.started && mover.is_native {
            mover.teleport();
        }
    });
}
