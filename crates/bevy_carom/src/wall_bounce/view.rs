use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use carom_sim::fault::Fault;

use crate::pose::Poses;
use crate::prelude::*;

/// A ball, read from outside the step.
#[derive(QueryData)]
pub(crate) struct BallView {
    pub entity: Entity,
    pub ball: &'static Ball,
    position: &'static BallPosition,
    velocity: &'static BallVelocity,
    state: &'static BallState,
    order: &'static SpawnOrder,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    material: Option<&'static BounceMaterial>,
    layers: Option<&'static BounceLayers>,
    stuck: Option<&'static StuckTo>,
}

impl BallViewItem<'_, '_> {
    /// Where the next step will start it from.
    #[inline]
    pub fn position(&self, poses: &Poses) -> Result<Vec2, Fault> {
        if self.state.was_moved(
            self.transform.translation.truncate(),
            self.position.0,
            self.parent.is_some(),
        ) {
            Ok(poses.position(self.transform, self.parent)?.as_vec2())
        } else {
            carom_sim::fault::bounded_vector("position", self.position.0).map(|()| self.position.0)
        }
    }

    /// The ball as the next step will see it.
    #[inline]
    pub fn read(&self, poses: &Poses, gravity: Vec2) -> Result<carom_sim::ball::Ball, Fault> {
        Ok(carom_sim::ball::Ball {
            key: self.entity.to_bits(),
            order: self.order.0,
            properties: self.ball.properties(self.material, self.layers, gravity)?,
            state: self.state.load(
                self.position(poses)?,
                self.velocity.0,
                StuckTo::anchor(self.stuck)?,
            )?,
            traced: false,
        })
    }
}
