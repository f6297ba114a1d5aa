//! A gun that follows its entity.

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::{DVec2, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use bevy_utils::Parallel;
use carom_sim::aim::Shot;
use carom_sim::fault::bounded_vector;

use super::query::Range;
use super::shortcut::Shortcut;
use crate::faults::Part;
use crate::pose::Poses;
use crate::prelude::*;

/// Aims a gun, at this entity's place, at a target. The answer is in [`LeadSolution`] each step.
///
/// Fire it from a fixed step: the solution is for the world as the last step left it, which is how
/// the next `FixedUpdate` finds it.
#[derive(Component, MapEntities, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[require(Transform, LeadSolution)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct TargetLead {
    /// What to hit. A [`TargetPicker`] sets it for you.
    #[entities]
    pub target: Option<Entity>,
    /// The gun.
    pub gun: Gun,
}

impl TargetLead {
    /// Aims a gun, or a bullet of this speed, at `target`.
    pub fn new(target: Entity, gun: impl Into<Gun>) -> Self {
        Self { target: Some(target), gun: gun.into() }
    }

    /// A gun with no target yet.
    pub fn unaimed(gun: impl Into<Gun>) -> Self {
        Self { target: None, gun: gun.into() }
    }
}

/// Where a gun stands.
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
        lead: &LeadQuery,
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
        let drift = if needs_velocity || turns { lead.velocity(range, self.entity)? } else { None };
        Ok((
            gun.shot(pivot, offset, drift.unwrap_or_default(), range.gravity)?,
            drift.is_some() || !needs_velocity,
        ))
    }
}

/// The long way, which takes every gun and target. `unwatched` gets those whose motion is unknown.
#[inline(never)]
fn solve(
    mount: MountItem,
    aim: &TargetLead,
    mut turret: Option<Mut<Turret>>,
    (lead, range): (&LeadQuery, &Range),
    unwatched: &Parallel<Vec<Entity>>,
) -> Result<Intercept, NoIntercept> {
    let mut answer = || {
        let checked = turret
            .as_deref()
            .map_or(Ok(()), Turret::check)
            .and_then(|()| mount.shot(&aim.gun, turret.is_some(), lead, range));
        let (shot, shooter_known) = lead.pass(mount.entity, Part::Gun, checked)?;
        let target = aim.target.ok_or(NoInterceptReason::NoTarget)?;
        let (mut answer, target_known) = lead.at_entity(range, &shot, target, Part::Target);
        if !(shooter_known && target_known) {
            let unknown = [(target, target_known), (mount.entity, shooter_known)]
                .into_iter()
                .filter(|(_, known)| !known);
            unwatched.borrow_local_mut().extend(unknown.map(|(entity, _)| entity));
            answer = Err(NoIntercept {
                best_effort: LeadSolution { shot: answer }.aim(),
                ..NoInterceptReason::Watching.into()
            });
        }
        let Some(turret) = &mut turret else { return answer };
        let later = |wait: f64| {
            lead.at_entity(range, &Shot { delay: shot.delay + wait, ..shot }, target, Part::Target)
                .0
        };
        lead.pass(mount.entity, Part::Gun, turret.plan(&mount, lead, answer, later))?
    };
    let shot = answer();
    if let Some(turret) = turret.as_mut().filter(|_| LeadSolution { shot }.aim().is_none()) {
        turret.stand_down();
    }
    shot
}

#[inline(always)]
fn answer(
    (mount, aim, mut solution, turret): (
        MountItem,
        &TargetLead,
        Mut<LeadSolution>,
        Option<Mut<Turret>>,
    ),
    (lead, range, shortcut, unwatched): (&LeadQuery, &Range, &Shortcut, &Parallel<Vec<Entity>>),
) {
    let quick = if turret.is_none() { shortcut.solve(&mount, aim, range) } else { None };
    solution.shot = match quick {
        Some(shot) => Ok(shot),
        None => solve(mount, aim, turret, (lead, range), unwatched),
    };
}

pub(super) fn solve_all(
    mut guns: Query<(Mount, &TargetLead, &mut LeadSolution, Option<&mut Turret>)>,
    lead: LeadQuery,
    shortcut: Shortcut,
    mut unwatched: Local<Parallel<Vec<Entity>>>,
    mut commands: Commands,
) {
    let range = lead.range();
    let tools = (&lead, &range, &shortcut, &*unwatched);
    if guns.count() < 16 {
        guns.iter_mut().for_each(|gun| answer(gun, tools));
    } else {
        carom_sim::task_pool();
        guns.par_iter_mut()
            .batching_strategy(BatchingStrategy::new().min_batch_size(8))
            .for_each_init(
                || (),
                #[inline(always)]
                |(), gun| answer(gun, tools),
            );
    }
    for entity in unwatched.iter_mut().flat_map(|found| found.drain(..)) {
        if let Ok(position) = lead.position(entity) {
            commands.entity(entity).try_insert_if_new(WatchedMotion::seen_at(position.as_vec2()));
        }
    }
    lead.faults.sweep(Part::Gun);
    lead.faults.sweep(Part::Target);
}
