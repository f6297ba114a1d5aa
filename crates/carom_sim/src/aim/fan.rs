//! Shots with no closed form, found by flying a fan of bullets.
//!
//! Each flight passes the target some times, on one side or the other. Where the same pass changes
//! side between two neighbouring flights, a direction between them hits.

use core::f64::consts::TAU;

use smallvec::SmallVec;

use super::trial::{Trials, Turn};
use super::{Aim, Course, LOOKAHEAD, Shot, direct};
use crate::dimension::{Stored, Vector};
use crate::geometry::{Parabola, angle_between, direction};
use crate::tolerance::{ROUNDING, magnitude};

/// The flights of a fan, in the open and among walls, and how often a gap in it may be halved.
const OPEN_FAN: (u32, u32) = (24, 7);
const BANKED_FAN: (u32, u32) = (256, 4);
/// A budget of several times this buys a fan that many times as fine, up to a limit.
const BUDGET_OF_A_FAN: u32 = 2_000_000;
const FINEST: u32 = 32;
const REFINEMENTS: u32 = 48;
/// The fan is flown for this many seconds at first, then four times as long until a shot is found.
const FIRST_HORIZON: f64 = 2.0;
const MOST_PASSES: usize = 12;
/// A shot must be sooner than the best by this share, or it is the same shot found again.
const SOONER: f64 = 1.0e-6;

/// A moment at which a bullet is nearer the target than just before or after.
#[derive(Clone, Copy)]
struct Pass {
    /// A hash of the faces that it has banked on, and the portals that it has taken.
    route: u64,
    banks: u32,
    flown: f64,
    /// From the target to the bullet.
    offset: Vector,
    /// The length of that, signed by the side.
    miss: f64,
}

#[derive(Clone)]
struct Flight {
    angle: f64,
    passes: SmallVec<[Pass; 4]>,
}

impl Flight {
    fn matching(&self, pass: &Pass) -> Option<Pass> {
        let apart = |other: &Pass| (other.flown - pass.flown).abs();
        self.passes
            .iter()
            .filter(|other| other.route == pass.route)
            .min_by(|a, b| apart(a).total_cmp(&apart(b)))
            .copied()
    }
}

struct Fan<'a, 'b, 'c> {
    shot: &'a Shot,
    speed: f64,
    trials: &'a mut Trials<'b>,
    course: &'a mut Course<'c>,
    banked: bool,
    /// Among walls, a flight with no bank may be new too.
    is_led: bool,
    /// A direction from which it spreads both ways, and only until it finds a shot.
    near: Option<Vector>,
    horizon: f64,
    /// Once it has fallen this far along its acceleration, a bullet is below all that matters.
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
    // A bullet in orbit passes for ever, and those that walls stop are sought among walls.
    let may_be_stopped = shot.banks.is_some() && !trials.context.walls.is_empty();
    let wants_all = shot.high || (may_be_stopped && !shot.is_attracted(&trials.context));
    let mut fan = Fan::new(shot, speed, trials, course, false);
    fan.found.extend(direct::point_blank(shot, fan.course));
    let first = if wants_all { LOOKAHEAD } else { FIRST_HORIZON };
    fan.widen([first, LOOKAHEAD], |found| found.iter().any(|aim| shot.allows(aim)));
    fan.found
}

