//! The index of balls for queries. It is updated only when a system asks about a ball.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use carom_sim::broad_phase::{Disc, Discs};
use carom_sim::fault::{bounded_vector, non_negative};

use crate::common::ball::{Ball, BallPosition};
use crate::common::ball_state::BallState;
use crate::common::order::SpawnOrder;
use crate::common::surface::BounceLayers;

#[derive(Resource, Default)]
pub(crate) struct BallIndex {
    discs: RwLock<Discs>,
    /// Held from the check for a stale index until the rebuild ends, so that a writer never waits on a reader.
    renewing: Mutex<()>,
}

type Parts = (
    Entity,
    &'static BallState,
    &'static BallPosition,
    &'static SpawnOrder,
    Option<&'static BounceLayers>,
);

#[derive(SystemParam)]
pub(crate) struct IndexedBalls<'w, 's> {
    index: Res<'w, BallIndex>,
    balls: Query<'w, 's, Parts, With<Ball>>,
    /// One more than the tick of the system run that last checked the index. No ball changes within a run.
    checked: Local<'s, AtomicU64>,
    ticks: SystemChangeTick,
}

#[inline]
fn disc(
    (entity, state, position, order, layers): <Parts as bevy_ecs::query::QueryData>::Item<'_, '_>,
) -> Option<Disc> {
    let is_sound =
        non_negative("radius", state.radius).and(bounded_vector("position", position.0)).is_ok();
    (is_sound && state.is_in_play()).then(|| Disc {
        key: entity.to_bits(),
        order: order.0,
        centre: position.0,
        radius: state.radius,
        member: BounceLayers::of(layers).member,
    })
}

impl IndexedBalls<'_, '_> {
    #[inline]
    pub fn read(&self) -> RwLockReadGuard<'_, Discs> {
        let (index, run) = (&*self.index, u64::from(self.ticks.this_run().get()) + 1);
        if self.checked.load(Ordering::Acquire) != run {
            self.renew();
            self.checked.store(run, Ordering::Release);
        }
        index.discs.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Rebuilds the index if it is stale. This compares the balls themselves, since disabling or
    /// removing a ball leaves no change tick.
    #[cold]
    fn renew(&self) {
        let _turn = self.index.renewing.lock().unwrap_or_else(PoisonError::into_inner);
        let now = || self.balls.iter().filter_map(disc);
        let is_current = now().eq(self
            .index
            .discs
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .all()
            .iter()
            .copied());
        if !is_current {
            self.index.discs.write().unwrap_or_else(PoisonError::into_inner).replace(now());
        }
    }

    pub fn get(&self, entity: Entity) -> Option<Disc> {
        self.balls.get(entity).ok().and_then(disc)
    }
}
