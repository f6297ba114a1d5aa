//! A copy of the world that can be run ahead.

mod ball;
mod path;
mod prediction;

pub use ball::SnapshotBall;
pub use path::{PathLine, PredictedPath};
pub use prediction::{Prediction, SnapshotEnd};

use core::fmt;

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;
use carom_sim::Key;
use carom_sim::body::{self, BallKind, Ending, State};
use carom_sim::fault::{Fault, bounded_vector, non_negative};
use carom_sim::simulation::Simulation;
use carom_sim::step::{BallId, BallRef};

use self::prediction::Record;
use crate::common::ball::Ball;
use crate::common::drive::WallDrive;
use crate::common::events::SnapshotEvent;
use crate::common::plane::Sighting;
use crate::common::pose::Poses;
use crate::common::projectile::Projectile;
use crate::common::settings::BounceSettings;
use crate::common::spin::BallSpin;
use crate::common::surface::{BounceLayers, BounceMaterial};
use crate::dimension::Vector32;

/// A run ends after this many steps, which is about 17 minutes at 64 Hz.
const MOST_STEPS: u32 = 1 << 16;
/// A run also ends once it holds this many points and events.
const MOST_HELD: usize = 1 << 20;
/// The relative rounding error by which an `f32` time may exceed a whole number of steps without adding a step.
const TIME_ROUNDING: f64 = 1.0e-6;
/// The spawn order of the first added ball. It comes after every ball that a game can spawn.
const FIRST_ADDED: u64 = u64::MAX - u32::MAX as u64;

/// An owned copy of the balls and walls, which you can change and run without affecting the game. Get one from
/// [`PathPreview::snapshot`](crate::preview::PathPreview::snapshot).
///
/// It runs the same steps as the game, so it matches the real flight bit for bit. It is `Send`. A clone copies only the
/// balls and the poses of moving walls. Times are in seconds from when the snapshot was taken.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::events::Fault;
/// use bevy_carom::preview::{Snapshot, SnapshotEnd, SnapshotEvent};
///
/// /// The first of 36 shots that sends any ball into a sensor.
/// fn find_pot(table: &Snapshot, cue_ball: Entity) -> Result<Option<Vec2>, Fault> {
///     for step in 0..36 {
///         let velocity = 600.0 * Vec2::from_angle((10.0 * step as f32).to_radians());
///         let mut trial = table.clone();
///         trial.set_velocity(cue_ball, velocity)?;
///         let run = trial.run_until(8.0, |event| matches!(event, SnapshotEvent::SensorEntered(_)))?;
///         if let SnapshotEnd::Event(_) = run.end {
///             return Ok(Some(velocity));
///         }
///     }
///     Ok(None)
/// }
/// ```
///
/// # Errors
/// A method that is given a bad value, or an entity that is not in the snapshot, returns the [`Fault`] and changes
/// nothing.
#[derive(Clone)]
pub struct Snapshot {
    world: Simulation,
    /// Sorted by key.
    ids: Vec<(Key, BallId)>,
    settings: BounceSettings,
    steps: u64,
    added: u32,
    is_tracing: bool,
    /// With a [`GamePlane`](crate::plugins::GamePlane): the conversion and the original value of each transform in the
    /// snapshot.
    sightings: HashMap<Key, (Sighting, Transform)>,
}

impl Snapshot {
    pub(super) fn new(world: Simulation, settings: BounceSettings, poses: &impl Poses) -> Self {
        let keys = poses.plane().into_iter().flat_map(|_| world.movers.keys());
        let sightings = keys
            .filter_map(|key| Some((key, (poses.sighting_of(key), poses.stored(key)?.transform))))
            .collect();
        let mut ids: Vec<_> = world.balls.iter().map(|(id, ball)| (ball.key(), id)).collect();
        ids.sort_unstable_by_key(|&(key, _)| key);
        Self { world, ids, settings, steps: 0, added: 0, is_tracing: false, sightings }
    }

    /// The seconds that the snapshot has run so far.
    pub fn time(&self) -> f64 {
        self.steps as f64 * self.world.dt()
    }

    /// The length of one step, in seconds.
    pub fn timestep(&self) -> f64 {
        self.world.dt()
    }

    /// The current state of one ball.
    pub fn ball(&self, ball: Entity) -> Result<SnapshotBall, Fault> {
        Ok(SnapshotBall::of(self.world.balls.at(self.ids[self.place_of(ball)?].1)))
    }

