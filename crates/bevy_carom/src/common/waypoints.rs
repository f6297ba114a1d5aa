use bevy_ecs::prelude::*;
use bevy_math::{DVec2, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::drive::{Itinerary, Progress, Remainder, Route};
use carom_sim::fault::Fault;

/// Walks an entity from where it is through points in the world, at a steady speed. Shots at it
/// allow for the corners. Its wall and its children's are swept, and previews and guns foresee them.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct Waypoints {
    /// The points, in the world.
    pub points: Vec<Vec2>,
    /// The index of the point that it is walking to.
    pub next: usize,
    /// Its speed.
    pub speed: f32,
    /// After the last point it goes on to the first. Otherwise it stays there.
    pub loops: bool,
    /// Carom moves the `Transform`. Turn this off if the game does, and keeps `next` up to date.
    pub moves_entity: bool,
    #[reflect(default)]
    pub(crate) remainder: Remainder,
}

impl Default for Waypoints {
    fn default() -> Self {
        Self::new([], 0.0)
    }
}

impl Waypoints {
    /// Through `points` once.
    pub fn new(points: impl IntoIterator<Item = Vec2>, speed: f32) -> Self {
        Self {
            points: points.into_iter().collect(),
            next: 0,
            speed,
            loops: false,
            moves_entity: true,
            remainder: Remainder::default(),
        }
    }

    /// Sets [`Self::loops`].
    #[must_use]
    pub fn looping(self) -> Self {
        Self { loops: true, ..self }
    }

    /// Whether it has reached its last point, and does not loop.
    pub fn is_finished(&self) -> bool {
        !self.loops && self.next >= self.points.len()
    }

    #[inline]
    pub(crate) fn itinerary(&self) -> Itinerary<&[Vec2]> {
        Itinerary { points: &self.points, speed: self.speed, loops: self.loops }
    }

    #[inline]
    pub(crate) fn progress(&self) -> Progress {
        Progress { next: self.next, remainder: self.remainder }
    }

    pub(crate) fn route(&self, position: DVec2) -> Result<Route<'_>, Fault> {
        self.itinerary().route(position, self.next)
    }
}
