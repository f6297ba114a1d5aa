//! Reads the files that a map refers to, within a size limit.

use core::hash::BuildHasher;
use std::path::Path;

use bevy_asset::io::{Reader, VecReader};
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_platform::hash::FixedHasher;
use bevy_reflect::TypePath;

use crate::text::{self, TextError};

/// The most bytes in a map file. The same limit applies to the total of the files that it refers to.
pub(super) const MOST_BYTES: usize = 1 << 26;

/// The text of a tileset, template or level file, or the reason that it could not be read.
#[derive(Asset, TypePath)]
pub(super) struct NamedFile(Result<String, String>);

impl NamedFile {
    async fn read(reader: &mut dyn Reader) -> Self {
        Self(text::read(reader, MOST_BYTES).await.map_err(|error| error.to_string()))
    }

    pub fn hash(&self) -> u64 {
        FixedHasher.hash_one(&self.0)
    }
}

#[derive(TypePath)]
pub(super) struct FileLoader;

impl AssetLoader for FileLoader {
    type Asset = NamedFile;
    type Settings = ();
    type Error = TextError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<NamedFile, TextError> {
        Ok(NamedFile::read(reader).await)
    }
}

/// Each file that a map has asked for, with its hash if the file was found.
pub(super) type Seen = Vec<(AssetPath<'static>, Option<u64>)>;

pub(super) struct Files<'a, 'b> {
    context: &'a mut LoadContext<'b>,
    is_processed: bool,
    bytes: usize,
    pub seen: Seen,
}

impl<'a, 'b> Files<'a, 'b> {
    pub fn new(context: &'a mut LoadContext<'b>, is_processed: bool) -> Self {
        Self { context, is_processed, bytes: 0, seen: Vec::new() }
    }

    pub fn map(&self) -> &AssetPath<'static> {
        self.context.path()
    }

    /// Reads a file as a dependency of the map, so that an edit to the file reloads the map.
    pub async fn read(&mut self, path: &AssetPath<'static>) -> Result<String, String> {
        // A processed file is tied to the loader of its extension, so we can only ask for its bytes.
        let file = if self.is_processed {
            match self.context.read_asset_bytes(path).await {
                Ok(bytes) => Ok(NamedFile::read(&mut VecReader::new(bytes)).await),
                Err(error) => Err(error.to_string()),
            }
        } else {
            let loaded = self.context.load_builder().load_value::<NamedFile>(path).await;
            loaded.map(|it| it.take()).map_err(|error| error.to_string())
        };
        self.seen.push((path.clone(), file.as_ref().ok().map(NamedFile::hash)));
        let text = file.and_then(|it| it.0).map_err(|cause| format!("{path}: {cause}"))?;
        self.bytes += text.len();
        if self.bytes > MOST_BYTES {
            Err("the files that it refers to are together past the limit of 64 MiB".into())
        } else {
            Ok(text)
        }
    }
}

/// The path of the file that `owner` refers to as `name`.
pub(super) fn named_by(
    owner: &AssetPath<'static>,
    name: &str,
) -> Result<AssetPath<'static>, String> {
    let name = name.replace('\\', "/");
    let path = owner.resolve_embed(&AssetPath::from_path(Path::new(&name)));
    if path.is_unapproved() || name.starts_with('/') {
        return Err(format!("it refers to {name}, which is outside the asset folder"));
    }
    Ok(path)
}
