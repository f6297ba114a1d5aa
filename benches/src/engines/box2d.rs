//! Scenes in Box2D v3, through bevy_boxdd.

use super::Settings;
use crate::app::{at, start};
use crate::scene::{Form, Rope, Scene, frame_sides};
use crate::timing::{Casts, time_casts};
use bevy::prelude::*;
use bevy_boxdd::prelude::boxdd::{
    Filter, Foundation, FoundationConfig, MotionLocks, Position, QueryFilter,
};
use bevy_boxdd::prelude::*;

/// One for the whole process.
const PIXELS_PER_METRE: f32 = 100.0;

pub fn build(app: &mut App, settings: &Settings, scene: &Scene) -> (Vec<Entity>, super::Spawner) {
    let foundation = Foundation::get().unwrap_or_else(|| {
        Foundation::initialize(FoundationConfig::new(PIXELS_PER_METRE)).expect("Box2D starts")
    });
    let physics = BoxddPhysicsSettings {
        gravity: scene.gravity,
        sub_step_count: settings.sub.unwrap_or(4) as i32,
        fixed_timestep_seconds: None,
        error_policy: BoxddErrorPolicy::Panic,
        event_interests: BoxddEventInterests::NONE,
    };
    app.add_plugins(BoxddPhysicsPlugin::new(foundation, physics));
    if let Some(speed) = scene.walk {
        app.add_systems(FixedPreUpdate, super::walk(speed, |it: &mut LinearVelocity| &mut it.0))
            .add_systems(FixedLast, let_go::<With<super::Bullet>>.run_if(run_once));
    } else {
        app.add_systems(FixedLast, let_go::<()>);
    }
    if scene.bullets > 0 {
        app.add_systems(FixedLast, look);
    }
    start(app);

    let world = app.world_mut();
    let material =
        PhysicsMaterial { friction: scene.friction, restitution: scene.restitution, ..default() };
    for (rank, wall) in scene.walls().enumerate() {
        let mut entity = world.spawn((RigidBody::Static, at(wall.centre)));
        if wall.spin != 0.0 {
            entity.insert((
                RigidBody::Kinematic,
                AngularVelocity(wall.spin),
                TransformSyncMode::PhysicsToBevy,
            ));
        }
        let rectangle = |size: Vec2| Collider::rectangle(size.x / 2.0, size.y / 2.0);
        match wall.form {
            Form::Box { size } => entity.insert((rectangle(size), material)),
            Form::Segment { half } => entity.insert((Collider::segment(-half, half), material)),
            Form::Disc { radius } => entity.insert((Collider::circle(radius), material)),
            Form::Frame { inside } => entity.with_children(|frame| {
                for (centre, size) in frame_sides(inside) {
                    frame.spawn((rectangle(size), material, at(centre)));
                }
            }),
        };
        if scene.is_hinged(rank) {
            let bar = entity.insert((RigidBody::Dynamic, TransformSyncMode::PhysicsToBevy)).id();
            let post = world.spawn((RigidBody::Static, at(wall.centre))).id();
            world.spawn(JointDescriptor::revolute(
                post,
                bar,
                Position::new(wall.centre.x, wall.centre.y),
            ));
        }
    }
    // Walls are in category 0b01, balls in 0b10.
    let filter = Filter {
        category_bits: 0b10,
        mask_bits: if scene.balls_collide { 0b11 } else { 0b01 },
        group_index: 0,
    };
    let motion_locks = MotionLocks { angular_z: scene.friction == 0.0, ..default() };
    let body = BodySettings { sleep_enabled: settings.sleep, motion_locks, ..default() };
    let own = scene.clone();
    let spawn = move |world: &mut World, index: usize| {
        let (scene, ball) = (&own, &own.balls[index]);
        let linear_damping = scene.volley.map_or(0.0, |volley| volley.damping(ball));
        let body = BodySettings { linear_damping, ..body };
        let mut material = PhysicsMaterial { density: scene.density(index), filter, ..material };
        if index < scene.bullets {
            (material.restitution, material.filter.mask_bits) = (1.0, 0b01);
        }
        let motion = (at(ball.position), LinearVelocity(ball.velocity));
        world
            .spawn((RigidBody::Dynamic, body, Collider::circle(ball.radius), material, motion))
            .id()
    };
    super::spawn_all(world, scene, Box::new(spawn))
}

/// bevy_boxdd has no rope, so this is a rod. The ball is at `place`.
pub fn tie(world: &mut World, rope: Rope, (ball, other): (Entity, Option<Entity>), place: Vec2) {
    let other = other.unwrap_or_else(|| world.spawn((RigidBody::Static, at(rope.end))).id());
    let [from, to] = [rope.end, place].map(|it| Position::new(it.x, it.y));
    world.spawn(JointDescriptor::distance(other, ball, from, to));
}

/// The component would set the velocity again in every step.
fn let_go<F: bevy::ecs::query::QueryFilter>(
    mut commands: Commands,
    balls: Query<Entity, (With<LinearVelocity>, F)>,
) {
    balls.iter().for_each(|ball| _ = commands.entity(ball).remove::<LinearVelocity>());
}

/// The share of a ray's length at which it meets a wall.
fn nearest(context: &BoxddPhysicsContext, ray: Ray2d, length: f32) -> Option<f32> {
    let (origin, walls) =
        (Position::new(ray.origin.x, ray.origin.y), QueryFilter::new().mask(0b01));
    let hit = context.cast_ray_closest_entity(origin, ray.direction * length, walls).unwrap();
    hit.map(|hit| hit.hit.fraction)
}

fn look(mut lookers: super::Lookers, context: NonSend<BoxddPhysicsContext>) {
    lookers.look(|ray, length| nearest(&context, ray, length).is_none());
}

pub fn cast(world: &mut World, rays: &[Ray2d], length: f32, passes: usize) -> Casts {
    let context = world.non_send::<BoxddPhysicsContext>();
    time_casts(rays, passes, |&ray| nearest(context, ray, length), |share| share * length)
}
