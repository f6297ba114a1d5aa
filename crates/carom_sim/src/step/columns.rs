//! The balls between steps, in two dense columns. Most balls, in most steps, need only the hot one.

use std::borrow::Cow;
use std::sync::Arc;

use crate::Key;
use crate::body::{Ball, Body, Properties, SpeedRule, State, rounded};
use crate::dimension::{Linear, Stored, Vector, Vector32};
use crate::geometry::Parabola;
use crate::tolerance::has_ended;

/// A ball's row in the columns. After the ball is removed, the row is reused for another ball.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BallId(pub(crate) u32);

/// How the next step will handle a ball. This is a cache: any route except `Vacant` can be replaced by `Edited`, and
/// the slow path then gives the same result bit for bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Route {
    #[default]
    Vacant,
    /// The ball was inserted or changed since the last step.
    Edited,
    Unknown,
    /// A step would not change the ball.
    Asleep,
    /// For this many steps the ball comes near no static wall.
    Clear(u8),
    /// The scheduler steps the ball, and its roster has a copy.
    Scheduled,
}

/// What the last step did to a ball, from the least change to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The ball slept, or was left out.
    #[default]
    Skipped,
    Unchanged,
    /// Only its position, velocity, spin, footings and remaining limits changed.
    Moved,
    Changed,
    /// Its anchor, ending or layers changed too, or its values went out of range.
    Reassigned,
}

/// All the data needed to step a ball along a parabola that is known to be clear.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hot {
    pub position: Vector32,
    pub remainder: Vector32,
    pub velocity: Vector32,
    pub acceleration: Vector32,
    pub radius: f32,
    pub route: Route,
    pub outcome: Outcome,
    /// Whether a step needs the cold row: more than a constant acceleration acts on the ball, or there is more to
    /// write.
    pub needs_cold: bool,
}

impl Hot {
    #[inline(always)]
    pub fn exact_position(&self) -> Vector {
        self.position.wide() + self.remainder.wide()
    }

    /// Takes one step of `dt` along `path`, and uses up one of the ball's clear `steps`.
    #[inline(always)]
    pub fn move_along(&mut self, path: &Parabola, dt: f64, rule: SpeedRule, steps: u8) {
        let (before, after) = (path.velocity.length_squared(), path.velocity_at(dt));
        let stops = has_ended(before, after.length_squared());
        (self.position, self.remainder) = rounded(path.at(dt));
        self.velocity = if stops { Vector32::ZERO } else { rule.apply(after).narrow() };
        let moves = before > 0.0 || self.velocity != Vector32::ZERO;
        self.outcome = if moves { Outcome::Moved } else { Outcome::Unchanged };
        self.route = Route::Clear(steps - 1);
    }
}

#[derive(Clone, Debug)]
pub(super) struct Cold {
    pub key: Key,
    pub order: u64,
    /// Shared among balls with equal properties.
    pub properties: Arc<Properties>,
    /// The whole state. `None` if the state [is plain](State::is_plain): the hot row and the fields below then hold it.
    pub state: Option<Box<State>>,
    left_with: Vector32,
    has_remainder: bool,
    at_rest: bool,
    pub traced: bool,
    /// Whether the roster may have a copy of the ball.
    pub is_enrolled: bool,
    /// The range of its last step's legs, in the journal of the worker that stepped it.
    pub legs: [u32; 2],
}

/// A pool of boxes from states that became plain, for states that stop being plain. In a crowd some do every step.
#[derive(Debug, Default)]
#[expect(clippy::vec_box, reason = "the boxes are what is kept")]
pub(super) struct StateBoxes(Vec<Box<State>>);

impl StateBoxes {
    const MOST: usize = 256;

    /// Moves the box in `kept` to the pool, and returns whether there was one.
    #[inline]
    fn take_from(&mut self, kept: &mut Option<Box<State>>) -> bool {
        let Some(old) = kept.take() else { return false };
        self.0.extend((self.0.len() < Self::MOST).then_some(old));
        true
    }

    /// A box from the pool, which may still hold an old state.
    fn take(&mut self) -> Box<State> {
        self.0.pop().unwrap_or_default()
    }
}

/// Read access to one ball.
#[derive(Clone, Copy, Debug)]
pub struct BallRef<'a> {
    pub(super) hot: &'a Hot,
    pub(super) cold: &'a Cold,
}

/// Write access to one ball, for stepping it.
pub(super) struct Row<'a> {
    pub hot: &'a mut Hot,
    pub cold: &'a mut Cold,
}

impl<'a> BallRef<'a> {
    #[inline]
    pub fn key(self) -> Key {
        self.cold.key
    }

    #[inline]
    pub fn order(self) -> u64 {
        self.cold.order
    }

