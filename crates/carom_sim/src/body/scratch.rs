//! What a step notes about a ball, and forgets at its end.

use crate::tolerance::CRUSH_IMPACTS;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scratch {
    /// The soft impacts on other balls.
    pub losses: u16,
    /// It ran out of budget, and holds where it is.
    pub stalled: bool,
    /// The scheduler ran out of budget, and this ball meets only walls.
    pub withdrawn: bool,
    pub at_rest: bool,
    /// Its plan for this substep has been begun, and not finished.
    pub is_planning: bool,
    pub legs: u32,
    pub squeeze: Squeeze,
}

/// How many times running a moving wall has sped a ball up, and to what speed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Squeeze {
    impacts: u16,
    speed: f32,
}

impl Squeeze {
    /// Counts an impact from a moving wall, if it left the ball faster than the last.
    pub fn note(&mut self, speed: f64) {
        let speed = speed as f32;
        let impacts = if speed >= self.speed { self.impacts.saturating_add(1) } else { 0 };
        *self = Self { impacts, speed };
    }

    pub fn is_crush(self) -> bool {
        self.impacts >= CRUSH_IMPACTS
    }
}