    /// Every ball, in the order of spawning.
    pub fn balls(&self) -> impl Iterator<Item = SnapshotBall> {
        let mut balls: Vec<BallRef> =
            self.ids.iter().map(|&(_, id)| self.world.balls.at(id)).collect();
        balls.sort_by_key(|ball| ball.order());
        balls.into_iter().map(SnapshotBall::of)
    }

    /// Whether every ball and every mechanism is at rest.
    pub fn is_at_rest(&self) -> bool {
        #[cfg(not(dim3))]
        if self.world.movers.set().mechanisms().iter().any(|it| it.speed != 0.0) {
            return false;
        }
        self.world.balls.iter().all(|(_, ball)| ball.state().at_rest)
    }

    /// The hits that a [`Breakable`](crate::surfaces::Breakable) wall has taken in this snapshot.
    pub fn hits_taken(&self, wall: Entity) -> u32 {
        self.world.movers.damage.get(&wall.to_bits()).copied().unwrap_or(0)
    }

    /// The transform of a [`MovingWall`](crate::drives::MovingWall), or of a parent of one.
    pub fn transform(&self, wall: Entity) -> Result<Transform, Fault> {
        let seen = self.world.movers.transform(wall.to_bits())?;
        Ok(self
            .sightings
            .get(&wall.to_bits())
            .map_or(seen, |(sighting, old)| sighting.shown(seen, old)))
    }

    /// Adds a ball, as if it were spawned now. The returned entity is valid only in this snapshot and its clones.
    pub fn add_ball(
        &mut self,
        ball: Ball,
        position: Vector32,
        velocity: Vector32,
    ) -> Result<Entity, Fault> {
        let properties = ball.properties(None, None, self.settings.gravity)?;
        let state = State { position, velocity, ..State::default() };
        state.check()?;
        // Entity indices count down from the largest, which no real world reaches.
        let entity = Entity::from_raw_u32(Entity::PLACEHOLDER.index_u32() - self.added)
            .ok_or(Fault::TooLarge("count of balls"))?;
        let (key, order) = (entity.to_bits(), FIRST_ADDED + u64::from(self.added));
        let id = self.world.balls.insert(body::Ball::new(key, order, properties, state));
        self.ids.insert(self.ids.partition_point(|&(other, _)| other < key), (key, id));
        self.added += 1;
        Ok(entity)
    }

    /// Removes a ball from the snapshot.
    pub fn remove_ball(&mut self, ball: Entity) -> Result<(), Fault> {
        self.world.balls.remove(self.ids.remove(self.place_of(ball)?).1);
        Ok(())
    }

    /// Moves a ball, and frees it if it is stuck or captured.
    pub fn set_position(&mut self, ball: Entity, position: Vector32) -> Result<(), Fault> {
        bounded_vector("position", position)?;
        self.release(ball, |state| state.place(position))
    }

    /// Sets a ball's velocity, and frees it if it is stuck or captured.
    pub fn set_velocity(&mut self, ball: Entity, velocity: Vector32) -> Result<(), Fault> {
        bounded_vector("velocity", velocity)?;
        self.release(ball, |state| state.velocity = velocity)
    }

    /// Gives a ball a material.
    pub fn set_material(&mut self, ball: Entity, material: BounceMaterial) -> Result<(), Fault> {
        material.check()?;
        self.edit(ball, |body::Ball { properties, .. }| {
            let BounceMaterial { restitution, friction, falloff, .. } = material;
            *properties = body::Properties { restitution, friction, falloff, ..*properties };
        })
    }

    /// Gives a ball a spin, or replaces the spin that it has.
    pub fn set_spin(&mut self, ball: Entity, spin: BallSpin) -> Result<(), Fault> {
        let (lift, spin) = (spin.lift, Box::new(spin.read(self.settings.cloth())?));
        self.edit(ball, |ball| {
            (ball.state.spin, ball.state.at_rest, ball.properties.lift) = (Some(spin), false, lift)
        })
    }

    /// Makes a ball a projectile, or replaces its limits. A ball that is spent stays in the snapshot, out of play.
    pub fn set_projectile(&mut self, ball: Entity, projectile: Projectile) -> Result<(), Fault> {
        let limits = Box::new(projectile.limits()?);
        self.edit(ball, |body::Ball { state, .. }| {
            let captured = state.ending.filter(|&ending| ending == Ending::Captured);
            (state.limits, state.ending) =
                (Some(limits), projectile.spent.map(Ending::Spent).or(captured));
        })
    }

