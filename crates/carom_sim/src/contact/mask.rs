//! Surfaces that make no contact, even though a ball is within reach of them.

use core::ops::ControlFlow;

use super::view::WallView;
use crate::body::{Body, Relation};
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::geometry::{Bounds, Parabola, Piece, Surface};
use crate::tolerance::{FLUSH, MASKS_PAST_END, MOST_FLUSH, ROUNDING_DIP, slop};
use crate::walls::{Frame, PieceId, Wall};

/// Whether a ball ignores this surface at a given time and position, although the surface's wall blocks the ball.
/// `reach` is the distance from that position within which walls are being searched for.
#[inline]
pub(super) fn is_passed(
    view: WallView,
    (body, wall): (&Body, &Wall),
    (time, position, reach): (f64, Vector, f64),
    (surface, frame): (&Surface, &Frame),
) -> bool {
    let (context, home) = (view.context, frame.to_home(position));
    let is_seam = || {
        let front = frame.turned(surface.normal(home).unwrap_or_default()) * body.flight.slop;
        is_in_rest_of_solid(context, wall, time, position + front)
    };
    let blocks =
        |it: &Wall, distance: f64| view.blocks(body, it) && !is_coming_through(body, it, distance);
    is_coming_through(body, wall, surface.distance(home))
        || (wall.properties.part_of.is_some() && is_seam())
        || is_masked(context, time, (position, reach), (surface, frame), blocks)
}

/// A one-way wall blocks a ball only if the ball has been fully in front of it, or was placed inside it.
fn is_coming_through(body: &Body, wall: &Wall, distance: f64) -> bool {
    let flight = &body.flight;
    let is = |relation: Relation| body.state.is_linked(wall.properties.key, relation);
    let was_put = body.ambient.has_jumped || (body.state.remainder.is_none() && flight.time == 0.0);
    wall.one_way
        && flight.radius - distance > FLUSH * flight.radius + 2.0 * ROUNDING_DIP * flight.slop
        && !(was_put || is(Relation::Support) || is(Relation::Load))
}

/// Whether a point is in another part of the solid that a wall is part of.
fn is_in_rest_of_solid(context: &StepContext, wall: &Wall, time: f64, point: Vector) -> bool {
    let holds = |other: &Wall| {
        other.properties.part_of == wall.properties.part_of
            && !core::ptr::eq(other, wall)
            && context.walls.find(other.properties.key).is_some_and(|(_, pieces)| {
                Piece::enclose(pieces, context.frame(other, time).to_home(point))
            })
    };
    let found = |other: &Wall| {
        if holds(other) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    context.walls.sets().iter().any(|set| set.try_solids_near(false, point, found).is_break())
}

/// Whether a corner or a bulge makes no contact, because it does not stick out in front of a flatter surface that the
/// ball touches. This makes a row of tiles act as one floor. `blocks` says whether a wall at a given distance blocks
/// the ball.
pub fn is_masked(
    context: &StepContext,
    time: f64,
    (position, radius): (Vector, f64),
    (surface, frame): (&Surface, &Frame),
    blocks: impl Fn(&Wall, f64) -> bool,
) -> bool {
    let sharpness = surface.sharpness();
    let Some(core) = (sharpness > 0).then(|| surface.core(frame.to_home(position))).flatten()
    else {
        return false;
    };
    let (centre, bulge, slop) = (frame.to_world(core.centre), core.radius, slop(position, radius));
    let masks = |id: PieceId| {
        let (wall, piece) = context.walls.piece(id);
        let (mut frame, mut room) = (context.frame(wall, time), None);
        let piece = frame.true_to_size(piece, &mut room);
        let home = frame.to_home(position);
        let flush = (slop + FLUSH * radius + wall.rounding(piece)).min(MOST_FLUSH * radius);
        let near = piece.slots_near(
            &Parabola::straight(home, Vector::ZERO),
            0.0,
            radius + flush.max(slop),
        );
        near.filter(|slot| Piece::BLUNT_SLOTS.contains(slot))
            .filter_map(|slot| piece.surface(slot))
            .any(|face| {
                face.sharpness() < sharpness
                    && face.faces(home, MASKS_PAST_END * slop)
                    && (0.0..=radius + flush.max(slop)).contains(&face.distance(home))
                    && face.distance(frame.to_home(centre)) + bulge <= flush
                    && blocks(wall, face.distance(home))
            })
    };
    let area = Bounds::around(position, (1.0 + MOST_FLUSH) * radius + slop);
    let found =
        |id: PieceId| if masks(id) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    context.walls.try_pieces_in(&area, found).is_break()
}
