//! The hits of shots on balls, where one of the two is a ghost. The scheduler never pairs those, so they
//! are read off the legs that were flown.

use bevy_math::DVec2;
use bevy_platform::collections::HashMap;
use smallvec::SmallVec;

use super::Balls;
use super::columns::{BallId, BallRef};
use crate::Key;
use crate::body::BallKind;
use crate::broad_phase::{Found, SwarmIndex};
use crate::event::{Event, EventKind, Leg};
use crate::geometry::{Bounds, Parabola};
use crate::tolerance::safe_radius;

/// Two balls touch this share further apart than their radii. Round numbers then never put a touch on the
/// very end of a step, where rounding would decide whether it is counted twice or not at all.
const HAIR: f64 = 1.234_567e-9;
/// Two points touch within this many of the radii with which they fly.
const POINT_REACH: f64 = 4.0;

/// How many balls there are of each kind: those that are no shots, and those that are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Census([[usize; 2]; 3]);

impl Census {
    #[inline]
    pub fn of(&mut self, kind: BallKind, is_shot: bool) -> &mut usize {
        &mut self.0[kind as usize][usize::from(is_shot)]
    }

    /// Whether there is a shot and a target of which one is a ghost.
    pub fn has_unpaired_targets(mut self) -> bool {
        let [ghost, solid, sensor] = [BallKind::Ghost, BallKind::Solid, BallKind::Sensor]
            .map(|kind| [false, true].map(|is_shot| *self.of(kind, is_shot) > 0));
        (ghost[1] && (ghost[0] || solid[0] || solid[1] || sensor[0]))
            || (ghost[0] && (solid[1] || sensor[1]))
    }
}

#[derive(Debug, Default)]
pub(super) struct Hits {
    /// Each hit of the last step, with the order of its target, and its shot.
    pub found: Vec<((u64, BallId), Event)>,
    /// When each ball that left play in that step did so.
    ends: HashMap<Key, f64>,
    shots: Vec<(BallId, Bounds)>,
    ranks: Vec<u32>,
    index: SwarmIndex,
    near: Found,
}

/// One ball's way through a step, for as long as it was in play.
struct Way<'a> {
    ball: BallRef<'a>,
    legs: &'a [Leg],
    end: f64,
}

impl Way<'_> {
    /// Each leg, and when it ends. A ball stands still until its first, or throughout if it has none.
    fn stretches(&self) -> impl Iterator<Item = (Leg, f64)> {
        let first = self.legs.first();
        let place = first.map_or(self.ball.position().as_dvec2(), |leg| leg.path.position);
        let still = Leg::free(self.ball.key(), Parabola::straight(place, DVec2::ZERO));
        let ends = self.legs.iter().map(|leg| leg.start.min(self.end)).chain([self.end]);
        let legs = [still].into_iter().chain(self.legs.iter().copied());
        legs.zip(ends).filter(|(leg, end)| leg.start < *end)
    }

    fn bounds(&self) -> Bounds {
        let parts = self.stretches().map(|(leg, end)| leg.path.bounds(end - leg.start));
        let all = parts.fold(Bounds::around(self.ball.position().as_dvec2(), 0.0), Bounds::union);
        all.grown(
            self.radius() + POINT_REACH * safe_radius(0.0, DVec2::splat(all.magnitude()), 0.0),
        )
    }

    fn radius(&self) -> f64 {
        self.ball.properties().radius.into()
    }

    /// When it comes to touch another, with its own motion then.
    fn entries(&self, other: &Self) -> SmallVec<[(f64, Parabola); 1]> {
        let mut entries = SmallVec::new();
        for (own, own_end) in self.stretches() {
            for (its, its_end) in other.stretches() {
                let (start, end) = (own.start.max(its.start), own_end.min(its_end));
                if start >= end {
                    continue;
                }
                let [path, target] = [own, its].map(|leg| leg.path.after(start - leg.start));
                let least = POINT_REACH * safe_radius(0.0, path.position, 0.0);
                let reach = (self.radius() + other.radius()).max(least) * (1.0 + HAIR);
                let seen = path.relative_to(&target);
                let has_jumped = [own, its].iter().any(|leg| leg.jumps && leg.start == start);
                let lands_in = (has_jumped && seen.position.length() < reach).then_some(0.0);
                let waits = lands_in.into_iter().chain(seen.entries(reach, end - start));
                entries.extend(waits.map(|wait| (start + wait, path.after(wait))));
            }
        }
        entries
    }
}

impl Hits {
    /// After a step of `dt` that recorded every ball's legs.
    pub fn find(&mut self, balls: &Balls, dt: f64) {
        let Self { found, ends, shots, ranks, index, near } = self;
        let leaves = |it: &&Event| matches!(it.kind, EventKind::Captured | EventKind::Spent(_));
        ends.clear();
        ends.extend(balls.journal().events.iter().filter(leaves).map(|it| (it.ball, it.time)));
        let way_of = |(id, ball): (BallId, BallRef<'_>)| {
            let is_out = ball.cold.state.as_ref().is_some_and(|state| state.ending.is_some());
            let end = if is_out { *ends.get(&ball.key())? } else { dt };
            Some(Way { ball: balls.at(id), legs: balls.recorded_legs(id), end })
        };
        shots.clear();
        let all = balls.iter().filter(|(_, ball)| ball.is_shot());
        shots.extend(all.filter_map(|it| Some((it.0, way_of(it)?.bounds()))));
        ranks.clear();
        ranks.extend(0..shots.len() as u32);
        index.build(ranks, |rank| (shots[rank].1.centre(), shots[rank].1));
        let targets = balls.iter().filter(|(_, ball)| ball.properties().is_target(&ball.state()));
        for target in targets.filter_map(way_of) {
            for &rank in &*index.in_box(&target.bounds(), 0, near) {
                let (id, shot) = (shots[rank as usize].0, balls.at(shots[rank as usize].0));
                let [own, its] = [shot, target.ball].map(BallRef::properties);
                let is_unpaired = own.kind == BallKind::Ghost || its.kind == BallKind::Ghost;
                if !is_unpaired || !own.layers.meet(its.layers) {
                    continue;
                }
                let entries = way_of((id, shot)).into_iter().flat_map(|way| way.entries(&target));
                found.extend(entries.map(|(time, path)| {
                    let event = Event {
                        time,
                        rank: (shot.order(), shot.key()),
                        sequence: 0,
                        ball: shot.key(),
                        other: target.ball.key(),
                        position: path.position.as_vec2(),
                        velocity: path.velocity.as_vec2(),
                        kind: EventKind::Hit { is_pierce: own.kind != BallKind::Solid },
                    };
                    ((target.ball.order(), id), event)
                }));
            }
        }
    }
}
