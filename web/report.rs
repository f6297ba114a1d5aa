//! Tells the page how the game stands, in each frame. The page passes the words on to screen readers. When `web/play`
//! is the player, it also gets the numbers that it steers by.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::{Hud, Phase, Score};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::lasers::rules::Mirror;
use crate::line_and_box::Handles;

/// Enough for any game but `swarm`.
const MOST_BALLS: usize = 32;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = showWords)]
    fn show_words(status: &str, message: &str);
    #[wasm_bindgen(js_name = reportGame)]
    fn report_game(json: &str);
}

pub fn plugin(app: &mut App, is_scripted: bool) {
    app.add_systems(Last, (tell_page, report.run_if(move || is_scripted)));
}

/// The phase's name, and what the player is told of it.
fn words_of(phase: &Phase) -> (&str, &str) {
    match phase {
        Phase::Loading => ("loading", ""),
        Phase::BadLevel(error) => ("failed", error),
        Phase::Playing => ("playing", ""),
        Phase::Over(message) => ("over", message),
    }
}

fn tell_page(hud: Res<Hud>, phase: Res<Phase>) {
    show_words(&hud.0, words_of(&phase).1);
}

fn report(
    (hud, score, phase): (Res<Hud>, Res<Score>, Res<Phase>),
    camera: Single<(&Camera, &GlobalTransform), With<Camera2d>>,
    camera_3d: Query<&Transform, With<Camera3d>>,
    balls: Query<(&BallPosition, &BallVelocity)>,
    drives: Query<(&Transform, &WallDrive, Option<&Mirror>)>,
    handles: Option<Res<Handles>>,
) {
    let on_canvas = |point: Vec3| camera.0.world_to_viewport(camera.1, point).ok();
    let (phase, message) = words_of(&phase);
    let balls = balls
        .iter()
        .take(MOST_BALLS)
        .map(|(at, velocity)| json!({"at": at.0, "velocity": velocity.0}));
    let drives = drives.iter().map(|(pose, drive, mirror)| {
        json!({"at": pose.translation.xy(), "angle": drive.angle, "answer": mirror.map(|it| it.answer)})
    });
    let report = json!({
        "phase": phase,
        "message": message,
        "status": hud.0,
        "score": score.0,
        "axes": ([Vec3::ZERO, Vec3::X, Vec3::Y].map(|axis| on_canvas(100.0 * axis))),
        "facing": camera_3d.single().ok().map(|pose| *pose.forward()),
        "balls": Vec::from_iter(balls),
        "drives": Vec::from_iter(drives),
        "handles": handles.map(|it| it.0),
    });
    report_game(&report.to_string());
}
