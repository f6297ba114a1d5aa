//! Walls that count every new touch as a hit.

use super::parted_gap;
use crate::body::{Body, Relation};
use crate::contact::{WallContact, WallView};
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::geometry::Piece;
use crate::journal::Journal;
use crate::response;
use crate::tolerance::{FLUSH, LEFT};
use crate::walls::{PieceId, Wall};

/// Counts a hit on each such wall among `near` that the ball newly touches and is not about to strike. Removes the
/// walls that break from `contacts`. Returns whether there was any hit.
#[inline]
pub(crate) fn hit_touched_walls(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    near: &[PieceId],
    contacts: &mut Vec<WallContact>,
) -> bool {
    if body.state.has(Relation::Hit) {
        forget_parted(context, body);
    }
    let mut has_hit = false;
    loop {
        let view = WallView::new(context, &journal.damage);
        let is_new = |&(wall, piece): &(&Wall, &Piece)| {
            let key = wall.properties.key;
            wall.properties.is_hit_by_touch
                && view.blocks(body, wall)
                && !body.state.is_linked(key, Relation::Hit)
                && is_within(context, body, (wall, piece), LEFT * body.flight.slop)
                && !contacts
                    .iter()
                    .any(|it| it.wall == key && strikes(it, body.flight.path.velocity))
        };
        let touched = near.iter().map(|&id| context.walls.piece(id)).filter(is_new);
        let Some((wall, _)) = touched.min_by_key(|(wall, _)| wall.rank()) else { return has_hit };
        response::hit_wall(context, journal, body, wall, 0.0);
        let is_broken = WallView::new(context, &journal.damage).is_broken(wall);
        let velocity = body.flight.path.velocity;
        contacts
            .retain(|it| it.wall != wall.properties.key || !(is_broken || it.is_struck(velocity)));
        has_hit = true;
    }
}

/// Whether the ball really strikes a contact, and does not only graze it. One slop before it grazes a corner, a ball
/// still closes on the corner, at an angle whose square is 2 × slop / radius.
fn strikes(contact: &WallContact, velocity: Vector) -> bool {
    let speed = (velocity - contact.surface_velocity).length();
    contact.is_struck(velocity)
        && (contact.flat || contact.closing(velocity) > (2.0 * FLUSH).sqrt() * speed)
}

fn forget_parted(context: &StepContext, body: &mut Body) {
    let mut links = core::mem::take(&mut body.state.links);
    links.retain(|link| {
        link.relation != Relation::Hit
            || context.walls.find(link.other).is_some_and(|(wall, mut pieces)| {
                pieces.any(|piece| is_within(context, body, (wall, piece), parted_gap(body)))
            })
    });
    body.state.links = links;
}

fn is_within(context: &StepContext, body: &Body, (wall, piece): (&Wall, &Piece), gap: f64) -> bool {
    let at = context.frame(wall, body.flight.time).to_home(body.flight.path.position);
    let point = piece.closest_point(at);
    let depth = body.flight.radius - at.distance(point);
    let is_in_front = || piece.front_at(point).dot(at - point) > 0.0 && depth < parted_gap(body);
    depth >= -gap && (!wall.one_way || is_in_front())
}
