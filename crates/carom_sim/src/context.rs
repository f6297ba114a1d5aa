//! What a step is given.

use bevy_platform::collections::HashMap;

use crate::Key;
use crate::tolerance::{MOST_SUBSTEPS, SUBSTEP_TIME};
use crate::walls::{Frame, Wall, Walls};

/// The hits that each breakable wall has taken.
pub type Damage = HashMap<Key, u32>;

#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    pub walls: Walls<'a>,
    /// Hits from earlier steps that `walls` does not show. A fork shares its walls, and so cannot
    /// change them.
    pub damage: Option<&'a Damage>,
    pub dt: f64,
    /// The most legs for one ball in one step.
    pub budget: u32,
    /// Moving walls stand still, where the step would leave them.
    pub frozen: bool,
}

impl StepContext<'_> {
    /// Into how many substeps the balls that meet each other cut the step.
    #[inline]
    pub(crate) fn substeps(&self) -> u32 {
        (self.dt / SUBSTEP_TIME).ceil().clamp(1.0, MOST_SUBSTEPS) as u32
    }

    #[inline]
    pub(crate) fn substep_length(&self) -> f64 {
        self.dt / f64::from(self.substeps())
    }

    #[inline]
    pub(crate) fn frame(&self, wall: &Wall, time: f64) -> Frame {
        match wall.motion {
            Some(motion) if !self.frozen => motion.frame(time, self.dt),
            _ => Frame::STILL,
        }
    }
}
