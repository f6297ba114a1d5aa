//! The scheduled balls. They stay from step to step, so that only a changed one is copied in.

use super::sleep::Sleep;
use crate::Key;
use crate::body::{Ball, Body, Relation};
use crate::broad_phase::Neighbours;
use crate::context::StepContext;
use crate::geometry::Bounds;

/// Bodies in the order of ties. A ball's slot is its place among them.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    pub bodies: Vec<Body>,
    pub(super) sleep: Sleep,
    pub(super) neighbours: Neighbours,
    arrivals: Vec<Body>,
    /// The slot after the last that was looked up. Balls mostly come in order.
    next: usize,
    /// How many bodies are withdrawn between steps, which marks those that are to leave.
    dismissed: usize,
    /// A ball has changed its slot since the last step.
    has_shifted: bool,
    /// A ball that reports touches has been here.
    pub(super) may_touch: bool,
    /// The same for a walker.
    pub(super) has_walkers: bool,
    /// Every ball's legs are wanted.
    pub traces_all: bool,
}

impl Roster {
    /// Has a ball leave before the next step, unless it is replaced first.
    pub fn dismiss(&mut self, rank: (u64, Key)) {
        if let Some(slot) = self.slot_of(rank) {
            let was = core::mem::replace(&mut self.bodies[slot].scratch.withdrawn, true);
            self.dismissed += usize::from(!was);
        }
    }

    pub fn dismiss_all(&mut self) {
        self.bodies.iter_mut().for_each(|body| body.scratch.withdrawn = true);
        self.dismissed = self.bodies.len();
    }

    /// Has `edit` bring a ball's body up to date, if it has a slot already.
    pub fn try_to_edit(&mut self, rank: (u64, Key), edit: impl FnOnce(&mut Body)) -> bool {
        let Some(slot) = self.slot_of(rank) else { return false };
        let body = &mut self.bodies[slot];
        self.dismissed -= usize::from(body.scratch.withdrawn);
        self.sleep.disturb(body);
        self.sleep.wake(slot as u32, body);
        edit(body);
        body.restart();
        self.may_touch |= has_touches(body);
        self.has_walkers |= body.state.walk.is_some();
        self.sleep.may_have_islands |= body.state.in_island;
        true
    }

    /// Wakes the sleepers near an area, as the next step begins.
    pub fn disturb(&mut self, area: Bounds) {
        self.sleep.disturb_area(area);
    }

    pub fn drop_dismissed(&mut self) {
        if core::mem::take(&mut self.dismissed) == 0 {
            return;
        }
        let leaving = self.bodies.iter().filter(|body| body.scratch.withdrawn);
        leaving.for_each(|body| self.sleep.disturb(body));
        self.bodies.retain(|body| !body.scratch.withdrawn);
        self.has_shifted = true;
    }

    /// Adds balls, with their rows, which come sorted by `order` and then by `key`.
    pub fn join(&mut self, balls: impl ExactSizeIterator<Item = (u32, Ball)>) {
        let Self { bodies, arrivals, sleep, has_shifted, may_touch, has_walkers, .. } = self;
        let (known, count) = (bodies.len() as u32, balls.len());
        if bodies.capacity() < bodies.len() + count {
            bodies.reserve_exact(count + (bodies.len() + count) / 16);
        }
        for body in balls.map(|(row, ball)| Body { row, ..Body::new(ball) }) {
            *may_touch |= has_touches(&body);
            *has_walkers |= body.state.walk.is_some();
            sleep.may_have_islands |= body.state.in_island;
            let is_last = bodies.last().is_none_or(|last| last.rank() < body.rank());
            if is_last { bodies.push(body) } else { arrivals.push(body) }
        }
        sleep.awake.extend(known..bodies.len() as u32);
        *has_shifted |= !arrivals.is_empty();
        // A merge from the back, into room that copies hold open.
        let mut unmoved = bodies.len();
        bodies.extend_from_slice(arrivals);
        while let Some(body) = arrivals.pop() {
            while unmoved > 0 && bodies[unmoved - 1].rank() > body.rank() {
                unmoved -= 1;
                bodies.swap(unmoved, unmoved + arrivals.len() + 1);
            }
            bodies[unmoved + arrivals.len()] = body;
        }
    }

    /// Wakes what the step may change.
    pub fn ready(&mut self, context: &StepContext) {
        let Self { bodies, sleep, neighbours, has_shifted, .. } = self;
        if core::mem::take(has_shifted) {
            sleep.list(context, bodies, neighbours);
            self.may_touch = self.may_touch && bodies.iter().any(has_touches);
        }
        sleep.wake_near_movers(context, bodies, neighbours);
    }

    pub fn awake(&self) -> &[u32] {
        &self.sleep.awake
    }

    /// Whether a step would change nothing.
    pub fn is_asleep(&self) -> bool {
        self.sleep.is_undisturbed()
    }

    /// Takes the slots of the balls that the last step left as they were.
    pub fn offer_sleep(&mut self, context: &StepContext, candidates: &mut Vec<u32>) {
        self.sleep.offer(context, &mut self.bodies, &mut self.neighbours, candidates);
    }

    #[inline]
    fn slot_of(&mut self, rank: (u64, Key)) -> Option<usize> {
        let is_next = self.bodies.get(self.next).is_some_and(|body| body.rank() == rank);
        let slot = if is_next {
            self.next
        } else {
            self.bodies.binary_search_by_key(&rank, Body::rank).ok()?
        };
        self.next = slot + 1;
        Some(slot)
    }
}

fn has_touches(body: &Body) -> bool {
    body.properties.reports_touches || body.state.has(Relation::Touch)
}
