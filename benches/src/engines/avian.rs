//! Scenes in avian2d.

use super::Settings;
use crate::app::{HZ, start};
use crate::scene::{Form, Rope, Scene, frame_sides};
use crate::timing::{Casts, time_casts};
use avian2d::dynamics::solver::SolverConfig;
use avian2d::dynamics::solver::islands::{IslandPlugin, IslandSleepingPlugin};
use avian2d::physics_transform::PhysicsTransformConfig;
use avian2d::prelude::*;
use bevy::ecs::system::SystemState;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

pub fn build(app: &mut App, settings: &Settings, scene: &Scene) -> (Vec<Entity>, super::Spawner) {
    let mut plugins = PhysicsPlugins::default().with_length_unit(settings.unit).build();
    if settings.lean {
        plugins = plugins.disable::<PhysicsInterpolationPlugin>();
    }
    if settings.lean && !settings.sleep {
        plugins = plugins.disable::<IslandPlugin>().disable::<IslandSleepingPlugin>();
    }
    app.add_plugins(plugins).insert_resource(Gravity(scene.gravity));
    if settings.lean {
        app.insert_resource(PhysicsTransformConfig {
            propagate_before_physics: false,
            transform_to_position: false,
            transform_to_collider_scale: false,
            position_to_transform: true,
        });
    }
    if let Some(count) = settings.sub {
        app.insert_resource(SubstepCount(count));
    }
    if settings.tuned {
        app.world_mut().resource_mut::<SolverConfig>().restitution_threshold = 0.0;
    }
    app.insert_resource(Time::<Fixed>::from_hz(HZ * settings.steps as f64))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(settings.steps as u32));
    if let Some(speed) = scene.walk {
        app.add_systems(FixedPreUpdate, super::walk(speed, |it: &mut LinearVelocity| &mut it.0));
    }
    if scene.bullets > 0 {
        app.add_systems(FixedLast, look);
    }
    start(app);

    let world = app.world_mut();
    let material = (Restitution::new(scene.restitution), Friction::new(scene.friction));
    let at =
        |p: Vec2| (Transform::from_translation(p.extend(0.0)), Position(p), Rotation::IDENTITY);
    // Walls are on layer 0b01, balls on 0b10.
    let layers = CollisionLayers::from_bits(0b10, if scene.balls_collide { 0b11 } else { 0b01 });
    // Balls of one size share a shape.
    let mut shapes = HashMap::new();
    let run_up = if settings.primed { 1.0 / HZ as f32 } else { 0.0 };
    let (own, settings) = (scene.clone(), *settings);
    let spawn = move |world: &mut World, index: usize| {
        let (scene, ball) = (&own, &own.balls[index]);
        let mut entity = world.spawn((
            RigidBody::Dynamic,
            shapes
                .entry(ball.radius.to_bits())
                .or_insert_with(|| Collider::circle(ball.radius))
                .clone(),
            material,
            layers,
            ColliderDensity(scene.density(index)),
            at(ball.position - ball.velocity * run_up),
            LinearVelocity(ball.velocity),
            if scene.friction > 0.0 { LockedAxes::default() } else { LockedAxes::ROTATION_LOCKED },
        ));
        if index < scene.bullets {
            let lively = Restitution::new(1.0).with_combine_rule(CoefficientCombine::Max);
            entity.insert((lively, CollisionLayers::from_bits(0b10, 0b01)));
        }
        if settings.swept {
            entity.insert(SweptCcd::LINEAR);
        }
        if !settings.sleep {
            entity.insert(SleepingDisabled);
        }
        if let Some(volley) = scene.volley {
            entity.insert(LinearDamping(volley.damping(ball)));
        }
        entity.id()
    };
    let balls = super::spawn_all(world, scene, Box::new(spawn));
    if settings.primed {
        app.update();
    }
    for (rank, wall) in scene.walls().enumerate() {
        let collider = match wall.form {
            Form::Box { size } => Collider::rectangle(size.x, size.y),
            Form::Segment { half } => Collider::segment(-half, half),
            Form::Disc { radius } => Collider::circle(radius),
            Form::Frame { inside } => Collider::compound(
                frame_sides(inside)
                    .map(|(centre, size)| (centre, 0.0, Collider::rectangle(size.x, size.y)))
                    .into(),
            ),
        };
        let body = (collider, material, at(wall.centre));
        if scene.is_hinged(rank) {
            let ends = [
                app.world_mut().spawn((RigidBody::Static, at(wall.centre))).id(),
                app.world_mut().spawn((RigidBody::Dynamic, SleepingDisabled, body)).id(),
            ];
            app.world_mut().spawn(RevoluteJoint::new(ends[0], ends[1]));
        } else if wall.spin == 0.0 {
            app.world_mut().spawn((RigidBody::Static, body));
        } else {
            app.world_mut().spawn((RigidBody::Kinematic, AngularVelocity(wall.spin), body));
        }
    }
    balls
}

pub fn tie(world: &mut World, rope: Rope, (ball, other): (Entity, Option<Entity>)) {
    let other = other.unwrap_or_else(|| {
        world.spawn((RigidBody::Static, crate::app::at(rope.end), Position(rope.end))).id()
    });
    world.spawn(DistanceJoint::new(other, ball).with_limits(0.0, rope.length));
}

pub fn velocity(entity: EntityRef) -> Vec2 {
    entity.get::<LinearVelocity>().unwrap().0
}

pub fn cast(world: &mut World, rays: &[Ray2d], length: f32, passes: usize) -> Casts {
    let mut state = SystemState::<SpatialQuery>::new(world);
    let query = state.get_mut(world).unwrap();
    let filter = SpatialQueryFilter::default();
    time_casts(
        rays,
        passes,
        |ray| query.cast_ray(ray.origin, ray.direction, length, true, &filter),
        |hit| hit.distance,
    )
}

fn look(mut lookers: super::Lookers, query: SpatialQuery) {
    let walls = SpatialQueryFilter::from_mask(0b01);
    lookers.look(|ray, length| {
        query.cast_ray(ray.origin, ray.direction, length, true, &walls).is_none()
    });
}
