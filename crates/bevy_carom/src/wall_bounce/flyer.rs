//! One ball's part of the step.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use carom_sim::ball::{Anchor, Link, Properties, State};
use carom_sim::fault::{Fault, bounded_vector};
use carom_sim::flight::{StepContext, clear_steps, coast, drift, is_beyond_movers};

use super::lanes::Lane;
use super::outlook::Plan;
use crate::prelude::*;

/// The most steps that a ball looks ahead.
const LONGEST_OUTLOOK: u8 = 64;

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Flyer {
    pub entity: Entity,
    pub ball: Ref<'static, Ball>,
    pub position: &'static mut BallPosition,
    pub velocity: &'static mut BallVelocity,
    pub state: &'static mut BallState,
    pub transform: &'static mut Transform,
    pub order: Ref<'static, SpawnOrder>,
    pub material: Option<Ref<'static, BounceMaterial>>,
    pub layers: Option<Ref<'static, BounceLayers>>,
    pub stuck: Option<&'static StuckTo>,
    pub smooth: Option<&'static mut SmoothMotion>,
    pub has_parent: Has<ChildOf>,
}

/// What is the same for every ball in a step.
pub(super) struct Shared<'a> {
    pub context: StepContext<'a>,
    pub gravity: Vec2,
    /// For outlooks: that of the step before, and of this one.
    pub seals: [u32; 2],
    /// For how many steps the fixed walls and the settings have not changed.
    pub steady_steps: u8,
}

impl FlyerItem<'_, '_> {
    #[inline]
    pub fn properties(&self, shared: &Shared) -> Result<Properties, Fault> {
        self.ball.properties(self.material.as_deref(), self.layers.as_deref(), shared.gravity)
    }

