//! Gizmos that are drawn in Carom's coordinates.

use bevy_color::Srgba;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_gizmos::prelude::*;
use bevy_math::{Isometry3d, Vec3};

use crate::common::plane::GamePlane;
use crate::dimension::{IS_3D, Stored, Vector32};

#[derive(SystemParam)]
pub(super) struct Pen<'w, 's> {
    pub gizmos: Gizmos<'w, 's>,
    plane: Option<Res<'w, GamePlane>>,
}

impl Pen<'_, '_> {
    /// The world position of `point`, and the rotation of a mark that is drawn there.
    fn place(&self, point: Vector32) -> Isometry3d {
        #[cfg(not(dim3))]
        if let Some(plane) = &self.plane {
            return Isometry3d::new(plane.to_world(point), plane.rotation());
        }
        Isometry3d::from_translation(point.at_depth_of(Vec3::ZERO))
    }

    pub fn line(&mut self, from: Vector32, to: Vector32, color: Srgba) {
        self.strip([from, to], color);
    }

    pub fn strip(&mut self, points: impl IntoIterator<Item = Vector32>, color: Srgba) {
        let points: smallvec::SmallVec<[Vec3; 16]> =
            points.into_iter().map(|it| self.place(it).translation.into()).collect();
        self.gizmos.linestrip(points, color);
    }

    pub fn arrow(&mut self, from: Vector32, to: Vector32, color: Srgba) {
        let [from, to] = [from, to].map(|it| self.place(it).translation.into());
        self.gizmos.arrow(from, to, color);
    }

    pub fn cross(&mut self, point: Vector32, half_size: f32, color: Srgba) {
        for axis in Vector32::AXES {
            self.line(point - axis * half_size, point + axis * half_size, color);
        }
    }

    /// Draws a circle in 2D, or a sphere in 3D.
    pub fn round(&mut self, centre: Vector32, radius: f32, color: Srgba) {
        let place = self.place(centre);
        if IS_3D {
            drop(self.gizmos.sphere(place, radius, color))
        } else {
            drop(self.gizmos.circle(place, radius, color))
        }
    }
}
