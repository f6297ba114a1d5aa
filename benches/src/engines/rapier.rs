//! Scenes in bevy_rapier2d.

use super::Settings;
use crate::app::{HZ, start};
use crate::scene::{Form, Rope, Scene, frame_sides};
use crate::timing::{Casts, time_casts};
use bevy::ecs::system::SystemState;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_rapier2d::prelude::*;
use bevy_rapier2d::rapier::dynamics::IntegrationParameters;

pub fn build(app: &mut App, settings: &Settings, scene: &Scene) -> (Vec<Entity>, super::Spawner) {
    let mut parameters = IntegrationParameters { length_unit: settings.unit, ..default() };
    if let Some(count) = settings.sub {
        parameters.num_solver_iterations = count as usize;
    }
    if let Some(count) = settings.ccd {
        parameters.max_ccd_substeps = count;
    }
    if settings.tuned {
        parameters.normalized_max_linear_velocity = f32::MAX;
        parameters.contact_recycling = false;
    }
    let context = RapierContextInitialization::InitializeDefaultRapierContext {
        integration_parameters: parameters,
        rapier_configuration: RapierConfiguration {
            gravity: scene.gravity,
            ..RapierConfiguration::new(settings.unit)
        },
    };
    let dt = (1.0 / HZ) as f32;
    app.insert_resource(TimestepMode::Fixed { dt, substeps: settings.steps }).add_plugins(
        RapierPhysicsPlugin::<NoUserData>::default()
            .with_custom_initialization(context)
            .in_fixed_schedule(),
    );
    if let Some(speed) = scene.walk {
        app.add_systems(FixedPreUpdate, super::walk(speed, |it: &mut Velocity| &mut it.linear));
    }
    if scene.bullets > 0 {
        app.add_systems(FixedLast, look);
    }
    start(app);

    let world = app.world_mut();
    let material =
        (Restitution::coefficient(scene.restitution), Friction::coefficient(scene.friction));
    let at = |p: Vec2| {
        let transform = Transform::from_translation(p.extend(0.0));
        (transform, GlobalTransform::from(transform))
    };
    for (rank, wall) in scene.walls().enumerate() {
        let collider = match wall.form {
            Form::Box { size } => Collider::cuboid(size.x / 2.0, size.y / 2.0),
            Form::Segment { half } => Collider::segment(-half, half),
            Form::Disc { radius } => Collider::ball(radius),
            Form::Frame { inside } => Collider::compound(
                frame_sides(inside)
                    .map(|(centre, size)| {
                        (centre, 0.0, Collider::cuboid(size.x / 2.0, size.y / 2.0))
                    })
                    .into(),
            ),
        };
        let post =
            scene.is_hinged(rank).then(|| world.spawn((RigidBody::Fixed, at(wall.centre))).id());
        let mut entity = world.spawn((collider, material, at(wall.centre)));
        if let Some(post) = post {
            entity.insert((
                RigidBody::Dynamic,
                Sleeping::disabled(),
                ImpulseJoint::new(post, RevoluteJointBuilder::new()),
            ));
        }
        if wall.spin != 0.0 {
            entity.insert((RigidBody::KinematicVelocityBased, Velocity::angular(wall.spin)));
        }
    }
    // Walls are in every group, balls only in group 2.
    let filter = if scene.balls_collide { Group::ALL } else { Group::GROUP_1 };
    // Balls of one size share a shape.
    let mut shapes = HashMap::new();
    let (own, settings) = (scene.clone(), *settings);
    let spawn = move |world: &mut World, index: usize| {
        let (scene, ball) = (&own, &own.balls[index]);
        let mut entity = world.spawn((
            RigidBody::Dynamic,
            shapes
                .entry(ball.radius.to_bits())
                .or_insert_with(|| Collider::ball(ball.radius))
                .clone(),
            material,
            ColliderMassProperties::Density(scene.density(index)),
            CollisionGroups::new(Group::GROUP_2, filter),
            at(ball.position),
            Velocity::linear(ball.velocity),
            if scene.friction > 0.0 { LockedAxes::default() } else { LockedAxes::ROTATION_LOCKED },
            if settings.sleep { Sleeping::default() } else { Sleeping::disabled() },
        ));
        if index < scene.bullets {
            let lively =
                Restitution { coefficient: 1.0, combine_rule: CoefficientCombineRule::Max };
            entity.insert((lively, CollisionGroups::new(Group::GROUP_2, Group::GROUP_1)));
        }
        if let Some(prediction) = settings.margin {
            entity.insert(SoftCcd { prediction });
        }
        if let Some(volley) = scene.volley {
            entity.insert(Damping { linear_damping: volley.damping(ball), angular_damping: 0.0 });
        }
        entity.id()
    };
    super::spawn_all(world, scene, Box::new(spawn))
}

pub fn tie(world: &mut World, rope: Rope, (ball, other): (Entity, Option<Entity>)) {
    let place = crate::app::at(rope.end);
    let other = other.unwrap_or_else(|| {
        world.spawn((RigidBody::Fixed, place, GlobalTransform::from(place))).id()
    });
    world.entity_mut(ball).insert(ImpulseJoint::new(other, RopeJointBuilder::new(rope.length)));
}

pub fn velocity(entity: EntityRef) -> Vec2 {
    entity.get::<Velocity>().unwrap().linear
}

pub fn cast(world: &mut World, rays: &[Ray2d], length: f32, passes: usize) -> Casts {
    let mut state = SystemState::<ReadRapierContext>::new(world);
    let contexts = state.get_mut(world).unwrap();
    contexts.single().unwrap().with_query_pipeline(QueryFilter::default(), |query| {
        time_casts(
            rays,
            passes,
            |ray| query.cast_ray_and_get_normal(ray.origin, *ray.direction, length, true),
            |(_, hit)| hit.time_of_impact,
        )
    })
}

fn look(mut lookers: super::Lookers, contexts: ReadRapierContext) {
    contexts.single().unwrap().with_query_pipeline(QueryFilter::only_fixed(), |query| {
        lookers
            .look(|ray, length| query.cast_ray(ray.origin, *ray.direction, length, true).is_none());
    });
}
