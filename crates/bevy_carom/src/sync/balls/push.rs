//! Tells the simulation about the balls that the game has spawned, edited or removed.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use carom_sim::fault::bounded_vector;
use carom_sim::step::{BallId, BallRef, Balls, KEPT_ROOM};

use super::view::{BallView, Removable};
use crate::common::ball::Ball;
use crate::common::faults::{Faults, Part};
use crate::common::pose::{LivePoses, Poses};
use crate::common::settings::BounceSettings;
use crate::common::smooth::SmoothMotion;
use crate::dimension::Vector32;
use crate::sync::ticks::newer_rows;

/// Maps each entity to its ball in the simulation.
#[derive(Resource, Default)]
pub(crate) struct BallIds {
    /// Indexed by entity index. An entry may be empty, or belong to an earlier entity with the same index.
    ids: Vec<Option<BallId>>,
    /// Balls to read again, because of changes that leave no change tick.
    pub(super) dirty: Vec<Entity>,
    /// The balls with no velocity that the game moved before the last step.
    pub carried: Vec<Entity>,
    /// The balls whose velocity the game wrote.
    pub written: Vec<Entity>,
}

impl BallIds {
    /// The ball at an entity's index. It is that entity's ball if the entity has been pushed.
    #[inline(always)]
    pub(super) fn at<'a>(&self, entity: Entity, balls: &'a Balls) -> Option<(BallId, BallRef<'a>)> {
        let id = (*self.ids.get(entity.index_u32() as usize)?)?;
        Some((id, balls.at(id)))
    }

    #[inline]
    fn of(&self, entity: Entity, balls: &Balls) -> Option<BallId> {
        self.at(entity, balls).filter(|it| it.1.key() == entity.to_bits()).map(|it| it.0)
    }

    fn set(&mut self, entity: Entity, ball: carom_sim::body::Ball, balls: &mut Balls) {
        let index = entity.index_u32() as usize;
        self.ids.resize(self.ids.len().max(index + 1), None);
        match self.ids[index] {
            Some(id) => balls.replace(id, ball),
            None => self.ids[index] = Some(balls.insert(ball)),
        }
    }

    fn remove(&mut self, entity: Entity, balls: &mut Balls) {
        if let Some(id) = self.of(entity, balls) {
            balls.remove(id);
            self.ids[entity.index_u32() as usize] = None;
        }
    }
}

/// Marks a ball that has lost a component. `RemovedComponents` is cleared each frame, so a fixed step
/// could miss the removal there.
pub(crate) fn note_removal(remove: On<Remove, Removable>, mut ids: ResMut<BallIds>) {
    if ids.ids.get(remove.entity.index_u32() as usize).is_some_and(Option::is_some) {
        ids.dirty.push(remove.entity);
    }
}

#[derive(SystemParam)]
pub(crate) struct Push<'w, 's> {
    views: Query<'w, 's, BallView>,
    smooth: Query<'w, 's, (Entity, Ref<'static, SmoothMotion>), With<Ball>>,
    poses: LivePoses<'w, 's>,
    faults: Res<'w, Faults>,
    ticks: SystemChangeTick,
}

impl Push<'_, '_> {
    /// Updates `balls` to hold exactly the balls that the next step must move. With `all`, every ball is read again.
    pub fn run(&self, balls: &mut Balls, ids: &mut BallIds, settings: &BounceSettings, all: bool) {
        let mut dirty = core::mem::take(&mut ids.dirty);
        ids.carried.clear();
        if all {
            dirty.extend(self.views.iter().map(|view| view.entity));
        } else {
            self.find_edits(balls, ids, &mut dirty);
        }
        dirty.sort_unstable_by_key(|entity| (entity.index_u32(), entity.to_bits()));
        dirty.dedup();
        let count = self.views.count();
        balls.reserve(count.saturating_sub(balls.len()));
        // A ball with bad input stays on the list, so that it is tried again in every step.
        dirty.retain(|&entity| {
            let view = self.views.get(entity).ok();
            let placed = view.as_ref().filter(|view| view.parent.is_none() || !view.state.lost);
            let read = placed.map(|view| view.read_into(balls.take_spare(), &self.poses, settings));
            let read = read.and_then(|it| self.faults.pass(entity, Part::Ball, it));
            let Some((mut ball, view)) = read.zip(placed) else {
                ids.remove(entity, balls);
                return view.is_some();
            };
            ball.traced = view.is_smooth;
            if ball.state.remainder.is_none()
                && view.state.placed
                && ball.state.velocity == Vector32::ZERO
            {
                ids.carried.push(entity);
            }
            ids.set(entity, ball, balls);
            false
        });
        // A mismatch in the count is the only sign that a ball has been disabled.
        if balls.len() + dirty.len() != count {
            let all = balls.iter().map(|(_, ball)| Entity::from_bits(ball.key()));
            let gone: Vec<Entity> = all.filter(|&entity| !self.views.contains(entity)).collect();
            gone.into_iter().for_each(|entity| ids.remove(entity, balls));
        }
        dirty.shrink_to(KEPT_ROOM);
        ids.dirty = dirty;
    }

    /// Passes new velocities to the simulation, including those that walkers want. Adds each ball with
    /// any other edit to `dirty`.
    fn find_edits(&self, balls: &mut Balls, ids: &mut BallIds, dirty: &mut Vec<Entity>) {
        let (since, now) = (self.ticks.last_run(), self.ticks.this_run());
        // `SmoothMotion` changes as the ball is drawn between steps. Only adding it counts as an edit.
        dirty.extend(self.smooth.iter().filter(|it| it.1.is_added()).map(|it| it.0));
        let Ok(tables) = self.views.contiguous_iter() else {
            // If the game disables entities with a sparse-set component, the query cannot read whole tables.
            let edited = self.views.iter().filter(|view| {
                view.is_changed()
                    || ids.of(view.entity, balls).is_none()
                    || self.poses.local_point(&view.transform, view.parent.as_deref())
                        != view.state.drawn
            });
            return dirty.extend(edited.map(|view| view.entity));
        };
        for table in tables {
            for ticks in table.changes() {
                newer_rows(ticks, since, now, |row| dirty.push(table.entity[row]));
            }
            newer_rows(table.velocity.changed_ticks_slice(), since, now, |row| {
                let (entity, velocity) = (table.entity[row], table.velocity[row].0);
                match (ids.of(entity, balls), bounded_vector("velocity", velocity)) {
                    (Some(id), Ok(())) => balls.set_velocity(id, velocity),
                    _ => dirty.push(entity),
                }
                ids.written.push(entity);
            });
            if let Some(walkers) = &table.walker {
                newer_rows(walkers.changed_ticks_slice(), since, now, |row| {
                    let (entity, walker) = (table.entity[row], &walkers[row]);
                    let known = ids.of(entity, balls).zip(walker.gait().ok());
                    if !known.is_some_and(|(id, it)| balls.try_to_steer(id, walker.velocity, it)) {
                        dirty.push(entity);
                    }
                });
            }
            newer_rows(table.transform.changed_ticks_slice(), since, now, |row| {
                let parent = table.parent.as_ref().map(|parents| &parents[row]);
                if self.poses.local_point(&table.transform[row], parent) != table.state[row].drawn
                    || ids.of(table.entity[row], balls).is_none()
                {
                    dirty.push(table.entity[row]);
                }
            });
        }
    }
}
