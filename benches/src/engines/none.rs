//! Scenes with no engine, which show what Bevy itself costs.

use crate::app::{at, start};
use crate::scene::{Ball, Scene};
use bevy::prelude::*;

/// A velocity that [`drift`] follows.
#[derive(Component)]
pub struct Drift(pub Vec2);

pub fn drift(time: Res<Time>, mut movers: Query<(&mut Transform, &Drift)>) {
    for (mut transform, velocity) in &mut movers {
        transform.translation += (velocity.0 * time.delta_secs()).extend(0.0);
    }
}

pub(super) fn build_drifting(app: &mut App, scene: &Scene) -> (Vec<Entity>, super::Spawner) {
    app.add_systems(FixedUpdate, drift);
    build(app, scene, |world, ball| world.spawn((at(ball.position), Drift(ball.velocity))).id())
}

pub(super) fn build_still(app: &mut App, scene: &Scene) -> (Vec<Entity>, super::Spawner) {
    build(app, scene, |world, ball| world.spawn(at(ball.position)).id())
}

fn build(
    app: &mut App,
    scene: &Scene,
    spawn: fn(&mut World, Ball) -> Entity,
) -> (Vec<Entity>, super::Spawner) {
    start(app);
    let (world, balls) = (app.world_mut(), scene.balls.clone());
    for wall in scene.walls() {
        world.spawn(at(wall.centre));
    }
    super::spawn_all(world, scene, Box::new(move |world, index| spawn(world, balls[index])))
}

pub(super) fn velocity(entity: EntityRef) -> Vec2 {
    entity.get::<Drift>().map_or(Vec2::ZERO, |drift| drift.0)
}
