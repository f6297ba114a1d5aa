//! A mechanism's motion through a step, as a series of parabolas.
//!
//! Each parabola is one step of the trapezoid rule, M (v′ − v) = h F with F at the mean of the two ends, which
//! conserves a spring's energy exactly. A constant force needs one parabola, which is exact. The motion is planned as
//! if nothing touched the mechanism, and is planned again whenever a ball does.

use core::f64::consts::TAU;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use bevy_math::DVec2;

use super::frame::Frame;
use super::mechanism::Mechanism;
use crate::geometry::{Parabola, direction};
use crate::tolerance::{
    ACCELERATION_NOISE, FORCE_CHANGE, LIMIT, MOST_IMPLICIT_LEGS, REST_TIME, RIDE_ANGLE,
    TURNING_PARTS, even_part,
};

/// A damped mechanism counts as stopped when it moves less than this fraction of its size per second.
const CREEP: f64 = 1.0e-6;
/// A hinge reports at most this many turns in one parabola, however fast it spins.
const MOST_TURNS: u32 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stage {
    pub start: f64,
    pub travel: f64,
    pub speed: f64,
    pub gain: f64,
    /// The rate of change of the true acceleration. `gain` is the mean acceleration over `length` seconds.
    jerk: f64,
    length: f64,
}

impl Stage {
    pub fn new(start: f64, [travel, speed, gain]: [f64; 3]) -> Self {
        Self { start, travel, speed, gain, ..Self::default() }
    }

    #[inline]
    fn at(&self, time: f64) -> [f64; 2] {
        let wait = time - self.start;
        [self.travel + (self.speed + 0.5 * self.gain * wait) * wait, self.speed + self.gain * wait]
    }

    /// The seconds until the travel first passes `goal`, moving in the direction `side`.
    fn time_to(&self, goal: f64, side: f64) -> f64 {
        let [way, speed, gain] = [goal - self.travel, self.speed, self.gain].map(|it| it * side);
        let root = (speed * speed + 2.0 * gain * way.max(0.0)).sqrt();
        match () {
            () if !way.is_finite() || root.is_nan() => f64::INFINITY,
            () if speed > 0.0 => 2.0 * way.max(0.0) / (speed + root),
            () if gain > 0.0 => (root - speed) / gain,
            () => f64::INFINITY,
        }
    }
}

#[derive(Debug, Default)]
struct Plan {
    stages: Vec<Stage>,
    /// When it reaches a stop, and at what speed.
    stops: Vec<[f64; 2]>,
}

/// The plan is in a lock: balls read it through the step's shared context, and the scheduler changes it between events.
#[derive(Debug, Default)]
pub struct Way(RwLock<Plan>);

impl Way {
    #[inline]
    fn read(&self) -> RwLockReadGuard<'_, Plan> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The parabola in force at a time, and when that ends.
    #[inline]
    pub(crate) fn stage(&self, time: f64) -> (Stage, f64) {
        let stages = &self.read().stages;
        let next = stages.partition_point(|stage| stage.start <= time).max(1);
        (stages[next - 1], stages.get(next).map_or(f64::INFINITY, |stage| stage.start))
    }

    /// The travel and the true speed at `time`. Between a parabola's ends, the true speed differs from the parabola's.
    pub(crate) fn at(&self, time: f64) -> [f64; 2] {
        let stage = self.stage(time).0;
        let ([travel, speed], wait) = (stage.at(time), time - stage.start);
        [travel, speed + 0.5 * stage.jerk * wait * (wait - stage.length)]
    }

    /// The frame at `time` of a wall that the mechanism carries. `still` is that wall's frame at the start of the step.
    pub(crate) fn carry(&self, mechanism: &Mechanism, still: Frame, time: f64) -> Frame {
        let (stage, until) = self.stage(time);
        let ([travel, speed], pivot) = (stage.at(time), mechanism.site.pivot);
        let moved = travel - mechanism.travel;
        match mechanism.site.axis {
            Some(axis) => Frame {
                pivot: still.pivot + axis * moved,
                velocity: axis * speed,
                acceleration: axis * stage.gain,
                until,
                ..still
            },
            None => Frame {
                home: still.to_home(pivot),
                pivot,
                rotation: direction(moved).rotate(still.rotation),
                spin: speed,
                spin_rate: stage.gain,
                until,
                ..still
            },
        }
    }

