//! Attractors, as the simulation sees them.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use carom_sim::fault::Fault;
use carom_sim::walls::Well;

use crate::common::attractor::Attractor;
use crate::common::order::SpawnOrder;
use crate::common::pose::Poses;
use crate::common::surface::BounceLayers;

#[derive(QueryData)]
pub(crate) struct AttractorData {
    pub entity: Entity,
    attractor: &'static Attractor,
    order: &'static SpawnOrder,
    layers: Option<&'static BounceLayers>,
}

impl AttractorDataItem<'_, '_> {
    pub fn well(&self, poses: &impl Poses) -> Result<Well, Fault> {
        placed(self.attractor.well(self.entity, *self.order, self.layers)?, poses)
    }
}

/// The same attractor, where its entity now is.
pub(crate) fn placed(well: Well, poses: &impl Poses) -> Result<Well, Fault> {
    Ok(Well { centre: poses.of(Entity::from_bits(well.key))?.translation, ..well })
}
