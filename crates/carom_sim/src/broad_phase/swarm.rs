//! An index of many moving boxes, built afresh for each substep by a counting sort.
//!
//! A box of usual size is listed once, in the cell where its ball began, and may change freely
//! within `reach` of that cell. Boxes that are larger or stray further go to a general grid.

use core::ops::{ControlFlow, Range};

use super::lanes::Lanes;
use super::{Entry, Footprint, Grid, cell_of, side_of, try_cells};
use crate::dimension::{AXES, CellIndex, IS_3D, Linear, Stored, Vector, Vector32};
use crate::geometry::Bounds;

/// The reach is this many times what most boxes need, so that a ball that is hit seldom leaves it.
const HEADROOM: f64 = 1.5;
/// A cell is this many reaches wide: two, plus a margin for rounding error in the cell number.
const CELL: f64 = 2.0001;
/// Pairs are gathered with no branch, and handed on once there are this many.
const BATCH: usize = 256;
const NOWHERE: Lanes = [f32::INFINITY; 2 * AXES];
/// The table has at least this many cells along each axis, so that no cell is its own neighbour's neighbour.
const LEAST_SIDE: i64 = 4;
/// How many rows of three neighbouring cells come after a cell's own row.
const LATER_ROWS: usize = if IS_3D { 4 } else { 1 };

#[derive(Debug, Default)]
pub(crate) struct SwarmIndex {
    /// Sorted by cell. Rows follow each other, and the table wraps round at its end.
    entries: Vec<Entry>,
    starts: Vec<u32>,
    unsorted: Vec<Entry>,
    /// For each listed id, its index in `entries` and its ball's starting position.
    homes: Vec<(u32, Vector32)>,
    strays: Grid,
    reach: f64,
    per_unit: f64,
    /// Along each axis: how far apart cells are in the table, and how many it has before they repeat.
    strides: CellIndex,
    counts: CellIndex,
    mask: i64,
    sample: Vec<f64>,
}

/// Buffers for the result of one query.
#[derive(Debug, Default)]
pub(crate) struct Found {
    ids: Vec<u32>,
    strays: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}

/// Finds the balls near a place. It has query buffers for one thread.
#[derive(Debug, Default)]
pub(crate) struct Neighbours {
    /// The balls that were awake at the start of the substep.
    pub awake: SwarmIndex,
    /// All other balls. This index is built only when balls fall asleep.
    pub sleepers: SwarmIndex,
    pub found: Found,
}

impl Neighbours {
    #[inline]
    pub fn in_box(&mut self, area: &Bounds) -> &mut [u32] {
        let mut len = self.awake.append(area, 0, &mut self.found, 0);
        if !self.sleepers.entries.is_empty() {
            len = self.sleepers.append(area, 0, &mut self.found, len);
        }
        &mut self.found.ids[..len]
    }

    #[inline]
    pub fn update(&mut self, id: u32, bounds: &Bounds) {
        if self.sleepers.holds(id) { &mut self.sleepers } else { &mut self.awake }
            .update(id, bounds);
    }
}

