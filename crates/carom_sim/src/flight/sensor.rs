//! Going into and out of walls that do not block.

use bevy_math::DVec2;

use super::{Body, Contact, Pilot, Role, StepContext};
use crate::ball::Relation;
use crate::event::EventKind;
use crate::geometry::Piece;
use crate::walls::{Sensing, Wall};

impl Body {
    /// The radius with which a wall that does not block sees the ball.
    #[inline]
    pub(super) fn sensed_radius(&self, wall: &Wall) -> f64 {
        if wall.properties.sensor == Some(Sensing::Centre) { 2.0 * self.slop } else { self.radius }
    }
}

impl Pilot {
    /// Takes the walls that do not block out of the contacts, and enters them.
    #[inline]
    pub(super) fn enter_walls(&mut self, context: &StepContext, body: &mut Body) {
        let mut rank = 0;
        while let Some(contact) = self.contacts.get(rank) {
            let wall = context.walls.piece(contact.surface.0).0;
            if wall.lets_balls_through() {
                let contact = self.contacts.remove(rank);
                self.enter(body, wall, &contact);
            } else {
                rank += 1;
            }
        }
        if context.walls.sets().iter().any(|set| !set.sensors.is_empty()) {
            self.enter_sensors_around(context, body);
        }
    }

    fn enter(&mut self, body: &mut Body, wall: &Wall, contact: &Contact) {
        let closes = contact.closing(body.path.velocity) > 0.0;
        if self.role(body, wall) != Role::Awaited {
            return;
        }
        if wall.properties.sensor.is_none() {
            if closes {
                self.pass_through(body, wall, contact);
            }
        } else if closes || !wall.one_way {
            body.link(wall.properties.key, Relation::InSensor);
            self.report(body, wall.properties.key, EventKind::Entered);
        }
    }

    /// A ball that was put down inside a solid sensor has crossed no outline.
    fn enter_sensors_around(&mut self, context: &StepContext, body: &mut Body) {
        let position = body.path.position;
        loop {
            let mut first: Option<&Wall> = None;
            let view = |wall: &Wall| context.frame(wall, body.time).to_home(position);
            for set in context.walls.sets() {
                set.around(&set.sensors, position, view, |wall| {
                    if self.role(body, wall) == Role::Awaited
                        && first.is_none_or(|first| wall.rank() < first.rank())
                    {
                        first = Some(wall);
                    }
                });
            }
            let Some(wall) = first else { return };
            body.link(wall.properties.key, Relation::InSensor);
            self.report(body, wall.properties.key, EventKind::Entered);
        }
    }

    /// Unlinks the walls that the ball is clear of, or that are gone.
    #[inline]
    pub(super) fn leave_walls(&mut self, context: &StepContext, body: &mut Body) {
        let mut rank = 0;
        while let Some(&link) = body.links.get(rank) {
            let sensed = link.relation == Relation::InSensor;
            if (sensed || link.relation == Relation::Through)
                && !self.is_in(context, body, link.other, sensed)
            {
                body.links.remove(rank);
                if sensed {
                    self.report(body, link.other, EventKind::Exited);
                }
            } else {
                rank += 1;
            }
        }
    }

    fn is_in(&self, context: &StepContext, body: &Body, key: crate::Key, sensed: bool) -> bool {
        let Some((wall, pieces)) = context.walls.find(key) else {
            return false;
        };
        let home: DVec2 = context.frame(wall, body.time).to_home(body.path.position);
        let reach = body.sensed_radius(wall) + 0.75 * body.slop;
        let touches = |piece: &Piece| piece.edge.closest_point(home).distance(home) <= reach;
        self.role(body, wall) != Role::Absent
            && wall.properties.sensor.is_some() == sensed
            && (pieces.clone().any(touches) || Piece::enclose(pieces, home))
    }
}
