//! Turns tiles into walls. Tiles of the same kind are joined into one wall, unless they are breakable.

use bevy_math::{IVec2, Vec2};
use carom_sim::fault::Fault;
use carom_sim::shape::{self, Contour, Filling};

use super::grid::{Grid, Layout, UP};
use crate::common::wall::Wall;

/// The collision shapes of a tile, relative to the bottom left corner of its cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Stamp {
    /// The solid outlines, each anticlockwise.
    pub solids: Vec<Contour>,
    pub lines: Vec<Contour>,
}

impl Stamp {
    /// A stamp that fills its cell.
    pub fn whole(grid: &Grid) -> Result<Self, Fault> {
        let mut outline = Contour::new(Vec2::ZERO).close();
        outline.points = grid.outline().into_iter().map(|point| point.as_vec2()).collect();
        Ok(Self { solids: shape::fill(&[outline], Filling::NonZero)?, lines: Vec::new() })
    }

    pub fn is_square(&self, grid: &Grid) -> bool {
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
    pub grid: Grid,
    /// Each stamp, and whether its solids are exactly its square cell.
    pub stamps: Vec<(Stamp, bool)>,
    pub placed: Vec<(IVec2, u32)>,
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

    /// Joins the tiles into one wall with no seams.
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

    /// A separate wall for each tile: the middle of its cell, and the wall relative to that middle.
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
