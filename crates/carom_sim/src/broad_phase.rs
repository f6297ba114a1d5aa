//! Spatial indexes. They are caches: no result depends on their layout.

mod boxes;
mod discs;
mod grid;
#[cfg_attr(dim3, path = "broad_phase/lanes_3d.rs")]
mod lanes;
mod level;
mod occupancy;
#[cfg_attr(dim3, path = "broad_phase/outlines_3d.rs")]
mod outlines;
mod swarm;

pub(crate) use boxes::Boxes;
pub use discs::{Disc, Discs};
pub use grid::{Footprint, Grid};
pub(crate) use outlines::Outlines;
pub(crate) use swarm::{Found, Neighbours, SwarmIndex};

use core::ops::ControlFlow;

use self::lanes::{Lanes, Probe};
use crate::dimension::{AXES, CellIndex, IS_3D, Linear, Stored, Vector, Vector32};
use crate::geometry::Bounds;

/// A box, packed. Rounding to f32 keeps order, so boxes that overlap still do.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    lanes: Lanes,
    id: u32,
}

impl Entry {
    /// A bit of the id that the grid's owner may use as a flag. The grid ignores it.
    const MARK: u32 = 1 << 31;

    #[inline]
    fn is_marked(&self) -> bool {
        self.id & Self::MARK != 0
    }

    #[inline]
    fn index(&self) -> u32 {
        self.id & !Self::MARK
    }

    #[inline]
    fn new(id: u32, bounds: &Bounds) -> Self {
        Self { lanes: lanes::pack(bounds), id }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        let [min, negated] =
            [0, AXES].map(|first| Vector32::from_slice(&self.lanes[first..]).wide());
        Bounds { min, max: -negated }
    }

    /// The lanes against which to test for overlap with this box.
    #[inline]
    fn probe(&self) -> Probe {
        Probe::of(self.lanes)
    }

    #[inline]
    fn meets(&self, probe: Probe) -> bool {
        probe.meets(self.lanes)
    }
}

/// Added to cell numbers so that a truncating cast rounds down.
const CELL_OFFSET: f64 = (1_u64 << 32) as f64;

/// The cell of a point. Cells far out share the outermost number.
#[inline]
fn cell_of(point: Vector, cells_per_unit: f64) -> CellIndex {
    let scaled = (point * cells_per_unit + CELL_OFFSET)
        .max(Vector::ZERO)
        .min(Vector::splat(2.0 * CELL_OFFSET));
    scaled.to_cell()
}

/// Visits the cells of a block, from one corner to the other.
#[inline(always)]
fn try_cells(
    [low, high]: [CellIndex; 2],
    mut visit: impl FnMut(CellIndex) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut cell = low;
    'cells: loop {
        visit(cell)?;
        for axis in 0..AXES {
            if cell[axis] < high[axis] {
                cell[axis] += 1;
                continue 'cells;
            }
            cell[axis] = low[axis];
        }
        return ControlFlow::Continue(());
    }
}

/// The side length of a square with this area, or in 3D of a cube with this volume.
#[inline]
fn side_of(content: f64) -> f64 {
    if IS_3D { libm::cbrt(content) } else { content.sqrt() }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::DVec2;

    use super::*;

    fn random_box(rng: &mut fastrand::Rng, spread: f64) -> Bounds {
        let size = [1.0, 3.0, 5.0, 4000.0][rng.usize(..61) / 20];
        let mut pair = || DVec2::new(rng.f64(), rng.f64());
        // Multiples of 0.25, which f32 holds exactly.
        let corner = ((pair() - 0.5) * spread * 4.0).round() / 4.0;
        Bounds::between(corner, corner + (pair() * size * 4.0).round() / 4.0)
    }

    #[test]
    fn swarm_lists_each_pair_that_a_scan_finds_once() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (count, spread) in [(2, 1.0), (9, 9.0), (500, 40.0), (500, 1.0e3), (2000, 200.0)] {
            let boxes: Vec<Bounds> = (0..count).map(|_| random_box(&mut rng, spread)).collect();
            let (mut swarm, ids) = (SwarmIndex::default(), Vec::from_iter(0..count as u32));
            swarm.build(&ids, |id| (boxes[id].centre(), boxes[id]));
            let mut found = Vec::new();
            for places in [0..count / 3, count / 3..count] {
                swarm.for_each_pair(places, &mut Found::default(), |pair| found.push(pair));
            }
            found.sort_unstable();
            let all = ids.iter().flat_map(|&a| (a + 1..count as u32).map(move |b| [a, b]));
            let overlaps = |&[a, b]: &[u32; 2]| boxes[a as usize].overlaps(&boxes[b as usize]);
            assert_eq!(found, Vec::from_iter(all.filter(overlaps)));
        }
    }

    #[test]
    fn both_indexes_agree_with_a_scan_while_boxes_move() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (count, spread) in [(1, 9.0), (500, 100.0), (500, 1.0e5), (3000, 700.0)] {
            let mut boxes: Vec<Bounds> = (0..count).map(|_| random_box(&mut rng, spread)).collect();
            let (mut grid, mut swarm) = (Grid::default(), SwarmIndex::default());
            swarm.build(&(0..count as u32).collect::<Vec<_>>(), |id| {
                (boxes[id].centre(), boxes[id])
            });
            (0..count).for_each(|id| grid.insert(Footprint::of_box(id as u32, &boxes[id])));
            for _ in 0..2000 {
                let id = rng.usize(..count);
                boxes[id] = if rng.bool() {
                    random_box(&mut rng, 3.0 * spread)
                } else {
                    boxes[id].grown(0.25)
                };
                swarm.update(id as u32, &boxes[id]);
                grid.insert(Footprint::of_box(id as u32, &boxes[id]));
                grid.commit();
                let area = boxes[rng.usize(..count)].grown(2.0);
                let wanted: Vec<u32> =
                    (0..count as u32).filter(|&id| boxes[id as usize].overlaps(&area)).collect();
                let mut found = swarm.in_box(&area, 0, &mut Found::default()).to_vec();
                found.sort_unstable();
                assert_eq!(found, wanted);
                found.clear();
                grid.in_box(&area, |id| found.push(id));
                found.sort_unstable();
                found.dedup();
                assert_eq!(found, wanted);
            }
        }
    }
}
