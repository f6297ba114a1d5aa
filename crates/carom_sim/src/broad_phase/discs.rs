//! An index of balls or points, for queries. It uses a linear scan until there have been enough queries to make a grid
//! worth building.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Footprint, Grid, side_of};
use crate::Key;
use crate::dimension::{Linear, Stored, Vector, Vector32};
use crate::geometry::Bounds;
use crate::tolerance::{ROUNDING, magnitude};

/// Making the grid costs about this many scans.
const SCANS: u32 = 8;
/// Scanning this many discs costs less than a grid lookup.
const FEW: usize = 32;
/// The grid is sized from a sample of this many discs, without the outermost.
const SAMPLE: usize = 64;
/// A cell is this many times as wide as the spacing between discs.
const CELL: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disc {
    pub key: Key,
    pub order: u64,
    pub centre: Vector32,
    pub radius: f32,
    /// The layers that it is in.
    pub member: u32,
}

impl Disc {
    /// How far a point is outside it.
    #[inline]
    pub fn gap(&self, point: Vector) -> f64 {
        point.distance(self.centre.wide()) - f64::from(self.radius)
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        let centre = self.centre.wide();
        Bounds::around(centre, f64::from(self.radius) + ROUNDING * magnitude(centre))
    }
}

#[derive(Debug, Default)]
pub struct Discs {
    all: Vec<Disc>,
    asked: AtomicU32,
    grid: OnceLock<Grid>,
    /// The last grid, for its buffers.
    spare: Mutex<Grid>,
}

impl Discs {
    pub fn all(&self) -> &[Disc] {
        &self.all
    }

    pub fn replace(&mut self, discs: impl Iterator<Item = Disc>) {
        self.all.clear();
        discs.for_each(|disc| self.all.push(disc));
        *self.asked.get_mut() = 0;
        if let Some(grid) = self.grid.take() {
            self.spare = Mutex::new(grid);
        }
    }

    #[inline]
    fn grid(&self) -> Option<&Grid> {
        let is_due = || self.all.len() > FEW && self.asked.fetch_add(1, Ordering::Relaxed) >= SCANS;
        self.grid.get().or_else(|| is_due().then(|| self.grid.get_or_init(|| self.build())))
    }

    fn build(&self) -> Grid {
        let spread = |value: &dyn Fn(&Disc) -> f32| {
            let mut sample: [f32; SAMPLE] =
                core::array::from_fn(|it| value(&self.all[it * self.all.len() / SAMPLE]));
            sample.sort_unstable_by(f32::total_cmp);
            [sample[2], sample[SAMPLE / 2], sample[SAMPLE - 3]].map(f64::from)
        };
        let spreads = core::array::from_fn(|axis| spread(&|it| it.centre[axis]))
            .map(|[low, _, high]| high - low);
        let (extent, count) = (1.125 * Vector::from_array(spreads), self.all.len() as f64);
        let (radius, level) = (spread(&|it| it.radius), extent.plan_view().element_product());
        let apart = side_of(extent.element_product() / count)
            .max((level / count).sqrt())
            .max(extent.max_element() / count);
        let mut grid =
            core::mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
        let footprints = self
            .all
            .iter()
            .enumerate()
            .map(|(id, disc)| Footprint::of_box(id as u32, &disc.bounds()));
        grid.fill(CELL * apart.max(2.0 * radius[1]), extent, footprints);
        grid
    }

    /// Visits the discs that may overlap `area`, some more than once.
    #[inline]
    pub fn in_box<'a>(&'a self, area: &Bounds, mut visit: impl FnMut(&'a Disc)) {
        match self.grid() {
            Some(grid) => grid.in_box(area, |id| visit(&self.all[id as usize])),
            None => self.all.iter().filter(|disc| disc.bounds().overlaps(area)).for_each(visit),
        }
    }

    /// Visits the discs that a ray with this radius may meet, some more than once. `visit` may shorten the ray.
    #[inline]
    pub fn along_ray(
        &self,
        [origin, direction]: [Vector; 2],
        radius: f64,
        mut length: f64,
        mut visit: impl FnMut(&Disc, &mut f64),
    ) {
        let Some(grid) = self.grid() else {
            return self.all.iter().for_each(|disc| visit(disc, &mut length));
        };
        if radius == 0.0 {
            return grid.along_ray(origin, direction, &mut length, |entry, length| {
                visit(&self.all[entry.id as usize], length)
            });
        }
        let Some((mut near, far)) = grid.bounds().grown(radius).clip(origin, direction, length)
        else {
            return;
        };
        let stride = (2.0 * grid.cell_size().max(radius)).max((far - near) / 64.0);
        for _ in 0..=64 {
            let end = (near + stride).min(length);
            let area = Bounds::between(origin + direction * near, origin + direction * end);
            grid.in_box(&area.grown(radius), |id| visit(&self.all[id as usize], &mut length));
            if end >= length.min(far) {
                return;
            }
            near = end;
        }
    }

    /// Up to `count` discs whose `measure` is at most `within`, smallest measure first. A disc's measure must be at
    /// least its gap from `point`.
    pub fn nearest(
        &self,
        point: Vector,
        within: f64,
        count: usize,
        measure: impl Fn(&Disc) -> Option<f64>,
    ) -> Vec<(f64, &Disc)> {
        let (mut found, grid) = (Vec::new(), self.grid());
        let furthest = grid.map_or(0.0, |grid| {
            let Bounds { min, max } = grid.bounds();
            (min - point).abs().max((max - point).abs()).length()
        });
        let mut reach = grid.map_or(within, |grid| grid.cell_size() * (count.max(1) as f64).sqrt());
        loop {
            reach = if reach >= furthest { within } else { reach.min(within) };
            found.clear();
            let visit =
                |disc| found.extend(measure(disc).filter(|&it| it <= reach).map(|it| (it, disc)));
            if reach >= furthest {
                self.all.iter().for_each(visit)
            } else {
                self.in_box(&Bounds::around(point, reach), visit)
            }
            found.sort_unstable_by(|a, b| {
                a.0.total_cmp(&b.0).then((a.1.order, a.1.key).cmp(&(b.1.order, b.1.key)))
            });
            found.dedup_by_key(|it| it.1.key);
            if found.len() >= count || reach >= within {
                found.truncate(count);
                return found;
            }
            reach *= 2.0;
        }
    }
}
