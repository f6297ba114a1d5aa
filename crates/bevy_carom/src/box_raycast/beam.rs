//! Rays that reflect.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use carom_sim::Key;
use carom_sim::query::{Hit, Passage, Ray};
use carom_sim::walls::WallProperties;

use super::cast::{Cast, CastFilter};
use super::hit::RayHit;
use super::portals::MOST_PORTALS;
use super::query::WallQuery;
use crate::common::beam::BeamResponse;
use crate::dimension::{Linear, Vector, Vector32};

/// A beam stops after this many hits, on all its branches together.
const MOST_HITS: usize = 1 << 16;
/// An infinite beam that hits nothing more is drawn this far past the bounds of all walls.
const DRAWN_LENGTH: f64 = 1.0e5;

/// The path of a beam, and everything that it hits.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BeamPath {
    /// The lines to draw. The first starts at the beam's origin. Each of the others starts at a split or a portal.
    pub branches: Vec<Vec<Vector32>>,
    /// The hits, one branch after another, and in order along each branch.
    pub hits: Vec<RayHit>,
    /// True if the beam was stopped early, at 65,536 hits or after 256 portals.
    pub cut_short: bool,
}

#[derive(Clone, Copy)]
struct Branch {
    ray: Ray,
    travelled: f64,
    reflections_left: u32,
    /// The portal that the branch has just come out of.
    from: Option<Key>,
}

impl WallQuery<'_, '_> {
    /// Follows a beam, such as a laser, through up to `reflections` reflections. The cast's length is the total length
    /// along the beam.
    pub fn beam(&self, cast: Cast, reflections: u32, filter: CastFilter) -> BeamPath {
        self.checked(&cast, &filter)
            .map(|ray| self.trace(&ray, &cast, reflections, &filter))
            .unwrap_or_default()
    }

    pub(super) fn trace(
        &self,
        ray: &Ray,
        cast: &Cast,
        reflections: u32,
        filter: &CastFilter,
    ) -> BeamPath {
        let mut path = BeamPath::default();
        if cast.finds_inside {
            self.all(&Ray { length: 0.0, ..*ray }, cast, filter, &mut path.hits);
        }
        let mut waiting = VecDeque::from([Branch {
            ray: *ray,
            travelled: 0.0,
            reflections_left: reflections,
            from: None,
        }]);
        let mut portals = 0;
        while let Some(first) = waiting.pop_front().filter(|_| !path.cut_short) {
            let mut points = vec![first.ray.origin.narrow()];
            let mut next = Some(first);
            while let Some(branch) = next.filter(|_| !path.cut_short) {
                let passage = self.next_portal(&branch.ray, branch.from, filter);
                let length = passage.map_or(branch.ray.length, |passage| passage.distance);
                let leg = Ray { length, ..branch.ray };
                let (passed, end) = self.hits_of_leg(&leg, filter);
                for hit in passed.iter().chain(&end) {
                    let mut described = self.describe(&branch.ray, cast, hit, false);
                    described.distance = (branch.travelled + hit.distance) as f32;
                    described
                        .exit
                        .iter_mut()
                        .for_each(|exit| exit.distance += branch.travelled as f32);
                    path.hits.push(described);
                }
                let splits =
                    passed.iter().filter(|hit| self.response(hit.key) == BeamResponse::Split);
                waiting.extend(splits.filter_map(|hit| self.reflect(&branch, hit, filter)));
                points.push(self.drawn_end(&leg, end.map(|hit| hit.distance)));
                next = end
                    .filter(|hit| self.response(hit.key) == BeamResponse::Mirror)
                    .and_then(|hit| self.reflect(&branch, &hit, filter));
                if let Some(Passage { distance, exit, onward }) = passage.filter(|_| end.is_none())
                {
                    let travelled = branch.travelled + distance;
                    waiting.push_front(Branch {
                        ray: onward,
                        travelled,
                        from: Some(exit),
                        ..branch
                    });
                    portals += 1;
                }
                path.cut_short = path.hits.len() >= MOST_HITS || portals > MOST_PORTALS;
            }
            path.branches.push(points);
        }
        path
    }

    /// Where to end the drawing of a ray.
    pub(super) fn drawn_end(&self, ray: &Ray, hit: Option<f64>) -> Vector32 {
        let clear = || {
            let bounds = self.index.walls().bounds();
            bounds.clip(ray.origin, ray.direction, f64::INFINITY).map_or(0.0, |(_, far)| far)
                + DRAWN_LENGTH
        };
        ray.at(hit.unwrap_or_else(|| {
            if ray.length > f64::from(carom_sim::tolerance::LIMIT) { clear() } else { ray.length }
        }))
        .narrow()
    }

    fn response(&self, key: Key) -> BeamResponse {
        self.beam_responses.get(Entity::from_bits(key)).copied().unwrap_or_default()
    }

    fn is_opaque(&self, key: Key) -> bool {
        matches!(self.response(key), BeamResponse::Mirror | BeamResponse::Absorb)
    }

    /// The hits that one straight leg of a beam passes through, in order, and the hit that ends it.
    fn hits_of_leg(&self, ray: &Ray, filter: &CastFilter) -> (Vec<Hit>, Option<Hit>) {
        let walls = self.index.walls();
        let (opaque, mut passed): (Vec<Hit>, Vec<Hit>) = self
            .ball_hits(ray, filter, |hit| self.is_opaque(hit.key))
            .into_iter()
            .partition(|hit| self.is_opaque(hit.key));
        let wall = walls.nearest_hit(ray, &|wall: &WallProperties| {
            filter.sees(wall) && self.is_opaque(wall.key)
        });
        let end = opaque.into_iter().chain(wall).min_by(Hit::compare);
        let length = end.map_or(ray.length, |end| end.distance);
        passed.retain(|hit| hit.distance <= length);
        let mut rank = passed.len();
        if !self.beam_responses.is_empty() {
            walls.all_hits(
                &Ray { length, ..*ray },
                &|wall: &WallProperties| filter.sees(wall) && !self.is_opaque(wall.key),
                &mut passed,
            );
        }
        // A hollow or concave wall may be crossed again.
        while let Some(hit) = passed.get(rank).copied().filter(|_| passed.len() < MOST_HITS) {
            let out = walls.exit(ray, &hit).distance;
            let onward =
                Ray { origin: ray.at(out), length: length - out, mirror: Vector::ZERO, ..*ray };
            let again = walls
                .nearest_hit(&onward, &|wall: &WallProperties| wall.key == hit.key)
                .filter(|again| again.distance > 0.0);
            passed.extend(again.map(|again| Hit { distance: out + again.distance, ..again }));
            rank += 1;
        }
        passed.sort_unstable_by(Hit::compare);
        (passed, end)
    }

    fn reflect(&self, branch: &Branch, hit: &Hit, filter: &CastFilter) -> Option<Branch> {
        let reflections_left = branch.reflections_left.checked_sub(1)?;
        let sees = |wall: &WallProperties| {
            filter.sees(wall) && (wall.key == hit.key || self.is_opaque(wall.key))
        };
        let ray = self
            .index
            .walls()
            .reflected(&branch.ray, hit, &sees, |key| self.response(key) != BeamResponse::Absorb)?;
        Some(Branch {
            ray,
            travelled: branch.travelled + hit.distance,
            reflections_left,
            from: None,
        })
    }
}
