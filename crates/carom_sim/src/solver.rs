//! The impact solver: the impulses that act at one instant.

pub mod ball_response;
pub mod blocking;
mod impulses;
mod instant;
pub mod jam;
mod simultaneous;
mod wall_impact;

pub use instant::Instant;
pub use simultaneous::SimultaneousImpact;
pub use wall_impact::WallImpact;
