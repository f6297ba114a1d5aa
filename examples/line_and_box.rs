//! Where a line crosses a box, by `math::line_box`: the entry and the exit, each with its edge, its
//! normal and its distance, wherever the line starts and ends.
//!
//! Space makes a new random box and line. The mouse drags the line's ends and the box's corners.

use bevy::prelude::*;
use bevy_carom::math::{BoxCrossing, line_box};
use carom_examples::*;

/// The parts of the example.
pub const GAME: Game = Game {
    title: "Line and box",
    keys: "Drag an end or a corner   Space new box and line",
    upright: Upright::Turned(1220.0),
    rules: |app| _ = app.init_resource::<Handles>().add_systems(NewGame, shuffle),
    controls: |app| {
        let space = |keys: Res<ButtonInput<KeyCode>>| keys.just_pressed(KeyCode::Space);
        app.add_systems(Update, (shuffle.run_if(space), drag).in_set(Play));
    },
    demo: |app| _ = app.add_systems(FixedPreUpdate, shuffle.run_if(every(1.5)).in_set(Play)),
    looks: |app| _ = app.add_systems(NewGame, add_floor).add_systems(Update, draw.after(Play)),
};

fn main() -> AppExit {
    GAME.run()
}

/// The line's start and end, then two opposite corners of the box.
#[derive(Resource, Default)]
pub struct Handles(pub [Vec2; 4]);

fn shuffle(mut handles: ResMut<Handles>, mut dice: ResMut<Dice>) {
    handles.0 = [
        Rect::new(-560.0, -260.0, -260.0, 260.0),
        Rect::new(260.0, -260.0, 560.0, 260.0),
        Rect::new(-300.0, -220.0, -80.0, -60.0),
        Rect::new(80.0, 60.0, 300.0, 220.0),
    ]
    .map(|area| dice.point_in(area));
}

fn drag(
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    mut handles: ResMut<Handles>,
    mut held: Local<Option<usize>>,
) {
    if mouse.just_pressed(MouseButton::Left) {
        *held = handles.0.iter().position(|handle| handle.distance(cursor.0) < 30.0);
    }
    if let Some(index) = *held {
        handles.0[index] = cursor.0.clamp(FIELD.min, FIELD.max);
    }
    if !mouse.pressed(MouseButton::Left) {
        *held = None;
    }
}

fn add_floor(mut commands: Commands) {
    commands.spawn(floor(FIELD));
}

fn draw(handles: Res<Handles>, mut hud: ResMut<Hud>, mut gizmos: Gizmos) {
    let [start, end, corner, opposite] = handles.0;
    gizmos.rect_2d(corner.midpoint(opposite), (opposite - corner).abs(), SLATE);
    gizmos.arrow_2d(start, end, CHALK).with_tip_length(22.0);
    for handle in handles.0 {
        gizmos.circle_2d(handle, 9.0, TEAL);
    }

    let Some(crossings) = line_box(start, end, corner, opposite) else {
        hud.0 = "The line misses the box".into();
        return;
    };
    let mut mark = |crossing: BoxCrossing<Vec2>, verb: &str, color: Color| {
        let BoxCrossing { point, normal, edge, distance, .. } = crossing;
        gizmos.circle_2d(point, 7.0, color);
        gizmos.arrow_2d(point, point + 50.0 * normal, color).with_tip_length(10.0);
        format!("{verb} by the {edge:?} edge at {distance:.1}")
    };
    let entry = crossings.entry.map_or("Starts inside".into(), |it| mark(it, "Enters", AMBER));
    let exit = crossings.exit.map_or("Ends inside".into(), |it| mark(it, "Leaves", CORAL));
    hud.0 = format!("{entry}   {exit}");
    let inside_from = crossings.entry.map_or(start, |entry| entry.point);
    let inside_to = crossings.exit.map_or(end, |exit| exit.point);
    gizmos.line_gradient_2d(inside_from, inside_to, AMBER, CORAL);
}
