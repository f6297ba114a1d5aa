//! Puts the parts of a game together, with a window or without.

use std::ffi::OsString;

use bevy::prelude::*;
use bevy_carom::prelude::*;

use crate::flags::{Flags, USAGE};
use crate::{Dice, Upright, round, screenshot, window};

/// A game, in four plugins.
#[derive(Clone, Copy)]
pub struct Game {
    /// Its name.
    pub title: &'static str,
    /// Its keys, as shown under the field.
    pub keys: &'static str,
    /// How it fills an upright phone.
    pub upright: Upright,
    /// Everything that happens. It needs no window.
    pub rules: fn(&mut App),
    /// Reads the keys and the mouse.
    pub controls: fn(&mut App),
    /// Plays in place of the controls.
    pub demo: fn(&mut App),
    /// Text and effects, which change nothing.
    pub looks: fn(&mut App),
}

impl Game {
    /// Opens a window, and runs as the command line says.
    pub fn run(self) -> AppExit {
        self.run_with(std::env::args_os().skip(1), |_| {})
    }

    /// The same, with flags from elsewhere, and one more plugin.
    pub fn run_with(
        self,
        words: impl Iterator<Item = OsString>,
        extra: impl FnOnce(&mut App),
    ) -> AppExit {
        let flags = match Flags::parse(words) {
            Ok(flags) => flags,
            Err(mistake) => {
                eprintln!("error: {mistake}\n\n{USAGE}");
                return AppExit::from_code(2);
            }
        };
        if flags.help {
            println!("{}\n\n{USAGE}", self.title);
            return AppExit::Success;
        }
        let mut app = App::new();
        window::open(&mut app, self, &flags);
        app.add_plugins((CaromPlugins::default(), round::plugin));
        (self.rules)(&mut app);
        (self.looks)(&mut app);
        extra(&mut app);
        if flags.demo {
            self.play_itself(&mut app);
        } else {
            (self.controls)(&mut app);
        }
        match flags.screenshot {
            Some(file) => screenshot::take(&mut app, file, flags.steps.unwrap_or(0), flags.frames),
            None => _ = app.insert_resource(Dice(fastrand::Rng::new())),
        }
        app.run()
    }

    /// The rules alone, with no window, reading level files from the folder `assets`.
    pub fn headless(self, assets: &str) -> App {
        let mut app = App::new();
        let assets = AssetPlugin { file_path: assets.into(), ..default() };
        app.add_plugins((MinimalPlugins, assets, CaromPlugins::default(), round::plugin));
        (self.rules)(&mut app);
        app
    }

    /// Adds the demo player, who starts again after a game is over.
    pub fn play_itself(self, app: &mut App) {
        (self.demo)(app);
        app.add_systems(FixedFirst, round::restart_when_over);
    }
}
