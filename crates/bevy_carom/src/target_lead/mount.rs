//! Where a gun is mounted.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_transform::components::Transform;
use carom_sim::aim::{Barrel, Shot};
use carom_sim::fault::{Fault, bounded_vector};

use super::gun::Gun;
use super::lead::{Lead, Range};
use crate::dimension::{Mapping, Stored, Vector32};

#[derive(QueryData)]
pub(super) struct Mount {
    pub entity: Entity,
    pub transform: &'static Transform,
    pub parent: Option<&'static ChildOf>,
}

impl MountItem<'_, '_> {
    /// Returns the gun's shot, and a flag that is false if the shot needs the shooter's velocity and that is unknown.
    #[inline]
    pub fn shot(
        &self,
        gun: &Gun,
        turns: bool,
        lead: &Lead,
        range: &Range,
    ) -> Result<(Shot, bool), Fault> {
        let (pivot, barrel) = if gun.muzzle_offset == Vector32::ZERO {
            (lead.poses.position(self.transform, self.parent)?, Barrel::default())
        } else {
            bounded_vector("muzzle offset", gun.muzzle_offset)?;
            let pose = lead.poses.of_node(self.transform, self.parent)?;
            let offset = pose.vector_to(gun.muzzle_offset.wide());
            if turns {
                (pose.translation, self.barrel(lead, pose, offset)?)
            } else {
                (pose.translation + offset, Barrel::default())
            }
        };
        let needs_velocity = gun.inherits_velocity || gun.delay > 0.0;
        let drift = if needs_velocity || turns || gun.avoids_shooter {
            lead.velocity(range, self.entity)?
        } else {
            None
        };
        Ok((
            Shot {
                shooter: self.entity.to_bits(),
                ..gun.shot(
                    pivot,
                    barrel,
                    drift.unwrap_or_default(),
                    (&range.settings, range.context.dt),
                )?
            },
            drift.is_some() || !needs_velocity,
        ))
    }
}
