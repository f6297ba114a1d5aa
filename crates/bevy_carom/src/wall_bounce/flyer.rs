//! One ball's part of the step.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use carom_sim::ball::{Anchor, State, Traits};
use carom_sim::fault::{Fault, bounded_vector};
use carom_sim::flight::{Pilot, Stage, clear_steps, coast, drift, is_beyond_movers};

use super::state::Outlook;
use crate::prelude::*;

/// The most steps that a ball looks ahead.
const LONGEST_OUTLOOK: u8 = 64;

/// What one thread collects.
#[derive(Default)]
pub(super) struct Lane {
    pub pilot: Pilot,
    /// The balls that must take turns, and whether any of them is not idle.
    pub queued: Vec<(SpawnOrder, Entity)>,
    pub restless: bool,
    pub anchors: Vec<(Entity, Option<Anchor>)>,
}

impl Lane {
    #[inline]
    fn queue(&mut self, order: SpawnOrder, ball: Entity) {
        self.queued.push((order, ball));
        self.restless = true;
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Flyer {
    pub entity: Entity,
    ball: Ref<'static, Ball>,
    position: &'static mut BallPosition,
    velocity: &'static mut BallVelocity,
    state: &'static mut BallState,
    transform: &'static mut Transform,
    order: &'static SpawnOrder,
    material: Option<Ref<'static, BounceMaterial>>,
    layers: Option<Ref<'static, BounceLayers>>,
    stuck: Option<&'static StuckTo>,
    pub smooth: Option<&'static mut SmoothMotion>,
    has_parent: Has<ChildOf>,
}

/// What is the same for every ball in a step.
pub(super) struct Shared<'a> {
    pub stage: Stage<'a>,
    pub gravity: Vec2,
    /// Changes with the fixed walls, the settings and the length of a step.
    pub epoch: u32,
    /// For how many steps it has not changed.
    pub epoch_age: u8,
}

impl FlyerItem<'_, '_> {
    #[inline]
    pub fn traits(&self, shared: &Shared) -> Result<Traits, Fault> {
        self.ball.traits(self.material.as_deref(), self.layers.as_deref(), shared.gravity)
    }

    #[inline]
    pub fn read(&self, traits: Traits) -> Result<carom_sim::ball::Ball, Fault> {
        let state =
            self.state.load(self.position.0, self.velocity.0, StuckTo::anchor(self.stuck)?)?;
        Ok(carom_sim::ball::Ball {
            key: self.entity.to_bits(),
            order: self.order.0,
            traits,
            state,
            traced: self.smooth.is_some(),
        })
    }

    #[inline(always)]
    fn move_to(&mut self, position: Vec2, velocity: Vec2) {
        self.position.set_if_neq(BallPosition(position));
        self.velocity.set_if_neq(BallVelocity(velocity));
        if !self.has_parent {
            crate::pose::place(&mut self.transform, position);
            let state = self.state.bypass_change_detection();
            (state.drawn, state.placed) = (position, true);
        }
    }

    /// Returns whether the step left the ball just as it was.
    #[inline]
    pub fn write(&mut self, state: &State, anchors: &mut Vec<(Entity, Option<Anchor>)>) -> bool {
        let unmoved = state.position == self.position.0 && state.velocity == self.velocity.0;
        self.move_to(state.position, state.velocity);
        self.state.bypass_change_detection().outlook.idle = false;
        let unchanged = self.state.holds(state);
        if !unchanged {
            self.state.store(state);
        }
        if state.anchor.is_some() != self.stuck.is_some()
            || state.anchor.is_some() && Ok(state.anchor) != StuckTo::anchor(self.stuck)
        {
            anchors.push((self.entity, state.anchor));
        }
        unmoved && unchanged && state.anchor.is_none() && self.stuck.is_none()
    }

    /// Notes that steps leave the ball as it is, unless a wall that may move is near.
    pub fn fall_idle(&mut self, shared: &Shared) {
        if is_beyond_movers(&shared.stage, self.position.0, self.ball.radius) {
            self.state.bypass_change_detection().outlook =
                Outlook { epoch: shared.epoch, idle: true, clear_steps: 0 };
        }
    }

