//! A fast path for a plain gun and a target that moves in a straight line, which reads only the data that it needs. Its
//! results match the general solver's bit for bit. All other cases, including faults, go to the general solver.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use carom_sim::Layers;
use carom_sim::aim::{is_line_clear, straight_shot};
use carom_sim::body::{BallKind, SpeedRule};
use carom_sim::tolerance::LIMIT;

use super::aim::PlainGun;
use super::lead::Range;
use super::motion::TargetMotion;
use super::mount::MountItem;
use super::solution::{Intercept, TargetId};
use crate::common::ball::{Ball, BallPosition, BallVelocity, StuckTo};
use crate::common::ball_state::BallState;
use crate::common::plane::GamePlane;
use crate::common::projectile::Projectile;
use crate::common::push::BallPush;
use crate::common::spin::BallSpin;
use crate::common::surface::BounceMaterial;
use crate::common::walker::BallWalker;
use crate::common::waypoints::Waypoints;
use crate::common::zone::Captured;
use crate::dimension::{Linear, Located, Stored, Vector32};

type Flight = (
    &'static Ball,
    &'static BallPosition,
    &'static BallVelocity,
    &'static BallState,
    &'static Transform,
    Option<&'static BounceMaterial>,
);

#[derive(SystemParam)]
pub(super) struct Shortcut<'w, 's> {
    plane: Option<Res<'w, GamePlane>>,
    movers: Query<
        'w,
        's,
        (&'static Transform, &'static TargetMotion),
        (Without<ChildOf>, Without<Ball>),
    >,
    balls: Query<
        'w,
        's,
        Flight,
        (
            Without<ChildOf>,
            Without<TargetMotion>,
            Without<StuckTo>,
            Without<BallSpin>,
            Without<Projectile>,
            Without<Captured>,
            Without<Waypoints>,
            Without<BallPush>,
            Without<BallWalker>,
        ),
    >,
}

impl Shortcut<'_, '_> {
    /// The position and the velocity of a target, if it will move in a straight line for ever.
    #[inline(always)]
    fn line_of(&self, target: Entity, range: &Range) -> Option<(Vector32, Vector32)> {
        if let Ok((transform, motion)) = self.movers.get(target) {
            let line = (transform.translation.located(), motion.velocity);
            return (motion.acceleration == Vector32::ZERO).then_some(line);
        } else if !range.context.walls.is_empty() {
            return None;
        }
        let (ball, position, velocity, state, transform, material) = self.balls.get(target).ok()?;
        let properties = ball.properties(material, None, range.settings.gravity).ok()?;
        let is_straight =
            (properties.acceleration, properties.drag + properties.damping, properties.speed)
                == (Vector32::ZERO, 0.0, SpeedRule::Free);
        let was_moved = state.was_moved(transform.translation.located(), position.0, false);
        let is_free = ball.kind != BallKind::Solid && velocity.0 != Vector32::ZERO;
        (is_straight && is_free && !was_moved).then_some((position.0, velocity.0))
    }

    #[inline(always)]
    pub fn solve(&self, mount: &MountItem, gun: &PlainGun, range: &Range) -> Option<Intercept> {
        let &PlainGun { target, speed, heeds_walls, .. } = gun;
        if mount.parent.is_some() || self.plane.is_some() || !range.context.walls.wells().is_empty()
        {
            return None;
        }
        let key = target?.to_bits();
        let (target, drift) = self.line_of(target?, range)?;
        let muzzle = mount.transform.translation.located();
        let within = |vector: Vector32| vector.abs().cmple(Vector32::splat(LIMIT)).all();
        let is_sound =
            within(muzzle) & within(target) & within(drift) & (speed <= LIMIT) & (speed > 0.0);
        if !is_sound {
            return None;
        }
        let aim = straight_shot(muzzle.wide(), speed.into(), target.wide(), drift.wide())?;
        let bullet = (0.0, Layers::default());
        if heeds_walls && !is_line_clear(&range.context, bullet, muzzle.wide(), &aim, key) {
            return None;
        }
        let velocity = (aim.direction * aim.speed).narrow();
        let (time, point) = (aim.time as f32, aim.point.narrow());
        Some(Intercept {
            velocity,
            bullet_velocity: velocity,
            muzzle,
            delay: 0.0,
            time,
            point,
            banks: 0,
            cut_short: false,
            target: TargetId(gun.target),
        })
    }
}
