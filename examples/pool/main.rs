//! Pool against the computer: solid balls with drag, pockets that are sensors, and an aim line that
//! is the true path of both balls. You are amber: pot your seven, then the violet.
//!
//! The mouse aims, and Left and Right trim. The wheel or Up and Down set the power. A click or Space
//! strikes.

mod computer;
pub(crate) mod rules;
pub(crate) mod table;

use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;
use computer::Thoughts;
use rules::{Stage, Turn};
use table::{RADIUS, Suit};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Pool",
    keys: "Mouse aims   Left/Right trim   Wheel or Up/Down power   Click strikes",
    rules: |app| {
        let forget = |mut commands: Commands| commands.insert_resource(Thoughts::default());
        let coral = computer::play.run_if(turn_of(Suit::Coral));
        app.add_plugins(rules::plugin)
            .add_systems(NewGame, forget)
            .add_systems(FixedPreUpdate, coral.in_set(Play));
    },
    controls: |app| _ = app.add_systems(Update, control.run_if(turn_of(Suit::Amber)).in_set(Play)),
    demo: |app| {
        app.add_systems(FixedPreUpdate, computer::play.run_if(turn_of(Suit::Amber)).in_set(Play));
    },
    looks: |app| _ = app.add_systems(Update, (draw_aim, write_status).after(Play)),
};

fn main() -> AppExit {
    GAME.run()
}

fn turn_of(player: Suit) -> impl Fn(Res<Turn>) -> bool {
    move |turn| turn.player == player && turn.stage == Stage::Aiming
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    wheel: Res<AccumulatedMouseScroll>,
    cursor: Res<Cursor>,
    time: Res<Time>,
    balls: Query<(&Suit, &BallPosition)>,
    mut turn: ResMut<Turn>,
) {
    let Some((_, cue)) = balls.iter().find(|ball| *ball.0 == Suit::Cue) else { return };
    if cursor.is_changed() {
        turn.aim = (cursor.0 - cue.0).normalize_or(turn.aim);
    }
    let held = key_axis(&keys) * time.delta_secs();
    turn.aim = Rot2::radians(-0.05 * held.x) * turn.aim;
    turn.power =
        (turn.power + 0.6 * held.y + 0.05 * wheel.delta.y.clamp(-1.0, 1.0)).clamp(0.1, 1.0);
    if keys.just_pressed(KeyCode::Space) || mouse.just_pressed(MouseButton::Left) {
        turn.stage = Stage::Striking;
    }
}

/// The cue, and the paths of the cue ball and of the first ball that it strikes.
fn draw_aim(
    turn: Res<Turn>,
    balls: Query<(Entity, &Suit, &BallPosition)>,
    preview: PathPreview,
    mut gizmos: Gizmos,
) -> Result {
    let cue = balls.iter().find(|ball| *ball.1 == Suit::Cue);
    let (Stage::Aiming, Some((cue, _, from))) = (turn.stage, cue) else { return Ok(()) };
    let tip = from.0 - turn.aim * (RADIUS + 4.0 + 40.0 * turn.power);
    for spread in [-2.5, -1.0, 1.0, 2.5] {
        let butt = tip - 220.0 * turn.aim + spread * turn.aim.perp();
        gizmos.line_2d(tip + 0.3 * spread * turn.aim.perp(), butt, turn.player.color());
    }

    let shot = Preview::of(cue).with_velocity(turn.velocity()).with_other_balls();
    let ahead = preview.predict(shot, 1.2)?;
    for path in ahead.paths.iter().take(2) {
        let pot = ahead.entries.iter().find(|entry| entry.ball == path.ball);
        let points = path.until(pot.map_or(f64::INFINITY, |pot| pot.time));
        let color = balls.get(path.ball)?.1.color().with_alpha(0.6);
        gizmos.linestrip_2d(points.iter().copied(), color);
        if let Some(pot) = pot {
            gizmos.circle_2d(pot.position, RADIUS, color);
        }
    }
    if let Some(kiss) = ahead.impacts.iter().find(|impact| impact.other_velocities.is_some()) {
        let towards_cue = if kiss.ball == cue { kiss.normal } else { -kiss.normal };
        gizmos.circle_2d(kiss.point + RADIUS * towards_cue, RADIUS, CHALK.with_alpha(0.6));
    }
    Ok(())
}

fn write_status(turn: Res<Turn>, suits: Query<&Suit>, mut hud: ResMut<Hud>) {
    let left = |suit: Suit| suits.iter().filter(|&&other| other == suit).count();
    hud.0 = format!(
        "{:?} to play   Power {:3.0}%   Amber (you) {} left   Coral {} left   Violet goes last",
        turn.player,
        100.0 * turn.power,
        left(Suit::Amber),
        left(Suit::Coral),
    );
}
