use core::fmt;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::aim::{Answer, Miss, Shot};
use thiserror::Error;

use crate::dimension::{Linear, Vector32};

/// A shot that hits its target. The bullet's centre meets the target's centre, or comes as near as a wall beside the
/// target allows.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Intercept {
    /// The bullet's velocity at the muzzle, without the shooter's velocity. Point the gun along this.
    pub velocity: Vector32,
    /// The bullet's velocity in world space: `velocity`, plus any velocity that it inherits from the shooter.
    pub bullet_velocity: Vector32,
    /// Where the bullet starts.
    pub muzzle: Vector32,
    /// The seconds from now until the bullet is fired: the gun's delay, plus the time that a turret needs to turn.
    pub delay: f32,
    /// The seconds from now until the hit, including the delay.
    pub time: f32,
    /// The position of the bullet's centre at the hit.
    pub point: Vector32,
    /// How many times the bullet bounces on the way.
    pub banks: u32,
    /// True if the gun's budget ran out, so a shot that hits sooner may exist.
    pub cut_short: bool,
    #[reflect(default)]
    pub(super) target: TargetId,
}

/// The entity that a shot is aimed at, to pass on to its bullet. It is ignored when two shots are compared.
#[derive(Clone, Copy, Default, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(super) struct TargetId(pub Option<Entity>);

impl PartialEq for TargetId {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for TargetId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("..")
    }
}

/// Why there is no shot.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum NoInterceptReason {
    /// The target outruns the bullet.
    #[error("the bullet is too slow")]
    TooSlow,
    /// The target is nearer than the end of the barrel. In 3D, it may instead be so near a turret's yaw axis that the
    /// offset muzzle cannot point at it.
    #[error("the target is nearer than the muzzle")]
    TooClose,
    /// The bullet falls or stops short, or the hit would be beyond the gun's `max_range` or `max_time`.
    #[error("the target is out of range")]
    OutOfRange,
    /// A wall, a zone or a ball is in the way.
    #[error("the way is blocked")]
    Blocked,
    /// The target has despawned or is disabled.
    #[error("the target is gone")]
    TargetGone,
    /// No target is chosen, or no step has run yet.
    #[error("there is no target")]
    NoTarget,
    /// Carom must watch the target or the shooter to find its velocity. That takes one more step.
    #[error("the target has not been watched for a step yet")]
    Watching,
    /// A value of the gun or the target is bad. An [`InputRejected`](crate::events::InputRejected) says which.
    #[error("the gun or the target has a bad value")]
    InvalidInput,
    /// Too many balls affect the shot, so Carom cannot predict them that far ahead.
    #[error("too many balls affect the shot to predict it")]
    Unforeseen,
    /// The shot is outside the yaw or the pitch that a 3D turret allows.
    #[error("the turret cannot point that way")]
    #[cfg_attr(not(dim3), doc(hidden))]
    PastLimits,
}

/// The result when a gun has no shot that hits its target.
#[derive(Clone, Copy, Debug, Error, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[error("no shot: {reason}")]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct NoIntercept {
    /// Why there is no shot.
    pub reason: NoInterceptReason,
    /// The shot that comes nearest, or the shot that would hit if no wall or limit prevented it. Its `point` is the
    /// target's position at its `time`.
    pub best_effort: Option<Intercept>,
    /// True if the gun's budget ran out, so a shot may still exist.
    pub cut_short: bool,
}

impl From<NoInterceptReason> for NoIntercept {
    fn from(reason: NoInterceptReason) -> Self {
        Self { reason, best_effort: None, cut_short: false }
    }
}

/// The shot that a [`TargetLead`](crate::guns::TargetLead) has found, for the world at the end of the last step.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(map_entities)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct LeadSolution {
    /// The shot, or why there is none.
    pub shot: Result<Intercept, NoIntercept>,
}

impl Default for LeadSolution {
    fn default() -> Self {
        Self { shot: Err(NoInterceptReason::NoTarget.into()) }
    }
}

impl MapEntities for LeadSolution {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let aim = self.shot.as_mut().map_or_else(|miss| miss.best_effort.as_mut(), Some);
        aim.into_iter().for_each(|aim| aim.target.0.map_entities(mapper));
    }
}

impl LeadSolution {
    /// Where to point the gun: the shot if there is one, or else the best effort.
    pub fn aim(&self) -> Option<Intercept> {
        self.shot.map_or_else(|miss| miss.best_effort, Some)
    }
}

#[inline]
pub(super) fn intercept(
    shot: &Shot,
    Answer { aim, miss, cut_short }: Answer,
) -> Result<Intercept, NoIntercept> {
    let (muzzle, bullet_velocity) = shot.launch(aim.direction, aim.speed);
    let found = Intercept {
        velocity: (aim.direction * aim.speed).narrow(),
        bullet_velocity: bullet_velocity.narrow(),
        muzzle: muzzle.narrow(),
        delay: shot.delay as f32,
        time: aim.time as f32,
        point: aim.point.narrow(),
        banks: aim.banks,
        cut_short,
        target: TargetId((shot.target != shot.nobody).then(|| Entity::from_bits(shot.target))),
    };
    let is_finite = found.point.is_finite() && found.time.is_finite() && found.velocity.is_finite();
    let reason = match miss {
        None if is_finite => return Ok(found),
        None | Some(Miss::OutOfRange) => NoInterceptReason::OutOfRange,
        Some(Miss::TooSlow) => NoInterceptReason::TooSlow,
        Some(Miss::TooClose) => NoInterceptReason::TooClose,
        Some(Miss::Unforeseen) => NoInterceptReason::Unforeseen,
        Some(Miss::Blocked) => NoInterceptReason::Blocked,
    };
    Err(NoIntercept { reason, best_effort: is_finite.then_some(found), cut_short })
}
