//! Spatial indexes. They are caches: no result depends on their layout.

mod grid;
mod level;
mod swarm;

pub use grid::{Footprint, Grid};
pub(crate) use swarm::SwarmIndex;

use bevy_math::{DVec2, Vec4};

use crate::geometry::Bounds;

/// A box packed so that one four-lane comparison tests it. Rounding to f32 keeps order, so boxes
/// that overlap still do.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// The least x and y, then the greatest x and y negated.
    lanes: [f32; 4],
    id: u32,
}

impl Entry {
    #[inline]
    fn new(id: u32, bounds: &Bounds) -> Self {
        let (min, max) = (bounds.min.as_vec2(), bounds.max.as_vec2());
        Self { lanes: [min.x, min.y, -max.x, -max.y], id }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        let [left, bottom, right, top] = self.lanes.map(f64::from);
        Bounds { min: DVec2::new(left, bottom), max: DVec2::new(-right, -top) }
    }

    /// The lanes against which to test for overlap with this box.
    #[inline]
    fn probe(&self) -> Vec4 {
        let [left, bottom, right, top] = self.lanes;
        -Vec4::new(right, top, left, bottom)
    }

    #[inline]
    fn meets(&self, probe: Vec4) -> bool {
        Vec4::from_array(self.lanes).cmple(probe).all()
    }
}

/// Added to cell numbers so that a truncating cast rounds down.
const CELL_OFFSET: f64 = (1_u64 << 32) as f64;

/// The column and row of a point. Cells far out share the outermost number.
#[inline]
fn cell_of(point: DVec2, cells_per_unit: f64) -> [i64; 2] {
    let scaled = (point * cells_per_unit + CELL_OFFSET)
        .max(DVec2::ZERO)
        .min(DVec2::splat(2.0 * CELL_OFFSET));
    [scaled.x as i64, scaled.y as i64]
}
