//! A plain gun at a target on a straight line, with nothing read that does not matter. It gives the
//! bits that the long way does, and leaves everything else, faults included, to the long way.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Vec2, Vec4};
use bevy_transform::components::Transform;
use carom_sim::lead::straight_shot;
use carom_sim::tolerance::LIMIT;

use super::aim::MountItem;
use crate::prelude::*;

#[derive(SystemParam)]
pub(super) struct Shortcut<'w, 's> {
    targets: Query<
        'w,
        's,
        (&'static Transform, &'static TargetMotion),
        (Without<ChildOf>, Without<Ball>),
    >,
}

impl Shortcut<'_, '_> {
    #[inline(always)]
    pub fn solve(&self, mount: &MountItem, aim: &TargetLead) -> Option<Intercept> {
        let GunPace::Speed(speed) = aim.gun.pace else { return None };
        if mount.parent.is_some() || aim.gun != Gun::new(speed) {
            return None;
        }
        let (transform, motion) = self.targets.get(aim.target?).ok()?;
        let (muzzle, target) =
            (mount.transform.translation.truncate(), transform.translation.truncate());
        let within = |lanes: Vec4| lanes.abs().cmple(Vec4::splat(LIMIT)).all();
        let is_sound = within((muzzle, target).into())
            & within((motion.velocity, speed, 0.0).into())
            & (speed > 0.0);
        if !is_sound || motion.acceleration != Vec2::ZERO {
            return None;
        }
        let aim = straight_shot(
            muzzle.as_dvec2(),
            speed.into(),
            target.as_dvec2(),
            motion.velocity.as_dvec2(),
        )?;
        let velocity = (aim.direction * aim.speed).as_vec2();
        let (time, point) = (aim.time as f32, aim.point.as_vec2());
        Some(Intercept {
            velocity,
            bullet_velocity: velocity,
            muzzle,
            delay: 0.0,
            time,
            point,
            banks: 0,
            cut_short: false,
        })
    }
}
