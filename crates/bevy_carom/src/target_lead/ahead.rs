//! Predicts the future steps once for all guns, and only as far ahead as a shot needs.

use std::sync::{Arc, OnceLock};

use carom_sim::Key;
use carom_sim::aim::{Recording, Surroundings};
use carom_sim::body::Ball;
use carom_sim::context::Foresight;
use carom_sim::drive::Movers;
use carom_sim::pose::{Hierarchy, lineage};
use carom_sim::simulation::Simulation;
use carom_sim::step::Balls;

use super::future::Future;
use crate::sync::looks::{Company, Look};

pub(super) struct Ahead<'a> {
    /// `acting` predicts the walls that change a ball's path. `sensing` includes the sensors and hitboxes too.
    pub acting: Future<'a>,
    sensing: Future<'a>,
    /// The balls that collide with other balls, and all balls.
    balls: [OnceLock<Vec<Ball>>; 2],
    pub recording: OnceLock<Recording>,
}

impl<'a> Ahead<'a> {
    pub fn new(look: Look<'a>) -> Self {
        let (balls, recording) = Default::default();
        let sensing = Future::new(Look { carriage: &look.index.sensing, ..look });
        Self { acting: Future::new(look), sensing, balls, recording }
    }

    /// The predicted flights of all the balls that can affect each other.
    pub fn recording(&self) -> &Recording {
        self.recording.get_or_init(|| {
            let can_break = self.acting.look.index.walls().have_breakables();
            let least = if can_break { Company::Everybody } else { Company::Colliding };
            Recording::new(self.acting.simulation(least))
        })
    }

    /// The smallest simulation that predicts the motion of this driven entity exactly.
    pub fn carrying(&self, key: Key) -> Simulation {
        let Look { poses, clock, .. } = self.acting.look;
        let driver_of = |key: Key| self.acting.driver_of(key);
        let mut world = if lineage(poses, key).any(|it| driver_of(it.0).heeds_balls()) {
            self.acting.simulation(Company::Everybody)
        } else {
            let (walls, times) =
                ((Arc::default(), Movers::default()), (clock.next_start(), clock.next_step()));
            Simulation::new(Balls::default(), walls, times, clock.settings().budget)
        };
        world.movers = core::mem::take(&mut world.movers).with(key, poses, driver_of);
        world
    }
}

/// The surroundings of one shot.
pub(super) struct Around<'a> {
    pub ahead: &'a Ahead<'a>,
    /// Whether collisions between balls are predicted.
    pub balls_strike: bool,
}

impl Surroundings for Around<'_> {
    fn nodes(&self) -> &dyn Hierarchy {
        self.ahead.acting.look.poses
    }

    fn balls(&self, ghosts: bool) -> &[Ball] {
        let Ahead { acting: Future { look, .. }, balls, .. } = self.ahead;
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
        self.ahead.acting.world()
    }

    fn with_sensors(&self) -> Option<(&Simulation, &dyn Foresight)> {
        self.ahead.sensing.world().zip(self.ahead.sensing.foresight())
    }
}
