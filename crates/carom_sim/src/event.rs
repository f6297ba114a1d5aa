//! What a step reports.

use bevy_math::Vec3;

use crate::Key;
use crate::body::SpentBy;
use crate::dimension::Vector32;
use crate::geometry::Parabola;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub point: Vector32,
    /// Towards the event's ball.
    pub normal: Vector32,
    /// The ball's velocity before and after.
    pub velocities: [Vector32; 2],
    /// Which piece and side of the wall was hit, if that piece is straight.
    pub(crate) face: Option<u32>,
    /// The velocity of `other` before and after, if it is a ball.
    pub other_velocities: Option<[Vector32; 2]>,
    /// The spins before and after. They are zero for a ball that cannot spin.
    pub spins: [Vec3; 2],
    pub other_spins: [Vec3; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    Impact(Impact),
    Entered,
    Exited,
    /// The point is on the other's surface, and the normal is towards the ball.
    TouchBegan {
        point: Vector32,
        normal: Vector32,
    },
    TouchEnded,
    /// A shot hit `other`. `is_pierce` is set if the shot entered `other`, which counts against its pierces.
    Hit {
        is_pierce: bool,
    },
    /// A shot that has pierces dealt this many hits to `other`.
    Damaged(u32),
    Broke,
    Crushed,
    /// The ball has stayed too deep in another ball for too long.
    Squeezed,
    OutOfBudget,
    /// A zone took the ball out of play.
    Captured,
    Spent(SpentBy),
    /// It went into a portal at `from`, and came out of `exit`.
    Teleported {
        exit: Key,
        from: Vector32,
    },
    /// The hook of `other` returned a velocity that is not finite, or is beyond the limit.
    BadHook,
    /// `other` is in a loop of portals or zones that pass the ball to each other with no time passing.
    Looped,
    /// The event's `ball` is a mechanism, which has reached one of its stops at this speed.
    Stopped(f32),
    /// The event's `ball` is a mechanism, which has now made this many whole turns.
    Turned(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Seconds into the step.
    pub time: f64,
    /// With `sequence`, this orders events that have the same time. It starts as the rank of the event's ball.
    pub(crate) rank: (u64, Key),
    pub(crate) sequence: u32,
    pub ball: Key,
    pub other: Key,
    /// The ball's centre.
    pub position: Vector32,
    pub velocity: Vector32,
    pub kind: EventKind,
}

/// Adjusts ranks so that [`sort`] keeps these events in the order of reporting, each after its cause.
pub(crate) fn keep_in_turn(events: &mut [Event]) {
    for instant in events.chunk_by_mut(|a, b| a.time == b.time) {
        let mut latest = (0, 0);
        for event in instant {
            latest = latest.max(event.rank);
            event.rank = latest;
        }
    }
}

/// Sorts the events of a step, from any number of threads, into one deterministic order.
pub(crate) fn sort(events: &mut [Event]) {
    // Times are never negative, so their bits sort as they do.
    events.sort_unstable_by_key(|event| (event.time.to_bits(), event.rank, event.sequence));
}

/// A stretch of a traced ball's path. It lasts until that ball's next leg, or the end of the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub ball: Key,
    pub start: f64,
    pub path: Parabola,
    /// The leg begins at the exit of a portal, so no line joins it to the leg before.
    pub jumps: bool,
    /// The walls that support the ball. An unused entry holds the ball's own key.
    pub(crate) supports: [Key; 2],
    /// Whether `path` only approximates a curve that follows a wall.
    pub(crate) rides: bool,
}

impl Leg {
    /// The one leg of a step in which nothing touches the ball.
    #[inline]
    pub(crate) fn free(ball: Key, path: Parabola) -> Self {
        Self { ball, start: 0.0, path, jumps: false, supports: [ball; 2], rides: false }
    }
}

/// One ball's legs, among legs that are sorted by ball.
#[inline]
pub(crate) fn legs_of(legs: &[Leg], ball: Key) -> &[Leg] {
    &legs[place_of_legs(legs, ball)]
}

#[inline]
pub(crate) fn place_of_legs(legs: &[Leg], ball: Key) -> core::ops::Range<usize> {
    legs.partition_point(|leg| leg.ball < ball)..legs.partition_point(|leg| leg.ball <= ball)
}
