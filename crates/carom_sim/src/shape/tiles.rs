use std::collections::BTreeSet;

use bevy_math::{I64Vec2, IVec2, Vec2};

use super::Contour;

const HEADINGS: [I64Vec2; 4] = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];
const STARTS: [I64Vec2; 4] = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::ONE, I64Vec2::Y];

/// The outlines round a set of tiles, with no point along a straight run.
/// Tile (0, 0) reaches from the origin to `size`.
pub fn tile_contours(tiles: impl IntoIterator<Item = IVec2>, size: Vec2) -> Vec<Contour> {
    let filled: BTreeSet<[i64; 2]> =
        tiles.into_iter().map(|tile| tile.as_i64vec2().into()).collect();
    // Each bare side, as its start and its heading, with the tile on its left.
    let mut sides: BTreeSet<([i64; 2], usize)> = BTreeSet::new();
    for tile in filled.iter().map(|&tile| I64Vec2::from(tile)) {
        for heading in 0..4 {
            if !filled.contains(&(tile - HEADINGS[heading].perp()).to_array()) {
                sides.insert(((tile + STARTS[heading]).into(), heading));
            }
        }
    }
    let all = sides.clone();
    let mut contours = Vec::new();
    while let Some(mut side) = sides.first().copied() {
        let mut points = Vec::new();
        while sides.remove(&side) {
            let end = I64Vec2::from(side.0) + HEADINGS[side.1];
            // Left first, so that tiles which share only a corner get separate outlines.
            let onward = [1, 0, 3].map(|turn| (end.to_array(), (side.1 + turn) % 4));
            let next = onward.into_iter().find(|next| all.contains(next)).unwrap_or(side);
            if next.1 != side.1 {
                points.push(end.as_vec2() * size);
            }
            side = next;
        }
        contours.push(Contour { points, turns: Vec::new(), closed: true });
    }
    contours
}
