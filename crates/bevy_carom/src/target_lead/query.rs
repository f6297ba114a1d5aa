use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use carom_sim::aim::Shot;
use carom_sim::fault::bounded_vector;

use super::gun::{Gun, Shooter};
use super::lead::{Lead, LeadSources, Range, steady};
use super::motion::TargetMotion;
use super::solution::{Intercept, NoIntercept};
use crate::common::faults::Part;
use crate::dimension::{Stored, Vector32};
use crate::sync::mirror::{Anything, MirroredPoses};

/// A system parameter that solves a shot immediately, from any system.
///
/// It reads the components of balls and targets. The same system can still write the transforms of other entities, in a
/// query with `Without<Ball>` and `Without<Wall>`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// fn trick_shot(target: Single<Entity, With<Ball>>, lead: LeadQuery, mut commands: Commands) {
///     let gun = Gun::new(500.0).with_banks(2);
///     if let Ok(shot) = lead.solve(Vec2::ZERO, &gun, *target) {
///         commands.spawn(gun.fire(&shot));
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct LeadQuery<'w, 's> {
    sources: LeadSources<'w, 's>,
    poses: MirroredPoses<'w, 's, Anything>,
}

impl LeadQuery<'_, '_> {
    /// Solves a shot at an entity.
    ///
    /// If the target's motion can be found only from its `Transform`, this fails with the reason
    /// [`Watching`](crate::guns::NoInterceptReason::Watching) until Carom has watched the target for one step. A target
    /// whose `Transform` was never written counts as standing still.
    ///
    /// # Errors
    /// If there is no shot. The error gives the reason and a best effort.
    pub fn solve(
        &self,
        from: impl Into<Shooter>,
        gun: &Gun,
        target: Entity,
    ) -> Result<Intercept, NoIntercept> {
        let lead = self.sources.with(&self.poses);
        let range = lead.range();
        let shot = shot(&lead, &range, from.into(), gun)?;
        let (answer, is_known) = lead.at_entity(&range, &shot, target, Part::Query);
        // A rollback writes every transform, so change detection means something only on Bevy's fixed clock.
        let is_still = || lead.clock.pace().is_some() && !self.poses.were_written(target);
        if is_known || is_still() { answer } else { lead.watch([target], answer) }
    }

    /// Solves a shot at a point that moves as `motion` says.
    ///
    /// # Errors
    /// If there is no shot. The error gives the reason and a best effort.
    pub fn solve_at(
        &self,
        from: impl Into<Shooter>,
        gun: &Gun,
        point: Vector32,
        motion: TargetMotion,
    ) -> Result<Intercept, NoIntercept> {
        let lead = self.sources.with(&self.poses);
        let range = lead.range();
        let shot = shot(&lead, &range, from.into(), gun)?;
        let course =
            bounded_vector("target's position", point).and_then(|()| steady(point.wide(), motion));
        let mut course = lead.pass(Entity::PLACEHOLDER, Part::Query, course)?;
        lead.at_course(&range, &shot, &mut course)
    }
}

fn shot(lead: &Lead, range: &Range, from: Shooter, gun: &Gun) -> Result<Shot, NoIntercept> {
    let pivot = from.position.wide() + gun.muzzle_offset.wide();
    let shot = gun.shot(
        pivot,
        Default::default(),
        from.velocity.wide(),
        (&range.settings, range.context.dt),
    );
    let shooter = from.entity.unwrap_or(Entity::PLACEHOLDER);
    lead.index.warn_if_early();
    lead.pass(shooter, Part::Query, shot.map(|shot| Shot { shooter: shooter.to_bits(), ..shot }))
}
