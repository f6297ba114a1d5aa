use bevy_ecs::prelude::*;
use bevy_math::Quat;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, extent};

use super::aim::TargetLead;
use super::lead::Lead;
use super::mount::MountItem;
use super::solution::{Intercept, LeadSolution, NoIntercept, NoInterceptReason};
use super::swing::{self, Limits, Swing};
use crate::common::threads::for_each;
use crate::common::{pose, storable};
use crate::dimension::{IS_3D, Vector32};

/// The time to turn and the shot depend on each other. This is the most iterations for finding both.
const ROUNDS: u32 = 8;
/// The precision of a stored rotation, in radians.
const ANGLE_ROUNDING: f64 = 1.0e-6;

/// Turns its entity to aim along its [`LeadSolution`], at a limited rate. In 2D it aims the entity's +X axis. In 3D it
/// aims the forward axis, −Z, by a yaw and a pitch relative to its parent, which is called the *hull*.
///
/// While the turret is still turning, the solution is the shot that it can fire once it has turned. The shot's delay
/// includes the time to turn. If there is no shot, the turret follows the best effort.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(TargetLead, pose::LastTurn)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Turret {
    /// The top turning speed about each axis, in radians per second. It may be infinite. No limit by default.
    pub turn_rate: f32,
    /// The minimum and maximum yaw, in radians to the left of the hull's forward direction. The turret never swings
    /// through the angles outside this range. No limits by default.
    #[cfg(dim3)]
    pub yaw_limits: Option<[f32; 2]>,
    /// The minimum and maximum pitch, in radians above the hull's horizontal plane. No limits by default.
    #[cfg(dim3)]
    pub pitch_limits: Option<[f32; 2]>,
    /// How much better a new target must be before the turret switches to it. The turret keeps the target that its
    /// [`TargetPicker`](crate::guns::TargetPicker) chose until another is nearer, or can be hit sooner, by this
    /// fraction. When ranking by score, any higher score is enough. 0.2 by default.
    #[reflect(default = "usual_margin")]
    pub margin: f32,
    /// Whether the turret has already switched targets during this swing. If so, it keeps this target until it is
    /// aimed.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) is_committed: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    on_target: bool,
    /// The rotation planned for this step, held until `turn_turrets` applies it.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    turn: Option<Quat>,
}

const fn usual_margin() -> f32 {
    0.2
}

impl Default for Turret {
    fn default() -> Self {
        Self::new(f32::INFINITY)
    }
}

impl Turret {
    /// A turret that turns at `turn_rate` radians per second.
    pub const fn new(turn_rate: f32) -> Self {
        Self {
            turn_rate: storable(turn_rate),
            margin: usual_margin(),
            is_committed: false,
            on_target: false,
            turn: None,
            #[cfg(dim3)]
            yaw_limits: None,
            #[cfg(dim3)]
            pitch_limits: None,
        }
    }

    /// Sets [`Self::margin`].
    #[must_use]
    pub const fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets [`Self::yaw_limits`].
    #[cfg(dim3)]
    #[must_use]
    pub const fn with_yaw_limits(self, least: f32, greatest: f32) -> Self {
        Self { yaw_limits: Some([least, greatest]), ..self }
    }

    /// Sets [`Self::pitch_limits`].
    #[cfg(dim3)]
    #[must_use]
    pub const fn with_pitch_limits(self, least: f32, greatest: f32) -> Self {
        Self { pitch_limits: Some([least, greatest]), ..self }
    }

    /// Whether there is a shot and the turret points along it. Fire when this is true.
    pub fn is_on_target(&self) -> bool {
        self.on_target
    }

    fn limits(&self) -> Limits {
        #[cfg(not(dim3))]
        return Limits;
        #[cfg(dim3)]
        return [self.yaw_limits, self.pitch_limits];
    }

