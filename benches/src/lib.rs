//! Measures Carom beside avian2d and bevy_rapier2d, and checks every result that it times.

pub mod app;
pub mod check;
pub mod engines;
pub mod options;
pub mod race;
pub mod random;
pub mod report;
pub mod scene;
pub mod scenes;
pub mod timing;
pub mod workloads;
