//! Leaves out the balls that a step would leave as they are.
//!
//! Sleep is a cache, and changes no result. A ball falls asleep only after a step that changed
//! nothing of it, and is woken before anything comes near enough to make the next one differ. Waking
//! spreads to all that lie against it, so an island wakes whole.

use crate::body::Body;
use crate::broad_phase::Neighbours;
use crate::context::StepContext;
use crate::dimension::{Stored, Vector};
use crate::geometry::{Bounds, Parabola};
use crate::island::reach;
use crate::tolerance::LIMIT;
use crate::{flow, medium, threads};

/// To index one sleeper again costs about a step of one in this many awake balls.
const INDEXED_PER_STEP: usize = 8;
/// For each ball that is woken, the next to sleep wait this many steps of one ball. So an island
/// beside something restless is not put to sleep and woken in every step.
const COST_OF_WAKING: usize = 4;
/// More than a ball's reach for contacts, in radii.
const FURTHEST_REACH: f64 = 2.5;

#[derive(Debug, Default)]
pub(crate) struct Sleep {
    /// The slots of the balls that are awake. They are sorted as each substep begins.
    pub awake: Vec<u32>,
    /// One of those may be in an island. Without it, nothing need look for islands or flows.
    pub may_have_islands: bool,
    /// Those that woke since then, and are still indexed with the sleepers.
    woken: Vec<u32>,
    /// Where something has changed.
    disturbed: Vec<Bounds>,
    sleepers: Vec<u32>,
    /// All that the sleepers reach, and the longest reach of any.
    bounds: Bounds,
    longest_reach: f64,
    /// One of them is a grain of a flow at rest.
    has_grains: bool,
    /// Steps of single balls that were taken for nothing, less what waking has cost.
    wasted: isize,
}

fn surroundings(body: &Body, position: Vector, substep: f64, may_flow: bool) -> Bounds {
    let more = if may_flow { flow::reach(body, substep) } else { 0.0 };
    Bounds::around(position, body.flight.radius + reach(body, substep).max(more))
}

impl Sleep {
    fn has_sleepers(&self, bodies: &[Body]) -> bool {
        self.awake.len() < bodies.len()
    }

    pub fn is_undisturbed(&self) -> bool {
        self.awake.is_empty() && self.disturbed.is_empty()
    }

    /// Visits the awake balls, each with its place in another column, on all threads if they are many.
    #[inline]
    pub fn for_each_awake<T: Send>(
        &self,
        bodies: &mut [Body],
        column: &mut [T],
        visit: impl Fn(&mut Body, &mut T) + Sync,
    ) {
        if threads::part_size(self.awake.len()) >= self.awake.len() {
            return self
                .awake
                .iter()
                .for_each(|&ball| visit(&mut bodies[ball as usize], &mut column[ball as usize]));
        }
        let (size, all_are_awake) = (threads::part_size(bodies.len()), !self.has_sleepers(bodies));
        threads::for_each(
            bodies.chunks_mut(size).zip(column.chunks_mut(size)),
            |(bodies, column)| {
                let awake = bodies
                    .iter_mut()
                    .zip(column)
                    .filter(|it| all_are_awake || !it.0.scratch.asleep);
                awake.for_each(|(body, item)| visit(body, item));
            },
        );
    }

    /// Notes that a ball is gone from where it is, or changed.
    pub fn disturb(&mut self, body: &Body) {
        self.disturb_at(body, body.state.position.wide());
    }

    fn disturb_at(&mut self, body: &Body, position: Vector) {
        self.disturb_area(Bounds::around(position, FURTHEST_REACH * body.flight.radius));
    }

    pub fn disturb_area(&mut self, area: Bounds) {
        if area.overlaps(&self.bounds) {
            self.disturbed.push(area);
        }
    }

    /// Wakes one ball at once, and its island as the next substep begins.
    #[inline]
    pub fn wake(&mut self, ball: u32, body: &mut Body) {
        if core::mem::take(&mut body.scratch.asleep) {
            self.awake.push(ball);
            self.woken.push(ball);
            self.may_have_islands |= body.state.in_island;
            self.wasted -= COST_OF_WAKING as isize;
            self.disturb(body);
        }
    }

    /// Wakes the sleepers that a moving wall comes near in this step.
    pub fn wake_near_movers(
        &mut self,
        context: &StepContext,
        bodies: &mut [Body],
        index: &mut Neighbours,
    ) {
        if !self.has_sleepers(bodies) {
            return;
        }
        let swept = context
            .walls
            .moving
            .walls
            .iter()
            .filter(|wall| wall.mover.is_some())
            .map(|wall| wall.bounds);
        let wells = context.walls.wells().iter();
        let reached =
            wells.map(|well| Bounds::around(well.centre, well.range().min(4.0 * f64::from(LIMIT))));
        for area in swept.chain(reached) {
            for &ball in &*self.sleepers_in(&area, index) {
                let body = &mut bodies[ball as usize];
                if !is_beyond_movers(context, body) {
                    (body.flight.time, body.flight.due) = (0.0, 0.0);
                    self.wake(ball, body);
                }
            }
        }
    }

