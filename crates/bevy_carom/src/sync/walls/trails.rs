//! Sweeps the walls that the game moves without giving them a `MovingWall`.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::index::WallIndex;
use crate::common::drive::MovingWall;
use crate::common::settings::Clock;
use crate::common::trail::{Move, PoseTrail};
use crate::dimension::Affine;

/// A move that comes more than this many steps after the previous move is taken to last that whole time.
const SLOW: f64 = 1.5;

#[derive(SystemParam)]
pub(super) struct Trails<'w, 's> {
    trails: Query<'w, 's, &'static mut PoseTrail>,
    clock: Clock<'w>,
    commands: Commands<'w, 's>,
}

impl Trails<'_, '_> {
    /// Records a wall's pose, in a step of length `dt` or between steps. Returns whether the wall is swept from now on.
    pub fn follow(
        &mut self,
        index: &mut WallIndex,
        (entity, is_swept): (Entity, bool),
        pose: Affine,
        dt: Option<f64>,
    ) -> bool {
        let Ok(mut trail) = self.trails.get_mut(entity) else { return is_swept };
        // Unless steps follow Bevy's fixed clock, frames must not change the trail, or a replayed step would differ.
        if dt.is_none() && self.clock.pace().is_none() {
            index.unswept.push(entity);
            return is_swept;
        }
        dt.into_iter().for_each(|dt| trail.wait(dt as f32));
        let seen = trail.see(pose);
        index.unswept.extend(trail.is_recent().then_some(entity));
        let mover = match seen {
            Some(Move::Jump) if is_swept => MovingWall::automatic(pose, 0.0),
            Some(Move::Onward(from, pause)) if !is_swept => {
                let is_slow = pause > SLOW * self.clock.next_step();
                MovingWall::automatic(from, if is_slow { pause } else { 0.0 })
            }
            _ => return is_swept,
        };
        index.drivers.entry(entity.to_bits()).or_default().mover = Some(mover.read());
        self.commands.entity(entity).try_insert(mover);
        true
    }
}
