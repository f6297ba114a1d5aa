use bevy_ecs::prelude::*;
use bevy_math::{DQuat, DVec2, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, extent};
use carom_sim::geometry::{angle_between, direction};

use super::aim::TargetLead;
use super::lead::Lead;
use super::mount::MountItem;
use super::solution::{Intercept, LeadSolution, NoIntercept};
use crate::common::threads::for_each;
use crate::common::{pose, storable};

/// The time to turn and the shot depend on each other, and are settled in at most this many rounds.
const ROUNDS: u32 = 8;
/// A stored rotation is no finer than this many radians.
const ANGLE_ROUNDING: f64 = 1.0e-6;

/// Turns its entity's +X towards its [`LeadSolution`], at a limited rate.
///
/// While it is still turning, the solution is the shot that it can take once it has turned, and its
/// delay includes that time. With no shot it follows the best effort.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(TargetLead)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
pub struct Turret {
    /// The most radians a second that it turns. It may be infinite.
    pub turn_rate: f32,
    /// It keeps a target that its [`TargetPicker`](crate::TargetPicker) chose until another is nearer, or
    /// sooner hit, by this share, or has a higher score. 0.2 by default.
    #[reflect(default = "usual_margin")]
    pub margin: f32,
    /// It has changed its mind in this swing, and so sees this target through.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) is_committed: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    on_target: bool,
    /// The turn of this step, between its planning and its making: a vector at half its angle, or zero.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    turn: DVec2,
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
    /// A turret that turns at this many radians a second.
    pub const fn new(turn_rate: f32) -> Self {
        Self {
            turn_rate: storable(turn_rate),
            margin: usual_margin(),
            is_committed: false,
            on_target: false,
            turn: DVec2::ZERO,
        }
    }

    /// Sets [`Self::margin`].
    #[must_use]
    pub const fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Whether there is a shot and the gun points along it: fire now.
    pub fn is_on_target(&self) -> bool {
        self.on_target
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        extent("turn rate", self.turn_rate).and(extent("margin", self.margin))
    }

    pub(super) fn stand_down(&mut self) {
        (self.on_target, self.turn) = (false, DVec2::ZERO);
    }

    /// Plans what [`Self::plan`] would for a turret with no parent, if it is sure to face `aim` within a
    /// step of `dt`. Returns whether it did.
    #[inline]
    pub(super) fn plan_short_turn(&mut self, transform: &Transform, aim: Vec2, dt: f64) -> bool {
        let Ok(ahead) = pose::heading(transform.rotation) else { return false };
        let aim = aim.as_dvec2();
        let (along, most) = (ahead.dot(aim), f64::from(self.turn_rate) * dt);
        // An angle is no more than its tangent.
        let fits = along > 0.0
            && ahead.perp_dot(aim).abs() < most * along
            && transform.scale.x > 0.0
            && self.check().is_ok();
        if fits {
            (self.on_target, self.turn) = (true, bisector(ahead, aim));
        }
        fits
    }

    /// Chooses this step's turn, given the shot for now and a way to solve one for `later`.
    pub(super) fn plan(
        &mut self,
        mount: &MountItem,
        lead: &Lead,
        mut shot: Result<Intercept, NoIntercept>,
        later: impl Fn(f64) -> Result<Intercept, NoIntercept>,
    ) -> Result<Result<Intercept, NoIntercept>, Fault> {
        let to_parent = lead.poses.frame_of(mount.transform, mount.parent)?.matrix2.inverse();
        let ahead =
            pose::heading(mount.transform.rotation)? * f64::from(mount.transform.scale.x).signum();
        let aim_of = |shot: Result<Intercept, NoIntercept>| {
            LeadSolution { shot }.aim().map(|aim| to_parent * aim.velocity.as_dvec2())
        };
        let way = |shot| aim_of(shot).map_or(0.0, |aim| angle_between(ahead, aim));
        let (dt, mut waits) =
            (Some(lead.clock.step()).filter(|&dt| dt > 0.0).unwrap_or(lead.clock.next_step()), 0.0);
        let most = if lead.clock.step() > 0.0 { f64::from(self.turn_rate) * dt } else { 0.0 };
        let mut angle = way(shot);
        for round in 0..ROUNDS {
            let needed = ((angle.abs() - ANGLE_ROUNDING) / most - 1.0).ceil().max(0.0);
            // Late rounds only lengthen the wait, so that they cannot flip between two.
            let settled = needed == waits || (round >= ROUNDS / 2 && needed < waits);
            if settled || shot.is_err() || needed * dt > carom_sim::aim::LOOKAHEAD {
                break;
            }
            waits = needed.max(1.0);
            shot = later(waits * dt);
            angle = way(shot);
        }
        self.turn = match aim_of(shot) {
            Some(aim) if angle.abs() <= most && ahead.dot(aim) > 0.0 => bisector(ahead, aim),
            _ => direction(0.5 * angle.clamp(-most, most)),
        };
        self.on_target = shot.is_ok() && waits == 0.0 && angle.abs() <= most + ANGLE_ROUNDING;
        Ok(shot)
    }
}

/// A vector at half the acute angle θ between two others: (1 + cos θ, sin θ), to some scale.
#[inline]
fn bisector(from: DVec2, to: DVec2) -> DVec2 {
    let turn = DVec2::new(from.dot(to), from.perp_dot(to));
    turn + DVec2::X * turn.length()
}

pub(super) fn turn_turrets(mut turrets: Query<(&mut Turret, &mut Transform)>) {
    let turn = |(mut turret, mut transform): (Mut<Turret>, Mut<Transform>)| {
        let half = core::mem::take(&mut turret.bypass_change_detection().turn);
        let turned = DQuat::from_xyzw(0.0, 0.0, half.y, half.x) * transform.rotation.as_dquat();
        if half.y != 0.0 && turned.length_squared().is_normal() {
            pose::turn_to(&mut transform, turned.normalize().as_quat());
        }
    };
    for_each(&mut turrets, turn);
}
