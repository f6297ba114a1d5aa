//! The cache of all walls, as the simulation sees them.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::DAffine2;
use carom_sim::fault::Fault;
use carom_sim::walls::{Sensing, WallProperties, WallSet, Walls};

use crate::prelude::*;

#[derive(Resource, Default)]
pub(crate) struct WallIndex {
    pub(super) fixed: WallSet,
    pub(super) moving: WallSet,
    /// Walls to look at again, for changes that leave no tick behind.
    pub(super) dirty: Vec<Entity>,
    pub(super) synced_at: Option<Tick>,
    pub(super) synced_this_frame: bool,
    /// Counts changes to the fixed walls, so that a ball knows when to look again.
    pub revision: u32,
}

impl WallIndex {
    #[inline]
    pub fn walls(&self) -> Walls<'_> {
        Walls { fixed: &self.fixed, moving: &self.moving }
    }

    pub fn remove(&mut self, entity: Entity) {
        self.moving.remove(entity.to_bits());
        if self.fixed.remove(entity.to_bits()) {
            self.revision = self.revision.wrapping_add(1);
        }
    }

    /// Takes note of damage at once, ahead of the next sync.
    pub fn set_hits_left(&mut self, entity: Entity, hits: u32) {
        if hits == 0 {
            return self.remove(entity);
        }
        self.fixed.set_hits_left(entity.to_bits(), hits);
        self.moving.set_hits_left(entity.to_bits(), hits);
    }
}

/// Everything that makes a wall what it is, but its pose.
#[derive(QueryData)]
pub(crate) struct WallData {
    pub entity: Entity,
    pub wall: Ref<'static, Wall>,
    order: &'static SpawnOrder,
    pub mover: Option<&'static MovingWall>,
    material: Option<&'static BounceMaterial>,
    layers: Option<&'static BounceLayers>,
    response: Option<&'static BounceResponse>,
    breakable: Option<&'static Breakable>,
    sensor: Option<&'static WallSensor>,
    hook: Option<&'static BounceHook>,
}

impl WallDataItem<'_, '_> {
    /// Puts a wall whose shape is sound into a set. A broken one is left out.
    pub fn place(
        &self,
        set: &mut WallSet,
        pose: DAffine2,
        from: Option<DAffine2>,
    ) -> Result<(), Fault> {
        let material = self.material.copied().unwrap_or_default();
        material.check()?;
        let mut layers = BounceLayers::of(self.layers);
        if self.wall.is_hitbox {
            layers.sees = 0;
        }
        let properties = WallProperties {
            key: self.entity.to_bits(),
            order: self.order.0,
            layers,
            sensor: self.sensor.map(|sensor| {
                if *sensor == WallSensor::Center { Sensing::Centre } else { Sensing::Edge }
            }),
            restitution: material.restitution,
            friction: material.friction,
            response: self.response.copied().unwrap_or_default().checked()?,
            hits_left: self.breakable.map(|breakable| breakable.hits),
            hook: self.hook.map(|hook| hook.0.clone()),
        };
        if properties.hits_left == Some(0) {
            set.remove(properties.key);
            return Ok(());
        }
        set.place(properties, &self.wall.shape, self.wall.sides, crate::pose::solid(pose)?, from)
    }
}
