//! Scenes in Carom, with its default settings.

use crate::app::{HZ, at, start};
use crate::scene::{Form, Rope, Scene};
use crate::timing::{Casts, time_casts};
use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_carom::balls::BallKind;
use bevy_carom::mechanisms::{Mechanism, Tether, TetherEnd};
use bevy_carom::prelude::*;

pub fn build(app: &mut App, scene: &Scene) -> (Vec<Entity>, super::Spawner) {
    app.add_plugins(CaromPlugins::default())
        .insert_resource(BounceSettings::default().with_gravity(scene.gravity));
    if let Some(speed) = scene.walk {
        app.add_systems(FixedPreUpdate, super::walk(speed, |it: &mut BallWalker| &mut it.velocity));
    }
    if scene.bullets > 0 {
        app.add_systems(FixedLast, look);
    }
    start(app);

    let world = app.world_mut();
    // Carom multiplies the two sides' restitutions, where the peers take their mean.
    let material = (scene.restitution != 1.0)
        .then(|| BounceMaterial::new(scene.restitution.sqrt()).with_friction(scene.friction));
    for (rank, wall) in scene.walls().enumerate() {
        let shape = match wall.form {
            Form::Box { size } => Wall::rectangle(size.x, size.y),
            Form::Segment { half } => Wall::segment(-half, half),
            Form::Disc { radius } => Wall::circle(radius),
            Form::Frame { inside } => Wall::rectangle(inside.x, inside.y).hollow(),
        };
        let mut entity = world.spawn((shape, at(wall.centre)));
        if let Some(material) = material.filter(|_| scene.bullets == 0) {
            entity.insert(material);
        }
        if let (Form::Box { size }, true) = (wall.form, scene.is_hinged(rank)) {
            entity.insert(
                Mechanism::hinge().with_mass(size.element_product() / std::f32::consts::PI),
            );
        }
        if wall.spin != 0.0 {
            entity.insert(WallDrive::default().with_spin(wall.spin));
        }
    }
    let (own, mut fired) = (scene.clone(), 0);
    let spawn = move |world: &mut World, index: usize| {
        let (scene, ball) = (&own, own.balls[index]);
        let mut body = Ball::new(ball.radius);
        if scene.balls_collide && index >= scene.bullets {
            body = body.solid();
        }
        if body.kind == BallKind::Solid || scene.are_hinged || !scene.ropes.is_empty() {
            body = body.with_mass(scene.density(index) * ball.radius * ball.radius);
        }
        let motion = (BallVelocity(ball.velocity), at(ball.position));
        if let Some(volley) = scene.volley {
            // The first shots are already on their way, and end in turn.
            let steps = fired.min(scene.balls.len() - 1) / volley.per_step + 1;
            let shot = Projectile::default().with_lifetime(steps as f32 / HZ as f32);
            fired += 1;
            return world
                .spawn((body.with_drag(volley.drag), motion, shot, SmoothMotion::default()))
                .id();
        }
        let mut entity = world.spawn((body, motion));
        if let Some(material) = material.filter(|_| index >= scene.bullets) {
            entity.insert(material);
        }
        if scene.walk.is_some() && index >= scene.bullets {
            entity.insert(BallWalker::default());
        }
        if scene.friction > 0.0 {
            entity.insert(BallSpin::default().with_inertia(0.5));
        }
        entity.id()
    };
    super::spawn_all(world, scene, Box::new(spawn))
}

pub fn tie(world: &mut World, rope: Rope, (ball, other): (Entity, Option<Entity>)) {
    world.spawn(Tether::rope(
        ball,
        other.map_or(TetherEnd::Point(rope.end), TetherEnd::Entity),
        rope.length,
    ));
}

pub fn velocity(entity: EntityRef) -> Vec2 {
    entity.get::<BallVelocity>().unwrap().0
}

pub fn cast(world: &mut World, rays: &[Ray2d], length: f32, passes: usize) -> Casts {
    let mut state = SystemState::<WallQuery>::new(world);
    let walls = state.get_mut(world).unwrap();
    time_casts(
        rays,
        passes,
        |ray| {
            walls.nearest_hit(Cast::ray(ray.origin, ray.direction, length), CastFilter::default())
        },
        |hit| hit.distance,
    )
}

fn look(mut lookers: super::Lookers, walls: WallQuery) {
    lookers.look(|ray, length| {
        walls.is_clear(Cast::ray(ray.origin, ray.direction, length), default())
    });
}
