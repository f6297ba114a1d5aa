//! The commonest shot: a straight bullet, fired now, at a target on a straight line.

use core::ops::ControlFlow;

use carom_math::precise::earliest_meeting;

use super::{Aim, Course, Pace, Shot};
use crate::body::{Limits, SpeedRule};
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::query::Ray;
use crate::tolerance::{LIMIT, magnitude};
use crate::walls::{WallProperties, WallSet};
use crate::{Key, Layers};

/// A flight shorter than this fraction of the range has too little precision to give a direction.
const SHORTEST_FLIGHT: f64 = 1.0e-9;

/// `None` if there is no such shot, or it is degenerate: [`Shot::solve`] then has the answer.
#[inline(always)]
pub fn straight_shot(muzzle: Vector, speed: f64, target: Vector, velocity: Vector) -> Option<Aim> {
    let time = earliest_meeting(target - muzzle, velocity, speed)?;
    let (point, flown) = (target + velocity * time, speed * time);
    let direction = (target - muzzle + velocity * time) / flown;
    (flown > SHORTEST_FLIGHT * magnitude(target - muzzle)
        && magnitude(point).max(time) <= f64::from(LIMIT))
    .then_some(Aim { direction, speed, time, point, banks: 0 })
}

/// Whether a bullet that flies straight from `muzzle` to the aim's point is certain to meet no wall except its
/// target's, and nothing that bends its path. If not, only a trial flight can tell.
#[inline]
pub fn is_line_clear(
    context: &StepContext,
    bullet: (f64, Layers),
    muzzle: Vector,
    aim: &Aim,
    target: Key,
) -> bool {
    let (walls, (radius, layers)) = (context.walls, bullet);
    if walls.is_empty() {
        return true;
    }
    let acts = |wall: &WallProperties| {
        wall.layers.meet(layers)
            && wall.key != target
            && (wall.sensor.is_none() || wall.effect.is_some())
    };
    let is_in_zone = || {
        let near = |set: &WallSet| {
            set.try_solids_near(true, muzzle, |wall| {
                if acts(&wall.properties) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
        };
        walls.sets().into_iter().any(|set| near(set).is_break())
    };
    let (direction, length) = (aim.point - muzzle).normalize_and_length();
    walls.wells().is_empty()
        && !walls.may_elude(target)
        && walls.nearest_hit_by_label(&Ray::new(muzzle, direction, length, radius), &acts).is_none()
        && !(walls.have_effects() && is_in_zone())
        && context.ahead.is_none_or(|ahead| ahead.is_clear([muzzle, aim.point], radius, aim.time))
}

impl Shot {
    /// Whether a shot that would hit its target with no obstacles can be confirmed without a trial flight.
    #[inline]
    pub(super) fn is_plainly_clear(&self, context: &StepContext, aim: &Aim) -> bool {
        let is_limited = |limits: Limits| limits.pierces.is_some() || limits.range.is_finite();
        if self.least_banks > 0 || self.minds_balls() || self.limits.is_some_and(is_limited) {
            return false;
        } else if self.banks.is_none() || context.walls.is_empty() {
            return true;
        }
        // From the pivot, since a barrel must not reach through a wall.
        let is_straight = self.is_ring() && !self.falls() && self.aside() == 0.0;
        let bullet = (self.bullet.radius.into(), self.bullet.layers);
        is_straight
            && (self.inherited == Vector::ZERO || self.barrel.muzzle.x == 0.0)
            && is_line_clear(context, bullet, self.origin(), aim, self.target)
    }

    #[inline]
    pub(super) fn straight_shot(&self, context: &StepContext, course: &mut Course) -> Option<Aim> {
        let Pace::Speed(speed) = self.pace else { return None };
        let is_straight =
            !self.falls() && self.bullet.drag == 0.0 && self.bullet.speed == SpeedRule::Free;
        let is_bare = self.barrel.muzzle == Vector::ZERO
            && self.inherited == Vector::ZERO
            && self.delay == 0.0;
        if !(is_straight && is_bare) || self.is_slowed() {
            return None;
        }
        let path = course.stretch(0).filter(|stretch| stretch.end.is_infinite())?.path;
        let aim = straight_shot(self.pivot, speed, path.position, path.velocity)?;
        (path.is_straight() && self.allows(&aim) && self.is_plainly_clear(context, &aim))
            .then_some(aim)
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::DVec2;

    use super::*;

    #[test]
    fn bullet_meets_a_crossing_target_on_a_three_four_five_triangle() {
        let (target, drift) = (DVec2::new(40.0, 0.0), DVec2::new(0.0, 3.0));
        let aim = straight_shot(DVec2::ZERO, 5.0, target, drift).unwrap();
        assert!((aim.time - 10.0).abs() + aim.direction.distance(DVec2::new(0.8, 0.6)) < 1e-12);
        assert!(straight_shot(DVec2::ZERO, 2.0, target, drift).is_none());
    }
}
