//! A scene in each of the 3D peers. No ball has friction or turns.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;

use super::{RADIUS, RAY_LENGTH, Scene};
use crate::app::{HZ, start};
use crate::engines::{Engine, Settings};
use crate::timing::{Casts, time_casts};

pub fn avian(app: &mut App, settings: &Settings, scene: &Scene) -> Vec<Entity> {
    use avian3d::dynamics::solver::SolverConfig;
    use avian3d::dynamics::solver::islands::{IslandPlugin, IslandSleepingPlugin};
    use avian3d::physics_transform::PhysicsTransformConfig;
    use avian3d::prelude::*;
    let mut plugins = PhysicsPlugins::default().build().disable::<PhysicsInterpolationPlugin>();
    if !settings.sleep {
        plugins = plugins.disable::<IslandPlugin>().disable::<IslandSleepingPlugin>();
    }
    let one_way = PhysicsTransformConfig {
        propagate_before_physics: false,
        transform_to_position: false,
        transform_to_collider_scale: false,
        position_to_transform: true,
    };
    app.add_plugins(plugins)
        .insert_resource(Gravity(scene.gravity))
        .insert_resource(one_way)
        .insert_resource(SubstepCount(settings.sub.unwrap_or(6)));
    if settings.tuned {
        app.world_mut().resource_mut::<SolverConfig>().restitution_threshold = 0.0;
    }
    start(app);
    let (world, material) =
        (app.world_mut(), (Restitution::new(scene.restitution), Friction::ZERO));
    let at =
        |place: Vec3| (Transform::from_translation(place), Position(place), Rotation::IDENTITY);
    for &(middle, size) in &scene.boxes {
        world.spawn((
            RigidBody::Static,
            Collider::cuboid(size.x, size.y, size.z),
            material,
            at(middle),
        ));
    }
    if !scene.points.is_empty() {
        world.spawn((
            RigidBody::Static,
            Collider::trimesh(scene.points.clone(), scene.triangles.clone()),
            material,
            at(Vec3::ZERO),
        ));
    }
    let (shape, layers) = (
        Collider::sphere(RADIUS),
        CollisionLayers::from_bits(0b10, if scene.balls_collide { 0b11 } else { 0b01 }),
    );
    let body = (RigidBody::Dynamic, shape, material, layers, LockedAxes::ROTATION_LOCKED);
    scene
        .balls
        .iter()
        .map(|&(place, velocity)| {
            world.spawn((body.clone(), at(place), LinearVelocity(velocity))).id()
        })
        .collect()
}

pub fn rapier(app: &mut App, settings: &Settings, scene: &Scene) -> Vec<Entity> {
    use bevy_rapier3d::prelude::*;
    use bevy_rapier3d::rapier::dynamics::IntegrationParameters;
    let integration_parameters = IntegrationParameters {
        num_solver_iterations: settings.sub.unwrap_or(4) as usize,
        max_ccd_substeps: settings.ccd.unwrap_or(1),
        contact_recycling: !settings.tuned,
        ..default()
    };
    let rapier_configuration =
        RapierConfiguration { gravity: scene.gravity, ..RapierConfiguration::new(1.0) };
    let context = RapierContextInitialization::InitializeDefaultRapierContext {
        integration_parameters,
        rapier_configuration,
    };
    let plugin = RapierPhysicsPlugin::<NoUserData>::default()
        .with_custom_initialization(context)
        .in_fixed_schedule();
    start(
        app.insert_resource(TimestepMode::Fixed { dt: HZ.recip() as f32, substeps: 1 })
            .add_plugins(plugin),
    );
    let (world, material) = (
        app.world_mut(),
        (Restitution::coefficient(scene.restitution), Friction::coefficient(0.0)),
    );
    let at = |place: Vec3| {
        (Transform::from_translation(place), GlobalTransform::from_translation(place))
    };
    for &(middle, size) in &scene.boxes {
        world.spawn((
            Collider::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            material,
            at(middle),
        ));
    }
    if !scene.points.is_empty() {
        world.spawn((
            Collider::trimesh(scene.points.clone(), scene.triangles.clone())
                .expect("it has triangles"),
            material,
            at(Vec3::ZERO),
        ));
    }
    let groups = CollisionGroups::new(
        Group::GROUP_2,
        if scene.balls_collide { Group::ALL } else { Group::GROUP_1 },
    );
    let sleep = if settings.sleep { Sleeping::default() } else { Sleeping::disabled() };
    let body = (
        RigidBody::Dynamic,
        Collider::ball(RADIUS),
        material,
        groups,
        LockedAxes::ROTATION_LOCKED,
        sleep,
    );
    scene
        .balls
        .iter()
        .map(|&(place, velocity)| {
            world.spawn((body.clone(), at(place), Velocity::linear(velocity))).id()
        })
        .collect()
}

