//! What the example games share: flags, a window, a heads-up display, a palette and restarting.
//! Nothing here is needed to use Carom.

mod flags;
mod game;
mod level;
mod paint;
mod pointer;
mod round;
mod screenshot;
#[cfg(feature = "3d")]
pub mod stage;
mod view;
mod window;

pub use game::Game;
pub use level::{Maps, level_file, map_files};
pub use paint::*;
pub use pointer::Cursor;
pub use round::{Dice, Hud, NewGame, Phase, Play, Score, every};
pub use view::{Arrows, FIELD, Focus, Layout, Upright, key_axis};
