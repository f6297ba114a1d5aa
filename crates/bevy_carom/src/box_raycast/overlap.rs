//! What is at a place.

use bevy_ecs::prelude::*;
use bevy_math::{DVec2, Isometry2d, Vec2};
use carom_sim::broad_phase::Disc;
use carom_sim::fault::{Fault, bounded_vector, extent, non_negative};
use carom_sim::query::{Hit, Region};
use carom_sim::walls::WallProperties;

use super::cast::CastFilter;
use super::hit::RayHit;
use super::query::WallQuery;

impl WallQuery<'_, '_> {
    /// What holds or touches a point, in spawn order. A hollow wall has no inside.
    pub fn at_point(&self, point: Vec2, filter: CastFilter) -> Vec<Entity> {
        self.in_circle(point, 0.0, filter)
    }

    /// What has any part in a circle, in spawn order.
    pub fn in_circle(&self, center: Vec2, radius: f32, filter: CastFilter) -> Vec<Entity> {
        let checked = bounded_vector("center", center).and(non_negative("radius", radius));
        self.in_region(
            checked.map(|()| Region::Circle { centre: center.as_dvec2(), radius: radius.into() }),
            &filter,
        )
    }

    /// What has any part in a box, in spawn order. The place may be a `Vec2`, for an upright box.
    pub fn in_box(
        &self,
        place: impl Into<Isometry2d>,
        size: Vec2,
        filter: CastFilter,
    ) -> Vec<Entity> {
        let Isometry2d { translation, rotation } = place.into();
        let checked = bounded_vector("center", translation)
            .and(non_negative("size", size.x))
            .and(non_negative("size", size.y));
        let axis = DVec2::new(rotation.cos.into(), rotation.sin.into())
            .try_normalize()
            .ok_or(Fault::NotFinite("rotation"));
        let region = checked.and(axis).map(|axis| Region::Box {
            centre: translation.as_dvec2(),
            half_size: 0.5 * size.as_dvec2(),
            axis,
        });
        self.in_region(region, &filter)
    }

    /// The nearest point of any outline, within a distance that may be infinite.
    ///
    /// The normal points from there towards `point`, and `began_inside` says that `point` is inside
    /// that wall or ball.
    pub fn nearest_point(&self, point: Vec2, within: f32, filter: CastFilter) -> Option<RayHit> {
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

    /// The `count` balls whose rims are nearest to a point, within a distance that may be infinite, nearest
    /// first. One that holds the point goes before any that does not. The filter need not ask for balls.
    pub fn nearest_balls(
        &self,
        point: Vec2,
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

    fn around(&self, point: Vec2, within: f32, filter: &CastFilter) -> Option<DVec2> {
        self.pass(filter, bounded_vector("point", point).and(extent("distance", within)))
            .map(|()| point.as_dvec2())
    }

    fn in_region(&self, region: Result<Region, Fault>, filter: &CastFilter) -> Vec<Entity> {
        let Some(region) = self.pass(filter, region) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        self.discs_in(&region.bounds(), filter, |disc| {
            found.extend(
                (region.distance(disc.centre.as_dvec2()) <= disc.radius.into())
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

/// The nearest point of a ball's rim, and whether `point` is inside that.
fn nearest_on(disc: &Disc, point: DVec2) -> (Hit, bool) {
    let (centre, gap) = (disc.centre.as_dvec2(), disc.gap(point));
    let outward = (point - centre).normalize_or(DVec2::X);
    let (point, normal) = (centre + outward * f64::from(disc.radius), outward * gap.signum());
    (
        Hit { key: disc.key, order: disc.order, distance: gap.abs(), point, normal, edge: None },
        gap < 0.0,
    )
}