pub fn box3d(app: &mut App, settings: &Settings, scene: &Scene) -> Vec<Entity> {
    use bevy_boxddd::prelude::*;
    let physics = BoxdddPhysicsSettings {
        gravity: scene.gravity,
        sub_step_count: settings.sub.unwrap_or(4) as i32,
        fixed_timestep_seconds: None,
        ..default()
    };
    // The component would set the velocity again in every step.
    let let_go = |balls: Query<Entity, With<LinearVelocity>>, mut commands: Commands| {
        balls.iter().for_each(|ball| _ = commands.entity(ball).remove::<LinearVelocity>())
    };
    start(
        app.add_plugins(BoxdddPhysicsPlugin::new(default()).with_settings(physics))
            .add_systems(FixedLast, let_go),
    );
    let (world, mut material) = (
        app.world_mut(),
        PhysicsMaterial { friction: 0.0, restitution: scene.restitution, ..default() },
    );
    for &(middle, size) in &scene.boxes {
        world.spawn((
            RigidBody::Static,
            Collider::Cuboid { half_extents: size / 2.0 },
            material,
            Transform::from_translation(middle),
        ));
    }
    if !scene.points.is_empty() {
        // No component holds a mesh of one's own.
        let points: Vec<_> =
            scene.points.iter().map(|it| boxddd::Vec3::new(it.x, it.y, it.z)).collect();
        let mesh = boxddd::MeshData::builder(
            points,
            scene.triangles.iter().flatten().map(|&it| it as i32).collect::<Vec<_>>(),
        )
        .build()
        .expect("it is sound");
        let mut context = world.non_send_mut::<BoxdddPhysicsContext>();
        let (foundation, native) = (
            context.foundation().expect("it has started"),
            context.world_mut().expect("it has started"),
        );
        let body = native.create_body(foundation.body_def()).expect("there is room");
        native
            .create_mesh_shape(
                body,
                &foundation.shape_def(),
                mesh,
                boxddd::Vec3::new(1.0, 1.0, 1.0),
            )
            .expect("it is sound");
    }
    (material.filter.category_bits, material.filter.mask_bits) =
        (0b10, if scene.balls_collide { 0b11 } else { 0b01 });
    let body = (
        RigidBody::Dynamic,
        BodySettings { sleep_enabled: settings.sleep, ..default() },
        Collider::sphere(RADIUS),
        material,
    );
    scene
        .balls
        .iter()
        .map(|&(place, velocity)| {
            world.spawn((body, Transform::from_translation(place), LinearVelocity(velocity))).id()
        })
        .collect()
}

pub fn cast(world: &mut World, engine: Engine, rays: &[Ray3d], passes: usize) -> Casts {
    match engine {
        Engine::Avian => {
            let mut state = SystemState::<avian3d::prelude::SpatialQuery>::new(world);
            let (query, filter) = (state.get_mut(world).unwrap(), default());
            time_casts(
                rays,
                passes,
                |ray| query.cast_ray(ray.origin, ray.direction, RAY_LENGTH, true, &filter),
                |hit| hit.distance,
            )
        }
        Engine::Rapier => {
            let mut state = SystemState::<bevy_rapier3d::prelude::ReadRapierContext>::new(world);
            state.get_mut(world).unwrap().single().unwrap().with_query_pipeline(
                default(),
                |query| {
                    time_casts(
                        rays,
                        passes,
                        |ray| {
                            query.cast_ray_and_get_normal(
                                ray.origin,
                                *ray.direction,
                                RAY_LENGTH,
                                true,
                            )
                        },
                        |(_, hit)| hit.time_of_impact,
                    )
                },
            )
        }
        _ => {
            let context = world.non_send::<bevy_boxddd::BoxdddPhysicsContext>();
            let cast = |ray: &Ray3d| {
                bevy_boxddd::cast_ray_closest(
                    context,
                    ray.origin,
                    ray.direction * RAY_LENGTH,
                    default(),
                )
                .unwrap()
            };
            time_casts(rays, passes, cast, |hit| hit.fraction * RAY_LENGTH)
        }
    }
}
