//! Shots that cannot bring the two centres together, and are good enough: the bullet touches its target, or
//! lands within the gun's tolerance.

use super::trial::{Landing, Trials};
use super::{Aim, Course, Shot};
use crate::dimension::Vector;
use crate::tolerance::slop;
use crate::walls::WallProperties;

/// A bullet is aimed this many slops above the ground on which its target lies.
const CLEAR: f64 = 8.0;
/// The most times that the aim point is lifted. Each lift clears one wall, or one more tangent of a curved wall.
const MOST_LIFTS: u32 = 4;
/// A shot that falls short is followed for this many times the time of its closest approach.
const OVERRUN: f64 = 4.0;

impl Shot {
    /// How far apart the two centres may be.
    fn leeway(&self, near: Vector) -> f64 {
        let touching = f64::from(self.bullet.radius) + self.target_radius;
        touching.max(self.tolerance) + 2.0 * CLEAR * slop(near, touching)
    }

    /// When a wall is beside the target, the shot at the nearest point to the target that the bullet can reach.
    pub(super) fn lifted(&self, trials: &mut Trials, course: &mut Course) -> Option<Aim> {
        let (radius, offset) = (f64::from(self.bullet.radius), course.offset);
        let (mut landings, mut found) = (trials.landings.clone(), None);
        let walls = trials.context.walls;
        for _ in 0..MOST_LIFTS {
            let lift = |&Landing { aim, point, normal, .. }: &Landing| {
                let clear = CLEAR * slop(point, radius);
                let depth = radius + clear - (aim.point - point).dot(normal);
                let lifted = course.offset + normal * depth;
                let is_in_way = |wall: &WallProperties| {
                    wall.sensor.is_none() && wall.layers.meet(self.bullet.layers)
                };
                let is_beside = || {
                    walls
                        .nearest_point(aim.point, radius.max(self.tolerance) + clear, &is_in_way)
                        .is_some()
                };
                (depth > 0.0 && lifted.distance(offset) <= self.leeway(point) && is_beside())
                    .then_some(lifted)
            };
            let Some(lifted) = landings.iter().find_map(lift).filter(|_| found.is_none()) else {
                break;
            };
            let first = trials.landings.take();
            course.offset = lifted;
            found = self.best_shot(trials, course).0;
            landings = core::mem::replace(&mut trials.landings, first);
        }
        course.offset = offset;
        found
    }

    /// A shot that lands within the tolerance: one that a wall stops, or else the `nearest` one.
    pub(super) fn splash(
        &self,
        trials: &mut Trials,
        course: &mut Course,
        nearest: Option<Aim>,
    ) -> Option<Aim> {
        let ended = nearest.and_then(|aim| {
            let (flown, among_walls) = (aim.time - self.delay, self.banks.is_some());
            let end =
                trials.fly((aim.direction, aim.speed), OVERRUN * flown, among_walls, |_| false);
            let flown =
                if trials.turns.iter().any(|turn| turn.is_bank) { end } else { flown.min(end) };
            Some(Aim { time: self.delay + flown, point: trials.position_at(flown)?, ..aim })
        });
        let landed = trials.landings.clone().into_iter().map(|landing| landing.landed);
        landed.chain(ended).find_map(|aim| {
            let is_near =
                course.at(aim.time)?.position.distance(aim.point) <= self.leeway(aim.point);
            (is_near && self.allows(&aim)).then(|| trials.confirm(aim))?
        })
    }
}
