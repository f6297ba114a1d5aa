use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::drive::{Itinerary, Progress, Remainder, Route};
use carom_sim::fault::Fault;
#[cfg(not(dim3))]
use carom_sim::{geometry::Edge, shape::Contour};

use crate::dimension::{Affine, Linear, Stored, Vector, Vector32};

/// The radians of an arc for which one straight way stands in.
const CHORD: f64 = 0.02;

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
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Waypoints {
    /// The points, in the world.
    pub points: Vec<Vector32>,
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

    /// Along a curve in the world, from its first point. Arcs become chords that stray by under 0.005% of their
    /// radius, and a closed curve loops.
    #[cfg(not(dim3))]
    pub fn along(curve: &Contour, speed: f32) -> Self {
        let chords = |edge: Edge| {
            let count = (edge.turn.abs() / CHORD).ceil().max(1.0) as u32;
            (1..=count).map(move |chord| edge.point(f64::from(chord) / f64::from(count)).narrow())
        };
        // A bad curve keeps a bad point, which the step reports.
        let Ok(()) = curve.check() else { return Self::new([Vector32::NAN], speed) };
        let points = curve
            .points
            .iter()
            .copied()
            .take(1)
            .chain(curve.edges(Affine::IDENTITY).flat_map(chords));
        Self { loops: curve.closed, ..Self::new(points, speed) }
    }

    /// How far a thing at this `position` in the world has come from the first point, in its present lap. A
    /// tower picks the first creep by giving each this as its [`Targetable::score`](crate::guns::Targetable::score).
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

    /// Whether it has reached its last point, and does not loop.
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
