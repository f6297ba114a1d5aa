//! Balls entering and leaving walls that do not block, such as sensors and portals.

use crate::body::{Body, Ending, Link, Relation};
use crate::contact::{Role, WallContact, WallView, sensed_radius};
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::event::EventKind;
use crate::geometry::Piece;
use crate::journal::Journal;
use crate::tolerance::LEFT;
use crate::walls::Wall;
use crate::{Key, ending, response, zone};

/// Removes the walls that do not block from `contacts`, and enters them. If entering a wall changed the ball, returns
/// that wall's key, and the ball's contacts must be found again.
#[inline]
pub fn enter_walls(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    contacts: &mut Vec<WallContact>,
) -> Option<Key> {
    let mut rank = 0;
    while let Some(contact) = contacts.get(rank) {
        let wall = context.walls.piece(contact.surface.0).0;
        if wall.lets_balls_through() && !lies_on_portal(context, body, wall, contact) {
            let contact = contacts.remove(rank);
            if enter(context, journal, body, wall, &contact) {
                return Some(contact.wall);
            }
        } else {
            rank += 1;
        }
    }
    if context.walls.sets().iter().any(|set| set.has_solid_sensors()) {
        enter_sensors_around(context, journal, body);
    }
    None
}

#[cfg(not(dim3))]
fn lies_on_portal(context: &StepContext, body: &Body, wall: &Wall, contact: &WallContact) -> bool {
    let exit = wall.exit().and_then(|exit| context.walls.find(exit));
    exit.is_some_and(|(exit, _)| crate::portal::holds(context, body, [wall, exit], contact))
}

#[cfg(dim3)]
fn lies_on_portal(_: &StepContext, _: &Body, _: &Wall, _: &WallContact) -> bool {
    false
}

fn enter(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    wall: &Wall,
    contact: &WallContact,
) -> bool {
    let closes = contact.closing(body.flight.path.velocity) > 0.0;
    if WallView::new(context, &journal.damage).role(body, wall) != Role::Awaited {
        return false;
    }
    #[cfg(not(dim3))]
    if let Some(exit) = wall.exit() {
        // A ball whose centre passes beyond the end of the portal does not cross it, even while it approaches the tip.
        let is_tip = context.walls.piece(contact.surface.0).1.is_tip(contact.surface.1);
        let crosses = closes
            && body.state.anchor.is_none()
            && (!is_tip || crosses_line(context, body, contact));
        let exit = context.walls.find(exit).filter(|_| crosses);
        return exit
            .map(|it| crate::portal::pass(context, journal, body, [wall, it.0], contact))
            .is_some();
    }
    if wall.properties.sensor.is_none() {
        if closes && wall.is_hitbox() {
            body.state.link(contact.wall, Relation::Through);
            ending::count_pierce(journal, body, contact.wall);
        } else if closes {
            response::pass_through(context, journal, body, wall, contact);
        }
    } else if closes || !wall.one_way {
        body.state.link(wall.properties.key, Relation::InSensor);
        if zone::enter(context, journal, body, wall) {
            return true;
        } else if closes && wall.properties.effect.is_none() {
            ending::count_pierce(journal, body, contact.wall);
        }
    }
    body.scratch.is_out
}

/// Whether the ball is heading towards the piece's line, extended past its ends.
#[cfg(not(dim3))]
fn crosses_line(context: &StepContext, body: &Body, contact: &WallContact) -> bool {
    let (wall, piece) = context.walls.piece(contact.surface.0);
    let frame = context.frame(wall, body.flight.time);
    let across = frame.turned(piece.edge.tangent(frame.to_home(contact.point))).perp();
    let velocity = body.flight.path.velocity - contact.surface_velocity;
    contact.normal.dot(across) * velocity.dot(across) < 0.0
}

/// Enters the solid sensors that contain the ball. This is needed for a ball placed inside one, which crossed no
/// outline.
fn enter_sensors_around(context: &StepContext, journal: &mut Journal, body: &mut Body) {
    let position = body.flight.path.position;
    loop {
        let mut first: Option<&Wall> = None;
        let view = |wall: &Wall| context.frame(wall, body.flight.time).to_home(position);
        for set in context.walls.sets() {
            set.around(true, position, view, |wall| {
                if WallView::new(context, &journal.damage).role(body, wall) == Role::Awaited
                    && wall.properties.effect.is_none()
                    && first.is_none_or(|first| wall.rank() < first.rank())
                {
                    first = Some(wall);
                }
            });
        }
        let Some(wall) = first else { return };
        body.state.link(wall.properties.key, Relation::InSensor);
        journal.report(body, wall.properties.key, EventKind::Entered);
    }
}

/// Unlinks the walls that the ball no longer overlaps, or that are gone.
#[inline]
pub fn leave_walls(context: &StepContext, journal: &mut Journal, body: &mut Body) {
    let mut rank = 0;
    while let Some(&link) = body.state.links.get(rank) {
        let sensed = link.relation == Relation::InSensor;
        if (sensed || matches!(link.relation, Relation::Through | Relation::InPortal))
            && !is_in(WallView::new(context, &journal.damage), body, link)
        {
            body.state.links.remove(rank);
            if sensed {
                journal.report(body, link.other, EventKind::Exited);
            }
        } else {
            rank += 1;
        }
    }
}

fn is_in(view: WallView, body: &Body, link: Link) -> bool {
    let context = view.context;
    let Some((wall, pieces)) = context.walls.find(link.other) else {
        return false;
    };
    let relation = match wall.properties.sensor {
        Some(_) if wall.properties.is_portal() => Relation::InPortal,
        Some(_) => Relation::InSensor,
        None => Relation::Through,
    };
    if body.state.ending == Some(Ending::Captured) {
        return body.state.anchor.is_some_and(|anchor| anchor.wall == link.other);
    } else if link.relation != relation || view.role(body, wall) == Role::Absent {
        return false;
    } else if wall.is_area {
        // Leaving a zone is found at its exact time, by the zone code.
        return true;
    }
    let home: Vector = context.frame(wall, body.flight.time).to_home(body.flight.path.position);
    let reach = sensed_radius(body, wall) + LEFT * body.flight.slop + f64::from(link.force);
    let touches = |piece: &Piece| piece.closest_point(home).distance(home) <= reach;
    pieces.clone().any(touches) || Piece::enclose(pieces, home)
}
