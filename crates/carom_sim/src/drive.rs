//! Kinematic walls: those that a drive, a route or the game moves, and that no ball can slow.

mod driver;
mod kinematic_body;
mod movement;
mod movers;
mod orders;
mod pinning;
mod pointer;
mod route;
mod track;

#[cfg(not(dim3))]
pub use driver::sweep_tether;
pub use driver::{
    Driver, Drivers, Movements, Mover, carrying_way, movement_of, sweep, sweep_point,
};
pub use movement::Movement;
pub use movers::Movers;
pub use orders::{Drive, DriveState, Remainder};
pub use pinning::Disc;
pub use pointer::Pointer;
pub use route::{Itinerary, Progress, Route};
