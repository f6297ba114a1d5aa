//! Eight-ball against the computer: balls that spin on a cloth, and an aim line that is the true,
//! curved path of both balls. You are amber: pot your seven, then the violet.
//!
//! The mouse aims, and Left and Right trim. The wheel or Up and Down set the power. I, J, K and L
//! place the tip on the cue ball, and U and O raise and lower the cue. A click or Space strikes, or
//! puts the cue ball down after a foul.

mod computer;
pub(crate) mod rules;
pub(crate) mod table;

use core::f32::consts::TAU;

use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;
use computer::Thoughts;
use rules::{MOST_OFFSET, Stage, Stroke, Turn, is_free};
use table::{RADIUS, Suit};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Pool",
    keys: "Mouse aims   Left/Right trim   Wheel power   IJKL tip   U/O raise the cue   Click strikes",
    upright: Upright::Turned(1280.0),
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
    looks: |app| {
        _ = app.add_systems(Update, (draw_aim, draw_tip, draw_stripes, write_status).after(Play))
    },
};

fn main() -> AppExit {
    GAME.run()
}

fn turn_of(player: Suit) -> impl Fn(Res<Turn>) -> bool {
    move |turn| turn.player == player && matches!(turn.stage, Stage::Aiming | Stage::InHand)
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    (wheel, touches): (Res<AccumulatedMouseScroll>, Res<Touches>),
    cursor: Res<Cursor>,
    time: Res<Time>,
    balls: Query<(&Suit, &BallPosition)>,
    walls: WallQuery,
    mut turn: ResMut<Turn>,
) {
    // A finger cannot point without pressing, so it only aims.
    let clicks = keys.just_pressed(KeyCode::Space)
        || (mouse.just_pressed(MouseButton::Left) && !touches.any_just_pressed());
    let Some((_, cue)) = balls.iter().find(|ball| *ball.0 == Suit::Cue) else {
        turn.spot = cursor.0;
        if clicks && is_free(turn.spot, &walls) {
            turn.stage = Stage::Placing;
        }
        return;
    };
    let stroke = &mut turn.stroke;
    if cursor.is_changed() {
        stroke.aim = Dir2::new(cursor.0 - cue.0).unwrap_or(stroke.aim);
    }
    let held = key_axis(&keys) * time.delta_secs();
    stroke.aim = (Rot2::radians(-0.05 * held.x) * stroke.aim).fast_renormalize();
    stroke.power =
        (stroke.power + 0.6 * held.y + 0.05 * wheel.delta.y.clamp(-1.0, 1.0)).clamp(0.1, 1.0);
    let axis = |more: KeyCode, less: KeyCode| {
        (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))) * time.delta_secs()
    };
    let nudge = vec2(axis(KeyCode::KeyL, KeyCode::KeyJ), axis(KeyCode::KeyI, KeyCode::KeyK));
    stroke.tip = (stroke.tip + nudge).clamp_length_max(MOST_OFFSET);
    stroke.elevation = (stroke.elevation + axis(KeyCode::KeyU, KeyCode::KeyO)).clamp(0.0, 1.3);
    if clicks {
        turn.stage = Stage::Striking;
    }
}

/// The cue ball as the player sees it, with the tip on it. Or the cue ball in hand.
fn draw_tip(turn: Res<Turn>, mut gizmos: Gizmos) {
    let (centre, size) = (vec2(595.0, 0.0), 34.0);
    gizmos.circle_2d(centre, size, CHALK);
    gizmos.circle_2d(centre, size * MOST_OFFSET, SLATE);
    for radius in [1.0, 2.5, 4.0] {
        gizmos.circle_2d(centre + size * turn.stroke.tip, radius, turn.player.color());
    }
    let rest = centre + vec2(size, -2.5 * size);
    gizmos.line_2d(
        rest,
        rest + 2.0 * size * Vec2::from_angle(-turn.stroke.elevation).rotate(Vec2::NEG_X),
        SLATE,
    );
    if turn.stage == Stage::InHand {
        gizmos.circle_2d(turn.spot, RADIUS, CHALK);
    }
}

/// A stripe round each ball and a spot at each of its poles, as far as they face up.
fn draw_stripes(balls: Query<(&Transform, &BallSpin)>, mut gizmos: Gizmos) {
    for (place, spin) in &balls {
        let on_ball = |point: Vec3| place.translation.xy() + (RADIUS - 1.0) * point.xy();
        let ring = |step: u8| {
            spin.orientation * Vec2::from_angle(f32::from(step) * TAU / 24.0).extend(0.0).xzy()
        };
        for (from, to) in (0..24)
            .map(|step| (ring(step), ring(step + 1)))
            .filter(|part| part.0.z + part.1.z > 0.0)
        {
            gizmos.line_2d(on_ball(from), on_ball(to), NIGHT);
        }
        let pole = spin.orientation * Vec3::Y;
        gizmos.circle_2d(on_ball(0.9 * pole * pole.z.signum()), 2.0 * pole.z.abs(), NIGHT);
    }
}

/// The cue, and the paths of the cue ball and of the first ball that it strikes.
fn draw_aim(
    turn: Res<Turn>,
    balls: Query<(Entity, &Suit, &BallPosition, &BallSpin)>,
    preview: PathPreview,
    mut gizmos: Gizmos,
) -> Result {
    let cue = balls.iter().find(|ball| *ball.1 == Suit::Cue);
    let (Stage::Aiming, Some((cue, _, from, &still))) = (turn.stage, cue) else { return Ok(()) };
    let Stroke { aim, power, tip, .. } = turn.stroke;
    let tip = from.0 - aim * (RADIUS + 4.0 + 40.0 * power) - aim.perp() * RADIUS * tip.x;
    for spread in [-2.5, -1.0, 1.0, 2.5] {
        let butt = tip - 220.0 * aim + spread * aim.perp();
        gizmos.line_2d(tip + 0.3 * spread * aim.perp(), butt, turn.player.color());
    }

    let ahead = preview.predict(turn.stroke.preview(cue, still), 1.5)?;
    for path in ahead.paths.iter().take(2) {
        let pot = ahead.captures.iter().find(|pot| pot.ball == path.ball);
        let color = balls.get(path.ball)?.1.color().with_alpha(0.6);
        gizmos.linestrip_2d(path.points.iter().copied(), color);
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
        "{:?} to play   Power {:3.0}%   Amber (you) {}   Coral {}   {}",
        turn.player,
        100.0 * turn.stroke.power,
        left(Suit::Amber),
        left(Suit::Coral),
        turn.foul.map_or("Violet goes last".into(), |foul| format!("Foul: {foul}")),
    );
}
