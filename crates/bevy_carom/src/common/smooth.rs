use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::body::State;
use carom_sim::event::Leg;
use carom_sim::geometry::Parabola;
use carom_sim::walls::Motion;
use smallvec::SmallVec;

use crate::dimension::{Affine, Linear, Stored, Vector32};

/// Draws a ball smoothly at any frame rate, along its true path, one step behind.
///
/// Outside the fixed steps, the ball's `Transform` is the interpolated position. Inside them, it is the true position.
/// Carom must run in Bevy's fixed schedules, or through its rollback plugin.
///
/// You can also put it on a moving wall, or on a driven parent. It then interpolates the `GlobalTransform` of the
/// entity and its children, in time with the balls. The `Transform` keeps the true pose.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct SmoothMotion {
    /// The last step's path, as parabolas with their start times. `duration` is its seconds, and `end` its last point.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    legs: SmallVec<[(f64, Parabola); 2]>,
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    duration: f64,
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    end: Vector32,
    /// The radians that the ball turned in the last step.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    turned: f32,
    /// For an entity that is not a ball: its pose after the last step, and its motion during that step.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    sweep: Option<Box<(Affine, Option<Motion>)>>,
}

impl SmoothMotion {
    pub(crate) fn record(&mut self, legs: &[Leg], duration: f64, end: &State) {
        self.legs.clear();
        legs.iter().for_each(|leg| self.legs.push((leg.start, leg.path)));
        (self.duration, self.end) = (duration, end.position);
        self.turned = end.spin.as_ref().map_or(0.0, |spin| spin.turned);
    }

    pub(crate) fn record_sweep(&mut self, sweep: Option<(Affine, Option<Motion>)>, duration: f64) {
        match (&mut self.sweep, sweep) {
            (Some(old), Some(new)) => **old = new,
            (old, new) => *old = new.map(Box::new),
        }
        self.duration = duration;
    }

    pub(crate) fn pose_at(&self, fraction: f64) -> Option<Affine> {
        let (end, motion) = self.sweep.as_deref()?;
        Some(motion.as_ref().map_or(*end, |motion| motion.pose_at(fraction * self.duration)))
    }

    /// Shifts the recorded path so that it ends at `end`, after the game has nudged the ball.
    pub(crate) fn shift_to(&mut self, end: Vector32) {
        let shift = (end - core::mem::replace(&mut self.end, end)).wide();
        self.legs.iter_mut().for_each(|(_, path)| path.position += shift);
    }

    /// The seconds from `fraction` to the end of the step.
    pub(crate) fn time_left(&self, fraction: f64) -> f64 {
        (1.0 - fraction) * self.duration
    }

    /// The radians that the ball turns from `fraction` to the end of the step.
    pub(crate) fn turn_left(&self, fraction: f64) -> f64 {
        (1.0 - fraction) * f64::from(self.turned)
    }

    /// The position at `fraction` of the last step. `None` if the ball has been moved since that step.
    pub(crate) fn at(&self, fraction: f64, position: Vector32) -> Option<Vector32> {
        let time = fraction * self.duration;
        // A ball that was woken within the step stood still until its first leg.
        let (start, path) =
            self.legs.get(self.legs.partition_point(|leg| leg.0 <= time).saturating_sub(1))?;
        (position == self.end).then(|| path.at((time - start).max(0.0)).narrow())
    }
}