    #[inline]
    pub fn read(&self, properties: Properties) -> Result<carom_sim::ball::Ball, Fault> {
        let state =
            self.state.load(self.position.0, self.velocity.0, StuckTo::anchor(self.stuck)?)?;
        Ok(carom_sim::ball::Ball {
            key: self.entity.to_bits(),
            order: self.order.0,
            properties,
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
    pub fn write(
        &mut self,
        state: &State<&[Link]>,
        anchors: &mut Vec<(Entity, Option<Anchor>)>,
    ) -> bool {
        let unmoved = state.position == self.position.0 && state.velocity == self.velocity.0;
        self.move_to(state.position, state.velocity);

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

    #[inline(always)]
    pub fn plan(&mut self, plan: Plan) {
        self.state.bypass_change_detection().outlook.plan = plan;
    }

    /// Leaves the ball in the crowd for the next step, if it could be read in just as it is.
    #[inline(always)]
    pub fn take_seat(&mut self, seat: u32, state: &State<&[Link]>) {
        let stays = self.ball.kind != BallKind::Ghost
            && state.anchor.is_none()
            && self.stuck.is_none()
            && bounded_vector("position", state.position).is_ok()
            && bounded_vector("velocity", state.velocity).is_ok();
        self.plan(if stays { Plan::Seated(seat) } else { Plan::Unknown });
    }

    fn queue(&mut self, lane: &mut Lane) {
        lane.queued.push((*self.order, self.entity));
        self.plan(Plan::Seated(u32::MAX));
    }

    /// A bit for each optional part that it has.
    #[inline(always)]
    fn parts(&self) -> u32 {
        u32::from(self.material.is_some())
            | u32::from(self.layers.is_some()) << 1
            | u32::from(self.smooth.is_some()) << 2
            | u32::from(self.has_parent) << 3
    }

    /// Whether it took the step before, with the same parts and among the same walls.
    #[inline(always)]
    fn was_sealed(&self, shared: &Shared) -> bool {
        self.state.outlook.seal == shared.seals[0] | self.parts()
    }

    #[inline(always)]
    fn seal(&mut self, shared: &Shared) {
        self.state.bypass_change_detection().outlook.seal = shared.seals[1] | self.parts();
    }

    /// Whether its outlook still holds: nothing but Carom has touched it, and the walls are the same.
    #[inline(always)]
    fn is_untouched(&self, shared: &Shared) -> bool {
        self.was_sealed(shared)
            & (self.transform.translation.truncate() == self.state.drawn)
            & !(self.ball.is_changed() | self.position.is_changed() | self.velocity.is_changed())
            & !self.state.is_changed()
            & !self.material.as_ref().is_some_and(Ref::is_changed)
            & !self.layers.as_ref().is_some_and(Ref::is_changed)
            & self.stuck.is_none()
            & !(self.has_parent & self.state.lost)
    }

    /// Takes the step if its outlook says what it is. Most balls, in most steps, need no more.
    #[inline(always)]
    pub fn follow_outlook(&mut self, shared: &Shared, lane: &mut Lane) -> bool {
        if !self.is_untouched(shared) {
            return false;
        }
        match self.state.outlook.plan {
            Plan::Clear(steps @ 1..) => {
                let path = [self.position.0, self.velocity.0, self.ball.pull(shared.gravity)];
                let Some((position, velocity)) = drift(&shared.context, self.ball.radius, path)
                else {
                    return false;
                };
                self.move_to(position, velocity);
                self.plan(Plan::Clear(steps - 1));
            }
            Plan::Seated(seat) if !self.order.is_changed() => lane.kept.push(seat),
            Plan::Idle if is_beyond_movers(&shared.context, self.position.0, self.ball.radius) => {}
            _ => return false,
        }
        self.seal(shared);
        true
    }

    /// Flies the ball, or queues it for the crowd.
    #[inline(never)]
    pub fn step(mut self, shared: &Shared, lane: &mut Lane) -> Result<(), Fault> {
        let is_steady = self.was_sealed(shared) && !self.velocity.is_changed();
        self.seal(shared);
        self.plan(Plan::Unknown);
        let translation = self.transform.translation.truncate();
        if !self.has_parent && translation != self.state.drawn {
            bounded_vector("translation", translation)?;
            (self.position.0, self.state.drawn) = (translation, translation);
        }
        if self.has_parent && self.state.lost {
            return Ok(());
        } else if self.ball.kind != BallKind::Ghost {
            self.queue(lane);
            return Ok(());
        }
        let properties = self.properties(shared)?;
        let is_free = self.state.is_free() && self.stuck.is_none() && self.smooth.is_none();
        let checked = bounded_vector("position", self.position.0)
            .and(bounded_vector("velocity", self.velocity.0));
        let coasted = checked.map(|()| {
            is_free.then(|| coast(&shared.context, &properties, self.position.0, self.velocity.0))
        })?;
        let Some(end) = coasted.flatten() else {
            return self.fly(shared, lane, properties);
        };
        self.move_to(end.position, end.velocity);
        if self.state.is_at_rest() != end.at_rest {
            self.state.at_rest = end.at_rest;
        }
        // Looking ahead pays only while the game leaves the ball and the walls alone. Balls look
        // different distances, so that they do not all look again in one step.
        let most = if is_steady {
            shared.steady_steps.min(LONGEST_OUTLOOK - (self.order.0 % 16) as u8)
        } else {
            0
        };
        if most > 2 {
            self.plan(Plan::Clear(clear_steps(
                &shared.context,
                &properties,
                end.position,
                end.velocity,
                most,
            )));
        }
        Ok(())
    }

    fn fly(
        &mut self,
        shared: &Shared,
        lane: &mut Lane,
        properties: Properties,
    ) -> Result<(), Fault> {
        let events = lane.pilot.events.len();
        let Some(state) = lane.pilot.fly_alone(&shared.context, &self.read(properties)?) else {
            self.queue(lane);
            return Ok(());
        };
        if self.write(&state.with_links(&state.links[..]), &mut lane.anchors)
            && state.at_rest
            && lane.pilot.events.len() == events
            && is_beyond_movers(&shared.context, state.position, self.ball.radius)
        {
            self.plan(Plan::Idle);
        }
        if let Some(smooth) = &mut self.smooth {
            smooth.record(&lane.pilot.legs, shared.context.dt, state.position);
            lane.pilot.legs.clear();
        }
        Ok(())
    }
}
