//! Predicts where a target will be, only as far ahead as a shot needs.

use smallvec::SmallVec;

use super::LOOKAHEAD;
use super::recording::{Recording, Rest};
use super::solo::Solo;
use super::stretch::{LONGEST_JOIN, Stretch, ends_course};
use crate::body::{Ball, Body, SpeedRule};
use crate::context::StepContext;
use crate::dimension::{Stored, Vector, Vector32};
use crate::drive::Route;
use crate::event::{Event, EventKind};
use crate::geometry::Parabola;
use crate::simulation::Simulation;
use crate::stepper::Stepper;
use crate::{Key, motion};

/// The most steps, or legs of a route, that a course is followed for.
const MOST_STEPS: u32 = 1 << 15;
/// A recording is read this many steps at a time.
const STEPS_OF_A_READ: u32 = 4;
/// Beyond `LOOKAHEAD`, a ball is predicted for this many more legs.
const FAR_LEGS: u32 = 16;
/// A leg that meets no wall in this many seconds is treated as endless.
const FOR_EVER: f64 = 1.0e7;

enum Source<'a> {
    Ended,
    Route(Route<'a>),
    Flight(Box<(StepContext<'a>, Solo)>),
    /// A recording, and the ball's index in it.
    Recorded(&'a Recording, usize),
    /// A thing that drives or waypoints carry.
    Carried(Box<Simulation>, Key),
}

pub struct Course<'a> {
    known: SmallVec<[Stretch; 1]>,
    source: Source<'a>,
    steps: u32,
    horizon: f64,
    finished: bool,
    /// The course has ended only because nothing further can be predicted.
    pub(super) is_cut_short: bool,
    /// The offset from the predicted entity to the point that the shot must hit.
    pub offset: Vector,
    /// How many stretches have been searched for a meeting, which a budget must pay for.
    pub(super) looks: u64,
}

impl<'a> Course<'a> {
    #[inline]
    fn new(source: Source<'a>, horizon: f64) -> Self {
        let (known, offset) = (SmallVec::new(), Vector::ZERO);
        Self {
            known,
            source,
            steps: 0,
            horizon,
            finished: false,
            is_cut_short: false,
            offset,
            looks: 0,
        }
    }

    #[inline]
    pub fn steady(path: Parabola) -> Self {
        let known =
            SmallVec::from_buf([Stretch { start: 0.0, end: f64::INFINITY, path, jumps: false }]);
        Self { known, ..Self::new(Source::Ended, f64::INFINITY) }
    }

    /// `delay` is the shot's delay. `LOOKAHEAD` counts from the end of that delay.
    pub fn of_route(route: Route<'a>, delay: f64) -> Self {
        Self::new(
            Source::Route(route),
            if route.looping { delay + LOOKAHEAD } else { f64::INFINITY },
        )
    }

    /// The course of an entity that the movers of `world` carry.
    pub fn of_carried(world: Simulation, key: Key, delay: f64) -> Self {
        Self::new(Source::Carried(Box::new(world), key), delay + LOOKAHEAD)
    }

    /// The course of one ball in a recording. `None` if the recording does not have that ball.
    pub fn of_recorded(recording: &'a Recording, ball: Key, delay: f64) -> Option<Self> {
        Some(Self::new(Source::Recorded(recording, recording.place_of(ball)?), delay + LOOKAHEAD))
    }

    /// The course of a ball that meets no other ball. The walls move as in `world`, or stand still if that is `None`.
    #[inline]
    pub fn of_ball(
        context: &StepContext<'a>,
        world: Option<&Simulation>,
        ball: &Ball,
        delay: f64,
    ) -> Self {
        let Ball { properties, state, .. } = ball;
        if context.walls.is_empty() && is_one_parabola(ball) {
            return Self::steady(Parabola::new(
                state.position.wide(),
                state.velocity.wide(),
                properties.acceleration.wide(),
            ));
        }
        let (context, horizon) = (
            StepContext { frozen: true, ahead: world.and(context.ahead), ..*context },
            delay + LOOKAHEAD,
        );
        let mut ball = ball.clone();
        if ball.state.in_island {
            // The balls that support this one are not simulated, so it keeps its velocity.
            (ball.properties.acceleration, ball.properties.drag) = (Vector32::ZERO, 0.0);
            ball.state.spin = None;
        }
        let moving =
            world.and_then(|it| Solo::in_world(it.clone(), ball.clone(), 0, horizon + 1.0));
        let solo = moving.unwrap_or_else(|| Solo::new(ball.clone(), 0));
        // Most shots meet the target before it touches anything, and need no steps.
        let still = solo.context(&context).filter(|_| ball.push == Vector32::ZERO);
        let known = still.and_then(|it| open_leg(&it, &solo.ball().to_ball()));
        let known = known.into_iter().collect();
        Self { known, ..Self::new(Source::Flight(Box::new((context, solo))), horizon) }
    }

    /// Whether this is the flight of a lone ball, and it has touched a wall that another ball may break first.
    pub fn has_met_breakable(&self) -> bool {
        matches!(&self.source, Source::Flight(flight) if flight.1.has_met_breakable())
    }

    #[inline]
    pub(super) fn stretch(&mut self, index: usize) -> Option<Stretch> {
        while index >= self.known.len() {
            let reached = self.known.last().map_or(0.0, |last| last.end);
            if reached.is_infinite() {
                return None;
            } else if self.finished || reached >= self.horizon || self.steps >= MOST_STEPS {
                self.finish(reached);
                break;
            }
            self.extend(reached);
        }
        let mut stretch = *self.known.get(index)?;
        stretch.path.position += self.offset;
        Some(stretch)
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

    /// An upper bound on the target's speed, as far as its course shows. It may be infinite.
    pub(super) fn fastest(&self) -> f64 {
        match (&self.source, self.known.first()) {
            (Source::Route(route), _) => route.speed,
            (Source::Recorded(..) | Source::Carried(..), _) => f64::INFINITY,
            (Source::Flight(flight), _)
                if flight.1.ball().properties().acceleration != Vector32::ZERO
                    || flight.1.ball().state().spin.is_some()
                    || flight.1.ball().state().walk.is_some()
                    || flight.0.ahead.is_some()
                    || flight.0.walls.have_effects()
                    || !flight.0.walls.wells().is_empty() =>
            {
                f64::INFINITY
            }
            (_, Some(first))
                if first.end.is_finite()
                    && first.path.velocity_at(first.end).length()
                        < first.path.velocity.length() =>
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
                let (velocity, takes) = route.walk().unwrap_or((Vector::ZERO, f64::INFINITY));
                self.known.push(Stretch {
                    start: reached,
                    end: reached + takes,
                    path: Parabola::straight(position, velocity),
                    jumps: false,
                });
            }
            &mut Source::Recorded(recording, place) => {
                let steps = [self.steps, self.steps + STEPS_OF_A_READ];
                let rest = recording.read(place, steps, |stretch| self.known.push(stretch));
                (self.steps, self.finished, self.is_cut_short) =
                    (steps[1], rest != Rest::More, rest == Rest::Unknown);
            }
            Source::Carried(world, key) => {
                self.steps += 1;
                #[cfg(not(dim3))]
                let mount = world.movers.mount_of(*key);
                let (is_still, dt) = (!world.step(), world.dt());
                let span = [reached, f64::from(self.steps) * dt];
                match world.movers.way_of(*key, dt).filter(|_| world.can_foresee(self.steps)) {
                    #[cfg(not(dim3))]
                    Some(_) if let (Some((place, mechanism, point)), false) = (mount, is_still) => {
                        let legs = world.balls.legs_on((place, &mechanism), point, dt);
                        self.known.extend(Stretch::of_legs(&legs, span));
                    }
                    Some((_, Some(motion))) => self.known.extend(Stretch::of_motion(&motion, span)),
                    Some((place, None)) => {
                        let end = if is_still { f64::INFINITY } else { span[1] };
                        self.known.push(Stretch::standing(reached, end, place));
                    }
                    None => (self.finished, self.is_cut_short) = (true, true),
                }
            }
            Source::Flight(_) => self.fly_on(reached),
        }
    }

    fn fly_on(&mut self, reached: f64) {
        let Source::Flight(flight) = &mut self.source else { return };
        let ((context, solo), first) = (&mut **flight, self.known.len());
        while self.known.last().is_none_or(|last| last.end < reached + LONGEST_JOIN)
            && self.steps < MOST_STEPS
        {
            let span = [self.steps, self.steps + 1].map(|steps| f64::from(steps) * context.dt);
            self.steps += 1;
            let is_known = span[1] <= reached;
            solo.set_traced(!is_known);
            if !solo.step(context) {
                (self.finished, self.is_cut_short) = (true, true);
                return;
            }
            let (legs, last) = (solo.legs(), solo.events().find(|it| ends_course(it)));
            let end = last.map_or(span[1], |event| span[0] + event.time);
            for stretch in Stretch::of_legs(&legs, span).filter_map(|it| it.within([reached, end]))
            {
                let open = self.known[first..].last_mut().filter(|_| stretch.start == span[0]);
                if !open.is_some_and(|last| last.join(&stretch)) {
                    self.known.push(stretch);
                }
            }
            if last.is_some() {
                self.finished = true;
                return;
            } else if let [leg] = &legs[..]
                && !(is_known || solo.has_changed())
                && leg.path.velocity == Vector::ZERO
            {
                return self.known.push(Stretch::standing(
                    span[1],
                    f64::INFINITY,
                    leg.path.position,
                ));
            }
        }
    }

    /// Follows a flight for a few more legs, each in one sweep, and ends the course. Real steps round differently from
    /// these sweeps, so this stops at a curved wall, which would magnify the difference.
    #[cold]
    fn finish(&mut self, reached: f64) {
        let (Source::Flight(flight), false) = (&mut self.source, self.finished) else { return };
        self.finished = true;
        let Some(context) = &flight.1.context(&flight.0) else { return };
        let ball = flight.1.ball().to_ball();
        let mut stepper = Stepper::default();
        let (now, mut body) =
            (f64::from(self.steps) * context.dt, Body::new(Ball { traced: false, ..ball }));
        for _ in 0..FAR_LEGS {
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

/// Whether a free ball keeps its acceleration for ever.
fn is_one_parabola(Ball { properties, state, push, .. }: &Ball) -> bool {
    properties.drag == 0.0
        && !properties.feels_air()
        && *push == Vector32::ZERO
        && properties.speed == SpeedRule::Free
        && state.spin.as_ref().is_none_or(|spin| spin.cloth().is_none())
        && state.limits.is_none()
        && state.walk.is_none()
        && state.ending.is_none()
}

/// The ball's free flight up to its first touch, if that is one parabola.
fn open_leg(context: &StepContext, ball: &Ball) -> Option<Stretch> {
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
