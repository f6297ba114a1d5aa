//! The arguments shared by the solvers that work on many balls.

use crate::body::Body;
use crate::broad_phase::Neighbours;
use crate::budget::Work;
use crate::context::StepContext;
use crate::journal::Journal;

/// The balls that can collide with each other, at one moment of a step.
pub struct Instant<'a> {
    pub now: f64,
    /// The end of the substep.
    pub until: f64,
    pub context: &'a StepContext<'a>,
    pub journal: &'a mut Journal,
    pub bodies: &'a mut [Body],
    pub neighbours: &'a mut Neighbours,
    pub work: &'a mut Work,
}
