//! Balls whose steps depend on each other, flown together in time order.
//!
//! Each ball has its own clock and one predicted event in a queue. A ball moves only at its own
//! events, so one that meets no other gets the same bits as it would alone.

mod cluster;
mod heap;
mod overlap;
mod pair;

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::ball::{Ball, BallKind, Relation, State};
use crate::event::Happening;
use crate::flight::{Body, Pilot, Stage};
use crate::geometry::Bounds;
use crate::index::SwarmIndex;
use crate::tolerance::{SLICE_TIME, SLICES};

/// The crowd's work in a step is bounded by this many pair tests for each unit of the budget,
const WORK_PER_BUDGET: u64 = 64;
/// and this many more for each ball in each slice.
const WORK_PER_BALL: u64 = 2048;
/// An event counts as this many pair tests.
const EVENT_WORK: u64 = 16;
const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    /// The bits of a time, which is never negative.
    time: u64,
    ball: u32,
    version: u32,
    /// `NOBODY` for the end of the ball's own leg.
    partner: u32,
    partner_version: u32,
}

#[derive(Debug, Default)]
pub struct Crowd {
    /// In the order of ties.
    bodies: Vec<Body>,
    index: SwarmIndex,
    queue: BinaryHeap<Reverse<Due>>,
    cluster: cluster::Cluster,
    heap: heap::Heap,
    now: f64,
    until: f64,
    work_left: u64,
}

impl Crowd {
    /// Empties the crowd, and makes room for `count` balls.
    pub fn clear(&mut self, count: usize) {
        self.bodies.clear();
        if self.bodies.capacity() < count {
            self.bodies.reserve_exact(count + count / 16);
        }
    }

    /// Balls join in the order of their `order`.
    #[inline]
    pub fn join(&mut self, ball: &Ball) {
        self.bodies.push(Body::new(ball));
    }

    /// The state of each ball after [`Self::step`], in the order in which they joined.
    pub fn results(&mut self) -> impl Iterator<Item = State> {
        self.bodies.iter_mut().map(Body::finish)
    }

    pub fn step(&mut self, stage: &Stage, pilot: &mut Pilot) {
        if self.bodies.is_empty() {
            return;
        }
        let slices = (stage.dt / SLICE_TIME).ceil().clamp(1.0, SLICES) as u32;
        self.work_left = u64::from(stage.budget) * WORK_PER_BUDGET
            + self.bodies.len() as u64 * u64::from(slices) * WORK_PER_BALL;
        self.until = 0.0;
        for slice in 1..=slices {
            self.now = self.until;
            self.until = stage.dt * (f64::from(slice) / f64::from(slices));
            self.solve_heaps(stage, pilot);
            self.begin_slice(stage, pilot, slice == 1);
            while let Some(Reverse(due)) = self.queue.pop() {
                self.now = f64::from_bits(due.time);
                self.handle(stage, pilot, due);
                self.release_from_broken(stage, pilot);
            }
            for body in &mut self.bodies {
                body.advance(stage, self.until);
            }
        }
    }

    fn begin_slice(&mut self, stage: &Stage, pilot: &mut Pilot, first: bool) {
        for body in &mut self.bodies {
            pilot.plan(stage, body, self.until);
        }
        let bodies = &self.bodies;
        self.index.build(bodies.len(), |id| (bodies[id].path.position, swept(&bodies[id])));
        if first {
            self.end_stale_overlaps(pilot);
        }
        for ball in 0..self.bodies.len() as u32 {
            // Each pair is predicted once, by its first ball.
            self.predict(ball, ball + 1);
        }
        self.release_from_broken(stage, pilot);
    }

    fn handle(&mut self, stage: &Stage, pilot: &mut Pilot, due: Due) {
        let ball = due.ball as usize;
        if self.bodies[ball].version != due.version {
            return;
        }
        let partner = self.bodies.get(due.partner as usize);
        if partner.is_some_and(|partner| partner.version != due.partner_version) {
            return self.predict(due.ball, 0);
        }
        self.work_left = self.work_left.saturating_sub(EVENT_WORK);
        match partner {
            None => {
                self.bodies[ball].advance(stage, self.now);
                if !self.resolve_cluster(stage, pilot, due.ball, None) {
                    self.replan(stage, pilot, &[due.ball]);
                }
            }
            Some(_) if self.work_left == 0 => self.give_up(stage, pilot, [due.ball, due.partner]),
            Some(_) if self.senses(due.ball, due.partner) => {
                self.toggle_overlap(pilot, due.ball, due.partner)
            }
            Some(_) => {
                self.resolve_cluster(stage, pilot, due.ball, Some(due.partner));
            }
        }
    }

