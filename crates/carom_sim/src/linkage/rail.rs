//! Balls on rails. A bilateral solver row keeps a ball on its rail. This module handles placing, corners and breaks.

use bevy_math::DVec2;

use crate::body::Body;
use crate::tolerance::{LINKED_GAP, REST_TIME, ROUNDING};
use crate::walls::{Rail, Spot};

/// Moves a ball to its distance along the rail, in case the game has changed the ball, the rail or that distance.
/// Returns the ball's spot on the rail.
pub(super) fn mount(rail: &Rail, (distance, piece): (Option<f32>, u32), body: &mut Body) -> Spot {
    let (position, rounding) = (body.flight.path.position, ROUNDING * rail.length());
    let spot = distance.map_or_else(|| rail.nearest(position), |it| rail.at(it.into(), piece));
    let near =
        LINKED_GAP * f64::from(body.properties.radius) + rounding + ROUNDING * position.length();
    if body.flies() && spot.point.distance(position) > near {
        body.flight.path.position = spot.point;
    }
    spot
}

/// Takes a ball round a corner that it has reached, at full speed. A ball too slow to bounce stops there instead, so
/// that it can rest in a V. Returns the ball's piece, and the ends of that piece at which the ball is.
pub(super) fn round_corner(
    rail: &Rail,
    piece: u32,
    body: &mut Body,
) -> (u32, impl Iterator<Item = usize> + use<>) {
    let (mut spot, slop) = (rail.follow(piece, body.flight.path.position), body.flight.slop);
    let speed = body.flight.path.velocity.dot(spot.direction);
    let end = usize::from(speed > 0.0);
    if spot.room[end] <= slop
        && speed.abs() > body.own_forces().0.length() * REST_TIME
        && let Some(next) = rail.beyond(spot.piece, end)
    {
        spot = rail.end_of(next, 1 - end);
        (body.flight.path.position, body.flight.path.velocity) =
            (spot.point, spot.direction * speed);
    }
    (spot.piece, (0..2).filter(move |&end| spot.room[end] <= slop))
}

/// Whether moving from `from` to `to`, in either direction along the rail, passes a break.
pub(super) fn passes_break(rail: &Rail, piece: u32, [from, to]: [DVec2; 2], slop: f64) -> bool {
    let [from, to] = [from, to].map(|point| rail.follow(piece, point));
    (0..2).any(|end| to.room[end] <= 0.0 && (from.room[end] > slop || from.piece != to.piece))
}
