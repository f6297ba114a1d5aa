use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use carom_sim::Key;
use carom_sim::broad_phase::Disc;
use carom_sim::fault::Fault;
use carom_sim::geometry::Bounds;
use carom_sim::query::{Hit, Ray};
use carom_sim::walls::WallProperties;

use super::cast::{Cast, CastFilter};
use super::hit::RayHit;
use crate::common::beam::BeamResponse;
use crate::common::faults::{Faults, Part};
use crate::dimension::Stored;
use crate::sync::balls::IndexedBalls;
use crate::sync::walls::WallIndex;

/// A system parameter for ray casts and overlap tests. It answers immediately, from any system in any schedule.
///
/// It sees the walls, and edits to a ball's radius, as they were at the last step or at the start of this frame's
/// `Update`. To see newer changes, use [`SyncWalls`](crate::walls::SyncWalls).
///
/// It does not read `Transform` or [`Ball`](crate::balls::Ball), so the same system can write those. A query with bad
/// input returns an empty result, and sends one [`InputRejected`](crate::events::InputRejected).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// fn shoot(walls: WallQuery) {
///     let cast = Cast::ray(Vec2::ZERO, Dir2::X, f32::INFINITY);
///     if let Some(hit) = walls.nearest_hit(cast, CastFilter::default()) {
///         println!("hit {} at {}", hit.entity, hit.point);
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct WallQuery<'w, 's> {
    pub(super) index: Res<'w, WallIndex>,
    pub(super) faults: Res<'w, Faults>,
    pub(super) beam_responses: Query<'w, 's, &'static BeamResponse>,
    pub(super) balls: IndexedBalls<'w, 's>,
}

impl WallQuery<'_, '_> {
    /// The first thing that the line hits. It allocates memory only when it must index more balls than before.
    #[inline]
    pub fn nearest_hit(&self, cast: Cast, filter: CastFilter) -> Option<RayHit> {
        let ray = self.checked(&cast, &filter)?;
        if self.meets_portals(&filter) {
            self.nearest_through(&ray, &cast, &filter)
        } else {
            self.nearest(&ray, &cast, &filter)
        }
    }

    /// Each thing that the line hits, once, nearest first.
    pub fn all_hits(&self, cast: Cast, filter: CastFilter) -> Vec<RayHit> {
        let mut hits = Vec::new();
        if let Some(ray) = self.checked(&cast, &filter) {
            self.stretches(&ray, &filter)
                .for_each(|it| self.all_on(&it, &cast, &filter, &mut hits));
        }
        hits
    }

    /// Whether the line hits nothing. A line [between](Cast::between) two points must also reach the second point, so
    /// it is not clear if a portal teleports it.
    pub fn is_clear(&self, cast: Cast, filter: CastFilter) -> bool {
        let is_diverted = || {
            let ray = self.checked(&cast, &filter);
            ray.is_some_and(|ray| self.next_portal(&ray, None, &filter).is_some())
        };
        self.nearest_hit(cast, filter).is_none() && !(cast.has_goal && is_diverted())
    }

    #[inline]
    pub(super) fn checked(&self, cast: &Cast, filter: &CastFilter) -> Option<Ray> {
        self.pass(filter, cast.checked())
    }

    #[inline]
    pub(super) fn pass<T>(&self, filter: &CastFilter, checked: Result<T, Fault>) -> Option<T> {
        self.index.warn_if_early();
        self.faults.pass(filter.caster, Part::Query, checked)
    }

    /// Visits the balls that a filter sees and that may be in an area, some more than once.
    pub(super) fn discs_in(
        &self,
        area: &Bounds,
        filter: &CastFilter,
        mut visit: impl FnMut(&Disc),
    ) {
        if filter.balls {
            self.balls.read().in_box(area, |disc| {
                if filter.sees_ball(disc) {
                    visit(disc);
                }
            });
        }
    }

    /// Visits the hits on balls, some more than once. `visit` may shorten the ray.
    #[inline]
    fn each_ball_hit(&self, ray: &Ray, filter: &CastFilter, mut visit: impl FnMut(Hit, &mut f64)) {
        self.balls.read().along_ray(
            [ray.origin, ray.direction],
            ray.radius,
            ray.length,
            |disc, length| {
                let hit = ray.at_ball(disc.key, disc.order, disc.centre.wide(), disc.radius.into());
                if let Some(hit) =
                    hit.filter(|hit| hit.distance <= *length && filter.sees_ball(disc))
                {
                    visit(hit, length);
                }
            },
        );
    }

