//! Sensor balls, which report touching others. The earlier ball of a pair keeps the link.

use super::{Crowd, pair, swept};
use crate::ball::{BallKind, Relation};
use crate::event::EventKind;
use crate::flight::Pilot;

impl Crowd {
    pub(super) fn senses(&self, a: u32, b: u32) -> bool {
        !pair::are_solid(&self.bodies[a as usize], &self.bodies[b as usize])
    }

    pub(super) fn toggle_overlap(&mut self, pilot: &mut Pilot, a: u32, b: u32) {
        let (first, second) = (a.min(b) as usize, a.max(b) as usize);
        let other = self.bodies[second].key;
        let keeper = &mut self.bodies[first];
        let what = if keeper.is_linked(other, Relation::Overlap) {
            keeper.links.retain(|link| link.other != other || link.relation != Relation::Overlap);
            EventKind::Exited
        } else {
            keeper.link(other, Relation::Overlap);
            EventKind::Entered
        };
        self.report_overlap(pilot, first, second, what);
        for ball in [a, b] {
            self.bodies[ball as usize].version += 1;
        }
        for ball in [a, b] {
            self.predict(ball);
        }
    }

    /// The event's `other` is the sensor. Of two sensors it is the later.
    fn report_overlap(&self, pilot: &mut Pilot, first: usize, second: usize, what: EventKind) {
        let (first, second) = (&self.bodies[first], &self.bodies[second]);
        let (ball, sensor) = if second.properties.kind == BallKind::Sensor {
            (first, second)
        } else {
            (second, first)
        };
        pilot.report_at(self.now, ball, sensor.key, what);
    }

    /// Ends the overlaps with balls that were moved away, changed or removed between steps.
    pub(super) fn end_stale_overlaps(&mut self, pilot: &mut Pilot) {
        for ball in 0..self.bodies.len() {
            let mut rank = 0;
            while let Some(&link) = self.bodies[ball].links.get(rank) {
                rank += 1;
                if link.relation != Relation::Overlap {
                    continue;
                }
                let body = &self.bodies[ball];
                let found = self.index.in_box(&swept(body), 0, &mut self.found);
                let is_partner = |other: &usize| self.bodies[*other].key == link.other;
                let near = found.iter().map(|&other| other as usize).find(is_partner);
                if near.is_some_and(|other| {
                    pair::can_meet(body, &self.bodies[other])
                        && self.senses(ball as u32, other as u32)
                }) {
                    continue;
                }
                match (ball..self.bodies.len()).find(is_partner) {
                    Some(other) => self.report_overlap(pilot, ball, other, EventKind::Exited),
                    None if body.properties.kind == BallKind::Sensor => {
                        pilot.report_departure(body, link.other)
                    }
                    None => pilot.report(body, link.other, EventKind::Exited),
                }
                rank -= 1;
                self.bodies[ball].links.remove(rank);
            }
        }
    }
}

impl Pilot {
    /// Reports that a ball which no longer exists has left a sensor ball.
    fn report_departure(&mut self, sensor: &crate::flight::Body, gone: crate::Key) {
        self.report(sensor, sensor.key, EventKind::Exited);
        if let Some(event) = self.events.last_mut() {
            event.ball = gone;
        }
    }
}
