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

/// Gravity and the bounds of a step. If a value is bad it is reported, and the defaults stand in.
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
    /// The acceleration of every ball, times its gravity scale. Zero by default.
    pub gravity: Vector32,
    /// The most legs that one ball flies in one step, 65,536 by default. A leg ends at each impact.
    /// A ball that runs out holds where it is, and [`BallStalled`](crate::events::BallStalled) says so.
    pub budget: u32,
    /// The seconds in a step. By default a step is as long as its schedule's `Time` says. Set this
    /// for a custom schedule, so that a preview knows the length too.
    pub timestep: Option<f32>,
    /// With one, every ball that has a [`BallSpin`](crate::balls::BallSpin) lies on it, seen from above.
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

/// What is known of the next step's length outside the step.
#[derive(Resource, Clone)]
pub(crate) struct StepLength {
    /// That in which the walls move and the balls fly.
    pub schedule: InternedScheduleLabel,
    follows_fixed_time: bool,
    last: Option<f64>,
    /// The clock at the end of the last step.
    pub ended: Duration,
}

/// Where a session with rollback has got to. It exists only with such a plugin, and is not rolled back.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub(crate) struct RollbackClock {
    /// The number of the step that is running, or of the last. It is zero before a session.
    #[cfg(any(feature = "ggrs", feature = "maps"))]
    pub frame: i32,
    /// How far the picture is through the next step.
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

    /// A clock that counts a whole rate in nanoseconds, as rollback's does, ticks unevenly by one of them.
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

/// The settings and clocks that a step, or a look ahead, needs.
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
        // Within the fixed schedules, and before the step, the clock already shows its end.
        let is_due = fixed.elapsed() != self.length.ended
            && self
                .time
                .as_ref()
                .is_some_and(|it| (it.elapsed(), it.delta()) == (fixed.elapsed(), fixed.delta()));
        if is_due { self.step_start() } else { fixed.elapsed() }
    }

    /// The seconds of Carom's for each of Bevy's fixed clock, if it runs by that.
    pub fn pace(&self) -> Option<f64> {
        let fixed = self.fixed.as_ref().filter(|_| self.length.follows_fixed_time)?;
        Some(self.next_step() / fixed.timestep().as_secs_f64())
    }

    /// The length of the steps to come.
    pub fn next_step(&self) -> f64 {
        let fixed = self.fixed.as_deref().copied().unwrap_or_default().timestep().as_secs_f64();
        // Before the first step, a schedule's own clock tells.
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
