//! Counts the balls of each sort, to decide whether a step must search for hits.

use crate::body::{BallKind, Relation, State};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Census {
    /// For each `BallKind`: the number of balls that are not shots, and the number that are.
    kinds: [[isize; 2]; 3],
    /// The number of shots that have a target of their own.
    aimed: isize,
}

impl Census {
    /// `change` is 1 for a ball that is added, and −1 for a ball that is removed.
    #[inline]
    pub fn count(&mut self, kind: BallKind, state: &State, change: isize) {
        let is_shot = state.limits.is_some();
        self.kinds[kind as usize][usize::from(is_shot)] += change;
        self.aimed += change * isize::from(is_shot && state.has(Relation::Aimed));
    }

    /// Whether a shot may hit something that the scheduler does not test it against.
    pub fn has_unpaired_targets(&self) -> bool {
        let [ghost, solid, sensor] = [BallKind::Ghost, BallKind::Solid, BallKind::Sensor]
            .map(|kind| self.kinds[kind as usize].map(|count| count > 0));
        self.aimed > 0
            || (ghost[1] && (ghost[0] || solid[0] || solid[1] || sensor[0]))
            || (ghost[0] && (solid[1] || sensor[1]))
    }
}
