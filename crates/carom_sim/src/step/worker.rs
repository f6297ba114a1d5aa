//! What one thread collects in the first pass of a step.

use super::columns::{BallId, StateBoxes};
use crate::Key;
use crate::body::State;
use crate::stepper::Stepper;

#[derive(Debug, Default)]
#[repr(align(128))] // So that no two threads write to one cache line.
pub(super) struct Worker {
    /// Its journal holds the legs of the traced balls that this worker stepped.
    pub stepper: Stepper,
    /// The balls that must join the roster, with their ranks.
    pub joining: Vec<((u64, Key), BallId)>,
    pub has_met_walls: bool,
    pub has_stepped: bool,
    pub has_changed: bool,
    /// Scratch space: the rows that have no route, and state allocations to reuse.
    pub due: Vec<u32>,
    pub spare: State,
    pub boxes: StateBoxes,
}
