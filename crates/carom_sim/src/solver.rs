//! The solvers. Each finds the impulses at one instant.

mod ball_response;
mod direct;
mod impulses;
mod instant;
pub mod jam;
mod lasting;
mod simultaneous;
mod skyline;
mod wall_impact;

pub use direct::DirectSolver;
pub use instant::Instant;
pub use lasting::{ContactSolver, Row};
pub use simultaneous::SimultaneousImpact;
pub use wall_impact::WallImpact;
