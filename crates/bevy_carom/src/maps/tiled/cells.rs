//! The cells of a layer, in each of Tiled's encodings.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use bevy_math::IVec2;

use super::document::Element;

/// The most cells in all of a map's layers, and the furthest that a cell may be from the origin.
const MOST_CELLS: u64 = 1 << 24;

/// A layer's cells, or one chunk of them in an infinite map.
pub(super) struct Block<'a> {
    pub first: IVec2,
    pub size: IVec2,
    data: &'a Element,
}

pub(super) fn blocks<'a>(layer: &'a Element, map: &Element) -> Result<Vec<Block<'a>>, String> {
    let block = |data: &'a Element| {
        let [x, y, width, height] = [
            data.number::<i64>("x")?,
            data.number("y")?,
            data.number("width")?,
            data.number("height")?,
        ];
        if [x, y, width, height].iter().any(|it| it.unsigned_abs() > MOST_CELLS)
            || width < 0
            || height < 0
        {
            return Err("it is past the limit of 16 million cells".into());
        }
        Ok(Block {
            first: IVec2::new(x as i32, y as i32),
            size: IVec2::new(width as i32, height as i32),
            data,
        })
    };
    if map.is("infinite") {
        layer.all("chunk").map(block).collect()
    } else {
        Ok(vec![block(layer)?])
    }
}

/// Refuses a map with too many cells, before any layer is unpacked.
pub(super) fn check_count(map: &Element) -> Result<(), String> {
    let (mut layers, mut count) = (Vec::new(), 0);
    map.walk(&mut |element| layers.extend((element.tag == "layer").then_some(element)));
    for layer in layers {
        for block in blocks(layer, map)? {
            count += block.size.max(IVec2::ONE).as_u64vec2().element_product();
            if count > MOST_CELLS {
                return Err("it is past the limit of 16 million cells".into());
            }
        }
    }
    Ok(())
}

impl Block<'_> {
    /// The global id of each cell's tile, with its flips.
    pub fn tiles(&self, layer: &Element) -> Result<Vec<u32>, String> {
        let (text, wanted) = (self.data.text.trim(), self.size.element_product() as usize);
        let tiles: Vec<u32> = if layer.get("encoding") == "base64" {
            let bytes = unpacked(text, layer.get("compression"), 4 * wanted as u64 + 4)
                .map_err(|error| error.to_string())?;
            bytes.as_chunks().0.iter().map(|&cell| u32::from_le_bytes(cell)).collect()
        } else if text.is_empty() {
            self.data.all("tile").map(|tile| tile.number("gid")).collect::<Result<_, _>>()?
        } else {
            let cell = |text: &str| {
                text.trim()
                    .trim_end_matches(".0")
                    .parse()
                    .map_err(|_| format!("the cell `{}` is not a tile", text.trim()))
            };
            text.trim_end_matches(',')
                .split(',')
                .take(wanted + 1)
                .map(cell)
                .collect::<Result<_, _>>()?
        };
        let amount = if tiles.len() < wanted { "fewer" } else { "more" };
        if tiles.len() == wanted {
            Ok(tiles)
        } else {
            Err(format!("it has {amount} cells than the {wanted} that its size says"))
        }
    }
}

fn unpacked(
    text: &str,
    compression: &str,
    most: u64,
) -> Result<Vec<u8>, Box<dyn core::error::Error>> {
    let (packed, mut bytes) =
        (BASE64_STANDARD.decode(text.split_ascii_whitespace().collect::<String>())?, Vec::new());
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zstd" => return from_zstd(&packed, most),
        other => return Err(format!("the layer's compression `{other}` is unknown").into()),
    };
    reader.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// ruzstd leaves it to its caller to compare the checksum.
fn from_zstd(packed: &[u8], most: u64) -> Result<Vec<u8>, Box<dyn core::error::Error>> {
    let (mut decoder, mut bytes) =
        (ruzstd::decoding::FrameDecoder::new(), Vec::with_capacity(most as usize));
    let is_whole = decoder.decode_all_to_vec(packed, &mut bytes).is_ok()
        && decoder
            .get_checksum_from_data()
            .is_none_or(|sum| Some(sum) == decoder.get_calculated_checksum());
    if is_whole {
        Ok(bytes)
    } else {
        Err("its zstd data is damaged, or has more cells than its size says".into())
    }
}
