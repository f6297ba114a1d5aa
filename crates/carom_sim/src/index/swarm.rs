//! An index of many moving boxes, built afresh for each slice by a counting sort.
//!
//! A box of usual size is listed once, in the cell where its ball began, and may change freely
//! within `reach` of that cell. Boxes that are larger or stray further go to a general grid.

use bevy_math::DVec2;

use super::{Entry, Footprint, Grid, cell_of};
use crate::geometry::Bounds;

/// The reach is this much more than most boxes need, so that a struck ball seldom strays.
const HEADROOM: f64 = 1.15;
const NOWHERE: [f32; 4] = [f32::INFINITY; 4];

#[derive(Debug, Default)]
pub(crate) struct SwarmIndex {
    /// Sorted by cell. Rows follow each other, and the table wraps round at its end.
    entries: Vec<Entry>,
    starts: Vec<u32>,
    /// For each id, its place in `entries` and where its ball began.
    homes: Vec<(u32, bevy_math::Vec2)>,
    strays: Grid,
    reach: f64,
    per_unit: f64,
    columns: i64,
    mask: i64,
    sample: Vec<f64>,
    strays_found: Vec<u32>,
}

impl SwarmIndex {
    /// `place` gives each id's starting point and box.
    pub fn build(&mut self, count: usize, place: impl Fn(usize) -> (DVec2, Bounds)) {
        let mut all = Bounds::EMPTY;
        self.sample.clear();
        for (start, bounds) in (0..count).step_by(count / 128 + 1).map(&place) {
            all = all.including(start);
            self.sample.push((bounds.max - start).max(start - bounds.min).max_element());
        }
        let rank = self.sample.len() * 19 / 20;
        self.reach = HEADROOM * *self.sample.select_nth_unstable_by(rank, f64::total_cmp).1;
        let table = (2 * count).next_power_of_two().max(16);
        let cell = 2.0 * self.reach;
        self.per_unit = cell.recip();
        self.mask = table as i64 - 1;
        let across = all.size() * self.per_unit + 4.0;
        let fitted = (table as f64 * across.x / across.y).sqrt();
        self.columns = across.x.min(fitted).min(table as f64 / 4.0).max(4.0) as i64;
        self.strays.reset(4.0 * cell, all.size(), table / 8);

        self.starts.clear();
        self.starts.resize(table + 2, 0);
        self.homes.clear();
        for id in 0..count {
            let start = place(id).0.as_vec2();
            let [column, row] = cell_of(start.as_dvec2(), self.per_unit);
            let slot = self.slot(column, row);
            self.starts[slot + 2] += 1;
            self.homes.push((slot as u32, start));
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.entries.resize(count, Entry::default());
        for id in 0..count {
            let next = &mut self.starts[self.homes[id].0 as usize + 1];
            self.homes[id].0 = *next;
            *next += 1;
            self.update(id as u32, &place(id).1);
        }
    }

    #[inline]
    fn slot(&self, column: i64, row: i64) -> usize {
        (row.wrapping_mul(self.columns).wrapping_add(column) & self.mask) as usize
    }

    #[inline]
    pub fn update(&mut self, id: u32, bounds: &Bounds) {
        let (place, start) = self.homes[id as usize];
        let allowed = Bounds::around(start.as_dvec2(), self.reach);
        let mut entry = Entry::new(id, bounds);
        let rounded = entry.bounds();
        if allowed.contains(rounded.min) && allowed.contains(rounded.max) {
            self.strays.remove(id);
        } else {
            self.strays.insert(Footprint::of_box(id, bounds));
            entry.lanes = NOWHERE;
        }
        self.entries[place as usize] = entry;
    }

    /// Replaces `found` with each id whose box overlaps `area`, once, in no set order.
    #[inline]
    pub fn in_box(&mut self, area: &Bounds, found: &mut Vec<u32>) {
        found.clear();
        let rounded = Entry::new(0, area);
        let (probe, wide) = (rounded.probe(), rounded.bounds().grown(self.reach));
        let mut scan = |entries: &[Entry]| {
            // With no branch to mispredict: every id is written, and only a match is kept.
            let mut len = found.len();
            found.resize(len + entries.len(), 0);
            for entry in entries {
                found[len] = entry.id;
                len += usize::from(entry.meets(probe));
            }
            found.truncate(len);
        };
        let (low, high) = (cell_of(wide.min, self.per_unit), cell_of(wide.max, self.per_unit));
        let (columns, rows) = (high[0] - low[0] + 1, high[1] - low[1] + 1);
        if columns > self.columns || rows.saturating_mul(self.columns) > self.mask + 1 {
            scan(&self.entries);
        } else {
            let table = self.mask as usize + 1;
            for row in low[1]..high[1] + 1 {
                let first = self.slot(low[0], row);
                let last = first + columns as usize;
                scan(
                    &self.entries
                        [self.starts[first] as usize..self.starts[last.min(table)] as usize],
                );
                if last > table {
                    scan(&self.entries[..self.starts[last - table] as usize]);
                }
            }
        }
        if !self.strays.is_empty() {
            self.strays_found.clear();
            self.strays.in_box(area, |id| self.strays_found.push(id));
            self.strays_found.sort_unstable();
            self.strays_found.dedup();
            found.extend_from_slice(&self.strays_found);
        }
    }
}
