//! The step. The game, snapshots and the trials of shots all take it here.

mod cache;
mod collect;
mod list;
mod look_ahead;
mod route;
mod store;
mod workers;

pub use cache::Cache;
pub use list::ListedBall;
pub use store::{Batch, FreeFlight, Store, StoredBall, Visitor};

use self::cache::{Route, Version};
use self::collect::Collector;
use self::route::Router;
use self::workers::{Pass, Workers};
use crate::Key;
use crate::context::StepContext;
use crate::event;
use crate::journal::Journal;
use crate::schedule::{Roster, Scheduler};
use crate::walls::WallEdits;

/// If less than one in this many balls is scheduled and awake, they are looked up one by one.
const RARE: usize = 4;

/// Steps the balls of one [`Store`]. Between steps it holds only caches, and room to work in.
#[derive(Debug, Default)]
pub struct Simulation {
    version: Version,
    workers: Workers,
    roster: Roster,
    scheduler: Scheduler,
    edits: WallEdits,
    was_quiet: bool,
}

/// A fork, for a copy of the store. It costs nothing, since it leaves the caches behind.
impl Clone for Simulation {
    fn clone(&self) -> Self {
        Self { version: self.version.skipped(), ..Self::default() }
    }
}

impl Simulation {
    /// Voids every cache. Call it when the fixed walls, gravity, the budget or the length of a step
    /// change, or when edits to balls may have gone unseen.
    pub fn invalidate(&mut self) {
        self.version = self.version.skipped();
    }

    /// Voids only the caches that some changes to the fixed walls bear on, and empties `edits`.
    pub fn take_edits(&mut self, edits: &mut WallEdits) {
        // Edits that are still here have waited through a pause.
        if edits.is_everywhere || self.edits.areas().next().is_some() {
            self.invalidate();
        }
        core::mem::swap(&mut self.edits, edits);
        edits.clear();
    }

    /// Moves every ball on by one step.
    pub fn step(&mut self, context: &StepContext, store: &mut impl Store) {
        self.version = self.version.next();
        self.journal_mut().clear();
        self.workers.run(store, &Router { context, version: self.version, edits: &self.edits });
        self.edits.areas().for_each(|&area| self.roster.disturb(area));
        self.edits.clear();
        let main = &mut self.workers.main;
        let is_empty = main.joining.is_empty() && self.roster.bodies.is_empty();
        self.was_quiet = !core::mem::take(&mut main.has_stirred) && is_empty;
        if !is_empty {
            self.enrol(store);
            self.run_roster(context, store);
        }
        event::sort(&mut self.journal_mut().events);
    }

    /// The last step's events, in order, and its damage.
    pub fn journal(&self) -> &Journal {
        &self.workers.main.stepper.journal
    }

    pub fn journal_mut(&mut self) -> &mut Journal {
        &mut self.workers.main.stepper.journal
    }

    /// Whether the last step had no wall and no other ball to reckon with, and so cost little.
    pub(crate) fn was_quiet(&self) -> bool {
        self.was_quiet
    }

    /// Brings the roster up to date.
    fn enrol(&mut self, store: &mut impl Store) {
        let (main, roster) = (&mut self.workers.main, &mut self.roster);
        let mut read = |key: Key| {
            let mut stored = store.get(key)?;
            stored.read().or_else(|| {
                stored.cache().route = Route::Unknown;
                None
            })
        };
        main.joining.sort_unstable();
        let mut next = 0;
        main.joining.retain(|&(order, key)| {
            let Some(slot) = roster.slot_of(order, key, next) else { return true };
            if let Some(ball) = read(key) {
                roster.replace(slot, ball);
                main.staying.push(slot);
            }
            next = slot + 1;
            false
        });
        roster.keep(&main.staying);
        main.staying.clear();
        roster.join(main.joining.len(), main.joining.drain(..).filter_map(|(_, key)| read(key)));
    }

