//! What a wall or a ball does at an impact, besides bouncing.

use core::fmt;
use std::sync::Arc;

use bevy_math::Vec3;
use bevy_reflect::Reflect;

use crate::dimension::Vector32;
use crate::{Key, Layers};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Response {
    #[default]
    Bounce,
    PassThrough,
    Stop,
    Stick,
    /// Adds this speed along the normal.
    Kick(f32),
    /// Tilts the rebound by where the ball hits, up to this angle at the wall's ends.
    Steer(f32),
}

#[derive(Clone, Copy, Debug)]
pub struct HookInput {
    pub ball: Key,
    pub wall: Key,
    pub ball_layers: Layers,
    pub point: Vector32,
    pub normal: Vector32,
    pub velocity: Vector32,
    pub spin: Vec3,
    pub rebound: Vector32,
    pub surface_velocity: Vector32,
    pub time: f64,
}

/// What a bounce hook returns, to decide what happens to the ball at an impact.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum Reaction {
    /// The impact happens as it would with no hook.
    Usual,
    /// The ball leaves with this velocity. Any part of the velocity that points into a wall is removed.
    Velocity(Vector32),
    /// The ball passes through, and ignores the wall until the two no longer overlap.
    PassThrough,
    /// The ball sticks to the wall.
    Stick,
}

pub type Hook = Arc<dyn Fn(&HookInput) -> Reaction + Send + Sync>;

/// A ball's own response and hook.
#[derive(Clone, Default)]
pub struct OwnResponse {
    pub response: Response,
    pub hook: Option<Hook>,
}

impl PartialEq for OwnResponse {
    fn eq(&self, other: &Self) -> bool {
        let address = |it: &Self| it.hook.as_ref().map(|hook| Arc::as_ptr(hook).cast::<()>());
        self.response == other.response && address(self) == address(other)
    }
}

impl fmt::Debug for OwnResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.response.fmt(formatter)
    }
}
