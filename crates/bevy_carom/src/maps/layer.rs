//! Sorts the tiles of a layer into kinds, which share classes and properties, and checks the map's size limits.

use std::collections::BTreeMap;

use bevy_math::IVec2;
use bevy_platform::collections::HashMap;

use super::grid::Grid;
use super::map::{Budget, MapObject};
use super::tiles::{Stamp, Tiles};

/// What a tile adds to a layer.
#[derive(Default)]
struct Imprint {
    /// For each stamp of the tile: the index of its kind, and its index among that kind's stamps.
    stamps: Vec<(usize, u32)>,
    /// One more than the index of the kind whose stamp is the whole square cell, or 0 if there is none.
    square: usize,
    /// The number of points in the tile's other shapes.
    points: usize,
}

/// A layer whose tiles are being sorted into kinds.
pub(super) struct TileLayer {
    grid: Grid,
    pub kinds: Vec<(MapObject, Tiles)>,
    kind_of: BTreeMap<(String, Vec<String>, BTreeMap<String, String>), usize>,
    imprint_of: HashMap<u64, Imprint>,
}

impl TileLayer {
    pub fn new(grid: Grid) -> Self {
        Self { grid, kinds: Vec::new(), kind_of: BTreeMap::new(), imprint_of: HashMap::default() }
    }

    /// Adds `tiles` in rows of `width`, starting at the cell `first`. Tile 0 is an empty cell. `shapes` is called once
    /// for each other tile id.
    pub fn lay(
        &mut self,
        (first, width): (IVec2, usize),
        tiles: impl Iterator<Item = u64>,
        budget: &mut Budget,
        mut shapes: impl FnMut(u64) -> Result<Vec<(MapObject, Stamp)>, String>,
    ) -> Result<(), String> {
        // The `square` of each cell in the row above, and of the cells to the left in that row and in this row.
        let (mut above, mut left) = (vec![0; width], [0; 2]);
        let cells = (0..).flat_map(|row| (0..width).map(move |column| (column, row)));
        for (tile, (column, row)) in tiles.zip(cells) {
            if tile != 0 && !self.imprint_of.contains_key(&tile) {
                let imprint = self.imprint(shapes(tile)?, budget)?;
                self.imprint_of.insert(tile, imprint);
            }
            let imprint = (tile != 0).then(|| &self.imprint_of[&tile]);
            for &(kind, stamp) in imprint.iter().flat_map(|it| &it.stamps) {
                self.kinds[kind].1.placed.push((first + IVec2::new(column as i32, row), stamp));
            }
            // The outline of joined squares has a point only where it turns. A grid corner then costs one point, or two
            // where its four cells all differ.
            let ([a, c], b, d) = (
                if column == 0 { [0; 2] } else { left },
                above[column],
                imprint.map_or(0, |it| it.square),
            );
            let turns = if (a == b && c == d) || (a == c && b == d) {
                0
            } else {
                1 + usize::from(a != b && b != d && d != c && c != a)
            };
            (left, above[column]) = ([b, d], d);
            budget.spend_points(turns + imprint.map_or(0, |it| it.points))?;
        }
        Ok(())
    }

    fn imprint(
        &mut self,
        shapes: Vec<(MapObject, Stamp)>,
        budget: &mut Budget,
    ) -> Result<Imprint, String> {
        let mut imprint = Imprint::default();
        budget.spend_points(1)?;
        for (object, stamp) in shapes {
            budget.spend_text(&object, 1)?;
            let kind = *self
                .kind_of
                .entry((object.id.clone(), object.classes.clone(), object.properties.clone()))
                .or_insert(self.kinds.len());
            if kind == self.kinds.len() {
                self.kinds.push((
                    object,
                    Tiles { grid: self.grid, stamps: Vec::new(), placed: Vec::new() },
                ));
            }
            let (stamps, is_square) = (
                &mut self.kinds[kind].1.stamps,
                imprint.square == 0 && stamp.is_square(&self.grid),
            );
            imprint.square = if is_square { kind + 1 } else { imprint.square };
            imprint.points += stamp
                .solids
                .iter()
                .filter(|_| !is_square)
                .chain(&stamp.lines)
                .map(|it| it.points.len())
                .sum::<usize>();
            imprint.stamps.push((kind, stamps.len() as u32));
            stamps.push((stamp, is_square));
        }
        Ok(imprint)
    }
}
