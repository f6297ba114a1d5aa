//! Records where the static walls have changed, so that only nearby balls need to be tested against them again.

use super::{Wall, WallSet, reach};
use crate::Key;
use crate::geometry::Bounds;

/// With more areas than this, it is cheaper to test every ball again.
const MOST_AREAS: usize = 48;

/// The changes to a set of fixed walls since the last step.
#[derive(Clone, Debug, Default)]
pub struct WallEdits {
    /// The bounds of the walls that were placed, and of those that were removed.
    pub(crate) placed: Vec<Bounds>,
    pub(crate) removed: Vec<Bounds>,
    pub(crate) is_everywhere: bool,
}

impl WallEdits {
    /// Call it before a wall is removed or replaced.
    pub fn note_removal(&mut self, set: &WallSet, key: Key) {
        let area = set.get(key).and_then(|wall| self.area_of(wall));
        self.removed.extend(area);
    }

    /// Call it after a wall is placed.
    pub fn note_placing(&mut self, set: &WallSet, key: Key) {
        let area = set.get(key).and_then(|wall| self.area_of(wall));
        self.placed.extend(area);
    }

    fn area_of(&mut self, wall: &Wall) -> Option<Bounds> {
        // Some edits affect all balls: they change how every ball is stepped, or where a distant portal leads.
        self.is_everywhere |= wall.properties.effect.is_some()
            || wall.properties.reports_touches
            || self.placed.len() + self.removed.len() >= MOST_AREAS;
        let is_local = !self.is_everywhere && wall.bounds != Bounds::EMPTY;
        is_local.then(|| wall.bounds.grown(2.0 * reach(0.0, wall.bounds.magnitude())))
    }

    pub(crate) fn areas(&self) -> impl Iterator<Item = &Bounds> {
        self.placed.iter().chain(&self.removed)
    }

    pub(crate) fn clear(&mut self) {
        self.placed.clear();
        self.removed.clear();
        self.is_everywhere = false;
    }
}
