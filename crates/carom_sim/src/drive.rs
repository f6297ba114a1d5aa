//! Kinematic walls: those that a drive, a route or the game moves, and that no ball can slow.

mod driver;
mod hand;
mod movers;
mod orders;
mod pinning;
mod rig;
mod route;
mod stride;
mod track;

pub use driver::{Driver, Drivers, Mover, Strides, stride_of, sweep};
pub use hand::Hand;
pub use movers::Movers;
pub use orders::{Drive, DriveState, Remainder};
pub use pinning::Disc;
pub use route::{Itinerary, Progress, Route};
pub use stride::Stride;
