//! The role that each wall has for a ball: whether it blocks the ball, senses it or ignores it.

use crate::body::{Body, Relation};
use crate::context::{Damage, StepContext};
use crate::tolerance::CENTRE_SLOPS;
use crate::walls::{Sensing, Wall};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Absent,
    Blocking,
    /// The wall does not block, and the ball is not yet in it.
    Awaited,
    /// The wall does not block, and the ball is in it.
    Entered,
    /// The wall acts on a ball whose centre is inside it.
    Area,
}

/// The walls of a step, without those that have broken during the step.
#[derive(Clone, Copy)]
pub struct WallView<'a> {
    pub context: &'a StepContext<'a>,
    damage: &'a Damage,
}

impl<'a> WallView<'a> {
    #[inline]
    pub fn new(context: &'a StepContext<'a>, damage: &'a Damage) -> Self {
        Self { context, damage }
    }

    #[inline]
    pub fn role(self, body: &Body, wall: &Wall) -> Role {
        let key = wall.properties.key;
        let is = |relation: Relation| body.state.is_linked(key, relation);
        if !body.properties.layers.meet(wall.properties.layers_for(body.state.limits.is_some()))
            || key == body.key
            || self.is_broken(wall)
            || body.scratch.is_out
            || (body.scratch.is_tied && wall.properties.is_portal())
        {
            Role::Absent
        } else if wall.is_area {
            Role::Area
        } else if is(Relation::InSensor) || is(Relation::Through) || is(Relation::InPortal) {
            Role::Entered
        } else if wall.lets_balls_through() {
            Role::Awaited
        } else {
            Role::Blocking
        }
    }

    #[inline]
    pub fn blocks(self, body: &Body, wall: &Wall) -> bool {
        self.role(body, wall) == Role::Blocking
    }

    #[inline]
    pub fn is_broken(self, wall: &Wall) -> bool {
        wall.properties.is_broken_by([self.damage].into_iter().chain(self.context.damage))
    }
}

/// The ball's radius for tests against a wall that does not block.
#[inline]
pub fn sensed_radius(body: &Body, wall: &Wall) -> f64 {
    match wall.properties.sensor {
        Some(Sensing::Centre) => CENTRE_SLOPS * body.flight.slop,
        _ => body.flight.radius,
    }
}
