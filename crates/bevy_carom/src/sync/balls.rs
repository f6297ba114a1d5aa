//! Pushes balls to the simulation, pulls its results back, and indexes balls for queries.

mod index;
mod pull;
mod push;
mod view;

pub(crate) use index::{BallIndex, IndexedBalls};
pub(crate) use pull::Pull;
pub(crate) use push::{BallIds, Push, note_removal};
pub(crate) use view::{BallView, BallViewItem};
