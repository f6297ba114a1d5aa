use core::fmt;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::aim::{Answer, Miss, Shot};
use thiserror::Error;

use crate::dimension::{Linear, Vector32};

/// A shot that meets its target: centre on centre, or as near to that as a wall beside the target allows.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Intercept {
    /// The velocity at the muzzle, without the shooter's. Point the gun along it.
    pub velocity: Vector32,
    /// The bullet's velocity in the world: the same, plus any that it inherits.
    pub bullet_velocity: Vector32,
    /// Where the bullet starts.
    pub muzzle: Vector32,
    /// The seconds from now until it is fired: the gun's delay, and a turret's time to turn.
    pub delay: f32,
    /// The seconds from now until they meet, the delay included.
    pub time: f32,
    /// Where the bullet's centre is as they meet.
    pub point: Vector32,
    /// How often the bullet bounces on the way.
    pub banks: u32,
    /// The gun's budget ran out, so an earlier shot may exist.
    pub cut_short: bool,
    #[reflect(default)]
    pub(super) target: TargetId,
}

/// What a shot is aimed at, for its bullet. Two shots are the same whatever this is.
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
    /// The target is nearer than the end of the barrel. Or, in 3D, it is nearer to the axis of a turret's yaw than
    /// its muzzle's offset lets it aim.
    #[error("the target is nearer than the muzzle")]
    TooClose,
    /// The bullet falls or stops short, or the meeting is past the gun's greatest range or time.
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
    /// The target's or the shooter's velocity is found by watching, which takes one more step.
    #[error("the target has not been watched for a step yet")]
    Watching,
    /// A value of the gun or the target is bad. An [`InputRejected`](crate::events::InputRejected) says which.
    #[error("the gun or the target has a bad value")]
    InvalidInput,
    /// Too many balls bear on the shot to be followed for that long.
    #[error("too many balls bear on the shot to foresee it")]
    Unforeseen,
    /// The shot is outside the yaw or the pitch that a 3D turret allows.
    #[error("the turret cannot point that way")]
    #[cfg_attr(not(dim3), doc(hidden))]
    PastLimits,
}

/// There is no shot.
#[derive(Clone, Copy, Debug, Error, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[error("no shot: {reason}")]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct NoIntercept {
    /// Why.
    pub reason: NoInterceptReason,
    /// The shot that comes nearest, or the one that only walls or limits forbid. Its point is where
    /// the target is at that time.
    pub best_effort: Option<Intercept>,
    /// The gun's budget ran out, so a shot may exist after all.
    pub cut_short: bool,
}

impl From<NoInterceptReason> for NoIntercept {
    fn from(reason: NoInterceptReason) -> Self {
        Self { reason, best_effort: None, cut_short: false }
    }
}

/// The answer to a [`TargetLead`](crate::guns::TargetLead), for the world as the last step left it.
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
    /// The shot, or else the best effort: where to point the gun.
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