    #[inline]
    pub fn properties(self) -> &'a Properties {
        &self.cold.properties
    }

    #[inline]
    pub fn outcome(self) -> Outcome {
        self.hot.outcome
    }

    #[inline]
    pub fn position(self) -> Vector32 {
        self.hot.position
    }

    #[inline]
    pub(crate) fn exact_position(self) -> Vector {
        self.hot.exact_position()
    }

    /// The part of its position that was lost in rounding to f32.
    #[inline]
    pub fn remainder(self) -> Vector32 {
        self.hot.remainder
    }

    #[inline]
    pub fn velocity(self) -> Vector32 {
        self.hot.velocity
    }

    /// Whether it is a shot, which is a ball that has limits.
    #[inline]
    pub fn is_shot(self) -> bool {
        self.cold.state.as_ref().is_some_and(|state| state.limits.is_some())
    }

    /// The ball's state. This allocates nothing.
    #[inline]
    pub fn state(self) -> Cow<'a, State> {
        self.cold.state.as_deref().map_or_else(|| Cow::Owned(self.plain_state()), Cow::Borrowed)
    }

    #[inline(always)]
    pub(super) fn plain_state(self) -> State {
        let (&Hot { position, remainder, velocity, .. }, cold) = (self.hot, self.cold);
        // After a step, `left_with` equals the velocity, but the step may have written only the hot row.
        let left_with = if self.hot.route == Route::Edited { cold.left_with } else { velocity };
        State {
            position,
            remainder: cold.has_remainder.then_some(remainder),
            velocity,
            at_rest: cold.at_rest,
            left_with,
            ..State::default()
        }
    }

    pub fn to_ball(self) -> Ball {
        self.with_state(self.state().into_owned())
    }

    #[inline(always)]
    pub(super) fn with_state(self, state: State) -> Ball {
        let &Cold { key, order, traced, .. } = self.cold;
        Ball { traced, ..Ball::new(key, order, *self.cold.properties, state) }
    }
}

impl Cold {
    pub fn new(properties: Arc<Properties>) -> Self {
        Self {
            key: 0,
            order: 0,
            properties,
            state: None,
            left_with: Vector32::ZERO,
            has_remainder: false,
            at_rest: false,
            traced: false,
            is_enrolled: false,
            legs: [0; 2],
        }
    }
}

impl Row<'_> {
    #[inline(always)]
    pub fn read(&self) -> BallRef<'_> {
        BallRef { hot: self.hot, cold: self.cold }
    }

    /// Stores everything about a ball except its properties. Returns a state that is no longer needed.
    pub fn edit(
        &mut self,
        Ball { key, order, properties, state, traced, .. }: Ball,
        boxes: &mut StateBoxes,
    ) -> State {
        (self.cold.key, self.cold.order, self.cold.traced) = (key, order, traced);
        (self.hot.acceleration, self.hot.radius) = (properties.acceleration, properties.radius);
        (self.hot.route, self.hot.outcome) = (Route::Edited, Outcome::Skipped);
        self.set_plain(&state);
        if state.is_plain() {
            boxes.take_from(&mut self.cold.state);
            return state;
        }
        core::mem::replace(self.cold.state.get_or_insert_with(|| boxes.take()), state)
    }

    #[inline]
    pub fn set_velocity(&mut self, velocity: Vector32) {
        if self.hot.route != Route::Edited {
            self.cold.left_with = self.hot.velocity;
        }
        self.cold.state.iter_mut().for_each(|state| state.velocity = velocity);
        (self.hot.velocity, self.hot.route, self.hot.outcome) =
            (velocity, Route::Edited, Outcome::Skipped);
    }

    /// Stores the result of a step. Returns whether that changed anything.
    #[inline(always)]
    pub fn store(&mut self, Body { state, properties, .. }: &Body, boxes: &mut StateBoxes) -> bool {
        let (hot, cold) = (&*self.hot, &mut *self.cold);
        let hold = |state: &State| (state.anchor, state.ending);
        let mut is_reassigned = cold.state.as_deref().map(hold).unwrap_or_default() != hold(state);
        let was_edited = hot.route == Route::Edited;
        let mut has_moved = (state.position, state.remainder, state.velocity)
            != (hot.position, cold.has_remainder.then_some(hot.remainder), hot.velocity)
            || (was_edited && cold.left_with != state.velocity);
        let mut differs = state.at_rest != cold.at_rest;
        match (&mut cold.state, state.is_plain()) {
            (kept, true) => differs |= boxes.take_from(kept),
            (Some(kept), false) => {
                differs |= !kept.has_same_ties(state);
                has_moved |= !kept.has_same_parts(state);
                kept.copy_from(state);
            }
            (kept, false) => {
                kept.insert(boxes.take()).copy_from(state);
                differs = true;
            }
        }
        if properties.layers != cold.properties.layers {
            (cold.properties, differs, is_reassigned) = (Arc::new(*properties), true, true);
        }
        self.set_plain(state);
        // An edited ball counts as changed, since the caller's own copy may differ in ways that it did not pass on.
        self.hot.outcome = match (differs || was_edited, has_moved) {
            _ if is_reassigned || state.check().is_err() => Outcome::Reassigned,
            (true, _) => Outcome::Changed,
            (false, true) => Outcome::Moved,
            (false, false) => Outcome::Unchanged,
        };
        differs || has_moved
    }

    #[inline(always)]
    fn set_plain(&mut self, state: &State) {
        let Self { hot, cold } = self;
        (hot.position, hot.velocity) = (state.position, state.velocity);
        let is_bare = (cold.properties.drag, cold.properties.speed) == (0.0, SpeedRule::Free);
        (hot.remainder, hot.needs_cold) =
            (state.remainder.unwrap_or_default(), cold.traced || !state.is_plain() || !is_bare);
        (cold.left_with, cold.has_remainder, cold.at_rest) =
            (state.left_with, state.remainder.is_some(), state.at_rest);
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use super::*;

    #[test]
    fn hot_row_leaves_room_for_another_in_a_cache_line() {
        assert!(size_of::<Hot>() <= 40 && size_of::<Cold>() <= 56);
    }
}
