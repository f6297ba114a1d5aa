//! The step: components in, the simulation, components out.

use core::num::NonZeroU32;
use core::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_platform::time::Instant;
use bevy_transform::components::Transform;
use bevy_utils::Parallel;
use carom_sim::ball::{Anchor, State, Traits};
use carom_sim::crowd::Crowd;
use carom_sim::event;
use carom_sim::fault::{Fault, bounded_vector};
use carom_sim::flight::{Pilot, Stage, coast, is_beyond_movers};

use crate::faults::{Faults, Part};
use crate::prelude::*;
use crate::settings::Clock;
use crate::walls::WallIndex;

/// Fewer balls than this are not worth waking another thread for.
const LEAST_BATCH: usize = 512;

/// What one thread collects.
#[derive(Default)]
struct Lane {
    pilot: Pilot,
    /// The balls that must take turns.
    queued: Vec<(SpawnOrder, Entity)>,
    anchors: Vec<(Entity, Option<Anchor>)>,
}

/// Buffers that are kept so that a steady step allocates nothing, and the last step's outcome.
#[derive(Resource, Default)]
pub(super) struct Stepper {
    lanes: Parallel<Lane>,
    main: Lane,
    crowd: Crowd,
    /// All that a ball at rest depends on besides itself, and a number that changes with it.
    conditions: (u32, f64, Option<BounceSettings>),
    epoch: u32,
    pub started_at: f64,
    pub took: Option<Duration>,
}

impl Stepper {
    /// Holds the step's events, sorted, and its damage.
    pub fn outcome(&mut self) -> &mut Pilot {
        &mut self.main.pilot
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Flyer {
    entity: Entity,
    ball: Ref<'static, Ball>,
    position: &'static mut BallPosition,
    velocity: &'static mut BallVelocity,
    state: &'static mut BallState,
    transform: &'static mut Transform,
    order: &'static SpawnOrder,
    material: Option<Ref<'static, BounceMaterial>>,
    layers: Option<Ref<'static, BounceLayers>>,
    stuck: Option<&'static StuckTo>,
    smooth: Option<&'static mut SmoothMotion>,
    has_parent: Has<ChildOf>,
}

/// What is the same for every ball in a step.
struct Shared<'a> {
    stage: Stage<'a>,
    gravity: Vec2,
    epoch: Option<NonZeroU32>,
}

impl FlyerItem<'_, '_> {
    #[inline]
    fn traits(&self, shared: &Shared) -> Result<Traits, Fault> {
        self.ball.traits(self.material.as_deref(), self.layers.as_deref(), shared.gravity)
    }

