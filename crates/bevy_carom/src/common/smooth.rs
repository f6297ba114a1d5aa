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
/// Outside the fixed steps its `Transform` is the eased picture. Inside them it is the true
/// position. It needs Carom to run in Bevy's fixed schedules, or by its plugin for rollback.
///
/// On a wall that is swept, or on a driven parent, it eases the `GlobalTransform` of the entity and
/// its children, in time with the balls. The `Transform` stays the truth.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct SmoothMotion {
    /// The last step's path, as parabolas with their starts, its length in seconds, and where it ended.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    legs: SmallVec<[(f64, Parabola); 2]>,
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    duration: f64,
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    end: Vector32,
    /// The radians that it turned on the way.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    turned: f32,
    /// For anything but a ball: where the last step left it, and how it got there.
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

    /// Takes its path along with a ball that was nudged from where that ended.
    pub(crate) fn shift_to(&mut self, end: Vector32) {
        let shift = (end - core::mem::replace(&mut self.end, end)).wide();
        self.legs.iter_mut().for_each(|(_, path)| path.position += shift);
    }

    /// The seconds for which it has yet to go.
    pub(crate) fn time_left(&self, fraction: f64) -> f64 {
        (1.0 - fraction) * self.duration
    }

    /// The radians that it has yet to turn.
    pub(crate) fn turn_left(&self, fraction: f64) -> f64 {
        (1.0 - fraction) * f64::from(self.turned)
    }

    /// `None` if the ball has been moved since its last step.
    pub(crate) fn at(&self, fraction: f64, position: Vector32) -> Option<Vector32> {
        let time = fraction * self.duration;
        // A ball that was woken within the step stood still until its first leg.
        let (start, path) =
            self.legs.get(self.legs.partition_point(|leg| leg.0 <= time).saturating_sub(1))?;
        (position == self.end).then(|| path.at((time - start).max(0.0)).narrow())
    }
}
