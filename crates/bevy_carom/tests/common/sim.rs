//! A headless app that takes one fixed step for each update, in the plane or in space.

use core::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};

use super::Vector;
use super::carom::events::{
    BallCrushed, BallSqueezed, BallStalled, InputRejected, SensorExited, TouchEnded,
};
use super::carom::prelude::*;
use super::carom::walls::SyncWalls;

pub const DT: f32 = 1.0 / 64.0;
/// Tick rates at which a result must be the same. Each has a step of whole nanoseconds.
pub const RATES: [f64; 4] = [2.0, 10.0, 64.0, 250.0];

#[derive(Deref, DerefMut)]
pub struct Sim(pub App);

#[derive(Resource)]
struct Heard<M>(Vec<M>);

impl Sim {
    pub fn new() -> Self {
        Self::with(CaromPlugins::default())
    }

    pub fn with<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins(TimePlugin)
            .add_plugins(plugins)
            .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_secs(100)))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let mut sim = Self(app);
        sim.listen::<InputRejected>();
        sim.listen::<Bounced>();
        sim.listen::<SensorEntered>();
        sim.listen::<SensorExited>();
        sim.listen::<WallBroken>();
        sim.listen::<BallCrushed>();
        sim.listen::<BallStalled>();
        sim.listen::<BallSqueezed>();
        sim.listen::<TouchBegan>();
        sim.listen::<TouchEnded>();
        sim.listen::<BallCaptured>();
        sim.listen::<BallSpent>();
        sim.listen::<ProjectileHit>();
        super::listen_to_the_rest(&mut sim);
        sim.finish();
        // Waking threads for a few short systems would take most of a test's time.
        for (_, schedule) in sim.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        // The first update runs no fixed step.
        sim.update();
        sim
    }

    pub fn listen<M: Message + Clone>(&mut self) {
        let keep = |mut reader: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(reader.read().cloned())
        };
        self.add_message::<M>()
            .insert_resource(Heard::<M>(Vec::new()))
            .add_systems(Last, keep.ambiguous_with_all());
    }

    pub fn gravity(mut self, gravity: Vector) -> Self {
        self.world_mut().resource_mut::<BounceSettings>().gravity = gravity;
        self
    }

    pub fn hz(mut self, hz: f64) -> Self {
        self.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(hz);
        self
    }

    /// Makes each update a frame of this length, which holds any number of steps.
    pub fn frames_per_second(mut self, rate: f64) -> Self {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            rate.recip(),
        )));
        self
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn steps(&mut self, count: usize) -> &mut Self {
        (0..count).for_each(|_| self.update());
        self
    }

    /// Steps for a time that is a whole number of steps.
    pub fn seconds(&mut self, seconds: f64) -> &mut Self {
        let step = self.world().resource::<Time<Fixed>>().timestep().as_secs_f64();
        self.steps((seconds / step).round() as usize)
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn position(&self, ball: Entity) -> Vector {
        self.get::<BallPosition>(ball).0
    }

    pub fn velocity(&self, ball: Entity) -> Vector {
        self.get::<BallVelocity>(ball).0
    }

    pub fn spin(&self, ball: Entity) -> Vec3 {
        self.get::<BallSpin>(ball).velocity
    }

    /// The messages of a kind since they were last taken.
    pub fn take<M: Message>(&mut self) -> Vec<M> {
        core::mem::take(&mut self.world_mut().resource_mut::<Heard<M>>().0)
    }

    /// Runs a system once, on up-to-date walls.
    pub fn ask<T: 'static, M>(&mut self, system: impl IntoSystem<(), T, M>) -> T {
        SyncWalls.apply(self.world_mut());
        self.world_mut().run_system_once(system).unwrap()
    }
}

#[track_caller]
pub fn assert_near(found: Vector, wanted: impl Into<Vector>, within: f32) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) <= within, "found {found}, wanted {wanted} within {within}");
}

#[track_caller]
pub fn assert_close(found: f32, wanted: f32, within: f32) {
    assert!((found - wanted).abs() <= within, "found {found}, wanted {wanted} within {within}");
}

/// Seeded random values.
#[derive(Deref, DerefMut)]
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }
}