    /// The position and velocity at `time` of a point that the mechanism carries.
    pub(crate) fn carry_point(&self, mechanism: &Mechanism, point: DVec2, time: f64) -> [DVec2; 2] {
        let frame = self.carry(mechanism, Frame::STILL, time);
        let point = frame.to_world(point);
        [point, frame.velocity_at(point)]
    }

    /// Visits the parabolas that approximate a carried point's path through a step, each with its start time.
    pub(crate) fn trace_point(
        &self,
        mechanism: &Mechanism,
        point: DVec2,
        dt: f64,
        mut visit: impl FnMut(f64, Parabola),
    ) {
        let mut time = 0.0;
        while time < dt {
            let frame = self.carry(mechanism, Frame::STILL, time);
            visit(time, frame.carrying(frame.to_world(point)));
            time = frame.until.min(time + (RIDE_ANGLE / frame.pace()).max(dt / TURNING_PARTS));
        }
    }

    /// Plans a whole step.
    pub(crate) fn begin(&mut self, mechanism: &Mechanism, dt: f64) {
        let plan = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        plan.stages.clear();
        plan.stops.clear();
        mechanism.fly(plan, 0.0, [mechanism.travel, mechanism.speed], dt);
    }

    /// Replaces the plan, from the start of `stage` onwards, with that stage.
    pub(crate) fn hold(&self, stage: Stage) {
        let plan = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        plan.stages.truncate(plan.stages.partition_point(|it| it.start < stage.start));
        plan.stops.retain(|stop| stop[0] <= stage.start);
        plan.stages.push(stage);
    }

    /// Plans the mechanism's free motion from `time` to the end of the step.
    pub(crate) fn release(&self, mechanism: &Mechanism, time: f64, dt: f64) {
        let state = self.at(time);
        let plan = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        plan.stages.truncate(plan.stages.partition_point(|it| it.start < time));
        mechanism.fly(plan, time, state, dt);
    }

    pub(crate) fn for_each_stop(&self, visit: impl FnMut([f64; 2])) {
        self.read().stops.iter().copied().for_each(visit);
    }

    /// Visits the time and the count of each completed turn, and returns the last count. A turn is a full revolution
    /// from the last one reported, so a hinge that rocks back and forth reports none.
    pub(crate) fn for_each_turn(
        &self,
        mut turns: i32,
        dt: f64,
        mut visit: impl FnMut(f64, i32),
    ) -> i32 {
        let stages = &self.read().stages;
        let ends = stages.iter().skip(1).map(|stage| stage.start).chain([dt]);
        for (stage, end) in stages.iter().zip(ends) {
            let count = stage.at(end)[0] / TAU;
            for _ in (0..MOST_TURNS).take_while(|_| count.abs() < f64::from(i32::MAX - 1)) {
                let side = (count - f64::from(turns)).trunc().clamp(-1.0, 1.0);
                if side == 0.0 {
                    break;
                }
                turns += side as i32;
                visit(end.min(stage.start + stage.time_to(f64::from(turns) * TAU, side)), turns);
            }
            turns = turns.saturating_add((count - f64::from(turns)) as i32);
        }
        turns
    }
}

impl Mechanism {
    /// The seconds for which one parabola may approximate its motion.
    pub(crate) fn longest(&self, dt: f64) -> f64 {
        let Self { law, site, .. } = self;
        let swing = site.axis.map_or(site.moment.length() * law.gravity.length(), |_| 0.0);
        let rate =
            ((law.spring + swing) / site.inertia).sqrt().max(0.5 * law.damping / site.inertia);
        (FORCE_CHANGE / rate).max(dt / MOST_IMPLICIT_LEGS)
    }

