//! One ball flown step after step, as the game would fly it.

use bevy_math::DVec2;
use smallvec::{SmallVec, smallvec};

use crate::body::{Ball, BallKind};
use crate::context::{Damage, StepContext};
use crate::event::{Event, Leg};
use crate::geometry::Parabola;
use crate::step::{BallId, BallRef, Balls, Outcome};

pub(super) struct Solo {
    balls: Balls,
    id: BallId,
    damage: Damage,
    /// The steps from now until its next one.
    steps: u32,
}

impl Solo {
    pub fn new(mut ball: Ball, steps: u32) -> Self {
        // With no other ball to meet, every kind flies as a ghost does, which costs least.
        (ball.properties.kind, ball.properties.reports_touches) = (BallKind::Ghost, false);
        let mut balls = Balls::default();
        Self { id: balls.insert(ball), balls, damage: Damage::default(), steps }
    }

    pub fn ball(&self) -> BallRef<'_> {
        self.balls.at(self.id)
    }

    /// `context`, less the walls that this ball has broken.
    pub fn context<'a>(&'a self, context: &StepContext<'a>) -> StepContext<'a> {
        StepContext { damage: Some(&self.damage), ..*context }
    }

    /// Whether the steps from now on record their legs.
    pub fn set_traced(&mut self, traced: bool) {
        self.balls.set_traced(self.id, traced);
    }

    #[inline]
    pub fn step(&mut self, context: &StepContext) {
        let context = StepContext { damage: Some(&self.damage), ..*context };
        context.after(self.steps, |context| self.balls.step(context));
        self.steps = self.steps.saturating_add(1);
        self.balls.journal().add_damage_to(&mut self.damage);
    }

    /// Whether the last step came near no wall.
    pub fn was_quiet(&self) -> bool {
        self.balls.was_quiet()
    }

    pub fn has_changed(&self) -> bool {
        self.balls.has_changed()
    }

    pub fn events(&self) -> &[Event] {
        &self.balls.journal().events
    }

    /// Those of its last step, if that was traced. A ball that slept has one, on which it stands still.
    pub fn legs(&self) -> SmallVec<[Leg; 2]> {
        let (ball, legs) = (self.ball(), self.balls.legs(self.id));
        if ball.outcome() != Outcome::Skipped {
            return legs.into();
        }
        smallvec![Leg::free(
            ball.key(),
            Parabola::straight(ball.position().as_dvec2(), DVec2::ZERO)
        )]
    }
}
