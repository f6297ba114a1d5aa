//! Which closed chains of a shape are holes: those that lie in an odd number of others.

use bevy_math::DVec2;
use bevy_platform::collections::HashMap;
use smallvec::SmallVec;

use crate::broad_phase::{Footprint, Grid};
use crate::geometry::{Bounds, Edge};
use crate::tolerance::ROUNDING;

/// A chain with more edges than this is split into horizontal strips, of about this many edges each.
const STRIP: usize = 32;
const MOST_STRIPS: usize = 1024;
/// A chain is tested at a point this many rounding errors inside it, in case it touches another chain.
const INSIDE: f64 = 8.0;

pub(super) struct Loop<'a> {
    pub edges: &'a [Edge],
    pub bounds: Bounds,
}

impl Loop<'_> {
    pub fn is_anticlockwise(&self) -> bool {
        self.edges.iter().map(|edge| edge.double_area(self.edges[0].a)).sum::<f64>() > 0.0
    }

    fn strip_count(&self) -> usize {
        (self.edges.len() / STRIP).clamp(1, MOST_STRIPS)
    }

    fn strip_of(&self, y: f64) -> usize {
        let count = self.strip_count();
        (((y - self.bounds.min.y) / self.bounds.size().y * count as f64) as usize).min(count - 1)
    }

    fn strips(&self) -> Vec<Vec<u32>> {
        let mut strips = vec![Vec::new(); self.strip_count()];
        for (index, Bounds { min, max }) in (0..).zip(self.edges.iter().map(Edge::bounds)) {
            strips[self.strip_of(min.y)..=self.strip_of(max.y)]
                .iter_mut()
                .for_each(|it| it.push(index));
        }
        strips
    }
}

/// Whether each loop is a hole. A loop that extends outside another is not in it, so overlapping loops are both solid.
pub(super) fn holes(loops: &[Loop]) -> Vec<bool> {
    let (mut grid, mut strips) = (Grid::default(), HashMap::<u32, Vec<Vec<u32>>>::default());
    (0..).zip(loops).for_each(|(id, it)| grid.insert(Footprint::of_box(id, &it.bounds)));
    grid.commit();
    let is_hole = |(id, own): (u32, &Loop)| {
        let longest = own
            .edges
            .iter()
            .max_by(|a, b| a.a.distance_squared(a.b).total_cmp(&b.a.distance_squared(b.b)));
        let (edge, margin) =
            (longest.unwrap_or(&own.edges[0]), INSIDE * ROUNDING * own.bounds.magnitude());
        let inward = if own.is_anticlockwise() { margin } else { -margin };
        let probe: DVec2 = edge.point(0.5) + edge.tangent(edge.point(0.5)).perp() * inward;
        let mut around = SmallVec::<[u32; 8]>::new();
        grid.in_box(&Bounds::around(probe, 0.0), |other| {
            around.extend((other != id).then_some(other))
        });
        around.sort_unstable();
        around.dedup();
        let holds = |&id: &u32| {
            let (other, toggles) = (&loops[id as usize], |edge: &&Edge| edge.toggles(probe));
            let room = other.bounds.grown(margin);
            if !room.contains(own.bounds.min) || !room.contains(own.bounds.max) {
                return false;
            } else if other.strip_count() == 1 {
                return other.edges.iter().filter(toggles).count() % 2 == 1;
            }
            let strip =
                &strips.entry(id).or_insert_with(|| other.strips())[other.strip_of(probe.y)];
            strip.iter().map(|&index| &other.edges[index as usize]).filter(toggles).count() % 2 == 1
        };
        around.into_iter().filter(holds).count() % 2 == 1
    };
    (0..).zip(loops).map(is_hole).collect()
}
