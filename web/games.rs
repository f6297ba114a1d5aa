//! The games as a WebAssembly module. It is built twice, so that only the 3D games bring the 3D renderer.
#![allow(dead_code, reason = "no example's `main` is called")]

#[path = "../examples/arena/main.rs"]
mod arena;
#[path = "../examples/bounce_lines.rs"]
mod bounce_lines;
#[path = "../examples/breakout/main.rs"]
mod breakout;
#[cfg(feature = "3d")]
#[path = "../examples/dogfight/main.rs"]
mod dogfight;
#[path = "../examples/fruit.rs"]
mod fruit;
#[path = "../examples/golf/main.rs"]
mod golf;
#[cfg(feature = "3d")]
#[path = "../examples/golf_3d/main.rs"]
mod golf_3d;
#[path = "../examples/lasers/main.rs"]
mod lasers;
#[path = "../examples/line_and_box.rs"]
mod line_and_box;
#[path = "../examples/pinball/main.rs"]
mod pinball;
#[path = "../examples/pool/main.rs"]
mod pool;
#[path = "../examples/roll/main.rs"]
mod roll;
#[path = "../examples/swarm.rs"]
mod swarm;
#[path = "../examples/tanks/main.rs"]
mod tanks;
#[path = "../examples/tower_defence/main.rs"]
mod tower_defence;
#[path = "../examples/triangle.rs"]
mod triangle;

mod report;

use wasm_bindgen::prelude::*;

/// Starts a game on the canvas `#game`. With `is_scripted`, it calls `reportGame` in each frame.
#[wasm_bindgen]
pub fn play(name: &str, is_demo: bool, is_scripted: bool) -> Result<(), JsError> {
    let game = match name {
        "arena" => arena::GAME,
        "bounce_lines" => bounce_lines::GAME,
        "breakout" => breakout::GAME,
        #[cfg(feature = "3d")]
        "dogfight" => dogfight::GAME,
        "fruit" => fruit::GAME,
        "golf" => golf::GAME,
        #[cfg(feature = "3d")]
        "golf_3d" => golf_3d::GAME,
        "lasers" => lasers::GAME,
        "line_and_box" => line_and_box::GAME,
        "pinball" => pinball::GAME,
        "pool" => pool::GAME,
        "roll" => roll::GAME,
        "swarm" => swarm::GAME,
        "tanks" => tanks::GAME,
        "tower_defence" => tower_defence::GAME,
        "triangle" => triangle::GAME,
        _ => return Err(JsError::new(&format!("there is no game called {name}"))),
    };
    let flags = is_demo.then(|| "--demo".into()).into_iter();
    game.run_with(flags, |app| report::plugin(app, is_scripted));
    Ok(())
}
