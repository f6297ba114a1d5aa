//! Where the cells of a map lie. As in the editors, y is down.

use bevy_math::{DVec2, IVec2};

pub(super) const UP: DVec2 = DVec2::new(1.0, -1.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    Square,
    /// Diamonds. The value is the x of the top corner of the first cell.
    Isometric(f64),
    /// Hexagons whose flat sides have the length `side`, or diamonds if that is zero. Every second line of cells along
    /// `axis` is shifted: the lines whose index has this `parity`.
    Staggered {
        axis: usize,
        parity: i32,
        side: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    /// The size of a cell's bounding box.
    pub cell: DVec2,
    pub layout: Layout,
}

impl Grid {
    /// The bottom left corner of a cell's bounding box.
    pub fn corner(&self, at: IVec2) -> DVec2 {
        let (cell, index) = (self.cell, at.as_dvec2());
        let top_left = match self.layout {
            Layout::Square => index * cell,
            Layout::Isometric(top) => {
                0.5 * cell * DVec2::new(index.x - index.y - 1.0, index.x + index.y) + top * DVec2::X
            }
            Layout::Staggered { axis, parity, side } => {
                let mut place = index * cell;
                place[axis] = 0.5 * index[axis] * (cell[axis] + side);
                place[1 - axis] += 0.5 * cell[1 - axis] * f64::from(at[axis] & 1 == parity);
                place
            }
        };
        top_left + cell * DVec2::Y
    }

    /// The corners of a cell, relative to the bottom left corner of its bounding box, with y up.
    pub fn outline(&self) -> Vec<DVec2> {
        let (axis, side) = match self.layout {
            Layout::Square => {
                return [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]
                    .map(|it| it * self.cell)
                    .into();
            }
            Layout::Isometric(_) => (0, 0.0),
            Layout::Staggered { axis, side, .. } => (axis, side),
        };
        let [along, across] = [axis, 1 - axis].map(|it| DVec2::AXES[it]);
        let (tip, flat, edge) = (along * self.cell, along * side, across * self.cell);
        [tip, edge + flat, edge - flat, -tip, -edge - flat, flat - edge]
            .map(|it| 0.5 * (it + self.cell))
            .into()
    }
}
