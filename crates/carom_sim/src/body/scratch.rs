//! What a step notes about a ball, and forgets at its end.

use core::num::NonZero;

use super::state::{Relation, State};
use crate::Key;
use crate::dimension::Vector32;
use crate::tolerance::CRUSH_IMPACTS;
use crate::walls::PieceId;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scratch {
    /// By how much the game changed its velocity before this step, or its steering did.
    pub written: f32,
    /// The approach to a ball that its steering explains, and which is therefore no impact.
    pub steering: f32,
    /// The same for its acceleration. It is set as the ball enters an island.
    pub contact_speed: f32,
    pub jam: Jam,
    /// The scheduler leaves it out, since a step would leave it as it is.
    pub asleep: bool,
    /// It ran out of budget, and holds where it is.
    pub stalled: bool,
    /// The scheduler ran out of budget, and this ball meets only walls.
    pub withdrawn: bool,
    /// It is captured or spent.
    pub is_out: bool,
    /// It may have a [`Relation::Pass`].
    pub passes: bool,
    pub at_rest: bool,
    /// An overlap was corrected near it,
    pub was_corrected: bool,
    /// and it is itself too deep in another ball.
    pub is_sunk: bool,
    /// It is a grain of a flow in this substep, and touches no other as that ends.
    pub flows: bool,
    pub is_loose: bool,
    /// A flow has moved it or left it at rest, so that no island need.
    pub is_settled: bool,
    /// A tether holds it.
    pub is_tied: bool,
    /// Its leg is a linkage's, or it waits for one.
    pub is_linked: bool,
    pub legs: u32,
    /// What those among walls have cost.
    pub spent: u32,
    /// How many of its last legs took next to no time.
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

/// What a ball's surroundings make of its present leg.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ambient {
    /// What stands in for its own forces.
    pub forces: Option<Forces>,
    /// If the leg stands in for a curve, its seconds, and what its velocity lacks at their end.
    pub span: f32,
    pub lack: Vector32,
    /// The acceleration that the contact solver has given it in advance, up to this time.
    pub advanced: (Vector32, f32),
    /// It begins at the far end of a portal.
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

/// A medium, at one place and moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forces {
    /// Damping included.
    pub acceleration: Vector32,
    pub drag: f32,
    pub damping: f32,
    pub floor: Vector32,
}

/// How near a ball has come to jamming in this substep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Jam {
    /// The sum of 1 − e over its impacts.
    pub loss: f32,
    /// It has jammed: its own velocity is put aside, and it only keeps out of the way.
    pub is_held: bool,
    /// For this many seconds, whose acceleration the contact solver may have applied already.
    pub held_for: f32,
    pub was_solved: bool,
    /// How often it has taken on another ball's velocity.
    pub holds: u8,
    pub backing: Backing,
    /// The moving wall that bears it or its island, if no still one does.
    pub carrier: Option<PieceId>,
    /// An impact has changed the velocity that the contact solver gave it.
    pub is_struck: bool,
    /// It has struck a still wall, or a ball that has.
    pub is_confined: bool,
}

/// What stands behind a ball's velocity. In a jam, the ball with less gives way.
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

/// How many times running a moving wall has sped a ball up, and to what speed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Squeeze {
    impacts: u16,
    speed: f32,
}

impl Squeeze {
    /// Counts an impact from a moving wall, if it left the ball faster than the last.
    pub fn note(&mut self, speed: f64) {
        let speed = speed as f32;
        let impacts = if speed >= self.speed { self.impacts.saturating_add(1) } else { 0 };
        *self = Self { impacts, speed };
    }

    pub fn is_crush(self) -> bool {
        self.impacts >= CRUSH_IMPACTS
    }
}
