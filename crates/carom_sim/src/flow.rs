//! The solver for large piles while they are stirred.
//!
//! The island solver finds one velocity for each substep, and iterates until that converges. When hundreds of balls
//! slide past each other by a radius per substep, this is slow and still too coarse. Such a pile becomes a *flow*. Its
//! balls, called *grains*, take [`small_steps`] at a fixed cost. Each grain's leg is then the *chord*: the straight
//! line from its start to its end. Other balls hit it on that leg as usual.
//!
//! Small steps never quite stop, so a flow is put to rest once all its grains have almost stopped. A calm pile goes
//! back to the island solver if it jitters too much for that, or if it rides on a moving wall. So does a pile that is
//! crushed.

mod grains;
mod outcome;
mod piles;
mod slices;
mod small_steps;

pub(crate) use outcome::release;
pub(crate) use piles::{may_flow, reach};

use self::grains::Lister;
use self::outcome::Outcome;
use self::piles::{Pile, Piles};
use self::slices::Slices;
use crate::body::Body;
use crate::contact::WallView;
use crate::solver::Instant;
use crate::threads;

/// Runs one substep for the piles that flow. It keeps only scratch buffers.
#[derive(Debug, Default)]
pub(crate) struct Flows {
    piles: Piles,
    lister: Lister,
    /// Only the first few entries are in use.
    flows: Vec<Flow>,
}

/// One pile, which shares no ball with another and so can have a thread of its own.
#[derive(Debug, Default)]
struct Flow {
    pile: Pile,
    slices: Slices,
    /// Whether the pile rides on a moving wall or a belt. `None` if small steps did not run the substep.
    rides: Option<bool>,
}

impl Flows {
    /// Plans the legs of those `awake` balls that are in a flow.
    pub fn solve(&mut self, at: &mut Instant, awake: &[u32]) {
        let Self { piles, lister, flows } = self;
        if !piles.find(at, awake, lister) {
            return;
        }
        let roots = (0..).zip(&piles.all).filter(|(_, pile)| pile.may_flow());
        let count = roots.clone().count();
        flows.resize_with(flows.len().max(count), Flow::default);
        let mut roots = roots;
        let (world, span) =
            ((WallView::new(at.context, &at.journal.damage), &*at.bodies), [at.now, at.until]);
        let jobs = flows[..count].iter_mut().map(|flow| (flow, roots.next()));
        threads::for_each(jobs, |(flow, root)| {
            let Some((root, &pile)) = root else { return };
            flow.pile = pile;
            flow.rides = piles
                .gather(world, span, root, &mut flow.slices)
                .then(|| flow.run(world, span[0]))
                .flatten();
        });
        for Flow { pile, slices, rides } in &flows[..count] {
            let Some(rides) = rides else { continue };
            let longer = pile.idle_for + (at.until - at.now) as f32;
            let idle_for = if pile.is_stirred() { 0.0 } else { longer };
            Outcome(slices).apply(at, (!rides).then(|| pile.calm()), idle_for);
        }
    }
}

impl Flow {
    fn run(&mut self, world: (WallView, &[Body]), now: f64) -> Option<bool> {
        let rides = self.slices.walls.iter().any(|&(piece, _)| {
            let wall = world.0.context.walls.piece(piece).0;
            wall.moves() || wall.properties.belt != 0.0
        });
        let flows = self.pile.is_stirred() || self.pile.goes_on(!rides);
        (flows && self.slices.run(world, now)).then_some(rides)
    }
}
