//! Following a pointer, which is seen only from time to time.
//!
//! Each move of the pointer took some time, and the wall owes that time. It covers what is left of its way
//! in the time that it owes, so it has the pointer's own speed whatever the frames and the steps are.

use bevy_reflect::prelude::*;

use crate::dimension::Extended;

/// Moves that are further apart than this many seconds, and than a frame and a half, are no one motion.
const LONGEST_PAUSE: f64 = 0.05;
const PAUSE_IN_FRAMES: f64 = 1.5;
/// A wall owes at most its last move and this many steps, so that it never falls far behind.
const SPARE_STEPS: f64 = 2.0;
/// No pause counts for more seconds than this, so that a pointer at rest changes nothing.
const LONG_AGO: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Pointer {
    /// The seconds that the wall owes.
    pub backlog: f64,
    /// A drive's last place and angle, how those last changed, and how many seconds ago.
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
    /// Owes a move that took `seconds`, among steps of `dt`.
    pub fn owe(&mut self, seconds: f64, dt: f64) {
        self.backlog = seconds + self.owed().min(SPARE_STEPS * dt);
    }

    /// What it owes, unless a file has spoilt that.
    pub fn owed(&self) -> f64 {
        if self.backlog.is_finite() { self.backlog.max(0.0) } else { 0.0 }
    }

    /// Notes a drive's goal, `pause` seconds after it last changed, among looks that are `frame` apart.
    /// Two moves running in one direction are a pointer's. A piston that is sent out and back is none.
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
