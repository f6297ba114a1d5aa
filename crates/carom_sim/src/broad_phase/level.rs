//! One layer of the grid: square cells of one size, on a table that wraps round at its edges.

use core::ops::ControlFlow;

use bevy_math::Vec4;

use super::{CELL_OFFSET, Entry, Footprint, cell_of};
use crate::dimension::{Linear, Vector};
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
    columns: i64,
    rows: i64,
    cells: Vec<Cell>,
    capacities: Vec<u32>,
    pool: Vec<Entry>,
    /// Everything on this level, for queries that would visit more cells than that.
    pub members: Vec<Entry>,
    pub bounds: Bounds,
}

impl Level {
    /// Empties the level and sizes its table for an area of `extent`, within `most` cells.
    pub fn reset(&mut self, size: f64, extent: Vector, most: usize) {
        let count =
            |length: f64| ((length / size).min(most as f64) as usize + 2).next_power_of_two();
        let (mut columns, mut rows) = (count(extent.x), count(extent.y));
        while columns * rows > most {
            if columns > rows { columns /= 2 } else { rows /= 2 }
        }
        (self.size, self.per_unit) = (size, size.recip());
        (self.columns, self.rows) = (columns as i64, rows as i64);
        self.cells.clear();
        self.cells.resize(columns * rows, Cell::default());
        self.capacities.clear();
        self.capacities.resize(columns * rows, 0);
        self.pool.clear();
        self.members.clear();
        self.bounds = Bounds::EMPTY;
    }

    #[inline]
    fn slot(&self, column: i64, row: i64) -> usize {
        ((row & (self.rows - 1)) * self.columns + (column & (self.columns - 1))) as usize
    }

    #[inline]
    fn entries(&self, column: i64, row: i64) -> &[Entry] {
        &self.pool[self.cells[self.slot(column, row)].range()]
    }

    fn for_each_slot(&mut self, footprint: &Footprint, mut visit: impl FnMut(&mut Self, usize)) {
        let bounds = footprint.entry.bounds();
        let (low, high) = (cell_of(bounds.min, self.per_unit), cell_of(bounds.max, self.per_unit));
        for row in low[1]..=high[1] {
            for column in low[0]..=high[0] {
                let centre =
                    (Vector::new(column as f64, row as f64) - CELL_OFFSET + 0.5) * self.size;
                if footprint.crosses_cell(centre, self.size) {
                    visit(self, self.slot(column, row));
                }
            }
        }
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
        probe: Vec4,
        visit: &mut impl FnMut(&Entry) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut scan = |entries: &[Entry]| {
            entries.iter().filter(|entry| entry.meets(probe)).try_for_each(&mut *visit)
        };
        if self.members.len() <= FEW {
            return scan(&self.members);
        }
        let (low, high) = (cell_of(area.min, self.per_unit), cell_of(area.max, self.per_unit));
        let (across, up) = (high[0] - low[0], high[1] - low[1]);
        if across | up == 0 {
            return scan(self.entries(low[0], low[1]));
        }
        if (across + 1).saturating_mul(up + 1) > self.members.len() as i64 {
            return scan(&self.members);
        }
        for row in low[1]..high[1] + 1 {
            for column in low[0]..high[0] + 1 {
                scan(self.entries(column, row))?;
            }
        }
        ControlFlow::Continue(())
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
        // A box's least offset along any axis is a sum of its lanes. Across the ray and along it,
        // each way, that makes four tests, which run side by side.
        let (ahead, across) = (direction.narrow(), direction.perp().narrow());
        let x = Vec4::new(across.x, -across.x, ahead.x, -ahead.x);
        let y = Vec4::new(across.y, -across.y, ahead.y, -ahead.y);
        let weights = [x, y, -x, -y].map(|weight| weight.max(Vec4::ZERO));
        let (beside, behind) = (origin.dot(direction.perp()) as f32, origin.dot(direction) as f32);
        let slack = 16.0 * f32::EPSILON * (self.bounds.magnitude().max(magnitude(origin))) as f32;
        let most = Vec4::new(beside, -beside, behind, -behind) + slack;
        let mut scan = |entries: &[Entry], length: &mut f64| {
            for entries in entries.chunks(32) {
                let most = most + Vec4::Z * length.min(far) as f32;
                // Matches are gathered with no branch, since half of such branches would miss.
                let mut matches =
                    entries.iter().rfold(0_u32, |matches, &Entry { lanes: [a, b, c, d], .. }| {
                        let least =
                            (weights[0] * a + weights[1] * b) + (weights[2] * c + weights[3] * d);
                        matches << 1 | u32::from(least.cmple(most).all())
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
        let [mut column, mut row] = cell_of(origin + direction * near, self.per_unit);
        let axis = |cell: i64, origin: f64, direction: f64| {
            if direction == 0.0 {
                return (0, f64::INFINITY, 0.0);
            }
            let (ahead, pace) = (i64::from(direction > 0.0), direction.recip());
            let edge = ((cell + ahead) as f64 - CELL_OFFSET) * self.size;
            (2 * ahead - 1, (edge - origin) * pace, self.size * pace.abs())
        };
        let (step_x, mut next_x, stride_x) = axis(column, origin.x, direction.x);
        let (step_y, mut next_y, stride_y) = axis(row, origin.y, direction.y);
        for _ in 0..cells as usize + 4 {
            scan(self.entries(column, row), length);
            let sideways = next_x < next_y;
            let leaves = if sideways { next_x } else { next_y };
            if leaves > *length || leaves > far {
                return;
            }
            column += if sideways { step_x } else { 0 };
            row += if sideways { 0 } else { step_y };
            next_x += if sideways { stride_x } else { 0.0 };
            next_y += if sideways { 0.0 } else { stride_y };
        }
    }
}
