//! Reads a file as text.

use bevy_asset::AsyncReadExt;
use bevy_asset::io::Reader;
use thiserror::Error;

#[derive(Debug, Error)]
pub(crate) enum TextError {
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    #[error("it is past the limit of 64 MiB")]
    TooLong,
    /// Holds the line number of the first invalid byte.
    #[error("the text is not UTF-8; save it again in that encoding")]
    NotText(usize),
}

/// Reads UTF-8, or the encoding that a byte-order mark names. Fails as soon as it has read more than `most` bytes.
pub(crate) async fn read(reader: &mut dyn Reader, most: usize) -> Result<String, TextError> {
    let mut bytes = Vec::new();
    if reader.take((most as u64).saturating_add(1)).read_to_end(&mut bytes).await? > most {
        return Err(TextError::TooLong);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let sound = text.chars().take_while(|&it| it != char::REPLACEMENT_CHARACTER);
            Err(TextError::NotText(1 + sound.filter(|&it| it == '\n').count()))
        }
    }
}
