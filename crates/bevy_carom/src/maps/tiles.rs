//! Tiles as walls. Those that are alike are joined into one, unless they are bricks.

use std::collections::BTreeMap;

use bevy_math::{IVec2, Vec2};
use bevy_platform::collections::HashMap;
use carom_sim::fault::Fault;
use carom_sim::shape::{self, Contour, Filling};

use super::grid::{Grid, Layout, UP};
use super::map::{Budget, MapObject};
use crate::common::wall::Wall;

/// The shapes of a tile, from the bottom left corner of its cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Stamp {
    /// Each is anticlockwise.
    pub solids: Vec<Contour>,
    pub lines: Vec<Contour>,
}

impl Stamp {
    /// One that fills its cell.
    pub fn whole(grid: &Grid) -> Result<Self, Fault> {
        let mut outline = Contour::new(Vec2::ZERO).close();
        outline.points = grid.outline().into_iter().map(|point| point.as_vec2()).collect();
        Ok(Self { solids: shape::fill(&[outline], Filling::NonZero)?, lines: Vec::new() })
    }

    fn is_square(&self, grid: &Grid) -> bool {
        let is_cell = |it: &Contour| {
            it.turns.is_empty()
                && it.points.len() == 4
                && grid.outline().iter().all(|corner| it.points.contains(&corner.as_vec2()))
        };
        grid.layout == Layout::Square && matches!(&self.solids[..], [only] if is_cell(only))
    }

    pub fn wall(&self) -> Result<Wall, Fault> {
        Ok(Wall::path(
            shape::fill(&self.solids, Filling::NonZero)?
                .into_iter()
                .chain(self.lines.iter().cloned()),
        ))
    }
}

pub(super) fn moved(contours: &[Contour], shift: Vec2) -> impl Iterator<Item = Contour> {
    contours.iter().cloned().map(move |mut contour| {
        contour.points.iter_mut().for_each(|point| *point += shift);
        contour
    })
}

/// The tiles of a layer that have the same classes and properties.
#[derive(Clone, Debug)]
pub(super) struct Tiles {
    grid: Grid,
    /// Each with whether its solids are just its square cell.
    stamps: Vec<(Stamp, bool)>,
    placed: Vec<(IVec2, u32)>,
}

impl Tiles {
    pub fn count(&self) -> usize {
        self.placed.len()
    }

    fn each(&self) -> impl Iterator<Item = (IVec2, Vec2, &(Stamp, bool))> {
        self.placed.iter().map(|&(at, stamp)| {
            (at, (self.grid.corner(at) * UP).as_vec2(), &self.stamps[stamp as usize])
        })
    }

    /// One wall with no seams.
    pub fn joined(&self) -> Result<Wall, Fault> {
        let squares = self.each().filter(|it| it.2.1).map(|(at, ..)| IVec2::new(at.x, -1 - at.y));
        let mut all = shape::tile_contours(squares, self.grid.cell.as_vec2());
        let count = all.len();
        all.extend(
            self.each()
                .filter(|it| !it.2.1)
                .flat_map(|(_, corner, (stamp, _))| moved(&stamp.solids, corner)),
        );
        if all.len() > count {
            all = shape::fill(&all, Filling::NonZero)?;
        }
        Ok(Wall::path(
            all.into_iter()
                .chain(self.each().flat_map(|(_, corner, (stamp, _))| moved(&stamp.lines, corner))),
        ))
    }

    pub fn cell(&self) -> Vec2 {
        self.grid.cell.as_vec2()
    }

    /// The middle of each one's cell, and its wall about that.
    pub fn apart(&self) -> Result<Vec<(Vec2, Wall)>, Fault> {
        let half = 0.5 * self.cell();
        let centred = |(it, _): &(Stamp, bool)| {
            Stamp {
                solids: moved(&it.solids, -half).collect(),
                lines: moved(&it.lines, -half).collect(),
            }
            .wall()
        };
        let walls = self.stamps.iter().map(centred).collect::<Result<Vec<_>, _>>()?;
        Ok(self
            .each()
            .zip(&self.placed)
            .map(|((_, corner, _), &(_, stamp))| (corner + half, walls[stamp as usize].clone()))
            .collect())
    }
}

/// What a tile adds to a layer.
#[derive(Default)]
struct Imprint {
    /// Each by its kind, and its place among the stamps of that.
    stamps: Vec<(usize, u32)>,
    /// The kind that it is a square of, counting from one.
    square: usize,
    /// The points of its other shapes.
    points: usize,
}

/// A layer, as its tiles are sorted into kinds.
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

    /// Lays rows of tiles of a width, from a first cell on. Tile 0 is none. `shapes` is asked once of each other.
    pub fn lay(
        &mut self,
        (first, width): (IVec2, usize),
        tiles: impl Iterator<Item = u64>,
        budget: &mut Budget,
        mut shapes: impl FnMut(u64) -> Result<Vec<(MapObject, Stamp)>, String>,
    ) -> Result<(), String> {
        // The kinds of square in the row above, and to the left in that row and in this one.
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
            // The outlines of squares have a point only where they turn: one, or two where four cells all differ.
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
