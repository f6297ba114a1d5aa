//! What is at a place.

use bevy_ecs::prelude::*;
use bevy_math::{DVec2, Isometry2d, Vec2};
use carom_sim::fault::{Fault, bounded_vector, extent, non_negative};
use carom_sim::query::{Hit, Region};
use carom_sim::walls::WallProperties;

use super::cast::CastFilter;
use super::hit::RayHit;
use super::query::WallQuery;
use crate::common::faults::Part;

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
        self.faults.pass(
            filter.caster,
            Part::Query,
            bounded_vector("point", point).and(extent("distance", within)),
        )?;
        let (point, within) = (point.as_dvec2(), f64::from(within));
        let balls = self.discs(&filter).map(|disc| {
            let (outward, gap) = (
                (point - disc.centre).normalize_or(DVec2::X),
                point.distance(disc.centre) - disc.radius,
            );
            let (point, normal) = (disc.centre + outward * disc.radius, outward * gap.signum());
            (
                Hit {
                    key: disc.key,
                    order: disc.order,
                    distance: gap.abs(),
                    point,
                    normal,
                    edge: None,
                },
                gap < 0.0,
            )
        });
        let wall = self
            .index
            .walls()
            .nearest_point(point, within, &|wall: &WallProperties| filter.sees(wall));
        let (hit, inside) = balls
            .filter(|(hit, _)| hit.distance <= within)
            .chain(wall)
            .min_by(|a, b| a.0.compare(&b.0))?;
        Some(RayHit::new(&hit, None, inside))
    }

    fn in_region(&self, region: Result<Region, Fault>, filter: &CastFilter) -> Vec<Entity> {
        let Some(region) = self.faults.pass(filter.caster, Part::Query, region) else {
            return Vec::new();
        };
        let balls = self.discs(filter).filter(|disc| region.distance(disc.centre) <= disc.radius);
        let mut found: Vec<_> = balls.map(|disc| (disc.order, disc.key)).collect();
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