    /// Out of budget, balls that are about to strike hold where they are. Those that overlap fly on
    /// through each other, since holding would never part them.
    fn give_up(&mut self, stage: &Stage, pilot: &mut Pilot, pair: [u32; 2]) {
        let [a, b] = pair.map(|ball| &self.bodies[ball as usize]);
        let overlapping =
            pair::relative(a, b, self.now).position.length() < 0.99 * (a.radius + b.radius);
        for ball in pair {
            let body = &mut self.bodies[ball as usize];
            body.interrupt(stage, self.now);
            body.withdrawn = true;
            if overlapping {
                pilot.report(body, body.key, Happening::OutOfBudget);
            } else {
                pilot.stall(body);
            }
        }
        self.replan(stage, pilot, &pair);
    }

    /// Gives new legs to balls that have been advanced to now.
    fn replan(&mut self, stage: &Stage, pilot: &mut Pilot, balls: &[u32]) {
        for &ball in balls {
            let body = &mut self.bodies[ball as usize];
            body.version += 1;
            pilot.plan(stage, body, self.until);
            self.index.update(ball, &swept(body));
        }
        for &ball in balls {
            self.predict(ball, 0);
        }
    }

    /// Queues a ball's next event, looking at partners from `first_partner` on.
    #[inline]
    fn predict(&mut self, ball: u32, first_partner: u32) {
        let body = &self.bodies[ball as usize];
        let ends_early = body.due < self.until || body.strikes;
        let mut best = (if ends_early { body.due } else { f64::INFINITY }, NOBODY);
        if meets_balls(body) {
            let found = self.index.in_box(&swept(body), first_partner);
            // The first look is not charged: it is the same for every step, crowded or not.
            if first_partner == 0 {
                self.work_left = self.work_left.saturating_sub(found.len() as u64);
            }
            for &partner in found.iter().filter(|&&partner| partner != ball) {
                let (a, b) = (ball.min(partner), ball.max(partner));
                if let Some(time) =
                    pair::next_meeting(&self.bodies[a as usize], &self.bodies[b as usize], self.now)
                    && (time, partner) < best
                {
                    best = (time, partner);
                }
            }
        }
        if best.0.is_finite() {
            let partner_version =
                self.bodies.get(best.1 as usize).map_or(0, |partner| partner.version);
            let time = (best.0.max(self.now) + 0.0).to_bits();
            self.queue.push(Reverse(Due {
                time,
                ball,
                version: body.version,
                partner: best.1,
                partner_version,
            }));
        }
    }

    /// What stood on a wall, or was stuck to it, falls when it breaks.
    fn release_from_broken(&mut self, stage: &Stage, pilot: &mut Pilot) {
        while let Some(wall) = pilot.broken.pop() {
            for ball in 0..self.bodies.len() {
                let body = &mut self.bodies[ball];
                if body.is_linked(wall, Relation::Support) {
                    body.interrupt(stage, self.now);
                    body.anchor = body.anchor.filter(|anchor| anchor.wall != wall);
                    self.replan(stage, pilot, &[ball as u32]);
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
    body.traits.kind != BallKind::Ghost && !body.stalled && !body.withdrawn
}

/// All that a ball covers on its present leg.
#[inline]
fn swept(body: &Body) -> Bounds {
    let duration = if body.stalled { 0.0 } else { body.due - body.time };
    body.path.bounds(duration).grown(body.radius + 2.0 * body.band)
}

impl Body {
    /// Ends the leg at `time`, for a reason other than its own.
    #[inline]
    fn interrupt(&mut self, stage: &Stage, time: f64) {
        self.strikes &= self.due <= time;
        self.advance(stage, time);
    }
}
