//! How the step reaches balls that its caller keeps. A game keeps them in the columns of its
//! tables, and copying them all in and out would cost more than most balls' whole step.

use bevy_math::Vec2;

use super::cache::Cache;
use crate::body::{Ball, BallKind, State};
use crate::event::Leg;
use crate::{Key, Layers};

/// The little that a ball on a foreseen parabola needs.
#[derive(Clone, Copy, Debug)]
pub struct FreeFlight {
    pub position: Vec2,
    pub remainder: Vec2,
    pub velocity: Vec2,
    pub acceleration: Vec2,
    pub radius: f32,
}

/// One ball, wherever it is kept.
pub trait StoredBall {
    /// Its order of spawning, and its key.
    fn rank(&self) -> (u64, Key);

    fn kind(&self) -> BallKind;

    /// Kept for the step's own use.
    fn cache(&mut self) -> &mut Cache;

    /// Whether anything but a step has changed it since the last one.
    fn is_edited(&self) -> bool;

    /// Any number that changes when the ball loses a part, which is an edit that leaves no trace.
    fn layout(&self) -> u16;

    /// Only asked of a ball that was read and has not been edited since.
    fn free_flight(&self) -> FreeFlight;

    /// `None` leaves it out of the step, as bad input must be.
    fn read(&mut self) -> Option<Ball>;

    /// Ends a step that changed nothing else, at a position and its remainder.
    fn move_to(&mut self, place: (Vec2, Vec2), velocity: Vec2);

    /// Ends a step, with its legs if it is traced. Returns whether the state differs from before.
    fn write(&mut self, state: &State, layers: Layers, legs: &[Leg]) -> bool;
}

/// Balls that lie side by side, and can be shared among threads.
pub trait Batch: Send + Sized {
    fn count(&self) -> usize;

    /// Splits off the first balls, up to `most`.
    fn take(&mut self, most: usize) -> Self;

    fn ball(&mut self, row: usize) -> impl StoredBall;
}

/// Work on every ball of a store.
pub trait Visitor {
    fn batch(&mut self, batch: impl Batch);

    fn ball(&mut self, ball: impl StoredBall);
}

/// All the balls of a world.
pub trait Store {
    fn count(&self) -> usize;

    /// Hands over each ball once, in batches where it can.
    fn visit(&mut self, visitor: &mut impl Visitor);

    fn get(&mut self, key: Key) -> Option<impl StoredBall>;
}
