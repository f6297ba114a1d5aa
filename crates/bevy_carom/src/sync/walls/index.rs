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
    /// Whether any of them will move by itself, or on a ball.
    pub is_driven: bool,
    /// The balls that carry them or are tied, sorted.
    pub riders: Vec<Entity>,
}

#[derive(Resource, Default)]
pub(crate) struct WallIndex {
    /// Snapshots share it. A change while one lives copies it first.
    fixed: Arc<WallSet>,
    pub(super) moving: WallSet,
    /// How each entity that carries anything moves, and within a step, its movement.
    pub drivers: Drivers,
    pub(super) movements: Movements,
    /// What moves the walls that change a ball's way,
    pub acting: Carriage,
    /// and what moves those and the sensors and hitboxes too.
    pub sensing: Carriage,
    /// Whether balls push a mechanism, or a drive stops for them.
    pub balls_move_walls: bool,
    /// The pose with which each eased part of a mechanism began this step.
    pub(super) swung: EntityHashMap<Affine>,
    /// The walls that have moved since the last step, or are still on their way.
    pub(super) unswept: Vec<Entity>,
    /// Walls to look at again, for changes that leave no tick behind.
    pub dirty: Vec<Entity>,
    /// A wall that has been spawned into a world of none since the last sync.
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
        // Many bricks are struck in a step, and a rollback writes every wall. No ball need look again.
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

    /// Takes note of damage at once, ahead of the next sync.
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
