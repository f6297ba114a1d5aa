//! A store for a world that is only imagined: a snapshot, or the trial of a shot.

use bevy_math::Vec2;

use super::cache::Cache;
use super::store::{Batch, FreeFlight, Store, StoredBall, Visitor};
use crate::body::{Ball, BallKind, State};
use crate::event::Leg;
use crate::{Key, Layers};

#[derive(Clone, Debug)]
pub struct ListedBall {
    ball: Ball,
    legs: Vec<Leg>,
    cache: Cache,
    has_changed: bool,
}

impl ListedBall {
    pub fn new(ball: Ball) -> Self {
        Self { ball, legs: Vec::new(), cache: Cache::default(), has_changed: false }
    }

    #[inline]
    pub fn get(&self) -> &Ball {
        &self.ball
    }

    /// The next step then reads it afresh.
    pub fn edit(&mut self) -> &mut Ball {
        self.cache = Cache::default();
        &mut self.ball
    }

    pub fn set_traced(&mut self, traced: bool) {
        if self.ball.traced != traced {
            self.edit().traced = traced;
        }
    }

    /// Whether a step has changed it since this was last asked.
    pub fn take_changed(&mut self) -> bool {
        core::mem::take(&mut self.has_changed)
    }

    /// The path of its last step, if it is traced.
    pub fn legs(&self) -> &[Leg] {
        &self.legs
    }
}

impl StoredBall for &mut ListedBall {
    #[inline]
    fn rank(&self) -> (u64, Key) {
        (self.ball.order, self.ball.key)
    }

    #[inline]
    fn kind(&self) -> BallKind {
        self.ball.properties.kind
    }

    #[inline]
    fn cache(&mut self) -> &mut Cache {
        &mut self.cache
    }

    /// An edit clears the cache at once.
    #[inline]
    fn is_edited(&self) -> bool {
        false
    }

    #[inline]
    fn layout(&self) -> u16 {
        0
    }

    #[inline]
    fn free_flight(&self) -> FreeFlight {
        let Ball { properties, state: State { position, remainder, velocity, .. }, .. } = self.ball;
        FreeFlight {
            position,
            remainder: remainder.unwrap_or_default(),
            velocity,
            acceleration: properties.acceleration,
            radius: properties.radius,
        }
    }

    #[inline]
    fn read(&mut self) -> Option<Ball> {
        self.legs.clear();
        self.ball.state.check().is_ok().then(|| self.ball.clone())
    }

    #[inline]
    fn move_to(&mut self, (position, remainder): (Vec2, Vec2), velocity: Vec2) {
        let state = &mut self.ball.state;
        self.has_changed |= velocity != Vec2::ZERO || state.velocity != Vec2::ZERO;
        state.remainder = Some(remainder);
        (state.position, state.velocity, state.steering.left_with) = (position, velocity, velocity);
    }

    #[inline]
    fn write(&mut self, state: &State, layers: Layers, legs: &[Leg]) -> bool {
        self.legs.clear();
        self.legs.extend_from_slice(legs);
        let has_changed = self.ball.state != *state;
        self.ball.state.clone_from(state);
        self.ball.properties.layers = layers;
        self.has_changed |= has_changed;
        has_changed
    }
}

impl Batch for &mut [ListedBall] {
    fn count(&self) -> usize {
        self.len()
    }

    fn take(&mut self, most: usize) -> Self {
        self.split_off_mut(..most.min(self.len())).unwrap_or_default()
    }

    #[inline]
    fn ball(&mut self, row: usize) -> impl StoredBall {
        &mut self[row]
    }
}

/// The balls must be sorted by key.
impl Store for &mut [ListedBall] {
    fn count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.batch(&mut **self);
    }

    fn get(&mut self, key: Key) -> Option<impl StoredBall> {
        let place = self.binary_search_by_key(&key, |listed| listed.ball.key).ok()?;
        self.get_mut(place)
    }
}
