//! Tells a wall that the game moves along from one that it puts somewhere else.

use bevy_ecs::component::component_clone_ignore;
use bevy_ecs::prelude::*;
use bevy_math::{Affine2, DAffine2, Vec2};
use bevy_reflect::prelude::*;

/// A motion begins with two moves that differ by no more than this share of the longer,
const ALIKE: f32 = 0.55;
/// and goes on while they are up to this many seconds and a step apart,
const LONGEST_PAUSE: f32 = 0.1;
/// unless one is this many times as long as the last, as when a scrolling wall is sent back to its start.
const LEAP: f32 = 16.0;

/// Where a wall was last seen, and how it has lately moved. It is saved and rolled back.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
// A clone has not moved. `Ignore` would do that too, but scenes skip such components.
#[component(clone_behavior = Custom(component_clone_ignore))]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
pub(crate) struct PoseTrail {
    pose: Option<[f32; 6]>,
    /// Its last move, and the seconds since, until that is too long ago.
    last_move: Option<(Vec2, f32)>,
    /// That move went on from the one before.
    is_under_way: bool,
}

pub(crate) enum Move {
    Jump,
    /// It goes on with the last, from this pose, after these seconds.
    Onward(DAffine2, f64),
}

impl PoseTrail {
    /// Lets a step go by.
    pub fn wait(&mut self, dt: f32) {
        let recent = self.last_move.filter(|&(_, pause)| pause <= LONGEST_PAUSE);
        self.last_move = recent.map(|(shift, pause)| (shift, pause + dt));
    }

    pub fn is_recent(&self) -> bool {
        self.last_move.is_some()
    }

    /// `None` if it has not moved.
    pub fn see(&mut self, pose: DAffine2) -> Option<Move> {
        let new = pose.as_affine2();
        let old = Affine2::from_cols_array(&self.pose.replace(new.to_cols_array())?);
        if old == new {
            return None;
        }
        let shift = new.translation - old.translation;
        let goes_on = |&(last, _): &(Vec2, f32)| {
            let (length, before) = (shift.length(), last.length());
            shift.distance(last) <= ALIKE * length.max(before)
                || (self.is_under_way && (before == 0.0 || length <= LEAP * before))
        };
        let last = self.last_move.replace((shift, 0.0)).filter(goes_on);
        self.is_under_way = last.is_some();
        Some(last.map_or(Move::Jump, |(_, pause)| Move::Onward(old.as_daffine2(), pause.into())))
    }
}
