//! When a ball on a parabola meets a surface, or gets clear of it.

use arrayvec::ArrayVec;
use carom_math::precise::quadratic_roots;

use super::{Form, Parabola, Surface};
use crate::dimension::{AXES, IS_3D, Linear, Rotary, Rotation, Turn, Vector};
use crate::tolerance::{CLOSED, ON_EDGE, PAST_EDGE, SUNK, SWEPT_PAST_END, slop};
use carom_math::precise::falling_root;

/// A ball must move by this many slops before a crossing is a new one, and not the last one again.
const PROGRESS: f64 = 0.125;

/// A path near a ring is sampled in this many parts.
#[cfg(dim3)]
const RING_PARTS: u32 = 32;

/// The end times of a sweep's monotonic stretches. The distance from a parabola to a point has up to three turning
/// points, and the distance to a ring has more.
type Times = ArrayVec<f64, { if IS_3D { 12 } else { 5 } }>;

/// A ball's path for `duration`, in the frame of the surfaces that it is tested against.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub path: Parabola,
    pub duration: f64,
    pub radius: f64,
    pub slop: f64,
}

impl Sweep {
    /// The first time of touch for which `accept` returns true.
    ///
    /// A ball that already touches must sink by half a slop before that counts as a new touch. The caller has dealt
    /// with what touches at time 0, so every answer moves time forward.
    pub fn touch(&self, surface: &Surface, accept: impl FnMut(f64) -> bool) -> Option<f64> {
        self.touch_since(self.path.position, surface, accept)
    }

