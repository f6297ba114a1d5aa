//! Groups balls into piles, and decides which piles flow.

use bevy_math::DVec2;

use super::grains::{Contact, Grain, Lister, SKIN, can_flow};
use super::slices::{self, LISTED_SLICES, Slices};
use crate::body::{BallKind, Body};
use crate::contact::WallView;
use crate::dimension::{Angular, Rotary};
use crate::medium;
use crate::solver::Instant;

/// To flow, a pile needs `LEAST_PILE` balls, of which `LEAST_LOADED` press on each other and move.
const LEAST_PILE: usize = 128;
const LEAST_LOADED: usize = 8;
/// A pile flows once touching balls slide past each other at this many radii per second (root mean square).
const STIRRED: f64 = 1.0;
/// A pile is calm at this many radii per second. It is at rest once no ball is faster than that, or gains that much
/// speed in `CALM_TIME`.
const CALM: f64 = 0.02;
pub const CALM_TIME: f64 = 1.0 / 64.0;
/// Above this mass ratio, the jitter of small steps exceeds `CALM`, and grows in proportion to the ratio.
const USUAL_RATIO: f64 = 12.0;
/// Above this mass ratio, the jitter is too large to count as rest.
const RESTING_RATIO: f64 = 128.0;
/// A flow that is not stirred for this many seconds, and does not rest, is left to the island's solver.
const PATIENCE: f32 = 8.0;
/// Two grains touch within this share of a radius.
pub const TOUCHING: f64 = 0.01;

#[derive(Debug, Default)]
pub struct Piles {
    /// Every ball that could be a grain or presses on a grain, and the pairs among them.
    grains: Vec<Grain>,
    pairs: Vec<Contact>,
    /// A union-find forest over the grains, and the totals of the pile at each root.
    parents: Vec<u32>,
    pub all: Vec<Pile>,
    /// Each grain's index within its pile.
    places: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pile {
    balls: usize,
    loaded: usize,
    /// How many loaded balls flowed in the last substep, and how many are steered.
    flowing: usize,
    steered: usize,
    cannot_flow: bool,
    pub idle_for: f32,
    touches: usize,
    /// The sum of the squared relative speeds of the touching pairs, in radii per second.
    stir: f64,
    /// The greatest mass and inverse mass.
    extremes: DVec2,
}

impl Pile {
    fn mass_ratio(&self) -> f64 {
        self.extremes.element_product()
    }

    /// The speed, in radii per second, below which the pile's motion is only the jitter of small steps.
    pub fn calm(&self) -> f64 {
        CALM * (self.mass_ratio() / USUAL_RATIO).max(1.0)
    }

    fn slides_at(&self, least: f64) -> bool {
        self.stir > least * least * self.touches as f64 || self.steered >= LEAST_LOADED
    }

    pub fn is_stirred(&self) -> bool {
        self.slides_at(STIRRED + 2.0 * self.calm())
    }

    /// Whether a flow that has begun continues. Once it is calm, it continues only if it `may_rest`.
    pub fn goes_on(&self, may_rest: bool) -> bool {
        let may_rest = may_rest && self.mass_ratio() <= RESTING_RATIO;
        self.has_flowed() && self.idle_for < PATIENCE && (may_rest || self.slides_at(self.calm()))
    }

    fn has_flowed(&self) -> bool {
        2 * self.flowing > self.loaded
    }

    pub fn may_flow(&self) -> bool {
        self.balls >= LEAST_PILE
            && self.loaded >= LEAST_LOADED
            && !self.cannot_flow
            && (self.is_stirred() || self.goes_on(true))
    }
}

#[inline]
fn is_loaded(Body { state, scratch, .. }: &Body) -> bool {
    state.in_island && (state.flows.is_some() || !state.at_rest || scratch.written > 0.0)
}

/// Whether any pile could flow. If so, every sleeping ball within the [`reach`] of an awake ball must be woken.
pub fn may_flow(bodies: &[Body], awake: &[u32]) -> bool {
    let mut loaded = awake.iter().filter(|&&ball| is_loaded(&bodies[ball as usize]));
    bodies.len() >= LEAST_PILE && loaded.nth(LEAST_LOADED - 1).is_some()
}

/// How far beyond its radius a ball looks for contacts when it is a grain.
#[inline]
pub fn reach(body: &Body, substep: f64) -> f64 {
    let speed = body.flight.path.velocity.length() + f64::from(body.scratch.written);
    SKIN * body.flight.radius + speed * substep
}

impl Piles {
    /// Groups the `awake` balls into piles. Returns false if they overlap too much for their pairs to be listed.
    pub fn find(&mut self, at: &mut Instant, awake: &[u32], lister: &mut Lister) -> bool {
        let substep = at.until - at.now;
        self.grains.clear();
        self.all.clear();
        for &ball in awake {
            let body = &mut at.bodies[ball as usize];
            if body.flight.due <= at.now {
                medium::refresh(at.context, body);
            }
            let (can_flow, is_loaded) = (can_flow(body, substep), is_loaded(body));
            if body.properties.kind == BallKind::Solid
                && body.meets_balls()
                && (can_flow || body.state.in_island)
            {
                self.grains.push(Grain::new(ball, body, [at.now, at.until]));
                self.all.push(Pile {
                    balls: 1,
                    loaded: is_loaded.into(),
                    flowing: (is_loaded && body.state.flows.is_some()).into(),
                    idle_for: body.state.flows.unwrap_or(0.0),
                    steered: (is_loaded && body.scratch.steering > 0.0).into(),
                    cannot_flow: !can_flow,
                    extremes: DVec2::new(body.properties.mass.into(), body.inverse_mass()),
                    ..Pile::default()
                });
            }
        }
        let count = slices::count_in(substep);
        let seconds = substep * f64::from(LISTED_SLICES.min(count)) / f64::from(count);
        if !lister.pairs(&self.grains, seconds, &mut self.pairs) {
            return false;
        }
        self.join(at.bodies);
        true
    }

