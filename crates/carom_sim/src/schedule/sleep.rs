//! Sleep: skips the balls that a step would not change.
//!
//! Sleep is a cache, and changes no result. A ball falls asleep only after a step that did not change it. It is woken
//! before anything comes near enough to affect its next step. Waking spreads to all the balls that touch it, so an
//! island wakes as a whole.

use crate::body::Body;
use crate::broad_phase::Neighbours;
use crate::context::StepContext;
use crate::dimension::{Stored, Vector};
use crate::geometry::{Bounds, Parabola};
use crate::island::reach;
use crate::tolerance::LIMIT;
use crate::{flow, medium, threads};

/// Stepping one awake ball costs about as much as indexing this many sleeping balls again.
const INDEXED_PER_STEP: usize = 8;
/// Each ball that is woken delays the next sleep by this many single-ball steps. So an island next to something that
/// keeps moving is not put to sleep and woken in every step.
const COST_OF_WAKING: usize = 4;
/// An upper bound on the distance at which a ball finds contacts, in radii.
const FURTHEST_REACH: f64 = 2.5;

#[derive(Debug, Default)]
pub(crate) struct Sleep {
    /// The slots of the balls that are awake. They are sorted as each substep begins.
    pub awake: Vec<u32>,
    /// Whether any awake ball may be in an island. If not, the search for islands and flows is skipped.
    pub may_have_islands: bool,
    /// The balls that woke since the last sort, and are still in the index of sleeping balls.
    woken: Vec<u32>,
    /// The areas in which something has changed.
    disturbed: Vec<Bounds>,
    sleepers: Vec<u32>,
    /// The bounds of all that the sleeping balls reach, and the longest reach of any of them.
    bounds: Bounds,
    longest_reach: f64,
    /// Whether any sleeping ball is a grain of a flow at rest.
    has_grains: bool,
    /// Single-ball steps that changed nothing, minus the cost of recent waking.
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

    /// Visits the awake balls, each with its entry in `column`. It uses all threads if there are many balls.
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

    /// Notes that a ball has been changed, or removed from its position.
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

    /// At the start of a substep, wakes every ball that touches anything that is awake or has changed.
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
                    // The ball itself has not changed, so only the balls within its own reach need to wake.
                    self.disturbed.truncate(known);
                    self.disturbed.push(own);
                }
            }
        }
        self.sort(index);
    }

    /// Wakes the sleeping balls in the path of the legs that were just planned. The woken balls keep their legs.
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

    /// The sleeping balls that may reach into an area. The result may include some that have woken.
    fn sleepers_in<'a>(&self, area: &Bounds, index: &'a mut Neighbours) -> &'a mut [u32] {
        if !area.overlaps(&self.bounds) {
            return &mut [];
        }
        index.sleepers.in_box(&area.grown(self.longest_reach), 0, &mut index.found)
    }

    /// Removes the woken balls from the index of sleeping balls. The index of awake balls must then be rebuilt.
    pub fn sort(&mut self, index: &mut Neighbours) {
        if !self.woken.is_empty() {
            self.woken.drain(..).for_each(|ball| index.sleepers.remove(ball));
            self.awake.sort();
        }
    }

    /// Between steps, puts to sleep the `candidates`, which the last step did not change, if that is worth its cost.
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
        // A ball may have just moved away from the new sleepers. It is no longer near, but they have yet to react to
        // that.
        for rank in 0..self.awake.len() {
            let body = &bodies[self.awake[rank] as usize];
            if body.was_at != body.state.position {
                self.disturb_at(body, body.was_at.wide());
            }
        }
    }

    /// Rebuilds the lists and the index of sleeping balls. This is needed whenever slots have changed.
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

/// Gives a ball the leg and the scratch values that it would have in any step.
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
