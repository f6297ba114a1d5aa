//! The parts of a target's course.

use crate::dimension::Vector;
use crate::event::{Event, EventKind, Leg};
use crate::geometry::Parabola;
use crate::walls::Motion;

/// Steps with nothing in them are joined, up to this many seconds.
pub(super) const LONGEST_JOIN: f64 = 0.5;
/// Velocities that differ by this share are one, stored and rounded a few times.
const SAME_VELOCITY: f64 = 1.0e-6;
/// A parabola stands in for this many radians of a turn, from which it strays by 1e-6 of the radius.
const LONGEST_ARC: f64 = 0.05;
/// A shorter time has too few digits for a parabola to be fitted to it.
const SHORTEST_FIT: f64 = 1.0e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub start: f64,
    pub end: f64,
    /// From `start`.
    pub path: Parabola,
    /// It begins at the far end of a portal.
    pub jumps: bool,
}

impl Stretch {
    pub fn standing(start: f64, end: f64, place: Vector) -> Self {
        Self { start, end, path: Parabola::straight(place, Vector::ZERO), jumps: false }
    }

    /// Its part within a span of time.
    pub fn within(self, [start, end]: [f64; 2]) -> Option<Self> {
        let (start, end) = (self.start.max(start), self.end.min(end));
        let (path, jumps) =
            (self.path.after(start - self.start), self.jumps && start == self.start);
        (start < end).then_some(Self { start, end, path, jumps })
    }

    /// Takes in the next, if that carries it on but for rounding. Returns whether it did.
    pub fn join(&mut self, next: &Self) -> bool {
        let velocity = self.path.velocity_at(next.start - self.start);
        let joins = !next.jumps
            && next.start - self.start < LONGEST_JOIN
            && self.path.acceleration == next.path.acceleration
            && velocity.distance(next.path.velocity) <= SAME_VELOCITY * velocity.length()
            && (velocity != Vector::ZERO || self.path.position == next.path.position);
        self.end = if joins { next.end } else { self.end };
        joins
    }

    /// Those of a ball's legs in a step of this span.
    pub fn of_legs(legs: &[Leg], [began, ended]: [f64; 2]) -> impl Iterator<Item = Self> {
        let ends = legs.iter().skip(1).map(move |leg| began + leg.start).chain([ended]);
        legs.iter().zip(ends).map(move |(leg, end)| Self {
            start: began + leg.start,
            end,
            path: leg.path,
            jumps: leg.jumps,
        })
    }

    /// Those of the origin of a thing that is driven through a step of this span.
    pub fn of_motion(motion: &Motion, [began, ended]: [f64; 2]) -> impl Iterator<Item = Self> {
        let (dt, mut time) = (ended - began, 0.0);
        core::iter::from_fn(move || {
            let (start, frame) = (time, (time < dt).then(|| motion.frame(time))?);
            time = frame
                .until
                .min(start + LONGEST_ARC / frame.pace())
                .max(start + SHORTEST_FIT)
                .min(dt);
            let place = |share: f64| motion.pose_at(start + share * (time - start)).translation;
            let path = if frame.only_slides() || time - start <= 2.0 * SHORTEST_FIT {
                frame.carrying(place(0.0))
            } else {
                Parabola::through([0.0, 0.5, 1.0].map(place), time - start)
            };
            let end = if time < dt { began + time } else { ended };
            Some(Self { start: began + start, end, path, jumps: false })
        })
    }
}

/// Whether an event takes its ball out of play, after which no shot can meet it.
pub(super) fn ends_course(event: &Event) -> bool {
    matches!(event.kind, EventKind::Captured | EventKind::Spent(_))
}
