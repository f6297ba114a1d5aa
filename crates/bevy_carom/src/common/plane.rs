//! A plane in a 3D world.
//!
//! The simulation knows only x and y. So each `Transform` is rotated into the XY plane when it is read, and rotated
//! back when it is written.

use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, DAffine2, DMat3, DQuat, Mat3, Quat, Ray3d, Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded};
use carom_sim::pose::unit;

/// An axis this close to a world axis is snapped to it, so that converting a position causes no rounding.
const ALONG_AXIS: f32 = 1.0e-6;

/// The plane in which a 2D game with 3D art is played. Insert it as a resource when you add the plugins. It is not
/// saved in scenes.
///
/// Every `Vec2` in Carom is then a point or a vector in this plane. A `Transform` stays in 3D world space, and keeps
/// its height. A wall's shape is perpendicular to whichever of its entity's own axes points out of the plane. A ball
/// with a [`BallSpin`](crate::balls::BallSpin) is turned about all three axes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::plugins::GamePlane;
///
/// let ground = GamePlane::XZ;
/// assert_eq!(ground.to_world(Vec2::new(3.0, 4.0)), Vec3::new(3.0, 0.0, -4.0));
/// assert_eq!(ground.point_on(Ray3d::new(Vec3::new(1.0, 9.0, -2.0), Dir3::NEG_Y)), Some(Vec2::new(1.0, 2.0)));
/// App::new().insert_resource(ground);
/// ```
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[component(immutable)]
#[type_path = "bevy_carom"]
pub struct GamePlane {
    /// The plane's x axis, y axis and normal.
    axes: Mat3,
    height: f32,
}

impl GamePlane {
    /// The upright plane, for a game that is seen from the side.
    pub const XY: Self = Self { axes: Mat3::IDENTITY, height: 0.0 };
    /// The ground, seen from above. The plane's x is the world's X and its y is the world's −Z, so angles are rotations
    /// about Y.
    pub const XZ: Self = Self { axes: Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y), height: 0.0 };

    /// The XY plane, turned by `rotation`.
    ///
    /// # Errors
    /// If the rotation is zero or not finite.
    pub fn turned(rotation: Quat) -> Result<Self, Fault> {
        let snap =
            |part: f32| if (part - part.round()).abs() < ALONG_AXIS { part.round() } else { part };
        let axes = DMat3::from_quat(unit(rotation)?).as_mat3();
        let snapped = Mat3::from_cols_array(&axes.to_cols_array().map(snap));
        let is_whole = snapped.to_cols_array().iter().all(|part| part.fract() == 0.0);
        Ok(Self { axes: if is_whole { snapped } else { axes }, height: 0.0 })
    }

    /// Moves the plane to this height along its normal. Pointer rays meet the plane at that height, and bullets start
    /// there.
    #[must_use]
    pub fn with_height(self, height: f32) -> Self {
        let checked = bounded("height", height)
            .inspect_err(|fault| log::error!("a GamePlane keeps its old height: {fault}"));
        checked.map_or(self, |()| Self { height, ..self })
    }

    /// Converts a point in the plane to a point in the world.
    pub fn to_world(&self, point: Vec2) -> Vec3 {
        mapped(&self.axes, point.extend(self.height))
    }

    /// Projects a point in the world on to the plane.
    pub fn to_plane(&self, point: Vec3) -> Vec2 {
        mapped(&self.axes.transpose(), point).truncate()
    }

    /// Where a ray meets the plane, such as a ray from `Camera::viewport_to_world`. `None` if the ray points away.
    pub fn point_on(&self, ray: Ray3d) -> Option<Vec2> {
        let distance =
            (self.height - ray.origin.dot(self.axes.z_axis)) / ray.direction.dot(self.axes.z_axis);
        (distance >= 0.0 && distance.is_finite()).then(|| self.to_plane(ray.get_point(distance)))
    }

    /// The rotation from the XY plane to this plane.
    pub fn rotation(&self) -> Quat {
        turn_of(&self.axes).as_quat()
    }

    /// The plane's axes, in the local frame of an entity with this world rotation. A tilted entity is treated as if the
    /// shortest rotation had laid it flat.
    fn axes_in(&self, rotation: DQuat) -> Mat3 {
        let normal = rotation.conjugate() * self.axes.z_axis.as_dvec3();
        let nearest = match normal.abs().max_position() {
            0 => Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::X),
            1 => Self::XZ.axes,
            _ => Mat3::IDENTITY,
        };
        let own = nearest.z_axis.as_dvec3();
        let (tilt, along) = (own.cross(normal), own.dot(normal));
        if tilt.length() < ALONG_AXIS.into() {
            return nearest;
        }
        let turn = DQuat::from_vec4((tilt * along.signum()).extend(1.0 + along.abs())).normalize();
        (DMat3::from_quat(turn) * nearest.as_dmat3()).as_mat3()
    }
}

