//! A hierarchical grid. It takes things of any size, and can be updated one thing at a time.

use core::ops::ControlFlow;

use super::level::Level;
use super::{CELL_OFFSET, Entry, side_of};
use crate::dimension::{IS_3D, Linear, Stored, Vector, Vector32};
use crate::geometry::Bounds;
use crate::tolerance::ROUNDING;

/// A thing that would cover more cells than this moves up a level.
const MOST_CELLS: f64 = 320.0;
const LEVEL_RATIO: f64 = 8.0;
/// Even a small world gets about this many cells: they stay in cache, and most are empty.
const SMALL_TABLE: usize = 1 << 12;
/// For a ray, visiting a cell costs more than testing a thing.
/// In 3D most cells are empty, since walls are only surfaces.
const THINGS_PER_CELL: f64 = if IS_3D { 0.25 } else { 2.5 };
/// Things of no size at the origin still need cells of some size.
const LEAST_CELL: f64 = 1.0e-6;

/// The area that a thing covers: a box, narrowed to a slab for a slanted line or face.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub(super) entry: Entry,
    /// The slab's normal. Zero if the footprint is the whole box.
    normal: Vector32,
    half_width: f32,
}

impl Footprint {
    pub fn of_box(id: u32, bounds: &Bounds) -> Self {
        Self { entry: Entry::new(id, bounds), normal: Vector32::ZERO, half_width: 0.0 }
    }

    /// A flat thing within `bounds`, which lies in the line or plane with this point and unit normal.
    pub(crate) fn of_flat(
        id: u32,
        bounds: &Bounds,
        [point, normal]: [Vector; 2],
        margin: f64,
    ) -> Self {
        let (bounds, offset) = (bounds.grown(margin), (bounds.centre() - point).dot(normal).abs());
        Self {
            entry: Entry::new(id, &bounds),
            normal: normal.narrow(),
            half_width: (offset + margin + 4.0 * ROUNDING * bounds.magnitude()) as f32,
        }
    }

    pub(super) fn crosses_cell(&self, centre: Vector, size: f64) -> bool {
        if self.normal == Vector32::ZERO {
            return true;
        }
        let normal = self.normal.wide();
        let reach = f64::from(self.half_width) + 0.501 * size * normal.abs().element_sum();
        (centre - self.entry.bounds().centre()).dot(normal).abs() <= reach
    }
}

#[derive(Clone, Copy, Debug)]
struct Item {
    footprint: Footprint,
    /// The item's level, and its index among that level's members. `None` while it waits for a rebuild.
    home: Option<(u8, u32)>,
}

#[derive(Clone, Debug, Default)]
pub struct Grid {
    items: Vec<Option<Item>>,
    len: usize,
    /// The first `depth` are in use. The rest keep their buffers.
    levels: Vec<Level>,
    depth: usize,
    cell: f64,
    extent: Vector,
    table: usize,
    built_len: usize,
    inserted: usize,
    waiting: bool,
    sizes: Vec<f32>,
}

impl Grid {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The side of the finest cells.
    pub fn cell_size(&self) -> f64 {
        self.cell
    }

    pub fn bounds(&self) -> Bounds {
        self.levels().fold(Bounds::EMPTY, |all, level| all.union(level.bounds))
    }

    #[inline]
    pub(crate) fn bounds_of(&self, id: u32) -> Option<Bounds> {
        Some(self.items.get(id as usize)?.as_ref()?.footprint.entry.bounds())
    }

    /// Empties the grid and fixes its cell size. Queries then see insertions without a commit.
    pub fn reset(&mut self, cell: f64, extent: Vector, table: usize) {
        self.items.clear();
        (self.len, self.depth, self.built_len, self.waiting) = (0, 0, usize::MAX / 4, false);
        (self.cell, self.extent, self.table) = (cell, extent, table.max(16));
    }

    /// Adds or moves a thing. Queries may miss it until [`Self::commit`].
    pub fn insert(&mut self, footprint: Footprint) {
        let id = footprint.entry.index() as usize;
        self.remove(id as u32);
        if self.items.len() <= id {
            self.items.resize(id + 1, None);
        }
        self.len += 1;
        self.inserted += 1;
        self.waiting |= self.len > 2 * self.built_len;
        let home = (!self.waiting).then(|| self.house(&footprint));
        self.items[id] = Some(Item { footprint, home });
    }

    pub fn remove(&mut self, id: u32) {
        let Some(item) = self.items.get_mut(id as usize).and_then(Option::take) else {
            return;
        };
        self.len -= 1;
        let Some((depth, place)) = item.home else { return };
        let level = &mut self.levels[usize::from(depth)];
        level.vacate(&item.footprint);
        level.members.swap_remove(place as usize);
        if let Some(moved) = level.members.get(place as usize)
            && let Some(moved) = &mut self.items[moved.index() as usize]
        {
            moved.home = item.home;
        }
    }

