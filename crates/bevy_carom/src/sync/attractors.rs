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
        let well = self.attractor.well(self.entity, *self.order, self.layers)?;
        Ok(Well { centre: poses.of(self.entity)?.translation, ..well })
    }
}
