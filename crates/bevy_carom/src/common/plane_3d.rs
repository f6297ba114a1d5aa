//! In 3D there is no game plane, so the simulation uses each transform unchanged.

use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, DAffine3, Quat, Vec3};
use bevy_transform::components::Transform;

/// A stand-in that is never constructed.
#[derive(Resource)]
#[component(immutable)]
pub(crate) enum GamePlane {}

#[derive(Clone, Copy, Default)]
pub(crate) struct Sighting;

impl Sighting {
    pub fn of_root(_: Option<&GamePlane>) -> Self {
        Self
    }

    pub fn new(_: Option<&GamePlane>, _: Quat, _: impl Iterator<Item = Quat>) -> Self {
        Self
    }

    pub fn is_solid(&self) -> bool {
        true
    }

    pub fn point(&self, translation: Vec3) -> Vec3 {
        translation
    }

    pub fn translation(&self, point: Vec3, _: Vec3) -> Vec3 {
        point
    }

    pub fn ball_rotation(&self, seen: Quat) -> Quat {
        seen
    }

    pub fn seen(&self, transform: &Transform) -> Transform {
        *transform
    }

    pub fn shown(&self, seen: Transform, _: &Transform) -> Transform {
        seen
    }

    pub fn in_world(&self, affine: DAffine3) -> Affine3A {
        affine.as_affine3a()
    }
}
