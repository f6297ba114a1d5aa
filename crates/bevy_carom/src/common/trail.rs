//! Decides whether the game is moving a wall continuously, or has teleported it.

use bevy_ecs::component::component_clone_ignore;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

use crate::dimension::{Affine, Linear, POSE, Vector32};

/// Continuous motion begins when two moves differ by no more than this fraction of the longer move.
const ALIKE: f32 = 0.55;
/// The motion continues while the moves are at most this many seconds plus one step apart.
const LONGEST_PAUSE: f32 = 0.1;
/// A move more than this many times as long as the last is a teleport, as when a scrolling wall is sent back to its
/// start.
const LEAP: f32 = 16.0;

/// A wall's last known pose and its recent motion. It is saved and rolled back.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
// A clone has not moved. `Ignore` would do that too, but scenes skip such components.
#[component(clone_behavior = Custom(component_clone_ignore))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(crate) struct PoseTrail {
    pose: Option<[f32; POSE]>,
    /// The last move, and the seconds since. It becomes `None` after `LONGEST_PAUSE`.
    last_move: Option<(Vector32, f32)>,
    /// Whether the last move continued the move before it.
    is_under_way: bool,
}

pub(crate) enum Move {
    Jump,
    /// The move continues the last move. Holds the pose that it starts from, and the seconds since the last move.
    Onward(Affine, f64),
}

impl PoseTrail {
    /// Advances the time by one step.
    pub fn wait(&mut self, dt: f32) {
        let recent = self.last_move.filter(|&(_, pause)| pause <= LONGEST_PAUSE);
        self.last_move = recent.map(|(shift, pause)| (shift, pause + dt));
    }

    pub fn is_recent(&self) -> bool {
        self.last_move.is_some()
    }

    /// Records a new pose, and classifies the move. `None` if the wall has not moved.
    pub fn see(&mut self, pose: Affine) -> Option<Move> {
        let new = pose.to_cols_array().map(|it| it as f32);
        let old = self.pose.replace(new).filter(|&old| old != new)?;
        let old = Affine::from_cols_array(&old.map(f64::from));
        let shift = pose.translation.narrow() - old.translation.narrow();
        let goes_on = |&(last, _): &(Vector32, f32)| {
            let (length, before) = (shift.length(), last.length());
            shift.distance(last) <= ALIKE * length.max(before)
                || (self.is_under_way && (before == 0.0 || length <= LEAP * before))
        };
        let last = self.last_move.replace((shift, 0.0)).filter(goes_on);
        self.is_under_way = last.is_some();
        Some(last.map_or(Move::Jump, |(_, pause)| Move::Onward(old, pause.into())))
    }
}
