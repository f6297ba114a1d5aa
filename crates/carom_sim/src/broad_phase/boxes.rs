//! Boxes that may all move in every step.

use core::ops::ControlFlow;

use bevy_math::DVec2;

use super::{Footprint, Grid};
use crate::geometry::Bounds;

/// A scan of this many costs less than keeping a grid.
const FEW: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Boxes {
    /// By id. One that is not in use is empty.
    all: Vec<Bounds>,
    grid: Option<Grid>,
}

impl Boxes {
    /// An empty box takes one out. Queries may miss a change until [`Self::commit`].
    pub fn set(&mut self, id: u32, bounds: Bounds) {
        self.all.resize(self.all.len().max(id as usize + 1), Bounds::EMPTY);
        self.all[id as usize] = bounds;
        let changed = if self.grid.is_some() { id..id + 1 } else { 0..self.all.len() as u32 };
        if self.all.len() > FEW {
            let grid = self.grid.get_or_insert_default();
            for (id, bounds) in changed.map(|id| (id, &self.all[id as usize])) {
                if *bounds == Bounds::EMPTY {
                    grid.remove(id)
                } else {
                    grid.insert(Footprint::of_box(id, bounds))
                }
            }
        }
    }

    pub fn commit(&mut self) {
        self.grid.iter_mut().for_each(Grid::commit);
    }

    pub fn bounds(&self) -> Bounds {
        let scanned = || self.all.iter().fold(Bounds::EMPTY, |all, bounds| all.union(*bounds));
        self.grid.as_ref().map_or_else(scanned, Grid::bounds)
    }

    /// Visits those that overlap `area`, some more than once.
    #[inline]
    pub fn try_in_box(
        &self,
        area: &Bounds,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match &self.grid {
            Some(grid) => grid.try_in_box(area, visit),
            None => {
                (0..).zip(&self.all).filter(|it| it.1.overlaps(area)).try_for_each(|it| visit(it.0))
            }
        }
    }

    /// Visits those that a ray may cross, some more than once. `visit` may shorten it.
    #[inline]
    pub fn along_ray(
        &self,
        [origin, direction]: [DVec2; 2],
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
