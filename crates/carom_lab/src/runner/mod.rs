//! From a scenario to its outcome.

mod joints;
mod numbers;
mod preview;
mod questions;
pub mod run;
pub mod scenario;
mod world;
