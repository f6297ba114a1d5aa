//! Ray casts and overlap queries against walls, at their positions at the end of the step.

mod beam;
#[cfg_attr(dim3, path = "query/crossings_3d.rs")]
mod crossings;
#[cfg(not(dim3))]
mod junction;
mod overlap;
#[cfg(not(dim3))]
mod portal;
#[cfg_attr(dim3, path = "query/region_3d.rs")]
mod region;
mod thick;
mod thin;
#[cfg(not(dim3))]
mod view;

pub use overlap::Region;

#[cfg(not(dim3))]
pub use view::{Seen, View};

use crate::Key;
use crate::dimension::{Linear, Rotary, Vector};
use crate::geometry::Piece;
use crate::walls::{Wall, WallProperties, Walls};

/// A ray with a unit direction. Its length may be infinite.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vector,
    pub direction: Vector,
    pub length: f64,
    pub radius: f64,
    /// The normal of the mirror that the ray has just left, or zero. If it is set, the origin is known to be on the
    /// correct side of every wall, however close.
    pub mirror: Vector,
}

impl Ray {
    #[inline]
    pub fn new(origin: Vector, direction: Vector, length: f64, radius: f64) -> Self {
        Self { origin, direction, length, radius, mirror: Vector::ZERO }
    }

    #[inline]
    pub fn at(&self, distance: f64) -> Vector {
        self.origin + self.direction * distance
    }

    /// Where the ray enters a ball. `None` if it starts inside or misses.
    pub fn at_ball(&self, key: Key, order: u64, centre: Vector, radius: f64) -> Option<Hit> {
        let offset = self.origin - centre;
        let distance =
            carom_math::precise::first_touch(offset, self.direction, radius + self.radius)?;
        let normal = (self.at(distance) - centre).normalize_or(-self.direction);
        let hit = Hit { key, order, distance, point: centre + normal * radius, normal, part: None };
        (offset.length() >= radius && distance <= self.length && self.length > 0.0).then_some(hit)
    }

    /// Where the ray's line leaves a ball that the ray hit or started in.
    pub fn out_of_ball(&self, entry: &Hit, centre: Vector, radius: f64) -> Hit {
        let (offset, reach) = (centre - self.origin, radius + self.radius);
        let miss = self.direction.cross_with(offset).norm();
        let distance =
            self.direction.dot(offset) + ((reach - miss) * (reach + miss)).max(0.0).sqrt();
        let normal = (self.at(distance) - centre).normalize_or(self.direction);
        Hit { distance, point: centre + normal * radius, normal, ..*entry }
    }
}

/// Where a ray enters a portal, and the ray that continues from the exit.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub distance: f64,
    pub exit: Key,
    pub onward: Ray,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub key: Key,
    pub order: u64,
    pub distance: f64,
    /// The contact point, on the surface that was hit.
    pub point: Vector,
    pub normal: Vector,
    pub part: Option<Part>,
}

impl Hit {
    #[inline]
    fn on(wall: &Wall, index: u32, distance: f64, point: Vector, normal: Vector) -> Self {
        let part = wall.has_parts.then(|| part_of(index));
        Self {
            key: wall.properties.key,
            order: wall.properties.order,
            distance,
            point,
            normal,
            part,
        }
    }

    /// Nearest first. Ties go by spawn order, and then by key.
    pub fn compare(&self, other: &Self) -> core::cmp::Ordering {
        self.distance
            .total_cmp(&other.distance)
            .then((self.order, self.key).cmp(&(other.order, other.key)))
    }
}

/// The edge of a box, or the triangle of a mesh.
#[cfg(not(dim3))]
pub type Part = carom_math::BoxEdge;
#[cfg(dim3)]
pub type Part = u32;

#[inline]
fn part_of(piece: u32) -> Part {
    #[cfg(not(dim3))]
    return [Part::Bottom, Part::Right, Part::Top, Part::Left][piece as usize % 4];
    #[cfg(dim3)]
    return piece / 4;
}

/// Says which walls a query sees.
pub trait Sees: Fn(&WallProperties) -> bool {}
impl<F: Fn(&WallProperties) -> bool> Sees for F {}

impl Walls<'_> {
    /// The first hit. It allocates nothing.
    #[inline]
    pub fn nearest_hit(self, ray: &Ray, sees: &impl Sees) -> Option<Hit> {
        if ray.radius > 0.0 {
            thick::nearest(self, ray, sees)
        } else {
            thin::nearest::<false>(self, ray, sees)
        }
    }

    /// A faster `nearest_hit`. For a wall that is not a sensor, `sees` must read only its key and member layers.
    #[inline]
    pub fn nearest_hit_by_label(self, ray: &Ray, sees: &impl Sees) -> Option<Hit> {
        if ray.radius > 0.0 {
            thick::nearest(self, ray, sees)
        } else {
            thin::nearest::<true>(self, ray, sees)
        }
    }

    /// Appends the first hit on each wall, nearest first.
    pub fn all_hits(self, ray: &Ray, sees: &impl Sees, hits: &mut Vec<Hit>) {
        let mut found: Vec<(Hit, f64, u32)> = Vec::new();
        let collect =
            |hit: Hit, piece: &Piece| found.push((hit, hit.normal.dot(ray.direction), piece.index));
        if ray.radius > 0.0 {
            thick::each(self, ray, sees, collect)
        } else {
            thin::each(self, ray, sees, collect)
        }
        found.sort_unstable_by(|a, b| {
            a.0.key
                .cmp(&b.0.key)
                .then(a.0.compare(&b.0))
                .then(a.1.total_cmp(&b.1))
                .then(a.2.cmp(&b.2))
        });
        found.dedup_by_key(|(hit, ..)| hit.key);
        let start = hits.len();
        hits.extend(found.iter().map(|(hit, ..)| *hit));
        hits[start..].sort_unstable_by(Hit::compare);
    }

    /// Where the ray's line next leaves the wall that it hit at `entry`, ignoring the ray's length. The normal points
    /// out. For an open line or a graze, the exit point is the entry point.
    pub fn exit(self, ray: &Ray, entry: &Hit) -> Hit {
        let leaves = |(wall, pieces)| {
            if ray.radius > 0.0 {
                thick::exit(ray, entry, wall, pieces)
            } else {
                thin::exit(ray, entry, wall, pieces)
            }
        };
        self.find_placed(entry.key)
            .and_then(leaves)
            .unwrap_or(Hit { normal: -entry.normal, ..*entry })
    }
}