    /// Whether its outlook still holds: nothing but Carom has touched it, and the walls are the same.
    #[inline(always)]
    fn is_untouched(&self, shared: &Shared) -> bool {
        (self.state.outlook.epoch == shared.epoch)
            & (self.transform.translation.truncate() == self.state.drawn)
            & !(self.ball.is_changed() | self.position.is_changed() | self.velocity.is_changed())
            & !self.material.as_ref().is_some_and(Ref::is_changed)
            & !self.layers.as_ref().is_some_and(Ref::is_changed)
            & self.stuck.is_none()
            & !(self.has_parent & self.state.lost)
    }

    /// Takes the step if its outlook says what it is. Most balls, in most steps, need no more.
    #[inline(always)]
    pub fn follow_outlook(&mut self, shared: &Shared, lane: &mut Lane) -> bool {
        let Outlook { idle, clear_steps, .. } = self.state.outlook;
        if !(idle || clear_steps > 0) || !self.is_untouched(shared) {
            return false;
        }
        if idle {
            let holds = is_beyond_movers(&shared.stage, self.position.0, self.ball.radius);
            if holds && self.ball.kind != BallKind::Ghost {
                lane.queued.push((*self.order, self.entity));
            }
            return holds;
        }
        let path = [self.position.0, self.velocity.0, self.ball.pull(shared.gravity)];
        let Some((position, velocity)) =
            drift(&shared.stage, self.ball.radius, path).filter(|_| self.smooth.is_none())
        else {
            return false;
        };
        self.move_to(position, velocity);
        self.state.bypass_change_detection().outlook.clear_steps -= 1;
        true
    }

    /// Flies the ball, or queues it for the crowd.
    #[inline(never)]
    pub fn step(mut self, shared: &Shared, lane: &mut Lane) -> Result<(), Fault> {
        let before = core::mem::take(&mut self.state.bypass_change_detection().outlook);
        let is_steady = before.epoch == shared.epoch && !self.velocity.is_changed();
        let translation = self.transform.translation.truncate();
        if !self.has_parent && translation != self.state.drawn {
            bounded_vector("translation", translation)?;
            (self.position.0, self.state.drawn) = (translation, translation);
        }
        if self.has_parent && self.state.lost {
            return Ok(());
        } else if self.ball.kind != BallKind::Ghost {
            lane.queue(*self.order, self.entity);
            return Ok(());
        }
        let traits = self.traits(shared)?;
        let is_free = self.state.is_free() && self.stuck.is_none() && self.smooth.is_none();
        let checked = bounded_vector("position", self.position.0)
            .and(bounded_vector("velocity", self.velocity.0));
        let coasted = checked.map(|()| {
            is_free.then(|| coast(&shared.stage, &traits, self.position.0, self.velocity.0))
        })?;
        let Some(end) = coasted.flatten() else {
            return self.fly(shared, lane, traits);
        };
        self.move_to(end.position, end.velocity);
        if self.state.is_at_rest() != end.at_rest {
            self.state.at_rest = end.at_rest;
        }
        // Looking ahead pays only while the game leaves the ball and the walls alone. Balls look
        // different distances, so that they do not all look again in one step.
        let most = if is_steady {
            shared.epoch_age.min(LONGEST_OUTLOOK - (self.order.0 % 16) as u8)
        } else {
            0
        };
        let clear_steps = if most > 2 {
            clear_steps(&shared.stage, &traits, end.position, end.velocity, most)
        } else {
            0
        };
        self.state.bypass_change_detection().outlook =
            Outlook { epoch: shared.epoch, idle: false, clear_steps };
        Ok(())
    }

    fn fly(&mut self, shared: &Shared, lane: &mut Lane, traits: Traits) -> Result<(), Fault> {
        let events = lane.pilot.events.len();
        let Some(state) = lane.pilot.fly_alone(&shared.stage, &self.read(traits)?) else {
            lane.queue(*self.order, self.entity);
            return Ok(());
        };
        self.state.bypass_change_detection().outlook.epoch = shared.epoch;
        if self.write(&state, &mut lane.anchors)
            && state.at_rest
            && lane.pilot.events.len() == events
        {
            self.fall_idle(shared);
        }
        if let Some(smooth) = &mut self.smooth {
            smooth.record(&lane.pilot.legs, shared.stage.dt, state.position);
            lane.pilot.legs.clear();
        }
        Ok(())
    }

    pub fn is_ghost(&self) -> bool {
        self.ball.kind == BallKind::Ghost
    }
}
