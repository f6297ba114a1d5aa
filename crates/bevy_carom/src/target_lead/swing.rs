//! How a 2D turret turns its +X axis towards an aim.

use bevy_transform::components::Transform;
use carom_sim::aim::Barrel;
use carom_sim::fault::Fault;
use carom_sim::geometry::{angle_between, direction};

use bevy_math::{DAffine2, DMat2, DQuat, DVec2, Quat, Vec2};

use super::gun::Gun;
use super::lead::Lead;
use super::mount::MountItem;
use crate::common::plane::Sighting;
use crate::common::pose;

/// A 2D turret has no limits: it turns all the way round.
#[derive(Clone, Copy)]
pub(super) struct Limits;

pub(super) struct Swing<'a> {
    transform: &'a Transform,
    sighting: Sighting,
    to_parent: DMat2,
    ahead: DVec2,
}

impl<'a> Swing<'a> {
    pub fn new(mount: &'a MountItem, lead: &Lead, _: Limits) -> Result<Self, Fault> {
        let to_parent = lead.poses.frame_of(mount.transform, mount.parent)?.matrix2.inverse();
        let sighting = lead.poses.sighting(&pose::node(mount.transform, mount.parent));
        let seen = sighting.seen(mount.transform);
        Ok(Self {
            transform: mount.transform,
            sighting,
            to_parent,
            ahead: pose::heading(seen.rotation)? * f64::from(seen.scale.x).signum(),
        })
    }

    pub fn reaches(&self, _: Vec2) -> bool {
        true
    }

    /// The radians that the turret must turn to face `aim`.
    pub fn angle_to(&self, aim: Vec2) -> f64 {
        angle_between(self.ahead, self.to_parent * aim.as_dvec2()).abs()
    }

    /// The turret's rotation after it turns at most `most` radians towards `aim`. `None` if the rotation does not
    /// change.
    pub fn towards(&self, aim: Vec2, most: f64) -> Option<Quat> {
        let (aim, seen) = (self.to_parent * aim.as_dvec2(), self.sighting.seen(self.transform));
        let angle = angle_between(self.ahead, aim);
        let half = if angle.abs() <= most && self.ahead.dot(aim) > 0.0 {
            bisector(self.ahead, aim)
        } else {
            direction(0.5 * angle.clamp(-most, most))
        };
        Some(
            self.sighting
                .shown(seen.with_rotation(turned(seen.rotation, half)?), self.transform)
                .rotation,
        )
    }
}

/// The result of [`Swing::towards`] for a turret with no parent, if the turret is certain to reach `aim` in this turn.
#[inline]
pub(super) fn short_turn(transform: &Transform, aim: Vec2, most: f64) -> Option<Option<Quat>> {
    let (ahead, aim) = (pose::heading(transform.rotation).ok()?, aim.as_dvec2());
    let along = ahead.dot(aim);
    // An acute angle is at most its tangent, so testing the tangent is safe.
    let fits = along > 0.0 && ahead.perp_dot(aim).abs() < most * along && transform.scale.x > 0.0;
    fits.then(|| turned(transform.rotation, bisector(ahead, aim)))
}

/// A vector at half the acute angle θ between `from` and `to`. It is proportional to (1 + cos θ, sin θ).
#[inline]
fn bisector(from: DVec2, to: DVec2) -> DVec2 {
    let turn = DVec2::new(from.dot(to), from.perp_dot(to));
    turn + DVec2::X * turn.length()
}

#[inline]
fn turned(rotation: Quat, half: DVec2) -> Option<Quat> {
    let turned = DQuat::from_xyzw(0.0, 0.0, half.y, half.x) * rotation.as_dquat();
    (half.y != 0.0 && turned.length_squared().is_normal()).then(|| turned.normalize().as_quat())
}

impl MountItem<'_, '_> {
    /// The barrel of a turret in `pose`, whose muzzle is at `offset` in world space.
    pub fn barrel(&self, _: &Lead, pose: DAffine2, offset: DVec2) -> Result<Barrel, Fault> {
        let ahead = pose.matrix2.x_axis.normalize_or(DVec2::X);
        Ok(Barrel { muzzle: DVec2::new(ahead.dot(offset), ahead.perp_dot(offset)) })
    }

    /// A turret's muzzle offset once it points along `aim`, if that can differ from its offset now. It differs when a
    /// parent's non-uniform scale stretches the offset.
    pub fn muzzle_along(&self, gun: &Gun, lead: &Lead, aim: Vec2) -> Option<DVec2> {
        self.parent.filter(|_| gun.muzzle_offset != Vec2::ZERO)?;
        let frame = lead.poses.frame_of(self.transform, self.parent).ok()?.matrix2;
        let seen = lead.poses.seen(pose::node(self.transform, self.parent));
        let own = pose::Node { parent: None, ..seen }.pose(lead.poses).ok()?.matrix2;
        let (aim, ahead) = (aim.as_dvec2().try_normalize()?, own.x_axis.try_normalize()?);
        let turn = (frame.inverse() * aim).try_normalize()?.rotate(ahead * DVec2::new(1.0, -1.0));
        let offset = frame * turn.rotate(own * gun.muzzle_offset.as_dvec2());
        Some(DVec2::new(aim.dot(offset) + f64::from(gun.barrel), aim.perp_dot(offset)))
    }
}
