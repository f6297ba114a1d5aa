//! The steps to come, worked out once for all guns, and only as far as a shot asks.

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
    /// That of the walls which change a ball's way, and that with the sensors and hitboxes too.
    pub acting: Future<'a>,
    sensing: Future<'a>,
    /// Those that meet other balls, and all.
    balls: [OnceLock<Vec<Ball>>; 2],
    pub recording: OnceLock<Recording>,
}

impl<'a> Ahead<'a> {
    pub fn new(look: Look<'a>) -> Self {
        let (balls, recording) = Default::default();
        let sensing = Future::new(Look { carriage: &look.index.sensing, ..look });
        Self { acting: Future::new(look), sensing, balls, recording }
    }

    /// The flights of all balls that can change each other's.
    pub fn recording(&self) -> &Recording {
        self.recording.get_or_init(|| {
            let can_break = self.acting.look.index.walls().have_breakables();
            let least = if can_break { Company::Everybody } else { Company::Colliding };
            Recording::new(self.acting.simulation(least))
        })
    }

    /// The least world in which a driven thing moves as it truly will.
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
    /// Whether balls are taken to strike each other.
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
