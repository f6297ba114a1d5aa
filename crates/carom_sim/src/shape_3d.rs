//! 3D wall shapes in local coordinates, and their pieces in world coordinates.

#[path = "shape/facets.rs"]
mod facets;
#[path = "shape/mesh.rs"]
mod mesh;

use bevy_math::{DAffine3, DMat3, DVec3, Vec3};
use bevy_reflect::Reflect;

use crate::fault::{Fault, bounded_vector, non_negative};
use crate::geometry::{Bounds, Element, Piece};
use crate::pose;
pub use crate::sides::WallSides;
use crate::tolerance::{DIRECTION_NOISE, ROUNDING};

/// The most triangles in one mesh.
const MOST_TRIANGLES: usize = 1 << 22;

/// The shape of a wall, in its entity's local coordinates.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[type_path = "bevy_carom3d"]
#[non_exhaustive]
pub enum WallShape {
    /// A box with this full size along each axis, centred on the origin.
    Cuboid(Vec3),
    /// A sphere with this radius, centred on the origin.
    Sphere(f32),
    /// A capsule: all the points within `radius` of the segment from `a` to `b`.
    Capsule {
        /// One end of the segment.
        a: Vec3,
        /// The other end.
        b: Vec3,
        /// Half the capsule's thickness.
        radius: f32,
    },
    /// A cylinder along the Y axis, centred on the origin and closed at both ends.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its full length along Y.
        height: f32,
    },
    /// A triangle mesh. It is a surface with two sides, and has no inside.
    Mesh {
        /// The vertices. Vertices at the same position are merged.
        points: Vec<Vec3>,
        /// Three indices into `points` for each triangle. Seen from the triangle's front, they run anticlockwise.
        triangles: Vec<[u32; 3]>,
    },
}

/// Finds what is wrong with a shape, if anything.
pub fn check(shape: &WallShape, _: WallSides) -> Result<(), Fault> {
    match *shape {
        WallShape::Cuboid(size) => {
            size.to_array().into_iter().try_for_each(|it| non_negative("size", it))?
        }
        WallShape::Sphere(radius) => non_negative("radius", radius)?,
        WallShape::Capsule { a, b, radius } => {
            bounded_vector("point", a)
                .and(bounded_vector("point", b))
                .and(non_negative("radius", radius))?;
        }
        WallShape::Cylinder { radius, height } => {
            non_negative("radius", radius).and(non_negative("height", height))?
        }
        WallShape::Mesh { ref points, ref triangles } => return check_mesh(points, triangles),
    }
    match *shape {
        WallShape::Cuboid(size) if size.cmpgt(Vec3::ZERO).bitmask().count_ones() < 2 => {
            Err(Fault::Zero("size"))
        }
        WallShape::Cylinder { radius: 0.0, .. } => Err(Fault::Zero("radius")),
        _ => Ok(()),
    }
}

fn check_mesh(points: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), Fault> {
    if triangles.len() > MOST_TRIANGLES {
        return Err(Fault::OutOfRange("count of triangles"));
    }
    points.iter().try_for_each(|&point| bounded_vector("mesh's point", point))?;
    if let Some(rank) =
        triangles.iter().position(|it| it.iter().any(|&index| index as usize >= points.len()))
    {
        return Err(Fault::BadIndex(rank as u32));
    }
    let mut normals = triangles
        .iter()
        .map(|it| mesh::normal_of(it.map(|index| points[index as usize].as_dvec3())));
    if normals.any(|it| it.is_some()) { Ok(()) } else { Err(Fault::NoTriangles) }
}

/// A checked shape as world-space elements, faces first. Each has its index in the shape's own order.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    elements: Vec<(u32, Element)>,
    bounds: Bounds,
    is_closed: bool,
}

impl Outline {
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub(crate) fn trace(&mut self, shape: &WallShape, sides: WallSides, pose: DAffine3) {
        self.is_closed = match *shape {
            WallShape::Mesh { .. } => false,
            WallShape::Cuboid(size) => size.min_element() > 0.0,
            _ => true,
        };
        let is_one_way = sides == WallSides::OneWay;
        self.elements = match (shape, exact(shape, pose).filter(|_| !is_one_way)) {
            (_, Some(elements)) => (0..).zip(elements).collect(),
            (WallShape::Mesh { points, triangles }, _) => {
                mesh::elements(points, triangles, pose, is_one_way)
            }
            _ => {
                let (points, mut triangles) = facets::of(shape);
                let faces_up = |it: &[u32; 3]| {
                    mesh::normal_of(it.map(|index| points[index as usize].as_dvec3()))
                        .is_some_and(|it| it.y > DIRECTION_NOISE)
                };
                triangles.retain(|it| !is_one_way || faces_up(it));
                mesh::elements(&points, &triangles, pose, is_one_way)
            }
        };
        self.bounds = self.elements.iter().fold(Bounds::EMPTY, |all, it| all.union(it.1.bounds()));
    }

    /// Moves its elements out, as the pieces of the wall in `slot`.
    pub(crate) fn pieces(
        &mut self,
        sides: WallSides,
        slot: u32,
    ) -> impl Iterator<Item = Piece> + use<> {
        let (rounding, one_way) =
            ((ROUNDING * self.bounds.magnitude()) as f32, sides == WallSides::OneWay);
        let is_solid = self.is_closed && sides == WallSides::Solid;
        core::mem::take(&mut self.elements).into_iter().map(move |(index, element)| Piece {
            wall: slot,
            index,
            two_sided: !(is_solid || one_way),
            one_way,
            encloses: is_solid && !matches!(element, Element::Corner { .. }),
            rounding,
            element,
        })
    }
}

/// The elements of a round shape, if its pose leaves it round.
fn exact(shape: &WallShape, pose: DAffine3) -> Option<Vec<Element>> {
    let capsule = |ends: [Vec3; 2], radius: f32| {
        let (ends, radius) =
            (ends.map(|it| pose.transform_point3(it.as_dvec3())), f64::from(radius));
        Some(vec![Element::Capsule { ends, radius: radius * pose::even_scale(pose)? }])
    };
    match *shape {
        WallShape::Sphere(radius) => capsule([Vec3::ZERO; 2], radius),
        WallShape::Capsule { a, b, radius } => capsule([a, b], radius),
        WallShape::Cylinder { radius, height } => {
            let DMat3 { x_axis, y_axis, z_axis } = pose.matrix3;
            let (normal, half) = (y_axis.normalize(), y_axis * (0.5 * f64::from(height)));
            let level = DAffine3::from_cols(x_axis, normal * x_axis.length(), z_axis, DVec3::ZERO);
            let (radius, ends) = (
                f64::from(radius) * pose::even_scale(level)?,
                [-half, half].map(|it| pose.translation + it),
            );
            let mut elements = vec![
                Element::Disc { centre: ends[0], normal: -normal, radius },
                Element::Disc { centre: ends[1], normal, radius },
            ];
            elements.extend((height > 0.0).then_some(Element::Tube { ends, radius }));
            Some(elements)
        }
        _ => None,
    }
}

/// Whether a hit on this shape reports which triangle it is on.
pub(crate) fn has_parts(shape: &WallShape) -> bool {
    matches!(shape, WallShape::Mesh { .. } | WallShape::Cuboid(_))
}
