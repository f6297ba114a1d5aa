use bevy_math::{I64Vec2, IVec2, Vec2};
use bevy_platform::collections::HashMap;

use super::Contour;

const HEADINGS: [I64Vec2; 4] = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];
const ENDS: [I64Vec2; 4] = [I64Vec2::X, I64Vec2::ONE, I64Vec2::Y, I64Vec2::ZERO];
/// The bit that marks a tile as filled. The lower bits mark which of its sides have been traced.
const FILLED: u8 = 1 << 4;

/// Tiles in blocks of 8 by 8, so that a neighbour is seldom far away in memory.
#[derive(Default)]
struct Blocks(HashMap<[i64; 2], [u8; 64]>);

impl Blocks {
    fn place(tile: I64Vec2) -> ([i64; 2], usize) {
        ([tile.x >> 3, tile.y >> 3], ((tile.x & 7) << 3 | (tile.y & 7)) as usize)
    }

    fn get(&self, tile: I64Vec2) -> u8 {
        let (block, slot) = Self::place(tile);
        self.0.get(&block).map_or(0, |block| block[slot])
    }

    fn mark(&mut self, tile: I64Vec2, bit: u8) {
        let (block, slot) = Self::place(tile);
        self.0.entry(block).or_insert([0; 64])[slot] |= bit;
    }
}

/// The outlines round a set of tiles, with no point along a straight run.
/// Tile (0, 0) reaches from the origin to `size`.
pub fn tile_contours(tiles: impl IntoIterator<Item = IVec2>, size: Vec2) -> Vec<Contour> {
    let mut all = Blocks::default();
    tiles.into_iter().for_each(|tile| all.mark(tile.as_i64vec2(), FILLED));
    let mut blocks: Vec<[i64; 2]> = all.0.keys().copied().collect();
    blocks.sort_unstable();
    let tiles = blocks.into_iter().flat_map(|it| {
        (0..64).map(move |slot| I64Vec2::from(it) * 8 + I64Vec2::new(slot >> 3, slot & 7))
    });
    let mut contours = Vec::new();
    for first in tiles {
        for mut heading in (0..4).take(if all.get(first) == 0 { 0 } else { 4 }) {
            // Follow each exposed side, keeping its tile on the left.
            let (mut tile, mut points) = (first, Vec::new());
            while all.get(tile) & 1 << heading == 0 && all.get(tile - HEADINGS[heading].perp()) == 0
            {
                all.mark(tile, 1 << heading);
                let (ahead, corner) =
                    (tile + HEADINGS[heading], (tile + ENDS[heading]).as_vec2() * size);
                let beside = ahead - HEADINGS[heading].perp();
                // Try a left turn first, so that tiles that share only a corner get separate outlines.
                let (next, turn) = match (all.get(ahead), all.get(beside)) {
                    (0, _) => (tile, 1),
                    (_, 0) => (ahead, 0),
                    _ => (beside, 3),
                };
                points.extend((turn != 0).then_some(corner));
                (tile, heading) = (next, (heading + turn) % 4);
            }
            if !points.is_empty() {
                contours.push(Contour { points, turns: Vec::new(), closed: true });
            }
        }
    }
    contours
}
