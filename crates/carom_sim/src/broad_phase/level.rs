//! One layer of the grid: cells of one size, on a table that wraps round at its edges.

use core::ops::ControlFlow;

use super::lanes::{Probe, RayProbe};
use super::{CELL_OFFSET, Entry, Footprint, cell_of, try_cells};
use crate::dimension::{AXES, CellIndex, Vector};
use crate::geometry::Bounds;
use crate::tolerance::magnitude;

/// Testing this many entries costs less than finding their cells.
const FEW: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    start: u32,
    len: u32,
}

impl Cell {
    #[inline]
    fn range(self) -> core::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Level {
    pub size: f64,
    per_unit: f64,
    /// Along each axis: one less than the count of cells, and how far apart they are in the table.
    masks: CellIndex,
    strides: CellIndex,
    cells: Vec<Cell>,
    capacities: Vec<u32>,
    pool: Vec<Entry>,
    /// Every entry on this level. A query scans this list if it would otherwise visit more cells than there are
    /// entries.
    pub members: Vec<Entry>,
    pub bounds: Bounds,
}

impl Level {
    /// Empties the level and sizes its table for an area of `extent`, within `most` cells.
    pub fn reset(&mut self, size: f64, extent: Vector, most: usize) {
        let count =
            |length: f64| ((length / size).min(most as f64) as usize + 2).next_power_of_two();
        let mut counts =
            CellIndex::from_array(extent.to_array().map(|length| count(length) as i64));
        while counts.to_array().into_iter().fold(1, i64::saturating_mul) > most as i64 {
            let longest = counts.max_position();
            counts[longest] /= 2;
        }
        let mut total = 1;
        for axis in 0..AXES {
            (self.strides[axis], total) = (total as i64, total * counts[axis] as usize);
        }
        (self.size, self.per_unit) = (size, size.recip());
        self.masks = counts - 1;
        self.cells.clear();
        self.cells.resize(total, Cell::default());
        self.capacities.clear();
        self.capacities.resize(total, 0);
        self.pool.clear();
        self.members.clear();
        self.bounds = Bounds::EMPTY;
    }

    #[inline]
    fn slot(&self, cell: CellIndex) -> usize {
        (1..AXES).fold(cell.x & self.masks.x, |slot, axis| {
            slot + (cell[axis] & self.masks[axis]) * self.strides[axis]
        }) as usize
    }

    #[inline]
    fn entries(&self, cell: CellIndex) -> &[Entry] {
        &self.pool[self.cells[self.slot(cell)].range()]
    }

    fn for_each_slot(&mut self, footprint: &Footprint, mut visit: impl FnMut(&mut Self, usize)) {
        let bounds = footprint.entry.bounds();
        let (low, high) = (cell_of(bounds.min, self.per_unit), cell_of(bounds.max, self.per_unit));
        let _ = try_cells([low, high], |cell| {
            let centre = (Vector::from_array(cell.to_array().map(|it| it as f64)) - CELL_OFFSET
                + 0.5)
                * self.size;
            if footprint.crosses_cell(centre, self.size) {
                visit(self, self.slot(cell));
            }
            ControlFlow::Continue(())
        });
    }

    /// Counts an entry ahead of [`Self::lay_out`].
    pub fn reserve(&mut self, footprint: &Footprint) {
        self.for_each_slot(footprint, |level, slot| level.capacities[slot] += 1);
    }

    /// Gives each cell the room that was reserved, next to its neighbours'.
    pub fn lay_out(&mut self) {
        let mut start = 0;
        for (cell, capacity) in self.cells.iter_mut().zip(&self.capacities) {
            cell.start = start;
            start += capacity;
        }
        self.pool.resize(start as usize, Entry::default());
    }

