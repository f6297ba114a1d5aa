//! Predicts how the walls move in future steps.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use carom_sim::Key;
use carom_sim::context::Foresight;
use carom_sim::drive::Driver;
use carom_sim::geometry::Bounds;
use carom_sim::simulation::{MOST_WORK, Simulation};
use carom_sim::walls::WallSet;

use crate::dimension::Vector;
use crate::sync::looks::{Company, Look};

/// Limits the prediction of walls, which all guns share: the budget of driven entities × steps, then the minimum and
/// the maximum number of steps. After that, the walls are assumed to stand still.
const MOST_PLACINGS: [usize; 3] = [1 << 14, 64, 1024];
/// A shot of up to this many seconds needs no trial if it is beyond the reach of every driven wall.
const REACH_TIME: f64 = 4.0;

pub(super) struct Future<'a> {
    pub look: Look<'a>,
    world: OnceLock<Simulation>,
    reaches: OnceLock<Option<Vec<Bounds>>>,
    sets: Mutex<Option<(Simulation, Vec<Arc<WallSet>>)>>,
}

impl<'a> Future<'a> {
    pub fn new(look: Look<'a>) -> Self {
        let (world, reaches, sets) = Default::default();
        Self { look, world, reaches, sets }
    }

    pub fn driver_of(&self, key: Key) -> Driver {
        self.look.index.drivers.get(&key).cloned().unwrap_or_default()
    }

    /// A simulation of the drives, with the balls that carry or stop walls, and at least the balls of `least`.
    pub fn simulation(&self, least: Company) -> Simulation {
        self.look.simulation((self.look.wall_movers().max(least), None), |key| self.driver_of(key))
    }

    /// A simulation of the drives with no extra balls. `None` if all the walls that matter stand still.
    pub fn world(&self) -> Option<&Simulation> {
        self.look.carriage.is_driven.then(|| self.start())
    }

    pub fn foresight(&self) -> Option<&dyn Foresight> {
        self.look.carriage.is_driven.then_some(self)
    }

    fn start(&self) -> &Simulation {
        self.world.get_or_init(|| self.simulation(Company::Nobody))
    }

    fn last_step(&self) -> usize {
        (MOST_PLACINGS[0] / self.look.index.drivers.len().max(1))
            .clamp(MOST_PLACINGS[1], MOST_PLACINGS[2])
    }

    /// Passes the walls of each future step to `read`, after predicting up to `steps` steps if the limits allow.
    fn read<T>(&self, steps: u32, read: impl FnOnce(&[Arc<WallSet>]) -> T) -> T {
        let mut known = self.sets.lock().unwrap_or_else(PoisonError::into_inner);
        let (world, sets) = known.get_or_insert_with(|| (self.start().clone(), Vec::new()));
        let last = self.last_step();
        while sets.len() <= last.min(steps as usize) && world.event_count() <= MOST_WORK {
            world.step();
            let mut set = world.movers.set().clone();
            if sets.len() == last || world.event_count() > MOST_WORK {
                Arc::make_mut(&mut set).end_step();
            }
            sets.push(set);
        }
        read(sets)
    }
}

impl Foresight for Future<'_> {
    fn moving_walls(&self, steps: u32) -> Arc<WallSet> {
        self.read(steps, |sets| sets[(steps as usize).min(sets.len() - 1)].clone())
    }

    fn holds_for(&self, steps: u32) -> bool {
        !self.look.index.balls_move_walls
            && (steps as usize) <= self.last_step()
            && self.read(steps, |sets| sets.len() > steps as usize)
    }

    fn is_clear(&self, [from, to]: [Vector; 2], radius: f64, seconds: f64) -> bool {
        let reaches = || self.reaches.get_or_init(|| self.start().movers.reaches(REACH_TIME));
        let misses = |reach: &Bounds| reach.grown(radius).clip(from, to - from, 1.0).is_none();
        seconds <= REACH_TIME && reaches().as_ref().is_some_and(|all| all.iter().all(misses))
    }
}
