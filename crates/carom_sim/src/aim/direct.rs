//! Closed-form solutions for where a bullet meets its target.
//!
//! The bullets of all directions lie on a *ring*. Its centre moves with the inherited velocity and falls with the
//! bullets, and its radius grows at their speed. A shot exists when the target is on the ring: a quartic in time.

use core::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::{Aim, Course, LOOKAHEAD, Miss, Pace, Shot};
use crate::dimension::{Affine, Linear, Mapping, Rotary, Stored, Vector};
use crate::geometry::{Parabola, Polynomial, direction};
use crate::tolerance::LIMIT;

/// The closest miss is searched for at `SAMPLES` times, each `SAMPLE_RATIO` times the one before.
const SAMPLES: u32 = 24;
const SAMPLE_RATIO: f64 = 0.7;
/// Each stretch is searched this many seconds past its end, since rounding can put a root between two stretches.
const OVERLAP: f64 = 1.0e-6;

impl Shot {
    /// How far a bullet is along its aim, from the pivot, `flown` seconds after firing.
    #[inline]
    fn reach(&self, speed: f64, flown: f64) -> f64 {
        self.barrel.muzzle.x + flown * (speed - 0.5 * f64::from(self.bullet.drag) * flown)
    }

    /// The direction that puts a bullet at `offset` from the ring's centre.
    #[inline]
    fn direction(&self, offset: Vector, reach: f64, fallback: Vector) -> Vector {
        let unturned = if self.aside() == 0.0 && reach >= 0.0 {
            offset
        } else {
            self.barrel.aim_for(offset, reach)
        };
        unturned.try_normalize().unwrap_or_else(|| fallback.normalize_or(Vector::X))
    }
}

#[inline]
fn mapped(path: Parabola, image: Option<&Affine>) -> Parabola {
    image.map_or(path, |image| {
        let turn = |vector: Vector| image.vector_to(vector);
        Parabola::new(image.point_to(path.position), turn(path.velocity), turn(path.acceleration))
    })
}

/// Visits each meeting with the target, or with its `image`, before a time, earliest first.
#[inline]
pub(super) fn meetings(
    shot: &Shot,
    course: &mut Course,
    image: Option<&Affine>,
    before: f64,
    mut visit: impl FnMut(Aim) -> ControlFlow<()>,
) {
    let speed = match shot.pace {
        Pace::Speed(speed) => speed,
        Pace::FlightTime(flown) => {
            let _ = timed(shot, course, image, flown).filter(|aim| aim.time < before).map(visit);
            return;
        }
        #[cfg(not(dim3))]
        Pace::Angle(angle) => return angled(shot, course, (image, angle), before, visit),
    };
    let drag = f64::from(shot.bullet.drag);
    let last = if drag > 0.0 { before.min(shot.delay + speed / drag) } else { before };
    let (mut index, mut excess_before) = (0, 0.0);
    while let Some(stretch) = course.stretch(index).filter(|stretch| stretch.start <= last) {
        index += 1;
        course.looks += 1;
        let start = stretch.start.max(shot.delay);
        if stretch.end < start {
            continue;
        }
        let (flown, target) = (start - shot.delay, stretch.path.after(start - stretch.start));
        let seen = mapped(target, image).relative_to(&shot.centre().after(flown));
        let (reach, rate) = (shot.reach(speed, flown), speed - drag * flown);
        let ring =
            Parabola::new(shot.barrel.muzzle.with_x(reach), Vector::X * rate, Vector::NEG_X * drag);
        let excess: Polynomial =
            seen.distance_squared(Vector::ZERO).minus(&ring.distance_squared(Vector::ZERO));
        let duration = stretch.end.min(last) - start;
        // Rounding error between two stretches can make the target jump across the ring.
        let at_start = (!stretch.jumps && excess_before * excess.0[0] < 0.0) || excess.0[0] == 0.0;
        let later = excess.roots(duration).into_iter().filter(|&wait| wait > 0.0);
        for wait in at_start.then_some(0.0).into_iter().chain(later) {
            if !shot.barrel.can_aim(seen.at(wait), ring.at(wait).x) {
                continue;
            }
            let direction = shot.direction(seen.at(wait), ring.at(wait).x, seen.velocity);
            if visit(Aim { direction, speed, time: start + wait, point: target.at(wait), banks: 0 })
                .is_break()
            {
                return;
            }
        }
        if stretch.end - shot.delay > shot.max_time
            || stretch.end > last
            || stretch.end.is_infinite()
        {
            return;
        }
        excess_before = excess.at(duration);
    }
}