    /// Sets the wanted velocity of a ball that has a [`BallWalker`](crate::balls::BallWalker).
    pub fn steer(&mut self, walker: Entity, velocity: Vector32) -> Result<(), Fault> {
        bounded_vector("walker's velocity", velocity)?;
        let id = self.ids[self.place_of(walker)?].1;
        let gait = self.world.balls.at(id).state().walk.as_ref().map(|walk| walk.gait);
        self.world.balls.try_to_steer(id, velocity, gait.ok_or(Fault::Missing("BallWalker"))?);
        Ok(())
    }

    /// Sets a ball's layers.
    pub fn set_layers(&mut self, ball: Entity, layers: BounceLayers) -> Result<(), Fault> {
        self.edit(ball, |ball| ball.properties.layers = BounceLayers::of(Some(&layers)))
    }

    /// Gives a drive to a [`MovingWall`](crate::drives::MovingWall), or to a parent of one.
    pub fn set_drive(&mut self, wall: Entity, drive: WallDrive) -> Result<(), Fault> {
        self.world.movers.set_drive(wall.to_bits(), drive.orders())
    }

    /// Writes the transform of a [`MovingWall`](crate::drives::MovingWall), or of a parent of one. The wall sweeps
    /// there in the next step, as it would in the game.
    pub fn set_transform(&mut self, wall: Entity, transform: Transform) -> Result<(), Fault> {
        let seen =
            self.sightings.get(&wall.to_bits()).map_or(transform, |it| it.0.seen(&transform));
        self.world.movers.set_transform(wall.to_bits(), seen)
    }

    /// The travel and the speed of a [`Mechanism`](crate::mechanisms::Mechanism).
    #[cfg(not(dim3))]
    pub fn mechanism(&self, mechanism: Entity) -> Result<[f32; 2], Fault> {
        let found =
            self.world.movers.set().mechanisms().iter().find(|it| it.key == mechanism.to_bits());
        found.map(|it| [it.travel as f32, it.speed as f32]).ok_or(Fault::Missing("Mechanism"))
    }

    /// Replaces the steady push of a [`Mechanism`](crate::mechanisms::Mechanism).
    #[cfg(not(dim3))]
    pub fn set_push(&mut self, mechanism: Entity, push: f32) -> Result<(), Fault> {
        non_negative("push", push.abs().sqrt())?;
        let found = self.world.movers.set_mut().mechanism_mut(mechanism.to_bits());
        found.map(|it| it.law.push = push.into()).ok_or(Fault::Missing("Mechanism"))
    }

    /// Cuts a [`Tether`](crate::mechanisms::Tether), or takes a ball off its [`Rail`](crate::mechanisms::Rail). Pass
    /// the entity that has the `Tether`, or the ball that is on the rail.
    #[cfg(not(dim3))]
    pub fn cut(&mut self, tether: Entity) -> Result<(), Fault> {
        self.world
            .movers
            .set_mut()
            .cut(tether.to_bits())
            .then_some(())
            .ok_or(Fault::Missing("Tether"))
    }

    /// Sets whether runs record [paths](Prediction::paths). It is off by default, which is faster.
    pub fn set_tracing(&mut self, is_tracing: bool) {
        self.is_tracing = is_tracing;
    }

    /// Runs for `seconds`, rounded up to whole steps.
    pub fn run_for(&mut self, seconds: f32) -> Result<Prediction, Fault> {
        self.run(seconds, |_, _| None)
    }

    /// Runs until every ball and every mechanism is at rest after a step, but for at most `seconds`.
    pub fn run_until_rest(&mut self, seconds: f32) -> Result<Prediction, Fault> {
        self.run(seconds, |snapshot, _| snapshot.is_at_rest().then_some(SnapshotEnd::Rest))
    }

    /// Runs until `is_chosen` returns true for an event, but for at most `seconds`. It stops at the end of that event's
    /// step, which is when the game's own systems would first see the event.
    pub fn run_until(
        &mut self,
        seconds: f32,
        mut is_chosen: impl FnMut(&SnapshotEvent) -> bool,
    ) -> Result<Prediction, Fault> {
        self.run(seconds, |_, events| {
            events.iter().copied().find(&mut is_chosen).map(SnapshotEnd::Event)
        })
    }

