//! Shares the balls among threads, and gathers what each thread collects.

use bevy_ecs::prelude::*;
use bevy_utils::Parallel;
use carom_sim::ball::Anchor;
use carom_sim::flight::Pilot;

use super::flyer::Flyer;
use super::rows::Rows;
use crate::SpawnOrder;

/// Fewer balls than this are not worth waking another thread for.
const LEAST_BATCH: usize = 512;
const BATCHES_PER_THREAD: usize = 4;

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
    /// Visits every ball, or else none and returns false: a game that disables entities with a
    /// sparse-set component has no whole tables to read.
    pub fn try_for_all(
        &mut self,
        flyers: &mut Query<Flyer>,
        visit: impl Fn(&mut Lane, Rows) + Sync,
    ) -> bool {
        let Ok(tables) = flyers.contiguous_iter_mut() else { return false };
        for table in tables {
            Rows::of(table, |rows| {
                if rows.count() < 2 * LEAST_BATCH {
                    visit(&mut self.main, rows)
                } else {
                    self.share(rows, &visit)
                }
            });
        }
        true
    }

    fn share(&mut self, mut rows: Rows, visit: &(impl Fn(&mut Lane, Rows) + Sync)) {
        let (pool, others) = (carom_sim::task_pool(), &self.others);
        let size = rows.count().div_ceil(BATCHES_PER_THREAD * pool.thread_num().max(1));
        pool.scope(|scope| {
            while rows.count() > 0 {
                let batch = rows.take(size.max(LEAST_BATCH));
                scope.spawn(async move { visit(&mut others.borrow_local_mut(), batch) });
            }
        });
        let main = &mut self.main;
        for lane in self.others.iter_mut() {
            main.pilot.events.append(&mut lane.pilot.events);
            main.queued.append(&mut lane.queued);
            main.kept.append(&mut lane.kept);
            main.has_stirred |= core::mem::take(&mut lane.has_stirred);
            main.anchors.append(&mut lane.anchors);
        }
    }
}
