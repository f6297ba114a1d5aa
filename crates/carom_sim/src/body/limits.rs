//! What is left of a shot, and how a ball leaves play.

use bevy_reflect::Reflect;

/// The limit that a [`Projectile`](struct.Projectile.html) reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum SpentBy {
    /// It struck something with no bounces left.
    Bounces,
    /// It entered something with no pierces left.
    Pierces,
    /// Its time ran out.
    Lifetime,
    /// It had flown its whole range.
    Range,
}

/// Why a ball is out of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The zone is its anchor.
    Captured,
    Spent(SpentBy),
}

/// Each counts down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub bounces: Option<u32>,
    pub pierces: Option<u32>,
    /// These two may be infinite.
    pub lifetime: f64,
    pub range: f64,
    /// The hits that each of its impacts counts as.
    pub damage: u32,
}
