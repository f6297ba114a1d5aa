//! Balls whose steps depend on each other, flown together in time order.
//!
//! Each ball has its own clock and one forecast event in a queue. A ball moves only at its own
//! events, so one that meets no other gets the same bits as it would alone. See Lubachevsky, "How to
//! Simulate Billiards and Similar Systems", 1991.

mod forecast;
mod overlap;
mod roster;
mod substep;

pub(crate) use roster::Roster;

use self::forecast::Queue;
use self::substep::Substep;
use crate::body::Body;
use crate::broad_phase::Neighbours;
use crate::budget::Work;
use crate::contact::WallView;
use crate::context::StepContext;
use crate::island::Heap;
use crate::solver::SimultaneousImpact;
use crate::stepper::Stepper;
use crate::tolerance::{MOST_SUBSTEPS, SUBSTEP_TIME};
use crate::{motion, threads};

/// Cuts a step into substeps. All that it keeps is room to work in.
#[derive(Debug, Default)]
pub(crate) struct Scheduler {
    neighbours: Neighbours,
    queue: Queue,
    impact: SimultaneousImpact,
    islands: Heap,
}

impl Scheduler {
    pub fn step(&mut self, context: &StepContext, stepper: &mut Stepper, bodies: &mut [Body]) {
        let Self { neighbours, queue, impact, islands } = self;
        let count = (context.dt / SUBSTEP_TIME).ceil().clamp(1.0, MOST_SUBSTEPS) as u32;
        let work = &mut Work::new(context.budget, bodies.len(), count);
        let mut now = 0.0;
        for number in 1..=count {
            let until = context.dt * (f64::from(number) / f64::from(count));
            islands.solve(
                WallView::new(context, &stepper.journal.damage),
                bodies,
                neighbours,
                [now, until],
            );
            Substep { now, until, context, stepper, bodies, neighbours, queue, work }.run(impact);
            threads::for_each_item(bodies, |body| {
                if body.flight.due <= until {
                    motion::advance(context, body, until);
                }
                if number == count {
                    body.conclude();
                }
            });
            now = until;
        }
    }
}
