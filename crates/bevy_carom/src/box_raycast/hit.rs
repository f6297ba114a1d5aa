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
    /// What was hit.
    #[entities]
    pub entity: Entity,
    /// Where, on its surface.
    pub point: Vector32,
    /// The unit normal there, facing the line.
    pub normal: Vector32,
    /// How far along the line, or along the whole of a beam.
    pub distance: f32,
    /// Which edge, if the wall is a box, in the box's own frame.
    #[cfg(not(dim3))]
    pub edge: Option<carom_math::BoxEdge>,
    /// Which triangle, if the wall is a mesh. A cuboid has two for each face: −X, +X, −Y, +Y, −Z and +Z.
    #[cfg(dim3)]
    pub triangle: Option<u32>,
    /// Where the line comes out again, if [`Cast::with_exits`](crate::rays::Cast::with_exits) asked.
    pub exit: Option<RayExit>,
    /// The line began inside, and [`Cast::with_inside`](crate::rays::Cast::with_inside) asked. The point
    /// is then the line's origin.
    pub began_inside: bool,
}

/// Where a line comes out of what it hit, were it long enough. For a wall with no inside, that is
/// where it went in.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct RayExit {
    /// Where, on the surface.
    pub point: Vector32,
    /// The unit normal there, pointing out.
    pub normal: Vector32,
    /// How far along the line. It may be past the line's end.
    pub distance: f32,
    /// Which edge, if the wall is a box.
    #[cfg(not(dim3))]
    pub edge: Option<carom_math::BoxEdge>,
    /// Which triangle, if the wall is a mesh. A cuboid has two for each face: −X, +X, −Y, +Y, −Z and +Z.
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
