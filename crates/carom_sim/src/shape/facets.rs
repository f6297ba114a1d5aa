//! Triangulates a box, or a round shape that is stretched or one-way.

use core::f64::consts::{FRAC_PI_2, TAU};

use bevy_math::{DVec2, DVec3, Vec2, Vec3};

use super::WallShape;
use crate::geometry::direction;

/// The number of facets round an axis. Their error is within 0.12% of the radius, or twice that on a sphere.
const AROUND: u32 = 64;

/// The shape's points and triangles. The triangles face outwards.
pub(super) fn of(shape: &WallShape) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let capsule = |a: Vec3, b: Vec3, radius: f32| {
        let (axis, length) = (b - a)
            .as_dvec3()
            .try_normalize()
            .map_or((DVec3::Y, 0.0), |it| (it, f64::from(a.distance(b))));
        let quarter = (0..=AROUND / 4).map(|rank| match AROUND / 4 - rank {
            0 => DVec2::Y,
            _ => direction(FRAC_PI_2 * f64::from(4 * rank) / f64::from(AROUND)),
        } * f64::from(radius));
        let lower = quarter.clone().rev().map(|it| it.with_y(-it.y));
        lathe(lower.chain(quarter.map(|it| it.with_y(it.y + length))).collect(), a.as_dvec3(), axis)
    };
    match *shape {
        WallShape::Cuboid(size) => cuboid(size),
        WallShape::Sphere(radius) => capsule(Vec3::ZERO, Vec3::ZERO, radius),
        WallShape::Capsule { a, b, radius } => capsule(a, b, radius),
        WallShape::Cylinder { radius, height } => {
            let profile = [(0.0, -0.5), (radius, -0.5), (radius, 0.5), (0.0, 0.5)];
            lathe(
                profile.map(|(x, y)| Vec2::new(x, y * height).as_dvec2()).into(),
                DVec3::ZERO,
                DVec3::Y,
            )
        }
        WallShape::Mesh { ref points, ref triangles } => (points.clone(), triangles.clone()),
    }
}

/// Two triangles for each face, in the order −X, +X, −Y, +Y, −Z, +Z.
fn cuboid(size: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let corner = |bits: u32| {
        size * Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }))
    };
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    ((0..8).map(corner).collect(), faces.into_iter().flat_map(halves).collect())
}

fn halves([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// Revolves a profile about an axis. Each profile point is a radius and a height, from the lowest up.
fn lathe(profile: Vec<DVec2>, origin: DVec3, axis: DVec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let x = axis.any_orthonormal_vector();
    let spokes = (0..AROUND)
        .map(|rank| direction(TAU * f64::from(rank) / f64::from(AROUND)))
        .map(|it| x * it.x + axis.cross(x) * it.y);
    let points = profile.iter().flat_map(|it| {
        spokes.clone().map(move |spoke| (origin + spoke * it.x + axis * it.y).as_vec3())
    });
    let quads = (0..AROUND * (profile.len() as u32 - 1)).map(|first| {
        let next = first - first % AROUND + (first + 1) % AROUND;
        [first, next, next + AROUND, first + AROUND]
    });
    (points.collect(), quads.flat_map(halves).collect())
}