    /// Leaves each grain's root as its parent, and the sums of each pile at its root.
    fn join(&mut self, bodies: &[Body]) {
        let Self { grains, pairs, parents, all: piles, places } = self;
        places.clear();
        parents.clear();
        parents.extend(0..grains.len() as u32);
        for pair in pairs {
            let [a, b] = [pair.a, pair.b].map(|it| &grains[it as usize]);
            let layers = [a, b].map(|grain| bodies[grain.ball as usize].properties.layers);
            let reach = (1.0 + TOUCHING) * (a.radius + b.radius);
            let pile = &mut piles[pair.a as usize];
            pile.cannot_flow |= !layers[0].meet(layers[1]);
            if a.position.distance_squared(b.position) < reach * reach {
                pile.touches += 1;
                pile.stir += a.velocity.distance_squared(b.velocity) / (a.radius * b.radius);
                pair.gap = -1.0;
            }
            let [a, b] = [pair.a, pair.b].map(|mut grain| {
                while parents[grain as usize] != grain {
                    parents[grain as usize] = parents[parents[grain as usize] as usize];
                    grain = parents[grain as usize];
                }
                grain
            });
            parents[a.max(b) as usize] = a.min(b);
        }
        // A parent comes before its child, so one pass in order is enough.
        for grain in 0..parents.len() {
            parents[grain] = parents[parents[grain] as usize];
            let own = core::mem::take(&mut piles[grain]);
            let all = &mut piles[parents[grain] as usize];
            places.push(all.balls as u32);
            *all = Pile {
                balls: all.balls + own.balls,
                loaded: all.loaded + own.loaded,
                flowing: all.flowing + own.flowing,
                steered: all.steered + own.steered,
                cannot_flow: all.cannot_flow | own.cannot_flow,
                idle_for: all.idle_for.max(own.idle_for),
                touches: all.touches + own.touches,
                stir: all.stir + own.stir,
                extremes: all.extremes.max(own.extremes),
            };
        }
    }

    /// Copies one pile into `slices`, with its saved loads. Returns false if a nearby wall prevents it from flowing.
    pub fn gather(
        &self,
        world: (WallView, &[Body]),
        [now, until]: [f64; 2],
        root: u32,
        slices: &mut Slices,
    ) -> bool {
        let (Self { grains, parents, places, .. }, bodies) = (self, world.1);
        slices.grains.clear();
        slices.grains.extend(grains.iter().zip(parents).filter(|it| *it.1 == root).map(|it| *it.0));
        slices.fit(bodies, until - now, self.all[root as usize].mass_ratio());
        slices.pairs.clear();
        for pair in self.pairs.iter().filter(|pair| parents[pair.a as usize] == root) {
            let mut contact =
                Contact { a: places[pair.a as usize], b: places[pair.b as usize], ..*pair };
            let [a, b] = [pair.a, pair.b].map(|it| &grains[it as usize]);
            let [first, second] = [a, b].map(|grain| &bodies[grain.ball as usize]);
            if pair.gap < 0.0
                && let Some(link) =
                    first.state.load(second.key, 0).or_else(|| second.state.load(first.key, 0))
            {
                let give = slices.stiffness(a.inverse_mass + b.inverse_mass).recip();
                contact.compression = f64::from(link.force) * give;
                contact.slip = Angular::widened(-link.friction) * give;
            }
            slices.pairs.push(contact);
        }
        let seconds = slices.listed_time(0);
        slices.lister.walls(world, &mut slices.grains, seconds, &mut slices.walls)
    }
}
