//! Computes a world pose from a transform and the transforms of its parents, in f64.

use bevy_math::{DAffine3, DQuat, DVec2, DVec3, Quat, Vec3};
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;

use crate::Key;
use crate::dimension::{
    AXES, Affine, Angular, Linear, Located, Mapping, Rotary, Stored, Vector, Vector32,
};
use crate::fault::{Fault, bounded, bounded_vector};

/// A longer chain of parents is taken to be a loop.
pub const DEEPEST: usize = 256;
/// A pose that scales areas by less than this is degenerate: its scale is zero or nearly zero.
const LEAST_AREA: f64 = 1.0e-40;
/// An object within this many radians of edge-on to the game's plane has no shape in that plane.
#[cfg(not(dim3))]
const EDGE_ON: f64 = 1.0e-4;
/// Axes whose lengths differ by less than this fraction count as a uniform scale.
const EVEN: f64 = 1.0e-6;

/// One entry in a transform hierarchy.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub transform: Transform,
    pub parent: Option<Key>,
}

/// Transforms and their parents: the game's own, or a copy.
pub trait Hierarchy {
    fn node(&self, key: Key) -> Option<Node>;
}

impl Hierarchy for HashMap<Key, Node> {
    #[inline]
    fn node(&self, key: Key) -> Option<Node> {
        self.get(&key).copied()
    }
}

impl Node {
    /// The node's world pose, which may have zero scale.
    #[inline]
    pub fn pose(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Affine, Fault> {
        checked(self.in_space(nodes)?)
    }

    /// As `pose`, for an object with a shape. In 2D it fails if the object is edge-on to the game's plane.
    #[inline]
    pub fn facing_pose(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Affine, Fault> {
        let affine = self.in_space(nodes)?;
        #[cfg(not(dim3))]
        if let normal = affine.matrix3.x_axis.cross(affine.matrix3.y_axis)
            && normal.z * normal.z < EDGE_ON * EDGE_ON * normal.length_squared()
        {
            return Err(Fault::OutOfPlane);
        }
        checked(affine)
    }

    #[inline]
    fn in_space(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<DAffine3, Fault> {
        let (mut affine, mut parent) = (affine_of(&self.transform)?, self.parent);
        for _ in 0..=DEEPEST {
            let Some(node) = parent.and_then(|parent| nodes.node(parent)) else {
                return Ok(affine);
            };
            affine = affine_of(&node.transform)? * affine;
            parent = node.parent;
        }
        Err(Fault::EndlessParents)
    }

    /// The world position of the node's origin.
    #[inline]
    pub fn position(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Vector, Fault> {
        let translation = self.transform.translation;
        bounded_vector("translation", translation.located())?;
        if self.parent.is_none() {
            return Ok(translation.located().wide());
        }
        Ok(self.with(Transform::from_translation(translation)).pose(nodes)?.translation)
    }

    /// The invertible map from the node's local translation to the world, in the plane at its current z.
    pub fn frame(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Affine, Fault> {
        solid(
            self.with(Transform::from_translation(
                Vector32::ZERO.at_depth_of(self.transform.translation),
            ))
            .facing_pose(nodes)?,
        )
    }

    /// Another transform under the same parent.
    #[inline]
    pub fn with(&self, transform: Transform) -> Self {
        Self { transform, ..*self }
    }
}

#[inline]
fn checked(affine: DAffine3) -> Result<Affine, Fault> {
    let pose = Affine::of_space(affine);
    bounded_vector("position in the world", pose.translation.narrow())?;
    let scale = pose.axes().into_iter().fold(Vector::ZERO, |most, axis| most.max(axis.abs()));
    bounded_vector("scale in the world", scale.narrow()).map(|()| pose)
}

/// The world pose of `key`, which may have zero scale.
#[inline]
pub fn of(nodes: &(impl Hierarchy + ?Sized), key: Key) -> Result<Affine, Fault> {
    nodes.node(key).ok_or(Fault::Missing("Transform"))?.pose(nodes)
}

/// The node of `key` and then its ancestors, up to a depth limit.
pub fn lineage(nodes: &(impl Hierarchy + ?Sized), key: Key) -> impl Iterator<Item = (Key, Node)> {
    let with_node = |key: Key| Some((key, nodes.node(key)?));
    core::iter::successors(with_node(key), move |(_, node)| with_node(node.parent?))
        .take(DEEPEST + 1)
}

/// Rejects a pose that flattens a shape.
pub fn solid(pose: Affine) -> Result<Affine, Fault> {
    if pose.linear().determinant().abs() > LEAST_AREA {
        Ok(pose)
    } else {
        Err(Fault::Zero("scale"))
    }
}

/// A frame's scale, if that is the same in every direction.
pub(crate) fn even_scale(frame: Affine) -> Option<f64> {
    let (axes, scale) = (frame.axes(), frame.linear().x_axis.length());
    let is_even = |rank: usize| {
        let (own, next) = (axes[rank], axes[(rank + 1) % AXES]);
        (own.length() - scale).abs().max(own.dot(next).abs() / scale) <= EVEN * scale
    };
    (0..AXES).all(is_even).then_some(scale)
}

#[inline]
fn affine_of(transform: &Transform) -> Result<DAffine3, Fault> {
    bounded_vector("translation", transform.translation.located())?;
    bounded_vector("scale", transform.scale.located())?;
    // Depth only sets the draw order, so an invalid z must not spoil x and y.
    let tame = |vector: Vec3| {
        vector.with_z(if bounded("z", vector.z).is_ok() { vector.z } else { 0.0 }).as_dvec3()
    };
    Ok(DAffine3::from_scale_rotation_translation(
        tame(transform.scale),
        unit(transform.rotation)?,
        tame(transform.translation),
    ))
}

#[inline]
pub fn unit(rotation: Quat) -> Result<DQuat, Fault> {
    if rotation == Quat::IDENTITY {
        Ok(DQuat::IDENTITY)
    } else if !rotation.is_finite() {
        Err(Fault::NotFinite("rotation"))
    } else if rotation.as_dquat().length_squared() == 0.0 {
        Err(Fault::Zero("rotation"))
    } else {
        Ok(rotation.as_dquat().normalize())
    }
}

/// The direction in which a rotation takes +X.
#[inline]
pub fn heading(rotation: Quat) -> Result<DVec2, Fault> {
    Ok((unit(rotation)? * DVec3::X).truncate())
}

/// The twist of a rotation about a unit axis, as a 2D direction. This is the twist of a swing-twist decomposition.
#[cfg(dim3)]
pub(crate) fn twist(rotation: Quat, axis: DVec3) -> Result<DVec2, Fault> {
    let rotation = unit(rotation)?;
    let half = DVec2::new(rotation.w, rotation.xyz().dot(axis));
    // A rotation that reverses the axis has no twist angle, so use the direction that it gives to one perpendicular.
    let (x, y) = axis.any_orthonormal_pair();
    let spoke = || DVec2::new(x.dot(rotation * x), y.dot(rotation * x));
    Ok(if half.length() > EVEN.sqrt() { half.rotate(half) } else { spoke() })
}

/// `rotation`, followed by a turn through `angle`.
pub(crate) fn turned(rotation: Quat, angle: Angular) -> Result<Quat, Fault> {
    let half = crate::geometry::direction(0.5 * angle.norm());
    let turn = DQuat::from_vec4((angle.sense() * half.y).to_spin().extend(half.x));
    Ok((turn * unit(rotation)?).as_quat())
}
