//! Walls.

macro_rules! from_primitives {
    ($($kind:ty: |$it:ident| $wall:expr;)*) => {$(
        impl From<$kind> for Wall {
            fn from($it: $kind) -> Self {
                $wall.into()
            }
        }
    )*};
}

#[cfg_attr(dim3, path = "wall/shapes_3d.rs")]
mod shapes;

#[cfg(not(dim3))]
pub use shapes::WindingRule;

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::Fault;
use carom_sim::shape::{self, WallShape, WallSides};

use super::order::SpawnOrder;
use super::trail::PoseTrail;

/// A shape that balls bounce off and rays hit. It follows its [`Transform`], including parents, scale and mirroring.
///
/// Other components on the entity say how it acts: [`BounceMaterial`](crate::surfaces::BounceMaterial),
/// [`BounceLayers`](crate::surfaces::BounceLayers), [`BounceResponse`](crate::surfaces::BounceResponse),
/// [`Breakable`](crate::surfaces::Breakable), [`WallSensor`](crate::surfaces::WallSensor),
/// [`MovingWall`](crate::drives::MovingWall) and [`BeamResponse`](crate::rays::BeamResponse).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// let room = Wall::rectangle(800.0, 600.0).hollow();
/// let shelf = Wall::segment(Vec2::new(-50.0, 0.0), Vec2::new(50.0, 0.0)).one_way();
/// let enemy = Wall::from(Rectangle::new(32.0, 48.0)).hitbox();
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[require(Transform, SpawnOrder, PoseTrail)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Wall {
    /// The shape, in the entity's own frame.
    pub shape: WallShape,
    /// The sides from which the wall blocks. It is solid by default.
    pub sides: WallSides,
    /// If true, rays and projectiles hit the wall, but no ball bounces off it. False by default.
    pub is_hitbox: bool,
}

impl Wall {
    /// Makes a closed shape block from inside too, as a room does.
    #[must_use]
    pub fn hollow(self) -> Self {
        Self { sides: WallSides::Hollow, ..self }
    }

    /// Makes the wall block from one side only, like a platform. A line blocks from the left of a → b, a triangle from
    /// its front, and a closed shape from above.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { sides: WallSides::OneWay, ..self }
    }

    /// Makes the wall a hitbox: rays and projectiles hit it, but no ball bounces off it.
    #[must_use]
    pub fn hitbox(self) -> Self {
        Self { is_hitbox: true, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        shape::check(&self.shape, self.sides)
    }
}

impl From<WallShape> for Wall {
    fn from(shape: WallShape) -> Self {
        Self { shape, sides: WallSides::Solid, is_hitbox: false }
    }
}
