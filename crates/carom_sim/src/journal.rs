//! What a step has to tell, as it goes.

use bevy_math::DVec2;

use crate::Key;
use crate::body::Body;
use crate::context::Damage;
use crate::event::{Event, EventKind, Leg};
use crate::geometry::Parabola;

#[derive(Debug, Default)]
pub struct Journal {
    pub events: Vec<Event>,
    pub damage: Damage,
    pub(crate) legs: Vec<Leg>,
    /// Walls that broke since the scheduler last looked.
    pub(crate) broken: Vec<Key>,
}

impl Journal {
    /// Adds this step's hits to those of earlier steps.
    #[inline]
    pub fn add_damage_to(&self, total: &mut Damage) {
        for (&wall, &hits) in &self.damage {
            let total = total.entry(wall).or_insert(0);
            *total = total.saturating_add(hits);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.events.clear();
        self.legs.clear();
        self.damage.clear();
        self.broken.clear();
    }

    #[inline]
    pub(crate) fn report(&mut self, body: &Body, other: Key, kind: EventKind) {
        self.report_at(body.flight.time, body, other, kind);
    }

    #[inline]
    pub(crate) fn report_at(&mut self, time: f64, body: &Body, other: Key, kind: EventKind) {
        let now = body.flight.path_from(time);
        self.events.push(Event {
            time,
            rank: body.rank(),
            sequence: self.events.len() as u32,
            ball: body.key,
            other,
            position: now.position.as_vec2(),
            velocity: now.velocity.as_vec2(),
            kind,
        });
    }

    /// Holds the ball where it is for the rest of the step.
    pub(crate) fn stall(&mut self, body: &mut Body) {
        if !core::mem::replace(&mut body.scratch.stalled, true) {
            self.report(body, body.key, EventKind::OutOfBudget);
        }
    }

    /// Records the leg that a ball begins, if it is traced.
    #[inline]
    pub(crate) fn trace(&mut self, body: &Body) {
        if body.traced {
            let still = Parabola::straight(body.flight.path.position, DVec2::ZERO);
            let path = if body.scratch.stalled { still } else { body.flight.path };
            self.legs.push(Leg { ball: body.key, start: body.flight.time, path });
        }
    }
}
