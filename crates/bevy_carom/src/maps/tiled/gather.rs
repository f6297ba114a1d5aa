//! Reads all the files of a map ahead of the tiled crate, which can wait for none, and refuses what
//! would make that crate panic or run out of memory.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use bevy_asset::LoadContext;
use quick_xml::events::{BytesStart, Event};

use crate::maps::files::{MOST_BYTES, read_other, tidy};
use crate::maps::xml;

const MOST_FILES: usize = 512;
/// The most cells in all of a map's layers, and the furthest that one may be from the origin.
const MOST_CELLS: u64 = 1 << 24;

pub(super) async fn files(
    text: String,
    context: &mut LoadContext<'_>,
) -> Result<BTreeMap<PathBuf, String>, String> {
    let (mut waiting, mut all) = (vec![(tidy(context.path().path()), Some(text))], BTreeMap::new());
    let (mut left, mut scan) = (MOST_BYTES, Scan::default());
    while let Some((path, text)) = waiting.pop() {
        if all.contains_key(&path) {
            continue;
        } else if all.len() >= MOST_FILES {
            return Err(format!("it refers to more than {MOST_FILES} files"));
        } else if path.extension().is_some_and(|it| it == "json" || it == "tsj" || it == "tj") {
            return Err(format!(
                "{}: Tiled's JSON form is not read: save it as TSX or TX",
                path.display()
            ));
        }
        let prefix = if text.is_some() { String::new() } else { format!("{}: ", path.display()) };
        let text = match text {
            Some(text) => text,
            None => read_other(context, &path, &mut left).await?,
        };
        xml::scan(&text, |event| scan.visit(event)).map_err(|cause| prefix + &cause)?;
        waiting
            .extend(scan.references.drain(..).map(|file| (tidy(&path.with_file_name(file)), None)));
        all.insert(path, text);
    }
    Ok(all)
}

#[derive(Default)]
struct Scan {
    references: Vec<String>,
    is_infinite: bool,
    /// The cells of the layer or the chunk in hand, and of all so far.
    cells: u64,
    total: u64,
    /// The encoding and the compression of the data in hand, and whether its cells are still to come.
    format: [String; 2],
    awaits_cells: bool,
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.unescape_value().ok()?.into_owned())
}

impl Scan {
    fn visit(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Start(element) => self.open(element),
            Event::Empty(element) => self.open(element).and_then(|()| self.count(b"")),
            Event::Text(text) if !text.iter().all(u8::is_ascii_whitespace) => self.count(text),
            Event::CData(text) => self.count(text),
            Event::End(_) => self.count(b""),
            _ => Ok(()),
        }
    }

    fn open(&mut self, element: &BytesStart) -> Result<(), String> {
        let number = |name: &str| {
            attribute(element, name)
                .and_then(|it| it.parse::<i64>().ok())
                .unwrap_or(0)
                .unsigned_abs()
        };
        match element.name().as_ref() {
            b"map" => self.is_infinite = number("infinite") == 1,
            b"tileset" => {
                self.references.extend(attribute(element, "source"));
                if number("tilecount") > MOST_CELLS >> 4 {
                    return Err("a tileset has more than a million tiles".into());
                }
            }
            b"object" => self.references.extend(attribute(element, "template")),
            name @ (b"layer" | b"chunk") if self.is_infinite == (name == b"chunk") => {
                self.cells = number("width").saturating_mul(number("height"));
                // However small a chunk is, it is kept as 16 by 16.
                self.total = self.total.saturating_add(self.cells.max(256));
                self.awaits_cells = self.is_infinite;
                if ["x", "y", "width", "height"].map(number).into_iter().fold(self.total, u64::max)
                    > MOST_CELLS
                {
                    return Err("it is past the limit of 16 million cells".into());
                }
            }
            b"data" if self.cells > 0 || self.is_infinite => {
                self.format = ["encoding", "compression"]
                    .map(|name| attribute(element, name).unwrap_or_default());
                self.awaits_cells = !self.is_infinite;
            }
            _ => {}
        }
        Ok(())
    }

    fn count(&mut self, text: &[u8]) -> Result<(), String> {
        if !core::mem::take(&mut self.awaits_cells) {
            return Ok(());
        }
        let wanted = core::mem::take(&mut self.cells);
        let found = match self.format[0].as_str() {
            "csv" => text
                .split(|&byte| byte == b',')
                .filter(|cell| !cell.trim_ascii().is_empty())
                .count() as u64,
            "base64" => {
                let bytes =
                    BASE64_STANDARD.decode(text.trim_ascii()).map_err(|error| error.to_string())?;
                let cells: Box<dyn Read> = match self.format[1].as_str() {
                    "zlib" => Box::new(flate2::read::ZlibDecoder::new(&bytes[..])),
                    "gzip" => Box::new(flate2::read::GzDecoder::new(&bytes[..])),
                    "zstd" => {
                        Box::new(zstd::Decoder::new(&bytes[..]).map_err(|error| error.to_string())?)
                    }
                    _ => Box::new(&bytes[..]),
                };
                std::io::copy(&mut cells.take(4 * wanted + 4), &mut std::io::sink())
                    .map_err(|error| error.to_string())?
                    / 4
            }
            _ => {
                return Err(
                    "a layer's format is XML: choose CSV or Base64 in the map's properties".into(),
                );
            }
        };
        let amount = if found < wanted { "fewer" } else { "more" };
        (found == wanted).then_some(()).ok_or_else(|| {
            format!("a layer has {amount} cells than the {wanted} that its size says")
        })
    }
}