/// Improves on `best` with a confirmed shot that banks, or that a zone or a portal takes there. If zones
/// only bend a shot, the one that is wanted lies `near` it, and takes about as long.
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
            self.spread();
            self.found.sort_by(|a, b| a.time.total_cmp(&b.time));
            if enough(&self.found) || self.horizon >= longest || self.trials.is_spent() {
                return;
            }
            self.horizon = (4.0 * self.horizon).min(longest);
        }
    }

    fn spread(&mut self) {
        let is_attracted = self.shot.is_attracted(&self.trials.context);
        self.floor = if is_attracted { f64::INFINITY } else { self.lowest_point() };
        let (count, depth) = if self.banked { BANKED_FAN } else { OPEN_FAN };
        let count = count * (self.shot.budget / BUDGET_OF_A_FAN).clamp(1, FINEST);
        // Off the axes, where a symmetric world would put a hit exactly on a flight.
        let gap = TAU / f64::from(count);
        let start = self.near.map_or(0.0, |near| (angle_between(Vector::X, near) / gap).floor());
        let first = self.fly(gap * (start + 0.382));
        let mut ends = [first.clone(), first];
        for rank in 0..count {
            let side = usize::from(self.near.is_none() || rank % 2 == 0);
            let next = self.fly(ends[side].angle + [-gap, gap][side]);
            let [low, high] = if side == 0 { [&next, &ends[0]] } else { [&ends[1], &next] };
            self.examine(low, high, depth);
            ends[side] = next;
            if self.near.is_some() && !self.found.is_empty() {
                return;
            }
        }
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

    fn examine(&mut self, low: &Flight, high: &Flight, depth: u32) {
        let is_led = self.is_led;
        let mut unsure = low.passes.len() != high.passes.len();
        for (from, to) in [(low, high), (high, low)] {
            for pass in from
                .passes
                .iter()
                .filter(|pass| self.banked == (pass.banks > 0) || is_led)
                .copied()
                .collect::<SmallVec<[Pass; 4]>>()
            {
                match to.matching(&pass) {
                    Some(other) if pass.miss * other.miss <= 0.0 => {
                        let is_new = core::ptr::eq(from, low)
                            || from.matching(&other).is_some_and(|back| back.flown != pass.flown);
                        // A change of side that closes on no hit is a jump from one pass to another.
                        unsure |= is_new && !self.refine((from.angle, pass), (to.angle, other));
                    }
                    // Two hits could hide between flights that pass nearer than they are apart.
                    Some(other) => {
                        unsure |= pass.miss.abs()
                            < 0.5
                                * (high.angle - low.angle)
                                * self.speed
                                * pass.flown.max(other.flown)
                    }
                    None => unsure = true,
                }
            }
        }
        if unsure && depth > 0 && !self.trials.is_spent() {
            let middle = self.fly(0.5 * (low.angle + high.angle));
            self.examine(low, &middle, depth - 1);
            self.examine(&middle, high, depth - 1);
        }
    }

    /// Closes in on a hit by the Illinois method. False if there is none.
    fn refine(
        &mut self,
        (mut old_angle, old): (f64, Pass),
        (mut angle, mut pass): (f64, Pass),
    ) -> bool {
        let mut old_miss = old.miss;
        let size = magnitude(self.shot.origin()) + self.speed * pass.flown.max(old.flown);
        for _ in 0..REFINEMENTS {
            if pass.miss.abs() <= 0.1 * ROUNDING * size {
                self.accept(angle, &pass);
                return true;
            }
            // No pass closes faster than this with the angle, so the gap is a jump or an end.
            if pass.offset.length() > 64.0 * (angle - old_angle).abs() * size
                || self.trials.is_spent()
            {
                break;
            }
            let next_angle = angle - pass.miss * (angle - old_angle) / (pass.miss - old_miss);
            let Some(next) = self.fly(next_angle).matching(&pass) else { break };
            if next.miss * pass.miss < 0.0 {
                (old_angle, old_miss) = (angle, pass.miss)
            } else {
                old_miss *= 0.5
            }
            (angle, pass) = (next_angle, next);
        }
        false
    }

    fn accept(&mut self, angle: f64, pass: &Pass) {
        let time = self.shot.delay + pass.flown;
        let Some(target) = self.course.at(time) else { return };
        let aim = Aim {
            direction: direction(angle),
            speed: self.speed,
            time,
            point: target.position,
            banks: pass.banks,
        };
        if !self.banked {
            self.found.push(aim);
        } else if self.shot.allows(&aim) {
            self.found.extend(self.trials.confirm(aim));
        }
    }

    fn fly(&mut self, angle: f64) -> Flight {
        let (down, floor) = (self.shot.bullet.acceleration.wide(), self.floor);
        let fallen =
            |path: &Parabola| path.velocity.dot(down) > 0.0 && path.position.dot(down) > floor;
        let ended =
            self.trials.fly((direction(angle), self.speed), self.horizon, self.banked, fallen);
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
                let Some(face) = face else { return Flight { angle, passes } };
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
                    let miss = offset.length().copysign(seen.velocity_at(wait).perp_dot(offset));
                    Pass { route, banks: count, flown: start + wait, offset, miss }
                };
                let (opening, length) =
                    (seen.distance_squared(Vector::ZERO).derivative(), stop - start);
                let (at_start, at_stop) = (opening.0[0], opening.at(length));
                // Between banks, a bullet that only parts from the target has its pass at the start.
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
        Flight { angle, passes }
    }
}
