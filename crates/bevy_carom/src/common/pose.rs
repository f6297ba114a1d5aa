//! Where an entity is now. `GlobalTransform` is a frame old in a fixed step, so this walks up the
//! parents itself, in f64.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{DAffine2, DAffine3, DQuat, DVec2, Quat, Vec2, Vec3};
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded, bounded_vector};

/// A longer chain of parents is taken to be a loop.
pub(crate) const DEEPEST: usize = 256;
/// A pose that scales areas by less is flat: its scale is zero but for rounding, or all but so.
const LEAST_AREA: f64 = 1.0e-40;

#[derive(SystemParam)]
pub(crate) struct LivePoses<'w, 's> {
    nodes: Query<
        'w,
        's,
        (&'static Transform, Option<&'static ChildOf>),
        Allow<bevy_ecs::entity_disabling::Disabled>,
    >,
    hidden: Res<'w, HiddenNodes>,
}

/// The parents that are disabled. No query can allow a disabling component of the game's own.
#[derive(Resource, Default)]
pub(crate) struct HiddenNodes(pub EntityHashMap<Node>);

impl Poses for LivePoses<'_, '_> {
    #[inline]
    fn node(&self, entity: Entity) -> Option<Node> {
        self.nodes.get(entity).ok().map(Node::new).or_else(|| self.hidden.0.node(entity))
    }
}

/// An entity's place in the hierarchy.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub transform: Transform,
    pub parent: Option<ChildOf>,
}

impl Node {
    #[inline]
    pub fn new((transform, parent): (&Transform, Option<&ChildOf>)) -> Self {
        Self { transform: *transform, parent: parent.cloned() }
    }
}

impl Poses for EntityHashMap<Node> {
    #[inline]
    fn node(&self, entity: Entity) -> Option<Node> {
        self.get(&entity).cloned()
    }
}

/// A hierarchy of transforms: the world's own, or a copy.
pub(crate) trait Poses {
    fn node(&self, entity: Entity) -> Option<Node>;

    /// The pose of an entity, which may be flat.
    fn of(&self, entity: Entity) -> Result<DAffine2, Fault> {
        let node = self.node(entity).ok_or(Fault::Missing("Transform"))?;
        self.of_node(&node.transform, node.parent.as_ref())
    }

    /// Where a transform's origin is.
    #[inline]
    fn position(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<DVec2, Fault> {
        let local = transform.translation.truncate();
        bounded_vector("translation", local)?;
        if parent.is_none() {
            return Ok(local.as_dvec2());
        }
        Ok(self.of_node(&Transform::from_translation(transform.translation), parent)?.translation)
    }

    /// What takes a child's x and y to the world, at its present z. It can be inverted.
    fn frame_of(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<DAffine2, Fault> {
        solid(self.of_node(&Transform::from_xyz(0.0, 0.0, transform.translation.z), parent)?)
    }

    /// The pose of a transform that the caller has at hand.
    #[inline]
    fn of_node(&self, transform: &Transform, parent: Option<&ChildOf>) -> Result<DAffine2, Fault> {
        let mut parent = parent.map(ChildOf::parent);
        let mut affine = affine_of(transform)?;
        for _ in 0..=DEEPEST {
            let Some(node) = parent.and_then(|parent| self.node(parent)) else {
                let DAffine3 { matrix3, translation } = affine;
                let pose = DAffine2::from_cols(
                    matrix3.x_axis.truncate(),
                    matrix3.y_axis.truncate(),
                    translation.truncate(),
                );
                bounded_vector("position in the world", pose.translation.as_vec2())?;
                bounded_vector(
                    "scale in the world",
                    pose.matrix2.x_axis.abs().max(pose.matrix2.y_axis.abs()).as_vec2(),
                )?;
                return Ok(pose);
            };
            affine = affine_of(&node.transform)? * affine;
            parent = node.parent.as_ref().map(ChildOf::parent);
        }
        Err(Fault::EndlessParents)
    }
}

/// Rejects a pose that flattens the plane.
pub(crate) fn solid(pose: DAffine2) -> Result<DAffine2, Fault> {
    if pose.matrix2.determinant().abs() > LEAST_AREA { Ok(pose) } else { Err(Fault::Zero("scale")) }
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
pub(crate) fn heading(rotation: Quat) -> Result<DVec2, Fault> {
    Ok((unit(rotation)? * bevy_math::DVec3::X).truncate())
}

/// A rotation turned further about z.
pub(crate) fn turned(rotation: Quat, angle: f64) -> Result<Quat, Fault> {
    let half = carom_sim::geometry::direction(0.5 * angle);
    Ok((DQuat::from_xyzw(0.0, 0.0, half.y, half.x) * unit(rotation)?).as_quat())
}

/// Sets x and y, and marks the transform changed only if they differ.
#[inline]
pub(crate) fn place(transform: &mut Mut<Transform>, local: Vec2) {
    if transform.translation.truncate() != local {
        transform.translation = local.extend(transform.translation.z);
    }
}

/// The same for its rotation.
#[inline]
pub(crate) fn turn_to(transform: &mut Mut<Transform>, rotation: Quat) {
    if transform.rotation != rotation {
        transform.rotation = rotation;
    }
}
