//! Finds the hits that a step does not detect by itself, from the legs that the balls flew. These are hits of a shot on
//! a ball where either is a ghost, and hits on a shot's [own target](Relation::Aimed).

use bevy_platform::collections::{HashMap, HashSet};
use smallvec::SmallVec;

use super::Balls;
use super::columns::{BallId, BallRef};
use crate::Key;
use crate::body::{BallKind, Relation};
use crate::broad_phase::{Found, SwarmIndex};
use crate::contact::WallView;
use crate::context::StepContext;
use crate::dimension::{Linear, Stored, Vector};
use crate::event::{Event, EventKind, Leg};
use crate::geometry::{Bounds, Parabola, Piece};
use crate::journal::Journal;
use crate::tolerance::{LEFT, safe_radius, slop};
use crate::walls::Wall;

/// Two balls touch at the sum of their radii plus this fraction. Then round numbers never put a touch exactly at the
/// end of a step, where rounding error could count it twice or not at all.
const HAIR: f64 = 1.234_567e-9;
/// Two point-sized balls touch within this many times their `safe_radius`.
const POINT_REACH: f64 = 4.0;

#[derive(Debug, Default)]
pub(super) struct Hits {
    /// Each hit of the last step, with the order of its target, and its shot.
    pub found: Vec<((u64, BallId), Event)>,
    /// The hits on breakable walls, each with its damage.
    dents: Vec<(Event, u32)>,
    /// Sorted by target.
    pub aimed: Vec<Aimed>,
    /// The time at which each ball that left play in the last step did so.
    ends: HashMap<Key, f64>,
    /// Each pair of a shot and something that it hit in the last step.
    made: HashSet<[Key; 2]>,
    shots: Vec<(BallId, Bounds)>,
    ranks: Vec<u32>,
    index: SwarmIndex,
    near: Found,
}

/// A shot and a target of its own.
#[derive(Debug)]
pub(super) struct Aimed {
    pub shot: BallId,
    target: Key,
    /// The target has been hit, or one of the two is gone.
    pub is_over: bool,
}

/// One ball's path through a step, for as long as it was in play.
struct Way<'a> {
    ball: BallRef<'a>,
    legs: &'a [Leg],
    end: f64,
}

impl<'a> Way<'a> {
    /// `None` if the ball was out of play throughout.
    fn of((balls, id): (&'a Balls, BallId), ends: &HashMap<Key, f64>, dt: f64) -> Option<Self> {
        let ball = balls.at(id);
        let is_out = ball.cold.state.as_ref().is_some_and(|state| state.ending.is_some());
        let end = if is_out { *ends.get(&ball.key())? } else { dt };
        Some(Self { ball, legs: balls.recorded_legs(id), end })
    }

    /// Each leg, and its end time. The ball stands still before its first leg, or throughout if it has no legs.
    fn stretches(&self) -> impl Iterator<Item = (Leg, f64)> {
        let first = self.legs.first();
        let place = first.map_or(self.ball.exact_position(), |leg| leg.path.position);
        let still = Leg::free(self.ball.key(), Parabola::straight(place, Vector::ZERO));
        let ends = self.legs.iter().map(|leg| leg.start.min(self.end)).chain([self.end]);
        let legs = [still].into_iter().chain(self.legs.iter().copied());
        legs.zip(ends).filter(|(leg, end)| leg.start < *end)
    }

    fn bounds(&self) -> Bounds {
        let parts = self.stretches().map(|(leg, end)| leg.path.bounds(end - leg.start));
        let all = parts.fold(Bounds::around(self.ball.position().wide(), 0.0), Bounds::union);
        all.grown(
            self.radius() + POINT_REACH * safe_radius(0.0, Vector::splat(all.magnitude()), 0.0),
        )
    }

    fn radius(&self) -> f64 {
        self.ball.properties().radius.into()
    }

    /// The times at which this ball starts to touch `other`, each with its own motion then. If `other` is its own
    /// target, an overlap at the start of the step counts too.
    fn entries(&self, other: &Self, is_aimed: bool) -> SmallVec<[(f64, Parabola); 1]> {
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
                let appears = has_jumped || (is_aimed && start == 0.0);
                let lands_in = (appears && seen.position.length() < reach).then_some(0.0);
                let waits = lands_in.into_iter().chain(seen.entries(reach, end - start));
                entries.extend(waits.map(|wait| (start + wait, path.after(wait))));
            }
        }
        entries
    }

    /// The first time that the ball is already inside a wall, either at the start of the step or on leaving a portal.
    fn appearance_in<'b>(
        &self,
        context: &StepContext,
        (wall, pieces): (&Wall, impl Iterator<Item = &'b Piece> + Clone),
    ) -> Option<(f64, Parabola)> {
        let legs = self.stretches().map(|it| it.0).filter(|leg| leg.start == 0.0 || leg.jumps);
        legs.map(|leg| (leg.start, leg.path)).find(|(time, path)| {
            let home = context.frame(wall, *time).to_home(path.position);
            let radius = safe_radius(self.radius(), path.position, path.travel(context.dt));
            let reach = radius + LEFT * slop(path.position, radius);
            let touches = |piece: &Piece| piece.closest_point(home).distance(home) <= reach;
            pieces.clone().any(touches) || Piece::enclose(pieces.clone(), home)
        })
    }

    fn hit(&self, other: Key, (time, path): (f64, Parabola), is_pierce: bool) -> Event {
        Event {
            time,
            rank: (self.ball.order(), self.ball.key()),
            sequence: 0,
            ball: self.ball.key(),
            other,
            position: path.position.narrow(),
            velocity: path.velocity.narrow(),
            kind: EventKind::Hit { is_pierce },
        }
    }
}

