//! One interface over every engine.

mod avian;
mod box2d;
mod carom;
pub mod none;
mod rapier;
mod settings;

pub use settings::{Engine, Settings};

use crate::app::{HZ, headless_app, position};
use crate::scene::{Ball, Scene};
use crate::timing::{Casts, seconds};
use bevy::ecs::component::Mutable;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// A scene, running in one engine.
pub struct Sim {
    pub app: App,
    pub settings: Settings,
    /// Each ball's entity and radius.
    balls: Vec<(Entity, f32)>,
    /// Where each was before the last step, if its engine does not show velocities.
    before: Vec<Vec2>,
    spawn: Spawner,
    /// The balls that a volley fires again in each step, and the first of the next step's.
    per_step: usize,
    next: usize,
}

/// Spawns the scene's ball of an index.
type Spawner = Box<dyn FnMut(&mut World, usize) -> Entity>;

fn spawn_all(world: &mut World, scene: &Scene, mut spawn: Spawner) -> (Vec<Entity>, Spawner) {
    ((0..scene.balls.len()).map(|index| spawn(world, index)).collect(), spawn)
}

impl Sim {
    pub fn new(settings: Settings, scene: &Scene) -> Self {
        let mut app = headless_app();
        app.init_resource::<Sightings>();
        let (entities, spawn) = match settings.engine {
            Engine::Carom => carom::build(&mut app, scene),
            Engine::Avian => avian::build(&mut app, &settings, scene),
            Engine::Rapier => rapier::build(&mut app, &settings, scene),
            Engine::Box2d => box2d::build(&mut app, &settings, scene),
            Engine::Drift => none::build_drifting(&mut app, scene),
            Engine::Still => none::build_still(&mut app, scene),
        };
        for &rope in &scene.ropes {
            let (world, ends) =
                (app.world_mut(), (entities[rope.ball], rope.other.map(|it| entities[it])));
            match settings.engine {
                Engine::Carom => carom::tie(world, rope, ends),
                Engine::Avian => avian::tie(world, rope, ends),
                Engine::Rapier => rapier::tie(world, rope, ends),
                Engine::Box2d => box2d::tie(world, rope, ends, scene.balls[rope.ball].position),
                Engine::Drift | Engine::Still => {}
            }
        }
        for (index, &ball) in entities.iter().enumerate().filter(|_| scene.bullets > 0) {
            let mut ball = app.world_mut().entity_mut(ball);
            if index < scene.bullets {
                ball.insert(Bullet)
            } else {
                ball.insert(Looker)
            };
        }
        let balls = entities.into_iter().zip(scene.balls.iter().map(|ball| ball.radius)).collect();
        let per_step = scene.volley.map_or(0, |volley| volley.per_step);
        Self { app, settings, balls, before: Vec::new(), spawn, per_step, next: 0 }
    }

    /// Takes a step, and returns the seconds that it took.
    pub fn step(&mut self) -> f64 {
        if self.settings.engine == Engine::Box2d {
            self.before =
                self.entities().map(|ball| position(self.app.world().entity(ball))).collect();
        }
        seconds(|| {
            self.app.update();
            self.fire();
        })
    }

    /// Carom has ended the oldest shots itself. For a peer that is the game's work.
    fn fire(&mut self) {
        let world = self.app.world_mut();
        for _ in 0..self.per_step {
            let old = self.balls[self.next].0;
            let was_there = world.try_despawn(old).is_ok();
            assert_eq!(was_there, self.settings.engine != Engine::Carom, "a shot ends on time");
            self.balls[self.next].0 = (self.spawn)(world, self.next);
            self.next = (self.next + 1) % self.balls.len();
        }
    }

    pub fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            self.step();
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.balls.iter().map(|&(entity, _)| entity)
    }

    pub fn ball(&self, index: usize) -> Ball {
        let (entity, radius) = self.balls[index];
        let entity = self.app.world().entity(entity);
        let velocity = match self.settings.engine {
            Engine::Carom => carom::velocity(entity),
            Engine::Avian => avian::velocity(entity),
            Engine::Rapier => rapier::velocity(entity),
            Engine::Box2d => (position(entity) - self.before[index]) * HZ as f32,
            Engine::Drift | Engine::Still => none::velocity(entity),
        };
        Ball { position: position(entity), velocity, radius }
    }

    pub fn balls(&self) -> impl Iterator<Item = Ball> {
        (0..self.balls.len()).map(|index| self.ball(index))
    }

    /// Times the nearest hit of each ray, with its normal.
    pub fn cast(&mut self, rays: &[Ray2d], length: f32, passes: usize) -> Casts {
        let cast = match self.settings.engine {
            Engine::Carom => carom::cast,
            Engine::Avian => avian::cast,
            Engine::Rapier => rapier::cast,
            Engine::Box2d => box2d::cast,
            Engine::Drift | Engine::Still => {
                panic!("this engine is not set up to cast")
            }
        };
        cast(self.app.world_mut(), rays, length, passes)
    }
}

#[derive(Component)]
struct Bullet;

#[derive(Component)]
struct Looker;

/// How many walkers saw the origin in the last step.
#[derive(Resource, Default)]
pub struct Sightings(pub usize);

#[derive(SystemParam)]
struct Lookers<'w, 's> {
    places: Query<'w, 's, &'static Transform, With<Looker>>,
    sightings: ResMut<'w, Sightings>,
}

impl Lookers<'_, '_> {
    /// `is_clear` is given a line to the origin, and its length.
    fn look(&mut self, is_clear: impl Fn(Ray2d, f32) -> bool) {
        let sees = |place: &&Transform| {
            let from = place.translation.truncate();
            Dir2::new_and_length(-from)
                .is_ok_and(|(way, length)| is_clear(Ray2d::new(from, way), length))
        };
        self.sightings.0 = self.places.iter().filter(sees).count();
    }
}

/// A system that writes each ball's velocity: this speed, towards the origin.
fn walk<V: Component<Mutability = Mutable>>(
    speed: f32,
    linear: fn(&mut V) -> &mut Vec2,
) -> impl Fn(Query<(&Transform, &mut V), Without<Bullet>>) {
    move |mut balls| {
        for (transform, mut velocity) in &mut balls {
            *linear(&mut velocity) = -speed * transform.translation.truncate().normalize_or_zero();
        }
    }
}
