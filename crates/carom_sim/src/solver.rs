//! The solvers of impacts. Each finds the impulses at one instant.

mod impulses;
mod simultaneous;
mod wall_impact;

pub use simultaneous::{Instant, SimultaneousImpact};
pub use wall_impact::WallImpact;
