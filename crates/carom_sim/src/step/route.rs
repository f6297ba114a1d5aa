//! The first pass of a step: each ball sleeps, flies alone, or is left for the scheduler.

use super::columns::{BallId, Cold, Hot, Outcome, Route, Row};
use super::look_ahead::clear_steps;
use super::worker::Worker;
use crate::Key;
use crate::body::{BallKind, Body, SpeedRule, State};
use crate::context::StepContext;
use crate::dimension::{Stored, Vector, Vector32};
use crate::ending;
use crate::event::Leg;
use crate::geometry::{Bounds, Parabola};
use crate::motion::free;
use crate::stepper::Met;
use crate::tolerance::ROUNDING;
use crate::walls::{WallEdits, reach};

/// The most steps that a ball looks ahead.
const LONGEST_LOOK: u8 = 64;
/// Looks differ by up to this many steps, so that balls do not all look again in one step.
const STAGGER: u64 = 16;
/// A look costs about as much as this many steps in the open.
const COST_OF_A_LOOK: u8 = 2;

pub(super) struct Router<'a> {
    pub context: &'a StepContext<'a>,
    /// The steps for which the routes have held. At zero, none does.
    pub age: u8,
    pub edits: &'a WallEdits,
    /// Every ball's legs are recorded, to be searched for hits.
    pub traces_all: bool,
    /// The balls that tethers hold, sorted.
    pub tied: &'a [Key],
}

