//! The parts of a target's course.

use crate::dimension::Vector;
use crate::event::{Event, EventKind, Leg};
use crate::geometry::Parabola;
use crate::walls::Motion;

/// Steps in which nothing happens are joined into one stretch, of up to this many seconds.
pub(super) const LONGEST_JOIN: f64 = 0.5;
/// Velocities that differ by this fraction count as equal, since each has been stored and rounded a few times.
const SAME_VELOCITY: f64 = 1.0e-6;
/// One parabola approximates this many radians of an arc, with an error of 1e-6 of the radius.
const LONGEST_ARC: f64 = 0.05;
/// A time shorter than this has too little precision to fit a parabola to it.
const SHORTEST_FIT: f64 = 1.0e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub start: f64,
    pub end: f64,
    /// The motion, with time counted from `start`.
    pub path: Parabola,
    /// The stretch begins at the exit of a portal.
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

    /// Extends this stretch by `next`, if `next` continues it to within rounding error. Returns whether it did.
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

    /// The stretches of a ball's legs, in a step with this time span.
    pub fn of_legs(legs: &[Leg], [began, ended]: [f64; 2]) -> impl Iterator<Item = Self> {
        let ends = legs.iter().skip(1).map(move |leg| began + leg.start).chain([ended]);
        legs.iter().zip(ends).map(move |(leg, end)| Self {
            start: began + leg.start,
            end,
            path: leg.path,
            jumps: leg.jumps,
        })
    }

    /// The stretches of a driven entity's origin, in a step with this time span.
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
