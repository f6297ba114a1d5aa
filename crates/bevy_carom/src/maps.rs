//! Loads walls from SVG, Tiled and LDtk files. Needs the `svg`, `tiled` or `ldtk` feature.
//!
//! Add [`WallMapPlugin`], and spawn a [`WallMapRoot`]. Each thing in the file becomes a child with a [`MapObject`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! fn setup(assets: Res<AssetServer>, mut commands: Commands) {
//!     commands.spawn(WallMapRoot::new(assets.load("cave.tmx")));
//! }
//! ```

#![cfg_attr(
    not(all(feature = "ldtk", feature = "svg", feature = "tiled")),
    allow(dead_code, unused_variables, reason = "each format uses only a part of what they share")
)]

mod files;
mod grid;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
mod layer;
#[cfg(feature = "ldtk")]
mod ldtk;
mod map;
mod portals;
mod properties;
mod retry;
mod spawn;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "tiled")]
mod tiled;
mod tiles;
#[cfg(any(feature = "svg", feature = "tiled"))]
mod xml;

pub use map::{MapObject, WallMap};
pub use spawn::WallMapRoot;
#[cfg(feature = "ggrs")]
pub(crate) use spawn::spawn_due_maps;

use bevy_app::prelude::*;
use bevy_asset::io::Reader;
use bevy_asset::{AssetApp, AssetLoader, AssetServer, AssetServerMode, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use thiserror::Error;

use self::files::{FileLoader, Files, MOST_BYTES, NamedFile};
use self::retry::Failures;
use crate::scenes::SaveInScenes;
use crate::text;

/// The extensions of map files, and of the files that maps refer to.
const EXTENSIONS: [&str; 10] =
    ["svg", "tmx", "tsx", "tx", "tmj", "tsj", "tj", "json", "ldtk", "ldtkl"];

/// Loads SVG, Tiled and LDtk files as [`WallMap`]s, and spawns the objects of each [`WallMapRoot`]. Each format needs
/// its Cargo feature. Add this plugin after Bevy's `AssetPlugin`.
///
/// It does not take a file extension away from another loader, so you can use it with the crates that draw the same
/// files. A bad file fails to load, with an error that gives its path and the cause.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WallMapPlugin;

impl Plugin for WallMapPlugin {
    fn build(&self, app: &mut App) {
        let (failures, is_processed) = (Failures::default(), is_processed(app));
        app.init_asset::<WallMap>()
            .init_asset::<NamedFile>()
            .register_asset_loader(FileLoader)
            .register_asset_loader(Loader {
                failures: failures.clone(),
                is_processed,
                extensions: Vec::new(),
            })
            .insert_resource(failures)
            .save_in_scenes::<MapObject>()
            .add_systems(PreUpdate, (retry::retry_maps, spawn::spawn_maps).ambiguous_with_all());
    }

    /// Claims the extensions that are still free, since Bevy's asset processor skips a file that no loader claims.
    fn finish(&self, app: &mut App) {
        if is_processed(app) {
            let server = app.world().resource::<AssetServer>();
            let is_free = |it: &&str| {
                matches!(
                    bevy_tasks::futures::now_or_never(server.get_asset_loader_with_extension(it)),
                    Some(Err(_))
                )
            };
            let extensions = EXTENSIONS.into_iter().filter(is_free).collect();
            server.register_loader(Loader {
                failures: app.world().resource::<Failures>().clone(),
                is_processed: true,
                extensions,
            });
        }
    }
}

fn is_processed(app: &App) -> bool {
    app.world().resource::<AssetServer>().mode() == AssetServerMode::Processed
}

#[derive(TypePath)]
struct Loader {
    failures: Failures,
    is_processed: bool,
    extensions: Vec<&'static str>,
}

#[derive(Debug, Error)]
#[error("{0}: {1}")]
struct LoadError(String, String);

impl AssetLoader for Loader {
    type Asset = WallMap;
    type Settings = ();
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<WallMap, LoadError> {
        let path = context.path().clone();
        let mut files = Files::new(context, self.is_processed);
        let map = read(reader, &mut files).await.and_then(WallMap::checked);
        self.failures.note(path.clone(), map.is_err().then_some(files.seen));
        let mut map = map.map_err(|cause| LoadError(path.to_string(), cause))?;
        map.warnings.drain(..).for_each(|warning| log::warn!("{path}: {warning}"));
        Ok(map)
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}

async fn read(reader: &mut dyn Reader, files: &mut Files<'_, '_>) -> Result<WallMap, String> {
    let extension =
        files.map().path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = text::read(reader, MOST_BYTES).await.map_err(|error| error.to_string())?;
    match extension.as_str() {
        #[cfg(feature = "svg")]
        "svg" => svg::read(&text),
        #[cfg(feature = "tiled")]
        "tmx" | "tmj" | "json" => tiled::read(&text, files).await,
        #[cfg(feature = "ldtk")]
        "ldtk" => ldtk::read(&text, files).await,
        _ => Err("it must be `.svg`, `.tmx`, `.tmj`, `.json` or `.ldtk`, with Carom's `svg`, `tiled` or `ldtk` feature on".into()),
    }
}
