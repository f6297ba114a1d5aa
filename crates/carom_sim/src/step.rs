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
use self::route::{Router, is_beyond_movers};
use self::workers::{Pass, Workers};
use crate::context::StepContext;
use crate::event;
use crate::journal::Journal;
use crate::schedule::{Roster, Scheduler};

/// A roster of less than one in this many balls is looked up ball by ball.
const RARE: usize = 4;

/// Steps the balls of one [`Store`]. Between steps it holds only caches, and room to work in.
#[derive(Debug, Default)]
pub struct Simulation {
    version: Version,
    workers: Workers,
    roster: Roster,
    scheduler: Scheduler,
    /// The roster's last step changed nothing. It sleeps only as a whole.
    is_asleep: bool,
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

    /// Moves every ball on by one step.
    pub fn step(&mut self, context: &StepContext, store: &mut impl Store) {
        self.version = self.version.next();
        self.journal_mut().clear();
        self.workers.run(store, &Router { context, version: self.version });
        let main = &mut self.workers.main;
        let is_empty = main.joining.is_empty() && self.roster.bodies.is_empty();
        self.was_quiet = !core::mem::take(&mut main.has_stirred) && is_empty;
        if !is_empty && self.enrol(context, store) {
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

    /// Brings the roster up to date. Returns whether it has a step to take.
    fn enrol(&mut self, context: &StepContext, store: &mut impl Store) -> bool {
        let main = &mut self.workers.main;
        let is_same = main.joining.is_empty() && main.staying.len() == self.roster.bodies.len();
        self.roster.keep(&main.staying);
        main.staying.clear();
        main.joining.sort_unstable();
        let count = main.joining.len();
        let balls = main.joining.drain(..).filter_map(|(_, key)| {
            let mut stored = store.get(key)?;
            stored.read().or_else(|| {
                stored.cache().route = Route::Unknown;
                None
            })
        });
        self.roster.join(count, balls);
        let sleeps_on = is_same && self.is_asleep && self.is_undisturbed(context);
        !(sleeps_on || self.roster.bodies.is_empty())
    }

    fn run_roster(&mut self, context: &StepContext, store: &mut impl Store) {
        let stepper = &mut self.workers.main.stepper;
        let events = stepper.journal.events.len();
        self.scheduler.step(context, stepper, &mut self.roster.bodies);
        let had_events = stepper.journal.events.len() > events;
        let mut legs = core::mem::take(&mut stepper.journal.legs);
        // Stable, to keep each ball's legs in time order.
        legs.sort_by_key(|leg| leg.ball);
        let collector = Collector { roster: &self.roster, legs: &legs };
        if RARE * self.roster.bodies.len() >= store.count() {
            self.workers.run(store, &collector);
        } else {
            for body in &self.roster.bodies {
                if let Some(mut ball) = store.get(body.key) {
                    collector.quick(&mut ball, &mut self.workers.main);
                }
            }
        }
        legs.clear();
        self.journal_mut().legs = legs;
        let has_stirred = core::mem::take(&mut self.workers.main.has_stirred);
        self.is_asleep = !had_events && !has_stirred && self.is_undisturbed(context);
    }

    fn is_undisturbed(&self, context: &StepContext) -> bool {
        let mut bodies = self.roster.bodies.iter();
        context.walls.moving.is_empty()
            || bodies
                .all(|body| is_beyond_movers(context, body.state.position, body.properties.radius))
    }
}
