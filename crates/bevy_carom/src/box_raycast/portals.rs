//! A line that portals cut into stretches.

use bevy_ecs::prelude::*;
use carom_sim::Key;
use carom_sim::query::{Passage, Ray};
use carom_sim::walls::WallProperties;

use super::cast::{Cast, CastFilter};
use super::hit::RayHit;
use super::query::WallQuery;

/// A line passes through at most this many portals, and ends at the next.
pub(super) const MOST_PORTALS: usize = 256;

/// A straight part of a line, and the distance along the whole line at which it starts.
pub(super) struct Stretch {
    pub ray: Ray,
    pub travelled: f64,
}

impl Stretch {
    /// The cast for this stretch. Only the first stretch can begin inside a solid.
    pub fn cast(&self, whole: &Cast) -> Cast {
        let mut cast = *whole;
        cast.finds_inside &= self.travelled == 0.0;
        cast
    }
}

impl RayHit {
    /// The same hit, with `by` added to its distances.
    pub(super) fn further(mut self, by: f64) -> Self {
        let add = |distance: &mut f32| *distance = (f64::from(*distance) + by) as f32;
        add(&mut self.distance);
        self.exit.iter_mut().for_each(|exit| add(&mut exit.distance));
        self
    }
}

impl WallQuery<'_, '_> {
    #[inline]
    pub(super) fn meets_portals(&self, filter: &CastFilter) -> bool {
        filter.portals && self.index.walls().have_portals()
    }

    #[cfg(dim3)]
    pub(super) fn next_portal(&self, _: &Ray, _: Option<Key>, _: &CastFilter) -> Option<Passage> {
        None
    }

    #[cfg(not(dim3))]
    pub(super) fn next_portal(
        &self,
        ray: &Ray,
        from: Option<Key>,
        filter: &CastFilter,
    ) -> Option<Passage> {
        let sees =
            |wall: &WallProperties| filter.admits(Entity::from_bits(wall.key), wall.layers.member);
        self.meets_portals(filter).then(|| self.index.walls().next_portal(ray, from, &sees))?
    }

    pub(super) fn stretches(
        &self,
        ray: &Ray,
        filter: &CastFilter,
    ) -> impl Iterator<Item = Stretch> {
        let mut next = Some((*ray, 0.0, None));
        let all = core::iter::from_fn(move || {
            let (ray, travelled, from) = next?;
            let passage = self.next_portal(&ray, from, filter);
            next = passage.map(|it| (it.onward, travelled + it.distance, Some(it.exit)));
            let length = passage.map_or(ray.length, |passage| passage.distance);
            Some(Stretch { ray: Ray { length, ..ray }, travelled })
        });
        all.take(MOST_PORTALS + 1)
    }

    #[inline(never)]
    pub(super) fn nearest_through(
        &self,
        ray: &Ray,
        cast: &Cast,
        filter: &CastFilter,
    ) -> Option<RayHit> {
        self.stretches(ray, filter).find_map(|it| {
            Some(self.nearest(&it.ray, &it.cast(cast), filter)?.further(it.travelled))
        })
    }

    /// Appends the hits on one stretch, except for entities that an earlier stretch has hit.
    pub(super) fn all_on(
        &self,
        stretch: &Stretch,
        cast: &Cast,
        filter: &CastFilter,
        hits: &mut Vec<RayHit>,
    ) {
        let known = hits.len();
        self.all(&stretch.ray, &stretch.cast(cast), filter, hits);
        if stretch.travelled > 0.0 {
            for hit in hits.split_off(known) {
                if hits[..known].iter().all(|old| old.entity != hit.entity) {
                    hits.push(hit.further(stretch.travelled));
                }
            }
        }
    }
}
