//! The scheduler's working copy of its balls. It is kept between steps, so only changed balls are copied in.

use super::sleep::Sleep;
use crate::Key;
use crate::body::{Ball, Body, Relation};
use crate::broad_phase::Neighbours;
use crate::context::StepContext;
use crate::geometry::Bounds;

/// The bodies, sorted in tie-break order. A ball's slot is its index in this list.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    pub bodies: Vec<Body>,
    pub(super) sleep: Sleep,
    pub(super) neighbours: Neighbours,
    arrivals: Vec<Body>,
    /// The slot after the one that was last looked up. It is tried first, since lookups mostly come in order.
    next: usize,
    /// How many bodies are marked to leave. Between steps, the `withdrawn` flag is that mark.
    dismissed: usize,
    /// Whether any ball has changed its slot since the last step.
    has_shifted: bool,
    /// Whether a ball that reports touches has been in the roster.
    pub(super) may_touch: bool,
    /// Whether a walker has been in the roster.
    pub(super) has_walkers: bool,
    /// Whether to record the legs of every ball.
    pub traces_all: bool,
}

impl Roster {
    /// Marks a ball for removal before the next step, unless it is replaced first.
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

    /// Updates a ball's body with `edit`. Returns false if the ball has no slot yet.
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

    /// Wakes the sleeping balls near an area when the next step begins.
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

    /// Adds balls with their row indices. They must be sorted by `order` and then by `key`.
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
        // Merge from the back. Copies of the arrivals serve as placeholders for the extra space.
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

    /// Wakes the balls that the coming step may change.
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

    /// Offers the balls that the last step did not change, by slot, as candidates for sleep.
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
