//! How a 3D turret turns its forward axis towards an aim. It yaws about the Y axis of its hull (its parent), and
//! pitches.

use core::f64::consts::TAU;

use bevy_math::{DAffine3, DMat3, DQuat, DVec2, DVec3, Quat, Vec3};
use bevy_transform::components::Transform;
use carom_sim::aim::Barrel;
use carom_sim::fault::Fault;
use carom_sim::geometry::angle_between;
use carom_sim::pose::unit;

use super::gun::Gun;
use super::lead::Lead;
use super::mount::MountItem;
use crate::dimension::{Rotation, Turn};

/// The precision of a stored rotation, in radians.
const ROUNDING: f64 = 1.0e-6;

/// The minimum and maximum yaw, then the minimum and maximum pitch.
pub(super) type Limits = [Option<[f32; 2]>; 2];

pub(super) struct Swing {
    to_hull: DMat3,
    limits: Limits,
    /// The current yaw and pitch.
    now: DVec2,
    /// A half turn about Y, if a negative scale makes the turret point along the +Z of its rotation.
    reversal: Option<DQuat>,
}

impl Swing {
    pub fn new(mount: &MountItem, lead: &Lead, limits: Limits) -> Result<Self, Fault> {
        let to_hull = lead.poses.frame_of(mount.transform, mount.parent)?.matrix3.inverse();
        let reversal =
            (mount.transform.scale.z < 0.0).then_some(DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0));
        let mut swing = Self { to_hull, limits, now: DVec2::ZERO, reversal };
        let rotation = swing.reversed(unit(mount.transform.rotation)?);
        // When the turret points straight up or down, only its right axis shows its yaw.
        let right = rotation * DVec3::X;
        swing.now.x = angle_between(DVec2::X, DVec2::new(right.x, -right.z));
        swing.now = swing.angles_of(rotation * DVec3::NEG_Z);
        Ok(swing)
    }

    /// Converts between the turret's stored rotation and the one whose −Z is its barrel, in either direction.
    fn reversed(&self, rotation: DQuat) -> DQuat {
        self.reversal.map_or(rotation, |half_turn| rotation * half_turn)
    }

    /// The yaw and pitch of a direction in the hull's frame. The yaw is within half a turn of the middle of its range.
    fn angles_of(&self, way: DVec3) -> DVec2 {
        let level = DVec2::new(-way.z, -way.x);
        let yaw = if level.length() > ROUNDING * way.y.abs() {
            angle_between(DVec2::X, level)
        } else {
            self.now.x
        };
        let middle =
            self.limits[0].map_or(self.now.x, |[least, most]| 0.5 * f64::from(least + most));
        DVec2::new(
            yaw - TAU * ((yaw - middle) / TAU).round(),
            angle_between(DVec2::X, DVec2::new(level.length(), way.y)),
        )
    }

    /// The yaw and pitch of `aim`, and the same angles clamped to the limits.
    fn goal(&self, aim: Vec3) -> [DVec2; 2] {
        let wanted = if aim == Vec3::ZERO {
            self.now
        } else {
            self.angles_of(self.to_hull * aim.as_dvec3())
        };
        let within = |axis: usize| {
            self.limits[axis]
                .map_or(wanted[axis], |[least, most]| wanted[axis].clamp(least.into(), most.into()))
        };
        [wanted, DVec2::new(within(0), within(1))]
    }

    pub fn reaches(&self, aim: Vec3) -> bool {
        let [wanted, allowed] = self.goal(aim);
        wanted.distance(allowed) <= ROUNDING
    }

    /// The radians to turn about the axis that has further to go.
    pub fn angle_to(&self, aim: Vec3) -> f64 {
        (self.goal(aim)[1] - self.now).abs().max_element()
    }

    /// The turret's rotation after it turns at most `most` radians about each axis, towards `aim`.
    pub fn towards(&self, aim: Vec3, most: f64) -> Option<Quat> {
        let turn = (self.goal(aim)[1] - self.now).clamp(DVec2::splat(-most), DVec2::splat(most));
        let DVec2 { x: yaw, y: pitch } = self.now + turn;
        let rotation = Rotation::UNTURNED.turned_by(DVec3::X * pitch).turned_by(DVec3::Y * yaw);
        (turn.abs().max_element() > 0.1 * ROUNDING).then(|| self.reversed(rotation).as_quat())
    }
}

/// In 3D there is no faster path than [`Swing::towards`].
pub(super) fn short_turn(_: &Transform, _: Vec3, _: f64) -> Option<Option<Quat>> {
    None
}

impl MountItem<'_, '_> {
    /// The barrel of a turret in `pose`, whose muzzle is at `offset` in world space.
    pub fn barrel(&self, lead: &Lead, pose: DAffine3, offset: DVec3) -> Result<Barrel, Fault> {
        let DMat3 { x_axis, z_axis, .. } =
            lead.poses.frame_of(self.transform, self.parent)?.matrix3;
        // Mirroring the turret along X or Z reverses z × x, but not the way that it pitches up.
        let sign = f64::from(self.transform.scale.x.signum() * self.transform.scale.z.signum());
        let bearing = Rotation::of_axes(DMat3::from_cols(
            -pose.z_axis,
            sign * pose.z_axis.cross(pose.x_axis),
            DVec3::ZERO,
        ));
        let muzzle = carom_sim::pose::solid(pose).map(|_| bearing.turn_back(offset))?;
        Ok(Barrel { muzzle, up: z_axis.cross(x_axis).normalize() })
    }

    /// A turret's muzzle offset once it points along `aim`, if that can differ from its offset now. It differs when a
    /// parent's non-uniform scale stretches the offset.
    pub fn muzzle_along(&self, gun: &Gun, lead: &Lead, aim: Vec3) -> Option<DVec3> {
        self.parent.filter(|_| gun.muzzle_offset != Vec3::ZERO)?;
        let rotation = Swing::new(self, lead, [None; 2]).ok()?.towards(aim, f64::INFINITY);
        let turned = self.transform.with_rotation(rotation.unwrap_or(self.transform.rotation));
        let pose = lead.poses.of_node(&turned, self.parent).ok()?;
        let offset = pose.transform_vector3(gun.muzzle_offset.as_dvec3());
        let bearing =
            self.barrel(lead, pose, offset).ok()?.bearing(aim.as_dvec3().try_normalize()?);
        Some(bearing.turn_back(offset) + DVec3::X * f64::from(gun.barrel))
    }
}
