//! Shots with no closed form, found by flying a fan of trial bullets.
//!
//! Each flight makes some close passes of the target. [`spread`] chooses the flights, and refines a pass until it hits.

#[cfg_attr(dim3, path = "fan/spread_3d.rs")]
mod spread;

use smallvec::SmallVec;

use super::trial::{Trials, Turn};
use super::{Aim, Course, LOOKAHEAD, Shot, direct};
use crate::dimension::{Angular, Linear, Rotary, Stored, Vector};
use crate::geometry::Parabola;

/// A budget of n times this makes the fan n times as fine, up to `FINEST`.
const BUDGET_OF_A_FAN: u32 = 2_000_000;
const FINEST: u32 = 32;
/// The fan is flown for this many seconds at first, then four times as long until a shot is found.
const FIRST_HORIZON: f64 = 2.0;
const MOST_PASSES: usize = 12;
/// A shot must arrive sooner than the best by this fraction, or it is the same shot found again.
const SOONER: f64 = 1.0e-6;

/// A moment at which a bullet is nearer the target than just before or after.
#[derive(Clone, Copy)]
struct Pass {
    /// A hash of the faces that the bullet has banked on, and the portals that it has taken.
    route: u64,
    banks: u32,
    flown: f64,
    /// From the target to the bullet.
    offset: Vector,
    /// The length of `offset`, signed by the side on which the bullet passes.
    miss: Angular,
}

type Passes = SmallVec<[Pass; 4]>;

/// Among another flight's `passes`, the one with the same route as `pass` that is nearest in time.
fn matching(passes: &[Pass], pass: &Pass) -> Option<Pass> {
    let apart = |other: &Pass| (other.flown - pass.flown).abs();
    passes
        .iter()
        .filter(|other| other.route == pass.route)
        .min_by(|a, b| apart(a).total_cmp(&apart(b)))
        .copied()
}

struct Fan<'a, 'b, 'c> {
    shot: &'a Shot,
    speed: f64,
    trials: &'a mut Trials<'b>,
    course: &'a mut Course<'c>,
    banked: bool,
    /// Zones, portals or attractors may change the path, so even a flight with no bank may be a new shot.
    is_led: bool,
    /// If set, the fan spreads both ways from this direction, and stops when it finds a shot.
    near: Option<Vector>,
    horizon: f64,
    /// A bullet that has fallen this far along its acceleration is below the target and all walls.
    floor: f64,
    found: Vec<Aim>,
}

/// The shots that meet the target when there are no walls, earliest first.
pub(super) fn free_shots(
    shot: &Shot,
    speed: f64,
    trials: &mut Trials,
    course: &mut Course,
) -> Vec<Aim> {
    // A bullet in orbit would make passes for ever. Attracted shots that walls stop are searched for among walls.
    let may_be_stopped = shot.banks.is_some() && !trials.context.walls.is_empty();
    let wants_all = shot.high || (may_be_stopped && !shot.is_attracted(&trials.context));
    let mut fan = Fan::new(shot, speed, trials, course, false);
    fan.found.extend(direct::point_blank(shot, fan.course));
    let first = if wants_all { LOOKAHEAD } else { FIRST_HORIZON };
    fan.widen([first, LOOKAHEAD], |found| found.iter().any(|aim| shot.allows(aim)));
    fan.found
}

/// Improves on `best` with a confirmed shot that banks, or that a zone or a portal takes to the target. If zones only
/// bend the path, the wanted shot lies close to `near`, and takes about as long.
pub(super) fn shots_among_walls(
    shot: &Shot,
    (speed, near): (f64, Option<Aim>),
    trials: &mut Trials,
    course: &mut Course,
    best: &mut Option<Aim>,
) {
    let mut fan = Fan::new(shot, speed, trials, course, true);
    let lobbed = shot.high && shot.falls();
    let longest = best.map_or(LOOKAHEAD, |best| (best.time - shot.delay) * (1.0 - SOONER));
    let first = near.map_or(0.0, |near| 2.0 * (near.time - shot.delay)).max(FIRST_HORIZON);
    fan.near = near.map(|near| near.direction);
    let first = if lobbed { LOOKAHEAD } else { first };
    fan.widen([first, longest.min(shot.max_time)], |found| !found.is_empty());
    *best = if lobbed { fan.found.last() } else { fan.found.first() }.copied().or(*best);
}

impl<'a, 'b, 'c> Fan<'a, 'b, 'c> {
    fn new(
        shot: &'a Shot,
        speed: f64,
        trials: &'a mut Trials<'b>,
        course: &'a mut Course<'c>,
        banked: bool,
    ) -> Self {
        let is_led = banked && shot.meets_effects(&trials.context);
        Self {
            shot,
            speed,
            trials,
            course,
            banked,
            is_led,
            near: None,
            horizon: 0.0,
            floor: 0.0,
            found: Vec::new(),
        }
    }

