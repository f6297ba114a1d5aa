//! What `carom_lab` and `same_bits` print, from WebAssembly.

use wasm_bindgen::prelude::*;

/// The outcome of a scenario, as JSON.
#[wasm_bindgen]
pub fn scenario(file: &[u8]) -> Result<String, JsError> {
    Ok(serde_json::to_string(&carom_lab::run(file)?)?)
}

/// The hash of the busy game.
#[wasm_bindgen]
pub fn long_game() -> String {
    carom_lab::long_game::play(60, 0)
}
