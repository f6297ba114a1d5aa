use super::{Body, Pilot, StepContext};
use crate::ball::Ball;

/// One ball flown step after step, with the rounding of a real flight.
pub(crate) struct Solo {
    pub ball: Ball,
    /// Holds the events and legs of the last step, and all the damage so far.
    pub pilot: Pilot,
}

impl Solo {
    pub fn new(ball: Ball) -> Self {
        Self { ball, pilot: Pilot::default() }
    }

    pub fn step(&mut self, context: &StepContext) {
        self.pilot.events.clear();
        self.pilot.legs.clear();
        let mut body = Body::new(&self.ball);
        self.pilot.fly(context, &mut body, context.dt, |_| false);
        self.ball.state = body.finish();
    }
}
