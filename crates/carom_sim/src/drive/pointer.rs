//! Makes a wall follow a pointer, such as a mouse, whose position arrives only from time to time.
//!
//! Each move of the pointer took some time, which is added to the wall's *backlog*. The wall covers its remaining
//! distance in the backlog's time. So it moves at the pointer's own speed, at any frame rate and any tick rate.

use bevy_reflect::prelude::*;

use crate::dimension::Extended;

/// Two moves are separate motions if the pause between them is longer than both `LONGEST_PAUSE` seconds and
/// `PAUSE_IN_FRAMES` frames.
const LONGEST_PAUSE: f64 = 0.05;
const PAUSE_IN_FRAMES: f64 = 1.5;
/// The backlog is at most the last move plus this many steps, so that the wall never falls far behind.
const SPARE_STEPS: f64 = 2.0;
/// A pause is counted only up to this many seconds, so that the state stops changing while the pointer rests.
const LONG_AGO: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Pointer {
    /// The seconds of pointer motion that the wall has not yet followed.
    pub backlog: f64,
    /// The drive's last target position and angle, their last change, and the seconds since that change.
    goal: Option<Extended>,
    change: Extended,
    pub quiet: f64,
    is_following: bool,
}

impl Default for Pointer {
    fn default() -> Self {
        Self {
            backlog: 0.0,
            goal: None,
            change: Extended::ZERO,
            quiet: LONG_AGO,
            is_following: false,
        }
    }
}

impl Pointer {
    /// Adds a move that took `seconds` to the backlog. `dt` is the length of a step.
    pub fn owe(&mut self, seconds: f64, dt: f64) {
        self.backlog = seconds + self.owed().min(SPARE_STEPS * dt);
    }

    /// The backlog, or zero if a loaded file held an invalid value.
    pub fn owed(&self) -> f64 {
        if self.backlog.is_finite() { self.backlog.max(0.0) } else { 0.0 }
    }

    /// Records a drive's goal, `pause` seconds after it last changed. The goal is read every `frame` seconds. Two moves
    /// in a row in the same direction count as a pointer. A piston that is sent out and back does not.
    pub fn note(&mut self, goal: Option<Extended>, is_pointer: bool, [pause, frame, dt]: [f64; 3]) {
        let old = core::mem::replace(&mut self.goal, goal);
        let Some((old, new)) = old.zip(goal) else {
            return *self = Self { goal, ..Self::default() };
        };
        if old == new {
            return;
        }
        let goes_on = pause < LONG_AGO && pause <= LONGEST_PAUSE.max(PAUSE_IN_FRAMES * frame);
        self.is_following =
            is_pointer || (goes_on && (self.is_following || (new - old).dot(self.change) > 0.0));
        (self.change, self.quiet) = (new - old, 0.0);
        if self.is_following {
            self.owe(if goes_on { pause } else { frame }, dt)
        } else {
            self.backlog = 0.0
        }
    }

    pub fn after(self, dt: f64) -> Self {
        Self {
            backlog: (self.owed() - dt).max(0.0),
            quiet: (self.quiet + dt).min(LONG_AGO),
            ..self
        }
    }
}
