//! Where a thing is in the plane, from its transform and those of its parents. This works in f64.

use bevy_math::{DAffine3, DQuat, Quat, Vec3};
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;

use crate::Key;
use crate::dimension::{Affine, Linear, Mapping, Stored, Vector};
use crate::fault::{Fault, bounded, bounded_vector};

/// A longer chain of parents is taken to be a loop.
pub const DEEPEST: usize = 256;
/// A pose that scales areas by less is flat: its scale is zero but for rounding, or all but so.
const LEAST_AREA: f64 = 1.0e-40;
/// Axes that differ by less than this share are those of an even scale.
const EVEN: f64 = 1.0e-6;

/// A place in a hierarchy.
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
    /// Its pose, which may be flat.
    #[inline]
    pub fn pose(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Affine, Fault> {
        let (mut affine, mut parent) = (affine_of(&self.transform)?, self.parent);
        for _ in 0..=DEEPEST {
            let Some(node) = parent.and_then(|parent| nodes.node(parent)) else {
                let DAffine3 { matrix3, translation } = affine;
                let pose = Affine::from_cols(
                    matrix3.x_axis.truncate(),
                    matrix3.y_axis.truncate(),
                    translation.truncate(),
                );
                bounded_vector("position in the world", pose.translation.narrow())?;
                bounded_vector(
                    "scale in the world",
                    pose.linear().x_axis.abs().max(pose.linear().y_axis.abs()).narrow(),
                )?;
                return Ok(pose);
            };
            affine = affine_of(&node.transform)? * affine;
            parent = node.parent;
        }
        Err(Fault::EndlessParents)
    }

    /// Where its origin is.
    #[inline]
    pub fn position(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Vector, Fault> {
        let translation = self.transform.translation;
        bounded_vector("translation", translation.truncate())?;
        if self.parent.is_none() {
            return Ok(translation.truncate().wide());
        }
        Ok(self.with(Transform::from_translation(translation)).pose(nodes)?.translation)
    }

    /// What takes its x and y to the world, at its present z. It can be inverted.
    pub fn frame(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Affine, Fault> {
        solid(self.with(Transform::from_xyz(0.0, 0.0, self.transform.translation.z)).pose(nodes)?)
    }

    /// Another transform under the same parent.
    #[inline]
    pub fn with(&self, transform: Transform) -> Self {
        Self { transform, ..*self }
    }
}

/// The pose of a thing, which may be flat.
#[inline]
pub fn of(nodes: &(impl Hierarchy + ?Sized), key: Key) -> Result<Affine, Fault> {
    nodes.node(key).ok_or(Fault::Missing("Transform"))?.pose(nodes)
}

/// A thing and then its parents, up to a bound.
pub fn lineage(nodes: &(impl Hierarchy + ?Sized), key: Key) -> impl Iterator<Item = (Key, Node)> {
    let with_node = |key: Key| Some((key, nodes.node(key)?));
    core::iter::successors(with_node(key), move |(_, node)| with_node(node.parent?))
        .take(DEEPEST + 1)
}

/// Rejects a pose that flattens the plane.
pub fn solid(pose: Affine) -> Result<Affine, Fault> {
    if pose.linear().determinant().abs() > LEAST_AREA {
        Ok(pose)
    } else {
        Err(Fault::Zero("scale"))
    }
}

/// A frame's scale, if that is the same in every direction.
pub(crate) fn even_scale(frame: Affine) -> Option<f64> {
    let (x, y) = (frame.linear().x_axis, frame.linear().y_axis);
    (x.perp().distance(y).min(x.perp().distance(-y)) <= EVEN * x.length()).then(|| x.length())
}

#[inline]
fn affine_of(transform: &Transform) -> Result<DAffine3, Fault> {
    bounded_vector("translation", transform.translation.truncate())?;
    bounded_vector("scale", transform.scale.truncate())?;
    // Depth only orders the drawing, so a bad one must not spoil the plane.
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
fn unit(rotation: Quat) -> Result<DQuat, Fault> {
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
pub fn heading(rotation: Quat) -> Result<Vector, Fault> {
    Ok((unit(rotation)? * bevy_math::DVec3::X).truncate())
}

/// A rotation turned further about z.
pub(crate) fn turned(rotation: Quat, angle: f64) -> Result<Quat, Fault> {
    let half = crate::geometry::direction(0.5 * angle);
    Ok((DQuat::from_xyzw(0.0, 0.0, half.y, half.x) * unit(rotation)?).as_quat())
}
