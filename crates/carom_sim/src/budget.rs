//! Limits on the work of one step. They are counts and never times, so that every run gives the same result.

use crate::body::Body;
use crate::context::StepContext;

/// A pool of legs that all balls share, once each has used its own allowance. It bounds the time and the memory of a
/// step, however many balls have extreme settings.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SpareLegs {
    left: u64,
}

impl SpareLegs {
    /// The shared legs for each unit of the settings' budget.
    const PER_BUDGET: u64 = 32;
    /// A ball's own allowance: a fixed number of legs, and a further number for each second of the step.
    const OWN: [f64; 2] = [256.0, 8192.0];
    /// The cost of a leg that ends in a touch. It is higher because a touch makes events.
    const TOUCH: u32 = 8;

    pub fn new(budget: u32) -> Self {
        Self { left: u64::from(budget) * Self::PER_BUDGET }
    }

    /// Pays for a ball's next leg. Returns whether it could.
    #[inline]
    pub fn pay(&mut self, context: &StepContext, body: &mut Body, touches: bool) -> bool {
        let cost = if touches { Self::TOUCH } else { 1 };
        body.scratch.spent = body.scratch.spent.saturating_add(cost);
        if f64::from(body.scratch.spent) <= Self::OWN[0] + Self::OWN[1] * context.dt {
            return true;
        }
        self.left = self.left.saturating_sub(cost.into());
        self.left > 0
    }
}

/// The budget for ball-to-ball work, counted in pair tests.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    left: u64,
}

impl Work {
    /// Pair tests for each unit of the settings' budget.
    const PER_BUDGET: u64 = 64;
    /// Further pair tests for each ball in each substep.
    const PER_BALL: u64 = 2048;
    /// The cost of one event, in pair tests.
    pub const EVENT: usize = 16;

    pub fn new(budget: u32, balls: usize, substeps: u32) -> Self {
        let shared = u64::from(budget) * Self::PER_BUDGET;
        Self { left: shared + balls as u64 * u64::from(substeps) * Self::PER_BALL }
    }

    #[inline]
    pub fn spend(&mut self, tests: usize) {
        self.left = self.left.saturating_sub(tests as u64);
    }

    #[inline]
    pub fn is_spent(self) -> bool {
        self.left == 0
    }
}