    fn run_roster(&mut self, context: &StepContext, store: &mut impl Store) {
        let has_shifted = self.roster.ready(context);
        if self.roster.is_asleep() && !has_shifted {
            return;
        }
        let stepper = &mut self.workers.main.stepper;
        self.scheduler.step(context, stepper, &mut self.roster);
        let mut legs = core::mem::take(&mut stepper.journal.legs);
        let collector = Collector { roster: &self.roster, legs: &legs };
        // A shift changes the slots of sleepers too.
        let (all, awake) = if has_shifted {
            (0..self.roster.bodies.len() as u32, &[][..])
        } else {
            (0..0, self.roster.awake())
        };
        if RARE * (all.len() + awake.len()) >= store.count() {
            self.workers.run(store, &collector);
        } else {
            for slot in all.chain(awake.iter().copied()) {
                if let Some(mut ball) = store.get(self.roster.bodies[slot as usize].key) {
                    collector.quick(&mut ball, &mut self.workers.main);
                }
            }
        }
        legs.clear();
        self.journal_mut().legs = legs;
        self.roster.offer_sleep(context, &mut self.workers.main.drowsy);
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::Vec2;

    use super::*;
    use crate::shape::WallShape;
    use crate::testing::{Dice, Room, ball};

    /// Impacts of equal elastic balls of radius 1, by testing every pair after every impact.
    fn by_brute_force(
        mut balls: Vec<[bevy_math::DVec2; 2]>,
        mut left: f64,
    ) -> Vec<[bevy_math::DVec2; 2]> {
        loop {
            let mut first = (left, 0, 0);
            for (a, b) in (0..balls.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let (offset, velocity) = (balls[a][0] - balls[b][0], balls[a][1] - balls[b][1]);
                let (half, rate) = (offset.dot(velocity), velocity.length_squared());
                let time =
                    (-half - (half * half - rate * (offset.length_squared() - 4.0)).sqrt()) / rate;
                if half < 0.0 && time < first.0 {
                    first = (time, a, b);
                }
            }
            let (time, a, b) = first;
            balls.iter_mut().for_each(|[position, velocity]| *position += *velocity * time);
            if a == b {
                return balls;
            }
            let normal = (balls[a][0] - balls[b][0]).normalize();
            let exchange = normal * (balls[a][1] - balls[b][1]).dot(normal);
            (balls[a][1], balls[b][1], left) =
                (balls[a][1] - exchange, balls[b][1] + exchange, left - time);
        }
    }

    #[test]
    fn scheduler_takes_the_impacts_that_a_search_of_all_pairs_does() {
        let (mut dice, room, mut impacts) = (Dice::new(1), Room::default(), 0);
        for dt in [0.02, 0.1, 0.3] {
            let start: Vec<_> = (0..100_u8)
                .map(|rank| {
                    [
                        Vec2::new((rank % 10).into(), (rank / 10).into()) * 3.0,
                        dice.point(25.0).as_vec2(),
                    ]
                })
                .collect();
            let mut balls: Vec<_> = (0..)
                .zip(&start)
                .map(|(key, it)| ListedBall::new(ball(key, it[0], it[1])))
                .collect();
            let mut simulation = Simulation::default();
            simulation.step(&room.context(dt), &mut balls.as_mut_slice());
            impacts += simulation.journal().events.len();
            let wanted =
                by_brute_force(start.iter().map(|it| it.map(|it| it.as_dvec2())).collect(), dt);
            for (found, wanted) in balls.iter().zip(wanted) {
                assert!(found.get().state.position.as_dvec2().distance(wanted[0]) < 1e-4);
            }
        }
        assert!(impacts > 100);
    }

    #[test]
    fn fork_goes_on_as_its_original_does() {
        let room = Room::default().with(WallShape::Circle(30.0), 0.9, 0.1);
        let (context, mut dice) = (room.context(1.0 / 64.0), Dice::new(2));
        let mut balls: Vec<_> = (0..12_u8)
            .map(|rank| {
                let mut ball = ball(
                    rank.into(),
                    Vec2::X * (3.0 * f32::from(rank) - 16.0),
                    dice.point(40.0).as_vec2(),
                );
                if rank % 2 == 0 {
                    ball.properties.kind = crate::body::BallKind::Ghost;
                }
                ListedBall::new(ball)
            })
            .collect();
        let mut simulation = Simulation::default();
        for _ in 0..200 {
            let (mut fork, mut copies) = (simulation.clone(), balls.clone());
            fork.step(&context, &mut copies.as_mut_slice());
            simulation.step(&context, &mut balls.as_mut_slice());
            assert!(copies.iter().map(ListedBall::get).eq(balls.iter().map(ListedBall::get)));
        }
    }
}