    /// The hits on balls, each once and in order. The ray ends at the first hit for which `stops` is true.
    pub(super) fn ball_hits(
        &self,
        ray: &Ray,
        filter: &CastFilter,
        stops: impl Fn(&Hit) -> bool,
    ) -> Vec<Hit> {
        let mut hits = Vec::new();
        if filter.balls {
            self.each_ball_hit(ray, filter, |hit, length| {
                *length = if stops(&hit) { hit.distance } else { *length };
                hits.push(hit);
            });
        }
        hits.sort_unstable_by(Hit::compare);
        hits.dedup();
        hits
    }

    #[inline]
    pub(super) fn nearest(&self, ray: &Ray, cast: &Cast, filter: &CastFilter) -> Option<RayHit> {
        if cast.finds_inside {
            let mut first: Option<Hit> = None;
            self.around_origin(ray, filter, |hit| {
                first = first.filter(|first| first.compare(&hit).is_le()).or(Some(hit))
            });
            if let Some(hit) = first {
                return Some(self.describe(ray, cast, &hit, true));
            }
        }
        let sees = |wall: &WallProperties| filter.sees(wall);
        let mut hit =
            filter.walls.then(|| self.index.walls().nearest_hit_by_label(ray, &sees)).flatten();
        if filter.balls {
            let length = hit.map_or(ray.length, |hit| hit.distance.max(f64::MIN_POSITIVE));
            self.each_ball_hit(&Ray { length, ..*ray }, filter, |found, length| {
                hit = hit.filter(|best| best.compare(&found).is_le()).or(Some(found));
                *length = found.distance;
            });
        }
        Some(self.describe(ray, cast, &hit?, false))
    }

    pub(super) fn all(&self, ray: &Ray, cast: &Cast, filter: &CastFilter, found: &mut Vec<RayHit>) {
        let mut hits = Vec::new();
        if cast.finds_inside {
            self.around_origin(ray, filter, |hit| hits.push(hit));
            hits.sort_unstable_by(Hit::compare);
            hits.dedup();
        }
        let inside = hits.len();
        self.index.walls().all_hits(ray, &|wall: &WallProperties| filter.sees(wall), &mut hits);
        hits.extend(self.ball_hits(ray, filter, |_| false));
        hits[inside..].sort_unstable_by(Hit::compare);
        let is_first = |&(rank, hit): &(usize, &Hit)| {
            rank < inside || hits[..inside].iter().all(|other| other.key != hit.key)
        };
        found.extend(
            hits.iter()
                .enumerate()
                .filter(is_first)
                .map(|(rank, hit)| self.describe(ray, cast, hit, rank < inside)),
        );
    }

    fn around_origin(&self, ray: &Ray, filter: &CastFilter, mut visit: impl FnMut(Hit)) {
        let mut visit = |order: u64, key: Key| {
            visit(Hit {
                key,
                order,
                distance: 0.0,
                point: ray.origin,
                normal: -ray.direction,
                part: None,
            })
        };
        self.index.walls().solids_at(
            ray.origin,
            &|wall: &WallProperties| filter.sees(wall),
            &mut visit,
        );
        self.discs_in(&Bounds::around(ray.origin, 0.0), filter, |disc| {
            if disc.gap(ray.origin) < 0.0 {
                visit(disc.order, disc.key);
            }
        });
    }

    #[inline]
    pub(super) fn describe(&self, ray: &Ray, cast: &Cast, hit: &Hit, began_inside: bool) -> RayHit {
        RayHit::new(hit, cast.finds_exits.then(|| self.exit(ray, hit)), began_inside)
    }

    pub(super) fn exit(&self, ray: &Ray, hit: &Hit) -> Hit {
        match self.balls.get(Entity::from_bits(hit.key)) {
            Some(ball) if !self.index.walls().contains(hit.key) => {
                ray.out_of_ball(hit, ball.centre.wide(), ball.radius.into())
            }
            _ => self.index.walls().exit(ray, hit),
        }
    }
}
