//! A calendar queue: a priority queue by time, with a constant cost per event.
//!
//! A span of time is split into buckets, called days, each with an unsorted list. Only the current day's events are in
//! a heap. See Paul, "A Complexity O(1) Priority Queue for Event Driven Molecular Dynamics Simulations", 2007.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Due {
    /// The time as `f64` bits. It is never negative, so the bits sort in time order.
    pub time: u64,
    pub ball: u32,
    pub version: u32,
    /// `NOBODY` for the end of the ball's own leg.
    pub partner: u32,
    pub partner_version: u32,
}

#[derive(Debug, Default)]
pub(super) struct Calendar {
    today: usize,
    heap: BinaryHeap<Reverse<Due>>,
    /// For each later day, the index in `entries` of its first event.
    firsts: Vec<u32>,
    /// Each event, with the index of the next event on the same day.
    entries: Vec<(Due, u32)>,
    start: f64,
    days_per_second: f64,
}

impl Calendar {
    /// Sets up the empty calendar for a span of time in which about `count` events are due.
    pub fn open(&mut self, [now, until]: [f64; 2], count: usize) {
        self.entries.clear();
        self.firsts.clear();
        self.firsts.resize(count + 1, END);
        (self.today, self.start, self.days_per_second) = (0, now, count as f64 / (until - now));
    }

    #[inline]
    pub fn push(&mut self, due: Due) {
        let day = ((f64::from_bits(due.time) - self.start) * self.days_per_second) as usize;
        let day = day.min(self.firsts.len() - 1);
        if day <= self.today {
            self.heap.push(Reverse(due));
        } else {
            let next = core::mem::replace(&mut self.firsts[day], self.entries.len() as u32);
            self.entries.push((due, next));
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Due> {
        while self.heap.is_empty() {
            let mut place = *self.firsts.get(self.today + 1)?;
            self.today += 1;
            while let Some(&(due, next)) = self.entries.get(place as usize) {
                self.heap.push(Reverse(due));
                place = next;
            }
        }
        self.heap.pop().map(|Reverse(due)| due)
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use super::*;

    #[test]
    fn calendar_gives_events_in_the_order_that_a_heap_does() {
        let (mut rng, mut calendar) = (fastrand::Rng::with_seed(1), Calendar::default());
        for (count, span) in
            [(0, [0.0, 1.0]), (3, [0.5, 0.5]), (500, [0.25, 0.75]), (40, [0.0, 9.0])]
        {
            let mut heap = BinaryHeap::new();
            calendar.open(span, count);
            for _ in 0..3000 {
                if rng.bool() {
                    assert_eq!(calendar.pop(), heap.pop().map(|Reverse(due)| due));
                }
                // Some are tied, some in the past, and some beyond the span.
                let (time, ball) = ((f64::from(rng.u8(..)) / 256.0).to_bits(), rng.u32(..));
                let due = Due { time, ball, version: 0, partner: 0, partner_version: 0 };
                calendar.push(due);
                heap.push(Reverse(due));
            }
            while let Some(Reverse(due)) = heap.pop() {
                assert_eq!(calendar.pop(), Some(due));
            }
            assert_eq!(calendar.pop(), None);
        }
    }
}
