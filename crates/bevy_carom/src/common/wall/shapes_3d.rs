//! The shapes of walls in space.

use bevy_math::prelude::*;
use carom_sim::shape::{WallShape, WallSides};

use super::Wall;

/// A wall with nothing in it.
impl Default for Wall {
    fn default() -> Self {
        Self::triangles([], [])
    }
}

impl Wall {
    /// Whether the wall is only a surface, with no inside.
    pub(crate) fn is_sheet(&self) -> bool {
        matches!(self.shape, WallShape::Mesh { .. }) || self.sides == WallSides::OneWay
    }

    /// A box, centred on the origin. `x`, `y` and `z` are its full size along each axis.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        WallShape::Cuboid(Vec3::new(x, y, z)).into()
    }

    /// A sphere, centred on the origin.
    pub fn sphere(radius: f32) -> Self {
        WallShape::Sphere(radius).into()
    }

    /// A line with thickness and round ends.
    pub fn capsule(a: Vec3, b: Vec3, radius: f32) -> Self {
        WallShape::Capsule { a, b, radius }.into()
    }

    /// A cylinder along Y, centred on the origin and closed at both ends.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        WallShape::Cylinder { radius, height }.into()
    }

    /// A triangle mesh. Each triangle is three indices into `points`. The triangles block from both sides.
    pub fn triangles(
        points: impl IntoIterator<Item = Vec3>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        WallShape::Mesh {
            points: points.into_iter().collect(),
            triangles: triangles.into_iter().collect(),
        }
        .into()
    }
}

/// A rectangle with the same orientation as Bevy's mesh of this `Plane3d`.
fn rectangle(Plane3d { normal, half_size }: Plane3d) -> Wall {
    // The shortest turn from Y to the normal, with no trigonometry. Straight down, any half turn would do.
    let turn = Vec3::Y.cross(*normal).extend(1.0 + normal.y).try_normalize();
    let turn = turn.map_or(Quat::from_xyzw(0.0, 0.0, 1.0, 0.0), Quat::from_vec4).as_dquat();
    let corner = |(x, z): (f32, f32)| {
        (turn * Vec3::new(x * half_size.x, 0.0, z * half_size.y).as_dvec3()).as_vec3()
    };
    Wall::triangles(
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(corner),
        [[0, 1, 2], [0, 2, 3]],
    )
}

from_primitives! {
    Cuboid: |it| WallShape::Cuboid(it.size());
    Sphere: |it| WallShape::Sphere(it.radius);
    Capsule3d: |it| Wall::capsule(Vec3::NEG_Y * it.half_length, Vec3::Y * it.half_length, it.radius);
    Cylinder: |it| Wall::cylinder(it.radius, 2.0 * it.half_height);
    Plane3d: |it| rectangle(it);
    Triangle3d: |it| Wall::triangles(it.vertices, [[0, 1, 2]]);
}
