//! A bitmap of where some boxes are, which rules out most small areas with no loop and no branch.

use bevy_math::{DVec2, UVec2};

use crate::dimension::Linear;
use crate::geometry::Bounds;

/// The number of cells along each side.
const SIDE: u32 = 256;
const WORDS: usize = (SIDE / u64::BITS) as usize;

#[derive(Clone, Debug, Default)]
pub(super) struct Occupancy {
    origin: DVec2,
    per_unit: f64,
    /// If this is empty, nothing is ruled out.
    rows: Vec<[u64; WORDS]>,
}

impl Occupancy {
    /// Some of the boxes may be empty.
    pub fn fill(&mut self, boxes: &[Bounds]) {
        let all = boxes.iter().fold(Bounds::EMPTY, |all, bounds| all.union(*bounds));
        (self.origin, self.per_unit) =
            (all.min.plan_view(), f64::from(SIDE) / all.size().plan_view().max_element());
        self.rows.clear();
        self.rows.resize(if self.per_unit.is_normal() { SIDE as usize } else { 0 }, [0; WORDS]);
        for bounds in boxes.iter().filter(|bounds| **bounds != Bounds::EMPTY) {
            let [low, high] = self.cells_of(bounds);
            let below = |column: u32, word: usize| {
                let count = column.saturating_sub(word as u32 * u64::BITS);
                !u64::MAX.checked_shl(count).unwrap_or(0)
            };
            let mask: [u64; WORDS] =
                core::array::from_fn(|word| below(high.x + 1, word) & !below(low.x, word));
            for row in self.rows.get_mut(low.y as usize..=high.y as usize).into_iter().flatten() {
                row.iter_mut().zip(mask).for_each(|(word, bits)| *word |= bits);
            }
        }
    }

    #[inline]
    fn cells_of(&self, area: &Bounds) -> [UVec2; 2] {
        let last = UVec2::splat(SIDE - 1);
        [area.min, area.max]
            .map(|it| ((it.plan_view() - self.origin) * self.per_unit).as_uvec2().min(last))
    }

    /// False only if no box overlaps the area.
    #[inline]
    pub fn may_overlap(&self, area: &Bounds) -> bool {
        let [low, high] = self.cells_of(area);
        let (Some(first), Some(last)) =
            (self.rows.get(low.y as usize), self.rows.get(high.y as usize))
        else {
            return true;
        };
        let bit = |column: u32| {
            let word = (column / u64::BITS) as usize;
            (first[word] | last[word]) >> (column % u64::BITS)
        };
        ((bit(low.x) | bit(high.x)) & 1 != 0) | (high.saturating_sub(low).max_element() > 1)
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn it_rules_out_most_clear_areas_and_none_that_a_box_overlaps() {
        let (mut dice, mut occupancy) = (Dice::new(1), Occupancy::default());
        let boxes: Vec<Bounds> = (0..200)
            .map(|_| Bounds::around(dice.point(1000.0), dice.range(0.0, 40.0)))
            .chain([Bounds::EMPTY])
            .collect();
        occupancy.fill(&boxes);
        let mut ruled_out = 0;
        for _ in 0..10_000 {
            let area = Bounds::around(dice.point(1100.0), dice.range(0.0, 5.0));
            let may_overlap = occupancy.may_overlap(&area);
            assert!(may_overlap || !boxes.iter().any(|it| it.overlaps(&area)));
            ruled_out += u32::from(!may_overlap);
        }
        assert!(ruled_out > 5000);
    }
}
