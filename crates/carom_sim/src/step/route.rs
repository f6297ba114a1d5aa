//! The first pass of a step: each ball sleeps, flies alone, or is left for the scheduler.

use super::columns::{BallId, Cold, Hot, Outcome, Route, Row};
use super::look_ahead::clear_steps;
use super::worker::Worker;
use crate::Key;
use crate::body::{BallKind, Body, Relation, SpeedRule, State};
use crate::context::StepContext;
use crate::dimension::{Stored, Vector, Vector32};
use crate::ending;
use crate::event::Leg;
use crate::geometry::{Bounds, Parabola};
use crate::motion::free;
use crate::stepper::Met;
use crate::tolerance::ROUNDING;
use crate::touch::WITH_BALL;
use crate::walls::{WallEdits, reach};

/// The most steps that a ball looks ahead.
const LONGEST_LOOK: u8 = 64;
/// Look-aheads differ in length by up to this many steps, so that the balls do not all repeat them in the same step.
const STAGGER: u64 = 16;
/// A look-ahead costs about as much as this many steps of free flight.
const COST_OF_A_LOOK: u8 = 2;

pub(super) struct Router<'a> {
    pub context: &'a StepContext<'a>,
    /// The number of steps for which the routes have been valid. At zero, no route is valid.
    pub age: u8,
    pub edits: &'a WallEdits,
    /// Whether to record every ball's legs, to search them for hits.
    pub traces_all: bool,
    /// The balls that tethers hold, sorted.
    pub tied: &'a [Key],
}

impl Router<'_> {
    /// Steps a range of consecutive rows. `first` is the index of the first row.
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

    /// Steps the ball if its route is enough for that, and returns whether it was. This is the usual case.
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

    /// Whether no new wall is near the ball's remaining clear steps, and no moving wall is near its next step.
    #[inline(always)]
    fn is_still_clear(&self, path: &Parabola, steps: u8, radius: f32) -> bool {
        let (placed, dt) = (&self.edits.placed, self.context.dt);
        (placed.is_empty() || !nears_any(placed.iter(), path, steps, dt, radius))
            && self.context.walls.movers_are_clear_of(path, dt, radius.into())
    }

    /// Takes a clear step for a ball with drag, a speed rule, spin, limits or a trace. It uses the same functions as
    /// the slow path, so the result is the same.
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
        // A step can take a ball's values out of range. Such a ball is no longer stepped.
        if row.hot.route == Route::Vacant || ball.state().check().is_err() {
            return;
        }
        let is_alone = || {
            self.tied.binary_search(&ball.key()).is_err()
                && !ball.cold.state.as_deref().is_some_and(has_company)
        };
        let route = match ball.properties().kind {
            BallKind::Ghost if is_alone() => self.fly_alone(&mut row, worker),
            _ => None,
        };
        match route {
            Some(route) => row.hot.route = route,
            None => worker.joining.push(((row.cold.order, row.cold.key), id)),
        }
    }

    /// Steps a ball alone, and returns the route for its next step. `None` if the scheduler must step it instead.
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

/// Whether a ball overlaps or touches another. A ball that has just become a ghost may, and the scheduler ends that.
#[inline]
fn has_company(state: &State) -> bool {
    state.links.iter().any(|link| {
        matches!((link.relation, link.part), (Relation::Overlap, _) | (Relation::Touch, WITH_BALL))
    })
}

/// Whether a ball that has met walls has no contact state left from them.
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

/// Whether a ball at rest is clear of every wall that may move.
#[inline]
fn is_beyond_movers(context: &StepContext, position: Vector32, radius: f32) -> bool {
    let still = Parabola::straight(position.wide(), Vector::ZERO);
    context.walls.movers_are_clear_of(&still, 0.0, radius.into())
}
