//! Scenes with no engine, which show what Bevy itself costs.

use crate::app::{at, start};
use crate::scene::Scene;
use bevy::prelude::*;

/// A velocity that [`drift`] follows.
#[derive(Component)]
pub struct Drift(pub Vec2);

pub fn drift(time: Res<Time>, mut movers: Query<(&mut Transform, &Drift)>) {
    for (mut transform, velocity) in &mut movers {
        transform.translation += (velocity.0 * time.delta_secs()).extend(0.0);
    }
}

pub(super) fn build_drifting(app: &mut App, scene: &Scene) -> Vec<Entity> {
    app.add_systems(FixedUpdate, drift);
    let balls = build_still(app, scene);
    for (&entity, ball) in balls.iter().zip(&scene.balls) {
        app.world_mut().entity_mut(entity).insert(Drift(ball.velocity));
    }
    balls
}

pub(super) fn build_still(app: &mut App, scene: &Scene) -> Vec<Entity> {
    start(app);
    let world = app.world_mut();
    for wall in scene.walls() {
        world.spawn(at(wall.centre));
    }
    scene.balls.iter().map(|ball| world.spawn(at(ball.position)).id()).collect()
}

pub(super) fn velocity(entity: EntityRef) -> Vec2 {
    entity.get::<Drift>().map_or(Vec2::ZERO, |drift| drift.0)
}
