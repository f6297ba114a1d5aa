use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_reflect::prelude::*;
use carom_math::BoxEdge;
use carom_sim::query::Hit;

/// Where a line meets a wall or a ball.
#[derive(MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct RayHit {
    /// What was hit.
    #[entities]
    pub entity: Entity,
    /// Where, on its surface.
    pub point: Vec2,
    /// The unit normal there, facing the line.
    pub normal: Vec2,
    /// How far along the line, or along the whole of a beam.
    pub distance: f32,
    /// Which edge, if the wall is a box, in the box's own frame.
    pub edge: Option<BoxEdge>,
    /// Where the line comes out again, if [`Cast::with_exits`](crate::Cast::with_exits) asked.
    pub exit: Option<RayExit>,
    /// The line began inside, and [`Cast::with_inside`](crate::Cast::with_inside) asked. The point
    /// is then the line's origin.
    pub began_inside: bool,
}

/// Where a line comes out of what it hit, were it long enough. For a wall with no inside, that is
/// where it went in.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct RayExit {
    /// Where, on the surface.
    pub point: Vec2,
    /// The unit normal there, pointing out.
    pub normal: Vec2,
    /// How far along the line. It may be past the line's end.
    pub distance: f32,
    /// Which edge, if the wall is a box.
    pub edge: Option<BoxEdge>,
}

impl RayHit {
    #[inline]
    pub(super) fn new(hit: &Hit, exit: Option<Hit>, began_inside: bool) -> Self {
        let exit = exit.map(|exit| RayExit {
            point: exit.point.as_vec2(),
            normal: exit.normal.as_vec2(),
            distance: exit.distance as f32,
            edge: exit.edge,
        });
        let (point, normal) = (hit.point.as_vec2(), hit.normal.as_vec2());
        Self {
            entity: Entity::from_bits(hit.key),
            point,
            normal,
            distance: hit.distance as f32,
            edge: hit.edge,
            exit,
            began_inside,
        }
    }
}
