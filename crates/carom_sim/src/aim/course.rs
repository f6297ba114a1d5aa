//! Where a target will be, worked out only as far as a shot asks.

use bevy_math::{DVec2, Vec2};
use smallvec::SmallVec;

use super::LOOKAHEAD;
use super::solo::Solo;
use crate::body::{Ball, Body, SpeedRule};
use crate::context::StepContext;
use crate::drive::Route;
use crate::event::{Event, EventKind};
use crate::geometry::Parabola;
use crate::motion;
use crate::stepper::Stepper;

/// The most steps, or legs of a route, that a course is followed for.
const MOST_STEPS: u32 = 1 << 15;
/// Steps with nothing in them are joined, up to this many seconds.
const LONGEST_JOIN: f64 = 0.5;
/// Past the lookahead, a ball is followed for this many more legs.
const FAR_LEGS: u32 = 16;
/// A leg that meets no wall in this many seconds never does.
const FOR_EVER: f64 = 1.0e7;
/// Velocities that differ by this share are one, stored and rounded a few times.
const SAME_VELOCITY: f64 = 1.0e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub start: f64,
    pub end: f64,
    /// From `start`.
    pub path: Parabola,
    /// It begins at the far end of a portal.
    pub jumps: bool,
}

enum Source<'a> {
    Ended,
    Route(Route<'a>),
    Flight(Box<(StepContext<'a>, Solo)>),
}

pub struct Course<'a> {
    known: SmallVec<[Stretch; 1]>,
    source: Source<'a>,
    steps: u32,
    horizon: f64,
    finished: bool,
    /// How many stretches have been searched for a meeting, which a budget must pay for.
    pub(super) looks: u64,
}

impl<'a> Course<'a> {
    #[inline]
    pub fn steady(path: Parabola) -> Self {
        let known =
            SmallVec::from_buf([Stretch { start: 0.0, end: f64::INFINITY, path, jumps: false }]);
        Self {
            known,
            source: Source::Ended,
            steps: 0,
            horizon: f64::INFINITY,
            finished: false,
            looks: 0,
        }
    }

    /// `delay` is the shot's, after which the lookahead counts.
    pub fn of_route(route: Route<'a>, delay: f64) -> Self {
        let horizon = if route.looping { delay + LOOKAHEAD } else { f64::INFINITY };
        Self {
            known: SmallVec::new(),
            source: Source::Route(route),
            steps: 0,
            horizon,
            finished: false,
            looks: 0,
        }
    }

    /// The flight of a ball that meets no other, among walls that move as far as that is foreseen.
    #[inline]
    pub fn of_ball(context: &StepContext<'a>, ball: &Ball, delay: f64) -> Self {
        let Ball { properties, state, .. } = ball;
        if context.walls.is_empty() && is_one_parabola(ball) {
            return Self::steady(Parabola::new(
                state.position.as_dvec2(),
                state.velocity.as_dvec2(),
                properties.acceleration.as_dvec2(),
            ));
        }
        let context = StepContext { frozen: true, ..*context };
        let mut ball = ball.clone();
        if ball.state.in_island {
            // The balls that bear it are not flown, so it keeps its velocity.
            (ball.properties.acceleration, ball.properties.drag) = (Vec2::ZERO, 0.0);
            ball.state.spin = None;
        }
        let solo = Solo::new(ball, 0);
        // Most shots meet the target before it touches anything, and need no steps.
        let known = open_leg(&context, &solo.ball().to_ball()).into_iter().collect();
        Self {
            known,
            source: Source::Flight(Box::new((context, solo))),
            steps: 0,
            horizon: delay + LOOKAHEAD,
            finished: false,
            looks: 0,
        }
    }

    #[inline]
    pub(super) fn stretch(&mut self, index: usize) -> Option<Stretch> {
        while index >= self.known.len() {
            let reached = self.known.last().map_or(0.0, |last| last.end);
            if reached.is_infinite() {
                return None;
            } else if self.finished || reached >= self.horizon || self.steps >= MOST_STEPS {
                self.finish(reached);
                return self.known.get(index).copied();
            }
            self.extend(reached);
        }
        Some(self.known[index])
    }

    /// The index of the stretch that holds `time`, or of the last if the course ends sooner.
    pub(super) fn index_at(&mut self, time: f64) -> usize {
        while self.known.last().is_none_or(|last| last.end < time)
            && self.stretch(self.known.len()).is_some()
        {}
        self.known
            .partition_point(|stretch| stretch.end < time)
            .min(self.known.len().saturating_sub(1))
    }

    /// The target's motion from `time` on. `None` if the course is not known so far ahead.
    pub(super) fn at(&mut self, time: f64) -> Option<Parabola> {
        let index = self.index_at(time);
        let stretch = self.stretch(index).filter(|stretch| time <= stretch.end)?;
        Some(stretch.path.after(time - stretch.start))
    }

    /// A speed that the target is not seen to pass.
    pub(super) fn fastest(&self) -> f64 {
        match (&self.source, self.known.first()) {
            (Source::Route(route), _) => route.speed,
            (Source::Flight(flight), _)
                if flight.1.ball().properties().acceleration != Vec2::ZERO
                    || flight.1.ball().state().spin.is_some()
                    || flight.0.ahead.is_some()
                    || flight.0.walls.have_effects()
                    || !flight.0.walls.wells().is_empty() =>
            {
                f64::INFINITY
            }
            (_, Some(first))
                if first.path.acceleration.dot(first.path.velocity) < 0.0
                    && first.end.is_finite() =>
            {
                first.path.velocity.length()
            }
            (_, Some(first)) if first.path.is_straight() => first.path.velocity.length(),
            _ => f64::INFINITY,
        }
    }

    fn extend(&mut self, reached: f64) {
        match &mut self.source {
            Source::Ended => self.steps = MOST_STEPS,
            Source::Route(route) => {
                self.steps += 1;
                let position = route.position;
                let (velocity, takes) = route.walk().unwrap_or((DVec2::ZERO, f64::INFINITY));
                self.known.push(Stretch {
                    start: reached,
                    end: reached + takes,
                    path: Parabola::straight(position, velocity),
                    jumps: false,
                });
            }
            Source::Flight(flight) => {
                let (context, solo) = &mut **flight;
                let first = self.known.len();
                while self.known.last().is_none_or(|last| last.end < reached + LONGEST_JOIN)
                    && self.steps < MOST_STEPS
                {
                    let began = f64::from(self.steps) * context.dt;
                    self.steps += 1;
                    let is_known = began + context.dt <= reached;
                    solo.set_traced(!is_known);
                    solo.step(context);
                    let legs = solo.legs();
                    // A target that leaves play can be met only until then.
                    let leaves =
                        |it: &&Event| matches!(it.kind, EventKind::Captured | EventKind::Spent(_));
                    let last = solo.events().iter().find(leaves).map(|event| event.time);
                    let legs =
                        &legs[..legs.partition_point(|it| last.is_none_or(|last| it.start < last))];
                    let ends = legs
                        .iter()
                        .skip(1)
                        .map(|leg| leg.start)
                        .chain([last.unwrap_or(context.dt)]);
                    for (leg, end) in
                        legs.iter().zip(ends).filter(|&(_, end)| began + end > reached)
                    {
                        let start = (began + leg.start).max(reached);
                        let stretch = Stretch {
                            start,
                            end: began + end,
                            path: leg.path.after(start - began - leg.start),
                            jumps: leg.jumps,
                        };
                        let is_new = self.known.len() == first;
                        match self.known.last_mut() {
                            Some(last)
                                if !is_new && leg.start == 0.0 && continues(last, &stretch) =>
                            {
                                last.end = stretch.end
                            }
                            _ => self.known.push(stretch),
                        }
                    }
                    if last.is_some() {
                        self.finished = true;
                        return;
                    } else if !is_known
                        && !solo.has_changed()
                        && context.ahead.is_none()
                        && legs.len() == 1
                        && legs[0].path.velocity == DVec2::ZERO
                    {
                        let start = self.known.last().map_or(0.0, |last| last.end);
                        return self.known.push(Stretch {
                            start,
                            end: f64::INFINITY,
                            path: legs[0].path,
                            jumps: false,
                        });
                    }
                }
            }
        }
    }

    /// Follows a flight for a few more legs, each in one sweep, and ends the course. Steps round
    /// otherwise than this does, so it stops at a curve, which would magnify the difference.
    #[cold]
    fn finish(&mut self, reached: f64) {
        let (Source::Flight(flight), false) = (&mut self.source, self.finished) else { return };
        self.finished = true;
        let (context, ball) = (&flight.1.context(&flight.0), flight.1.ball().to_ball());
        let mut stepper = Stepper::default();
        let (now, mut body) =
            (f64::from(self.steps) * context.dt, Body::new(Ball { traced: false, ..ball }));
        let legs = if context.ahead.is_some() { 0 } else { FAR_LEGS };
        for _ in 0..legs {
            stepper.journal.events.clear();
            stepper.plan(context, &mut body, FOR_EVER);
            let curved = |event: &Event| matches!(event.kind, EventKind::Impact(impact) if impact.face.is_none());
            if body.flight.ride.is_some()
                || body.scratch.is_out
                || body.scratch.stalled
                || stepper.journal.events.iter().any(curved)
            {
                break;
            }
            let endless = body.flight.due >= FOR_EVER && !body.flight.strikes;
            let start = (now + body.flight.time).max(reached);
            let end = if endless { f64::INFINITY } else { now + body.flight.due };
            if end > start {
                let path = body.flight.path.after(start - now - body.flight.time);
                self.known.push(Stretch { start, end, path, jumps: body.ambient.has_jumped });
            }
            if endless {
                break;
            }
            let due = body.flight.due;
            motion::advance(context, &mut body, due);
        }
    }
}

/// Whether one stretch carries on another, but for rounding.
fn continues(first: &Stretch, second: &Stretch) -> bool {
    let velocity = first.path.velocity_at(second.start - first.start);
    !second.jumps
        && first.path.acceleration == second.path.acceleration
        && velocity.distance(second.path.velocity) <= SAME_VELOCITY * velocity.length()
}

/// Whether a free ball keeps its acceleration for ever.
fn is_one_parabola(Ball { properties, state, .. }: &Ball) -> bool {
    properties.drag + properties.damping == 0.0
        && properties.speed == SpeedRule::Free
        && state.spin.as_ref().is_none_or(|spin| spin.cloth().is_none())
        && state.limits.is_none()
        && state.ending.is_none()
}

/// The ball's free flight up to its first touch, if that is one parabola.
fn open_leg(context: &StepContext, ball: &Ball) -> Option<Stretch> {
    if context.ahead.is_some() {
        return None;
    }
    let leg = |until: f64| {
        let mut stepper = Stepper::default();
        let mut body = Body::new(Ball { traced: false, ..ball.clone() });
        stepper.plan(context, &mut body, until);
        let endless = body.flight.due >= until && !body.flight.strikes;
        let untouched = stepper.journal.events.is_empty()
            && body.flight.ride.is_none()
            && body.ambient.forces.is_none()
            && body.ambient.span == 0.0;

        untouched.then_some(Stretch {
            start: 0.0,
            end: if endless { f64::INFINITY } else { body.flight.due },
            path: body.flight.path,
            jumps: false,
        })
    };
    leg(LOOKAHEAD).and_then(|near| if near.end.is_infinite() { leg(FOR_EVER) } else { Some(near) })
}
