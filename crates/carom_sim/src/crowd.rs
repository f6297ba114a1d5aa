//! Balls whose steps depend on each other, flown together in time order.
//!
//! Each ball has its own clock and one predicted event in a queue. A ball moves only at its own
//! events, so one that meets no other gets the same bits as it would alone.

mod cluster;
mod forecast;
mod heap;
mod overlap;
mod pair;
mod roster;
mod threads;

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use self::forecast::{Due, Forecaster};
use crate::ball::{BallKind, Relation};
use crate::broad_phase::{Found, SwarmIndex};
use crate::event::EventKind;
use crate::flight::{Body, Pilot, StepContext};
use crate::geometry::Bounds;
use crate::tolerance::{MOST_SUBSTEPS, SUBSTEP_TIME};

/// The crowd's work in a step is bounded by this many pair tests for each unit of the budget,
const WORK_PER_BUDGET: u64 = 64;
/// and this many more for each ball in each slice.
const WORK_PER_BALL: u64 = 2048;
/// An event counts as this many pair tests.
const EVENT_WORK: u64 = 16;
const NOBODY: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Crowd {
    /// In the order of ties.
    bodies: Vec<Body>,
    arrivals: Vec<Body>,
    index: SwarmIndex,
    found: Found,
    forecasters: Vec<Forecaster>,
    queue: BinaryHeap<Reverse<Due>>,
    cluster: cluster::Cluster,
    heap: heap::Heap,
    now: f64,
    until: f64,
    work_left: u64,
}

impl Crowd {
    pub fn step(&mut self, context: &StepContext, pilot: &mut Pilot) {
        if self.bodies.is_empty() {
            return;
        }
        let slices = (context.dt / SUBSTEP_TIME).ceil().clamp(1.0, MOST_SUBSTEPS) as u32;
        self.work_left = u64::from(context.budget) * WORK_PER_BUDGET
            + self.bodies.len() as u64 * u64::from(slices) * WORK_PER_BALL;
        self.until = 0.0;
        for slice in 1..=slices {
            self.now = self.until;
            self.until = context.dt * (f64::from(slice) / f64::from(slices));
            self.solve_heaps(context, pilot);
            self.begin_slice(context, pilot, slice == 1);
            while let Some(Reverse(due)) = self.queue.pop() {
                self.now = f64::from_bits(due.time);
                self.handle(context, pilot, due);
                self.release_from_broken(context, pilot);
            }
            let until = self.until;
            self.for_each_body(|body| {
                body.advance(context, until);
                if slice == slices {
                    body.conclude();
                }
            });
        }
    }

    #[inline]
    fn for_each_body(&mut self, visit: impl Fn(&mut Body) + Sync) {
        let size = threads::part_size(self.bodies.len());
        threads::for_each(self.bodies.chunks_mut(size), |part| part.iter_mut().for_each(&visit));
    }

    fn begin_slice(&mut self, context: &StepContext, pilot: &mut Pilot, first: bool) {
        let until = self.until;
        self.for_each_body(|body| body.try_the_open(context, until));
        for body in self.bodies.iter_mut().filter(|body| !body.in_the_open) {
            pilot.plan(context, body, until);
        }
        let bodies = &self.bodies;
        self.index.build(bodies.len(), |id| (bodies[id].path.position, swept(&bodies[id])));
        if first {
            self.end_stale_overlaps(pilot);
        }
        self.predict_all();
        self.release_from_broken(context, pilot);
    }

    fn handle(&mut self, context: &StepContext, pilot: &mut Pilot, due: Due) {
        let ball = due.ball as usize;
        if self.bodies[ball].version != due.version {
            return;
        }
        let partner = self.bodies.get(due.partner as usize);
        if partner.is_some_and(|partner| partner.version != due.partner_version) {
            return self.predict(due.ball);
        }
        self.work_left = self.work_left.saturating_sub(EVENT_WORK);
        match partner {
            None => {
                self.bodies[ball].advance(context, self.now);
                if !self.resolve_cluster(context, pilot, due.ball, None) {
                    self.replan(context, pilot, &[due.ball]);
                }
            }
            Some(_) if self.work_left == 0 => self.give_up(context, pilot, [due.ball, due.partner]),
            Some(_) if self.senses(due.ball, due.partner) => {
                self.toggle_overlap(pilot, due.ball, due.partner)
            }
            Some(_) => {
                self.resolve_cluster(context, pilot, due.ball, Some(due.partner));
            }
        }
    }

    /// Out of budget, balls that are about to strike hold where they are. Those that overlap fly on
    /// through each other, since holding would never part them.
    fn give_up(&mut self, context: &StepContext, pilot: &mut Pilot, pair: [u32; 2]) {
        let [a, b] = pair.map(|ball| &self.bodies[ball as usize]);
        let overlapping =
            pair::relative(a, b, self.now).position.length() < 0.99 * (a.radius + b.radius);
        for ball in pair {
            let body = &mut self.bodies[ball as usize];
            body.interrupt(context, self.now);
            body.withdrawn = true;
            if overlapping {
                pilot.report(body, body.key, EventKind::OutOfBudget);
            } else {
                pilot.stall(body);
            }
        }
        self.replan(context, pilot, &pair);
    }

    /// Gives new legs to balls that have been advanced to now.
    fn replan(&mut self, context: &StepContext, pilot: &mut Pilot, balls: &[u32]) {
        for &ball in balls {
            let body = &mut self.bodies[ball as usize];
            body.version += 1;
            pilot.plan(context, body, self.until);
            self.index.update(ball, &swept(body));
        }
        for &ball in balls {
            self.predict(ball);
        }
    }

    /// What stood on a wall, or was stuck to it, falls when it breaks.
    fn release_from_broken(&mut self, context: &StepContext, pilot: &mut Pilot) {
        while let Some(wall) = pilot.broken.pop() {
            for ball in 0..self.bodies.len() {
                let body = &mut self.bodies[ball];
                if body.is_linked(wall, Relation::Support) {
                    body.interrupt(context, self.now);
                    body.anchor = body.anchor.filter(|anchor| anchor.wall != wall);
                    self.replan(context, pilot, &[ball as u32]);
                }
            }
        }
    }

    #[inline]
    fn spend(&mut self, work: u64) {
        self.work_left = self.work_left.saturating_sub(work);
    }
}

#[inline]
fn meets_balls(body: &Body) -> bool {
    body.properties.kind != BallKind::Ghost && !body.stalled && !body.withdrawn
}

/// All that a ball covers on its present leg.
#[inline]
fn swept(body: &Body) -> Bounds {
    let duration = if body.stalled { 0.0 } else { body.due - body.time };
    body.path.bounds(duration).grown(body.radius + 2.0 * body.slop)
}

impl Body {
    /// Ends the leg at `time`, for a reason other than its own.
    #[inline]
    fn interrupt(&mut self, context: &StepContext, time: f64) {
        self.strikes &= self.due <= time;
        self.advance(context, time);
    }
}
