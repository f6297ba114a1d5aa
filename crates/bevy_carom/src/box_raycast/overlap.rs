//! Overlap and nearest-point queries.

use bevy_ecs::prelude::*;
use carom_sim::broad_phase::Disc;
use carom_sim::fault::{Fault, bounded_vector, extent, non_negative};
use carom_sim::query::{Hit, Region};
use carom_sim::walls::WallProperties;

use super::cast::CastFilter;
use super::hit::RayHit;
use super::query::WallQuery;
use crate::dimension::{Stored, Vector, Vector32};

#[cfg(not(dim3))]
type Isometry = bevy_math::Isometry2d;
#[cfg(dim3)]
type Isometry = bevy_math::Isometry3d;

impl WallQuery<'_, '_> {
    /// The entities that contain or touch a point, in spawn order. A hollow wall has no inside.
    pub fn at_point(&self, point: Vector32, filter: CastFilter) -> Vec<Entity> {
        self.within(point, 0.0, filter)
    }

    /// The entities that overlap a circle, in spawn order.
    #[cfg(not(dim3))]
    pub fn in_circle(&self, center: Vector32, radius: f32, filter: CastFilter) -> Vec<Entity> {
        self.within(center, radius, filter)
    }

    /// The entities that overlap a sphere, in spawn order.
    #[cfg(dim3)]
    pub fn in_sphere(&self, center: Vector32, radius: f32, filter: CastFilter) -> Vec<Entity> {
        self.within(center, radius, filter)
    }

    fn within(&self, center: Vector32, radius: f32, filter: CastFilter) -> Vec<Entity> {
        let checked = bounded_vector("center", center).and(non_negative("radius", radius));
        self.in_region(
            checked.map(|()| Region::Circle { centre: center.wide(), radius: radius.into() }),
            &filter,
        )
    }

    /// The entities that overlap a box, in spawn order. For a box with no rotation, `place` can be just its centre.
    pub fn in_box(
        &self,
        place: impl Into<Isometry>,
        size: Vector32,
        filter: CastFilter,
    ) -> Vec<Entity> {
        let Isometry { translation, rotation } = place.into();
        #[cfg(not(dim3))]
        let rotation = Vector::new(rotation.cos.into(), rotation.sin.into())
            .try_normalize()
            .ok_or(Fault::NotFinite("rotation"));
        #[cfg(dim3)]
        let (translation, rotation) =
            (Vector32::from(translation), carom_sim::pose::unit(rotation));
        let checked = bounded_vector("center", translation)
            .and(size.to_array().into_iter().try_for_each(|it| non_negative("size", it)));
        let region = checked.and(rotation).map(|rotation| Region::Box {
            centre: translation.wide(),
            half_size: 0.5 * size.wide(),
            rotation,
        });
        self.in_region(region, &filter)
    }

    /// The nearest point on the outline of any wall or ball that the filter accepts. `within` is the greatest distance
    /// to search, and may be infinite.
    ///
    /// In the result, the normal points from the outline towards `point`, and `began_inside` is true if `point` is
    /// inside that wall or ball.
    pub fn nearest_point(
        &self,
        point: Vector32,
        within: f32,
        filter: CastFilter,
    ) -> Option<RayHit> {
        let point = self.around(point, within, &filter)?;
        let (within, ball) = (f64::from(within), |disc: &Disc| {
            filter.sees_ball(disc).then(|| disc.gap(point).abs())
        });
        let ball = filter.balls.then(|| {
            Some(nearest_on(self.balls.read().nearest(point, within, 1, ball).pop()?.1, point))
        });
        let wall = self
            .index
            .walls()
            .nearest_point(point, within, &|wall: &WallProperties| filter.sees(wall));
        let (hit, inside) =
            ball.flatten().into_iter().chain(wall).min_by(|a, b| a.0.compare(&b.0))?;
        Some(RayHit::new(&hit, None, inside))
    }

    /// The `count` balls whose surfaces are nearest to `point`, nearest first. `within` is the greatest distance to
    /// search, and may be infinite. A ball that contains the point comes before any ball that does not. The filter does
    /// not need `with_balls`.
    pub fn nearest_balls(
        &self,
        point: Vector32,
        within: f32,
        count: usize,
        filter: CastFilter,
    ) -> Vec<RayHit> {
        let Some(point) = self.around(point, within, &filter) else { return Vec::new() };
        let (filter, balls) = (filter.with_balls(), self.balls.read());
        let found = balls.nearest(point, within.into(), count, |disc| {
            filter.sees_ball(disc).then(|| disc.gap(point))
        });
        found
            .into_iter()
            .map(|it| nearest_on(it.1, point))
            .map(|(hit, inside)| RayHit::new(&hit, None, inside))
            .collect()
    }

    fn around(&self, point: Vector32, within: f32, filter: &CastFilter) -> Option<Vector> {
        self.pass(filter, bounded_vector("point", point).and(extent("distance", within)))
            .map(|()| point.wide())
    }

    fn in_region(&self, region: Result<Region, Fault>, filter: &CastFilter) -> Vec<Entity> {
        let Some(region) = self.pass(filter, region) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        self.discs_in(&region.bounds(), filter, |disc| {
            found.extend(
                (region.distance(disc.centre.wide()) <= disc.radius.into())
                    .then_some((disc.order, disc.key)),
            );
        });
        self.index.walls().overlapping(
            &region,
            &|wall: &WallProperties| filter.sees(wall),
            |order, key| found.push((order, key)),
        );
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|(_, key)| Entity::from_bits(key)).collect()
    }
}

/// The nearest point on a ball's surface, and whether `point` is inside the ball.
fn nearest_on(disc: &Disc, point: Vector) -> (Hit, bool) {
    let (centre, gap) = (disc.centre.wide(), disc.gap(point));
    let outward = (point - centre).normalize_or(Vector::X);
    let (point, normal) = (centre + outward * f64::from(disc.radius), outward * gap.signum());
    (
        Hit { key: disc.key, order: disc.order, distance: gap.abs(), point, normal, part: None },
        gap < 0.0,
    )
}
