//! Mini golf, on holes that are drawn in `assets/golf`. The aim line is the true flight, through
//! sand, slopes, portals and the windmill's sails.
//!
//! Drag back from anywhere, and let go to putt.

pub(crate) mod rules;

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_prototype_lyon::prelude::*;
use carom_examples::*;

use rules::{Cup, RADIUS, Round, TOP_SPEED};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Golf",
    keys: "Drag back and let go to putt",
    upright: Upright::Turned(1220.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, play.in_set(Play)),
    looks: |app| {
        _ = app.add_systems(Update, (paint, draw_flow, draw_aim, write_status).after(Play))
    },
};

fn main() -> AppExit {
    GAME.run()
}

fn control(
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    mut grip: Local<Vec2>,
    mut round: ResMut<Round>,
) {
    if mouse.just_pressed(MouseButton::Left) {
        *grip = cursor.0;
    }
    if mouse.pressed(MouseButton::Left) || mouse.just_released(MouseButton::Left) {
        round.putt = (4.0 * (*grip - cursor.0)).clamp_length_max(TOP_SPEED);
        round.strikes = mouse.just_released(MouseButton::Left) && round.putt.length() > 20.0;
    } else if !round.strikes {
        round.putt = Vec2::ZERO;
    }
}

/// Tries a putt in each step, and in the end takes that which stopped nearest the cup.
fn play(
    mut round: ResMut<Round>,
    cup: Single<&Transform, With<Cup>>,
    preview: PathPreview,
    mut dice: ResMut<Dice>,
    mut tries: Local<u32>,
    mut least_miss: Local<f32>,
) -> Result {
    let Some((ball, _)) = round.lie else { return Ok(()) };
    let is_refining = *tries > 70;
    let putt = dice.direction() * dice.between(0.0, if is_refining { 40.0 } else { TOP_SPEED });
    let putt = (putt + round.putt * f32::from(is_refining)).clamp_length_max(TOP_SPEED);
    let ahead = preview.predict(Preview::of(ball).with_velocity(putt), 5.0)?;
    let miss = ahead.paths[0].position.distance(cup.translation.xy());
    if *tries == 0 || miss < *least_miss {
        (round.putt, *least_miss) = (putt, miss);
    }
    *tries = (*tries + 1) % 130;
    round.strikes = *tries == 0;
    Ok(())
}

fn paint(
    mut objects: Query<(Entity, &MapObject, &Wall, &mut Transform), Added<MapObject>>,
    mut commands: Commands,
) {
    let grass = FLOOR.mix(&TEAL, 0.2);
    for (entity, object, wall, mut place) in &mut objects {
        let (shape, layer) = match object.classes.first().map(String::as_str) {
            Some("green") => {
                (ShapeBuilder::with(wall).fill(grass).stroke(pen(SLATE, 4.0)).build(), -9.0)
            }
            Some("sand") => (filled(wall, grass.mix(&AMBER, 0.55)), -8.0),
            Some("slope") => (filled(wall, FLOOR.mix(&TEAL, 0.33)), -8.0),
            Some("conveyor") => (outlined(wall, VIOLET), -8.0),
            Some("cup") => {
                (ShapeBuilder::with(wall).fill(NIGHT).stroke(pen(AMBER, 2.0)).build(), -7.0)
            }
            Some("bumper") => (outlined(wall, CORAL), 1.0),
            Some("windmill") => (outlined(wall, CHALK), 1.0),
            _ if object.properties.contains_key("portal") => {
                (ShapeBuilder::with(wall).stroke(pen(VIOLET, 6.0)).build(), 1.0)
            }
            _ => (outlined(wall, SLATE), 1.0),
        };
        commands.entity(entity).insert(shape);
        place.translation.z = layer;
    }
}

/// Arrows on each slope and conveyor.
fn draw_flow(zones: Query<(&Zone, &MapObject, &Transform)>, mut gizmos: Gizmos) {
    for (zone, object, place) in &zones {
        let Ok(way) = Dir2::new(zone.acceleration + zone.floor.unwrap_or_default()) else {
            continue;
        };
        for height in [-0.3, 0.0, 0.3] {
            let middle = place.translation.xy() + height * object.size.y * Vec2::Y;
            gizmos.arrow_2d(middle - 22.0 * way, middle + 22.0 * way, SLATE).with_tip_length(12.0);
        }
    }
}

fn draw_aim(round: Res<Round>, preview: PathPreview, mut gizmos: Gizmos) -> Result {
    let Some((ball, _)) = round.lie.filter(|_| round.putt != Vec2::ZERO) else { return Ok(()) };
    let ahead = preview.predict(Preview::of(ball).with_velocity(round.putt), 2.5)?;
    let color = if ahead.captures.is_empty() { CHALK } else { AMBER };
    for line in ahead.paths[0].lines() {
        gizmos.linestrip_2d(line.iter().copied(), color.with_alpha(0.7));
    }
    gizmos.circle_2d(ahead.paths[0].position, RADIUS, color);
    Ok(())
}

fn write_status(round: Res<Round>, score: Res<Score>, mut hud: ResMut<Hud>) {
    hud.0 = format!("Hole {}   Strokes {}   Score {}", round.hole + 1, round.strokes, score.0);
}
