//! Motion along waypoints.

use super::movement::Movement;
use super::orders::Remainder;
use super::track::Track;
use crate::dimension::{Affine, Located, Mapping, Stored, Vector, Vector32};
use crate::fault::{Fault, bounded_vector, non_negative};
use crate::pose::{Hierarchy, Node};
use crate::tolerance::ARITHMETIC_NOISE;

/// The most waypoints that one walk passes.
const MOST_LEGS: u32 = 1 << 15;

/// Points to walk through, at a steady speed.
#[derive(Clone, Debug, PartialEq)]
pub struct Itinerary<Points = Vec<Vector32>> {
    pub points: Points,
    pub speed: f32,
    pub loops: bool,
}

/// The waypoint that an entity is moving to, and the rounding error of its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub next: usize,
    pub remainder: Remainder,
}

impl Itinerary {
    pub fn borrowed(&self) -> Itinerary<&[Vector32]> {
        Itinerary { points: &self.points, speed: self.speed, loops: self.loops }
    }
}

impl<'a> Itinerary<&'a [Vector32]> {
    /// The route from `position`, heading for the waypoint `next`.
    pub fn route(&self, position: Vector, next: usize) -> Result<Route<'a>, Fault> {
        non_negative("speed", self.speed)?;
        self.points.iter().try_for_each(|&point| bounded_vector("waypoint", point))?;
        // A loop of no length would be walked without end.
        let looping = self.loops && self.points.iter().any(|&point| point != self.points[0]);
        Ok(Route { position, points: self.points, next, speed: self.speed.into(), looping })
    }

    /// Writes a step of `dt` along the waypoints into a movement that starts at `node`. Returns the new progress.
    #[inline]
    pub fn walk(
        &self,
        Progress { next, remainder }: Progress,
        node: &Node,
        nodes: &impl Hierarchy,
        dt: f64,
        movement: &mut Movement,
    ) -> Result<Progress, Fault> {
        let (mut route, start) =
            (self.route(node.position(nodes)?, next)?, node.transform.translation.located());
        let (rest, mut to_local) = (remainder.at(start), Affine::IDENTITY);
        if node.parent.is_some() {
            let frame = node.frame(nodes)?;
            route.position += frame.vector_to(rest);
            to_local = frame.inverse();
        } else {
            route.position += rest;
        }
        let mut path = Track::new(start.wide() + rest, Vector::ZERO);
        route.advance(dt, |velocity, seconds| {
            path.velocity = to_local.vector_to(velocity);
            path.fly(Vector::ZERO, path.time + seconds);
        });
        if path.time < dt * (1.0 - ARITHMETIC_NOISE) {
            path.stand(dt);
        }
        path.position = to_local.point_to(route.position);
        let remainder = if path.moves() { Remainder::of(path.position) } else { remainder };
        movement.path = path;
        Ok(Progress { next: route.next, remainder })
    }
}

/// A walk that is under way.
#[derive(Clone, Copy, Debug)]
pub struct Route<'a> {
    pub position: Vector,
    pub points: &'a [Vector32],
    pub next: usize,
    pub speed: f64,
    pub looping: bool,
}

impl Route<'_> {
    /// Walks to the next waypoint, and gives the velocity and the time that it takes.
    pub(crate) fn walk(&mut self) -> Option<(Vector, f64)> {
        if self.looping && self.next >= self.points.len() {
            self.next = 0;
        }
        let goal = self.points.get(self.next).filter(|_| self.speed > 0.0)?.wide();
        let way = goal - core::mem::replace(&mut self.position, goal);
        self.next += 1;
        Some((way.normalize_or_zero() * self.speed, way.length() / self.speed))
    }

    /// Walks on for `time`. `visit` is told the velocity and the seconds of each straight part.
    #[inline]
    pub fn advance(&mut self, mut time: f64, mut visit: impl FnMut(Vector, f64)) {
        for _ in 0..MOST_LEGS {
            let start = self.position;
            let Some((velocity, takes)) = self.walk() else { return };
            visit(velocity, takes.min(time));
            if takes > time {
                (self.position, self.next) = (start + velocity * time, self.next - 1);
                return;
            }
            time -= takes;
        }
    }

    pub fn velocity(mut self) -> Vector {
        let legs = (0..=self.points.len()).map_while(|_| self.walk());
        legs.filter(|&(_, takes)| takes > 0.0)
            .map(|(velocity, _)| velocity)
            .next()
            .unwrap_or_default()
    }
}
