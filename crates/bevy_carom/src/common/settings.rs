//! Settings for the whole world, and the length of a step.

use core::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::SystemParam;
use bevy_reflect::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use carom_sim::body::{Cloth, check_cloth};
use carom_sim::context::StepContext;
use carom_sim::fault::{Fault, bounded_vector, positive};
use carom_sim::walls::Walls;

use crate::dimension::Vector32;

/// The settings for the whole world: gravity and the limits of a step. If a value is bad, Carom reports it and uses the
/// default settings.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Resource, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BounceSettings {
    /// The acceleration of gravity, in world units per second squared. Each ball multiplies it by its gravity scale.
    /// Zero by default.
    pub gravity: Vector32,
    /// The most *legs* that one ball may fly in one step. A leg is a part of the path, and each impact ends one. A ball
    /// that uses them all stops where it is, and sends [`BallStalled`](crate::events::BallStalled). 65,536 by default.
    pub budget: u32,
    /// The length of a step, in seconds. By default it comes from the `Time` of Carom's schedule. Set this if you use a
    /// custom schedule, so that previews know the length too.
    pub timestep: Option<f32>,
    /// A pool table's cloth. If set, the game is seen from above, and every ball that has a
    /// [`BallSpin`](crate::balls::BallSpin) lies on the cloth. `None` by default.
    #[cfg(not(dim3))]
    #[reflect(default)]
    pub cloth: Option<Cloth>,
}

impl Default for BounceSettings {
    fn default() -> Self {
        Self {
            gravity: Vector32::ZERO,
            budget: 1 << 16,
            timestep: None,
            #[cfg(not(dim3))]
            cloth: None,
        }
    }
}

impl BounceSettings {
    /// Sets [`Self::gravity`].
    #[must_use]
    pub fn with_gravity(self, gravity: Vector32) -> Self {
        Self { gravity, ..self }
    }

    /// Sets [`Self::budget`].
    #[must_use]
    pub fn with_budget(self, budget: u32) -> Self {
        Self { budget, ..self }
    }

    /// Sets [`Self::timestep`].
    #[must_use]
    pub fn with_timestep(self, seconds: f32) -> Self {
        Self { timestep: Some(seconds), ..self }
    }

    /// Sets [`cloth`](field@Self::cloth).
    #[cfg(not(dim3))]
    #[must_use]
    pub fn with_cloth(self, cloth: Cloth) -> Self {
        Self { cloth: Some(cloth), ..self }
    }

    #[inline]
    pub(crate) fn cloth(&self) -> Option<Cloth> {
        #[cfg(not(dim3))]
        return self.cloth;
        #[cfg(dim3)]
        return None;
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.cloth().as_ref().map_or(Ok(()), check_cloth)?;
        bounded_vector("gravity", self.gravity)?;
        positive("budget", self.budget.min(1) as f32)?;
        self.timestep.map_or(Ok(()), |seconds| positive("timestep", seconds))
    }
}

/// The data from which code outside the step finds the length of the next step.
#[derive(Resource, Clone)]
pub(crate) struct StepLength {
    /// The schedule in which walls and balls move.
    pub schedule: InternedScheduleLabel,
    follows_fixed_time: bool,
    last: Option<f64>,
    /// The clock at the end of the last step.
    pub ended: Duration,
}

/// The progress of a rollback session. It exists only with a rollback plugin, and is not itself rolled back.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub(crate) struct RollbackClock {
    /// The number of the running step, or else of the last step. It is zero before a session.
    #[cfg(any(feature = "ggrs", feature = "maps"))]
    pub frame: i32,
    /// How far the drawn frame is through the next step.
    pub fraction: f64,
}

pub(crate) fn is_fixed(schedule: InternedScheduleLabel) -> bool {
    [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedLast.intern(),
    ]
    .contains(&schedule)
}

impl StepLength {
    pub fn of(schedule: InternedScheduleLabel) -> Self {
        Self { schedule, follows_fixed_time: is_fixed(schedule), last: None, ended: Duration::ZERO }
    }

