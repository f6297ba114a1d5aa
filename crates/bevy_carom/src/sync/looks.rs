//! The copies of the world in which previews and guns predict. Each copy has only the balls that can matter to it.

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

/// Which balls a copy holds. Each variant includes the balls of the variant before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Company {
    Nobody,
    /// The balls that carry a wall or an attractor, or are tied.
    Riders,
    /// The balls that collide with other balls.
    Colliding,
    Everybody,
}

#[derive(Clone, Copy)]
pub(crate) struct Look<'a> {
    pub index: &'a WallIndex,
    pub clock: &'a Clock<'a>,
    pub poses: &'a (dyn Poses + Sync),
    pub balls: Query<'a, 'a, BallView>,
    /// What moves the walls that matter to this prediction.
    pub carriage: &'a Carriage,
}

impl Look<'_> {
    /// The balls that can affect where the walls are.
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

    /// Visits each ball of `company` once. With `Nobody` or `Riders`, the other balls cost nothing.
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

    /// A simulation with the balls of `company`, and the ball `more`. It reads the components as the next step will,
    /// since the game may have edited them after the last step. Like the step, it leaves out balls with bad input.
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
