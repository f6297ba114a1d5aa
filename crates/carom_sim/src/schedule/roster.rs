//! The scheduled balls. They stay from step to step, so that only a changed one is copied in.

use crate::Key;
use crate::body::{Ball, Body};

/// Bodies in the order of ties. A ball's slot is its place among them.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    pub bodies: Vec<Body>,
    arrivals: Vec<Body>,
}

impl Roster {
    /// Keeps only the balls in these slots, which must all differ.
    pub fn keep(&mut self, slots: &[u32]) {
        if slots.len() == self.bodies.len() {
            return;
        }
        self.bodies.iter_mut().for_each(|body| body.scratch.withdrawn = true);
        slots.iter().for_each(|&slot| self.bodies[slot as usize].scratch.withdrawn = false);
        self.bodies.retain(|body| !body.scratch.withdrawn);
    }

    /// Adds at most `count` balls, which come sorted by `order` and then by `key`.
    pub fn join(&mut self, count: usize, balls: impl Iterator<Item = Ball>) {
        let Self { bodies, arrivals } = self;
        if bodies.capacity() < bodies.len() + count {
            bodies.reserve_exact(count + (bodies.len() + count) / 16);
        }
        for body in balls.map(Body::new) {
            let is_last = bodies.last().is_none_or(|last| last.rank() < body.rank());
            if is_last { bodies.push(body) } else { arrivals.push(body) }
        }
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

    /// Where a ball sits until the next [`Self::keep`] or [`Self::join`]. `guess` is tried first.
    #[inline]
    pub fn slot_of(&self, order: u64, key: Key, guess: u32) -> Option<u32> {
        if self.bodies.get(guess as usize).is_some_and(|body| body.key == key) {
            return Some(guess);
        }
        self.bodies.binary_search_by_key(&(order, key), Body::rank).ok().map(|slot| slot as u32)
    }
}
