//! Shares a pass over the stored balls among threads, and gathers what each thread collects.

use super::store::{Batch, Store, StoredBall, Visitor};
use crate::Key;
use crate::stepper::Stepper;
use crate::threads;

/// Fewer balls than this are not worth waking another thread for.
const LEAST_BATCH: usize = 512;
/// More batches than threads, since balls differ in cost.
const BATCHES_PER_THREAD: usize = 4;

/// What one thread collects.
#[derive(Debug, Default)]
#[repr(align(128))] // So that no two threads write to one cache line.
pub(super) struct Worker {
    pub stepper: Stepper,
    /// The balls that must join the roster, and the slots of those that stay in it.
    pub joining: Vec<(u64, Key)>,
    pub staying: Vec<u32>,
    /// The slots of those that their step left as they were.
    pub drowsy: Vec<u32>,
    /// A ball met a wall.
    pub has_stirred: bool,
}

/// Work on one ball, in two parts so that the first can be a tight loop.
pub(super) trait Pass: Sync {
    /// Returns whether that was all.
    fn quick(&self, ball: &mut impl StoredBall, worker: &mut Worker) -> bool;

    fn slow(&self, _ball: impl StoredBall, _worker: &mut Worker) {}
}

#[derive(Debug, Default)]
pub(super) struct Workers {
    /// It ends each pass with all that the others collected.
    pub main: Worker,
    others: Vec<Worker>,
}

impl Workers {
    pub fn run(&mut self, store: &mut impl Store, pass: &impl Pass) {
        store.visit(&mut Sharing(self, pass));
    }

    fn share(&mut self, mut batch: impl Batch, pass: &impl Pass) {
        let parts = BATCHES_PER_THREAD * threads::task_pool().thread_num().max(1);
        let size = batch.count().div_ceil(parts).max(LEAST_BATCH);
        self.others.resize_with(parts, Worker::default);
        let busy = &mut self.others[..batch.count().div_ceil(size)];
        let shares = busy.iter_mut().map(|worker| (batch.take(size), worker));
        threads::for_each(shares, |(batch, worker)| run_batch(batch, pass, worker));
        let main = &mut self.main;
        for worker in busy {
            main.stepper.journal.events.append(&mut worker.stepper.journal.events);
            main.joining.append(&mut worker.joining);
            main.staying.append(&mut worker.staying);
            main.drowsy.append(&mut worker.drowsy);
            main.has_stirred |= core::mem::take(&mut worker.has_stirred);
        }
    }
}

struct Sharing<'a, P>(&'a mut Workers, &'a P);

impl<P: Pass> Visitor for Sharing<'_, P> {
    fn batch(&mut self, batch: impl Batch) {
        if batch.count() < 2 * LEAST_BATCH {
            run_batch(batch, self.1, &mut self.0.main);
        } else {
            self.0.share(batch, self.1);
        }
    }

    fn ball(&mut self, mut ball: impl StoredBall) {
        if !self.1.quick(&mut ball, &mut self.0.main) {
            self.1.slow(ball, &mut self.0.main);
        }
    }
}

fn run_batch(mut batch: impl Batch, pass: &impl Pass, worker: &mut Worker) {
    let mut first = 0;
    while let Some(row) = next_slow(&mut batch, first, pass, worker) {
        pass.slow(batch.ball(row), worker);
        first = row + 1;
    }
}

/// A function of its own, in which the compiler reads only the columns that the quick part uses.
#[inline(never)]
fn next_slow(
    batch: &mut impl Batch,
    first: usize,
    pass: &impl Pass,
    worker: &mut Worker,
) -> Option<usize> {
    (first..batch.count()).find(|&row| !pass.quick(&mut batch.ball(row), worker))
}