    /// Whether the shot is within the turret's yaw and pitch limits.
    pub(super) fn reaches(&self, mount: &MountItem, lead: &Lead, shot: &Intercept) -> bool {
        !IS_3D
            || self
                .check()
                .and_then(|()| Swing::new(mount, lead, self.limits()))
                .is_ok_and(|it| it.reaches(shot.velocity))
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        #[cfg(dim3)]
        for [least, greatest] in self.limits().into_iter().flatten() {
            [least, greatest]
                .into_iter()
                .try_for_each(|it| carom_sim::fault::bounded("limit", it))?;
            if least > greatest {
                return Err(Fault::Conflicts("limits in the wrong order: the least comes first"));
            }
        }
        extent("turn rate", self.turn_rate).and(extent("margin", self.margin))
    }

    pub(super) fn stand_down(&mut self) {
        (self.on_target, self.turn) = (false, None);
    }

    /// A fast path of [`Self::plan`] for a turret with no parent that is certain to face `aim` within a step of `dt`.
    /// Returns whether it planned the turn.
    #[inline]
    pub(super) fn plan_short_turn(
        &mut self,
        transform: &Transform,
        aim: Vector32,
        dt: f64,
    ) -> bool {
        let turn = swing::short_turn(transform, aim, f64::from(self.turn_rate) * dt)
            .filter(|_| self.check().is_ok());
        turn.map(|turn| (self.on_target, self.turn) = (true, turn)).is_some()
    }

    /// Chooses this step's turn. `shot` is the shot for firing now, and `later` solves the shot for a given wait.
    pub(super) fn plan(
        &mut self,
        mount: &MountItem,
        lead: &Lead,
        mut shot: Result<Intercept, NoIntercept>,
        later: impl Fn(f64) -> Result<Intercept, NoIntercept>,
    ) -> Result<Result<Intercept, NoIntercept>, Fault> {
        let swing = Swing::new(mount, lead, self.limits())?;
        let aim_of = |shot: Result<Intercept, NoIntercept>| {
            LeadSolution { shot }.aim().map(|aim| aim.velocity)
        };
        let way = |shot| aim_of(shot).map_or(0.0, |aim| swing.angle_to(aim));
        let (dt, mut waits) =
            (Some(lead.clock.step()).filter(|&dt| dt > 0.0).unwrap_or(lead.clock.next_step()), 0.0);
        let most = if lead.clock.step() > 0.0 { f64::from(self.turn_rate) * dt } else { 0.0 };
        let mut angle = way(shot);
        for round in 0..ROUNDS {
            let needed = ((angle - ANGLE_ROUNDING) / most - 1.0).ceil().max(0.0);
            // Late iterations may only lengthen the wait, so that it cannot alternate between two values.
            let settled = needed == waits || (round >= ROUNDS / 2 && needed < waits);
            if settled || shot.is_err() || needed * dt > carom_sim::aim::LOOKAHEAD {
                break;
            }
            waits = needed.max(1.0);
            shot = later(waits * dt);
            angle = way(shot);
        }
        self.turn = aim_of(shot).and_then(|aim| swing.towards(aim, most));
        if let Some(barred) = shot.ok().filter(|shot| !swing.reaches(shot.velocity)) {
            shot = Err(NoIntercept {
                best_effort: Some(barred),
                ..NoInterceptReason::PastLimits.into()
            });
        }
        self.on_target = shot.is_ok() && waits == 0.0 && angle <= most + ANGLE_ROUNDING;
        Ok(shot)
    }
}

pub(super) fn turn_turrets(mut turrets: Query<(&mut Turret, &mut Transform, &mut pose::LastTurn)>) {
    let turn = |(mut turret, mut transform, mut last): (
        Mut<Turret>,
        Mut<Transform>,
        Mut<pose::LastTurn>,
    )| {
        let turn = turret.bypass_change_detection().turn.take();
        last.0 = turn.map(|rotation| [transform.rotation, rotation]);
        if let Some(rotation) = turn {
            pose::turn_to(&mut transform, rotation);
        }
    };
    for_each(&mut turrets, turn);
}
