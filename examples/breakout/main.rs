//! Breakout: a paddle that steers the ball, bricks that take several hits, multiball, and levels
//! typed as text in `assets/breakout.level.ron`. The demo player asks `PathPreview` where to stand.
//!
//! The mouse or the arrows move the paddle. Space or a click serves.

mod levels;
pub(crate) mod rules;

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;
use rules::{InPlay, PADDLE_Y, Paddle, Prize, Progress};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Breakout",
    keys: "Mouse or arrows move   Space or click serves",
    upright: Upright::Turned(920.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, play.run_if(every(0.1)).in_set(Play)),
    looks: |app| _ = app.add_systems(Update, write_status),
};

fn main() -> AppExit {
    GAME.run()
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    arrows: Arrows,
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    time: Res<Time>,
    mut paddle: Single<&mut Paddle>,
) {
    if cursor.is_changed() {
        paddle.goal = cursor.0.x;
    }
    paddle.goal += 750.0 * arrows.direction().x * time.delta_secs();
    paddle.serves |= keys.just_pressed(KeyCode::Space) || mouse.just_pressed(MouseButton::Left);
}

/// Goes to whatever comes down first, and meets it off centre to steer it towards a brick.
fn play(
    falling: Query<(Entity, &BallVelocity), Or<(With<InPlay>, With<Prize>)>>,
    bricks: Query<&Transform, With<Breakable>>,
    preview: PathPreview,
    time: Res<Time>,
    mut paddle: Single<&mut Paddle>,
) {
    let landing = |ball: Entity| {
        let path = preview.predict(Preview::of(ball), 0.6).ok()?.paths.into_iter().next()?;
        let index = path.points.iter().position(|point| point.y < PADDLE_Y + 24.0)?;
        Some((path.times[index], path.points[index].x))
    };
    let landings =
        falling.iter().filter(|ball| ball.1.0.y < 0.0).filter_map(|ball| landing(ball.0));
    if let Some((_, x)) = landings.min_by(|a, b| a.0.total_cmp(&b.0)) {
        let brick = bricks.iter().last().map_or(Vec2::ZERO, |place| place.translation.xy());
        let lean = (brick - vec2(x, PADDLE_Y)).angle_to(Vec2::Y);
        let whim = 0.25 * ops::sin(time.elapsed_secs());
        paddle.goal = x - 54.0 * (lean + whim).clamp(-0.8, 0.8);
    }
    paddle.serves = true;
}

fn write_status(progress: Res<Progress>, score: Res<Score>, mut hud: ResMut<Hud>) {
    hud.0 = format!("Level {}   Lives {}   Score {}", progress.level, progress.lives, score.0);
}
