//! The way on for a ray that is mirrored.

use arrayvec::ArrayVec;

use super::junction::{Junction, reflect_out};
use super::{Hit, Ray, Sees, thick};
use crate::Key;
use crate::dimension::Vector;
use crate::tolerance::{ARITHMETIC_NOISE, magnitude};
use crate::walls::{Wall, Walls};

impl Walls<'_> {
    /// The ray that leaves a mirror. In a hollow corner it is mirrored by both sides and comes back
    /// out, unless the other side is no mirror, which ends it.
    pub fn reflected(
        self,
        ray: &Ray,
        hit: &Hit,
        sees: &impl Sees,
        mirrors: impl Fn(Key) -> bool,
    ) -> Option<Ray> {
        let mut normals: ArrayVec<Vector, 8> = [hit.normal].into_iter().collect();
        let mut blocked: ArrayVec<Vector, 8> = ArrayVec::new();
        let mut meet = |wall: &Wall, normal: Vector| {
            let list = if mirrors(wall.properties.key) { &mut normals } else { &mut blocked };
            if !list.contains(&normal) && !list.is_full() {
                list.push(normal);
            }
        };
        if ray.radius > 0.0 {
            thick::touches(self, ray, hit.distance, sees, meet);
        } else if let Some(sides) = Junction::at(self, hit.point, ray.direction, sees)
            .and_then(|junction| junction.corner())
        {
            sides.into_iter().for_each(|side| meet(side.wall, side.normal));
        }
        normals.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let direction = reflect_out(ray.direction, &normals).normalize_or(-ray.direction);
        // It turns back just short of the wall, so that no rounding has taken it through.
        let short =
            (ARITHMETIC_NOISE * (magnitude(hit.point) + hit.distance)).min(0.5 * hit.distance);
        let onward = Ray {
            origin: ray.at(hit.distance - if ray.radius > 0.0 { 0.0 } else { short }),
            mirror: hit.normal,
            direction,
            length: ray.length - hit.distance,
            ..*ray
        };
        blocked.iter().all(|normal| normal.dot(direction) >= 0.0).then_some(onward)
    }
}
