//! An index of the pieces of walls in space.

use core::ops::ControlFlow;

use bevy_math::DVec3;

use super::{Entry, Footprint, Grid};
use crate::geometry::{Bounds, Piece};

/// Corner pieces are marked, so that rays can skip them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outlines(Grid);

impl core::ops::Deref for Outlines {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.0
    }
}

impl core::ops::DerefMut for Outlines {
    fn deref_mut(&mut self) -> &mut Grid {
        &mut self.0
    }
}

impl Outlines {
    /// Adds the pieces of one still wall.
    pub fn insert_still(&mut self, indices: &[u32], pieces: &[Piece]) {
        for (index, piece) in indices.iter().map(|&index| (index, &pieces[index as usize])) {
            let margin = 2.0 * f64::from(piece.rounding);
            let (id, bounds) =
                (if piece.is_corner() { index | Entry::MARK } else { index }, piece.bounds());
            self.0.insert(match piece.plane() {
                Some(plane) => Footprint::of_flat(id, &bounds, plane, margin),
                None => Footprint::of_box(id, &bounds.grown(margin)),
            });
        }
    }

    /// Visits the pieces that may overlap `area`, some more than once, until `visit` breaks.
    #[inline]
    pub fn try_in_box(
        &self,
        area: &Bounds,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.0.try_entries_in(area, |entry| visit(entry.index()))
    }

    /// Visits the pieces that may block a ray, some more than once. `visit` may shorten the ray.
    #[inline]
    pub fn along_ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        length: &mut f64,
        mut visit: impl FnMut(u32, &mut f64),
    ) {
        self.0.along_ray(origin, direction, length, |entry, length| {
            if !entry.is_marked() {
                visit(entry.id, length);
            }
        });
    }
}
