use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

use carom_sim::query::Hit;

use crate::dimension::{Linear, Vector32};

/// Where a line meets a wall or a ball.
#[derive(MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct RayHit {
    /// The entity that was hit.
    #[entities]
    pub entity: Entity,
    /// The point that was hit, on the entity's surface.
    pub point: Vector32,
    /// The unit normal at that point, facing the line.
    pub normal: Vector32,
    /// The distance along the line. For a beam, this is the total distance from its origin.
    pub distance: f32,
    /// If the wall is a box, the edge that was hit, in the box's own frame.
    #[cfg(not(dim3))]
    pub edge: Option<carom_math::BoxEdge>,
    /// If the wall is a mesh, the index of the triangle that was hit. A cuboid has two triangles for each face, in the
    /// order −X, +X, −Y, +Y, −Z and +Z.
    #[cfg(dim3)]
    pub triangle: Option<u32>,
    /// Where the line comes out again. It is set only if you use [`Cast::with_exits`](crate::rays::Cast::with_exits).
    pub exit: Option<RayExit>,
    /// True if the line began inside the entity. `point` is then the line's origin. A cast reports such hits only with
    /// [`Cast::with_inside`](crate::rays::Cast::with_inside).
    pub began_inside: bool,
}

/// Where a line would come out of the thing that it hit, if the line were long enough. For a wall with no inside, this
/// is the same point where it went in.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct RayExit {
    /// The exit point, on the surface.
    pub point: Vector32,
    /// The unit normal at the exit point, pointing out.
    pub normal: Vector32,
    /// The distance along the line. It may be past the line's end.
    pub distance: f32,
    /// If the wall is a box, the edge that the line leaves by.
    #[cfg(not(dim3))]
    pub edge: Option<carom_math::BoxEdge>,
    /// If the wall is a mesh, the index of the triangle that the line leaves by. A cuboid has two triangles for each
    /// face, in the order −X, +X, −Y, +Y, −Z and +Z.
    #[cfg(dim3)]
    pub triangle: Option<u32>,
}

impl RayHit {
    #[inline]
    pub(super) fn new(hit: &Hit, exit: Option<Hit>, began_inside: bool) -> Self {
        let exit = exit.map(|exit| RayExit {
            point: exit.point.narrow(),
            normal: exit.normal.narrow(),
            distance: exit.distance as f32,
            #[cfg(not(dim3))]
            edge: exit.part,
            #[cfg(dim3)]
            triangle: exit.part,
        });
        let (point, normal) = (hit.point.narrow(), hit.normal.narrow());
        Self {
            entity: Entity::from_bits(hit.key),
            point,
            normal,
            distance: hit.distance as f32,
            #[cfg(not(dim3))]
            edge: hit.part,
            #[cfg(dim3)]
            triangle: hit.part,
            exit,
            began_inside,
        }
    }
}
