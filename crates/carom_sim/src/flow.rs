//! Large piles while they are stirred.
//!
//! An island's solver finds one velocity for each substep, and iterates until that is right. Where
//! hundreds of balls slide over each other by a radius in that time, it is slow and still too coarse. So
//! there the balls are grains, which take [`small_steps`] at a fixed cost. Each is then given the chord
//! of its way as its leg, on which other balls strike it as usual.
//!
//! Small steps never quite stop, so a flow is put to rest once all its grains have all but done so. Where
//! they shimmer more than that, or ride a wall, a calm pile goes back to the island's solver, as does one
//! that is crushed.

mod grains;
mod outcome;
mod piles;
mod slices;
mod small_steps;

pub(crate) use outcome::release;
pub(crate) use piles::{may_flow, reach};

use self::outcome::Outcome;
use self::piles::Piles;
use self::slices::Slices;
use crate::contact::WallView;
use crate::solver::Instant;

/// Takes the substep of the piles that flow. All that it keeps is room to work in.
#[derive(Debug, Default)]
pub(crate) struct Flows {
    piles: Piles,
    slices: Slices,
}

impl Flows {
    /// Gives their legs to the `awake` balls that flow.
    pub fn solve(&mut self, at: &mut Instant, awake: &[u32]) {
        let Self { piles, slices } = self;
        if !piles.find(at, awake, &mut slices.lister) {
            return;
        }
        for root in 0..piles.all.len() {
            let pile = piles.all[root];
            if !pile.may_flow() || !piles.gather(at, root as u32, slices) {
                continue;
            }
            let rides = slices.walls.iter().any(|&(piece, _)| {
                let wall = at.context.walls.piece(piece).0;
                wall.moves() || wall.properties.belt != 0.0
            });
            let view = WallView::new(at.context, &at.journal.damage);
            let flows = pile.is_stirred() || pile.goes_on(!rides);
            if flows && slices.run((view, at.bodies), at.now) {
                let longer = pile.idle_for + (at.until - at.now) as f32;
                let idle_for = if pile.is_stirred() { 0.0 } else { longer };
                Outcome(slices).apply(at, (!rides).then(|| pile.calm()), idle_for);
            }
        }
    }
}
