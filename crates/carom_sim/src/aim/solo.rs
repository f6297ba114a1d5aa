//! One ball flown step after step, as the game would fly it.

use smallvec::{SmallVec, smallvec};

use crate::body::{Ball, BallKind};
use crate::context::{Damage, StepContext};
use crate::dimension::{Vector, Vector32};
use crate::event::{Event, Leg};
use crate::geometry::Parabola;
use crate::simulation::Simulation;
use crate::step::{BallId, BallRef, Balls};

#[expect(
    clippy::large_enum_variant,
    reason = "most of each is its balls, and a trial has only one"
)]
enum World {
    /// The ball flies among the walls that a context predicts. `Damage` holds the hits that those walls have taken.
    Shared(Balls, Damage),
    /// The ball flies in a simulation with the drives, and with the balls that carry or stop walls.
    Moving(Simulation),
}

pub(super) struct Solo {
    world: World,
    id: BallId,
    /// The number of steps from now until the ball's next step.
    steps: u32,
    has_changed: bool,
}

impl Solo {
    /// A ball that flies among the walls of each step's context. It starts after `steps` steps.
    pub fn new(ball: Ball, steps: u32) -> Self {
        let mut balls = Balls::default();
        let id = balls.insert(alone(ball));
        Self { id, world: World::Shared(balls, Damage::default()), steps, has_changed: true }
    }

    /// A ball that flies in a running `world`, for at most `seconds` from now. It replaces the world's own copy of the
    /// ball, if there is one. `None` if `steps`, the wait before its first step, is too long to predict.
    pub fn in_world(mut world: Simulation, ball: Ball, steps: u32, seconds: f64) -> Option<Self> {
        if ball.push == Vector32::ZERO {
            world.leave_out_far_walls(seconds);
        }
        for _ in 0..steps {
            world.can_foresee(steps).then(|| world.step())?;
        }
        let ball = Ball { traced: true, ..alone(ball) };
        let id = match world.id_of(ball.key) {
            Some(id) => {
                world.balls.replace(id, Ball { push: Vector32::ZERO, ..ball });
                id
            }
            None => world.balls.insert(ball),
        };
        Some(Self { id, world: World::Moving(world), steps, has_changed: true })
    }

    #[inline]
    fn balls(&self) -> &Balls {
        match &self.world {
            World::Shared(balls, _) | World::Moving(Simulation { balls, .. }) => balls,
        }
    }

    pub fn ball(&self) -> BallRef<'_> {
        self.balls().at(self.id)
    }

    /// `context`, without the walls that this ball has broken. `None` if the walls move.
    pub fn context<'a>(&'a self, context: &StepContext<'a>) -> Option<StepContext<'a>> {
        let World::Shared(_, damage) = &self.world else { return None };
        Some(StepContext { damage: Some(damage), ..*context })
    }

    /// Whether the steps from now on must record their legs.
    pub fn set_traced(&mut self, traced: bool) {
        if let World::Shared(balls, _) = &mut self.world {
            balls.set_traced(self.id, traced);
        }
    }

    /// Takes one step. Returns false if the world has too many balls to be predicted any further.
    #[inline]
    pub fn step(&mut self, context: &StepContext) -> bool {
        self.has_changed = match &mut self.world {
            World::Shared(balls, damage) => {
                context.after(self.steps, |context| {
                    balls.step(&StepContext { damage: Some(damage), ..*context });
                });
                balls.journal().add_damage_to(damage);
                balls.has_changed()
            }
            World::Moving(world) if !world.can_foresee(self.steps) => return false,
            World::Moving(world) => world.step(),
        };
        self.steps = self.steps.saturating_add(1);
        true
    }

    /// The number of events in the last step, for all the balls of the world.
    pub fn event_count(&self) -> usize {
        self.balls().journal().events.len()
    }

    /// Whether the last step came near no wall.
    pub fn was_quiet(&self) -> bool {
        self.balls().was_quiet()
    }

    /// Whether anything happened in its world, in the last step.
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    pub fn has_met_breakable(&self) -> bool {
        self.balls().has_met_breakable()
    }

    /// Its own events in the last step.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        let key = self.ball().key();
        self.balls().journal().events.iter().filter(move |event| event.ball == key)
    }

    /// The ball's legs in the last step, if that step was traced.
    pub fn legs(&self) -> SmallVec<[Leg; 2]> {
        legs_of(self.balls(), self.id)
    }
}

/// With no other ball to meet, every kind flies as a ghost does, which costs least.
fn alone(mut ball: Ball) -> Ball {
    (ball.properties.kind, ball.properties.reports_touches) = (BallKind::Ghost, false);
    ball
}

/// The legs of a traced ball, from the start of the last step. Time spent asleep becomes a leg that stands still.
pub(super) fn legs_of(balls: &Balls, id: BallId) -> SmallVec<[Leg; 2]> {
    let (ball, legs) = (balls.at(id), balls.legs(id));
    let still = |place: Vector| Leg::free(ball.key(), Parabola::straight(place, Vector::ZERO));
    match legs.first() {
        None => smallvec![still(ball.exact_position())],
        Some(first) if first.start > 0.0 => {
            [still(first.path.position)].into_iter().chain(legs.iter().copied()).collect()
        }
        _ => legs.into(),
    }
}
