//! Balls read straight from the columns of their table. A query's own iterator builds each item in
//! full, which costs more than most balls' whole step.

use bevy_ecs::change_detection::{ContiguousComponentTicksMut, MaybeLocation, Tick};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::flyer::{FlyerContiguousItem, FlyerItem};
use crate::prelude::*;

/// The system's last run and this one.
type Runs = [Tick; 2];

struct Read<'a, T> {
    values: &'a [T],
    changed: &'a [Tick],
}

impl<'a, T> Read<'a, T> {
    fn of(column: ContiguousRef<'a, T>) -> Self {
        Self { changed: column.changed_ticks_slice(), values: column.into_inner() }
    }

    fn take(&mut self, count: usize) -> Self {
        Self { values: take(&mut self.values, count), changed: take(&mut self.changed, count) }
    }

    #[inline(always)]
    fn at<'b>(&self, row: usize, runs: Runs, caller: &'b MaybeLocation) -> Ref<'b, T>
    where
        'a: 'b,
    {
        let changed = &self.changed[row];
        Ref::new(&self.values[row], changed, changed, runs[0], runs[1], caller.as_ref())
    }
}

struct Write<'a, T> {
    values: &'a mut [T],
    changed: &'a mut [Tick],
    /// Stand-ins for what a `Mut` wants and the step never reads.
    added: Tick,
    caller: MaybeLocation,
}

impl<'a, T> Write<'a, T> {
    fn of((values, ticks): &'a mut (&mut [T], ContiguousComponentTicksMut)) -> Self {
        let added = ticks.last_run();
        Self { values, changed: ticks.changed_mut(), added, caller: MaybeLocation::caller() }
    }

    fn take(&mut self, count: usize) -> Self {
        let values = self.values.split_off_mut(..count).unwrap_or_default();
        Self { values, changed: self.changed.split_off_mut(..count).unwrap_or_default(), ..*self }
    }

    #[inline(always)]
    fn at(&mut self, row: usize, runs: Runs) -> Mut<'_, T> {
        let (value, changed) = (&mut self.values[row], &mut self.changed[row]);
        Mut::new(value, &mut self.added, changed, runs[0], runs[1], self.caller.as_mut())
    }
}

fn take<'a, T>(values: &mut &'a [T], count: usize) -> &'a [T] {
    values.split_off(..count).unwrap_or_default()
}

/// Some neighbouring rows of one table.
pub(super) struct Rows<'a> {
    entities: &'a [Entity],
    ball: Read<'a, Ball>,
    position: Write<'a, BallPosition>,
    velocity: Write<'a, BallVelocity>,
    state: Write<'a, BallState>,
    transform: Write<'a, Transform>,
    order: Read<'a, SpawnOrder>,
    material: Option<Read<'a, BounceMaterial>>,
    layers: Option<Read<'a, BounceLayers>>,
    stuck: Option<&'a [StuckTo]>,
    smooth: Option<Write<'a, SmoothMotion>>,
    has_parent: bool,
    runs: Runs,
    caller: MaybeLocation,
}

impl Rows<'_> {
    /// Lends all the rows of a table.
    pub fn of(table: FlyerContiguousItem, visit: impl FnOnce(Rows)) {
        let runs = [table.ball.last_run_tick(), table.ball.this_run_tick()];
        let mut position = ContiguousMut::bypass_change_detection_split(table.position);
        let mut velocity = ContiguousMut::bypass_change_detection_split(table.velocity);
        let mut state = ContiguousMut::bypass_change_detection_split(table.state);
        let mut transform = ContiguousMut::bypass_change_detection_split(table.transform);
        let mut smooth = table.smooth.map(ContiguousMut::bypass_change_detection_split);
        visit(Rows {
            entities: table.entity,
            ball: Read::of(table.ball),
            position: Write::of(&mut position),
            velocity: Write::of(&mut velocity),
            state: Write::of(&mut state),
            transform: Write::of(&mut transform),
            order: Read::of(table.order),
            material: table.material.map(Read::of),
            layers: table.layers.map(Read::of),
            stuck: table.stuck,
            smooth: smooth.as_mut().map(Write::of),
            has_parent: table.has_parent,
            runs,
            caller: MaybeLocation::caller(),
        });
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.entities.len()
    }

    /// Splits off the first rows, up to `most`.
    pub fn take(&mut self, most: usize) -> Self {
        let count = most.min(self.count());
        Self {
            entities: take(&mut self.entities, count),
            ball: self.ball.take(count),
            position: self.position.take(count),
            velocity: self.velocity.take(count),
            state: self.state.take(count),
            transform: self.transform.take(count),
            order: self.order.take(count),
            material: self.material.as_mut().map(|column| column.take(count)),
            layers: self.layers.as_mut().map(|column| column.take(count)),
            stuck: self.stuck.as_mut().map(|column| take(column, count)),
            smooth: self.smooth.as_mut().map(|column| column.take(count)),
            ..*self
        }
    }

    /// Inlined, so that only the parts which a caller uses are read.
    #[inline(always)]
    pub fn flyer(&mut self, row: usize) -> FlyerItem<'_, 'static> {
        let (runs, caller) = (self.runs, &self.caller);
        FlyerItem {
            entity: self.entities[row],
            ball: self.ball.at(row, runs, caller),
            position: self.position.at(row, runs),
            velocity: self.velocity.at(row, runs),
            state: self.state.at(row, runs),
            transform: self.transform.at(row, runs),
            order: self.order.at(row, runs, caller),
            material: self.material.as_ref().map(|column| column.at(row, runs, caller)),
            layers: self.layers.as_ref().map(|column| column.at(row, runs, caller)),
            stuck: self.stuck.map(|column| &column[row]),
            smooth: self.smooth.as_mut().map(|column| column.at(row, runs)),
            has_parent: self.has_parent,
        }
    }
}
