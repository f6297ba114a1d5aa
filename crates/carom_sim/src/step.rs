//! The balls of a world, and their step. The game, snapshots and trial shots all use this same step.

mod census;
mod columns;
mod hits;
#[cfg(not(dim3))]
mod joints;
mod look_ahead;
mod route;
mod spending;
mod worker;
mod workers;

pub use columns::{BallId, BallRef, Outcome};

use std::sync::Arc;

use self::census::Census;
use self::columns::{Cold, Hot, Route, Row};
use self::hits::Hits;
use self::route::Router;
use self::workers::Workers;
use crate::body::{Ball, BallKind, Gait, Properties, Relation, State};
use crate::context::StepContext;
use crate::dimension::Vector32;
use crate::event::{self, Leg, legs_of};
use crate::journal::Journal;
use crate::schedule::{Roster, Scheduler};
use crate::walls::{WallEdits, Way};

/// A new ball shares its `Properties` if they equal any of this many recently created ones.
const RECENT_KINDS: usize = 8;

/// A list of new or edited balls longer than this comes from loading a world, so its extra capacity is freed.
pub const KEPT_ROOM: usize = 1 << 13;

/// Owns balls, and steps them. The caller writes its own changes in, and reads back what a step has changed.
#[derive(Debug, Default)]
pub struct Balls {
    hot: Vec<Hot>,
    cold: Vec<Cold>,
    vacant: Vec<BallId>,
    census: Census,
    /// The accelerations that are added for the next step alone.
    pushes: Vec<(BallId, Vector32)>,
    recent: Vec<Arc<Properties>>,
    /// The number of steps since all routes were last invalidated.
    age: u8,
    edits: WallEdits,
    // The remaining fields are caches and scratch space.
    spare: State,
    workers: Workers,
    roster: Roster,
    scheduler: Scheduler,
    hits: Hits,
    ways: Vec<Way>,
    /// The legs of the scheduled balls, sorted by ball.
    legs: Vec<Leg>,
    /// The slots of the scheduled balls that the step did not change, which may fall asleep.
    candidates: Vec<u32>,
}

/// A clone has none of the caches, but continues bit for bit as the original does.
impl Clone for Balls {
    fn clone(&self) -> Self {
        let (mut hot, cold, vacant) = (self.hot.clone(), self.cold.clone(), self.vacant.clone());
        hot.iter_mut().for_each(|hot| hot.outcome = Outcome::Skipped);
        let (census, pushes) = (self.census, self.pushes.clone());
        Self { hot, cold, vacant, census, pushes, ..Self::default() }
    }
}

