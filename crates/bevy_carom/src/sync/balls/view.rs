//! The components that define a ball. List a new component here, and read it in [`BallViewItem::read`]. The step,
//! snapshots and guns then all use it.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_transform::components::Transform;
use carom_sim::body::{Anchor, BallKind, Ending, State, Walk};
use carom_sim::fault::{Fault, bounded_vector};

use crate::common::ball::{Ball, BallPosition, BallVelocity, StuckTo};
use crate::common::ball_state::BallState;
use crate::common::order::SpawnOrder;
use crate::common::pose::Poses;
use crate::common::projectile::Projectile;
use crate::common::push::BallPush;
use crate::common::response::BallResponse;
use crate::common::settings::BounceSettings;
use crate::common::smooth::SmoothMotion;
use crate::common::spin::BallSpin;
use crate::common::surface::{BounceLayers, BounceMaterial, TouchEvents};
use crate::common::walker::{BallWalker, WalkerContacts};
use crate::common::waypoints::Waypoints;
use crate::common::zone::Captured;
use crate::dimension::{Affine, Linear, Vector32};

macro_rules! ball_parts {
    (required { $($must:ident: $Must:ty,)* } optional { $($may:ident: $May:ty,)* }) => {
        #[derive(QueryData)]
        #[query_data(contiguous(all))]
        pub(crate) struct BallView {
            pub entity: Entity,
            pub transform: Ref<'static, Transform>,
            pub velocity: Ref<'static, BallVelocity>,
            pub walker: Option<Ref<'static, BallWalker>>,
            #[allow(dead_code, reason = "it is read from a row, and never from a whole table")]
            pub is_smooth: Has<SmoothMotion>,
            #[allow(dead_code, reason = "it is read from a row, and never from a whole table")]
            pub has_waypoints: Has<Waypoints>,
            $(pub $must: Ref<'static, $Must>,)*
            $(pub $may: Option<Ref<'static, $May>>,)*
        }

        /// The components whose removal counts as an edit.
        pub(super) type Removable = ((Ball, SmoothMotion, BallWalker, Waypoints), ($($May,)*));

        impl<'w> BallViewContiguousItem<'w, '_> {
            /// The change ticks of each column of the table, except for the transforms, the velocities and the walkers.
            pub fn changes(&self) -> impl Iterator<Item = &'w [Tick]> {
                let columns = [
                    $(Some(self.$must.changed_ticks_slice()),)*
                    $(self.$may.as_ref().map(|column| column.changed_ticks_slice()),)*
                ];
                columns.into_iter().flatten()
            }
        }

        impl BallViewItem<'_, '_> {
            /// Whether any of the ball's components, except its transform, has changed since the system last ran.
            pub fn is_changed(&self) -> bool {
                self.velocity.is_changed()
                    | self.walker.as_ref().is_some_and(Ref::is_changed)
                    $(| self.$must.is_changed())*
                    $(| self.$may.as_ref().is_some_and(Ref::is_changed))*
            }
        }
    };
}

ball_parts! {
    required {
        ball: Ball,
        order: SpawnOrder,
        position: BallPosition,
        state: BallState,
    }
    optional {
        parent: ChildOf,
        material: BounceMaterial,
        layers: BounceLayers,
        spin: BallSpin,
        projectile: Projectile,
        stuck: StuckTo,
        captured: Captured,
        touches: TouchEvents,
        own_response: BallResponse,
        push: BallPush,
        contacts: WalkerContacts,
    }
}

/// Where a wall holds a ball, and whether the ball is captured and not just stuck.
#[inline]
pub(super) fn hold(
    stuck: Option<&StuckTo>,
    captured: Option<&Captured>,
) -> Result<(Option<Anchor>, bool), Fault> {
    match captured {
        Some(captured) => Ok((Some(captured.anchor()?), true)),
        None => Ok((StuckTo::anchor(stuck)?, false)),
    }
}

impl BallViewItem<'_, '_> {
    /// The ball's position at the start of the next step.
    #[inline]
    pub fn position(&self, poses: &dyn Poses) -> Result<Vector32, Fault> {
        self.place(poses).map(|place| place.0)
    }

