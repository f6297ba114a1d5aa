//! A rolling ball's way to a flag: over a see-saw, up a crate, across on a ferry, off a spring pad, and along
//! a rope.
//!
//! Left and Right (or A and D) roll, and Up (or W) jumps. Hold Space near the hook to swing.

pub(crate) mod course;
pub(crate) mod rules;

use bevy::prelude::*;
use bevy_carom::mechanisms::Tether;
use bevy_carom::prelude::*;
use carom_examples::*;
use course::{FERRY, Ferry, HOOK};
use rules::{Player, REACH};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Roll",
    keys: "Left and Right roll   Up jumps   Hold Space near the hook to swing",
    upright: Upright::Cropped(360.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, play.in_set(Play)),
    looks: |app| _ = app.add_systems(Update, (draw_rope, write_status)),
};

fn main() -> AppExit {
    GAME.run()
}

fn control(keys: Res<ButtonInput<KeyCode>>, mut player: Single<&mut Player>) {
    use KeyCode::*;
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    player.throttle = held([ArrowRight, KeyD]) - held([ArrowLeft, KeyA]);
    player.jumps |= keys.any_just_pressed([ArrowUp, KeyW]);
    player.holds_rope = keys.pressed(Space);
}

/// Heads for the next place on the course, and jumps when something holds it up.
fn play(
    ball: Single<(&mut Player, &BallPosition, &BallVelocity)>,
    ferry: Single<&Transform, With<Ferry>>,
) {
    let (mut player, &BallPosition(Vec2 { x, y }), velocity) = ball.into_inner();
    let (ferry, is_above) = (ferry.translation.x, y > 15.0);
    let goal = match () {
        () if is_above => -520.0,
        () if x > 395.0 || (x > 300.0 && ferry > FERRY[1].x - 20.0) => 510.0,
        () if x > 80.0 || ferry < FERRY[0].x + 20.0 => ferry,
        () => 68.0,
    };
    player.throttle = ((goal - x) / 30.0).clamp(-1.0, 1.0);
    player.jumps = x < 0.0 && !is_above && velocity.0.length() < 2.0;
    player.holds_rope = is_above && (-70.0..205.0).contains(&x);
}

/// The rope, or a faint one while it is within reach.
fn draw_rope(ball: Single<(&Transform, Has<Tether>), With<Player>>, mut gizmos: Gizmos) {
    let place = ball.0.translation.xy();
    if ball.1 || place.distance(HOOK) <= REACH {
        gizmos.line_2d(HOOK, place, if ball.1 { TEAL } else { dim(TEAL) });
    }
}

fn write_status(score: Res<Score>, mut hud: ResMut<Hud>) {
    hud.0 = format!("Score {}", score.0);
}
