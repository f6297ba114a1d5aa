//! The steps to come, worked out once for all guns, and only as far as a shot asks.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bevy_math::DVec2;
use carom_sim::Key;
use carom_sim::aim::{MOST_WORK, Recording, Surroundings};
use carom_sim::body::Ball;
use carom_sim::context::Foresight;
use carom_sim::drive::Driver;
use carom_sim::geometry::Bounds;
use carom_sim::pose::Hierarchy;
use carom_sim::simulation::Simulation;
use carom_sim::walls::WallSet;

use crate::sync::looks::{Company, Look};

/// To propose shots, walls are foreseen until their count times the steps is this, though for at least the
/// second count of steps and at most the third. They then stand.
const MOST_PLACINGS: [usize; 3] = [1 << 14, 64, 1024];
/// A shot of up to these seconds needs no trial if it is beyond the reach of every driven wall.
const REACH_TIME: f64 = 4.0;

pub(super) struct Ahead<'a> {
    pub look: Look<'a>,
    world: OnceLock<Simulation>,
    reaches: OnceLock<Option<Vec<Bounds>>>,
    sets: Mutex<Option<(Simulation, Vec<Arc<WallSet>>)>>,
    /// Those that meet other balls, and all.
    balls: [OnceLock<Vec<Ball>>; 2],
    pub recording: OnceLock<Recording>,
}

impl<'a> Ahead<'a> {
    pub fn new(look: Look<'a>) -> Self {
        let (world, reaches, sets, balls, recording) = Default::default();
        Self { look, world, reaches, sets, balls, recording }
    }

    pub fn driver_of(&self, key: Key) -> Driver {
        self.look.index.drivers.get(&key).cloned().unwrap_or_default()
    }

    /// The drives, with the balls that carry or stop walls.
    fn world(&self) -> &Simulation {
        let copy =
            || self.look.simulation((self.look.wall_movers(), None), |key| self.driver_of(key));
        self.world.get_or_init(copy)
    }

    /// The flights of all balls that can change each other's.
    pub fn recording(&self) -> &Recording {
        self.recording.get_or_init(|| {
            let least = if self.look.index.walls().have_breakables() {
                Company::Everybody
            } else {
                Company::Colliding
            };
            let company = self.look.wall_movers().max(least);
            Recording::new(self.look.simulation((company, None), |key| self.driver_of(key)))
        })
    }
}

impl Foresight for Ahead<'_> {
    fn moving_walls(&self, steps: u32) -> Arc<WallSet> {
        let mut known = self.sets.lock().unwrap_or_else(PoisonError::into_inner);
        let (world, sets) = known.get_or_insert_with(|| (self.world().clone(), Vec::new()));
        let last = (MOST_PLACINGS[0] / self.look.index.drivers.len().max(1))
            .clamp(MOST_PLACINGS[1], MOST_PLACINGS[2]);
        let step = last.min(steps as usize);
        while sets.len() <= step && world.event_count() <= MOST_WORK {
            world.step();
            let mut set = world.movers.set().clone();
            if sets.len() == last || world.event_count() > MOST_WORK {
                Arc::make_mut(&mut set).end_step();
            }
            sets.push(set);
        }
        sets[step.min(sets.len() - 1)].clone()
    }

    fn is_clear(&self, [from, to]: [DVec2; 2], radius: f64, seconds: f64) -> bool {
        let reaches = || self.reaches.get_or_init(|| self.world().movers.reaches(REACH_TIME));
        let misses = |reach: &Bounds| reach.grown(radius).clip(from, to - from, 1.0).is_none();
        seconds <= REACH_TIME && reaches().as_ref().is_some_and(|all| all.iter().all(misses))
    }
}

/// The surroundings of one shot.
pub(super) struct Around<'a> {
    pub ahead: &'a Ahead<'a>,
    /// Whether balls are taken to strike each other.
    pub balls_strike: bool,
}

impl Surroundings for Around<'_> {
    fn nodes(&self) -> &dyn Hierarchy {
        self.ahead.look.poses
    }

    fn balls(&self, ghosts: bool) -> &[Ball] {
        let Ahead { look, balls, .. } = self.ahead;
        balls[usize::from(ghosts)].get_or_init(|| {
            let (mut balls, settings) = (Vec::new(), look.clock.settings());
            let company = if ghosts { Company::Everybody } else { Company::Colliding };
            look.for_each(company, |view| balls.extend(view.read(look.poses, &settings)));
            balls
        })
    }

    fn recording(&self) -> Option<&Recording> {
        self.balls_strike.then(|| self.ahead.recording())
    }

    fn world(&self) -> Option<&Simulation> {
        self.ahead.look.index.is_driven.then(|| self.ahead.world())
    }
}