    /// Snaps a step length to 1/n seconds. A clock that counts whole nanoseconds, as rollback's does, gives lengths
    /// that vary by one nanosecond.
    fn even(&self, seconds: f64) -> f64 {
        let whole = seconds.recip().round().recip();
        if !self.follows_fixed_time && seconds > 0.0 && (whole - seconds).abs() < 1.0e-9 {
            whole
        } else {
            seconds
        }
    }
}

pub(crate) fn note_step_length(time: Option<Res<Time>>, mut length: ResMut<StepLength>) {
    length.ended = time.as_ref().map_or(length.ended, |time| time.elapsed());
    length.last =
        time.map(|time| time.delta_secs_f64()).filter(|&seconds| seconds > 0.0).or(length.last);
}

/// The settings and clocks that a step or a prediction needs.
#[derive(SystemParam)]
pub(crate) struct Clock<'w> {
    settings: Res<'w, BounceSettings>,
    length: Res<'w, StepLength>,
    time: Option<Res<'w, Time>>,
    fixed: Option<Res<'w, Time<Fixed>>>,
    frames: Option<Res<'w, Time<Virtual>>>,
}

impl Clock<'_> {
    pub fn settings(&self) -> BounceSettings {
        if self.settings.check().is_ok() { *self.settings } else { BounceSettings::default() }
    }

    pub fn check(&self) -> Result<(), Fault> {
        self.settings.check()
    }

    /// The length of the step that is running. Zero if the clock is paused.
    pub fn step(&self) -> f64 {
        let elapsed =
            || self.length.even(self.time.as_ref().map_or(0.0, |time| time.delta_secs_f64()));
        self.settings().timestep.map_or_else(elapsed, f64::from)
    }

    /// When the step that is running began.
    pub fn step_start(&self) -> Duration {
        self.time
            .as_ref()
            .map_or(Duration::ZERO, |time| time.elapsed().saturating_sub(time.delta()))
    }

    /// When the next step will begin.
    pub fn next_start(&self) -> Duration {
        let Some(fixed) = self.fixed.as_ref().filter(|_| self.length.follows_fixed_time) else {
            return self.length.ended;
        };
        // In the fixed schedules before Carom's step, the clock already shows the end of that step.
        let is_due = fixed.elapsed() != self.length.ended
            && self
                .time
                .as_ref()
                .is_some_and(|it| (it.elapsed(), it.delta()) == (fixed.elapsed(), fixed.delta()));
        if is_due { self.step_start() } else { fixed.elapsed() }
    }

    /// Carom's seconds for each second of Bevy's fixed clock. `None` if Carom does not run on that clock.
    pub fn pace(&self) -> Option<f64> {
        let fixed = self.fixed.as_ref().filter(|_| self.length.follows_fixed_time)?;
        Some(self.next_step() / fixed.timestep().as_secs_f64())
    }

    /// The length of the steps to come.
    pub fn next_step(&self) -> f64 {
        let fixed = self.fixed.as_deref().copied().unwrap_or_default().timestep().as_secs_f64();
        // Before the first step, take the length from the schedule's own clock.
        let is_own = |time: &&Res<Time>| {
            self.frames
                .as_ref()
                .is_some_and(|it| (it.elapsed(), it.delta()) != (time.elapsed(), time.delta()))
        };
        let own = self
            .time
            .as_ref()
            .filter(is_own)
            .map(|time| time.delta_secs_f64())
            .filter(|&it| it > 0.0);
        let seen = self
            .length
            .last
            .or(own)
            .filter(|_| !self.length.follows_fixed_time)
            .map(|it| self.length.even(it));
        self.settings().timestep.map_or(seen.unwrap_or(fixed), f64::from)
    }

    pub fn context<'a>(&self, walls: Walls<'a>, dt: f64, start: Duration) -> StepContext<'a> {
        StepContext { start, ..StepContext::new(walls, dt, self.settings().budget) }
    }
}
