//! Reports when a ball starts and stops touching a wall or another ball.
//!
//! Touches are found afterwards, from the legs that a step has flown, so asking for them changes no ball's path. The
//! exception is a wall that a touch can break, which must be handled during the step.

mod balls;
mod hits;
mod walls;

pub(crate) use balls::BallTouches;
pub(crate) use hits::hit_touched_walls;
pub(crate) use walls::WallTouches;

use crate::body::Body;
use crate::dimension::{Stored, Vector};
use crate::event::Leg;
use crate::geometry::{Parabola, Polynomial};
use crate::tolerance::{PARTED, PARTED_IN_ISLAND};

/// The `part` of a touch link to a ball. A touch link to a wall has a `part` of 0.
pub(crate) const WITH_BALL: u16 = 1;

/// The gap beyond which a touch has ended.
fn parted_gap(body: &Body) -> f64 {
    PARTED * body.flight.slop
        + if body.state.in_island { PARTED_IN_ISLAND * body.flight.radius } else { 0.0 }
}

/// A ball's legs in a step of `dt`, each with its end time. If the ball slept at first, it stood still until woken.
fn spans<'a>(body: &Body, legs: &'a [Leg], dt: f64) -> impl Iterator<Item = (Leg, f64)> + use<'a> {
    let path = Parabola::straight(body.state.position.wide(), Vector::ZERO);
    let asleep = Leg {
        ball: body.key,
        start: 0.0,
        path,
        supports: [body.key; 2],
        rides: false,
        jumps: false,
    };
    let ends = legs.iter().map(|leg| leg.start).chain([dt]);
    [asleep].into_iter().chain(legs.iter().copied()).zip(ends).filter(|(leg, end)| *end > leg.start)
}

/// The times within one interval at which a gap may cross a threshold.
#[derive(Debug, Default)]
struct Crossings(Vec<f64>);

impl Crossings {
    fn add(&mut self, mut polynomial: Polynomial, level: f64, duration: f64) {
        polynomial.0[0] -= level;
        self.0.extend(polynomial.roots(duration));
    }

    /// Visits each interval between two crossings, with its start and middle times, and then clears the crossings.
    fn stretches(&mut self, duration: f64, mut visit: impl FnMut(f64, f64)) {
        self.0.extend([0.0, duration]);
        self.0.sort_unstable_by(f64::total_cmp);
        for &[start, end] in self.0.array_windows().filter(|[start, end]| end > start) {
            visit(start, 0.5 * (start + end));
        }
        self.0.clear();
    }
}
