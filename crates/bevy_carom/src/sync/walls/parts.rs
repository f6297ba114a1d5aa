//! The components that define a wall. List a new component here, and read it in [`WallDataItem::properties`]. Its edits
//! and its removal are then detected.

use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded, non_negative};
use carom_sim::shape::WallShape;
use carom_sim::walls::{Effect, Sensing, WallProperties};

use crate::common::drive::MovingWall;
use crate::common::ground::GroundChunk;
use crate::common::order::SpawnOrder;
use crate::common::portal::{Portal, ScreenWrap};
use crate::common::response::{BounceHook, BounceResponse, Breakable, LeastImpact, WallSensor};
use crate::common::surface::{Belt, BounceLayers, BounceMaterial, CushionHeight, TouchEvents};
use crate::common::wall::Wall;
use crate::common::zone::{Zone, ZoneHook};

macro_rules! wall_parts {
    (required { $($must:ident: $Must:ty,)* } optional { $($may:ident: $May:ty,)* }) => {
        #[derive(QueryData)]
        #[query_data(contiguous(all))]
        pub(crate) struct WallData {
            pub entity: Entity,
            $(pub $must: Ref<'static, $Must>,)*
            $(pub $may: Option<Ref<'static, $May>>,)*
        }

        /// The components that a wall can lose. This is a struct because a tuple bundle holds only fifteen.
        #[derive(Bundle)]
        pub(super) struct OptionalParts {
            $($may: $May,)*
        }

        impl<'w> WallDataContiguousItem<'w, '_> {
            /// For each column of the table, when each row last changed.
            pub fn changes(&self) -> impl Iterator<Item = &'w [Tick]> {
                let columns = [
                    $(Some(self.$must.changed_ticks_slice()),)*
                    $(self.$may.as_ref().map(|column| column.changed_ticks_slice()),)*
                ];
                columns.into_iter().flatten()
            }
        }
    };
}

wall_parts! {
    required {
        wall: Wall,
        order: SpawnOrder,
    }
    optional {
        transform: Transform,
        parent: ChildOf,
        mover: MovingWall,
        material: BounceMaterial,
        layers: BounceLayers,
        response: BounceResponse,
        breakable: Breakable,
        sensor: WallSensor,
        hook: BounceHook,
        least_impact: LeastImpact,
        touches: TouchEvents,
        belt: Belt,
        height: CushionHeight,
        zone: Zone,
        zone_hook: ZoneHook,
        portal: Portal,
        wrap: ScreenWrap,
        chunk: GroundChunk,
    }
}

impl WallDataItem<'_, '_> {
    /// Everything about the wall except its pose and shape.
    pub fn properties(&self) -> Result<WallProperties, Fault> {
        let material = self.material.as_deref().copied().unwrap_or_default();
        material.check()?;
        let least_impact = self.least_impact.as_deref().map_or(0.0, |least| least.0);
        non_negative("least impact", least_impact)?;
        let (belt, height) = (
            self.belt.as_deref().map_or(0.0, |it| it.0),
            self.height.as_deref().map_or(0.0, |it| it.0),
        );
        bounded("belt speed", belt)?;
        bounded("cushion height", height)?;
        if height.abs() >= 1.0 {
            return Err(Fault::OutOfRange("cushion height"));
        }
        let mut layers = BounceLayers::of(self.layers.as_deref());
        let hidden = if self.wall.is_hitbox { core::mem::take(&mut layers.sees) } else { 0 };
        let effect = self.effect()?.map(Arc::new);
        let sensor = match (&effect, self.sensor.as_deref()) {
            (None, None) => None,
            (None, Some(WallSensor::Edge)) => Some(Sensing::Edge),
            _ => Some(Sensing::Centre),
        };
        Ok(WallProperties {
            key: self.entity.to_bits(),
            order: self.order.0,
            layers,
            sensor,
            sees_shots: if effect.is_none() { hidden } else { 0 },
            restitution: material.restitution,
            friction: material.friction,
            falloff: material.falloff,
            response: self.response.as_deref().copied().unwrap_or_default().checked()?,
            hits_left: self.breakable.as_deref().map(|breakable| breakable.hits),
            least_impact,
            belt,
            height,
            is_hit_by_touch: self.breakable.as_deref().is_some_and(|breakable| breakable.by_touch),
            reports_touches: self.touches.is_some(),
            part_of: self.chunk.as_ref().and(self.parent.as_ref()).map(|it| it.parent().to_bits()),
            hook: self.hook.as_deref().map(|hook| hook.0.clone()),
            effect,
        })
    }

    fn effect(&self) -> Result<Option<Effect>, Fault> {
        Ok(Some(
            match (self.zone.as_deref(), self.portal.as_deref(), &self.wrap, &self.wall.shape) {
                (None, None, None, _) => return Ok(None),
                (Some(zone), None, None, _) => Effect::Zone(zone.rules(self.zone_hook.as_deref())?),
                (None, Some(portal), None, _) if portal.exit == self.entity => {
                    return Err(Fault::Loops);
                }
                (None, Some(portal), None, _) => Effect::Portal(portal.exit.to_bits()),
                #[cfg(not(dim3))]
                (None, None, Some(_), &WallShape::Rectangle { size, center })
                    if size.min_element() > 0.0 =>
                {
                    Effect::Wrap(bevy_math::Rect::from_center_size(center, size))
                }
                (None, None, ..) => return Err(Fault::Missing("rectangle for its ScreenWrap")),
                _ => return Err(Fault::Conflicts("more than one of Zone, Portal and ScreenWrap")),
            },
        ))
    }
}
