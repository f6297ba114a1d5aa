use std::sync::Arc;

use bevy_math::{DAffine2, Vec2, Vec3};
use smallvec::SmallVec;

use super::Motion;
use crate::geometry::Bounds;
use crate::{Key, Layers};

/// What a wall does to a ball that strikes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Response {
    #[default]
    Bounce,
    PassThrough,
    Stop,
    Stick,
    /// Adds this speed along the normal.
    Kick(f32),
    /// Leans the rebound by up to this angle, at the wall's ends.
    Steer(f32),
}

/// What part of a ball a sensor watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensing {
    Edge,
    Centre,
}

#[derive(Clone, Copy, Debug)]
pub struct HookInput {
    pub ball: Key,
    pub wall: Key,
    pub ball_layers: Layers,
    pub point: Vec2,
    pub normal: Vec2,
    pub velocity: Vec2,
    pub spin: Vec3,
    pub rebound: Vec2,
}

/// What a bounce hook makes of an impact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reaction {
    /// What would happen with no hook.
    Usual,
    /// The ball leaves with this velocity, less any part that points into a wall.
    Velocity(Vec2),
    /// The ball flies on, and ignores the wall until it is clear of it.
    PassThrough,
    /// The ball sticks to the wall.
    Stick,
}

pub type Hook = Arc<dyn Fn(&HookInput) -> Reaction + Send + Sync>;

/// All about a wall but its place and form.
#[derive(Clone, Default)]
#[repr(C)] // What a ray reads comes first, to share a cache line.
pub struct WallProperties {
    pub key: Key,
    /// Breaks ties.
    pub order: u64,
    pub layers: Layers,
    pub sensor: Option<Sensing>,
    pub restitution: f32,
    pub friction: f32,
    /// The speed of its surface along its outline.
    pub belt: f32,
    /// On a cloth, how far above the centre it touches a ball, as a share of the radius.
    pub height: f32,
    pub response: Response,
    /// A slower impact is a plain bounce, and does no damage.
    pub least_impact: f32,
    pub hits_left: Option<u32>,
    /// Each new touch is a hit, and not only each impact.
    pub is_hit_by_touch: bool,
    pub reports_touches: bool,
    pub hook: Option<Hook>,
}

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(crate) struct Wall {
    pub is_box: bool,
    pub one_way: bool,
    pub properties: WallProperties,
    pub motion: Option<Motion>,
    pub pose: DAffine2,
    pub bounds: Bounds,
    pub pieces: SmallVec<[u32; 4]>,
}

impl Wall {
    /// Its place in the order of ties. Keys matter only if a scene was loaded twice.
    #[inline]
    pub fn rank(&self) -> (u64, Key) {
        (self.properties.order, self.properties.key)
    }

    #[inline]
    pub fn lets_balls_through(&self) -> bool {
        self.properties.sensor.is_some() || self.properties.response == Response::PassThrough
    }
}
