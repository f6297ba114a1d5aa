//! Makes a puzzle from its own answer: a random path on a grid, with a mirror at each turn.

use bevy::prelude::*;
use carom_examples::Dice;

const CELL: f32 = 80.0;
const GRID: IRect = IRect { min: ivec2(-7, -3), max: ivec2(7, 3) };

pub struct Puzzle {
    pub laser: Vec2,
    /// Where each mirror belongs, and its angle there.
    pub answer: Vec<(Vec2, f32)>,
    pub targets: Vec<Vec2>,
    /// Places off the path, in no order.
    pub spare: Vec<Vec2>,
    /// The first mirror must be half glass, since a target lies straight behind it.
    pub splits: bool,
}

impl Puzzle {
    pub fn new(mirrors: usize, dice: &mut Dice) -> Self {
        loop {
            if let Some(puzzle) = Self::attempt(mirrors, dice) {
                return puzzle;
            }
        }
    }

    /// `None` if the path leaves the grid or meets itself.
    fn attempt(mirrors: usize, dice: &mut Dice) -> Option<Self> {
        let place = |cell: IVec2| cell.as_vec2() * CELL;
        let (mut cell, mut way) = (ivec2(GRID.min.x, dice.i32(-2..=2)), IVec2::X);
        let (laser, mut used) = (place(cell), vec![cell]);
        let mut claim = |cell: IVec2| {
            (GRID.contains(cell) && !used.contains(&cell)).then(|| used.push(cell))?;
            Some(place(cell))
        };
        let (mut answer, mut targets, splits) = (Vec::new(), Vec::new(), mirrors >= 3);
        for leg in 0..=mirrors {
            let length = dice.i32(2..=if way.y == 0 { 7 } else { 5 });
            let target_step = if leg == mirrors { length } else { dice.i32(1..length) };
            for step in 1..=length {
                cell += way;
                let here = claim(cell)?;
                targets.extend((leg > 0 && step == target_step).then_some(here));
            }
            if leg == 0 && splits {
                targets.push(claim(cell + way).and(claim(cell + 2 * way))?);
            }
            let turned = if dice.bool() { way.perp() } else { -way.perp() };
            answer.extend(
                (leg < mirrors).then(|| (place(cell), (way + turned).as_vec2().to_angle())),
            );
            way = turned;
        }
        let cells = (GRID.min.x..=GRID.max.x)
            .flat_map(|x| (GRID.min.y..=GRID.max.y).map(move |y| ivec2(x, y)));
        let mut spare: Vec<Vec2> = cells.filter_map(claim).collect();
        dice.shuffle(&mut spare);
        Some(Self { laser, answer, targets, spare, splits })
    }
}
