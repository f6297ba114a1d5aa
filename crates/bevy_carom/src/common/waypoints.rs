use bevy_ecs::prelude::*;
use bevy_math::{DAffine2, DVec2, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::aim::Route;
use carom_sim::fault::{Fault, bounded_vector, non_negative};

use carom_sim::drive::Track;
use carom_sim::tolerance::ARITHMETIC_NOISE;

use super::drive::Stride;
use super::pose::{Node, Poses};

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

    pub(crate) fn route(&self, position: DVec2) -> Result<Route<'_>, Fault> {
        non_negative("speed", self.speed)?;
        self.points.iter().try_for_each(|&point| bounded_vector("waypoint", point))?;
        // A loop of no length would be walked without end.
        let looping = self.loops && self.points.iter().any(|&point| point != self.points[0]);
        Ok(Route {
            position,
            points: &self.points,
            next: self.next,
            speed: self.speed.into(),
            looping,
        })
    }

    /// Puts a step of `dt` on the way to the point `next` into a stride that has begun at `node`.
    /// Returns the point that it is then walking to.
    #[inline]
    pub(crate) fn walk(
        &self,
        next: usize,
        node: &Node,
        poses: &impl Poses,
        dt: f64,
        stride: &mut Stride,
    ) -> Result<usize, Fault> {
        let (transform, parent) = (&node.transform, node.parent.as_ref());
        let mut route = Route { next, ..self.route(poses.position(transform, parent)?)? };
        let to_local = if parent.is_some() {
            poses.frame_of(transform, parent)?.inverse()
        } else {
            DAffine2::IDENTITY
        };
        let mut path = Track::new(transform.translation.truncate().as_dvec2(), DVec2::ZERO);
        route.advance(dt, |velocity, seconds| {
            path.velocity = to_local.transform_vector2(velocity);
            path.fly(DVec2::ZERO, path.time + seconds);
        });
        if path.time < dt * (1.0 - ARITHMETIC_NOISE) {
            path.stand(dt);
        }
        path.position = to_local.transform_point2(route.position);
        stride.path = path;
        Ok(route.next)
    }
}
