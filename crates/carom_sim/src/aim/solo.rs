//! One ball flown step after step, as the game would fly it.

use core::slice;

use crate::body::{Ball, BallKind};
use crate::context::{Damage, StepContext};
use crate::event::{Event, Leg};
use crate::step::{ListedBall, Simulation};

pub(super) struct Solo {
    ball: ListedBall,
    simulation: Simulation,
    damage: Damage,
    /// The steps from now until its next one.
    steps: u32,
}

impl Solo {
    pub fn new(mut ball: Ball, steps: u32) -> Self {
        // With no other ball to meet, every kind flies as a ghost does, which costs least.
        (ball.properties.kind, ball.properties.reports_touches) = (BallKind::Ghost, false);
        Self {
            ball: ListedBall::new(ball),
            simulation: Simulation::default(),
            damage: Damage::default(),
            steps,
        }
    }

    pub fn ball(&self) -> &Ball {
        self.ball.get()
    }

    /// `context`, less the walls that this ball has broken.
    pub fn context<'a>(&'a self, context: &StepContext<'a>) -> StepContext<'a> {
        StepContext { damage: Some(&self.damage), ..*context }
    }

    /// Whether the steps from now on record their legs.
    pub fn set_traced(&mut self, traced: bool) {
        self.ball.set_traced(traced);
    }

    #[inline]
    pub fn step(&mut self, context: &StepContext) {
        let context = StepContext { damage: Some(&self.damage), ..*context };
        context.after(self.steps, |context| {
            self.simulation.step(context, &mut slice::from_mut(&mut self.ball))
        });
        self.steps = self.steps.saturating_add(1);
        self.simulation.journal().add_damage_to(&mut self.damage);
    }

    /// Whether the last step came near no wall.
    pub fn was_quiet(&self) -> bool {
        self.simulation.was_quiet()
    }

    pub fn events(&self) -> &[Event] {
        &self.simulation.journal().events
    }

    pub fn legs(&self) -> &[Leg] {
        self.ball.legs()
    }
}
