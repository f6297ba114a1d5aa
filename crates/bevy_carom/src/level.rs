//! Loads a level type of your own from RON files, as an asset. Needs the `level` feature.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! #[derive(Asset, TypePath, serde::Deserialize)]
//! struct Level {
//!     walls: Vec<Wall>,
//!     ball: Ball,
//! }
//!
//! App::new().add_plugins((MinimalPlugins, AssetPlugin::default(), LevelPlugin::<Level>::new(&["level.ron"])));
//! ```

use core::marker::PhantomData;

use bevy_app::prelude::*;
use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, LoadContext};
use bevy_reflect::TypePath;
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;
use thiserror::Error;

use crate::text::{self, TextError};

/// Loads RON files as assets of your own type `L`, which may hold walls, balls, materials and guns. Add
/// it after Bevy's `AssetPlugin`.
///
/// A bad file fails to load, with an error that gives its path, line, column and cause.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// #[derive(Asset, TypePath, serde::Deserialize)]
/// struct Level {
///     walls: Vec<(Vec2, Wall)>,
/// }
///
/// App::new().add_plugins((MinimalPlugins, AssetPlugin::default(), LevelPlugin::<Level>::new(&["level.ron"])));
/// ```
#[derive(TypePath, Debug)]
pub struct LevelPlugin<L> {
    extensions: &'static [&'static str],
    level: PhantomData<fn() -> L>,
}

impl<L> LevelPlugin<L> {
    /// Loads the files whose names end in one of these extensions, given with no leading dot.
    pub const fn new(extensions: &'static [&'static str]) -> Self {
        Self { extensions, level: PhantomData }
    }
}

impl<L: Asset + DeserializeOwned> Plugin for LevelPlugin<L> {
    fn build(&self, app: &mut App) {
        app.init_asset::<L>().register_asset_loader(Loader(Self::new(self.extensions)));
    }
}

#[derive(TypePath)]
struct Loader<L>(LevelPlugin<L>);

#[derive(Debug, Error)]
enum LoadError {
    #[error("{0}: {1}")]
    Unreadable(String, TextError),
    #[error("{0}:{1}:{2}: {3}")]
    Malformed(String, usize, usize, Box<ron::Error>),
}

impl<L: Asset + DeserializeOwned> AssetLoader for Loader<L> {
    type Asset = L;
    type Settings = ();
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<L, LoadError> {
        let path = context.path().to_string();
        let text = text::read(reader, usize::MAX).await.map_err(|error| match error {
            TextError::NotText(line) => LoadError::Unreadable(format!("{path}:{line}"), error),
            _ => LoadError::Unreadable(path.clone(), error),
        })?;
        // RON ends a comment only at a line feed, even on the last line of a file.
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
        ron::Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME)
            .from_str(&text)
            .map_err(|error| {
                LoadError::Malformed(
                    path,
                    error.span.end.line,
                    error.span.end.col,
                    Box::new(error.code),
                )
            })
    }

    fn extensions(&self) -> &[&str] {
        self.0.extensions
    }
}
