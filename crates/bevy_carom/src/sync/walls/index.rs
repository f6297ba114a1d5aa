//! The cache of all walls, as the simulation sees them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use carom_sim::drive::{Drivers, Movements};
use carom_sim::fault::Fault;
use carom_sim::shape::{WallShape, WallSides};
use carom_sim::walls::{WallEdits, WallProperties, WallSet, Walls};

use crate::dimension::Affine;

/// What moves some of the walls and attractors.
#[derive(Default)]
pub(crate) struct Carriage {
    /// Whether any of those walls and attractors will move by itself, or is carried by a ball.
    pub is_driven: bool,
    /// The balls that carry those walls and attractors, and the balls that are tied. Sorted.
    pub riders: Vec<Entity>,
}

#[derive(Resource, Default)]
pub(crate) struct WallIndex {
    /// The fixed walls. Snapshots share this set, so a change copies it first while any snapshot exists.
    fixed: Arc<WallSet>,
    pub(super) moving: WallSet,
    /// `drivers` says how each entity that carries anything moves. `movements` holds its movement within a step.
    pub drivers: Drivers,
    pub(super) movements: Movements,
    /// What moves the walls that change a ball's path.
    pub acting: Carriage,
    /// What moves those walls, and also the sensors and hitboxes.
    pub sensing: Carriage,
    /// Whether balls push a mechanism, or a drive stops for them.
    pub balls_move_walls: bool,
    /// The pose at the start of this step of each part of a mechanism that has `SmoothMotion`.
    pub(super) swung: EntityHashMap<Affine>,
    /// The walls that have moved since the last step, or have not finished their move.
    pub(super) unswept: Vec<Entity>,
    /// Walls to check again, because of changes that leave no change tick.
    pub dirty: Vec<Entity>,
    /// A wall that was spawned since the last sync, while the index was empty. A query warns about it.
    pub(super) awaited: Option<Entity>,
    has_warned: AtomicBool,
    pub(super) synced_at: Option<Tick>,
    pub(super) synced_this_frame: bool,
    /// Where the fixed walls have changed since the last step.
    pub edits: WallEdits,
}

impl WallIndex {
    #[inline]
    pub fn walls(&self) -> Walls<'_> {
        Walls { fixed: &self.fixed, moving: &self.moving }
    }

    #[inline]
    pub fn warn_if_early(&self) {
        if let Some(wall) = self.awaited
            && !self.has_warned.swap(true, Ordering::Relaxed)
        {
            log::warn!(
                "a query sees no walls, since the wall of {wall} has only just been spawned: queue the SyncWalls command before it, or ask later"
            );
        }
    }

    pub fn remove(&mut self, entity: Entity) {
        self.moving.remove(entity.to_bits());
        if self.fixed.contains(entity.to_bits()) {
            self.edits.note_removal(&self.fixed, entity.to_bits());
            Arc::make_mut(&mut self.fixed).remove(entity.to_bits());
        }
    }

    pub fn share_fixed(&self) -> Arc<WallSet> {
        Arc::clone(&self.fixed)
    }

    pub(super) fn place_fixed(
        &mut self,
        properties: WallProperties,
        (shape, sides): (&WallShape, WallSides),
        is_new: bool,
        pose: Affine,
    ) -> Result<(), Fault> {
        let key = properties.key;
        // If at most the hit count has changed, record no edit, so that no ball has to sweep again. This is common:
        // many bricks are struck in a step, and a rollback writes every wall.
        if !is_new && self.fixed.is_only_worn(&properties, pose) {
            if let Some(hits) = properties.hits_left {
                Arc::make_mut(&mut self.fixed).set_hits_left(key, hits);
            }
            return Ok(());
        }
        self.edits.note_removal(&self.fixed, key);
        Arc::make_mut(&mut self.fixed).place(properties, shape, sides, pose)?;
        self.edits.note_placing(&self.fixed, key);
        Ok(())
    }

    pub(super) fn commit(&mut self) {
        // A set that is still shared has not been edited.
        if let Some(fixed) = Arc::get_mut(&mut self.fixed) {
            fixed.commit();
        }
        self.moving.commit();
    }

    /// Records a wall's damage at once, without waiting for the next sync.
    pub fn set_hits_left(&mut self, entity: Entity, hits: u32) {
        if hits == 0 {
            return self.remove(entity);
        }
        if self.fixed.contains(entity.to_bits()) {
            Arc::make_mut(&mut self.fixed).set_hits_left(entity.to_bits(), hits);
        }
        self.moving.set_hits_left(entity.to_bits(), hits);
    }
}
