//! Shares the balls among threads, and gathers what each thread collects.

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::prelude::*;
use bevy_utils::Parallel;
use carom_sim::ball::Anchor;
use carom_sim::flight::Pilot;

use super::flyer::{Flyer, FlyerItem};
use crate::SpawnOrder;

/// Fewer balls than this are not worth waking another thread for.
const LEAST_BATCH: usize = 512;

/// What one thread collects.
#[derive(Default)]
pub(super) struct Lane {
    pub pilot: Pilot,
    /// The balls that must join the crowd, and the seats of those that stay in it.
    pub queued: Vec<(SpawnOrder, Entity)>,
    pub kept: Vec<u32>,
    /// The crowd changed a ball.
    pub has_stirred: bool,
    pub anchors: Vec<(Entity, Option<Anchor>)>,
}

#[derive(Default)]
pub(super) struct Lanes {
    /// It ends with all that the others collected.
    pub main: Lane,
    others: Parallel<Lane>,
}

impl Lanes {
    #[inline]
    pub fn for_each(
        &mut self,
        flyers: &mut Query<Flyer>,
        visit: impl Fn(&mut Lane, FlyerItem) + Sync,
    ) {
        let Self { main, others } = self;
        if flyers.count() < 2 * LEAST_BATCH {
            return flyers.iter_mut().for_each(|flyer| visit(main, flyer));
        }
        crate::plugins::ensure_task_pool();
        let batches = BatchingStrategy::new().min_batch_size(LEAST_BATCH).batches_per_thread(4);
        flyers.par_iter_mut().batching_strategy(batches).for_each_init(
            || others.borrow_local_mut(),
            #[inline(always)]
            |lane, flyer| visit(lane, flyer),
        );
        for lane in others.iter_mut() {
            main.pilot.events.append(&mut lane.pilot.events);
            main.queued.append(&mut lane.queued);
            main.kept.append(&mut lane.kept);
            main.has_stirred |= core::mem::take(&mut lane.has_stirred);
            main.anchors.append(&mut lane.anchors);
        }
    }
}