impl SwarmIndex {
    /// `ids` must be sorted. `place` gives each one's starting point and box.
    pub fn build(&mut self, ids: &[u32], place: impl Fn(usize) -> (Vector, Bounds)) {
        let (count, Some(&last)) = (ids.len(), ids.last()) else { return self.entries.clear() };
        let mut all = Bounds::EMPTY;
        self.sample.clear();
        for (start, bounds) in ids.iter().step_by(count / 128 + 1).map(|&id| place(id as usize)) {
            all = all.including(start);
            self.sample.push((bounds.max - start).max(start - bounds.min).max_element());
        }
        let rank = self.sample.len() * 49 / 50;
        self.reach = HEADROOM * *self.sample.select_nth_unstable_by(rank, f64::total_cmp).1;
        let table = (2 * count).next_power_of_two().max(LEAST_SIDE.pow(AXES as u32) as usize);
        let cell = CELL * self.reach;
        self.per_unit = cell.recip();
        self.mask = table as i64 - 1;
        let across = all.size() * self.per_unit + 4.0;
        let (fitted, mut stride) = (across * side_of(table as f64 / across.element_product()), 1);
        for axis in 0..AXES {
            let room = table as i64 / (stride * LEAST_SIDE.pow((AXES - 1 - axis) as u32));
            let wanted = if axis + 1 < AXES { across[axis].min(fitted[axis]) as i64 } else { room };
            (self.strides[axis], self.counts[axis]) = (stride, wanted.max(LEAST_SIDE).min(room));
            stride *= self.counts[axis];
        }
        self.strays.reset(4.0 * cell, all.size(), table / 2);

        self.starts.clear();
        self.starts.resize(table + 2, 0);
        self.homes.resize(self.homes.len().max(last as usize + 1), Default::default());
        self.unsorted.clear();

        for &id in ids {
            let (start, bounds) = place(id as usize);
            let start = start.narrow();
            self.unsorted.push(Entry::new(id, &bounds));
            let slot = self.slot(cell_of(start.wide(), self.per_unit));
            self.starts[slot + 2] += 1;
            self.homes[id as usize] = (slot as u32, start);
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.entries.resize(count, Entry::default());
        for (rank, &id) in ids.iter().enumerate() {
            let home = &mut self.homes[id as usize].0;
            let next = &mut self.starts[*home as usize + 1];
            (*home, *next) = (*next, *next + 1);
            self.store(self.unsorted[rank]);
        }
    }

    #[inline]
    fn slot(&self, cell: CellIndex) -> usize {
        let add =
            |slot: i64, axis: usize| slot.wrapping_add(cell[axis].wrapping_mul(self.strides[axis]));
        ((1..AXES).fold(cell.x, add) & self.mask) as usize
    }

    #[inline]
    pub fn holds(&self, id: u32) -> bool {
        let entry = || self.entries.get(self.homes.get(id as usize)?.0 as usize);
        entry().is_some_and(|entry| entry.id == id)
    }

    pub fn remove(&mut self, id: u32) {
        if self.holds(id) {
            self.strays.remove(id);
            self.entries[self.homes[id as usize].0 as usize] =
                Entry { lanes: NOWHERE, id: u32::MAX };
        }
    }

    #[inline]
    pub fn update(&mut self, id: u32, bounds: &Bounds) {
        if self.entries[self.homes[id as usize].0 as usize].lanes == NOWHERE {
            self.strays.remove(id);
        }
        self.store(Entry::new(id, bounds));
    }

    #[inline]
    fn store(&mut self, mut entry: Entry) {
        let (place, start) = self.homes[entry.id as usize];
        let (allowed, bounds) = (Bounds::around(start.wide(), self.reach), entry.bounds());
        if !(allowed.contains(bounds.min) & allowed.contains(bounds.max)) {
            self.strays.insert(Footprint::of_box(entry.id, &bounds));
            entry.lanes = NOWHERE;
        }
        self.entries[place as usize] = entry;
    }

    /// Each id from `least` on whose box overlaps `area`, once, in no set order.
    #[inline]
    pub fn in_box<'a>(&self, area: &Bounds, least: u32, found: &'a mut Found) -> &'a mut [u32] {
        let len = self.append(area, least, found, 0);
        &mut found.ids[..len]
    }

    /// Like `in_box`, but appends after the `len` ids that were already found. Returns the new count.
    #[inline]
    fn append(&self, area: &Bounds, least: u32, found: &mut Found, mut len: usize) -> usize {
        if self.entries.is_empty() {
            return len;
        }
        let rounded = Entry::new(0, area);
        let (probe, wide) = (rounded.probe(), rounded.bounds().grown(self.reach));
        let (low, high) = (cell_of(wide.min, self.per_unit), cell_of(wide.max, self.per_unit));
        let (size, table) = (high - low + 1, self.mask as usize + 1);
        let Self { entries, starts, .. } = self;
        if found.ids.len() <= len + entries.len() {
            found.ids.resize(len + entries.len() + 1, 0);
        }
        let ids = &mut found.ids[..];
        let mut scan = |from: u32, to: u32| {
            // With no branch to mispredict: every id is written, and only a match is kept.
            for entry in &entries[from as usize..to as usize] {
                ids[len] = entry.id;
                len += usize::from(entry.meets(probe) & (entry.id >= least));
            }
        };
        if size.cmpgt(self.counts).any() {
            scan(0, starts[table]);
        } else {
            let _ = try_cells([low, high.with_x(low.x)], |row| {
                let first = self.slot(row);
                let last = first + size.x as usize;
                scan(starts[first], starts[last.min(table)]);
                if last > table {
                    scan(0, starts[last - table]);
                }
                ControlFlow::Continue(())
            });
        }
        if !self.strays.is_empty() {
            len = self.add_strays(area, least, found, len);
        }
        len
    }

    /// Visits the pairs of boxes that overlap, the lesser id first, in no set order. Each pair belongs to one index
    /// from zero to the number of boxes, and only the pairs of the indices in `places` are visited.
    ///
    /// A box is tested only against those after it in its cell, in the next cell, and in the later rows beside it. That
    /// is half the tests of a query, and reads memory in order.
    pub fn for_each_pair(
        &self,
        places: Range<usize>,
        found: &mut Found,
        mut visit: impl FnMut([u32; 2]),
    ) {
        let Self { entries, starts, .. } = self;
        let [columns, layer] = [1, AXES - 1].map(|axis| self.strides[axis] as usize);
        let (table, rows) =
            (self.mask as usize + 1, [columns, layer - columns, layer, layer + columns]);
        let mut slot = starts.partition_point(|&start| start as usize <= places.start).max(1) - 1;
        let (mut pairs, mut len) = (core::mem::take(&mut found.pairs), 0);
        let mut flush = |pairs: &[[u32; 2]]| {
            pairs.iter().for_each(|&[a, b]| visit([a.min(b), a.max(b)]));
        };
        for place in places {
            let own = &entries[place];
            if own.lanes == NOWHERE {
                self.for_each_pair_of_stray(own.id, found, |pair| flush(&[pair]));
                continue;
            }
            while starts[slot + 1] as usize <= place {
                slot += 1;
            }
            let probe = own.probe();
            let mut scan = |from: u32, to: u32| {
                let others = &entries[from as usize..to as usize];
                if pairs.len() <= len + others.len() {
                    pairs.resize(len + others.len() + BATCH, [0; 2]);
                }
                for other in others {
                    pairs[len] = [own.id, other.id];
                    len += usize::from(other.meets(probe));
                }
            };
            let mut spans = [(place as u32 + 1, slot + 2); 1 + LATER_ROWS];
            for (span, row) in spans[1..].iter_mut().zip(rows) {
                let first = (slot + row - 1) & (table - 1);
                *span = (starts[first], first + 3);
            }
            for (from, end) in spans {
                scan(from, starts[end.min(table)]);
                if end > table {
                    scan(0, starts[end - table]);
                }
            }
            if len >= BATCH {
                flush(&pairs[..core::mem::take(&mut len)]);
            }
        }
        flush(&pairs[..len]);
        found.pairs = pairs;
    }

    /// A stray box owns its pairs with all boxes in cells, and with the strays that have greater ids.
    fn for_each_pair_of_stray(&self, id: u32, found: &mut Found, mut visit: impl FnMut([u32; 2])) {
        let Some(bounds) = self.strays.bounds_of(id) else { return };
        for &other in &*self.in_box(&bounds, 0, found) {
            if other > id || self.strays.bounds_of(other).is_none() {
                visit([id, other]);
            }
        }
    }

    fn add_strays(&self, area: &Bounds, least: u32, found: &mut Found, len: usize) -> usize {
        let Found { ids, strays, .. } = found;
        strays.clear();
        self.strays.in_box(area, |id| strays.extend((id >= least).then_some(id)));
        if strays.is_empty() {
            return len;
        }
        strays.sort_unstable();
        strays.dedup();
        ids[len..][..strays.len()].copy_from_slice(strays);
        len + strays.len()
    }
}
