//! Balls, as the step reads and writes them, and as everything else reads them.

mod column;
mod index;
mod parts;
mod rows;
mod store;
mod view;

pub(crate) use index::{BallIndex, IndexedBalls};
pub(crate) use rows::BallStore;
pub(crate) use store::{BallData, Edits, Shared};
pub(crate) use view::{BallView, BallViewItem};
