//! Where a gun stands.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::{DVec2, Vec2};
use bevy_transform::components::Transform;
use carom_sim::aim::Shot;
use carom_sim::fault::{Fault, bounded_vector};

use super::gun::Gun;
use super::lead::{Lead, Range};

#[derive(QueryData)]
pub(super) struct Mount {
    pub entity: Entity,
    pub transform: &'static Transform,
    pub parent: Option<&'static ChildOf>,
}

impl MountItem<'_, '_> {
    /// The gun's shot, and whether the shooter's velocity was known, where it matters.
    #[inline]
    pub fn shot(
        &self,
        gun: &Gun,
        turns: bool,
        lead: &Lead,
        range: &Range,
    ) -> Result<(Shot, bool), Fault> {
        let (pivot, offset) = if gun.muzzle_offset == Vec2::ZERO {
            (lead.poses.position(self.transform, self.parent)?, DVec2::ZERO)
        } else {
            bounded_vector("muzzle offset", gun.muzzle_offset)?;
            let pose = lead.poses.of_node(self.transform, self.parent)?;
            let offset = pose.transform_vector2(gun.muzzle_offset.as_dvec2());
            let ahead = pose.matrix2.x_axis.normalize_or(DVec2::X);
            if turns {
                (pose.translation, DVec2::new(ahead.dot(offset), ahead.perp_dot(offset)))
            } else {
                (pose.translation + offset, DVec2::ZERO)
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
                    offset,
                    drift.unwrap_or_default(),
                    (&range.settings, range.context.dt),
                )?
            },
            drift.is_some() || !needs_velocity,
        ))
    }

    /// The barrel of a turret once it points along `aim`, if that differs from its barrel now. It does where a
    /// parent's uneven scale stretches the muzzle's offset.
    pub fn barrel_along(&self, gun: &Gun, lead: &Lead, aim: Vec2) -> Option<DVec2> {
        self.parent.filter(|_| gun.muzzle_offset != Vec2::ZERO)?;
        let frame = lead.poses.frame_of(self.transform, self.parent).ok()?.matrix2;
        let own = lead.poses.of_node(self.transform, None).ok()?.matrix2;
        let (aim, ahead) = (aim.as_dvec2().try_normalize()?, own.x_axis.try_normalize()?);
        let turn = (frame.inverse() * aim).try_normalize()?.rotate(ahead * DVec2::new(1.0, -1.0));
        let offset = frame * turn.rotate(own * gun.muzzle_offset.as_dvec2());
        Some(DVec2::new(aim.dot(offset) + f64::from(gun.barrel), aim.perp_dot(offset)))
    }
}
