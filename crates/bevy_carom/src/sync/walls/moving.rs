//! Drives walls, and keeps the pose from which each one's next sweep starts.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::index::WallIndex;
use crate::common::drive::{MovingWall, WallDrive};
use crate::common::faults::{Faults, Part};
use crate::common::pose::{DEEPEST, LivePoses, Poses};
use crate::common::settings::Clock;

pub(super) fn drive(
    clock: Clock,
    faults: Res<Faults>,
    mut driven: Query<(Entity, &WallDrive, &mut Transform)>,
) {
    let dt = clock.step();
    if dt == 0.0 {
        return;
    }
    for (entity, drive, mut transform) in &mut driven {
        if let Some(next) = faults.pass(entity, Part::Drive, drive.advance(&transform, dt)) {
            transform.set_if_neq(next);
        }
    }
    faults.sweep(Part::Drive);
}

/// A wall's first sweep starts from the pose that it had when it opted in.
pub(super) fn note_first_pose(
    insert: On<Insert, (MovingWall, Transform, ChildOf)>,
    mut movers: Query<&mut MovingWall>,
    families: Query<&Children>,
    poses: LivePoses,
) {
    let mut note = |entity: Entity| {
        if let Ok(mut mover) = movers.get_mut(entity)
            && !mover.started
        {
            mover.last_pose = poses.of(entity).ok().map(|pose| pose.to_cols_array());
        }
    };
    note(insert.entity);
    if families.contains(insert.entity) {
        // Bounded, in case the parents loop.
        families.iter_descendants(insert.entity).take(DEEPEST * DEEPEST).for_each(note);
    }
}

/// A scene writes its `Transform` over the default one, which no observer hears of. What is written
/// in the tick of the spawn is where the wall starts, not a move.
pub(super) fn confirm_first_poses(
    mut movers: Query<
        (Entity, Ref<Transform>, &mut MovingWall),
        (Added<MovingWall>, Added<Transform>),
    >,
    poses: LivePoses,
) {
    for (entity, transform, mut mover) in &mut movers {
        if !mover.started && transform.last_changed() == transform.added() {
            mover.last_pose = poses.of(entity).ok().map(|pose| pose.to_cols_array());
        }
    }
}

pub(super) fn end_sweeps(
    clock: Clock,
    index: Res<WallIndex>,
    mut movers: Query<(Entity, &mut MovingWall)>,
) {
    if clock.step() > 0.0 {
        for (entity, mut mover) in &mut movers {
            let last_pose =
                index.walls().moving.pose(entity.to_bits()).map(|pose| pose.to_cols_array());
            mover.set_if_neq(MovingWall { last_pose, started: true });
        }
    }
}
