//! The first pass of a step: each ball sleeps, flies alone, or is left for the scheduler.

use bevy_math::{DVec2, Vec2};

use super::cache::{Route, Version};
use super::look_ahead::clear_steps;
use super::store::{FreeFlight, StoredBall};
use super::workers::{Pass, Worker};
use crate::body::{BallKind, Body, rounded};
use crate::contact::NOBODY;
use crate::context::StepContext;
use crate::geometry::{Bounds, Parabola};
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
    pub version: Version,
    pub edits: &'a WallEdits,
}

impl Pass for Router<'_> {
    /// Takes the step if the cache says what it is. Most balls, in most steps, need no more.
    #[inline(always)]
    fn quick(&self, ball: &mut impl StoredBall, worker: &mut Worker) -> bool {
        if !self.is_untouched(ball) {
            return false;
        }
        let cache = *ball.cache();
        match cache.route {
            Route::Clear(steps @ 1..) => {
                let FreeFlight { position, remainder, velocity, acceleration, radius } =
                    ball.free_flight();
                let path = Parabola::new(
                    position.as_dvec2() + remainder.as_dvec2(),
                    velocity.as_dvec2(),
                    acceleration.as_dvec2(),
                );
                let dt = self.context.dt;
                let is_barred = !self.edits.placed.is_empty()
                    && nears_any(self.edits.placed.iter(), &path, steps, dt, radius);
                if is_barred || !self.context.walls.movers_are_clear_of(&path, dt, radius.into()) {
                    return false;
                }
                ball.move_to(rounded(path.at(dt)), path.velocity_at(dt).as_vec2());
                ball.cache().route = Route::Clear(steps - 1);
                // Only `slow` needs the rank, but read for a ball here and there it misses the cache.
                core::hint::black_box(ball.rank());
            }
            Route::Scheduled => worker.staying.push(cache.slot),
            Route::Asleep => {
                let FreeFlight { position, radius, .. } = ball.free_flight();
                let still = Parabola::straight(position.as_dvec2(), DVec2::ZERO);
                if !is_beyond_movers(self.context, position, radius)
                    || nears_any(self.edits.areas(), &still, 0, 0.0, 2.0 * radius)
                {
                    return false;
                }
            }
            _ => return false,
        }
        self.renew(ball);
        true
    }

    #[inline(never)]
    fn slow(&self, mut ball: impl StoredBall, worker: &mut Worker) {
        let is_steady = self.is_untouched(&mut ball);
        self.renew(&mut ball);
        let route = match ball.kind() {
            BallKind::Ghost => self.fly_alone(&mut ball, is_steady, worker),
            _ => Route::Scheduled,
        };
        if route == Route::Scheduled {
            worker.joining.push(ball.rank());
        }
        let cache = ball.cache();
        (cache.route, cache.slot) = (route, NOBODY);
    }
}

impl Router<'_> {
    #[inline(always)]
    fn is_untouched(&self, ball: &mut impl StoredBall) -> bool {
        let layout = ball.layout();
        ball.cache().is_current(self.version, layout) & !ball.is_edited()
    }

    #[inline(always)]
    fn renew(&self, ball: &mut impl StoredBall) {
        let layout = ball.layout();
        ball.cache().renew(self.version, layout);
    }

    /// Returns the route of its next step, or `Scheduled` if it must take its turn in this one.
    #[inline(always)]
    fn fly_alone(&self, ball: &mut impl StoredBall, is_steady: bool, worker: &mut Worker) -> Route {
        let Some(mut body) = ball.read().map(Body::new) else { return Route::Unknown };
        let events = worker.stepper.journal.events.len();
        let met = worker.stepper.fly_alone(self.context, &mut body);
        if met == Met::Shared {
            return Route::Scheduled;
        }
        worker.has_stirred |= met == Met::Walls;
        let (journal, state) = (&mut worker.stepper.journal, &body.state);
        let has_changed = ball.write(state, body.properties.layers, &journal.legs)
            || journal.events.len() > events;
        journal.legs.clear();
        // Looking ahead pays only while the game leaves the ball and the walls alone.
        let most = self.version.age.min(LONGEST_LOOK - (body.order % STAGGER) as u8);
        if state.at_rest
            && !has_changed
            && state.anchor.is_none()
            && is_beyond_movers(self.context, state.position, body.properties.radius)
        {
            Route::Asleep
        } else if met == Met::Nothing && is_steady && most > COST_OF_A_LOOK && !body.traced {
            Route::Clear(clear_steps(self.context, &body.properties, state, most))
        } else {
            Route::Unknown
        }
    }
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
pub(super) fn is_beyond_movers(context: &StepContext, position: Vec2, radius: f32) -> bool {
    let still = Parabola::straight(position.as_dvec2(), DVec2::ZERO);
    context.walls.movers_are_clear_of(&still, 0.0, radius.into())
}
