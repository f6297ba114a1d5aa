//! The bound on the work that balls may cause each other in one step.

/// Counted in tests of a pair of balls, and never on a clock, so that every run ends alike.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    left: u64,
}

impl Work {
    /// Pair tests for each unit of the settings' budget,
    const PER_BUDGET: u64 = 64;
    /// and more for each ball in each substep.
    const PER_BALL: u64 = 2048;
    /// What an event counts as.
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
