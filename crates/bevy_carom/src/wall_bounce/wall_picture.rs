//! Interpolates where walls are drawn. Only their `GlobalTransform` changes, so physics and queries are not affected.

use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};

use super::step::{Clocks, Stepping};
use crate::common::ball::Ball;
use crate::common::drive::MovingWall;
use crate::common::plane::Sighting;
use crate::common::pose::{self, DEEPEST, LivePoses, Poses};
use crate::common::smooth::SmoothMotion;

/// The entities that were interpolated in the last frame.
#[derive(Resource, Default)]
pub(super) struct Eased(Vec<Entity>);

/// Makes Bevy recompute the true `GlobalTransform` of the interpolated entities.
pub(super) fn undo(mut eased: ResMut<Eased>, mut transforms: Query<&mut Transform>) {
    for entity in eased.0.drain(..) {
        transforms.get_mut(entity).into_iter().for_each(|mut transform| transform.set_changed());
    }
}

pub(super) fn ease(
    walls: Query<(Entity, &SmoothMotion, Option<&MovingWall>), Without<Ball>>,
    mut pictures: Query<
        (&mut GlobalTransform, Option<&Children>, Has<SmoothMotion>),
        Without<Ball>,
    >,
    poses: LivePoses,
    (clocks, stepping): (Clocks, Res<Stepping>),
    mut eased: ResMut<Eased>,
    mut below: Local<Vec<(Entity, usize)>>,
) {
    let Some(fraction) = stepping.fraction(&clocks) else { return };
    for (wall, smooth, mover) in &walls {
        let shown = smooth.pose_at(fraction).filter(|_| !mover.is_some_and(|it| it.is_jumping()));
        let Some((shown, pose)) =
            shown.zip(poses.of(wall).and_then(pose::solid).ok()).filter(|it| it.0 != it.1)
        else {
            continue;
        };
        let back = Sighting::of_root(poses.plane()).in_world(shown * pose.inverse());
        eased.0.push(wall);
        below.push((wall, 0));
        while let Some((entity, depth)) = below.pop() {
            // A child with its own `SmoothMotion` is interpolated separately.
            if let Ok((mut picture, children, is_smooth)) = pictures.get_mut(entity)
                && (depth == 0 || !is_smooth)
            {
                *picture = (back * picture.affine()).into();
                below.extend(
                    children
                        .into_iter()
                        .flatten()
                        .filter(|_| depth < DEEPEST)
                        .map(|&it| (it, depth + 1)),
                );
            }
        }
    }
}
