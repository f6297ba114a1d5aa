use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::drive::{Itinerary, Progress, Remainder, Route};
use carom_sim::fault::Fault;
#[cfg(not(dim3))]
use carom_sim::{geometry::Edge, shape::Contour};

use crate::dimension::{Affine, Linear, Stored, Vector, Vector32};

/// The angle of arc, in radians, that one chord replaces.
const CHORD: f64 = 0.02;

/// Moves an entity from where it is through a list of points, at a steady speed.
///
/// Guns that aim at the entity allow for the corners of its route. The walls of the entity and its children are swept,
/// and previews and guns predict their motion.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Waypoints {
    /// The points, in world space.
    pub points: Vec<Vector32>,
    /// The index of the point that the entity is moving to. 0 at first.
    pub next: usize,
    /// The speed, in world units per second.
    pub speed: f32,
    /// If true, the entity goes on from the last point to the first. If false, the default, it stays at the last point.
    pub loops: bool,
    /// Whether Carom moves the `Transform`. True by default. Turn it off if your game moves the entity itself, and keep
    /// `next` up to date.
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
    /// A route that goes through `points` once.
    pub fn new(points: impl IntoIterator<Item = Vector32>, speed: f32) -> Self {
        Self {
            points: points.into_iter().collect(),
            next: 0,
            speed,
            loops: false,
            moves_entity: true,
            remainder: Remainder::default(),
        }
    }

    /// A route along a curve in world space, from its first point. Each arc becomes short straight lines, which stay
    /// within 0.005% of its radius. A closed curve loops.
    #[cfg(not(dim3))]
    pub fn along(curve: &Contour, speed: f32) -> Self {
        let chords = |edge: Edge| {
            let count = (edge.turn.abs() / CHORD).ceil().max(1.0) as u32;
            (1..=count).map(move |chord| edge.point(f64::from(chord) / f64::from(count)).narrow())
        };
        // A bad curve becomes one NaN point, so that the step reports it.
        let Ok(()) = curve.check() else { return Self::new([Vector32::NAN], speed) };
        let points = curve
            .points
            .iter()
            .copied()
            .take(1)
            .chain(curve.edges(Affine::IDENTITY).flat_map(chords));
        Self { loops: curve.closed, ..Self::new(points, speed) }
    }

    /// How far along the route an entity at this world `position` is, from the first point of its current lap. To make
    /// a tower shoot the leading enemy, use this as each enemy's [`Targetable::score`](crate::guns::Targetable::score).
    pub fn distance(&self, position: Vector32) -> f32 {
        let Some(&first) = self.points.first() else { return 0.0 };
        let is_closing =
            self.loops && (self.next >= self.points.len() || (self.next == 0 && position != first));
        let next =
            if is_closing { self.points.len() } else { self.next.min(self.points.len() - 1) };
        let points = self.points.iter().chain([&first]).take(next + 1).map(|point| point.wide());
        let add = |(sum, last): (f64, Vector), point: Vector| (sum + last.distance(point), point);
        let (whole, goal) = points.fold((0.0, first.wide()), add);
        (whole - goal.distance(position.wide())) as f32
    }

    /// Sets [`Self::loops`].
    #[must_use]
    pub fn looping(self) -> Self {
        Self { loops: true, ..self }
    }

    /// Whether the entity has reached the last point of a route that does not loop.
    pub fn is_finished(&self) -> bool {
        !self.loops && self.next >= self.points.len()
    }

    #[inline]
    pub(crate) fn itinerary(&self) -> Itinerary<&[Vector32]> {
        Itinerary { points: &self.points, speed: self.speed, loops: self.loops }
    }

    #[inline]
    pub(crate) fn progress(&self) -> Progress {
        Progress { next: self.next, remainder: self.remainder }
    }

    pub(crate) fn route(&self, position: Vector) -> Result<Route<'_>, Fault> {
        self.itinerary().route(position, self.next)
    }
}
