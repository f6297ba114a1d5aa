//! All the balls, as the step's store.

use bevy_ecs::change_detection::MaybeLocation;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::Key;
use carom_sim::step::{Batch, Store, StoredBall, Visitor};

use super::column::{Runs, Write, take};
use super::parts::{self, PartColumns};
use super::store::{BallData, BallDataContiguousItem, BallDataItem, Shared, Stored};
use crate::common::ball::{BallPosition, BallVelocity};
use crate::common::ball_state::BallState;
use crate::common::projectile::Projectile;
use crate::common::smooth::SmoothMotion;
use crate::common::spin::BallSpin;

pub(crate) struct BallStore<'a, 'w, 's> {
    pub balls: Query<'w, 's, BallData>,
    pub shared: &'a Shared<'a>,
}

impl Store for BallStore<'_, '_, '_> {
    fn count(&self) -> usize {
        self.balls.count()
    }

    fn visit(&mut self, visitor: &mut impl Visitor) {
        let shared = self.shared;
        if let Ok(tables) = self.balls.contiguous_iter_mut() {
            return tables.for_each(|table| {
                if is_plain(&table) {
                    Rows::<true>::lend(table, shared, visitor);
                } else {
                    Rows::<false>::lend(table, shared, visitor);
                }
            });
        }
        // A game that disables entities with a sparse-set component has no whole tables to read.
        self.balls.iter_mut().for_each(|data| visitor.ball(Stored { data, shared }));
    }

    #[inline]
    fn get(&mut self, key: Key) -> Option<impl StoredBall> {
        Some(Stored { data: self.balls.get_mut(Entity::from_bits(key)).ok()?, shared: self.shared })
    }
}

/// Whether a table's balls have none of the rarer parts.
fn is_plain(table: &BallDataContiguousItem) -> bool {
    parts::is_plain(&table.parts)
        && table.smooth.is_none()
        && table.spin.is_none()
        && table.projectile.is_none()
}

/// Some neighbouring rows of one table. `PLAIN` rows get loops with no test for the rarer parts.
struct Rows<'a, const PLAIN: bool> {
    entities: &'a [Entity],
    parts: PartColumns<'a>,
    position: Write<'a, BallPosition>,
    velocity: Write<'a, BallVelocity>,
    state: Write<'a, BallState>,
    transform: Write<'a, Transform>,
    smooth: Option<Write<'a, SmoothMotion>>,
    spin: Option<Write<'a, BallSpin>>,
    projectile: Option<Write<'a, Projectile>>,
    has_parent: bool,
    runs: Runs,
    caller: MaybeLocation,
    shared: &'a Shared<'a>,
}

impl<const PLAIN: bool> Rows<'_, PLAIN> {
    fn lend(table: BallDataContiguousItem, shared: &Shared, visitor: &mut impl Visitor) {
        let runs = [table.parts.ball.last_run_tick(), table.parts.ball.this_run_tick()];
        let mut position = ContiguousMut::bypass_change_detection_split(table.position);
        let mut velocity = ContiguousMut::bypass_change_detection_split(table.velocity);
        let mut state = ContiguousMut::bypass_change_detection_split(table.state);
        let mut transform = ContiguousMut::bypass_change_detection_split(table.transform);
        let mut smooth = table.smooth.map(ContiguousMut::bypass_change_detection_split);
        let mut spin = table.spin.map(ContiguousMut::bypass_change_detection_split);
        let mut projectile = table.projectile.map(ContiguousMut::bypass_change_detection_split);
        visitor.batch(Rows::<PLAIN> {
            entities: table.entity,
            parts: PartColumns::of(table.parts),
            position: Write::of(&mut position),
            velocity: Write::of(&mut velocity),
            state: Write::of(&mut state),
            transform: Write::of(&mut transform),
            smooth: smooth.as_mut().map(Write::of),
            spin: spin.as_mut().map(Write::of),
            projectile: projectile.as_mut().map(Write::of),
            has_parent: table.has_parent,
            runs,
            caller: MaybeLocation::caller(),
            shared,
        });
    }
}

impl<const PLAIN: bool> Batch for Rows<'_, PLAIN> {
    #[inline]
    fn count(&self) -> usize {
        self.entities.len()
    }

    fn take(&mut self, most: usize) -> Self {
        let count = most.min(self.count());
        Self {
            entities: take(&mut self.entities, count),
            parts: self.parts.take(count),
            position: self.position.take(count),
            velocity: self.velocity.take(count),
            state: self.state.take(count),
            transform: self.transform.take(count),
            smooth: self.smooth.as_mut().map(|column| column.take(count)),
            spin: self.spin.as_mut().map(|column| column.take(count)),
            projectile: self.projectile.as_mut().map(|column| column.take(count)),
            ..*self
        }
    }

    /// Inlined, so that only the columns which a caller uses are read.
    #[inline(always)]
    fn ball(&mut self, row: usize) -> impl StoredBall {
        let runs = self.runs;
        let data = BallDataItem {
            entity: self.entities[row],
            parts: self.parts.at::<PLAIN>(row, runs, &self.caller),
            position: self.position.at(row, runs),
            velocity: self.velocity.at(row, runs),
            state: self.state.at(row, runs),
            transform: self.transform.at(row, runs),
            smooth: self.smooth.as_mut().filter(|_| !PLAIN).map(|column| column.at(row, runs)),
            spin: self.spin.as_mut().filter(|_| !PLAIN).map(|column| column.at(row, runs)),
            projectile: self
                .projectile
                .as_mut()
                .filter(|_| !PLAIN)
                .map(|column| column.at(row, runs)),
            has_parent: self.has_parent,
        };
        Stored { data, shared: self.shared }
    }
}
