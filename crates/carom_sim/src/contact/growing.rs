//! Sweeps a leg against a piece of a growing wall. The gap is then not a polynomial, so it is sampled as often as it
//! could close, and its root is found by bisection.

use super::mask::is_passed;
use super::view::WallView;
use crate::body::Body;
use crate::dimension::Vector;
use crate::geometry::{Piece, Surface};
use crate::tolerance::{CLOSED, SUNK, SWEPT_PAST_END};
use crate::walls::{Frame, PieceId};

/// Near a surface, the gap is sampled each time that it could have changed by this fraction of the radius.
const FINEST_GAP: f64 = 0.25;
/// Bounds on the sampling rate: the least and the most samples per leg.
const SAMPLES: [f64; 2] = [16.0, 2048.0];
/// Enough to find a touch to within 1e-12 of the time between samples.
const BISECTIONS: u32 = 40;

pub(super) fn first_touch(view: WallView, body: &Body, id: PieceId, duration: f64) -> f64 {
    let (context, flight) = (view.context, &body.flight);
    let (wall, piece) = context.walls.piece(id);
    let ends =
        [0.0, 0.5 * duration, duration].map(|wait| (wait, context.frame(wall, flight.time + wait)));
    let closing = |(wait, frame): &(f64, Frame)| {
        let points = Vector::AXES.into_iter().flat_map(|axis| piece.extremes(axis));
        let velocities = points.map(|point| frame.velocity_at(frame.to_world(point)));
        velocities.map(|it| it.distance(flight.path.velocity_at(*wait))).fold(0.0, f64::max)
    };
    let fastest = 2.0 * ends.iter().map(closing).fold(0.0, f64::max);
    let least = (FINEST_GAP * flight.radius / fastest)
        .min(duration / SAMPLES[0])
        .max(duration / SAMPLES[1]);
    let touch_of = |slot: u8| {
        let seen = |wait: f64| -> Option<(f64, Surface, Frame)> {
            let (mut frame, mut room) = (context.frame(wall, flight.time + wait), None);
            let surface = frame.true_to_size(piece, &mut room).surface(slot)?;
            Some((surface.distance(flight.path.at(wait)), surface, frame))
        };
        let (mut start, mut from) = (0.0, seen(0.0)?.0);
        let touching = from.min(flight.radius);
        let sunk = (touching - SUNK * flight.slop).max(0.5 * touching);
        while start < duration {
            let end = (start + ((from - flight.radius).abs() / fastest).max(least)).min(duration);
            let level =
                if from > flight.radius + CLOSED * flight.slop { flight.radius } else { sunk };
            let to = seen(end)?.0;
            if from > level.max(0.0) && to <= level {
                let mut within = [start, end];
                for _ in 0..BISECTIONS {
                    let middle = 0.5 * (within[0] + within[1]);
                    within[usize::from(seen(middle)?.0 <= level)] = middle;
                }
                let ((_, surface, frame), now) = (seen(within[1])?, flight.path.after(within[1]));
                let place = (flight.time + within[1], now.position, flight.radius);
                if surface.faces(now.position, SWEPT_PAST_END * flight.slop)
                    && !surface.lets_pass(now.velocity - frame.velocity_at(now.position))
                    && !is_passed(view, (body, wall), place, (&surface, &frame))
                {
                    return Some(within[1]);
                }
            }
            (start, from) = (end, to);
        }
        None
    };
    Piece::SLOTS
        .filter(|&slot| flight.ride != Some((id, slot)))
        .filter_map(touch_of)
        .fold(f64::INFINITY, f64::min)
}
