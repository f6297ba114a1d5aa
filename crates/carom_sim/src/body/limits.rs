//! The remaining limits of a shot, and the ways in which a ball leaves play.

use bevy_reflect::Reflect;

/// The limit that a [`Projectile`](struct.Projectile.html) reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum SpentBy {
    /// The projectile hit something when it had no bounces left.
    Bounces,
    /// The projectile entered something when it had no pierces left.
    Pierces,
    /// The projectile's lifetime ran out.
    Lifetime,
    /// The projectile travelled its whole range.
    Range,
}

/// Why a ball is out of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// A zone captured the ball. That zone is the ball's anchor.
    Captured,
    Spent(SpentBy),
}

/// What a shot has left before it is spent. Each limit counts down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub bounces: Option<u32>,
    pub pierces: Option<u32>,
    /// `lifetime` and `range` may be infinite.
    pub lifetime: f64,
    pub range: f64,
    /// How many hits each impact of the shot counts as.
    pub damage: u32,
}
