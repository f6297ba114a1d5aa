use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use carom_sim::fault::Fault;

use super::parts::BallParts;
use crate::common::ball::{BallPosition, BallVelocity};
use crate::common::ball_state::BallState;
use crate::common::pose::Poses;
use crate::common::projectile::Projectile;
use crate::common::settings::BounceSettings;
use crate::common::spin::BallSpin;

/// A ball, read from outside the step.
#[derive(QueryData)]
pub(crate) struct BallView {
    pub entity: Entity,
    pub parts: BallParts,
    position: &'static BallPosition,
    velocity: &'static BallVelocity,
    pub state: &'static BallState,
    spin: Option<&'static BallSpin>,
    projectile: Option<&'static Projectile>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
}

impl BallViewItem<'_, '_> {
    /// Where the next step will start it from.
    #[inline]
    pub fn position(&self, poses: &dyn Poses) -> Result<Vec2, Fault> {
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
    pub fn read(
        &self,
        poses: &dyn Poses,
        settings: &BounceSettings,
    ) -> Result<carom_sim::body::Ball, Fault> {
        self.parts.read(
            self.entity,
            self.state.load(self.position(poses)?, self.velocity.0),
            (self.spin, self.projectile),
            settings,
        )
    }
}
