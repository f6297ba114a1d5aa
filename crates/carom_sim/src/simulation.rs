//! A whole world that can be stepped on its own. A snapshot is a `Simulation`, and so is each clone of a snapshot.

use core::time::Duration;
use std::sync::Arc;

use crate::Key;
use crate::body::Ball;
use crate::context::StepContext;
use crate::drive::Movers;
use crate::step::{BallId, Balls};
use crate::walls::{WallSet, Walls};

/// The work limit of a look-ahead: the number of single-ball steps plus the number of events.
pub const MOST_WORK: usize = 1 << 17;
/// With more balls than this, assume that every moving wall has a ball near it.
const MOST_WATCHED: usize = 32;

#[derive(Clone)]
pub struct Simulation {
    pub balls: Balls,
    pub movers: Movers,
    /// The static walls, which clones share. Damage to them is stored in `movers.damage`.
    fixed: Arc<WallSet>,
    budget: u32,
    /// The time at the start of the next step, and the length of a step in seconds.
    start: Duration,
    dt: f64,
    event_count: usize,
    /// While far walls are left out: the balls as they were after the last step, in case a step must be redone.
    before: Option<Vec<(BallId, Ball)>>,
}

impl Simulation {
    pub fn new(
        balls: Balls,
        (fixed, mut movers): (Arc<WallSet>, Movers),
        (start, dt): (Duration, f64),
        budget: u32,
    ) -> Self {
        movers.mount_on(&balls);
        Self { balls, movers, fixed, budget, start, dt, event_count: 0, before: None }
    }

    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// Whether this world contains a ball. This is a linear search.
    pub fn holds(&self, ball: Key) -> bool {
        self.id_of(ball).is_some()
    }

    pub(crate) fn id_of(&self, ball: Key) -> Option<BallId> {
        self.balls.iter().find(|(_, it)| it.key() == ball).map(|(id, _)| id)
    }

    /// The number of events in all its steps so far. In a very busy world, events dominate the cost.
    pub fn event_count(&self) -> usize {
        self.event_count
    }

    /// Whether a look-ahead of this many steps is within [`MOST_WORK`], counting the events so far.
    pub fn can_foresee(&self, steps: u32) -> bool {
        steps as usize * self.balls.len().max(1) + self.event_count <= MOST_WORK
    }

    /// For the next `seconds`, stops moving each kinematic wall while no ball is near it. No ball's path changes. This
    /// turns on tracing for every ball, and the walls must not be queried afterwards.
    pub fn leave_out_far_walls(&mut self, seconds: f64) {
        let hides = self.balls.len() <= MOST_WATCHED
            && !self.balls.has_pushes()
            && self.movers.hide_until_near(&self.fixed, &self.balls, seconds);
        self.before = hides.then(Vec::new);
        let ids: Vec<BallId> = self.balls.iter().take_while(|_| hides).map(|(id, _)| id).collect();
        ids.into_iter().for_each(|id| self.balls.set_traced(id, true));
    }

    /// Advances the drives and then the balls by one step. Returns whether anything happened.
    pub fn step(&mut self) -> bool {
        let Self { balls, movers, fixed, budget, start, dt, event_count, before } = self;
        let walls_are_still = movers.advance(fixed, balls, *dt);
        if let Some(before) = before {
            before.clear();
            before.extend(balls.iter().map(|(id, ball)| (id, ball.to_ball())));
        }
        loop {
            let context = StepContext::new(Walls { fixed, moving: movers.set() }, *dt, *budget);
            balls.step(&StepContext { damage: Some(&movers.damage), start: *start, ..context });
            let Some(before) = before else { break };
            if !movers.wake_near(fixed, balls, *dt) {
                movers.hide_far(balls, *dt);
                break;
            }
            before.iter().for_each(|(id, ball)| balls.replace(*id, ball.clone()));
        }
        *start = start.saturating_add(Duration::try_from_secs_f64(*dt).unwrap_or_default());
        #[cfg(not(dim3))]
        let walls_are_still = !movers.follow_joints(balls, *dt) && walls_are_still;
        *event_count += balls.journal().events.len();
        balls.journal().add_damage_to(&mut movers.damage);
        if !balls.journal().damage.is_empty() {
            // A wall may have broken, which in the game is a change to the walls.
            balls.invalidate();
        }
        !walls_are_still || !balls.journal().events.is_empty() || balls.has_changed()
    }
}
