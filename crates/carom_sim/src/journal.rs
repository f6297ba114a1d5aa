//! Collects the events, damage and legs of a step while the step runs.

use crate::Key;
use crate::body::{Body, Relation};
use crate::context::Damage;
use crate::dimension::{Linear, Vector, Vector32};
use crate::event::{Event, EventKind, Impact, Leg};
use crate::geometry::Parabola;
use crate::walls::Mechanism;

#[derive(Debug, Default)]
pub struct Journal {
    pub events: Vec<Event>,
    pub damage: Damage,
    pub(crate) legs: Vec<Leg>,
    /// Every ball's legs are recorded, to be searched for touches.
    pub(crate) traces_all: bool,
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
        self.report_on(time, body.flight.path_from(time), body, other, kind);
    }

    /// Like `report_at`, for a leg that the ball has already left. `now` is that leg's path from `time`.
    #[inline]
    pub(crate) fn report_on(
        &mut self,
        time: f64,
        now: Parabola,
        body: &Body,
        other: Key,
        kind: EventKind,
    ) {
        self.events.push(Event {
            time,
            rank: body.rank(),
            sequence: self.events.len() as u32,
            ball: body.key,
            other,
            position: now.position.narrow(),
            velocity: now.velocity.narrow(),
            kind,
        });
    }

    #[cfg(not(dim3))]
    pub(crate) fn report_mechanism(&mut self, time: f64, mechanism: &Mechanism, kind: EventKind) {
        let &Mechanism { key, order, site, .. } = mechanism;
        self.events.push(Event {
            time,
            rank: (order, key),
            sequence: self.events.len() as u32,
            ball: key,
            other: key,
            position: site.pivot.narrow(),
            velocity: Vector32::ZERO,
            kind,
        });
    }

    /// Reports an impact of two balls, with each one's velocity before and after. `normal` points towards the first.
    /// The event belongs to the ball that was spawned earlier.
    #[inline]
    pub(crate) fn report_impact(
        &mut self,
        time: f64,
        [mut body, mut other]: [&Body; 2],
        mut normal: Vector,
        mut velocities: [[Vector; 2]; 2],
    ) {
        if other.rank() < body.rank() {
            (body, other, normal) = (other, body, -normal);
            velocities.reverse();
        }
        let [own, others] = velocities.map(|both| both.map(|velocity| velocity.narrow()));
        let impact = Impact {
            point: (other.flight.path_from(time).position + normal * other.flight.radius).narrow(),
            normal: normal.narrow(),
            velocities: own,
            face: None,
            other_velocities: Some(others),
            spins: body.spins(),
            other_spins: other.spins(),
        };
        self.report_at(time, body, other.key, EventKind::Impact(impact));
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
        if body.traced | self.traces_all {
            let still = Parabola::straight(body.flight.path.position, Vector::ZERO);
            let path = if body.scratch.stalled { still } else { body.flight.path };
            let mut held =
                body.state.links.iter().filter(|link| link.relation == Relation::Support);
            let supports = [(); 2].map(|()| held.next().map_or(body.key, |link| link.other));
            let rides = body.flight.ride.is_some();
            let (start, jumps) = (body.flight.time, body.ambient.has_jumped);
            self.legs.push(Leg { ball: body.key, start, path, jumps, supports, rides });
        }
    }
}
