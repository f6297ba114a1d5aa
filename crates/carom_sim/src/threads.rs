//! Splits a pass over the balls among threads. No result depends on how it is split.

use bevy_tasks::{ComputeTaskPool, TaskPool};

/// Fewer balls than this are not worth waking another thread for.
const LEAST_PART: usize = 1024;

/// Bevy's compute pool, made here if the app has no `TaskPoolPlugin`. Call it before a parallel
/// query, which panics with no pool.
pub fn task_pool() -> &'static TaskPool {
    ComputeTaskPool::get_or_init(TaskPool::default)
}

/// How many of `count` balls go in each part.
pub fn part_size(count: usize) -> usize {
    if count < 2 * LEAST_PART {
        return count.max(1);
    }
    count.div_ceil(2 * task_pool().thread_num().max(1)).max(LEAST_PART)
}

pub fn for_each<Part: Send>(
    parts: impl ExactSizeIterator<Item = Part>,
    work: impl Fn(Part) + Sync,
) {
    if parts.len() <= 1 {
        return parts.for_each(work);
    }
    let work = &work;
    task_pool().scope(|scope| parts.for_each(|part| scope.spawn(async move { work(part) })));
}