/// Like `meetings`, for a gun with a fixed angle that faces left or right. Seen from the ring's centre, its bullets
/// stay on one line, so a shot exists when the target crosses that line: a quadratic in time.
#[cfg(not(dim3))]
fn angled(
    shot: &Shot,
    course: &mut Course,
    (image, angle): (Option<&Affine>, f64),
    before: f64,
    mut visit: impl FnMut(Aim) -> ControlFlow<()>,
) {
    let (drag, aim) = (f64::from(shot.bullet.drag), direction(angle));
    let stretches = (0..).map_while(|index| course.stretch(index));
    let end = before.min(shot.delay + shot.max_time);
    for stretch in stretches.take_while(|stretch| stretch.start <= end) {
        let Some(part) = stretch.within([shot.delay, f64::INFINITY]) else { continue };
        let seen =
            mapped(part.path, image).relative_to(&shot.centre().after(part.start - shot.delay));
        let mut aims = ArrayVec::<Aim, 8>::new();
        for direction in [aim, aim * Vector::new(-1.0, 1.0)] {
            let aside = seen.along(direction.perp() * shot.barrel.muzzle.y, direction.perp());
            for wait in aside.roots(part.end - part.start + OVERLAP) {
                let (time, point) = (part.start + wait, part.path.at(wait));
                let (flown, way) =
                    (time - shot.delay, seen.at(wait).dot(direction) - shot.barrel.muzzle.x);
                let speed = way / flown + 0.5 * drag * flown;
                let arrives = way > 0.0 && (drag * flown..=f64::from(LIMIT)).contains(&speed);
                aims.extend(arrives.then_some(Aim { direction, speed, time, point, banks: 0 }));
            }
        }
        aims.sort_by(|a, b| a.time.total_cmp(&b.time));
        if aims.into_iter().try_for_each(&mut visit).is_break() || stretch.end.is_infinite() {
            return;
        }
    }
}

/// The shot, at any speed, that arrives after `flown` seconds. It assumes that the bullets stay on a ring.
pub(super) fn timed(
    shot: &Shot,
    course: &mut Course,
    image: Option<&Affine>,
    flown: f64,
) -> Option<Aim> {
    let time = shot.delay + flown;
    let target = course.at(time)?;
    let offset = mapped(target, image).position - shot.centre().at(flown);
    let reach = (offset.length_squared() - shot.aside() * shot.aside()).sqrt();
    let (drag, distance) = (f64::from(shot.bullet.drag), reach - shot.barrel.muzzle.x);
    // If drag would stop the bullet before that time, it is fired so that it stops at the point and waits there.
    let stops = distance < 0.5 * drag * flown * flown;
    let speed =
        if stops { (2.0 * drag * distance).sqrt() } else { distance / flown + 0.5 * drag * flown };
    let direction = shot.direction(offset, reach, Vector::X);
    (shot.barrel.can_aim(offset, reach) && distance >= 0.0 && speed <= f64::from(LIMIT))
        .then_some(Aim { direction, speed, time, point: target.position, banks: 0 })
}

/// The meeting with a target that is on the muzzle as the shot is fired.
pub(super) fn point_blank(shot: &Shot, course: &mut Course) -> Option<Aim> {
    let mut found = None;
    meetings(shot, course, None, shot.delay, |aim| {
        found = Some(aim);
        ControlFlow::Break(())
    });
    found
}

pub(super) fn first(shot: &Shot, course: &mut Course) -> Option<Aim> {
    let mut first = None;
    meetings(shot, course, None, f64::INFINITY, |aim| {
        first = Some(aim);
        ControlFlow::Break(())
    });
    first
}

