//! Copies each ball's radius to where rays read it, so that a system can cast them and edit balls.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;

use super::ticks::newer_rows;
use crate::common::ball::Ball;
use crate::common::ball_state::BallState;

/// Copies the radius whenever a `BallState` is inserted, since a reused bullet is given a new state.
pub(super) fn copy_radius(
    insert: On<Insert, BallState>,
    mut balls: Query<(&Ball, &mut BallState), Allow<Disabled>>,
) {
    if let Ok((ball, mut state)) = balls.get_mut(insert.entity) {
        state.radius = ball.radius;
    }
}

pub(super) fn copy_radii(
    mut balls: Query<(Entity, Ref<Ball>, &mut BallState, Has<Disabled>)>,
    ticks: SystemChangeTick,
    mut edited: Local<Vec<Entity>>,
) {
    if let Ok(tables) = balls.contiguous_iter() {
        for (entities, ball, ..) in tables {
            newer_rows(ball.changed_ticks_slice(), ticks.last_run(), ticks.this_run(), |row| {
                edited.push(entities[row]);
            });
        }
    } else {
        edited.extend(balls.iter().map(|(entity, ..)| entity));
    }
    let mut edited = balls.iter_many_mut(edited.drain(..));
    while let Some((_, ball, mut state, _)) = edited.fetch_next() {
        state.bypass_change_detection().radius = ball.radius;
    }
}
