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
    /// A ball has changed its slot since the last step.
    has_shifted: bool,
    /// A ball that reports touches has been here.
    pub(super) may_touch: bool,
}

impl Roster {
    /// Puts in a ball that the game has edited.
    pub fn replace(&mut self, slot: u32, ball: Ball) {
        let body = &mut self.bodies[slot as usize];
        self.sleep.disturb(body);
        self.sleep.wake(slot, body);
        *body = Body::new(ball);
        self.may_touch |= has_touches(body);
    }

    /// Wakes the sleepers near an area, as the next step begins.
    pub fn disturb(&mut self, area: Bounds) {
        self.sleep.disturb_area(area);
    }

    /// Keeps only the balls in these slots, which must all differ.
    pub fn keep(&mut self, slots: &[u32]) {
        if slots.len() == self.bodies.len() {
            return;
        }
        self.bodies.iter_mut().for_each(|body| body.scratch.withdrawn = true);
        slots.iter().for_each(|&slot| self.bodies[slot as usize].scratch.withdrawn = false);
        let leaving = self.bodies.iter().filter(|body| body.scratch.withdrawn);
        leaving.for_each(|body| self.sleep.disturb(body));
        self.bodies.retain(|body| !body.scratch.withdrawn);
        self.has_shifted = true;
    }

    /// Adds at most `count` balls, which come sorted by `order` and then by `key`.
    pub fn join(&mut self, count: usize, balls: impl Iterator<Item = Ball>) {
        let Self { bodies, arrivals, sleep, has_shifted, may_touch, .. } = self;
        let known = bodies.len() as u32;
        if bodies.capacity() < bodies.len() + count {
            bodies.reserve_exact(count + (bodies.len() + count) / 16);
        }
        for body in balls.map(Body::new) {
            *may_touch |= has_touches(&body);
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

    /// Wakes what the step may change. Returns whether any ball's slot has changed.
    pub fn ready(&mut self, context: &StepContext) -> bool {
        let Self { bodies, sleep, neighbours, has_shifted, .. } = self;
        if *has_shifted {
            sleep.list(context, bodies, neighbours);
            self.may_touch = self.may_touch && bodies.iter().any(has_touches);
        }
        sleep.wake_near_movers(context, bodies, neighbours);
        core::mem::take(has_shifted)
    }

    pub fn awake(&self) -> &[u32] {
        &self.sleep.awake
    }

    /// Whether a step would change nothing.
    pub fn is_asleep(&self) -> bool {
        self.sleep.is_undisturbed()
    }

    /// Takes the slots of the balls that the last step left as they were.
    pub fn offer_sleep(&mut self, context: &StepContext, drowsy: &mut Vec<u32>) {
        self.sleep.offer(context, &mut self.bodies, &mut self.neighbours, drowsy);
    }

    /// Where a ball sits until the next [`Self::keep`] or [`Self::join`]. `guess` is tried first.
    #[inline]
    pub fn slot_of(&self, order: u64, key: Key, guess: u32) -> Option<u32> {
        if self.bodies.get(guess as usize).is_some_and(|body| body.rank() == (order, key)) {
            return Some(guess);
        }
        self.bodies.binary_search_by_key(&(order, key), Body::rank).ok().map(|slot| slot as u32)
    }
}

fn has_touches(body: &Body) -> bool {
    body.properties.reports_touches || body.state.has(Relation::Touch)
}