    /// Rebuilds the grid if the contents have outgrown the layout. That happens only after many changes.
    pub fn commit(&mut self) {
        let spread = self.inserted > self.len / 4
            && self.bounds().size().cmpgt(2.0 * (self.extent + self.cell)).any();
        if self.waiting || self.len < self.built_len / 4 || spread {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        let boxes = || self.items.iter().flatten().map(|item| item.footprint.entry.bounds());
        (self.depth, self.built_len, self.inserted, self.waiting) = (0, self.len, 0, false);
        if self.len > 0 {
            let all = boxes().fold(Bounds::EMPTY, Bounds::union);
            self.sizes.clear();
            self.sizes.extend(boxes().map(|bounds| bounds.size().max_element() as f32));
            let small =
                f64::from(*self.sizes.select_nth_unstable_by(self.len / 4, f32::total_cmp).1);
            let wanted = (self.len as f64 / THINGS_PER_CELL).max(SMALL_TABLE as f64);
            let even = side_of(all.size().element_product() / wanted);
            let least = (4.0 * all.magnitude() / CELL_OFFSET).max(LEAST_CELL);
            self.cell = even.max(small / 2.0).min(small * 8.0).max(least);
            self.extent = all.size();
            self.table = (4 * self.len).max(4 * SMALL_TABLE).min(1024 * self.len);
        }
        self.house_all();
    }

    /// Replaces all that it holds with things whose ids count up from zero.
    pub(crate) fn fill(
        &mut self,
        cell: f64,
        extent: Vector,
        footprints: impl ExactSizeIterator<Item = Footprint>,
    ) {
        self.reset(cell.max(LEAST_CELL), extent, 4 * footprints.len());
        self.items.extend(footprints.map(|footprint| Some(Item { footprint, home: None })));
        self.len = self.items.len();
        self.house_all();
    }

    fn house_all(&mut self) {
        let mut items = core::mem::take(&mut self.items);
        for item in items.iter().flatten() {
            let depth = self.level_for(&item.footprint);
            self.levels[depth].reserve(&item.footprint);
        }
        self.levels[..self.depth].iter_mut().for_each(Level::lay_out);
        for item in items.iter_mut().flatten() {
            item.home = Some(self.house(&item.footprint));
        }
        self.items = items;
    }

    fn house(&mut self, footprint: &Footprint) -> (u8, u32) {
        let depth = self.level_for(footprint);
        let level = &mut self.levels[depth];
        level.insert(footprint);
        (depth as u8, level.members.len() as u32 - 1)
    }

    fn level_for(&mut self, footprint: &Footprint) -> usize {
        let bounds = footprint.entry.bounds();
        let (mut depth, mut size) = (0, self.cell);
        loop {
            if depth == self.depth {
                if depth == self.levels.len() {
                    self.levels.push(Level::default());
                }
                self.levels[depth].reset(size, self.extent, self.table);
                self.depth += 1;
            }
            let too_fine = (bounds.size() / size + 1.0).element_product() > MOST_CELLS
                || bounds.magnitude() / size > 0.5 * CELL_OFFSET;
            if !too_fine || depth == 64 {
                return depth;
            }
            (depth, size) = (depth + 1, size * LEVEL_RATIO);
        }
    }

    #[inline]
    fn levels(&self) -> impl Iterator<Item = &Level> {
        self.levels[..self.depth].iter().filter(|level| !level.members.is_empty())
    }

    #[inline]
    pub(super) fn try_entries_in(
        &self,
        area: &Bounds,
        mut visit: impl FnMut(&Entry) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let rounded = Entry::new(0, area);
        let (area, probe) = (rounded.bounds(), rounded.probe());
        self.levels().try_for_each(|level| level.in_box(&area, probe, &mut visit))
    }

    /// Visits what may overlap `area`, some of it more than once, until `visit` breaks.
    #[inline]
    pub fn try_in_box(
        &self,
        area: &Bounds,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.try_entries_in(area, |entry| visit(entry.id))
    }

    /// Visits what may overlap `area`, some of it more than once.
    #[inline]
    pub fn in_box(&self, area: &Bounds, mut visit: impl FnMut(u32)) {
        let _ = self.try_in_box(area, |id| {
            visit(id);
            ControlFlow::Continue(())
        });
    }

    /// Visits what a ray may cross, some of it more than once. `visit` may shorten the ray.
    #[inline]
    pub(super) fn along_ray(
        &self,
        origin: Vector,
        direction: Vector,
        length: &mut f64,
        mut visit: impl FnMut(&Entry, &mut f64),
    ) {
        for level in self.levels() {
            level.along_ray(origin, direction, length, &mut visit);
        }
    }
}
