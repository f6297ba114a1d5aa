//! The commonest shot: a straight bullet, fired now, at a target on a straight line.

use bevy_math::DVec2;
use carom_math::precise::earliest_meeting;

use super::{Aim, Course, Pace, Shot};
use crate::body::SpeedRule;
use crate::tolerance::{LIMIT, magnitude};

/// A flight shorter than this share of the range has too few digits to give a direction.
const SHORTEST_FLIGHT: f64 = 1.0e-9;

/// `None` if there is no such shot, or it is degenerate: [`Shot::solve`] then has the answer.
#[inline(always)]
pub fn straight_shot(muzzle: DVec2, speed: f64, target: DVec2, velocity: DVec2) -> Option<Aim> {
    let time = earliest_meeting(target - muzzle, velocity, speed)?;
    let (point, flown) = (target + velocity * time, speed * time);
    let direction = (target - muzzle + velocity * time) / flown;
    (flown > SHORTEST_FLIGHT * magnitude(target - muzzle)
        && magnitude(point).max(time) <= f64::from(LIMIT))
    .then_some(Aim { direction, speed, time, point, banks: 0 })
}

impl Shot {
    #[inline]
    pub(super) fn straight_shot(&self, course: &mut Course) -> Option<Aim> {
        let Pace::Speed(speed) = self.pace else { return None };
        let is_straight =
            !self.falls() && self.bullet.drag == 0.0 && self.bullet.speed == SpeedRule::Free;
        let is_bare =
            self.barrel == DVec2::ZERO && self.inherited == DVec2::ZERO && self.delay == 0.0;
        if !(is_straight && is_bare) || self.needs_trial() || self.is_slowed() {
            return None;
        }
        let path = course.stretch(0).filter(|stretch| stretch.end.is_infinite())?.path;
        let aim = straight_shot(self.pivot, speed, path.position, path.velocity)?;
        (path.is_straight() && self.allows(&aim)).then_some(aim)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bullet_meets_a_crossing_target_on_a_three_four_five_triangle() {
        let (target, drift) = (DVec2::new(40.0, 0.0), DVec2::new(0.0, 3.0));
        let aim = straight_shot(DVec2::ZERO, 5.0, target, drift).unwrap();
        assert!((aim.time - 10.0).abs() + aim.direction.distance(DVec2::new(0.8, 0.6)) < 1e-12);
        assert!(straight_shot(DVec2::ZERO, 2.0, target, drift).is_none());
    }
}
