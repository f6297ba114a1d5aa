//! Seams between the pieces of walls.

use core::ops::ControlFlow;

use bevy_math::DVec2;

use crate::context::StepContext;
use crate::geometry::{Bounds, Form, Surface};
use crate::tolerance::{FLUSH, MOST_FLUSH, PAST_END, slop};
use crate::walls::{Frame, PieceId, Wall};

/// Whether a corner or a bulge is no contact, because it does not stand in front of a flatter
/// surface that the ball touches. This is what makes a row of tiles one floor.
pub fn is_masked(
    context: &StepContext,
    time: f64,
    (position, radius): (DVec2, f64),
    (surface, frame): (&Surface, &Frame),
    blocks: impl Fn(&Wall) -> bool,
) -> bool {
    let sharpness = surface.sharpness();
    let (Form::Round { centre, radius: bulge, .. }, 1..) = (surface.form, sharpness) else {
        return false;
    };
    let (centre, slop) = (frame.to_world(centre), slop(position, radius));
    let masks = |id: PieceId| {
        let (wall, piece) = context.walls.piece(id);
        let (mut frame, mut room) = (context.frame(wall, time), None);
        let piece = frame.true_to_size(piece, &mut room);
        let home = frame.to_home(position);
        let flush = (slop + FLUSH * radius + wall.rounding(piece)).min(MOST_FLUSH * radius);
        (0..2).filter_map(|slot| piece.surface(slot)).any(|face| {
            face.sharpness() < sharpness
                && face.faces(home, PAST_END * slop)
                && (0.0..=radius + flush.max(slop)).contains(&face.distance(home))
                && face.distance(frame.to_home(centre)) + bulge <= flush
        }) && blocks(wall)
    };
    let area = Bounds::around(position, (1.0 + MOST_FLUSH) * radius + slop);
    let found =
        |id: PieceId| if masks(id) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    context.walls.try_pieces_in(&area, found).is_break()
}
