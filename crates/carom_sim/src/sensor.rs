//! Going into and out of walls that do not block.

use bevy_math::DVec2;

use crate::body::{Body, Link, Relation};
use crate::contact::{Role, WallContact, WallView, sensed_radius};
use crate::context::StepContext;
use crate::event::EventKind;
use crate::geometry::Piece;
use crate::journal::Journal;
use crate::response;
use crate::tolerance::LEFT;
use crate::walls::Wall;

/// Takes the walls that do not block out of the contacts, and enters them.
#[inline]
pub fn enter_walls(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    contacts: &mut Vec<WallContact>,
) {
    let mut rank = 0;
    while let Some(contact) = contacts.get(rank) {
        let wall = context.walls.piece(contact.surface.0).0;
        if wall.lets_balls_through() {
            let contact = contacts.remove(rank);
            enter(context, journal, body, wall, &contact);
        } else {
            rank += 1;
        }
    }
    if context.walls.sets().iter().any(|set| !set.sensors.is_empty()) {
        enter_sensors_around(context, journal, body);
    }
}

fn enter(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    wall: &Wall,
    contact: &WallContact,
) {
    let closes = contact.closing(body.flight.path.velocity) > 0.0;
    if WallView::new(context, &journal.damage).role(body, wall) != Role::Awaited {
        return;
    }
    if wall.properties.sensor.is_none() {
        if closes {
            response::pass_through(context, journal, body, wall, contact);
        }
    } else if closes || !wall.one_way {
        body.state.link(wall.properties.key, Relation::InSensor);
        journal.report(body, wall.properties.key, EventKind::Entered);
    }
}

/// A ball that was put down inside a solid sensor has crossed no outline.
fn enter_sensors_around(context: &StepContext, journal: &mut Journal, body: &mut Body) {
    let position = body.flight.path.position;
    loop {
        let mut first: Option<&Wall> = None;
        let view = |wall: &Wall| context.frame(wall, body.flight.time).to_home(position);
        for set in context.walls.sets() {
            set.around(&set.sensors, position, view, |wall| {
                if WallView::new(context, &journal.damage).role(body, wall) == Role::Awaited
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

/// Unlinks the walls that the ball is clear of, or that are gone.
#[inline]
pub fn leave_walls(context: &StepContext, journal: &mut Journal, body: &mut Body) {
    let mut rank = 0;
    while let Some(&link) = body.state.links.get(rank) {
        let sensed = link.relation == Relation::InSensor;
        if (sensed || link.relation == Relation::Through)
            && !is_in(WallView::new(context, &journal.damage), body, link, sensed)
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

fn is_in(view: WallView, body: &Body, link: Link, sensed: bool) -> bool {
    let context = view.context;
    let Some((wall, pieces)) = context.walls.find(link.other) else {
        return false;
    };
    let home: DVec2 = context.frame(wall, body.flight.time).to_home(body.flight.path.position);
    let reach = sensed_radius(body, wall) + LEFT * body.flight.slop + f64::from(link.force);
    let touches = |piece: &Piece| piece.edge.closest_point(home).distance(home) <= reach;
    view.role(body, wall) != Role::Absent
        && wall.properties.sensor.is_some() == sensed
        && (pieces.clone().any(touches) || Piece::enclose(pieces, home))
}
