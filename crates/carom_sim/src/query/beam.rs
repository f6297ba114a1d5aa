//! Continues a ray that reflects off a mirror.

use arrayvec::ArrayVec;

#[cfg(not(dim3))]
use super::junction::Junction;
use super::{Hit, Ray, Sees, thick};
use crate::Key;
use crate::dimension::{AXES, Vector};
use crate::tolerance::{ARITHMETIC_NOISE, IMPACT_ROUNDS, magnitude};
use crate::walls::{Wall, Walls};

impl Walls<'_> {
    /// The ray that leaves a mirror. In a concave corner the ray reflects off both sides and comes back out. Returns
    /// `None` if the other side is not a mirror.
    pub fn reflected(
        self,
        ray: &Ray,
        hit: &Hit,
        sees: &impl Sees,
        mirrors: impl Fn(Key) -> bool,
    ) -> Option<Ray> {
        let mut normals: ArrayVec<Vector, 8> = [hit.normal].into_iter().collect();
        let mut blocked: ArrayVec<Vector, 8> = ArrayVec::new();
        #[cfg_attr(dim3, expect(unused_mut, reason = "only a thick ray calls it"))]
        let mut meet = |wall: &Wall, normal: Vector| {
            let list = if mirrors(wall.properties.key) { &mut normals } else { &mut blocked };
            if !list.contains(&normal) && !list.is_full() {
                list.push(normal);
            }
        };
        if ray.radius > 0.0 {
            thick::touches(self, ray, hit.distance, sees, meet);
        } else {
            #[cfg(not(dim3))]
            if let Some(sides) =
                Junction::at(self, hit.point, ray.direction, sees).and_then(|it| it.corner())
            {
                sides.into_iter().for_each(|side| meet(side.wall, side.normal));
            }
        }
        normals.sort_unstable_by(|a, b| {
            (0..AXES).fold(core::cmp::Ordering::Equal, |order, axis| {
                order.then(a[axis].total_cmp(&b[axis]))
            })
        });
        let direction = reflect_out(ray.direction, &normals).normalize_or(-ray.direction);
        // Reflect slightly in front of the wall, so that rounding cannot put the new origin behind it.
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

/// The direction in which a beam comes back out from between mirrors that meet at a point.
fn reflect_out(mut direction: Vector, normals: &[Vector]) -> Vector {
    let back = -direction;
    for _ in 0..IMPACT_ROUNDS {
        let Some(normal) =
            normals.iter().min_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        else {
            break;
        };
        if normal.dot(direction) >= -ARITHMETIC_NOISE {
            return direction;
        }
        direction -= 2.0 * direction.dot(*normal) * *normal;
    }
    back
}
