//! When a ball on a parabola meets a surface, or gets clear of it.

use arrayvec::ArrayVec;
use bevy_math::DVec2;
use carom_math::precise::quadratic_roots;

use super::polynomial::falling_root;
use super::{Form, Parabola, Surface};
use crate::tolerance::{CLOSED, SUNK, SWEPT_PAST_END, slop};

/// A ball must move by this many slops before a crossing is a new one, and not the last one again.
const PROGRESS: f64 = 0.125;

/// A ball's path for `duration`, in the frame of the surfaces that it is tested against.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub path: Parabola,
    pub duration: f64,
    pub radius: f64,
    pub slop: f64,
}

impl Sweep {
    /// The first time of touch that `accept` agrees to.
    ///
    /// A ball that already touches must sink by half a slop before that counts again. The caller
    /// has dealt with what touches at time 0, so every answer is progress.
    pub fn touch(&self, surface: &Surface, accept: impl FnMut(f64) -> bool) -> Option<f64> {
        self.touch_since(self.path.position, surface, accept)
    }

    /// The same for one part of a leg that began at `origin`, so that the parts' sinking adds up.
    #[inline]
    pub fn touch_since(
        &self,
        origin: DVec2,
        surface: &Surface,
        mut accept: impl FnMut(f64) -> bool,
    ) -> Option<f64> {
        let mut found = None;
        let mut overlapped = false;
        let (mut start, mut from) = (0.0, surface.distance(self.path.position));
        for end in self.turning_points(surface) {
            let to = surface.distance(self.path.at(end));
            let level = if from > self.radius + CLOSED * self.slop {
                self.radius
            } else {
                let sunk = |distance: f64| (distance - SUNK * self.slop).max(0.5 * distance);
                let floor = sunk(surface.distance(origin).min(self.radius));
                if floor < from { floor.max(sunk(from)) } else { sunk(from) }
            };
            if from > 0.0 && to <= level {
                let time = self.crossing(surface, level, start, end, 1.0);
                if self.faces(surface, time)
                    && !surface.lets_pass(self.path.velocity_at(time))
                    && accept(time)
                {
                    found = Some(time);
                    break;
                }
            }
            overlapped |= to < from && to <= self.radius;
            (start, from) = (end, to);
        }
        if overlapped && surface.sharpness() < 2 {
            let before = found.unwrap_or(self.duration);
            found = self.entry_from_the_side(surface, before, accept).or(found);
        }
        found
    }

    /// The first time at which the ball rises to a slop clear of the surface.
    pub fn clearance(&self, surface: &Surface) -> Option<f64> {
        let level = self.radius + self.slop;
        let (mut start, mut from) = (0.0, surface.distance(self.path.position));
        for end in self.turning_points(surface) {
            let to = surface.distance(self.path.at(end));
            if from < level - PROGRESS * self.slop && to >= level {
                let time = self.crossing(surface, level, start, end, -1.0);
                if self.faces(surface, time) {
                    return Some(time);
                }
            }
            (start, from) = (end, to);
        }
        None
    }

    /// A ball that overlaps one face can slide in front of the next with no moment of touch.
    fn entry_from_the_side(
        &self,
        surface: &Surface,
        before: f64,
        mut accept: impl FnMut(f64) -> bool,
    ) -> Option<f64> {
        let mut first: Option<f64> = None;
        for (point, inward) in surface.ends {
            for time in self.path.along(point, inward).roots(first.unwrap_or(before)) {
                let (at, velocity) = (self.path.at(time), self.path.velocity_at(time));
                let enters = velocity.dot(inward) > 0.0
                    && at.distance(self.path.position) > PROGRESS * self.slop
                    && (0.0..=self.radius + CLOSED * self.slop).contains(&surface.distance(at))
                    && surface.normal(at).is_some_and(|normal| velocity.dot(normal) < 0.0);
                if enters && self.faces(surface, time) && accept(time) {
                    first = Some(time);
                    break;
                }
            }
        }
        first
    }

    #[inline]
    fn faces(&self, surface: &Surface, time: f64) -> bool {
        let at = self.path.at(time);
        surface.faces(at, SWEPT_PAST_END * slop(at, self.radius))
    }

    /// The ends of the stretches in which the distance only rises or only falls.
    #[inline]
    fn turning_points(&self, surface: &Surface) -> ArrayVec<f64, 5> {
        let Parabola { position, velocity, acceleration } = self.path;
        let mut times = ArrayVec::new();
        let single = match surface.form {
            Form::Flat { normal, .. } => -velocity.dot(normal) / acceleration.dot(normal),
            Form::Round { centre, .. } if self.path.is_straight() => {
                (centre - position).dot(velocity) / velocity.length_squared()
            }
            Form::Round { centre, .. } => {
                times.extend(self.path.distance_squared(centre).derivative().roots(self.duration));
                0.0
            }
        };
        if single > 0.0 && single < self.duration {
            times.push(single);
        }
        times.push(self.duration);
        times
    }

    /// When the distance passes `level` within one stretch: falling if `sense` is 1, rising if -1.
    fn crossing(&self, surface: &Surface, level: f64, start: f64, end: f64, sense: f64) -> f64 {
        let time = match surface.form {
            Form::Flat { point, normal } => {
                let [height, rate, bend, ..] = self.path.along(point, normal).0;
                match quadratic_roots(bend, rate, height - level) {
                    Some((first, _)) if bend * sense > 0.0 => first,
                    Some((_, second)) => second,
                    None => end,
                }
            }
            Form::Round { centre, radius, outward } => {
                let (reach, inward) = (radius + level * outward, sense * outward);
                let offset = self.path.position - centre;
                if self.path.is_straight() {
                    // From the miss distance, which stays exact when the circle is far and small.
                    let (velocity, rate) =
                        (self.path.velocity, self.path.velocity.length_squared());
                    let miss = offset.perp_dot(velocity);
                    let half_chord = (reach * reach * rate - miss * miss).max(0.0).sqrt();
                    (-offset.dot(velocity) - inward * half_chord) / rate
                } else {
                    let excess = |time: f64| {
                        let offset = self.path.at(time) - centre;
                        let slope = 2.0 * offset.dot(self.path.velocity_at(time));
                        (inward * (offset.length_squared() - reach * reach), inward * slope)
                    };
                    falling_root(excess, start, end)
                }
            }
        };
        time.max(start).min(end)
    }
}
