//! Records the drive goals and transforms that a game writes in its frames, and how long each move took.

use core::time::Duration;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};

use crate::common::drive::{MovingWall, WallDrive};
use crate::common::pose::{LivePoses, Poses};
use crate::common::settings::Clock;
use crate::common::waypoints::Waypoints;
use crate::dimension::POSE;

/// A mouse reports less often than some screens draw. So if a transform moves within this many steps of its last move,
/// the new move is taken to last the whole time between them.
const REPORTING: f64 = 1.5;

/// Each moving wall's goal or pose when it was last checked, and the time at which a frame last changed it.
#[derive(Resource, Default)]
pub(super) struct Seen(EntityHashMap<([f64; POSE], Option<Duration>)>);

fn look(entity: Entity, drive: Option<&WallDrive>, poses: &LivePoses) -> [f64; POSE] {
    match drive.map(|drive| drive.orders().pointer_goal().unwrap_or_default().to_array()) {
        Some(goal) => core::array::from_fn(|rank| goal.get(rank).map_or(0.0, |&it| it.into())),
        None => poses.of(entity).unwrap_or_default().to_cols_array(),
    }
}

/// Records the goals and poses after the fixed steps, so that their changes do not count as moves in a frame.
pub(super) fn pass_over_steps(
    movers: Query<(Entity, Option<&WallDrive>), (With<MovingWall>, Without<Waypoints>)>,
    poses: LivePoses,
    mut seen: ResMut<Seen>,
) {
    let mut count = 0;
    for (entity, drive) in &movers {
        seen.0.entry(entity).or_default().0 = look(entity, drive, &poses);
        count += 1;
    }
    if seen.0.len() > count {
        seen.0.retain(|&entity, _| movers.contains(entity));
    }
}

pub(super) fn note_moves(
    mut movers: Query<(Entity, Option<&WallDrive>, &mut MovingWall), Without<Waypoints>>,
    poses: LivePoses,
    mut seen: ResMut<Seen>,
    clock: Clock,
    time: Option<Res<Time<Virtual>>>,
) {
    let Some((time, pace)) = time.zip(clock.pace()) else { return };
    let (frame, dt) = (time.delta_secs_f64() * pace, clock.next_step());
    for (entity, drive, mut mover) in &mut movers {
        let now = look(entity, drive, &poses);
        let (old, changed_at) = seen.0.entry(entity).or_insert((now, None));
        if core::mem::replace(old, now) == now {
            continue;
        }
        let since =
            changed_at.replace(time.elapsed()).map(|last| time.elapsed().saturating_sub(last));
        let pause = since.map_or(f64::INFINITY, |since| since.as_secs_f64() * pace);
        match drive {
            Some(drive) => mover.hand.note(
                drive.orders().pointer_goal(),
                drive.follows_hand,
                [pause, frame, dt],
            ),
            None => mover.hand.owe(if pause <= REPORTING * dt { pause } else { frame }, dt),
        }
    }
}
