//! Pinball at Bevy's default 64 Hz: a sprung plunger, a curved lane made from a lyon path, a hinged gate,
//! a spinner, bumpers, rollovers, drop targets that bring on a second ball, a ramp, a kick-out hole, a magnet,
//! and two flippers that can cradle the ball.
//!
//! Hold Space or Down to pull the plunger, and let go. Left and Right (or A and D) flip, and Up
//! nudges.

pub(crate) mod rules;
pub(crate) mod table;

use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_carom::drives::FlipperCoil;
use bevy_carom::prelude::*;
use carom_examples::*;
use rules::{Nudge, Progress};
use table::{FLIPPER_PIVOT, Flipper, PLUNGER, Plunger};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Pinball",
    keys: "Hold Space to pull the plunger   Left and Right flip   Up nudges",
    upright: Upright::Cropped(430.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, (auto_plunge, auto_flip).chain().in_set(Play)),
    looks: |app| {
        _ = app.add_systems(NewGame, write_card).add_systems(Update, (hide_broken, write_status))
    },
};

fn main() -> AppExit {
    GAME.run()
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mut plunger: Single<&mut Plunger>,
    mut flippers: Query<(&Flipper, &mut FlipperCoil)>,
    mut nudge: ResMut<Nudge>,
) {
    use KeyCode::*;
    nudge.is_asked |= keys.any_just_pressed([ArrowUp, KeyW]);
    plunger.is_held = keys.any_pressed([Space, ArrowDown, KeyS]);
    for (flipper, mut coil) in &mut flippers {
        let own = if flipper.side < 0.0 { [ArrowLeft, KeyA] } else { [ArrowRight, KeyD] };
        coil.is_held = keys.any_pressed(own) || keys.any_just_pressed(own);
    }
}

/// Pulls back for a random time whenever a ball lies on the plunger.
fn auto_plunge(
    mut plunger: Single<&mut Plunger>,
    balls: Query<(&BallPosition, &BallVelocity)>,
    mut dice: ResMut<Dice>,
) {
    // One that the spring has begun to throw must not be caught again.
    let is_loaded = balls.iter().any(|(place, velocity)| {
        place.x > 180.0 && place.y < PLUNGER.y + 16.0 && velocity.y < 50.0
    });
    plunger.is_held = is_loaded && (plunger.pull < 0.4 || dice.f32() > 0.04);
}

/// Flips at a ball that is about to be over the outer part of a flipper.
fn auto_flip(
    mut flippers: Query<(&Flipper, &mut FlipperCoil)>,
    balls: Query<(&BallPosition, &BallVelocity)>,
    mut dice: ResMut<Dice>,
) {
    for (flipper, mut coil) in &mut flippers {
        let reach = Rect::new(0.0, -275.0, dice.between(25.0, 55.0), FLIPPER_PIVOT.y + 5.0);
        coil.is_held = balls.iter().any(|(position, velocity)| {
            let soon = (position.0 + 0.03 * velocity.0) * vec2(flipper.side, 1.0);
            reach.contains(soon) || (coil.is_held && velocity.0.y > 200.0 && soon.y < -150.0)
        });
    }
}

fn hide_broken(mut walls: Query<(&Breakable, &mut Visibility), Changed<Breakable>>) {
    for (wall, mut visibility) in &mut walls {
        *visibility = if wall.hits > 0 { Visibility::Visible } else { Visibility::Hidden };
    }
}

fn write_card(mut commands: Commands) {
    let card = [
        (CORAL, "BUMPERS  100", "Each outer lane also kicks\neach ball back once."),
        (AMBER, "ROLLOVERS  50", "Light all three to raise\nthe multiplier."),
        (VIOLET, "TARGETS  250", "Drop all three for\nanother ball."),
        (TEAL, "RAMP  1000", "The hole is worth 500, and\neach turn of the spinner 20."),
        (TEAL, "FLIPPERS", "Hold one up to cradle\nthe ball, then aim."),
    ];
    for (row, (color, heading, text)) in card.into_iter().enumerate() {
        let corner = vec2(-540.0, 220.0 - 105.0 * row as f32);
        commands.spawn((label(heading, 20.0, color), Anchor::BOTTOM_LEFT, at(corner, 0)));
        commands.spawn((label(text, 16.0, SLATE), Anchor::TOP_LEFT, at(corner - 6.0 * Vec2::Y, 0)));
    }
    commands.spawn((label("SCORE", 20.0, SLATE), at(vec2(420.0, 60.0), 0)));
    commands.spawn((Scoreboard, label("0", 60.0, AMBER), at(vec2(420.0, 10.0), 0)));
}

#[derive(Component)]
struct Scoreboard;

fn write_status(
    progress: Res<Progress>,
    score: Res<Score>,
    mut board: Single<&mut Text2d, With<Scoreboard>>,
    mut hud: ResMut<Hud>,
) {
    hud.0 = format!(
        "Multiplier x{}   Ball {} of 3   Score {}",
        progress.multiplier,
        3 - progress.balls_left,
        score.0
    );
    if score.is_changed() {
        board.0 = score.0.to_string();
    }
}