    /// Runs once and records the path of `subject`. With `all`, it also records every ball that is not a ghost. The
    /// walls must not be read afterwards, because a wall with no ball near it may not be moved.
    pub(super) fn trace_once(
        &mut self,
        seconds: f32,
        subject: Entity,
        all: bool,
    ) -> Result<Prediction, Fault> {
        let longest =
            (f64::from(seconds) + self.world.dt()).min(f64::from(MOST_STEPS) * self.world.dt());
        let is_shown = |ball: BallRef| {
            ball.key() == subject.to_bits() || (all && ball.properties().kind != BallKind::Ghost)
        };
        let shown = self.trace(is_shown);
        self.world.leave_out_far_walls(longest);
        Ok(self
            .run_showing(&shown, seconds, |_, _| None)?
            .narrowed_to(subject, all)
            .into_prediction())
    }

    pub(super) fn has_met_breakable(&self) -> bool {
        self.world.balls.has_met_breakable()
    }

    /// Turns on the recording of legs for just these balls, and returns their ids.
    fn trace(&mut self, is_shown: impl Fn(BallRef) -> bool) -> Vec<BallId> {
        let balls = &mut self.world.balls;
        let mut keeps = |id: &BallId| {
            let is_shown = is_shown(balls.at(*id));
            balls.set_traced(*id, is_shown);
            is_shown
        };
        self.ids.iter().map(|&(_, id)| id).filter(&mut keeps).collect()
    }

    fn run(
        &mut self,
        seconds: f32,
        ends: impl FnMut(&Self, &[SnapshotEvent]) -> Option<SnapshotEnd>,
    ) -> Result<Prediction, Fault> {
        let is_tracing = self.is_tracing;
        let shown = self.trace(|_| is_tracing);
        self.run_showing(&shown, seconds, ends).map(Record::into_prediction)
    }

    fn run_showing(
        &mut self,
        shown: &[BallId],
        seconds: f32,
        mut ends: impl FnMut(&Self, &[SnapshotEvent]) -> Option<SnapshotEnd>,
    ) -> Result<Record, Fault> {
        non_negative("duration", seconds)?;
        let last = self.steps.saturating_add(
            (f64::from(seconds) / self.world.dt() * (1.0 - TIME_ROUNDING)).ceil() as u64,
        );
        let limit = self.steps.saturating_add(MOST_STEPS.into());
        let start = |&id: &BallId| PredictedPath::start(self.world.balls.at(id), self.time());
        let mut paths: Vec<PredictedPath> = shown.iter().map(start).collect();
        let (mut events, mut points) = (Vec::new(), 0);
        let end = loop {
            if self.steps >= last {
                break SnapshotEnd::Time;
            } else if self.steps >= limit || events.len() + points > MOST_HELD {
                break SnapshotEnd::Limit;
            }
            let (start, earlier) = (self.time(), events.len());
            let has_changed = self.world.step();
            self.steps += 1;
            events.extend(
                self.world
                    .balls
                    .journal()
                    .events
                    .iter()
                    .filter_map(|event| SnapshotEvent::of(event, start)),
            );
            for (path, &id) in paths.iter_mut().zip(shown) {
                points += path.extend(
                    self.world.balls.at(id),
                    self.world.balls.legs(id),
                    start,
                    self.world.dt(),
                );
            }
            if let Some(end) = ends(self, &events[earlier..]) {
                break end;
            } else if !has_changed {
                // Nothing changed, so every later step would be the same. Skip to the end.
                self.steps = last;
            }
        };
        Ok(Record { end, paths, events })
    }

    fn place_of(&self, ball: Entity) -> Result<usize, Fault> {
        let found = self.ids.binary_search_by_key(&ball.to_bits(), |&(key, _)| key);
        found.map_err(|_| Fault::Missing("Ball"))
    }

    fn edit(&mut self, ball: Entity, edit: impl FnOnce(&mut body::Ball)) -> Result<(), Fault> {
        self.place_of(ball).map(|place| self.world.balls.edit(self.ids[place].1, edit))
    }

    fn release(&mut self, ball: Entity, edit: impl FnOnce(&mut State)) -> Result<(), Fault> {
        self.edit(ball, |body::Ball { state, .. }| {
            (state.anchor, state.at_rest) = (None, false);
            state.ending = state.ending.filter(|&ending| ending != Ending::Captured);
            edit(state);
        })
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Snapshot")
            .field("time", &self.time())
            .field("balls", &self.world.balls.len())
            .finish_non_exhaustive()
    }
}
