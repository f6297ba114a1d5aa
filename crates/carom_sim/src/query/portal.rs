//! Continues a ray that crosses a portal.

use bevy_math::{DVec2, Rect};

use super::{Passage, Ray, Sees};
use crate::Key;
use crate::geometry::Bounds;
use crate::tolerance::thickness;
use crate::walls::{Effect, Wall, WallProperties, Walls};

/// A ray has left an exit portal once it has travelled this many `thickness` tolerances.
const CLEAR: f64 = 16.0;

impl Walls<'_> {
    /// The first portal that a ray's centre line crosses. `from` is the exit that the ray has just left, if any.
    pub fn next_portal(self, ray: &Ray, from: Option<Key>, sees: &impl Sees) -> Option<Passage> {
        let exit_of = |wall: &WallProperties| match wall.effect.as_deref() {
            Some(&Effect::Portal(exit)) if sees(wall) => self.find(exit).map(|found| found.0),
            _ => None,
        };
        let cross = |skipped: f64, is_wanted: &dyn Fn(Key) -> bool| {
            let line =
                Ray { origin: ray.at(skipped), length: ray.length - skipped, radius: 0.0, ..*ray };
            let hit = self.nearest_hit(&line, &|it: &WallProperties| {
                is_wanted(it.key) && exit_of(it).is_some()
            })?;
            let entry = self.find(hit.key)?.0;
            let (exit, distance) = (exit_of(&entry.properties)?, hit.distance + skipped);
            let map = exit.world_pose() * entry.world_pose().inverse();
            let onward = Ray {
                mirror: bevy_math::DVec2::ZERO,
                origin: map.transform_point2(ray.at(distance)),
                direction: map.transform_vector2(ray.direction).try_normalize()?,
                length: ray.length - distance,
                ..*ray
            };
            Some((entry.rank(), Passage { distance, exit: exit.properties.key, onward }))
        };
        let others = cross(0.0, &|key| Some(key) != from);
        let again = from.and_then(|from| cross(CLEAR * thickness(ray.origin), &|key| key == from));
        let walls = self
            .sets()
            .into_iter()
            .flat_map(|set| set.portals.iter().filter_map(|&key| set.get(key)));
        let wraps = walls.filter_map(|wall| match wall.properties.effect.as_deref() {
            Some(&Effect::Wrap(area)) if sees(&wall.properties) => {
                Some((wall.rank(), wrap(ray, wall, area)?))
            }
            _ => None,
        });
        let all = others.into_iter().chain(again).chain(wraps);
        all.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance).then(a.0.cmp(&b.0))).map(|it| it.1)
    }
}

fn wrap(ray: &Ray, wall: &Wall, area: Rect) -> Option<Passage> {
    let inverse = wall.world_pose().inverse();
    let (origin, way) =
        (inverse.transform_point2(ray.origin), inverse.transform_vector2(ray.direction));
    let area = Bounds::between(area.min.as_dvec2(), area.max.as_dvec2());
    let near = thickness(area.max - area.min) + thickness(area.centre());
    area.grown(near).clip(origin, way, ray.length)?;
    let sides = DVec2::select(way.cmpgt(DVec2::ZERO), area.max, area.min);
    let reaches = DVec2::select(way.cmpne(DVec2::ZERO), (sides - origin) / way, DVec2::INFINITY);
    let distance = reaches.min_element().max(0.0);
    let shift = DVec2::select(
        reaches.cmple(DVec2::splat(distance)),
        -area.size() * way.signum(),
        DVec2::ZERO,
    );
    let origin = ray.at(distance) + wall.world_pose().transform_vector2(shift);
    let onward =
        Ray { mirror: bevy_math::DVec2::ZERO, origin, length: ray.length - distance, ..*ray };
    (distance < ray.length).then_some(Passage { distance, exit: wall.properties.key, onward })
}