impl Hits {
    /// Finds the hits. The last step must have recorded every ball's legs.
    pub fn find(&mut self, balls: &Balls, context: &StepContext) {
        let leaves = |it: &&Event| matches!(it.kind, EventKind::Captured | EventKind::Spent(_));
        self.ends.clear();
        self.ends.extend(balls.journal().events.iter().filter(leaves).map(|it| (it.ball, it.time)));
        self.list_shots(balls, context.dt);
        self.find_on_balls(balls, context.dt);
        if !self.aimed.is_empty() {
            self.find_on_own_targets(balls, context);
        }
    }

    /// Applies the damage of the hits that were found to the breakable walls.
    pub fn wear_walls(&mut self, journal: &mut Journal, context: &StepContext) {
        for (hit, damage) in self.dents.drain(..) {
            let Some((wall, _)) = context.walls.find(hit.other) else { continue };
            let was_broken = WallView::new(context, &journal.damage).is_broken(wall);
            let taken = journal.damage.entry(hit.other).or_insert(0);
            *taken = taken.saturating_add(damage);
            if !was_broken && WallView::new(context, &journal.damage).is_broken(wall) {
                journal.events.push(Event { kind: EventKind::Broke, sequence: u32::MAX, ..hit });
            }
        }
    }

    fn list_shots(&mut self, balls: &Balls, dt: f64) {
        let Self { aimed, ends, shots, ranks, index, .. } = self;
        shots.clear();
        aimed.clear();
        for (shot, ball) in balls.iter().filter(|(_, ball)| ball.is_shot()) {
            shots.extend(Way::of((balls, shot), ends, dt).map(|way| (shot, way.bounds())));
            let state = ball.state();
            let links = state.links.iter().filter(|link| link.relation == Relation::Aimed);
            aimed.extend(links.map(|link| Aimed { shot, target: link.other, is_over: true }));
        }
        aimed.sort_unstable_by_key(|it| it.target);
        ranks.clear();
        ranks.extend(0..shots.len() as u32);
        index.build(ranks, |rank| (shots[rank].1.centre(), shots[rank].1));
    }

    fn find_on_balls(&mut self, balls: &Balls, dt: f64) {
        let Self { found, aimed, ends, shots, index, near, .. } = self;
        for (id, ball) in balls.iter() {
            let first = aimed.partition_point(|it| it.target < ball.key());
            let count = aimed[first..].partition_point(|it| it.target == ball.key());
            let (hunters, its) = (&mut aimed[first..][..count], ball.properties());
            let is_target = its.is_target(&ball.state());
            let way = (is_target || count > 0).then(|| Way::of((balls, id), ends, dt));
            let Some(target) = way.flatten() else { continue };
            hunters.iter_mut().for_each(|it| it.is_over = false);
            for &rank in &*index.in_box(&target.bounds(), 0, near) {
                let shot = shots[rank as usize].0;
                let own = balls.at(shot).properties();
                let is_aimed = hunters.iter().any(|it| it.shot == shot);
                let has_ghost = own.kind == BallKind::Ghost || its.kind == BallKind::Ghost;
                let is_unpaired = if is_target { has_ghost } else { is_aimed };
                let way = (is_unpaired && own.layers.meet(its.layers))
                    .then(|| Way::of((balls, shot), ends, dt));
                let Some(way) = way.flatten() else { continue };
                let entries = way.entries(&target, is_aimed).into_iter();
                let hits = entries.map(|it| way.hit(ball.key(), it, own.kind != BallKind::Solid));
                found.extend(hits.map(|hit| ((ball.order(), shot), hit)));
            }
        }
    }

    /// Adds the hits on own targets that are walls, and notes which shots no longer need their target.
    fn find_on_own_targets(&mut self, balls: &Balls, context: &StepContext) {
        let Self { found, dents, aimed, ends, made, .. } = self;
        let all = balls.journal().events.iter().chain(found.iter().map(|it| &it.1));
        made.clear();
        made.extend(
            all.filter(|it| matches!(it.kind, EventKind::Hit { .. })).map(|it| [it.ball, it.other]),
        );
        for Aimed { shot, target, is_over } in aimed {
            let way = Way::of((balls, *shot), ends, context.dt);
            let Some(way) = way.filter(|way| !made.contains(&[way.ball.key(), *target])) else {
                *is_over = true;
                continue;
            };
            if let Some((wall, pieces)) = context.walls.find(*target) {
                let meets = wall.properties.effect.is_none()
                    && wall.properties.layers_for(true).meet(way.ball.properties().layers);
                let entry = way.appearance_in(context, (wall, pieces)).filter(|_| meets);
                let hit = entry.map(|it| way.hit(*target, it, wall.lets_balls_through()));
                found.extend(hit.map(|hit| ((wall.properties.order, *shot), hit)));
                let damage = way.ball.state().limits.as_ref().map(|limits| limits.damage);
                let can_break =
                    wall.properties.hits_left.is_some() && wall.properties.sensor.is_none();
                dents.extend(hit.zip(damage).filter(|_| can_break && !wall.is_hitbox()));
                *is_over = hit.is_some();
            }
        }
    }
}