    /// As a substep begins, wakes all that lie against anything that is awake or has changed.
    pub fn wake_islands(
        &mut self,
        context: &StepContext,
        bodies: &mut [Body],
        index: &mut Neighbours,
        now: f64,
    ) {
        let substep = context.substep_length();
        let may_flow =
            self.has_sleepers(bodies) && (self.has_grains || flow::may_flow(bodies, &self.awake));
        if self.has_sleepers(bodies) {
            for &ball in &self.awake {
                let body = &mut bodies[ball as usize];
                if body.flight.due <= now {
                    medium::refresh(context, body);
                }
                let area =
                    surroundings(body, body.flight.path_from(now).position, substep, may_flow);
                self.disturbed.extend(area.overlaps(&self.bounds).then_some(area));
            }
        }
        while let Some(area) = self.disturbed.pop() {
            for &ball in &*self.sleepers_in(&area, index) {
                let body = &mut bodies[ball as usize];
                let own = surroundings(body, body.flight.path.position, substep, may_flow)
                    .grown(body.flight.slop);
                if body.scratch.asleep && own.overlaps(&area) {
                    (body.flight.time, body.flight.due) = (now, now);
                    let known = self.disturbed.len();
                    self.wake(ball, body);
                    // It has not changed, so only what it reaches need follow.
                    self.disturbed.truncate(known);
                    self.disturbed.push(own);
                }
            }
        }
        self.sort(index);
    }

    /// Wakes the sleepers in the way of the legs that were just planned. They keep their own legs.
    pub fn wake_in_paths(&mut self, bodies: &mut [Body], index: &mut Neighbours, span: [f64; 2]) {
        if !self.has_sleepers(bodies) {
            return;
        }
        for rank in 0..self.awake.len() {
            let body = &bodies[self.awake[rank] as usize];
            if body.meets_balls() {
                for &ball in &*self.sleepers_in(&body.swept(span), index) {
                    self.wake(ball, &mut bodies[ball as usize]);
                }
            }
        }
        self.sort(index);
    }

    /// The sleepers that may reach into an area, and some that are awake.
    fn sleepers_in<'a>(&self, area: &Bounds, index: &'a mut Neighbours) -> &'a mut [u32] {
        if !area.overlaps(&self.bounds) {
            return &mut [];
        }
        index.sleepers.in_box(&area.grown(self.longest_reach), 0, &mut index.found)
    }

    /// Takes the woken out of the sleepers' index. That of the awake must then be built again.
    pub fn sort(&mut self, index: &mut Neighbours) {
        if !self.woken.is_empty() {
            self.woken.drain(..).for_each(|ball| index.sleepers.remove(ball));
            self.awake.sort();
        }
    }

    /// Between steps, offers the balls that the last one left as they were.
    pub fn offer(
        &mut self,
        context: &StepContext,
        bodies: &mut [Body],
        index: &mut Neighbours,
        candidates: &mut Vec<u32>,
    ) {
        candidates.retain(|&ball| is_beyond_movers(context, &bodies[ball as usize]));
        self.wasted = self.wasted.max(-((COST_OF_WAKING * bodies.len()) as isize))
            + candidates.len() as isize;
        let cost = (bodies.len() - self.awake.len()) / INDEXED_PER_STEP;
        if candidates.is_empty() || self.wasted < cost as isize {
            return candidates.clear();
        }
        self.wasted = 0;
        for ball in candidates.drain(..) {
            put_to_sleep(context, &mut bodies[ball as usize]);
        }
        self.list(context, bodies, index);
        // What has only just left them is no longer near, and they have not yet had to answer to it.
        for rank in 0..self.awake.len() {
            let body = &bodies[self.awake[rank] as usize];
            if body.was_at != body.state.position {
                self.disturb_at(body, body.was_at.wide());
            }
        }
    }

    /// Lists and indexes the balls afresh, as is needed when their slots have changed.
    pub fn list(&mut self, context: &StepContext, bodies: &[Body], index: &mut Neighbours) {
        self.awake.clear();
        self.woken.clear();
        self.sleepers.clear();
        (self.bounds, self.longest_reach, self.has_grains) = (Bounds::EMPTY, 0.0, false);
        for (ball, body) in (0..).zip(bodies) {
            if body.scratch.asleep {
                let reach = FURTHEST_REACH * body.flight.radius + body.flight.slop;
                self.sleepers.push(ball);
                self.has_grains |= body.state.flows.is_some();
                self.bounds = self.bounds.union(Bounds::around(body.flight.path.position, reach));
                self.longest_reach = self
                    .longest_reach
                    .max(self::reach(body, context.substep_length()))
                    .max(flow::reach(body, 0.0));
            } else {
                self.awake.push(ball);
            }
        }
        index.sleepers.build(&self.sleepers, |ball| {
            (bodies[ball].flight.path.position, bodies[ball].swept([0.0, 0.0]))
        });
    }
}

/// Gives a ball the leg and the notes that it would have in any step.
fn put_to_sleep(context: &StepContext, body: &mut Body) {
    medium::refresh(context, body);
    body.flight.due = context.dt;
    (body.scratch.asleep, body.scratch.at_rest) = (true, true);
    if body.state.in_island {
        body.scratch.contact_speed = body.contact_speed(context.substep_length()) as f32;
    }
}

fn is_beyond_movers(context: &StepContext, body: &Body) -> bool {
    let still = Parabola::straight(body.state.position.wide(), Vector::ZERO);
    let margin =
        if context.walls.moving.is_empty() { 0.0 } else { reach(body, context.substep_length()) };
    context.walls.movers_are_clear_of(&still, 0.0, body.flight.radius + margin)
}
