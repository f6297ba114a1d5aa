//! One ball's components, as the step reads and writes them.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use bevy_utils::Parallel;
use carom_sim::body::{Anchor, BallKind, Ending, State};
use carom_sim::event::Leg;
use carom_sim::fault::{Fault, bounded_vector};
use carom_sim::step::{Cache, FreeFlight, StoredBall};
use carom_sim::{Key, Layers};

use super::parts::BallParts;
use crate::common::ball::{BallPosition, BallVelocity, StuckTo};
use crate::common::ball_state::BallState;
use crate::common::faults::{Faults, Part};
use crate::common::projectile::Projectile;
use crate::common::settings::BounceSettings;
use crate::common::smooth::SmoothMotion;
use crate::common::spin::{BallSpin, about_z};
use crate::common::surface::BounceLayers;
use crate::common::zone::Captured;

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(crate) struct BallData {
    pub entity: Entity,
    pub parts: BallParts,
    pub position: &'static mut BallPosition,
    pub velocity: &'static mut BallVelocity,
    pub state: &'static mut BallState,
    pub transform: &'static mut Transform,
    pub smooth: Option<&'static mut SmoothMotion>,
    pub spin: Option<&'static mut BallSpin>,
    pub projectile: Option<&'static mut Projectile>,
    pub has_parent: Has<ChildOf>,
}

/// What a step did to a ball that takes a command to write.
pub(crate) enum Edit {
    /// Where a wall now holds it, and whether as a captive.
    Hold(Option<Anchor>, bool),
    Layers(Layers),
}

pub(crate) type Edits = Parallel<Vec<(Entity, Edit)>>;

impl Edit {
    pub fn apply(self, mut ball: EntityCommands) {
        match self {
            Self::Hold(None, _) => ball.try_remove::<(StuckTo, Captured)>(),
            Self::Hold(Some(Anchor { wall, offset }), false) => ball
                .try_remove::<Captured>()
                .try_insert(StuckTo::new(Entity::from_bits(wall), offset)),
            Self::Hold(Some(Anchor { wall, offset }), true) => ball
                .try_remove::<StuckTo>()
                .try_insert(Captured::new(Entity::from_bits(wall), offset)),
            Self::Layers(Layers { member, sees }) => {
                ball.try_insert(BounceLayers::new(member, sees))
            }
        };
    }
}

/// What is the same for every ball in a step.
pub(crate) struct Shared<'a> {
    pub settings: BounceSettings,
    pub dt: f64,
    pub faults: &'a Faults,
    pub edits: &'a Edits,
}

pub(crate) struct Stored<'a, 'w, 's> {
    pub data: BallDataItem<'w, 's>,
    pub shared: &'a Shared<'a>,
}

impl Stored<'_, '_, '_> {
    #[inline(always)]
    fn checked(&mut self) -> Result<carom_sim::body::Ball, Fault> {
        let data = &mut self.data;
        let translation = data.transform.translation.truncate();
        if !data.has_parent && translation != data.state.drawn {
            bounded_vector("translation", translation)?;
            (data.position.0, data.state.drawn) = (translation, translation);
        }
        data.state.bypass_change_detection().is_native = true;
        let state = data.state.load(data.position.0, data.velocity.0);
        let mut ball = data.parts.read(
            data.entity,
            state,
            (data.spin.as_deref(), data.projectile.as_deref()),
            &self.shared.settings,
        )?;
        ball.traced = data.smooth.is_some();
        Ok(ball)
    }

    /// Its parents give it no place in the world, which has been reported.
    #[inline(always)]
    fn is_lost(&self) -> bool {
        self.data.has_parent & self.data.state.lost
    }
}

impl StoredBall for Stored<'_, '_, '_> {
    #[inline(always)]
    fn rank(&self) -> (u64, Key) {
        (self.data.parts.order.0, self.data.entity.to_bits())
    }

    #[inline(always)]
    fn kind(&self) -> BallKind {
        self.data.parts.ball.kind
    }

    #[inline(always)]
    fn cache(&mut self) -> &mut Cache {
        &mut self.data.state.bypass_change_detection().cache
    }

    #[inline(always)]
    fn is_edited(&self) -> bool {
        let data = &self.data;
        (data.transform.translation.truncate() != data.state.drawn)
            | data.parts.is_changed()
            | data.position.is_changed()
            | data.velocity.is_changed()
            | data.state.is_changed()
            | data.spin.as_ref().is_some_and(Mut::is_changed)
            | data.projectile.as_ref().is_some_and(Mut::is_changed)
            | self.is_lost()
    }

    #[inline(always)]
    fn layout(&self) -> u16 {
        self.data.parts.layout([
            self.data.smooth.is_some(),
            self.data.has_parent,
            self.data.spin.is_some(),
            self.data.projectile.is_some(),
        ])
    }

    #[inline(always)]
    fn free_flight(&self) -> FreeFlight {
        let ball = &self.data.parts.ball;
        FreeFlight {
            position: self.data.position.0,
            remainder: self.data.state.remainder,
            velocity: self.data.velocity.0,
            acceleration: ball.total_acceleration(self.shared.settings.gravity),
            radius: ball.radius,
        }
    }

    #[inline(always)]
    fn read(&mut self) -> Option<carom_sim::body::Ball> {
        if self.is_lost() {
            return None;
        }
        self.shared.faults.pass(self.data.entity, Part::Ball, self.checked())
    }

    #[inline(always)]
    fn move_to(&mut self, (position, remainder): (Vec2, Vec2), velocity: Vec2) {
        let data = &mut self.data;
        data.position.set_if_neq(BallPosition(position));
        data.velocity.set_if_neq(BallVelocity(velocity));
        let state = data.state.bypass_change_detection();
        (state.left_at, state.remainder, state.left_with) = (position, remainder, velocity);
        if !data.has_parent {
            crate::common::pose::place(&mut data.transform, position);
            (state.drawn, state.placed) = (position, true);
        }
    }

    #[inline(always)]
    fn write(&mut self, state: &State, layers: Layers, legs: &[Leg]) -> bool {
        let mut has_changed =
            (state.position, state.velocity) != (self.data.position.0, self.data.velocity.0);
        let remainder = state.remainder.unwrap_or_default();
        has_changed |= (remainder, state.steering.left_with)
            != (self.data.state.remainder, self.data.state.left_with);
        self.move_to((state.position, remainder), state.velocity);
        let data = &mut self.data;
        if !data.state.holds(state) {
            data.state.store(state);
            has_changed = true;
        }
        let is_captured = state.ending == Some(Ending::Captured);
        if Ok((state.anchor, is_captured)) != data.parts.hold() {
            self.shared
                .edits
                .borrow_local_mut()
                .push((data.entity, Edit::Hold(state.anchor, is_captured)));
            has_changed = true;
        }
        if layers != BounceLayers::of(data.parts.layers.as_deref()) {
            self.shared.edits.borrow_local_mut().push((data.entity, Edit::Layers(layers)));
            has_changed = true;
        }
        if let Some((projectile, limits)) = data.projectile.as_mut().zip(state.limits.as_deref()) {
            has_changed |= projectile.set_if_neq(projectile.after(limits, state.ending));
        }
        if let Some((spin, after)) = data.spin.as_mut().zip(state.spin.as_deref()) {
            has_changed |= spin.set_if_neq(spin.after(after));
            if spin.turns_transform && !data.has_parent {
                crate::common::pose::turn_to(&mut data.transform, about_z(spin.angle.into()));
            }
        }
        if let Some(smooth) = &mut data.smooth {
            smooth.record(legs, self.shared.dt, state);
        }
        has_changed
    }
}