impl Balls {
    pub fn len(&self) -> usize {
        self.hot.len() - self.vacant.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, id: BallId) -> Option<BallRef<'_>> {
        let (hot, cold) = (self.hot.get(id.0 as usize)?, self.cold.get(id.0 as usize)?);
        (hot.route != Route::Vacant).then_some(BallRef { hot, cold })
    }

    /// As `get`, but `id` must belong to an existing ball.
    #[inline]
    pub fn at(&self, id: BallId) -> BallRef<'_> {
        BallRef { hot: &self.hot[id.0 as usize], cold: &self.cold[id.0 as usize] }
    }

    pub fn iter(&self) -> impl Iterator<Item = (BallId, BallRef<'_>)> + Clone {
        (0..self.hot.len() as u32).filter_map(|row| Some((BallId(row), self.get(BallId(row))?)))
    }

    /// Reserves capacity for this many more balls, with little to spare.
    pub fn reserve(&mut self, more: usize) {
        let more = more.saturating_sub(self.vacant.len());
        if self.hot.capacity() < self.hot.len() + more {
            self.hot.reserve_exact(more + self.hot.len() / 8);
            self.cold.reserve_exact(more + self.cold.len() / 8);
        }
    }

    /// Adds a ball. Its key must differ from every other ball's.
    pub fn insert(&mut self, ball: Ball) -> BallId {
        let id = self.vacant.pop().unwrap_or_else(|| {
            let properties = self.share(&ball.properties);
            self.hot.push(Hot::default());
            self.cold.push(Cold::new(properties));
            BallId(self.hot.len() as u32 - 1)
        });
        self.replace(id, ball);
        id
    }

    /// Replaces the ball at `id`, which must exist. A push that it already has is kept, so it must not be given
    /// another.
    pub fn replace(&mut self, id: BallId, ball: Ball) {
        self.pushes.extend((ball.push != Vector32::ZERO).then_some((id, ball.push)));
        self.leave_census(id);
        self.census.count(ball.properties.kind, &ball.state, 1);
        let old = &self.cold[id.0 as usize];
        if ball.properties.kind == BallKind::Ghost || (old.order, old.key) != (ball.order, ball.key)
        {
            self.unschedule(id);
        }
        if *self.cold[id.0 as usize].properties != ball.properties {
            self.cold[id.0 as usize].properties = self.share(&ball.properties);
        }
        let mut row =
            Row { hot: &mut self.hot[id.0 as usize], cold: &mut self.cold[id.0 as usize] };
        self.spare = row.edit(ball, &mut self.workers.main.boxes);
    }

    /// Takes a spare state whose allocations the next inserted ball can reuse, so that bullets allocate nothing.
    pub fn take_spare(&mut self) -> State {
        core::mem::take(&mut self.spare)
    }

    pub fn edit(&mut self, id: BallId, edit: impl FnOnce(&mut Ball)) {
        if let Some(mut ball) = self.get(id).map(BallRef::to_ball) {
            edit(&mut ball);
            self.replace(id, ball);
        }
    }

    /// Sets a velocity, which is the most common edit, without copying the ball. `id` must belong to an existing ball.
    #[inline]
    pub fn set_velocity(&mut self, id: BallId, velocity: Vector32) {
        Row { hot: &mut self.hot[id.0 as usize], cold: &mut self.cold[id.0 as usize] }
            .set_velocity(velocity);
    }

    /// As `set_velocity`, for the velocity that a walker wants. Returns false unless the ball is a walker with this
    /// gait.
    #[inline]
    pub fn try_to_steer(&mut self, id: BallId, wanted: Vector32, gait: Gait) -> bool {
        let state = self.cold[id.0 as usize].state.as_deref_mut();
        let walk = state.and_then(|it| it.walk.as_deref_mut()).filter(|it| it.gait == gait);
        let Some(old) = walk.map(|it| core::mem::replace(&mut it.wanted, wanted)) else {
            return false;
        };
        if old != wanted {
            self.set_velocity(id, self.hot[id.0 as usize].velocity);
        }
        true
    }

    pub fn remove(&mut self, id: BallId) {
        if self.get(id).is_some() {
            self.unschedule(id);
            self.leave_census(id);
            self.pushes.retain(|push| push.0 != id);
            self.hot[id.0 as usize] = Hot::default();
            self.vacant.push(id);
        }
    }

    pub(crate) fn has_pushes(&self) -> bool {
        !self.pushes.is_empty()
    }

    /// Sets whether later steps record a ball's legs.
    pub fn set_traced(&mut self, id: BallId, traced: bool) {
        if self.get(id).is_some_and(|ball| ball.cold.traced != traced) {
            self.edit(id, |ball| ball.traced = traced);
        }
    }

    /// The path of a traced ball in the last step. It is empty if the ball slept.
    #[inline]
    pub fn legs(&self, id: BallId) -> &[Leg] {
        if self.get(id).is_some_and(|ball| ball.cold.traced) { self.recorded_legs(id) } else { &[] }
    }

    /// As `legs`, but for any ball whose legs the last step recorded.
    #[inline]
    fn recorded_legs(&self, id: BallId) -> &[Leg] {
        match self.get(id).filter(|ball| ball.outcome() != Outcome::Skipped) {
            None => &[],
            Some(BallRef { cold: &Cold { legs: [start, end], key, .. }, .. }) if start == end => {
                legs_of(&self.legs, key)
            }
            Some(ball) => {
                &self.workers.legs(id)[ball.cold.legs[0] as usize..ball.cold.legs[1] as usize]
            }
        }
    }

    /// Invalidates every route. Call it when the static walls, the budget or the time step change.
    pub fn invalidate(&mut self) {
        self.age = 0;
    }

    /// Invalidates only the routes that these changes to the static walls affect, and empties `edits`.
    pub fn take_edits(&mut self, edits: &mut WallEdits) {
        // Edits that are still stored here were never used, because the world was paused.
        if edits.is_everywhere || self.edits.areas().next().is_some() {
            self.invalidate();
        }
        core::mem::swap(&mut self.edits, edits);
        edits.clear();
    }

    /// Advances every ball by one step.
    pub fn step(&mut self, context: &StepContext) {
        let mut pushes = core::mem::take(&mut self.pushes);
        for (id, push) in &mut pushes {
            self.edit(*id, |ball| {
                let own = &mut ball.properties.acceleration;
                *push = core::mem::replace(own, *own + *push);
            });
        }
        #[cfg(not(dim3))]
        if context.walls.moving.has_joints() || !self.scheduler.tied().is_empty() {
            self.fly_with_joints(context);
        } else {
            self.fly(context);
        }
        #[cfg(dim3)]
        self.fly(context);
        event::sort(&mut self.journal_mut().events);
        for (id, own) in pushes.drain(..) {
            self.amend(id, Outcome::Skipped, |ball| ball.properties.acceleration = own);
        }
        self.pushes = pushes;
    }

    fn fly(&mut self, context: &StepContext) {
        if self.age == 0 {
            self.roster.dismiss_all();
        }
        let traces_all = self.census.has_unpaired_targets();
        let tied = self.scheduler.tied();
        let router = Router { context, age: self.age, edits: &self.edits, traces_all, tied };
        self.roster.traces_all = traces_all;
        self.legs.clear();
        self.workers.run(&mut self.hot, &mut self.cold, &router);
        self.age = self.age.saturating_add(1);
        self.edits.areas().for_each(|&area| self.roster.disturb(area));
        self.edits.clear();
        if !self.workers.main.joining.is_empty() || !self.roster.bodies.is_empty() {
            self.enrol();
            self.run_roster(context);
        }
        if traces_all {
            let mut hits = core::mem::take(&mut self.hits);
            hits.find(self, context);
            spending::add_hits(self, &mut hits.found);
            hits.wear_walls(self.journal_mut(), context);
            for id in hits.aimed.iter().filter(|it| it.is_over).map(|it| it.shot) {
                self.amend(id, Outcome::Changed, |ball| ball.state.unlink_all(Relation::Aimed));
            }
            self.hits = hits;
        }
    }

    /// Edits a ball as part of the last step, and raises its outcome to at least `least`.
    fn amend(&mut self, id: BallId, least: Outcome, edit: impl FnOnce(&mut Ball)) {
        let outcome = self.hot[id.0 as usize].outcome;
        // A ball that slept flew no legs. Its range is from the last step in which it was awake.
        let legs = if outcome == Outcome::Skipped { [0; 2] } else { self.cold[id.0 as usize].legs };
        self.edit(id, edit);
        (self.hot[id.0 as usize].outcome, self.cold[id.0 as usize].legs) =
            (outcome.max(least), legs);
        self.workers.main.has_changed = true;
    }

    fn leave_census(&mut self, id: BallId) {
        let mut census = self.census;
        self.get(id).iter().for_each(|it| census.count(it.properties().kind, &it.state(), -1));
        self.census = census;
    }

    /// Whether any ball has touched a breakable wall since this `Balls` was created or cloned.
    pub fn has_met_breakable(&self) -> bool {
        self.workers.main.stepper.has_met_breakable
    }

    /// The last step's events, in order, and its damage.
    pub fn journal(&self) -> &Journal {
        &self.workers.main.stepper.journal
    }

    pub fn journal_mut(&mut self) -> &mut Journal {
        &mut self.workers.main.stepper.journal
    }

    /// Whether the last step changed any ball.
    pub fn has_changed(&self) -> bool {
        self.workers.main.has_changed
    }

    /// Whether any ball was awake in the last step.
    pub fn has_stepped(&self) -> bool {
        self.workers.main.has_stepped
    }

    /// Whether no ball had to deal with a wall or another ball in the last step, so that the step was cheap.
    pub(crate) fn was_quiet(&self) -> bool {
        !self.workers.main.has_met_walls && self.roster.bodies.is_empty()
    }

    fn share(&mut self, properties: &Properties) -> Arc<Properties> {
        if let Some(known) = self.recent.iter().find(|known| ***known == *properties) {
            return known.clone();
        }
        self.recent.truncate(RECENT_KINDS - 1);
        self.recent.insert(0, Arc::new(*properties));
        self.recent[0].clone()
    }

    fn unschedule(&mut self, id: BallId) {
        let cold = &mut self.cold[id.0 as usize];
        if core::mem::take(&mut cold.is_enrolled) {
            self.roster.dismiss((cold.order, cold.key));
        }
    }

    /// Copies into the roster the balls that are new to it, or have been edited.
    fn enrol(&mut self) {
        let Self { hot, cold, roster, workers, .. } = self;
        let joining = &mut workers.main.joining;
        let read = |id: BallId| BallRef { hot: &hot[id.0 as usize], cold: &cold[id.0 as usize] };
        joining.sort_unstable_by_key(|&(rank, _)| rank);
        joining.retain(|&(rank, id)| {
            !roster.try_to_edit(rank, |body| {
                let ball = read(id);
                (body.row, body.properties, body.traced) =
                    (id.0, *ball.properties(), ball.cold.traced);
                body.state.copy_from(&ball.state());
            })
        });
        roster.drop_dismissed();
        roster.join(joining.drain(..).map(|(_, id)| (id.0, read(id).to_ball())));
        joining.shrink_to(KEPT_ROOM);
    }

    fn run_roster(&mut self, context: &StepContext) {
        let Self { hot, cold, roster, workers, legs, candidates, .. } = self;
        roster.ready(context);
        if roster.is_asleep() {
            return;
        }
        let main = &mut workers.main;
        // The scheduler sorts the journal's legs, but the legs of lone balls must keep their indices.
        core::mem::swap(legs, &mut main.stepper.journal.legs);
        self.scheduler.step(context, &mut main.stepper, roster);
        core::mem::swap(legs, &mut main.stepper.journal.legs);
        for rank in 0..roster.awake().len() {
            let slot = roster.awake()[rank];
            let body = &roster.bodies[slot as usize];
            let mut row =
                Row { hot: &mut hot[body.row as usize], cold: &mut cold[body.row as usize] };
            let has_changed = row.store(body, &mut main.boxes);
            let is_tied = || self.scheduler.tied().binary_search(&body.key).is_ok();
            let stays = (body.properties.kind != BallKind::Ghost || is_tied())
                && body.state.check().is_ok();
            (row.hot.route, row.cold.legs) =
                (if stays { Route::Scheduled } else { Route::Unknown }, [0; 2]);
            row.cold.is_enrolled = stays;
            (main.has_changed, main.has_stepped) = (main.has_changed | has_changed, true);
            if !stays {
                roster.dismiss(body.rank());
            } else if body.is_calm && !has_changed {
                candidates.push(slot);
            }
        }
        roster.offer_sleep(context, candidates);
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::Vec2;

    use super::*;
    use crate::shape::WallShape;
    use crate::testing::{Dice, Room, ball};

    /// Impacts of equal elastic balls of radius 1, by testing every pair after every impact.
    fn by_brute_force(
        mut balls: Vec<[bevy_math::DVec2; 2]>,
        mut left: f64,
    ) -> Vec<[bevy_math::DVec2; 2]> {
        loop {
            let mut first = (left, 0, 0);
            for (a, b) in (0..balls.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let (offset, velocity) = (balls[a][0] - balls[b][0], balls[a][1] - balls[b][1]);
                let (half, rate) = (offset.dot(velocity), velocity.length_squared());
                let time =
                    (-half - (half * half - rate * (offset.length_squared() - 4.0)).sqrt()) / rate;
                if half < 0.0 && time < first.0 {
                    first = (time, a, b);
                }
            }
            let (time, a, b) = first;
            balls.iter_mut().for_each(|[position, velocity]| *position += *velocity * time);
            if a == b {
                return balls;
            }
            let normal = (balls[a][0] - balls[b][0]).normalize();
            let exchange = normal * (balls[a][1] - balls[b][1]).dot(normal);
            (balls[a][1], balls[b][1], left) =
                (balls[a][1] - exchange, balls[b][1] + exchange, left - time);
        }
    }

    #[test]
    fn scheduler_takes_the_impacts_that_a_search_of_all_pairs_does() {
        let (mut dice, room, mut impacts) = (Dice::new(1), Room::default(), 0);
        for dt in [0.02, 0.1, 0.3] {
            let start: Vec<_> = (0..100_u8)
                .map(|rank| {
                    [
                        Vec2::new((rank % 10).into(), (rank / 10).into()) * 3.0,
                        dice.point(25.0).as_vec2(),
                    ]
                })
                .collect();
            let mut balls = Balls::default();
            for (key, [position, velocity]) in (0..).zip(&start) {
                balls.insert(ball(key, *position, *velocity));
            }
            balls.step(&room.context(dt));
            impacts += balls.journal().events.len();
            let wanted =
                by_brute_force(start.iter().map(|it| it.map(|it| it.as_dvec2())).collect(), dt);
            for ((_, found), wanted) in balls.iter().zip(wanted) {
                assert!(found.position().as_dvec2().distance(wanted[0]) < 1e-4);
            }
        }
        assert!(impacts > 100);
    }

    fn crowd(dice: &mut Dice) -> Balls {
        let mut balls = Balls::default();
        for rank in 0..12_u8 {
            let place = Vec2::X * (3.0 * f32::from(rank) - 16.0);
            let mut ball = ball(rank.into(), place, dice.point(40.0).as_vec2());
            ball.properties.kind = if rank % 2 == 0 { BallKind::Ghost } else { BallKind::Solid };
            ball.traced = rank % 3 == 0;
            balls.insert(ball);
        }
        balls
    }

    fn all(balls: &Balls) -> Vec<(Ball, Vec<Leg>)> {
        balls.iter().map(|(id, ball)| (ball.to_ball(), balls.legs(id).to_vec())).collect()
    }

    #[test]
    fn clone_goes_on_as_its_original_does_through_edits_and_removals() {
        let room = Room::default().with(WallShape::Circle(30.0), 0.9, 0.1);
        let (context, mut dice) = (room.context(1.0 / 64.0), Dice::new(2));
        let mut balls = crowd(&mut dice);
        for step in 0..400 {
            let id = BallId(dice.0.u32(..12));
            match step % 40 {
                0 => balls.edit(id, |ball| ball.state.velocity = dice.point(40.0).as_vec2()),
                10 => balls.edit(id, |ball| ball.properties.kind = BallKind::Ghost),
                20 => balls.remove(id),
                30 => _ = balls.insert(ball(100 + step, Vec2::Y * 20.0, Vec2::NEG_Y * 30.0)),
                _ => {}
            }
            let mut clone = balls.clone();
            clone.step(&context);
            balls.step(&context);
            assert_eq!(all(&clone), all(&balls), "step {step}");
        }
    }

    #[test]
    fn setting_a_velocity_gives_the_bits_that_replacing_the_ball_does() {
        let room = Room::default().with(WallShape::Circle(30.0), 0.5, 0.1);
        let (context, mut dice) = (room.context(1.0 / 64.0), Dice::new(3));
        let mut quick = crowd(&mut dice);
        let mut slow = quick.clone();
        for step in 0..600 {
            // Some balls are written in many consecutive steps, and some are left to coast.
            for id in (0..step / 20 % 8).map(BallId) {
                let velocity = dice.point(40.0).as_vec2();
                quick.set_velocity(id, velocity);
                slow.edit(id, |ball| ball.state.velocity = velocity);
            }
            [&mut quick, &mut slow].into_iter().for_each(|balls| balls.step(&context));
            assert_eq!(all(&quick), all(&slow), "step {step}");
        }
    }

    #[test]
    fn removed_ball_is_struck_by_none_and_gives_its_row_to_the_next() {
        let (room, mut balls) = (Room::default(), Balls::default());
        let cue = balls.insert(ball(0, Vec2::ZERO, Vec2::X));
        let target = balls.insert(ball(1, Vec2::X * 4.0, Vec2::ZERO));
        balls.step(&room.context(1.0));
        balls.remove(target);
        assert_eq!(balls.insert(ball(2, Vec2::Y * 9.0, Vec2::ZERO)), target);
        (0..5).for_each(|_| balls.step(&room.context(1.0)));
        assert_eq!((balls.len(), balls.get(cue).unwrap().position()), (2, Vec2::X * 6.0));
    }
}