    /// The inertia M′ and the force F for which M′ (v′ − v) = h F is the trapezoid rule. If damping is too strong for
    /// the step, it is evaluated nearer the step's end, so that it cannot oscillate.
    pub(crate) fn over(&self, [travel, speed]: [f64; 2], span: f64) -> (f64, f64) {
        let (law, inertia) = (&self.law, self.site.inertia);
        let damped = (0.5 * law.damping * span).max(law.damping * span - inertia);
        let force = self.force(travel + 0.5 * span * speed) - law.damping * speed;
        (inertia + damped + 0.25 * law.spring * span * span, force)
    }

    /// The speed below which a damped motion counts as stopped.
    pub(crate) fn creep(&self) -> f64 {
        if self.law.damping > 0.0 { CREEP * self.site.size / self.scale() } else { 0.0 }
    }

    /// The stops that it is at, each as its side (−1 or 1) and its travel.
    pub(crate) fn stops_at(&self, travel: f64) -> impl Iterator<Item = (f64, f64)> + use<> {
        let near = ACCELERATION_NOISE * (self.site.size / self.scale() + travel.abs());
        let stops = [-1.0, 1.0].into_iter().zip(self.law.stops);
        stops.filter(move |&(side, stop)| (travel - stop) * side >= -near)
    }

    pub(crate) fn time_to_stop(&self, stage: &Stage) -> f64 {
        stage.time_to(self.law.stops[0], -1.0).min(stage.time_to(self.law.stops[1], 1.0))
    }

    fn fly(&self, plan: &mut Plan, mut time: f64, [mut travel, mut speed]: [f64; 2], dt: f64) {
        if self.site.inertia <= 0.0 {
            return plan.stages.push(Stage::new(time, [travel, 0.0, 0.0]));
        }
        let longest = self.longest(dt);
        for left in (0..4 * MOST_IMPLICIT_LEGS as u32).rev() {
            speed = speed.clamp(-f64::from(LIMIT), LIMIT.into());
            for (side, stop) in self.stops_at(travel) {
                travel = stop;
                if speed * side > 0.0 {
                    plan.stops.push([time, speed]);
                    let press = side * self.force(travel) / self.site.inertia;
                    let is_lively = self.law.restitution * speed.abs() > press * REST_TIME
                        && self.law.stops[0] < self.law.stops[1];
                    speed *= if is_lively { -self.law.restitution } else { 0.0 };
                }
            }
            if time >= dt || left == 0 {
                speed *= f64::from(time >= dt);
                return plan.stages.push(Stage::new(time, [travel, speed, 0.0]));
            }
            let (stage, lasts) = self.stage(time, [travel, speed], even_part(dt - time, longest));
            plan.stages.push(stage);
            time = if lasts < dt - time { time + lasts } else { dt };
            [travel, speed] = stage.at(time);
            // If dry friction has stopped the mechanism, zero the rounding error that is left.
            speed *= f64::from(speed.abs() > ACCELERATION_NOISE * stage.speed.abs());
        }
    }

    /// Its next parabola when nothing touches it, and for how long that is valid.
    fn stage(&self, time: f64, state @ [travel, speed]: [f64; 2], span: f64) -> (Stage, f64) {
        let (inertia, force) = self.over(state, span);
        let side = if speed == 0.0 { force.signum() } else { speed.signum() };
        let gain = (force - self.law.friction * side) / inertia;
        let is_held =
            speed == 0.0 && (gain * side <= 0.0 || self.stops_at(travel).any(|it| it.0 == side));
        if is_held || speed.abs().max((speed + gain * span).abs()) <= self.creep() {
            return (Stage::new(time, [travel, 0.0, 0.0]), f64::INFINITY);
        }
        let jerk =
            -(self.law.spring * (speed + 0.5 * gain * span) + self.law.damping * gain) / inertia;
        let stage = Stage { jerk, length: span, ..Stage::new(time, [travel, speed, gain]) };
        let halts = self.law.friction > 0.0 && gain * side < 0.0;
        let lasts = if halts { span.min(-speed / gain) } else { span };
        (stage, lasts.min(self.time_to_stop(&stage)))
    }
}
