use bevy_ecs::prelude::*;
use bevy_ecs::query::{ArchetypeFilter, IterQueryData, QueryItem};

/// Visits a query's items, on all threads if they are many.
#[inline(always)]
pub(crate) fn for_each<D: IterQueryData, F: ArchetypeFilter>(
    query: &mut Query<D, F>,
    visit: impl for<'w, 's> Fn(QueryItem<'w, 's, D>) + Send + Sync + Clone,
) {
    let count = query.count();
    if carom_sim::part_size(count) < count {
        query.par_iter_mut().for_each(visit);
    } else {
        query.iter_mut().for_each(visit);
    }
}