    fn widen(&mut self, [first, longest]: [f64; 2], enough: impl Fn(&[Aim]) -> bool) {
        self.horizon = first.min(longest);
        while self.horizon > 0.0 {
            let is_attracted = self.shot.is_attracted(&self.trials.context);
            self.floor = if is_attracted { f64::INFINITY } else { self.lowest_point() };
            self.spread();
            self.found.sort_by(|a, b| a.time.total_cmp(&b.time));
            if enough(&self.found) || self.horizon >= longest || self.trials.is_spent() {
                return;
            }
            self.horizon = (4.0 * self.horizon).min(longest);
        }
    }

    /// The factor by which the budget multiplies the usual number of flights.
    fn fineness(&self) -> u32 {
        (self.shot.budget / BUDGET_OF_A_FAN).clamp(1, FINEST)
    }

    fn lowest_point(&mut self) -> f64 {
        let down = self.shot.bullet.acceleration.wide();
        let end = self.shot.delay + self.horizon;
        let mut area = if self.banked {
            self.trials.context.walls.bounds()
        } else {
            crate::geometry::Bounds::EMPTY
        };
        for index in 0..=self.course.index_at(end) {
            let Some(stretch) = self.course.stretch(index) else { break };
            area = area.union(stretch.path.bounds(stretch.end.min(end) - stretch.start));
        }
        let area = area.grown(self.shot.bullet.radius.into());
        (area.min * down).max(area.max * down).element_sum()
            + 0.25 * down.length() * area.size().length().min(self.speed)
    }

    fn accept(&mut self, direction: Vector, pass: &Pass) {
        let time = self.shot.delay + pass.flown;
        let Some(target) = self.course.at(time) else { return };
        let aim =
            Aim { direction, speed: self.speed, time, point: target.position, banks: pass.banks };
        if !self.banked {
            self.found.push(aim);
        } else if self.shot.allows(&aim) {
            self.found.extend(self.trials.confirm(aim));
        }
    }

    fn fly(&mut self, direction: Vector) -> Passes {
        let (down, floor) = (self.shot.bullet.acceleration.wide(), self.floor);
        let fallen =
            |path: &Parabola| path.velocity.dot(down) > 0.0 && path.position.dot(down) > floor;
        let ended = self.trials.fly((direction, self.speed), self.horizon, self.banked, fallen);
        let mut passes = SmallVec::new();
        let (legs, mut turns) = (&self.trials.legs, self.trials.turns.iter().peekable());
        let mut index = self.course.index_at(self.shot.delay);
        let (mut route, mut count) = (0_u64, 0);
        // The last point seen while the bullet was still closing.
        let mut closing: Option<Pass> = None;
        for (leg, end) in legs.iter().zip(legs.iter().skip(1).map(|leg| leg.start).chain([ended])) {
            while let Some(&Turn { face, is_bank, .. }) =
                turns.next_if(|turn| turn.time <= leg.start)
            {
                passes.extend(closing.take());
                let Some(face) = face else { return passes };
                (route, count) =
                    (route.rotate_left(17) ^ face.wrapping_add(1), count + u32::from(is_bank));
            }
            let mut start = leg.start;
            while let Some(stretch) =
                self.course.stretch(index).filter(|_| start < end && passes.len() < MOST_PASSES)
            {
                let stop = end.min(stretch.end - self.shot.delay).max(start);
                let seen = leg
                    .path
                    .after(start - leg.start)
                    .relative_to(&stretch.path.after(self.shot.delay + start - stretch.start));
                let pass = |wait: f64| {
                    let offset = seen.at(wait);
                    let miss = seen.velocity_at(wait).cross_with(offset).sense() * offset.length();
                    Pass { route, banks: count, flown: start + wait, offset, miss }
                };
                let (opening, length) =
                    (seen.distance_squared(Vector::ZERO).derivative(), stop - start);
                let (at_start, at_stop) = (opening.0[0], opening.at(length));
                // Between banks, a bullet that only moves away from the target has its pass at the start.
                if at_start >= 0.0
                    && (closing.is_some()
                        || (route != 0
                            && passes.last().is_none_or(|last: &Pass| last.route != route)))
                {
                    passes.push(pass(0.0));
                }
                if length > 2.0 * self.trials.context.dt || (at_start < 0.0 && at_stop >= 0.0) {
                    let is_least = |wait: &f64| *wait > 0.0 && opening.derivative().at(*wait) > 0.0;
                    passes.extend(opening.roots(length).into_iter().filter(is_least).map(pass));
                }
                closing = (at_stop < 0.0).then(|| pass(length));
                index += usize::from(stop < end);
                start = stop;
            }
        }
        passes.extend(closing);
        passes
    }
}
