//! One ball among walls.
//!
//! A flight is a series of legs, each a parabola. At the start of a leg the ball is *settled*: it
//! meets what it touches, and its acceleration is chosen. The leg is then *swept* to its first
//! touch, and the ball *advances* there.

mod body;
mod coast;
mod contact;
mod impact;
mod orbit;
mod outlook;
mod response;
mod search;
mod sensor;
mod solo;
mod support;

pub(crate) use body::Body;
pub use coast::{Coasted, coast, is_beyond_movers};
pub(crate) use contact::{Contact, gentle_speed, is_masked};
pub(crate) use impact::rub;
pub use outlook::{clear_steps, drift};
pub(crate) use solo::Solo;

use bevy_math::DVec2;
use bevy_platform::collections::HashMap;

use crate::Key;
use crate::ball::{Ball, Relation, State};
use crate::event::{Event, EventKind, Leg};
use crate::geometry::Parabola;
use crate::walls::{Frame, PieceId, Wall, Walls};

/// What a step is given.
#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    pub walls: Walls<'a>,
    pub dt: f64,
    /// The most legs for one ball in one step.
    pub budget: u32,
    /// Moving walls stand still, where the step would leave them.
    pub frozen: bool,
}

impl StepContext<'_> {
    #[inline]
    pub(crate) fn frame(&self, wall: &Wall, time: f64) -> Frame {
        match wall.motion {
            Some(motion) if !self.frozen => motion.frame(time, self.dt),
            _ => Frame::STILL,
        }
    }
}

/// What a wall is to a ball just now.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Absent,
    Blocking,
    /// It does not block, and the ball is not yet in it.
    Awaited,
    /// It does not block, and the ball is in it.
    Entered,
}

/// Flies balls and collects what happens. Each thread has its own.
#[derive(Debug, Default)]
pub struct Pilot {
    pub events: Vec<Event>,
    pub legs: Vec<Leg>,
    /// The hits that each breakable wall has taken.
    pub damage: HashMap<Key, u32>,
    /// Walls that broke since the crowd last looked.
    pub(crate) broken: Vec<Key>,
    pub(crate) contacts: Vec<Contact>,
    near: Vec<PieceId>,
    /// The ball flies out of turn, so it must not change a wall.
    alone: bool,
    met_breakable: bool,
}

impl Pilot {
    /// Drops all that was reported, and mends every wall.
    pub fn forget(&mut self) {
        self.events.clear();
        self.legs.clear();
        self.damage.clear();
        self.broken.clear();
    }

    /// Flies one step of a ball that meets no other. Returns `None`, having reported nothing, if it
    /// reaches a wall that can break: it must then take its turn in the crowd.
    pub fn fly_alone(&mut self, context: &StepContext, ball: &Ball) -> Option<State> {
        let marks = (self.events.len(), self.legs.len());
        let mut body = Body::new(ball);
        (self.alone, self.met_breakable) = (true, false);
        self.fly(context, &mut body, context.dt, |pilot| pilot.met_breakable);
        self.alone = false;
        if self.met_breakable {
            self.events.truncate(marks.0);
            self.legs.truncate(marks.1);
            return None;
        }
        Some(body.finish())
    }

    /// Flies until a time, or until `done` says so at the start of a leg.
    pub(crate) fn fly(
        &mut self,
        context: &StepContext,
        body: &mut Body,
        until: f64,
        done: impl Fn(&Self) -> bool,
    ) {
        loop {
            self.plan(context, body, until);
            if done(self) {
                return;
            }
            body.advance(context, body.due);
            if body.time >= until && !body.strikes {
                return;
            }
        }
    }

    /// Settles the ball and sweeps its next leg, which sets `path`, `due` and `strikes`.
    #[inline]
    pub(crate) fn plan(&mut self, context: &StepContext, body: &mut Body, until: f64) {
        let struck = core::mem::take(&mut body.strikes);
        body.legs += 1;
        if body.legs > context.budget {
            self.stall(body);
        }
        (body.due, body.ride) = (until, None);
        if !body.stalled {
            let remaining = until - body.time;
            body.measure(context);
            let open = if struck { None } else { body.fly_in_the_open(context, remaining) };
            body.in_the_open = open.is_some();
            let duration = open.unwrap_or_else(|| self.settle(context, body, struck, remaining));
            if duration < remaining {
                body.due = body.time + duration;
            }
            if !body.in_the_open {
                self.sweep(context, body);
            }
        }
        if body.traced {
            let still = Parabola::straight(body.path.position, DVec2::ZERO);
            let path = if body.stalled { still } else { body.path };
            self.legs.push(Leg { ball: body.key, start: body.time, path });
        }
    }

    /// Returns for how long the chosen acceleration holds.
    fn settle(
        &mut self,
        context: &StepContext,
        body: &mut Body,
        struck: bool,
        remaining: f64,
    ) -> f64 {
        if !body.links.is_empty() {
            body.links.retain(|link| link.relation != Relation::Support);
        }
        if body.anchor.is_some() {
            body.follow_anchor(context, remaining);
        }
        self.leave_walls(context, body);
        self.gather(context, body, 0.0);
        if body.anchor.is_none() && !self.contacts.is_empty() {
            self.strike(context, body, struck);
            body.follow_anchor(context, remaining);
        }
        if body.anchor.is_some() { f64::INFINITY } else { self.support(context, body, remaining) }
    }

    /// Holds the ball where it is for the rest of the step.
    pub(crate) fn stall(&mut self, body: &mut Body) {
        if !core::mem::replace(&mut body.stalled, true) {
            self.report(body, body.key, EventKind::OutOfBudget);
        }
    }

    pub(crate) fn report(&mut self, body: &Body, other: Key, what: EventKind) {
        self.report_at(body.time, body, other, what);
    }

    #[inline]
    pub(crate) fn report_at(&mut self, time: f64, body: &Body, other: Key, what: EventKind) {
        let now = body.path.after(time - body.time);
        self.events.push(Event {
            time,
            order: body.order,
            sequence: self.events.len() as u32,
            ball: body.key,
            other,
            position: now.position.as_vec2(),
            velocity: now.velocity.as_vec2(),
            kind: what,
        });
    }

    #[inline]
    fn role(&self, body: &Body, wall: &Wall) -> Role {
        let key = wall.properties.key;
        if !body.properties.layers.meet(wall.properties.layers)
            || key == body.key
            || self.is_broken(wall)
        {
            Role::Absent
        } else if body.is_linked(key, Relation::InSensor) || body.is_linked(key, Relation::Through)
        {
            Role::Entered
        } else if wall.lets_balls_through() {
            Role::Awaited
        } else {
            Role::Blocking
        }
    }

    #[inline]
    fn is_broken(&self, wall: &Wall) -> bool {
        let taken = || self.damage.get(&wall.properties.key).copied().unwrap_or(0);
        wall.properties.hits_left.is_some_and(|left| taken() >= left)
    }
}
