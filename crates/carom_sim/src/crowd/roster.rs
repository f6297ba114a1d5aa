//! Who is in the crowd. Balls stay from step to step, so that only a changed one is copied in.

use bevy_math::Vec2;

use super::Crowd;
use crate::Key;
use crate::ball::{Ball, Link, State};
use crate::flight::Body;

impl Body {
    #[inline]
    fn rank(&self) -> (u64, Key) {
        (self.order, self.key)
    }
}

impl Crowd {
    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// Keeps only the balls in these seats, which must all differ.
    pub fn keep(&mut self, seats: &[u32]) {
        if seats.len() == self.bodies.len() {
            return;
        }
        self.bodies.iter_mut().for_each(|body| body.withdrawn = true);
        seats.iter().for_each(|&seat| self.bodies[seat as usize].withdrawn = false);
        self.bodies.retain(|body| !body.withdrawn);
    }

    /// Adds at most `count` balls, which come sorted by `order` and then by `key`.
    pub fn join(&mut self, count: usize, balls: impl Iterator<Item = Ball>) {
        let Self { bodies, arrivals, .. } = self;
        if bodies.capacity() < bodies.len() + count {
            bodies.reserve_exact(count + (bodies.len() + count) / 16);
        }
        for body in balls.map(|ball| Body::new(&ball)) {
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
    pub fn seat_of(&self, order: u64, key: Key, guess: u32) -> Option<u32> {
        if self.bodies.get(guess as usize).is_some_and(|body| body.key == key) {
            return Some(guess);
        }
        self.bodies.binary_search_by_key(&(order, key), Body::rank).ok().map(|seat| seat as u32)
    }

    /// Each ball, by seat.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.bodies.iter().map(|body| body.key)
    }

    /// Each ball's centre and radius.
    pub fn discs(&self) -> impl Iterator<Item = (Vec2, f32)> {
        self.bodies.iter().map(|body| (body.path.position.as_vec2(), body.properties.radius))
    }

    /// How the last step left the ball in a seat.
    #[inline]
    pub fn outcome(&self, seat: u32) -> State<&[Link]> {
        self.bodies[seat as usize].outcome()
    }
}
