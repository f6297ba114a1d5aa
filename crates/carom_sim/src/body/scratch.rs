//! Temporary data about a ball, which is cleared at the end of each step.

use core::num::NonZero;

use super::state::{Relation, State};
use crate::Key;
use crate::dimension::Vector32;
use crate::tolerance::CRUSH_IMPACTS;
use crate::walls::PieceId;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scratch {
    /// The size of the change that the game, or the ball's steering, made to its velocity before this step.
    pub written: f32,
    /// The closing speed towards another ball that can come from steering, and so is not an impact.
    pub steering: f32,
    /// The closing speed that can come from the ball's acceleration. It is set when the ball enters an island.
    pub contact_speed: f32,
    pub jam: Jam,
    /// The scheduler skips the ball, since a step would not change it.
    pub asleep: bool,
    /// The ball ran out of budget, and stays where it is.
    pub stalled: bool,
    /// The scheduler ran out of budget, so this ball collides only with walls.
    pub withdrawn: bool,
    /// It is captured or spent.
    pub is_out: bool,
    /// It may have a [`Relation::Pass`].
    pub passes: bool,
    pub at_rest: bool,
    /// Position correction was applied near the ball.
    pub was_corrected: bool,
    /// The ball itself overlaps another ball too deeply.
    pub is_sunk: bool,
    /// `flows`: the ball is in a flow in this substep. `is_loose`: it also touches no other ball when the substep ends.
    pub flows: bool,
    pub is_loose: bool,
    /// A flow has moved the ball or left it at rest, so no island needs to solve it.
    pub is_settled: bool,
    /// A tether holds it.
    pub is_tied: bool,
    /// A linkage planned the ball's leg, or the ball is waiting for a linkage.
    pub is_linked: bool,
    pub legs: u32,
    /// The budget that the ball's legs among walls have used.
    pub spent: u32,
    /// How many of the ball's most recent legs took almost no time.
    pub short_legs: u8,
    pub squeeze: Squeeze,
}

impl Scratch {
    #[inline]
    pub fn of(state: &State) -> Self {
        Self {
            is_out: state.ending.is_some(),
            passes: state.has(Relation::Pass),
            ..Self::default()
        }
    }
}

/// How a ball's surroundings affect its current leg.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ambient {
    /// If set, these forces replace the ball's own.
    pub forces: Option<Forces>,
    /// If the leg approximates a curve: the leg's duration, and the velocity to add at its end.
    pub span: f32,
    pub lack: Vector32,
    /// The acceleration that the contact solver has applied in advance, and the time up to which it has done so.
    pub advanced: (Vector32, f32),
    /// The leg begins at the exit of a portal.
    pub has_jumped: bool,
    pub boosted: Option<Boosted>,
}

/// The last boost that a zone gave a ball in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Boosted {
    pub zone: NonZero<Key>,
    pub time: f32,
    pub position: Vector32,
}

/// The forces of a medium, at one place and time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forces {
    /// Damping included.
    pub acceleration: Vector32,
    pub drag: f32,
    pub damping: f32,
    pub floor: Vector32,
}

/// How close a ball is to jamming in this substep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Jam {
    /// The sum of 1 − e over its impacts.
    pub loss: f32,
    /// The ball has jammed. Its own velocity is saved for later, and it only moves out of the way of other balls.
    pub is_held: bool,
    /// How many seconds the ball is held for. The contact solver may have applied that time's acceleration already.
    pub held_for: f32,
    pub was_solved: bool,
    /// How often it has taken on another ball's velocity.
    pub holds: u8,
    pub backing: Backing,
    /// The moving wall that supports the ball or its island, if no static wall does.
    pub carrier: Option<PieceId>,
    /// An impact has changed the velocity that the contact solver gave it.
    pub is_struck: bool,
    /// The ball has hit a static wall, or has hit a ball that is itself confined.
    pub is_confined: bool,
}

/// What backs up a ball's velocity, from weakest to strongest. In a jam, the ball with weaker backing gives way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Backing {
    #[default]
    Nothing,
    /// Other balls in flight.
    Clump,
    /// An island, or a wall.
    Ground,
    /// A ball that cannot be moved.
    Mover,
}

/// How many times in a row a moving wall has sped a ball up, and to what speed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Squeeze {
    impacts: u16,
    speed: f32,
}

impl Squeeze {
    /// Counts an impact from a moving wall. The count resets if the ball leaves slower than after the last impact.
    pub fn note(&mut self, speed: f64) {
        let speed = speed as f32;
        let impacts = if speed >= self.speed { self.impacts.saturating_add(1) } else { 0 };
        *self = Self { impacts, speed };
    }

    pub fn is_crush(self) -> bool {
        self.impacts >= CRUSH_IMPACTS
    }
}