    /// Like `touch`, for one part of a leg that began at `origin`, so that the sinking in all the parts adds up.
    #[inline]
    pub fn touch_since(
        &self,
        origin: Vector,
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
        if overlapped && usize::from(surface.sharpness()) < AXES {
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

    /// The first time at which the centre passes through the surface, from behind or from in front. A centre that is
    /// already on the surface must go further, so every answer moves time forward.
    pub fn passage(&self, surface: &Surface, from_behind: bool) -> Option<f64> {
        let sense = if from_behind { -1.0 } else { 1.0 };
        let (mut start, mut from) = (0.0, sense * surface.distance(self.path.position));
        for end in self.turning_points(surface) {
            let to = sense * surface.distance(self.path.at(end));
            let level = if from > CLOSED * self.slop { 0.0 } else { from - PAST_EDGE * self.slop };
            if from > -2.0 * ON_EDGE * self.slop && to <= level {
                let time = self.crossing(surface, sense * level, start, end, sense);
                if self.faces(surface, time) {
                    return Some(time);
                }
            }
            (start, from) = (end, to);
        }
        None
    }

    /// Visits each time at which the distance to the unbounded surface crosses `level`.
    #[cfg(dim3)]
    pub fn passings(&self, surface: &Surface, level: f64, mut visit: impl FnMut(f64)) {
        let (mut start, mut from) = (0.0, surface.distance(self.path.position) - level);
        for end in self.turning_points(surface) {
            let to = surface.distance(self.path.at(end)) - level;
            if from * to <= 0.0 && from != to {
                visit(self.crossing(surface, level, start, end, (from - to).signum()));
            }
            (start, from) = (end, to);
        }
    }

    /// A ball that overlaps one face can slide in front of the next with no moment of touch.
    fn entry_from_the_side(
        &self,
        surface: &Surface,
        before: f64,
        mut accept: impl FnMut(f64) -> bool,
    ) -> Option<f64> {
        let mut first: Option<f64> = None;
        for depths in surface.ends().map(|end| end.depths(&self.path, Rotation::UNTURNED)) {
            for time in depths.roots(first.unwrap_or(before)) {
                let (at, velocity) = (self.path.at(time), self.path.velocity_at(time));
                let enters = depths.derivative().at(time) > 0.0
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
    fn turning_points(&self, form: &Form) -> Times {
        let Parabola { position, velocity, acceleration } = self.path;
        let mut times = ArrayVec::new();
        let single = match *form {
            #[cfg(dim3)]
            Form::Tube { .. } => return self.across(form, Self::turning_points),
            #[cfg(dim3)]
            Form::Ring { centre, radius, .. } => {
                return self.turns_about_ring(form, centre, radius);
            }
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

    /// Seen along its axis, a tube is a circle.
    #[cfg(dim3)]
    fn across<T>(&self, form: &Form, ask: impl FnOnce(&Self, &Form) -> T) -> T {
        let Form::Tube { centre, axis, radius, outward } = *form else { return ask(self, form) };
        ask(
            &Self { path: self.path.across(centre, axis), ..*self },
            &Form::Round { centre: Vector::ZERO, radius, outward },
        )
    }

    /// The turning points of the distance to a ring are the roots of a polynomial of degree ten. But they matter only
    /// near the ring, where they lie far apart, so the rate of the distance is sampled there.
    #[cfg(dim3)]
    fn turns_about_ring(&self, form: &Form, centre: Vector, radius: f64) -> Times {
        let rate = |time: f64| {
            form.normal(self.path.at(time)).map_or(0.0, |it| it.dot(self.path.velocity_at(time)))
        };
        let (reach, mut squared) =
            (radius + 2.0 * (self.radius + self.slop), self.path.distance_squared(centre));
        squared.0[0] -= reach * reach;
        let (mut times, mut start) = (Times::new(), 0.0);
        for end in squared.roots(self.duration).into_iter().chain([self.duration]) {
            let time = |part: u32| start + (end - start) * f64::from(part) / f64::from(RING_PARTS);
            let (parts, mut before) =
                (if squared.at(0.5 * (start + end)) < 0.0 { RING_PARTS } else { 0 }, rate(start));
            for part in 1..=parts {
                let after = rate(time(part));
                if before != 0.0 && before * after <= 0.0 && times.remaining_capacity() > 5 {
                    times.push(falling_root(
                        |it| (rate(it) * before, 0.0),
                        time(part - 1),
                        time(part),
                    ));
                }
                before = after;
            }
            times.push(end);
            start = end;
        }
        times
    }

    /// When the distance passes `level` within one stretch: falling if `sense` is 1, rising if -1.
    fn crossing(&self, form: &Form, level: f64, start: f64, end: f64, sense: f64) -> f64 {
        let time = match *form {
            #[cfg(dim3)]
            Form::Tube { .. } => {
                self.across(form, |seen, form| seen.crossing(form, level, start, end, sense))
            }
            #[cfg(dim3)]
            Form::Ring { .. } => {
                let excess = |time: f64| {
                    let Parabola { position, velocity, .. } = self.path.after(time);
                    (
                        sense * (form.distance(position) - level),
                        form.normal(position).map_or(0.0, |it| sense * it.dot(velocity)),
                    )
                };
                falling_root(excess, start, end)
            }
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
                    let miss = offset.cross_with(velocity);
                    let half_chord = (reach * reach * rate - miss.inner(miss)).max(0.0).sqrt();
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

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::DVec2;

    use super::*;
    use crate::geometry::Piece;
    use crate::testing::Dice;

    /// The first time at which `gap` falls to zero, by small steps and then halving.
    fn first_zero(gap: impl Fn(f64) -> f64) -> Option<f64> {
        let mut high =
            (1..=4000).map(|step| f64::from(step) / 4000.0).find(|&time| gap(time) <= 0.0)?;
        let mut low = high - 1.0 / 4000.0;
        for _ in 0..50 {
            let middle = 0.5 * (low + high);
            if gap(middle) > 0.0 { low = middle } else { high = middle }
        }
        Some(high)
    }

    fn random_sweep(dice: &mut Dice) -> Sweep {
        let acceleration = if dice.0.bool() { dice.point(200.0) } else { DVec2::ZERO };
        let path = Parabola::new(dice.point(30.0), dice.point(100.0), acceleration);
        Sweep { path, duration: 1.0, radius: dice.range(0.5, 5.0), slop: 1e-5 }
    }

    #[test]
    fn touch_of_a_segment_or_an_arc_is_where_the_distance_to_it_falls_to_the_radius() {
        let (mut dice, mut touches) = (Dice::new(1), 0);
        for _ in 0..3000 {
            let turn = if dice.0.bool() { dice.range(-1.5, 1.5) } else { 0.0 };
            let edge = crate::geometry::Edge::bent(dice.point(30.0), dice.point(30.0), turn);
            let (start_tangent, end_tangent) = (edge.tangent(edge.a), edge.tangent(edge.b));
            let piece = Piece {
                wall: 0,
                index: 0,
                two_sided: true,
                encloses: false,
                starts_line: true,
                ends_line: true,
                reversed: false,
                rounding: 0.0,
                edge,
                arrival: start_tangent,
                start_tangent,
                end_tangent,
            };
            let sweep = random_sweep(&mut dice);
            let gap = |time: f64| {
                let at = sweep.path.at(time);
                edge.closest_point(at).distance(at) - sweep.radius
            };
            if gap(0.0) < 0.01 {
                continue;
            }
            let surfaces = Piece::SLOTS.filter_map(|slot| piece.surface(slot));
            let found =
                surfaces.filter_map(|surface| sweep.touch(&surface, |_| true)).reduce(f64::min);
            match (found, first_zero(gap)) {
                (Some(found), Some(wanted)) => {
                    assert!((found - wanted).abs() < 1e-7, "{sweep:?} {edge:?}")
                }
                (found, wanted) => assert_eq!(found, wanted, "{sweep:?} {edge:?}"),
            }
            touches += u32::from(found.is_some());
        }
        assert!(touches > 300);
    }

    #[test]
    fn clearance_is_where_the_gap_rises_to_one_slop() {
        let mut dice = Dice::new(2);
        for _ in 0..500 {
            let mut sweep = random_sweep(&mut dice);
            sweep.path.position = dice.direction() * dice.range(0.0, sweep.radius);
            let wanted =
                first_zero(|time| sweep.radius + sweep.slop - sweep.path.at(time).length());
            let found = sweep.clearance(&Surface::origin());
            assert!((found.unwrap_or(9.0) - wanted.unwrap_or(9.0)).abs() < 1e-7, "{sweep:?}");
        }
    }
}
