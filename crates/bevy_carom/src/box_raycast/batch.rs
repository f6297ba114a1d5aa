//! Many casts at once.

use super::cast::{Cast, CastFilter};
use super::hit::RayHit;
use super::query::WallQuery;

impl WallQuery<'_, '_> {
    /// The [nearest hit](Self::nearest_hit) of each cast. A batch of thousands runs on several cores, unless the filter
    /// has [a custom test](CastFilter::passing).
    pub fn nearest_hit_of_each(&self, casts: &[Cast], filter: CastFilter) -> Vec<Option<RayHit>> {
        let Some(copy) = filter.for_any_thread() else {
            return casts.iter().map(|&cast| self.nearest_hit(cast, filter)).collect();
        };
        let (mut hits, size) = (vec![None; casts.len()], carom_sim::part_size(casts.len()));
        carom_sim::for_each(hits.chunks_mut(size).zip(casts.chunks(size)), |(hits, casts)| {
            let filter = copy();
            hits.iter_mut()
                .zip(casts)
                .for_each(|(hit, &cast)| *hit = self.nearest_hit(cast, filter));
        });
        hits
    }
}
