//! The surfaces that a ball touches now.

use super::mask::is_passed;
use super::material::restitution_threshold;
use super::view::{Role, WallView, sensed_radius};
use super::wall::WallContact;
use crate::body::Body;
use crate::dimension::{IS_3D, Linear, Rotary, Vector};
use crate::geometry::{Bounds, PARALLEL, Parabola};
use crate::tolerance::{ENTERED, PAST_END};
use crate::walls::PieceId;

/// The most contacts that share pressure. Any more come from overlapping walls, and add nothing.
const MOST_SHARING: usize = 16;

/// Replaces `found` with the blocking surfaces within the slop plus `margin`, and the surfaces that the ball is about
/// to enter, sorted by rank. `near` is only a scratch buffer.
#[inline]
pub fn find_walls(
    view: WallView,
    body: &Body,
    margin: f64,
    near: &mut Vec<PieceId>,
    found: &mut Vec<WallContact>,
) {
    found.clear();
    let reach = body.flight.radius + body.flight.slop + margin;
    view.context.walls.list_pieces_in(&Bounds::around(body.flight.path.position, reach), near);
    for &id in near.iter() {
        find_on_piece(view, body, id, margin, found);
    }
    if found.len() > 1 {
        found.sort_unstable_by_key(|contact| contact.rank);
        if IS_3D {
            drop_seams(found);
        }
    }
}

/// Many coplanar triangles may meet under a ball. Keeps only the first of their contacts.
fn drop_seams(found: &mut Vec<WallContact>) {
    for rank in (1..found.len()).rev() {
        let own = &found[rank];
        let is_same = |it: &WallContact| {
            it.wall == own.wall
                && it.flat
                && own.flat
                && it.normal.distance(own.normal) < PARALLEL
                && (it.gap - own.gap).abs() < PARALLEL * own.point.abs().max_element().max(1.0)
        };
        if found[..rank].iter().any(is_same) {
            found.remove(rank);
        }
    }
}

/// Buffers for listing the walls that block a ball, for the solvers that take many balls at once.
#[derive(Debug, Default)]
pub struct BlockingWalls {
    near: Vec<PieceId>,
    found: Vec<WallContact>,
}

impl BlockingWalls {
    pub fn find(&mut self, view: WallView, body: &Body, margin: f64) -> &[WallContact] {
        find_walls(view, body, margin, &mut self.near, &mut self.found);
        self.found
            .retain(|contact| !view.context.walls.piece(contact.surface.0).0.lets_balls_through());
        share_pressure(body, &mut self.found);
        &self.found
    }
}

fn find_on_piece(
    view: WallView,
    body: &Body,
    id: PieceId,
    margin: f64,
    found: &mut Vec<WallContact>,
) {
    let context = view.context;
    let (wall, piece) = context.walls.piece(id);
    let (mut frame, mut room) = (context.frame(wall, body.flight.time), None);
    let is_measured_truly = frame.growth.is_some() && view.blocks(body, wall);
    let piece = if is_measured_truly { frame.true_to_size(piece, &mut room) } else { piece };
    let home = frame.to_home(body.flight.path.position);
    if !piece.may_be_within(home, body.flight.radius + 2.0 * body.flight.slop + margin) {
        return;
    }
    let role = view.role(body, wall);
    let reach = match role {
        Role::Absent | Role::Entered | Role::Area => return,
        Role::Blocking => body.flight.radius + body.flight.slop + margin,
        Role::Awaited => sensed_radius(body, wall) + ENTERED * body.flight.slop,
    };
    for slot in piece.slots_near(&Parabola::straight(home, Vector::ZERO), 0.0, reach) {
        let Some(surface) = piece.surface(slot) else { continue };
        if !surface.faces(home, PAST_END * body.flight.slop)
            || !(0.0..=reach).contains(&surface.distance(home))
        {
            continue;
        }
        if surface.one_way_tip
            && surface.lets_pass(frame.turned_home(
                body.flight.path.velocity - frame.velocity_at(body.flight.path.position),
            ))
        {
            continue;
        }
        let place = (body.flight.time, body.flight.path.position, body.flight.radius + margin);
        if role == Role::Blocking && is_passed(view, (body, wall), place, (&surface, &frame)) {
            continue;
        }
        found.extend(WallContact::new(body, (wall, piece, (id, slot)), &surface, &frame));
    }
}

/// Raises each contact's restitution threshold by the pressure from the other contacts. A ball that slides down one
/// wall can be pressed against a second wall, even if gravity alone would not press it there.
#[inline]
pub fn share_pressure(body: &Body, contacts: &mut [WallContact]) {
    let count = contacts.len().min(MOST_SHARING);
    for slope in (0..count).filter(|_| count > 1) {
        let contact @ WallContact { normal, press, material, .. } = contacts[slope];
        let mut drive = Vector::ZERO;
        if body.state.spin.is_some() || contact.is_belt {
            drive = normal.swirl(contact.slip(body).sense() * -material.most_friction(press));
        }
        for other in contacts[..count].iter_mut().filter(|_| press > 0.0) {
            let shared =
                (other.press - press * normal.dot(other.normal)).min(body.forces().0.length());
            // Friction from a belt, or on a spinning ball, drives the ball as gravity would.
            let driven = -drive.dot(other.normal);
            other.threshold =
                other.threshold.max(restitution_threshold(shared.max(driven), body.flight.slop));
        }
    }
}
