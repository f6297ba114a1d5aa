//! The scheduler: steps the balls that can affect each other, handling their events in time order.
//!
//! Each ball has its own clock and one predicted event in a queue. A ball moves only at its own events, so a ball that
//! meets no other gets bit for bit the result that it would get alone. See Lubachevsky, "How to Simulate Billiards and
//! Similar Systems", 1991.

mod calendar;
mod forecast;
mod overlap;
mod roster;
mod sleep;
mod substep;

pub(crate) use roster::Roster;

use core::sync::atomic::{AtomicBool, Ordering};

use self::forecast::Queue;
use self::substep::{Plan, Substep};
use crate::budget::{SpareLegs, Work};
use crate::context::StepContext;
use crate::event::{self, EventKind};
use crate::flow::{self, Flows};
use crate::island::{Depenetration, Islands};
#[cfg(not(dim3))]
use crate::linkage::Linkage;
use crate::motion;
use crate::solver::{Instant, SimultaneousImpact, jam};
use crate::stepper::Stepper;
use crate::touch::{BallTouches, WallTouches};

/// Splits a step into substeps and runs them. Apart from the step's tether tensions, it holds only scratch space.
#[derive(Debug, Default)]
pub(crate) struct Scheduler {
    queue: Queue,
    /// One for each ball, indexed by slot.
    plans: Vec<Plan>,
    impact: SimultaneousImpact,
    flows: Flows,
    islands: Islands,
    depenetration: Depenetration,
    touches: BallTouches,
    #[cfg(not(dim3))]
    pub linkage: Linkage,
}

impl Scheduler {
    /// The balls that tethers hold, sorted.
    #[inline]
    pub fn tied(&self) -> &[crate::Key] {
        #[cfg(not(dim3))]
        return &self.linkage.ties.keys;
        #[cfg(dim3)]
        return &[];
    }
    /// Runs one step. Afterwards the journal's legs are sorted by ball, and each ball's legs are in time order.
    pub fn step(&mut self, context: &StepContext, stepper: &mut Stepper, roster: &mut Roster) {
        let (first_event, count) = (stepper.journal.events.len(), context.substeps());
        let work = &mut Work::new(context.budget, roster.bodies.len(), count);
        stepper.spare = SpareLegs::new(context.budget);
        self.plans.resize(roster.bodies.len(), Plan::default());
        #[cfg(not(dim3))]
        if !context.walls.moving.tethers.is_empty() {
            self.linkage.ties.find(&context.walls.moving.tethers, &mut roster.bodies);
        }
        let has_touches = roster.may_touch || context.walls.any_reports_touches();
        stepper.journal.traces_all = has_touches || roster.traces_all;
        let mut is_concluded = false;
        for number in 1..=count {
            let span =
                [number - 1, number].map(|it| context.dt * (f64::from(it) / f64::from(count)));
            is_concluded =
                self.substep(context, stepper, roster, work, span, number == count && !has_touches);
        }
        event::keep_in_turn(&mut stepper.journal.events[first_event..]);
        stepper.journal.legs.sort_by_key(|leg| leg.ball);
        if has_touches {
            self.report_touches(context, stepper, roster, work);
        }
        if !is_concluded {
            roster
                .sleep
                .for_each_awake(&mut roster.bodies, &mut self.plans, |body, _| body.conclude());
        }
        #[cfg(not(dim3))]
        self.linkage.ties.conclude(&context.walls.moving.tethers, &roster.bodies);
    }

    /// Runs one substep. With `may_conclude` it may also conclude the step, which saves a pass. Returns whether it did.
    fn substep(
        &mut self,
        context: &StepContext,
        stepper: &mut Stepper,
        roster: &mut Roster,
        work: &mut Work,
        [now, until]: [f64; 2],
        may_conclude: bool,
    ) -> bool {
        let Self { queue, plans, impact, flows, islands, depenetration, .. } = self;
        let Roster { bodies, sleep, neighbours, has_walkers, .. } = roster;
        if *has_walkers {
            sleep.for_each_awake(bodies, plans, |body, _| {
                if body.flight.due <= now {
                    motion::walk::begin_substep(body);
                }
            });
        }
        sleep.wake_islands(context, bodies, neighbours, now);
        let journal = &mut stepper.journal;
        let at = &mut Instant { now, until, context, journal, bodies, neighbours, work };
        if sleep.may_have_islands {
            if flow::may_flow(at.bodies, &sleep.awake) {
                flows.solve(at, &sleep.awake);
            }
            islands.solve(at, &sleep.awake, *has_walkers);
        }
        Substep {
            now,
            until,
            context,
            stepper,
            bodies,
            sleep,
            neighbours,
            queue,
            work,
            #[cfg(not(dim3))]
            linkage: &mut self.linkage,
        }
        .run(impact, plans);
        let concludes = may_conclude && queue.overlapping.is_empty();
        let has_islands = AtomicBool::new(false);
        sleep.for_each_awake(bodies, plans, |body, _| {
            if body.flight.due <= until {
                motion::advance(context, body, until);
            }
            flow::release(body);
            jam::release(body);
            if concludes {
                body.conclude();
            }
            if body.state.in_island {
                has_islands.store(true, Ordering::Relaxed);
            }
        });
        sleep.may_have_islands = has_islands.into_inner();
        if !queue.overlapping.is_empty() {
            let journal = &mut stepper.journal;
            let at = &mut Instant { now: until, until, context, journal, bodies, neighbours, work };
            for ball in depenetration.correct(at, &queue.overlapping) {
                sleep.wake(ball, &mut bodies[ball as usize]);
            }
        }
        concludes
    }

    fn report_touches(
        &mut self,
        context: &StepContext,
        stepper: &mut Stepper,
        roster: &mut Roster,
        work: &mut Work,
    ) {
        let (Stepper { journal, touches, .. }, Roster { bodies, sleep, neighbours, may_touch, .. }) =
            (stepper, roster);
        let legs = core::mem::take(&mut journal.legs);
        let breaks = journal.events.iter().filter(|event| event.kind == EventKind::Broke);
        touches.breaks.clear();
        touches.breaks.extend(breaks.map(|event| (event.other, event.time)));
        sleep.sort(neighbours);
        for &ball in &sleep.awake {
            let body = &mut bodies[ball as usize];
            if WallTouches::are_wanted(context, body) {
                touches.report(context, journal, body, event::legs_of(&legs, body.key));
            }
        }
        if *may_touch {
            let at = &mut Instant {
                now: context.dt,
                until: context.dt,
                context,
                journal,
                bodies,
                neighbours,
                work,
            };
            for &ball in self.touches.report(at, &sleep.awake, &legs) {
                sleep.wake(ball, &mut bodies[ball as usize]);
            }
        }
        journal.legs = legs;
    }
}
