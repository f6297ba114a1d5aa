//! The mouse, and a finger that stands in for it.

use bevy::input::InputSystems;
use bevy::prelude::*;

/// Where the mouse or a finger last pointed, in the world. It counts as changed only when that moves.
#[derive(Resource, Default, PartialEq)]
pub struct Cursor(pub Vec2);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Cursor>().add_systems(PreUpdate, (follow, press).after(InputSystems));
}

fn follow(
    mut moves: MessageReader<CursorMoved>,
    mut touches: MessageReader<TouchInput>,
    camera: Single<(&Camera, &GlobalTransform), With<Camera2d>>,
    mut cursor: ResMut<Cursor>,
) {
    let (camera, pose) = *camera;
    let places = moves.read().map(|to| to.position).chain(touches.read().map(|to| to.position));
    if let Some(Ok(point)) = places.last().map(|place| camera.viewport_to_world_2d(pose, place)) {
        cursor.set_if_neq(Cursor(point));
    }
}

/// A finger holds the left button, or with Shift the right one.
fn press(
    touches: Res<Touches>,
    keys: Res<ButtonInput<KeyCode>>,
    mut mouse: ResMut<ButtonInput<MouseButton>>,
) {
    if touches.any_just_pressed() {
        let is_shifted = keys.pressed(KeyCode::ShiftLeft);
        mouse.press(if is_shifted { MouseButton::Right } else { MouseButton::Left });
    }
    if (touches.any_just_released() || touches.any_just_canceled()) && touches.iter().count() == 0 {
        mouse.release_all();
    }
}
