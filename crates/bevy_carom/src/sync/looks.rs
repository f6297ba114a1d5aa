//! The copies of the world that previews and guns look ahead in, each with only the balls that can matter.

use bevy_ecs::prelude::*;
use carom_sim::Key;
use carom_sim::body::BallKind;
use carom_sim::drive::{Driver, Movers};
use carom_sim::simulation::Simulation;
use carom_sim::step::Balls;

use super::balls::{BallView, BallViewItem};
use super::walls::{Carriage, WallIndex};
use crate::common::pose::Poses;
use crate::common::settings::Clock;

/// Which balls a copy holds. Each holds those of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Company {
    Nobody,
    /// Those that carry a wall or an attractor, or are tied.
    Riders,
    /// Those that meet other balls.
    Colliding,
    Everybody,
}

#[derive(Clone, Copy)]
pub(crate) struct Look<'a> {
    pub index: &'a WallIndex,
    pub clock: &'a Clock<'a>,
    pub poses: &'a (dyn Poses + Sync),
    pub balls: Query<'a, 'a, BallView>,
    /// Of the walls that matter to it.
    pub carriage: &'a Carriage,
}

impl Look<'_> {
    /// The balls on which the places of the walls depend.
    pub fn wall_movers(&self) -> Company {
        let collides = |rider: &Entity| {
            self.balls.get(*rider).is_ok_and(|view| view.ball.kind != BallKind::Ghost)
        };
        match &self.carriage.riders {
            _ if self.index.balls_move_walls => Company::Everybody,
            riders if riders.iter().any(collides) => Company::Colliding,
            riders if !riders.is_empty() => Company::Riders,
            _ => Company::Nobody,
        }
    }

    /// Visits each once. It costs nothing for the balls that a small company leaves out.
    pub fn for_each(&self, company: Company, mut visit: impl FnMut(BallViewItem)) {
        let riders = &self.carriage.riders;
        match company {
            Company::Nobody => {}
            Company::Riders => self.balls.iter_many(riders).for_each(visit),
            _ => self.balls.iter().for_each(|view| {
                let collides = view.ball.kind != BallKind::Ghost;
                if company == Company::Everybody
                    || collides
                    || riders.binary_search(&view.entity).is_ok()
                {
                    visit(view);
                }
            }),
        }
    }

    /// It holds a company, and one `more`. It reads the components, as the next step will: the game may
    /// have edited them since the last. What that would leave out as bad input is left out.
    pub fn simulation(
        &self,
        (company, mut more): (Company, Option<Entity>),
        driver_of: impl Fn(Key) -> Driver,
    ) -> Simulation {
        let (mut balls, settings) = (Balls::default(), self.clock.settings());
        let mut add = |view: BallViewItem| {
            if let Ok(ball) = view.read(self.poses, &settings) {
                balls.insert(ball);
            }
        };
        self.for_each(company, |view| {
            more.take_if(|more| *more == view.entity);
            add(view);
        });
        self.balls.iter_many(more).for_each(add);
        let walls =
            (self.index.share_fixed(), Movers::new(self.index.walls(), self.poses, driver_of));
        Simulation::new(
            balls,
            walls,
            (self.clock.next_start(), self.clock.next_step()),
            settings.budget,
        )
    }
}
