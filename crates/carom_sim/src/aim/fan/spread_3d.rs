//! A fan in 3D. A miss has two components there, so no change of side brackets a hit. Instead, each pass that is closer
//! than those of the neighbouring flights is refined by Newton's method.
//!
//! The first flights are those that would hit if there were no air: directly, or by a bank off a nearby face. Next
//! comes a circle of directions in the plane of the target and the gravity, and then a spread in all directions.

use core::f64::consts::{PI, TAU};
use core::ops::ControlFlow;

use bevy_math::{DMat2, DVec2, DVec3};

use super::{Fan, Pass, Passes, matching};
use crate::aim::{Shot, direct, images};
use crate::body::Properties;
use crate::dimension::Linear;
use crate::geometry::{direction, scattered};
use crate::tolerance::{ROUNDING, magnitude};

/// The flights of the circle, and of the spread in the open and among walls.
const CIRCLE: u32 = 24;
const ALL_ROUND: [u32; 2] = [64, 256];
/// The most faces whose mirror images are tried, and the most passes of a fan that are refined.
const MIRRORS: usize = 12;
const MOST_TRIED: usize = 12;
const REFINEMENTS: u32 = 16;
/// The radians between two flights for a finite difference, and the most radians in one correction.
const NUDGE: f64 = 1.0e-4;
const BOLDEST: f64 = 0.3;
/// A correction that does not help is halved this often.
const HALVINGS: i32 = 4;
/// Two hits whose directions are within this many radians count as the same hit.
const SAME: f64 = 1.0e-4;

impl Fan<'_, '_, '_> {
    pub(super) fn spread(&mut self) {
        let guesses = self.guesses();
        for &guess in &guesses {
            let passes = self.wanted(guess);
            let nearest =
                passes.iter().min_by(|a, b| a.offset.length().total_cmp(&b.offset.length()));
            nearest.into_iter().for_each(|&pass| self.refine(guess, pass));
        }
        if self.near.is_some() && !self.found.is_empty() {
            return;
        }
        let towards =
            self.course.at(self.shot.delay).map_or(DVec3::X, |it| it.position - self.shot.origin());
        if let Some(up) = (-self.shot.bullet.acceleration.as_dvec3()).try_normalize() {
            let ahead =
                guesses.first().unwrap_or(&towards).reject_from_normalized(up).try_normalize();
            let (ahead, gap) =
                (ahead.unwrap_or_else(|| up.any_orthonormal_vector()), TAU / f64::from(CIRCLE));
            let turns = (0..CIRCLE).map(|rank| direction(gap * (f64::from(rank) + 0.382)));
            self.examine(turns.map(|it| ahead * it.x + up * it.y).collect(), gap);
        }
        if self.banked || self.shot.is_attracted(&self.trials.context) {
            let count = ALL_ROUND[usize::from(self.banked)] * self.fineness();
            self.examine((0..count).map(scattered).collect(), (4.0 * PI / f64::from(count)).sqrt());
        }
    }

    fn guesses(&mut self) -> Vec<DVec3> {
        let ideal = Shot { bullet: Properties { drag: 0.0, ..self.shot.bullet }, ..*self.shot };
        let may_bank = self.banked && self.shot.banks.is_some_and(|banks| banks > 0);
        let mirrors = if may_bank {
            images::nearest_mirrors(self.shot, self.trials, MIRRORS)
        } else {
            Vec::new()
        };
        let mut guesses: Vec<DVec3> = self.near.into_iter().collect();
        for image in [None].into_iter().chain(mirrors.iter().map(Some)) {
            let most = guesses.len() + 2;
            direct::meetings(&ideal, self.course, image, self.shot.delay + self.horizon, |aim| {
                guesses.push(aim.direction);
                if guesses.len() < most {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
        }
        guesses
    }

    /// The passes of a flight that could be shots of the kind that is sought.
    fn wanted(&mut self, direction: DVec3) -> Passes {
        let mut passes = self.fly(direction);
        passes.retain(|pass| self.banked == (pass.banks > 0) || self.is_led);
        passes
    }

    /// Flies in some directions, which are about `gap` radians apart.
    fn examine(&mut self, directions: Vec<DVec3>, gap: f64) {
        let flights: Vec<(DVec3, Passes)> =
            directions.into_iter().map(|it| (it, self.wanted(it))).collect();
        let mut best: Vec<(DVec3, Pass)> = Vec::new();
        for (direction, passes) in flights.iter().filter(|it| !it.1.is_empty()) {
            let near = || flights.iter().filter(|other| other.0.distance(*direction) < 1.5 * gap);
            let is_bettered = |pass: &Pass| {
                near()
                    .filter_map(|other| matching(&other.1, pass))
                    .any(|it| it.offset.length() < pass.offset.length())
            };
            best.extend(
                passes.iter().filter(|pass| !is_bettered(pass)).map(|&pass| (*direction, pass)),
            );
        }
        best.sort_by(|a, b| a.1.offset.length().total_cmp(&b.1.offset.length()));
        for (direction, pass) in best.into_iter().take(MOST_TRIED * self.fineness() as usize) {
            self.refine(direction, pass);
        }
    }

    /// With J the change of the offset for each radian of two turns, the turn t solves JᵀJ t = −Jᵀ offset.
    fn refine(&mut self, mut direction: DVec3, mut pass: Pass) {
        let size = magnitude(self.shot.origin()) + self.speed * pass.flown;
        for _ in 0..REFINEMENTS {
            if pass.offset.length() <= 0.1 * ROUNDING * size || self.trials.is_spent() {
                break;
            }
            let asides = direction.asides();
            let mut turned = |turn: DVec3| {
                let turned = (direction + turn).normalize();
                Some((turned, matching(&self.fly(turned), &pass)?))
            };
            let rates = asides
                .map(|aside| turned(aside * NUDGE).map(|it| (it.1.offset - pass.offset) / NUDGE));
            let [Some(a), Some(b)] = rates else { break };
            let squares = DMat2::from_cols_array(&[a.dot(a), a.dot(b), a.dot(b), b.dot(b)]);
            let turn = (squares.inverse() * -DVec2::new(a.dot(pass.offset), b.dot(pass.offset)))
                .clamp_length_max(BOLDEST);
            let turn = asides[0] * turn.x + asides[1] * turn.y;
            let tries = (0..=HALVINGS)
                .filter(|_| turn.is_finite())
                .map(|halvings| turn / f64::from(1 << halvings));
            let Some(next) = tries
                .filter_map(turned)
                .find(|it| it.1.offset.length() < 0.98 * pass.offset.length())
            else {
                break;
            };
            (direction, pass) = next;
        }
        let is_new = self.found.iter().all(|aim| aim.direction.distance(direction) > SAME);
        if is_new && pass.offset.length() <= 4.0 * ROUNDING * size {
            self.accept(direction, &pass);
        }
    }
}