    pub fn insert(&mut self, footprint: &Footprint) {
        self.members.push(footprint.entry);
        self.bounds = self.bounds.union(footprint.entry.bounds());
        self.for_each_slot(footprint, |level, slot| {
            let cell = &mut level.cells[slot];
            if cell.len == level.capacities[slot] {
                let start = level.pool.len();
                level.capacities[slot] = (2 * cell.len).max(4);
                level.pool.extend_from_within(cell.range());
                level.pool.resize(start + level.capacities[slot] as usize, Entry::default());
                cell.start = start as u32;
            }
            level.pool[cell.range().end] = footprint.entry;
            cell.len += 1;
        });
    }

    /// Removes an entry from its cells. The caller removes it from `members`.
    pub fn vacate(&mut self, footprint: &Footprint) {
        self.for_each_slot(footprint, |level, slot| {
            let entries = &mut level.pool[level.cells[slot].range()];
            if let Some(place) = entries.iter().position(|entry| entry.id == footprint.entry.id) {
                entries[place] = entries[entries.len() - 1];
                level.cells[slot].len -= 1;
            }
        });
    }

    #[inline]
    pub fn in_box(
        &self,
        area: &Bounds,
        probe: Probe,
        visit: &mut impl FnMut(&Entry) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut scan = |entries: &[Entry]| {
            entries.iter().filter(|entry| entry.meets(probe)).try_for_each(&mut *visit)
        };
        if self.members.len() <= FEW {
            return scan(&self.members);
        }
        let (low, high) = (cell_of(area.min, self.per_unit), cell_of(area.max, self.per_unit));
        if low == high {
            return scan(self.entries(low));
        }
        if (high - low + 1).to_array().into_iter().fold(1, i64::saturating_mul)
            > self.members.len() as i64
        {
            return scan(&self.members);
        }
        try_cells([low, high], |cell| scan(self.entries(cell)))
    }

    /// Walks the cells along a ray, nearest first. `visit` may shorten `length`.
    #[inline]
    pub fn along_ray(
        &self,
        origin: Vector,
        direction: Vector,
        length: &mut f64,
        visit: &mut impl FnMut(&Entry, &mut f64),
    ) {
        let Some((near, far)) = self.bounds.clip(origin, direction, *length) else {
            return;
        };

        let slack = 16.0 * f32::EPSILON * (self.bounds.magnitude().max(magnitude(origin))) as f32;
        let probe = RayProbe::new(origin, direction, slack);
        let mut scan = |entries: &[Entry], length: &mut f64| {
            for entries in entries.chunks(32) {
                let most = length.min(far) as f32;
                // Matches are gathered without a branch, since half of such branches would be mispredicted.
                let mut matches = entries.iter().rfold(0_u32, |matches, entry| {
                    matches << 1 | u32::from(probe.meets(entry.lanes, most))
                });
                while matches != 0 {
                    visit(&entries[matches.trailing_zeros() as usize], length);
                    matches &= matches - 1;
                }
            }
        };
        let cells = (far - near) * self.per_unit * direction.abs().element_sum();
        if cells + 1.0 > self.members.len() as f64 {
            return scan(&self.members, length);
        }
        let mut cell = cell_of(origin + direction * near, self.per_unit);
        // For each axis: the step to the next cell, the distance to that cell, and the distance between cells.
        let (mut steps, mut next, mut strides) = (CellIndex::ZERO, Vector::INFINITY, Vector::ZERO);
        for axis in (0..AXES).filter(|&axis| direction[axis] != 0.0) {
            let (ahead, pace) = (i64::from(direction[axis] > 0.0), direction[axis].recip());
            let edge = ((cell[axis] + ahead) as f64 - CELL_OFFSET) * self.size;
            (steps[axis], next[axis], strides[axis]) =
                (2 * ahead - 1, (edge - origin[axis]) * pace, self.size * pace.abs());
        }
        for _ in 0..cells as usize + 2 * AXES {
            scan(self.entries(cell), length);
            let leaves = next.min_element();
            if leaves > *length || leaves > far {
                return;
            }
            let crossed = next.cmple(Vector::splat(leaves));
            cell += CellIndex::select(crossed, steps, CellIndex::ZERO);
            next += Vector::select(crossed, strides, Vector::ZERO);
        }
    }
}
