//! A whole world, which goes on by itself. A snapshot is one, and so is each clone of that.

use core::time::Duration;
use std::sync::Arc;

use crate::Key;
use crate::body::Ball;
use crate::context::StepContext;
use crate::drive::Movers;
use crate::step::{BallId, Balls};
use crate::walls::{WallSet, Walls};

/// A world is followed until the steps of its balls, and its events, add up to this.
pub const MOST_WORK: usize = 1 << 17;
/// With more balls than this, some are near every moving wall.
const MOST_WATCHED: usize = 32;

#[derive(Clone)]
pub struct Simulation {
    pub balls: Balls,
    pub movers: Movers,
    /// Clones share it. What balls do to these walls is in the movers' damage.
    fixed: Arc<WallSet>,
    budget: u32,
    /// The clock at the start of the next step, and the seconds of a step.
    start: Duration,
    dt: f64,
    event_count: usize,
    /// While far walls are left out, the balls as the last step left them.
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

    /// It looks at every ball.
    pub fn holds(&self, ball: Key) -> bool {
        self.id_of(ball).is_some()
    }

    pub(crate) fn id_of(&self, ball: Key) -> Option<BallId> {
        self.balls.iter().find(|(_, it)| it.key() == ball).map(|(id, _)| id)
    }

    /// How many events its steps have had, which is what a wild world's steps cost.
    pub fn event_count(&self) -> usize {
        self.event_count
    }

    /// Whether a look ahead of this many steps is within [`MOST_WORK`], by its events so far.
    pub fn can_foresee(&self, steps: u32) -> bool {
        steps as usize * self.balls.len().max(1) + self.event_count <= MOST_WORK
    }

    /// For the next `seconds`, lets a driven wall stand while no ball is near it, which changes no
    /// flight. That traces every ball, and nothing may be asked of the walls afterwards.
    pub fn leave_out_far_walls(&mut self, seconds: f64) {
        let hides = self.balls.len() <= MOST_WATCHED
            && !self.balls.has_pushes()
            && self.movers.hide_until_near(&self.fixed, &self.balls, seconds);
        self.before = hides.then(Vec::new);
        let ids: Vec<BallId> = self.balls.iter().take_while(|_| hides).map(|(id, _)| id).collect();
        ids.into_iter().for_each(|id| self.balls.set_traced(id, true));
    }

    /// Moves the drives and then the balls on by a step. Returns whether anything happened.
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
