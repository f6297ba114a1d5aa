//! An index of boxes that may all move in every step.

use core::ops::ControlFlow;

use super::occupancy::Occupancy;
use super::{Footprint, Grid};
use crate::dimension::Vector;
use crate::geometry::Bounds;
use crate::tolerance::ROUNDING;

/// Scanning this many boxes costs less than keeping a grid.
const FEW: usize = 16;
/// The grid lists a box by the union of its recent bounds, while that union is at most this many times as wide as the
/// box. So a box that turns or shakes soon stops changing cells.
const LOOSEST: f64 = 1.5;

#[derive(Clone, Debug, Default)]
pub(crate) struct Boxes {
    /// Indexed by id. An unused id has an empty box.
    all: Vec<Bounds>,
    grid: Option<Grid>,
    /// Filled only when there is a grid. It is stale from a change until the next commit.
    occupancy: Occupancy,
    is_stale: bool,
}

impl Boxes {
    /// Sets the box of an id. An empty box removes the id. Queries may miss a change until [`Self::commit`].
    pub fn set(&mut self, id: u32, bounds: Bounds) {
        self.all.resize(self.all.len().max(id as usize + 1), Bounds::EMPTY);
        self.all[id as usize] = bounds;
        let changed = if self.grid.is_some() { id..id + 1 } else { 0..self.all.len() as u32 };
        if self.all.len() > FEW {
            self.is_stale = true;
            let grid = self.grid.get_or_insert_default();
            for (id, bounds) in changed.map(|id| (id, &self.all[id as usize])) {
                if *bounds == Bounds::EMPTY { grid.remove(id) } else { list(grid, id, *bounds) }
            }
        }
    }

    pub fn commit(&mut self) {
        self.grid.iter_mut().for_each(Grid::commit);
        if core::mem::take(&mut self.is_stale) {
            self.occupancy.fill(&self.all);
        }
    }

    pub fn bounds(&self) -> Bounds {
        let scanned = || self.all.iter().fold(Bounds::EMPTY, |all, bounds| all.union(*bounds));
        self.grid.as_ref().map_or_else(scanned, Grid::bounds)
    }

    /// Visits the boxes that overlap `area`, some more than once.
    #[inline]
    pub fn try_in_box(
        &self,
        area: &Bounds,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match &self.grid {
            Some(_) if !(self.is_stale || self.occupancy.may_overlap(area)) => {
                ControlFlow::Continue(())
            }
            Some(grid) => grid.try_in_box(area, |id| {
                if self.all[id as usize].overlaps(area) {
                    visit(id)
                } else {
                    ControlFlow::Continue(())
                }
            }),
            None => {
                (0..).zip(&self.all).filter(|it| it.1.overlaps(area)).try_for_each(|it| visit(it.0))
            }
        }
    }

    /// Visits the boxes that a ray may cross, some more than once. `visit` may shorten the ray.
    #[inline]
    pub fn along_ray(
        &self,
        [origin, direction]: [Vector; 2],
        length: &mut f64,
        mut visit: impl FnMut(u32, &mut f64),
    ) {
        if let Some(grid) = &self.grid {
            return grid.along_ray(origin, direction, length, |entry, length| {
                visit(entry.index(), length)
            });
        }
        for (id, bounds) in (0..).zip(&self.all) {
            if bounds.clip(origin, direction, *length).is_some() {
                visit(id, length);
            }
        }
    }
}

#[inline]
fn list(grid: &mut Grid, id: u32, bounds: Bounds) {
    let old = grid.bounds_of(id).unwrap_or_default();
    let (both, most) = (old.union(bounds), LOOSEST * bounds.size().max_element());
    if both.size().max_element() > most {
        grid.insert(Footprint::of_box(id, &bounds));
    } else if both != old {
        grid.insert(Footprint::of_box(id, &both.grown(ROUNDING * both.magnitude())));
    }
}
