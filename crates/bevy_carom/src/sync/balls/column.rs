//! A table's column, read row by row. A query's own iterator builds each item in full, which costs
//! more than most balls' whole step.

use bevy_ecs::change_detection::{ContiguousComponentTicksMut, MaybeLocation, Tick};
use bevy_ecs::prelude::*;

/// The system's last run and this one.
pub(super) type Runs = [Tick; 2];

pub(super) struct Read<'a, T> {
    values: &'a [T],
    changed: &'a [Tick],
}

impl<'a, T> Read<'a, T> {
    pub fn of(column: ContiguousRef<'a, T>) -> Self {
        Self { changed: column.changed_ticks_slice(), values: column.into_inner() }
    }

    pub fn take(&mut self, count: usize) -> Self {
        Self { values: take(&mut self.values, count), changed: take(&mut self.changed, count) }
    }

    #[inline(always)]
    pub fn at<'b>(&self, row: usize, runs: Runs, caller: &'b MaybeLocation) -> Ref<'b, T>
    where
        'a: 'b,
    {
        let changed = &self.changed[row];
        Ref::new(&self.values[row], changed, changed, runs[0], runs[1], caller.as_ref())
    }
}

pub(super) struct Write<'a, T> {
    values: &'a mut [T],
    changed: &'a mut [Tick],
    /// Stand-ins for what a `Mut` wants and the step never reads.
    added: Tick,
    caller: MaybeLocation,
}

impl<'a, T> Write<'a, T> {
    pub fn of((values, ticks): &'a mut (&mut [T], ContiguousComponentTicksMut)) -> Self {
        let added = ticks.last_run();
        Self { values, changed: ticks.changed_mut(), added, caller: MaybeLocation::caller() }
    }

    pub fn take(&mut self, count: usize) -> Self {
        let values = self.values.split_off_mut(..count).unwrap_or_default();
        Self { values, changed: self.changed.split_off_mut(..count).unwrap_or_default(), ..*self }
    }

    #[inline(always)]
    pub fn at(&mut self, row: usize, runs: Runs) -> Mut<'_, T> {
        let (value, changed) = (&mut self.values[row], &mut self.changed[row]);
        Mut::new(value, &mut self.added, changed, runs[0], runs[1], self.caller.as_mut())
    }
}

pub(super) fn take<'a, T>(values: &mut &'a [T], count: usize) -> &'a [T] {
    values.split_off(..count).unwrap_or_default()
}
