//! Text from the asset source, within limits.

use bevy_asset::AsyncReadExt;
use bevy_asset::io::Reader;

/// The most bytes in a file, and in all that one map refers to.
pub(super) const MOST_BYTES: usize = 1 << 26;

pub(super) async fn read_text(reader: &mut dyn Reader) -> Result<String, String> {
    let mut bytes = Vec::new();
    reader
        .take(MOST_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .await
        .map_err(|error| error.to_string())?;
    text_of(bytes, MOST_BYTES)
}

fn text_of(bytes: Vec<u8>, most: usize) -> Result<String, String> {
    if bytes.len() > most {
        return Err("it is past the limit of 64 MiB".into());
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| "the text is not UTF-8; save it again in that encoding")?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Reads a file that a map refers to, and takes its size off what is `left`. An edit to it then
/// loads the map again.
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub(super) async fn read_other(
    context: &mut bevy_asset::LoadContext<'_>,
    path: &std::path::Path,
    left: &mut usize,
) -> Result<String, String> {
    let source = context.path().source().clone_owned();
    let asset = bevy_asset::AssetPath::from_path_buf(path.to_owned()).with_source(source);
    if asset.is_unapproved() || path.has_root() {
        return Err(format!("it refers to {}, which is outside the asset folder", path.display()));
    }
    let bytes = context.read_asset_bytes(asset).await.map_err(|error| error.to_string());
    let text = bytes
        .and_then(|bytes| text_of(bytes, *left))
        .map_err(|cause| format!("{}: {cause}", path.display()))?;
    *left -= text.len();
    Ok(text)
}

/// A path with no `.` in it, and no `..` but at its start.
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub(super) fn tidy(path: &std::path::Path) -> std::path::PathBuf {
    let mut tidy = std::path::PathBuf::new();
    for part in path.to_string_lossy().split(['/', '\\']).filter(|part| !["", "."].contains(part)) {
        if part != ".." || tidy.ends_with("..") || !tidy.pop() {
            tidy.push(part);
        }
    }
    if path.has_root() { std::path::Path::new("/").join(tidy) } else { tidy }
}
