//! The moving walls of the steps to come, worked out only as far as a shot asks.

use std::sync::{Arc, Mutex, PoisonError};

use carom_sim::context::Foresight;
use carom_sim::drive::Movers;
use carom_sim::step::Balls;
use carom_sim::walls::WallSet;

use crate::common::pose::Poses;
use crate::sync::walls::WallIndex;

/// Walls are foreseen until their count times the steps is this, though for at least the second count
/// of steps and at most the third. They then stand.
const MOST_PLACINGS: [usize; 3] = [1 << 14, 64, 1024];

pub(super) struct Ahead<'a> {
    pub index: &'a WallIndex,
    pub poses: &'a (dyn Poses + Sync),
    pub dt: f64,
    pub known: Mutex<Option<(Movers, Vec<Arc<WallSet>>)>>,
}

impl Foresight for Ahead<'_> {
    fn moving_walls(&self, steps: u32) -> Arc<WallSet> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (movers, sets) = known.get_or_insert_with(|| {
            let driver_of = |key| self.index.drivers.get(&key).cloned().unwrap_or_default();
            (Movers::new(self.index.walls(), self.poses, driver_of), Vec::new())
        });
        let last = (MOST_PLACINGS[0] / self.index.drivers.len().max(1))
            .clamp(MOST_PLACINGS[1], MOST_PLACINGS[2]);
        let step = last.min(steps as usize);
        while sets.len() <= step {
            movers.advance(self.index.walls().fixed, &Balls::default(), self.dt);
            let mut set = movers.set().clone();
            if sets.len() == last {
                Arc::make_mut(&mut set).end_step();
            }
            sets.push(set);
        }
        sets[step].clone()
    }
}