/// `axes` × `vector`, except that a non-finite coordinate with a zero coefficient does not spread to the others.
fn mapped(axes: &Mat3, vector: Vec3) -> Vec3 {
    let part = |axis: usize| {
        Vec3::select(axes.col(axis).cmpeq(Vec3::ZERO), Vec3::ZERO, axes.col(axis) * vector[axis])
    };
    part(0) + part(1) + part(2)
}

fn turn_of(axes: &Mat3) -> DQuat {
    DQuat::from_mat3(&axes.as_dmat3())
}

/// Converts one entity's transform to and from the simulation's XY plane. With no [`GamePlane`], it changes nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sighting(Option<Axes>);

/// The plane's axes in the world, in the frame of an entity's parent, and in its own.
#[derive(Clone, Copy)]
struct Axes {
    world: Mat3,
    outer: Mat3,
    own: Mat3,
}

impl Axes {
    /// after⁻¹ × rotation × before. The result is exact if the two matrices are equal and only swap axes.
    fn turn(rotation: Quat, [after, before]: [&Mat3; 2]) -> Quat {
        if after == before {
            return Quat::from_vec4(mapped(&after.transpose(), rotation.xyz()).extend(rotation.w));
        }
        (turn_of(after).conjugate() * rotation.as_dquat() * turn_of(before)).as_quat()
    }
}

impl Sighting {
    /// The conversion for the position and the spin of a ball that has no parent.
    #[inline]
    pub fn of_root(plane: Option<&GamePlane>) -> Self {
        Self(plane.map(|&GamePlane { axes, .. }| Axes { world: axes, outer: axes, own: axes }))
    }

    /// The conversion for an entity with the rotation `own`. `parents` gives the rotations of its ancestors, nearest
    /// first.
    #[inline]
    pub fn new(plane: Option<&GamePlane>, own: Quat, parents: impl Iterator<Item = Quat>) -> Self {
        Self(plane.map(|plane| {
            let sound = |rotation: Quat| unit(rotation).unwrap_or_default();
            let above = parents.map(sound).reduce(|below, above| above * below);
            let own = plane.axes_in(above.unwrap_or_default() * sound(own));
            Axes {
                world: plane.axes,
                outer: above.map_or(plane.axes, |above| plane.axes_in(above)),
                own,
            }
        }))
    }

    /// Whether balls are turned about all axes.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn point(&self, translation: Vec3) -> Vec2 {
        self.0
            .as_ref()
            .map_or(translation, |axes| mapped(&axes.outer.transpose(), translation))
            .truncate()
    }

    /// Converts a point in the plane to a translation, at the same height as `old`.
    #[inline]
    pub fn translation(&self, point: Vec2, old: Vec3) -> Vec3 {
        let Some(Axes { outer, .. }) = &self.0 else { return point.extend(old.z) };
        mapped(outer, point.extend(mapped(&outer.transpose(), old).z))
    }

    /// Converts a ball's rotation in the simulation to that of its `Transform`.
    #[inline]
    pub fn ball_rotation(&self, seen: Quat) -> Quat {
        self.0
            .as_ref()
            .map_or(seen, |it| Axes::turn(seen, [&it.outer.transpose(), &it.world.transpose()]))
    }

    #[inline]
    pub fn seen(&self, transform: &Transform) -> Transform {
        let Some(Axes { outer, own, .. }) = &self.0 else { return *transform };
        Transform {
            translation: mapped(&outer.transpose(), transform.translation),
            rotation: Axes::turn(transform.rotation, [outer, own]),
            scale: mapped(
                &Mat3::from_cols_array(&own.transpose().to_cols_array().map(|it| it * it)),
                transform.scale,
            ),
        }
    }

    /// The inverse of `seen`. The parts of `old` that already match are kept, so they are not rounded again.
    #[inline]
    pub fn shown(&self, seen: Transform, old: &Transform) -> Transform {
        let Some(Axes { world, outer, own }) = self.0 else { return seen };
        let back = Self(Some(Axes { world, outer: outer.transpose(), own: own.transpose() }));
        let (new, was) = (back.seen(&seen), self.seen(old));
        Transform {
            translation: if was.translation == seen.translation {
                old.translation
            } else {
                new.translation
            },
            rotation: if was.rotation == seen.rotation { old.rotation } else { new.rotation },
            scale: if was.scale == seen.scale { old.scale } else { new.scale },
        }
    }

    /// Converts a transformation within the plane to one in the world.
    pub fn in_world(&self, affine: DAffine2) -> Affine3A {
        let [x, y, shift] = [affine.x_axis, affine.y_axis, affine.translation]
            .map(|it| it.as_vec2().extend(0.0).into());
        let (flat, axes) = (
            Affine3A::from_cols(x, y, Vec3::Z.into(), shift),
            self.0.map(|it| Affine3A::from_mat3(it.world)),
        );
        axes.map_or(flat, |axes| axes * flat * axes.inverse())
    }
}
