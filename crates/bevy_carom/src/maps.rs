//! Levels from drawing programs and map editors, as walls.

mod files;
#[cfg(feature = "ldtk")]
mod ldtk;
mod map;
mod properties;
mod spawn;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "tiled")]
mod tiled;
#[cfg(any(feature = "svg", feature = "tiled"))]
mod xml;

pub use map::{MapObject, WallMap};
pub use spawn::WallMapRoot;
#[cfg(feature = "ggrs")]
pub(crate) use spawn::spawn_due_maps;

use bevy_app::prelude::*;
use bevy_asset::io::Reader;
use bevy_asset::{AssetApp, AssetLoader, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use thiserror::Error;

/// Loads SVG, Tiled and LDtk files as [`WallMap`]s, each with its feature, and spawns them for
/// [`WallMapRoot`]. Add it after Bevy's `AssetPlugin`.
///
/// It claims no extension, so it runs beside the crates that draw the same files. A bad file fails to
/// load, with an error that gives its path and the cause.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WallMapPlugin;

impl Plugin for WallMapPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<WallMap>()
            .register_asset_loader(Loader)
            .register_type::<MapObject>()
            .add_systems(PreUpdate, spawn::spawn_maps.ambiguous_with_all());
    }
}

#[derive(TypePath)]
struct Loader;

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
        let path = context.path().to_string();
        read(reader, context)
            .await
            .and_then(WallMap::checked)
            .map_err(|cause| LoadError(path, cause))
    }
}

async fn read(reader: &mut dyn Reader, context: &mut LoadContext<'_>) -> Result<WallMap, String> {
    let extension =
        context.path().path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = files::read_text(reader).await?;
    match extension.as_str() {
        #[cfg(feature = "svg")]
        "svg" => svg::read(&text),
        #[cfg(feature = "tiled")]
        "tmx" => tiled::read(text, context).await,
        #[cfg(feature = "ldtk")]
        "ldtk" => ldtk::read(&text, context).await,
        "tmj" | "json" if text.contains("tilewidth") => Err("Tiled's JSON form is not read: save the map as TMX".into()),
        _ => Err("it must be `.svg`, `.tmx` or `.ldtk`, with Carom's `svg`, `tiled` or `ldtk` feature on".into()),
    }
}
