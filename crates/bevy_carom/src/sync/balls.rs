//! Balls: how the simulation is told of them, how its results come back, and how queries see them.

mod index;
mod pull;
mod push;
mod view;

pub(crate) use index::{BallIndex, IndexedBalls};
pub(crate) use pull::Pull;
pub(crate) use push::{BallIds, Push, note_removal};
pub(crate) use view::{BallView, BallViewItem};
