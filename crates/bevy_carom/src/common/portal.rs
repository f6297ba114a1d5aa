//! Walls that send balls and rays elsewhere.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// Turns a [`Wall`](crate::walls::Wall) into a portal, which blocks nothing. When a ray or a ball's centre crosses the
/// portal, it continues from the `exit` wall. Its position, velocity and spin relative to the exit are the same as they
/// were relative to the portal.
///
/// Leaving an exit does not teleport the ball again. For travel in both directions, give each wall a `Portal`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::zones::Portal;
///
/// fn doors(mut commands: Commands) {
///     let door = Wall::segment(Vec2::NEG_Y * 40.0, Vec2::Y * 40.0);
///     let blue = commands.spawn((door.clone(), Transform::from_xyz(-200.0, 0.0, 0.0))).id();
///     let orange = commands.spawn((door, Portal::to(blue))).id();
///     commands.entity(blue).insert(Portal::to(orange));
/// }
/// ```
#[derive(Component, MapEntities, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[reflect(Component)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Portal {
    /// The wall at the other end.
    #[entities]
    pub exit: Entity,
}

impl Portal {
    /// A portal that leads to `exit`.
    pub const fn to(exit: Entity) -> Self {
        Self { exit }
    }
}

/// Turns a [rectangle](crate::walls::Wall::rectangle) into a screen that wraps round, and blocks nothing. When a ray or
/// a ball's centre leaves by one side, it comes in at the opposite side, as through a [`Portal`]. A ball that is
/// outside can fly in freely.
///
/// ```
/// # use bevy_carom::prelude::*;
/// use bevy_carom::zones::ScreenWrap;
///
/// let screen = (Wall::rectangle(1280.0, 720.0), ScreenWrap);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct ScreenWrap;