impl Router<'_> {
    /// Steps some neighbouring rows, of which the first has this number.
    pub fn run(&self, first: u32, hot: &mut [Hot], cold: &mut [Cold], worker: &mut Worker) {
        let mut due = core::mem::take(&mut worker.due);
        let mut most = Outcome::Skipped;
        for (rank, (hot, cold)) in (0..).zip(hot.iter_mut().zip(&mut *cold)) {
            if self.age == 0 || !self.follow_route(Row { hot, cold }, worker) {
                due.push(rank);
            } else {
                most = most.max(hot.outcome);
            }
        }
        worker.has_stepped |= most > Outcome::Skipped || !due.is_empty();
        worker.has_changed |= most > Outcome::Unchanged;
        for rank in due.drain(..) {
            let row = Row { hot: &mut hot[rank as usize], cold: &mut cold[rank as usize] };
            self.find_route(BallId(first + rank), row, worker);
        }
        worker.due = due;
    }

    /// Takes the step if the ball's route says what it is. Most balls, in most steps, need no more.
    #[inline(always)]
    fn follow_route(&self, Row { hot, cold }: Row, worker: &mut Worker) -> bool {
        hot.outcome = Outcome::Skipped;
        match hot.route {
            Route::Clear(steps @ 1..) if hot.needs_cold | self.traces_all => {
                self.coast(Row { hot, cold }, steps, worker)
            }
            Route::Clear(steps @ 1..) => {
                let (velocity, push) = (hot.velocity.wide(), hot.acceleration.wide());
                let path = Parabola::new(hot.exact_position(), velocity, push);
                let is_clear = self.is_still_clear(&path, steps, hot.radius);
                if is_clear {
                    hot.move_along(&path, self.context.dt, SpeedRule::Free, steps);
                }
                is_clear
            }
            Route::Scheduled | Route::Vacant => true,
            Route::Asleep => {
                let still = Parabola::straight(hot.position.wide(), Vector::ZERO);
                is_beyond_movers(self.context, hot.position, hot.radius)
                    && !nears_any(self.edits.areas(), &still, 0, 0.0, 2.0 * hot.radius)
            }
            _ => false,
        }
    }

    /// Whether no new wall is in the way of a ball's foreseen steps, and no moving one in that of the next.
    #[inline(always)]
    fn is_still_clear(&self, path: &Parabola, steps: u8, radius: f32) -> bool {
        let (placed, dt) = (&self.edits.placed, self.context.dt);
        (placed.is_empty() || !nears_any(placed.iter(), path, steps, dt, radius))
            && self.context.walls.movers_are_clear_of(path, dt, radius.into())
    }

    /// A foreseen step of a ball with drag, a speed rule, spin, limits or a trace. It does to each what the
    /// long way would, by the same functions.
    #[inline(never)]
    fn coast(&self, Row { hot, cold }: Row, steps: u8, worker: &mut Worker) -> bool {
        let (dt, properties) = (self.context.dt, &*cold.properties);
        let Some((path, _)) = free::coast(properties, hot.exact_position(), hot.velocity.wide())
            .filter(|(path, lasts)| {
                *lasts > dt && (path.velocity != Vector::ZERO || !path.is_straight())
            })
        else {
            return false;
        };
        let limits = cold.state.as_ref().and_then(|state| state.limits.as_deref());
        if limits.is_some_and(|limits| ending::may_expire(limits, &path, dt, hot.radius.into()))
            || !self.is_still_clear(&path, steps, hot.radius)
        {
            return false;
        }
        hot.move_along(&path, dt, properties.speed, steps);
        if let Some(state) = &mut cold.state {
            (state.position, state.remainder) = (hot.position, Some(hot.remainder));
            (state.velocity, state.left_with) = (hot.velocity, hot.velocity);
            state.limits.iter_mut().for_each(|limits| ending::use_up(limits, &path, dt));
            if let Some(spin) = &mut state.spin {
                spin.advance(dt, path.velocity_at(dt));
                spin.conclude(hot.radius);
            }
        }
        if cold.traced | self.traces_all {
            let legs = &mut worker.stepper.journal.legs;
            cold.legs = [0, 1].map(|more| legs.len() as u32 + more);
            legs.push(Leg::free(cold.key, path));
        }
        true
    }

    #[inline(never)]
    fn find_route(&self, id: BallId, mut row: Row, worker: &mut Worker) {
        row.hot.outcome = Outcome::Skipped;
        let ball = row.read();
        // A step can take a ball beyond the limits, and it then stays as it is.
        if row.hot.route == Route::Vacant || ball.state().check().is_err() {
            return;
        }
        let route = match ball.properties().kind {
            BallKind::Ghost if self.tied.binary_search(&ball.key()).is_err() => {
                self.fly_alone(&mut row, worker)
            }
            _ => None,
        };
        match route {
            Some(route) => row.hot.route = route,
            None => worker.joining.push(((row.cold.order, row.cold.key), id)),
        }
    }

    /// Returns the route of its next step, or `None` if it must take its turn in this one.
    #[inline(always)]
    fn fly_alone(&self, row: &mut Row, worker: &mut Worker) -> Option<Route> {
        let (ball, is_steady) = (row.read(), row.hot.route != Route::Edited);
        let state = match &row.cold.state {
            None => ball.plain_state(),
            Some(kept) => {
                worker.spare.copy_from(kept);
                core::mem::take(&mut worker.spare)
            }
        };
        let mut body = Body::new(ball.with_state(state));
        body.traced |= self.traces_all;
        let journal = &worker.stepper.journal;
        let (events, legs) = (journal.events.len(), journal.legs.len());
        let met = worker.stepper.fly_alone(self.context, &mut body);
        if met == Met::Shared {
            return None;
        }
        let journal = &worker.stepper.journal;
        let has_changed = row.store(&body, &mut worker.boxes) || journal.events.len() > events;
        row.cold.legs = [legs, journal.legs.len()].map(|it| it as u32);
        worker.has_met_walls |= met == Met::Walls;
        worker.has_changed |= has_changed;
        // Looking ahead pays only while the game leaves the ball and the walls alone.
        let most = (self.age.saturating_add(1)).min(LONGEST_LOOK - (body.order % STAGGER) as u8);
        let state = &body.state;
        let route = if state.at_rest
            && !has_changed
            && state.anchor.is_none()
            && is_beyond_movers(self.context, state.position, body.properties.radius)
        {
            Route::Asleep
        } else if (met == Met::Nothing || has_left_walls(state))
            && is_steady
            && most > COST_OF_A_LOOK
        {
            Route::Clear(clear_steps(self.context, &body.properties, state, most))
        } else {
            Route::Unknown
        };
        if row.cold.state.is_some() {
            worker.spare = body.state;
        }
        Some(route)
    }
}

/// Whether a ball that has met walls keeps nothing of that but its velocity.
#[inline]
fn has_left_walls(state: &State) -> bool {
    state.links.is_empty() && state.anchor.is_none() && !state.at_rest
}

/// Whether a ball may come near any of some areas in its next steps.
#[inline]
fn nears_any<'a>(
    mut areas: impl Iterator<Item = &'a Bounds>,
    path: &Parabola,
    steps: u8,
    dt: f64,
    radius: f32,
) -> bool {
    let Some(first) = areas.next() else { return false };
    let span = path.bounds(f64::from(steps) * dt);
    let size = span.magnitude();
    let span = span.grown(reach(radius.into(), size) + f64::from(steps) * ROUNDING * size);
    first.overlaps(&span) || areas.any(|area| area.overlaps(&span))
}

/// Whether no wall that may move comes near a still ball.
#[inline]
fn is_beyond_movers(context: &StepContext, position: Vector32, radius: f32) -> bool {
    let still = Parabola::straight(position.wide(), Vector::ZERO);
    context.walls.movers_are_clear_of(&still, 0.0, radius.into())
}