    #[inline]
    fn read(&self, traits: Traits) -> Result<carom_sim::ball::Ball, Fault> {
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

    #[inline]
    fn move_to(&mut self, position: Vec2, velocity: Vec2) {
        self.position.set_if_neq(BallPosition(position));
        self.velocity.set_if_neq(BallVelocity(velocity));
        if !self.has_parent {
            crate::pose::place(&mut self.transform, position);
            let state = self.state.bypass_change_detection();
            (state.drawn, state.placed) = (position, true);
        }
    }

    #[inline]
    fn write(&mut self, state: &State, anchors: &mut Vec<(Entity, Option<Anchor>)>) {
        self.move_to(state.position, state.velocity);
        self.state.store(state);
        if state.anchor.is_some() != self.stuck.is_some()
            || state.anchor.is_some() && Ok(state.anchor) != StuckTo::anchor(self.stuck)
        {
            anchors.push((self.entity, state.anchor));
        }
    }

    /// Whether this step would again leave it just as it is.
    #[inline]
    fn is_idle(&self, shared: &Shared) -> bool {
        self.state.idle_in.is_some()
            && self.state.idle_in == shared.epoch
            && !(self.ball.is_changed() || self.position.is_changed() || self.velocity.is_changed())
            && !self.material.as_ref().is_some_and(Ref::is_changed)
            && !self.layers.as_ref().is_some_and(Ref::is_changed)
            && self.stuck.is_none()
            && is_beyond_movers(&shared.stage, self.position.0, self.ball.radius)
    }

    /// Flies the ball, or queues it for the crowd.
    #[inline]
    fn step(&mut self, shared: &Shared, lane: &mut Lane) -> Result<(), Fault> {
        let translation = self.transform.translation.truncate();
        if !self.has_parent && translation != self.state.drawn {
            bounded_vector("translation", translation)?;
            (self.position.0, self.state.drawn) = (translation, translation);
        }
        if (self.has_parent && self.state.lost) || self.is_idle(shared) {
            return Ok(());
        }
        self.state.bypass_change_detection().idle_in = None;
        if self.ball.kind != BallKind::Ghost {
            lane.queued.push((*self.order, self.entity));
            return Ok(());
        }
        let traits = self.traits(shared)?;
        if self.state.is_free() && self.stuck.is_none() && self.smooth.is_none() {
            bounded_vector("position", self.position.0)?;
            bounded_vector("velocity", self.velocity.0)?;
            if let Some(end) = coast(&shared.stage, &traits, self.position.0, self.velocity.0) {
                self.move_to(end.position, end.velocity);
                if self.state.is_at_rest() != end.at_rest {
                    self.state.coasted(end.at_rest);
                }
                return Ok(());
            }
        }
        self.fly(shared, lane, traits)
    }

    #[inline(never)]
    fn fly(&mut self, shared: &Shared, lane: &mut Lane, traits: Traits) -> Result<(), Fault> {
        let mut ball = self.read(traits)?;
        let events = lane.pilot.events.len();
        let Some(state) = lane.pilot.fly_alone(&shared.stage, &ball) else {
            lane.queued.push((*self.order, self.entity));
            return Ok(());
        };
        self.write(&state, &mut lane.anchors);
        if let Some(smooth) = &mut self.smooth {
            smooth.record(&lane.pilot.legs, shared.stage.dt, state.position);
            lane.pilot.legs.clear();
        }
        ball.state.at_rest = true;
        if state == ball.state
            && lane.pilot.events.len() == events
            && is_beyond_movers(&shared.stage, state.position, traits.radius)
        {
            self.state.idle_in = shared.epoch;
        }
        Ok(())
    }
}

pub(super) fn step_balls(
    mut stepper: ResMut<Stepper>,
    mut flyers: Query<Flyer>,
    index: Res<WallIndex>,
    clock: Clock,
    faults: Res<Faults>,
    mut commands: Commands,
) {
    let (began, dt, settings) = (Instant::now(), clock.step(), clock.settings());
    if dt == 0.0 {
        return;
    }
    faults.pass(Entity::PLACEHOLDER, Part::Settings, clock.check());
    let Stepper { lanes, main, crowd, conditions, epoch, started_at, took } = &mut *stepper;
    if core::mem::replace(conditions, (index.revision, dt, Some(settings))) != *conditions {
        *epoch = epoch.wrapping_add(1);
    }
    let shared = Shared {
        stage: clock.stage(&index, dt),
        gravity: settings.gravity,
        epoch: NonZeroU32::new(*epoch),
    };
    main.pilot.forget();

    let step = |lane: &mut Lane, mut flyer: FlyerItem| {
        faults.pass(flyer.entity, Part::Ball, flyer.step(&shared, lane));
    };
    if flyers.count() < 2 * LEAST_BATCH {
        flyers.iter_mut().for_each(|flyer| step(main, flyer));
    } else {
        crate::plugins::ensure_task_pool();
        let batches = bevy_ecs::batching::BatchingStrategy::new()
            .min_batch_size(LEAST_BATCH)
            .batches_per_thread(4);
        flyers
            .par_iter_mut()
            .batching_strategy(batches)
            .for_each_init(|| lanes.borrow_local_mut(), |lane, flyer| step(lane, flyer));
        for lane in lanes.iter_mut() {
            main.pilot.events.append(&mut lane.pilot.events);
            main.queued.append(&mut lane.queued);
            main.anchors.append(&mut lane.anchors);
        }
    }
    step_crowd(crowd, main, &mut flyers, &shared, &faults);
    event::sort(&mut main.pilot.events);

    for (ball, anchor) in main.anchors.drain(..) {
        match anchor {
            Some(anchor) => commands
                .entity(ball)
                .try_insert(StuckTo::new(Entity::from_bits(anchor.wall), anchor.offset)),
            None => commands.entity(ball).try_remove::<StuckTo>(),
        };
    }
    faults.sweep(Part::Ball);
    faults.sweep(Part::Settings);
    (*started_at, *took) = (clock.step_start(), Some(began.elapsed()));
}

fn step_crowd(
    crowd: &mut Crowd,
    lane: &mut Lane,
    flyers: &mut Query<Flyer>,
    shared: &Shared,
    faults: &Faults,
) {
    lane.queued.sort_unstable();
    crowd.clear();
    lane.queued.retain(|&(_, entity)| {
        let Ok(flyer) = flyers.get_mut(entity) else { return false };
        let ball = flyer.traits(shared).and_then(|traits| flyer.read(traits));
        faults.pass(entity, Part::Ball, ball).map(|ball| crowd.join(&ball)).is_some()
    });
    crowd.step(&shared.stage, &mut lane.pilot);
    // Stable, to keep each ball's legs in time order.
    lane.pilot.legs.sort_by_key(|leg| leg.ball);
    for ((_, entity), state) in lane.queued.drain(..).zip(crowd.results()) {
        let Ok(mut flyer) = flyers.get_mut(entity) else { continue };
        flyer.write(&state, &mut lane.anchors);
        if let Some(smooth) = &mut flyer.smooth {
            let legs = &lane.pilot.legs;
            let own = legs.partition_point(|leg| leg.ball < entity.to_bits())
                ..legs.partition_point(|leg| leg.ball <= entity.to_bits());
            smooth.record(&legs[own], shared.stage.dt, state.position);
        }
    }
}
