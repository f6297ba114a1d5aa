//! The inputs of a step.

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
    /// Hits from earlier steps that are not recorded in `walls`. A forked simulation shares its walls, and so cannot
    /// change them.
    pub damage: Option<&'a Damage>,
    pub dt: f64,
    /// The most legs for one ball in one step.
    pub budget: u32,
    /// If set, moving walls stand still at their end-of-step poses.
    pub frozen: bool,
    /// The clock at the start of the step, which only hooks read.
    pub start: Duration,
    /// For aiming a shot: the future poses of the walls, if any wall moves by itself.
    pub ahead: Option<&'a dyn Foresight>,
    /// The motion of each mechanism, which the step fills in. If this is empty, mechanisms stand still.
    pub ways: &'a [Way],
}

/// Predicts how the coming steps will move the walls.
pub trait Foresight: Sync {
    /// The walls that may move, as they are after this many steps. Far ahead the prediction stops moving them, so use
    /// it only to propose a shot.
    fn moving_walls(&self, steps: u32) -> Arc<WallSet>;

    /// Whether `moving_walls` is exact for this many steps, whatever a bullet does.
    fn holds_for(&self, steps: u32) -> bool;

    /// Whether no wall that moves by itself can come within `radius` of a line in the next `seconds`.
    fn is_clear(&self, line: [Vector; 2], radius: f64, seconds: f64) -> bool;
}

impl<'a> StepContext<'a> {
    #[inline]
    pub fn new(walls: Walls<'a>, dt: f64, budget: u32) -> Self {
        let (start, ways) = (Duration::ZERO, &[]);
        Self { walls, damage: None, dt, budget, frozen: false, start, ahead: None, ways }
    }

    /// The clock after `steps` more steps.
    #[inline]
    pub fn start_after(&self, steps: u64) -> Duration {
        let step = Duration::try_from_secs_f64(self.dt).unwrap_or_default();
        self.start.saturating_add(step.saturating_mul(steps.try_into().unwrap_or(u32::MAX)))
    }

    /// Calls `step` with the context as it will be after `steps` more steps, as far as that can be predicted.
    #[inline]
    pub(crate) fn after<T>(&self, steps: u32, step: impl FnOnce(&StepContext) -> T) -> T {
        let (moving, start) =
            (self.ahead.map(|ahead| ahead.moving_walls(steps)), self.start_after(steps.into()));
        let walls = Walls { moving: moving.as_deref().unwrap_or(self.walls.moving), ..self.walls };
        step(&StepContext { walls, frozen: self.frozen && moving.is_none(), start, ..*self })
    }

    /// The number of substeps for balls that collide with each other.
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
