//! Splits the first pass of a step among threads, and merges what each thread collects.

use super::KEPT_ROOM;
use super::columns::{BallId, Cold, Hot};
use super::route::Router;
use super::worker::Worker;
use crate::event::Leg;
use crate::threads;

/// Fewer balls than this are not worth waking another thread for.
const LEAST_BATCH: usize = 512;
/// More batches than threads, since balls differ in cost.
const BATCHES_PER_THREAD: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Workers {
    /// Runs the first batch. After the pass it holds everything that the other workers collected, except their legs.
    pub main: Worker,
    others: Vec<Worker>,
    /// The number of rows in each batch of the last pass.
    batch: usize,
}

impl Workers {
    pub fn run(&mut self, hot: &mut [Hot], cold: &mut [Cold], router: &Router) {
        let Self { main, others, batch } = self;
        main.stepper.journal.clear();
        (main.has_met_walls, main.has_stepped, main.has_changed) = (false, false, false);
        if hot.len() < 2 * LEAST_BATCH {
            *batch = usize::MAX;
            return router.run(0, hot, cold, main);
        }
        let parts = BATCHES_PER_THREAD * threads::task_pool().thread_num().max(1);
        *batch = hot.len().div_ceil(parts).max(LEAST_BATCH);
        others.resize_with(parts - 1, Worker::default);
        others.iter_mut().for_each(|worker| worker.stepper.journal.clear());
        let mut workers = core::iter::once(&mut *main).chain(&mut *others);
        let batches = hot.chunks_mut(*batch).zip(cold.chunks_mut(*batch)).enumerate();
        threads::for_each(batches.map(|it| (it, workers.next())), |((rank, rows), worker)| {
            if let Some(worker) = worker {
                router.run((rank * *batch) as u32, rows.0, rows.1, worker);
            }
        });
        for worker in others {
            main.stepper.journal.events.append(&mut worker.stepper.journal.events);
            main.joining.append(&mut worker.joining);
            worker.joining.shrink_to(KEPT_ROOM);
            main.has_met_walls |= core::mem::take(&mut worker.has_met_walls);
            main.has_stepped |= core::mem::take(&mut worker.has_stepped);
            main.has_changed |= core::mem::take(&mut worker.has_changed);
        }
    }

    /// All the legs recorded by the worker that stepped a ball.
    #[inline]
    pub fn legs(&self, id: BallId) -> &[Leg] {
        let other = (id.0 as usize).checked_div(self.batch).and_then(|rank| rank.checked_sub(1));
        &other.and_then(|rank| self.others.get(rank)).unwrap_or(&self.main).stepper.journal.legs
    }
}
