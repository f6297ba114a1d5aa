//! What a step is given.

use core::time::Duration;
use std::sync::Arc;

use bevy_platform::collections::HashMap;

use crate::Key;
use crate::dimension::Vector;
use crate::tolerance::{MOST_SUBSTEPS, SUBSTEP_TIME};
use crate::walls::{Frame, Wall, WallSet, Walls, Way};

/// The hits that each breakable wall has taken.
pub type Damage = HashMap<Key, u32>;

#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    pub walls: Walls<'a>,
    /// Hits from earlier steps that `walls` does not show. A fork shares its walls, and so cannot
    /// change them.
    pub damage: Option<&'a Damage>,
    pub dt: f64,
    /// The most legs for one ball in one step.
    pub budget: u32,
    /// Moving walls stand still, where the step would leave them.
    pub frozen: bool,
    /// The clock at the start of the step, which only hooks read.
    pub start: Duration,
    /// For a shot: how the walls will move, if any does by itself.
    pub ahead: Option<&'a dyn Foresight>,
    /// Those of the mechanisms, which the step adds. With none, they stand.
    pub ways: &'a [Way],
}

/// The steps to come, as far as they move walls.
pub trait Foresight: Sync {
    /// The walls that may move, after this many steps have passed. Far ahead they stand, so this serves
    /// only to propose a shot.
    fn moving_walls(&self, steps: u32) -> Arc<WallSet>;

    /// Whether those are the true walls for this many steps, whatever a bullet does.
    fn holds_for(&self, steps: u32) -> bool;

    /// Whether no wall that moves by itself can come near a line within some seconds.
    fn is_clear(&self, line: [Vector; 2], radius: f64, seconds: f64) -> bool;
}

impl<'a> StepContext<'a> {
    #[inline]
    pub fn new(walls: Walls<'a>, dt: f64, budget: u32) -> Self {
        let (start, ways) = (Duration::ZERO, &[]);
        Self { walls, damage: None, dt, budget, frozen: false, start, ahead: None, ways }
    }

    /// The clock at the start of the step after this many.
    #[inline]
    pub fn start_after(&self, steps: u64) -> Duration {
        let step = Duration::try_from_secs_f64(self.dt).unwrap_or_default();
        self.start.saturating_add(step.saturating_mul(steps.try_into().unwrap_or(u32::MAX)))
    }

    /// Calls `step` with the context of the step after this many, as far as that can be foreseen.
    #[inline]
    pub(crate) fn after<T>(&self, steps: u32, step: impl FnOnce(&StepContext) -> T) -> T {
        let (moving, start) =
            (self.ahead.map(|ahead| ahead.moving_walls(steps)), self.start_after(steps.into()));
        let walls = Walls { moving: moving.as_deref().unwrap_or(self.walls.moving), ..self.walls };
        step(&StepContext { walls, frozen: self.frozen && moving.is_none(), start, ..*self })
    }

    /// Into how many substeps the balls that meet each other cut the step.
    #[inline]
    pub(crate) fn substeps(&self) -> u32 {
        (self.dt / SUBSTEP_TIME).ceil().clamp(1.0, MOST_SUBSTEPS) as u32
    }

    #[inline]
    pub(crate) fn substep_length(&self) -> f64 {
        self.dt / f64::from(self.substeps())
    }

    #[inline]
    pub(crate) fn frame(&self, wall: &Wall, time: f64) -> Frame {
        #[cfg(not(dim3))]
        if let Some(place) = self.mechanism_of(wall) {
            let mechanism = &self.walls.moving.mechanisms[place as usize];
            return self.ways[place as usize].carry(mechanism, wall.frame(None), time);
        }
        wall.frame((!self.frozen).then_some(time))
    }

    /// The mechanism by which balls can move a wall in this step.
    #[inline]
    pub(crate) fn mechanism_of(&self, wall: &Wall) -> Option<u32> {
        if self.ways.is_empty() { None } else { wall.mechanism() }
    }
}
