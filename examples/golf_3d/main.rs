//! Mini golf in 3D, over slopes, through a windmill and round a loop, into a cup that is a real hole.
//! The aim line is the true roll.
//!
//! Drag back from anywhere, and let go to putt.

pub(crate) mod course;
pub(crate) mod rules;

use bevy::prelude::*;
use bevy_carom3d::prelude::*;
use carom_examples::stage::{self, Models};
use carom_examples::{
    AMBER, CHALK, CORAL, Cursor, Dice, Game, Hud, Layout, Play, Score, Upright, every,
};

use rules::{RADIUS, Round, TOP_SPEED};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Golf 3D",
    keys: "Drag back and let go to putt",
    upright: Upright::Cropped(600.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, play.run_if(every(0.06)).in_set(Play)),
    looks: |app| {
        stage::looks(app, Color::srgb_u8(18, 30, 44), 20.0);
        app.add_systems(Update, (place_camera, decorate, draw_aim, write_status).after(Play));
    },
};

fn main() -> AppExit {
    GAME.run()
}

fn control(
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    camera: Single<&Transform, With<Camera3d>>,
    mut grip: Local<Vec2>,
    mut round: ResMut<Round>,
) {
    let (is_held, is_let_go) =
        (mouse.pressed(MouseButton::Left), mouse.just_released(MouseButton::Left));
    if mouse.just_pressed(MouseButton::Left) {
        *grip = cursor.0;
    }
    if is_held || is_let_go {
        let (pull, right) = (0.05 * (*grip - cursor.0), camera.right());
        round.putt = (pull.x * right + pull.y * Vec3::Y.cross(*right)).clamp_length_max(TOP_SPEED);
        round.strikes = is_let_go && round.putt.length() > 0.3;
    } else if !round.strikes {
        round.putt = Vec3::ZERO;
    }
}

/// Tries putts, more and more like the best so far. The windmill turns, so it strikes only one that it has just tried.
fn play(
    mut round: ResMut<Round>,
    preview: PathPreview,
    mut dice: ResMut<Dice>,
    mut tries: Local<u32>,
    mut least_miss: Local<f32>,
) -> Result {
    let Some(ball) = round.ready else { return Ok(()) };
    let guess = dice.direction().extend(0.0).xzy() * dice.between(0.0, 1.0);
    let putt = match *tries {
        0..8 => guess + Vec3::X * dice.between(3.0, TOP_SPEED),
        8..16 => guess * 6.0,
        _ => round.putt + guess * 12.0 / *tries as f32,
    };
    let putt = putt.clamp_length_max(TOP_SPEED);
    let ahead = preview.predict(Preview::of(ball).with_velocity(putt), 5.0)?;
    let miss = ahead.paths[0].position.distance(course::cup(round.hole))
        * f32::from(ahead.captures.is_empty());
    round.strikes = *tries >= 40 && miss <= *least_miss + 0.05 * (*tries - 40) as f32;
    if *tries == 0 || miss < *least_miss || round.strikes {
        (round.putt, *least_miss) = (putt, miss);
    }
    *tries = if round.strikes { 0 } else { *tries + 1 };
    Ok(())
}

/// A wide window sees the hole from its side, and an upright one from behind the tee.
fn place_camera(layout: Res<Layout>, mut camera: Single<&mut Transform, With<Camera3d>>) {
    let (eye, target) = if layout.is_upright {
        (vec3(-7.2, 6.4, 0.0), vec3(-2.2, 0.0, 0.0))
    } else {
        (vec3(-5.8, 6.4, 8.0), vec3(-0.7, 0.0, 0.3))
    };
    **camera = Transform::from_translation(eye).looking_at(target, Vec3::Y);
}

/// The flag and the lawn are not under the course's root, so they are no walls.
fn decorate(
    new: Query<(), Added<Ball>>,
    round: Res<Round>,
    mut scenery: Local<Option<Entity>>,
    mut models: Models,
    mut commands: Commands,
) {
    if new.is_empty() {
        return;
    }
    let cup = course::cup(round.hole);
    let parts = children![
        (
            models.matt(Cylinder::new(0.015, 1.6), CHALK),
            Transform::from_translation(cup + 0.5 * Vec3::Y)
        ),
        (
            models
                .bright(Triangle3d::new(Vec3::ZERO, vec3(0.45, -0.15, 0.2), -0.3 * Vec3::Y), CORAL),
            Transform::from_translation(cup + 1.3 * Vec3::Y)
        ),
        (
            models.matt(Cylinder::new(60.0, 0.1), Color::srgb_u8(30, 70, 62)),
            Transform::from_xyz(0.0, -0.55, 0.0)
        ),
    ];
    if let Some(old) =
        scenery.replace(commands.spawn((Transform::default(), Visibility::default(), parts)).id())
    {
        commands.entity(old).try_despawn();
    }
}

fn draw_aim(round: Res<Round>, preview: PathPreview, mut gizmos: Gizmos) -> Result {
    let Some(ball) = round.ready.filter(|_| round.putt != Vec3::ZERO) else { return Ok(()) };
    let ahead = preview.predict(Preview::of(ball).with_velocity(round.putt), 3.0)?;
    let (path, color) = (&ahead.paths[0], if ahead.captures.is_empty() { CHALK } else { AMBER });
    gizmos.linestrip(path.points.iter().copied(), color);
    gizmos.sphere(path.position, RADIUS, color);
    Ok(())
}

fn write_status(round: Res<Round>, score: Res<Score>, mut hud: ResMut<Hud>) {
    hud.0 = format!("Hole {}   Strokes {}   Score {}", round.hole + 1, round.strokes, score.0);
}