/// The time after which no more meetings are searched for, given the first. A course need not be followed for long
/// after that first meeting, plus the time for a bullet that is fired straight up to come down.
pub(super) fn last_chance(shot: &Shot, course: &mut Course, first: &Aim) -> f64 {
    if course.stretch(0).is_some_and(|stretch| stretch.end.is_infinite()) {
        return f64::INFINITY;
    }
    let pull = shot.bullet.acceleration.wide().length();
    let airborne =
        if shot.falls() { 2.0 * (first.speed + shot.inherited.length()) / pull } else { 0.0 };
    first.time + 2.0 * (airborne + first.time - shot.delay)
}

/// The last meeting of a falling bullet's flight.
pub(super) fn lob(shot: &Shot, course: &mut Course) -> Option<Aim> {
    let mut last = first(shot, course)?;
    let before = last_chance(shot, course, &last);
    meetings(shot, course, None, before, |aim| {
        last = aim;
        ControlFlow::Continue(())
    });
    Some(last)
}

/// With no meeting: the aim that comes nearest, and why it misses.
pub(super) fn closest_approach(shot: &Shot, course: &mut Course) -> (Aim, Miss) {
    let drag = f64::from(shot.bullet.drag);
    let (speed, longest) = match shot.pace {
        Pace::Speed(speed) => (speed, (speed / drag).min(shot.max_time)),
        _ => (0.0, 0.0),
    };
    let index = course.index_at(shot.delay);
    let stretch = course.stretch(index);
    let start = stretch.map_or(Parabola::default(), |stretch| {
        stretch.path.after(shot.delay.min(stretch.end) - stretch.start)
    });
    let seen = start.relative_to(&shot.centre());
    let is_steady = stretch.is_some_and(|stretch| stretch.end.is_infinite());
    let mut shortfall = |flown: f64| {
        let distance = |target: Parabola| target.position.distance(shot.centre().at(flown));
        course.at(shot.delay + flown).map_or(f64::INFINITY, distance) - shot.reach(speed, flown)
    };
    let flown = if is_steady && seen.is_straight() && drag == 0.0 {
        // The gap stops shrinking when the target's speed along the line of sight is the bullet's.
        let (rate, across) =
            (seen.velocity.length(), seen.position.cross_with(seen.velocity).norm());
        let lean = speed / ((rate - speed) * (rate + speed)).sqrt();
        let best = (across * lean - seen.position.dot(seen.velocity)) / (rate * rate);
        if best.is_finite() { best.clamp(0.0, longest) } else { 0.0 }
    } else {
        least_of(&mut shortfall, longest.min(LOOKAHEAD))
    };
    let point = course.at(shot.delay + flown).map_or(start.position, |target| target.position);
    let offset = point - shot.centre().at(flown);
    let direction =
        shot.direction(offset, shot.reach(speed, flown).max(offset.length()), Vector::X);
    let miss = if seen.position.length() < shot.barrel.muzzle.length()
        || !shot.barrel.can_aim(offset, offset.length())
    {
        Miss::TooClose
    } else if shot.falls()
        || drag > 0.0
        || speed == 0.0
        || (!is_steady && shot.max_time < LOOKAHEAD)
    {
        Miss::OutOfRange
    } else {
        Miss::TooSlow
    };
    (Aim { direction, speed, time: shot.delay + flown, point, banks: 0 }, miss)
}

/// Approximately where a function is least in `0..=end`: the best of some samples, then a ternary search.
fn least_of(f: &mut impl FnMut(f64) -> f64, end: f64) -> f64 {
    let (mut best, mut sample) = ((f(0.0), 0.0), end);
    for _ in 0..SAMPLES {
        let value = f(sample);
        best = if value < best.0 { (value, sample) } else { best };
        sample *= SAMPLE_RATIO;
    }
    let (mut low, mut high) = (best.1 * SAMPLE_RATIO, (best.1 / SAMPLE_RATIO).min(end));
    for _ in 0..SAMPLES {
        let third = (high - low) / 3.0;
        if f(low + third) <= f(high - third) { high -= third } else { low += third }
    }
    0.5 * (low + high)
}
