//! Shots with a fixed flight time or a fixed angle, whose bullets do not stay on a ring (see `direct`). Each starts
//! from the ring's closed-form answer, and is corrected by the error of its trial flights.

use super::trial::Trials;
use super::{Aim, Course, Shot, direct};
use crate::body::{Properties, SpeedRule};
use crate::dimension::{Matrix, Vector};
use crate::geometry::Parabola;
use crate::tolerance::{LIMIT, ROUNDING, magnitude};

const CORRECTIONS: u32 = 96;
/// The relative change of speed that is used to estimate a derivative by finite differences.
const NUDGE: f64 = 1.0e-4;
/// The greatest relative change that one correction makes to the speed or the time.
const BOLDEST: f64 = 0.5;

impl Trials<'_> {
    /// The same shot without drag, damping, lift, spin or a speed rule, so that its bullets stay on a ring.
    fn ideal(&self) -> Shot {
        let bullet = Properties {
            drag: 0.0,
            damping: 0.0,
            lift: 0.0,
            speed: SpeedRule::Free,
            ..self.shot.bullet
        };
        Shot { bullet, spin: None, ..*self.shot }
    }

    /// Newton's method, for the speed s and the time t at which bullet(s, t) − target(t) = 0.
    #[cfg(not(dim3))]
    pub fn angled_shot(&mut self, course: &mut Course, among_walls: bool) -> Option<Aim> {
        let (mut aim, delay) = (direct::first(&self.ideal(), course)?, self.shot.delay);
        for _ in 0..CORRECTIONS {
            let (flown, target) = (aim.time - delay, course.at(aim.time)?);
            let [own, faster] = [1.0, 1.0 + NUDGE].map(|share| {
                self.motion_at((aim.direction, aim.speed * share), flown, among_walls)
            });
            let (miss, size) = (target.position - own?.position, aim.speed * flown);
            if miss.length() <= ROUNDING * (magnitude(target.position) + size) {
                return Some(Aim { point: target.position, ..aim });
            }
            let by_speed = (faster?.position - own?.position) / NUDGE;
            let rates = Matrix::from_cols(by_speed, (own?.velocity - target.velocity) * flown);
            let shares = (rates.inverse() * miss).clamp_length_max(BOLDEST);
            (aim.speed, aim.time) = (aim.speed * (1.0 + shares.x), aim.time + flown * shares.y);
            if self.is_spent() || !shares.is_finite() || aim.speed > f64::from(LIMIT) {
                break;
            }
        }
        None
    }

    /// A bullet's motion after `flown` seconds, as if its last leg before a bank continued.
    fn motion_at(
        &mut self,
        launch: (Vector, f64),
        flown: f64,
        among_walls: bool,
    ) -> Option<Parabola> {
        self.fly(launch, flown, among_walls, |_| false);
        let bank = self.turns.iter().find(|turn| turn.is_bank).map_or(flown, |turn| turn.time);
        let leg = self.legs.iter().rfind(|leg| leg.start < bank)?;
        Some(leg.path.after(flown - leg.start))
    }

    /// Finds a shot that arrives after `flown` seconds. It starts from the ring's answer, and then from each side of
    /// that answer, since a muzzle offset or a bullet that stops can make the corrections fail.
    pub fn timed_shot(
        &mut self,
        flown: f64,
        course: &mut Course,
        among_walls: bool,
    ) -> Option<Aim> {
        let ideal = Shot { barrel: Default::default(), ..self.ideal() };
        let first = direct::timed(&ideal, course, None, flown)?;
        let slack =
            self.shot.barrel.muzzle.length() / flown + f64::from(self.shot.bullet.drag) * flown;
        let sides = Vector::AXES.into_iter().chain(Vector::AXES.map(|axis| Vector::ZERO - axis));
        [Vector::ZERO].into_iter().chain(sides).find_map(|side| {
            self.corrected(
                first,
                first.direction * first.speed + side * slack,
                (flown, among_walls),
            )
        })
    }

    /// Corrects a launch velocity by the error of each trial flight, until the bullet arrives at `aim.point`.
    fn corrected(
        &mut self,
        mut aim: Aim,
        mut velocity: Vector,
        (flown, among_walls): (f64, bool),
    ) -> Option<Aim> {
        let size = magnitude(aim.point) + magnitude(self.shot.origin()) + aim.speed * flown;
        let (mut gain, mut last_miss) = (1.0, Vector::ZERO);
        for _ in 0..CORRECTIONS {
            (aim.direction, aim.speed) = (velocity.normalize_or(aim.direction), velocity.length());
            let ended = self.fly((aim.direction, aim.speed), flown, among_walls, |_| false);
            let miss = aim.point - self.position_at(ended)?;
            if self.is_spent() || aim.speed > f64::from(LIMIT) {
                return None;
            } else if miss.length() <= ROUNDING * size {
                return Some(aim);
            }
            // The share of the last miss that is left: negative if the correction overshot.
            let left = miss.dot(last_miss) / last_miss.length_squared();
            if left < -0.5 || (left.is_finite() && miss.length() >= last_miss.length()) {
                gain *= 0.5;
            } else if left > 0.6 {
                gain *= 1.5;
            }
            last_miss = miss;
            velocity += miss * (gain / ended.max(0.25 * flown));
        }
        None
    }
}
