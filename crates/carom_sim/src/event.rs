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
    /// Which piece and side of a wall it is, if that is straight.
    pub(crate) face: Option<u32>,
    /// The velocities of the other, if it is a ball.
    pub other_velocities: Option<[Vector32; 2]>,
    /// The same for the spins, which are zero where there is none.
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
    /// A shot met the other, and whether that was an entry which counts against its pierces.
    Hit {
        is_pierce: bool,
    },
    /// A shot that has pierces took this many hits off the other.
    Damaged(u32),
    Broke,
    Crushed,
    /// It has stayed too deep in another ball for too long.
    Squeezed,
    OutOfBudget,
    /// A zone took it out of play.
    Captured,
    Spent(SpentBy),
    /// It went into a portal at `from`, and came out of `exit`.
    Teleported {
        exit: Key,
        from: Vector32,
    },
    /// The other's hook gave a velocity that is not finite, or is beyond the limit.
    BadHook,
    /// The other is one of some portals or zones that hand the ball round at one instant.
    Looped,
    /// The event's `ball` is a mechanism, which has reached a stop at this speed,
    Stopped(f32),
    /// or has now made this many whole turns.
    Turned(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Seconds into the step.
    pub time: f64,
    /// With `sequence`, its place among the events of its instant. At first it is its ball's rank.
    pub(crate) rank: (u64, Key),
    pub(crate) sequence: u32,
    pub ball: Key,
    pub other: Key,
    /// The ball's centre.
    pub position: Vector32,
    pub velocity: Vector32,
    pub kind: EventKind,
}

/// Keeps events that were reported in turn, each after its cause, in that order through [`sort`].
pub(crate) fn keep_in_turn(events: &mut [Event]) {
    for instant in events.chunk_by_mut(|a, b| a.time == b.time) {
        let mut latest = (0, 0);
        for event in instant {
            latest = latest.max(event.rank);
            event.rank = latest;
        }
    }
}

/// Puts the events of a step, from any number of threads, in their one right order.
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
    /// It begins at the far end of a portal, so no line joins it to the leg before.
    pub jumps: bool,
    /// The walls that hold the ball, or its own key,
    pub(crate) supports: [Key; 2],
    /// and whether the path only stands in for a curve that follows one.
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