    /// The same position, and whether the game has nudged the ball there.
    #[inline]
    fn place(&self, poses: &dyn Poses) -> Result<(Vector32, bool), Fault> {
        let (position, parent) = (self.position.0, self.parent.as_deref());
        let written = poses.local_point(&self.transform, parent);
        if !self.state.was_moved(written, position, parent.is_some()) {
            return bounded_vector("position", position).map(|()| (position, false));
        }
        let put = poses.position(&self.transform, parent)?.narrow();
        let to_world = || {
            parent.map_or(Some(Affine::IDENTITY), |_| poses.frame_of(&self.transform, parent).ok())
        };
        let nudged =
            self.is_smooth.then(|| self.state.nudged(written, position, to_world()?)).flatten();
        Ok(nudged.map_or((put, false), |position| (position, true)))
    }

    /// The ball as the next step will see it.
    #[inline]
    pub fn read(
        &self,
        poses: &dyn Poses,
        settings: &BounceSettings,
    ) -> Result<carom_sim::body::Ball, Fault> {
        self.read_into(State::default(), poses, settings)
    }

    /// Like `read`, but reuses the allocations of `spare`, a state that is no longer needed.
    #[inline]
    pub fn read_into(
        &self,
        spare: State,
        poses: &dyn Poses,
        settings: &BounceSettings,
    ) -> Result<carom_sim::body::Ball, Fault> {
        let (position, is_nudged) = self.place(poses)?;
        let mut state = self.state.load(position, self.velocity.0, spare.links);
        state.remainder = is_nudged.then_some(Vector32::ZERO).or(state.remainder);
        let (material, layers) = (self.material.as_deref(), self.layers.as_deref());
        let mut properties = self.ball.properties(material, layers, settings.gravity)?;
        properties.reports_touches = self.touches.is_some();
        if let Some(push) = &self.push {
            state.velocity += push.gains(properties.mass)?[0];
        }
        state.check()?;
        let (spin, projectile) = (self.spin.as_deref(), self.projectile.as_deref());
        state.spin = boxed(spin.map(|spin| spin.read(settings.cloth())).transpose()?, spare.spin);
        properties.lift = spin.map_or(0.0, |spin| spin.lift);
        state.limits = boxed(projectile.map(Projectile::limits).transpose()?, spare.limits);
        state.own_response =
            self.own_response.as_deref().map(|own_response| own_response.0.clone());
        let (anchor, is_captured) = hold(self.stuck.as_deref(), self.captured.as_deref())?;
        state.anchor = anchor;
        let spent = projectile.and_then(|projectile| projectile.spent).map(Ending::Spent);
        state.ending = spent.or(is_captured.then_some(Ending::Captured));
        let (key, order) = (self.entity.to_bits(), self.order.0);
        let push = self.push.as_ref().map_or(Vector32::ZERO, |push| push.force / self.ball.mass);
        let mut ball = carom_sim::body::Ball { key, order, properties, state, traced: false, push };
        if self.has_waypoints && !self.state.ignores_waypoints {
            // Only its waypoints move this ball.
            ball.properties.acceleration = Vector32::ZERO;
            ball.properties.immovable |= properties.kind == BallKind::Solid;
        } else if let Some(walker) = self.walker.as_deref() {
            let mut walk = Walk::new(walker.velocity, walker.gait()?, properties.acceleration);
            self.contacts.iter().for_each(|contacts| contacts.load_into(&mut walk));
            boxed(Some(walk), spare.walk).into_iter().for_each(|walk| ball.set_walk(walk));
            if walker.falls && material.is_none() {
                ball.properties.restitution = 0.0;
            }
        }
        Ok(ball)
    }
}

#[inline]
fn boxed<T>(value: Option<T>, spare: Option<Box<T>>) -> Option<Box<T>> {
    let value = value?;
    let Some(mut spare) = spare else { return Some(Box::new(value)) };
    *spare = value;
    Some(spare)
}
