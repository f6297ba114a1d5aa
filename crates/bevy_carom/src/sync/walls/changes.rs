//! Keeps the wall index up to date with the components.
//!
//! The index holds the tick of the last sync, so any number of copies of the system share the work.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, SystemChangeTick, SystemParam};
use bevy_transform::components::Transform;
use carom_sim::Key;
use carom_sim::drive::{self, Driver};
use carom_sim::fault::Fault;
use carom_sim::geometry::Parabola;
use carom_sim::pose::lineage;
use carom_sim::walls::Tether;

use super::index::{Carriage, WallIndex};
#[cfg(not(dim3))]
use super::joints::copy_joints;
use super::moving::copy_drivers;
use super::parts::{OptionalParts, WallData, WallDataItem};
use super::trails::Trails;
use crate::common::attractor::Attractor;
use crate::common::ball::Ball;
use crate::common::drive::WallDrive;
use crate::common::faults::{Faults, Part};
use crate::common::order;
use crate::common::pose::{self, DEEPEST, HiddenNodes, LivePoses, Node, Poses};
use crate::common::settings::Clock;
use crate::common::wall::Wall;
use crate::sync::attractors::AttractorData;
use crate::sync::balls::BallView;
#[cfg(not(dim3))]
use crate::sync::ground;
use crate::sync::ticks::newer_rows;
use crate::sync::{hidden_parents, mirror, radii, responses};

/// A command that makes queries see your latest changes to walls, and to the radii of balls.
///
/// Without it, queries see a change from the next step, or from the next frame's `Update` if that comes first. A
/// despawned or disabled wall always disappears from queries at once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::walls::SyncWalls;
///
/// fn drag(mut mirror: Single<&mut Transform, With<Wall>>, mut commands: Commands) {
///     mirror.translation.x += 1.0;
///     commands.queue(SyncWalls);
/// }
/// # fn trace(_: WallQuery) {}
/// App::new().add_systems(Update, (drag, trace).chain());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct SyncWalls;

impl Command for SyncWalls {
    type Out = ();

    fn apply(self, world: &mut World) {
        #[cfg(feature = "lyon")]
        let _ = world.run_system_cached(crate::lyon::follow_shapes);
        hidden_parents::renew(world);
        let _ = world.run_system_cached(order::renumber);
        #[cfg(all(dim3, feature = "mesh"))]
        if world.run_system_cached(crate::mesh::is_wanted).is_ok_and(|it| it) {
            let _ = world.run_system_cached(crate::mesh::follow_meshes);
        }
        #[cfg(not(dim3))]
        let _ = world.run_system_cached(ground::make_walls);
        let _ = world.run_system_cached(radii::copy_radii);
        let _ = world.run_system_cached(responses::copy_responses);
        let _ = world.run_system_cached(mirror::renew::<mirror::Parents>);
        let _ = world.run_system_cached(mirror::renew::<mirror::Anything>);
        let _ = world.run_system_cached(copy_drivers);
        #[cfg(not(dim3))]
        let _ = world.run_system_cached(copy_joints);
        if let Err(error) = world.run_system_cached(sync_walls::<false>) {
            log::error!("SyncWalls needs one of Carom's plugins: {error}");
        }
    }
}

/// The systems that sync the walls. They sweep the walls that have moved only if `IS_STEP` is true.
pub(super) fn systems<const IS_STEP: bool>() -> ScheduleConfigs<ScheduleSystem> {
    let all = (
        hidden_parents::renew.run_if(hidden_parents::any),
        order::renumber,
        #[cfg(all(dim3, feature = "mesh"))]
        crate::mesh::follow_meshes.run_if(crate::mesh::is_wanted),
        #[cfg(not(dim3))]
        ground::make_walls,
        radii::copy_radii,
        mirror::renewal(),
        copy_drivers,
        #[cfg(not(dim3))]
        copy_joints,
        sync_walls::<IS_STEP>,
        responses::copy_responses,
    )
        .chain();
    #[cfg(feature = "lyon")]
    let all = (crate::lyon::follow_shapes, all).chain();
    all
}

/// Syncs the walls early, since a yielding drive reads them before the step has brought them up to date.
pub(super) fn sync_if_any_yields(drives: Query<&WallDrive>, mut commands: Commands) {
    if drives.iter().any(|drive| drive.yields) {
        commands.queue(SyncWalls);
    }
}

pub(super) fn no_step_ran(index: Res<WallIndex>) -> bool {
    !index.synced_this_frame
}

pub(super) fn end_frame(mut index: ResMut<WallIndex>) {
    index.synced_this_frame = false;
}

pub(super) fn drop_wall(
    remove: On<Remove, Wall>,
    mut index: ResMut<WallIndex>,
    faults: Res<Faults>,
) {
    index.remove(remove.entity);
    faults.forget(remove.entity, Part::Wall);
    faults.forget(remove.entity, Part::Hook);
    faults.forget(remove.entity, Part::Loop);
}

pub(super) fn await_wall(add: On<Add, Wall>, mut index: ResMut<WallIndex>) {
    if index.walls().is_empty() {
        index.awaited = Some(add.entity);
    }
}

/// Marks the walls that are affected when a component is removed. `RemovedComponents` is cleared each frame, so a fixed
/// step could miss the removal there.
pub(super) fn note_removal(
    remove: On<Remove, OptionalParts>,
    walls: Query<(), (With<Wall>, Allow<Disabled>)>,
    families: Query<&Children, Allow<Disabled>>,
    mut index: ResMut<WallIndex>,
) {
    if walls.contains(remove.entity) {
        index.dirty.push(remove.entity);
    }

    if families.contains(remove.entity) {
        let below = families.iter_descendants(remove.entity).take(DEEPEST * DEEPEST * DEEPEST);
        index.dirty.extend(below.filter(|&entity| walls.contains(entity)));
    }
}

/// Finds the walls that changed.
#[derive(SystemParam)]
pub(super) struct Changes<'w, 's> {
    own: Query<'w, 's, WallData>,
    children: Query<'w, 's, (Entity, &'static ChildOf), With<Wall>>,
    ancestors:
        Query<'w, 's, (Ref<'static, Transform>, Option<Ref<'static, ChildOf>>), Allow<Disabled>>,
    hidden: Res<'w, HiddenNodes>,
}

impl Changes<'_, '_> {
    fn list(&self, since: Option<Tick>, now: Tick, dirty: &mut Vec<Entity>) {
        let (Some(since), Ok(tables)) = (since, self.own.contiguous_iter()) else {
            return dirty.extend(self.own.iter().map(|data| data.entity));
        };
        for table in tables {
            for ticks in table.changes() {
                newer_rows(ticks, since, now, |row| dirty.push(table.entity[row]));
            }
        }
        let mut last: Option<(Entity, bool)> = None;
        for (entity, parent) in &self.children {
            let known = last.filter(|last| last.0 == parent.parent());
            let (_, moved) =
                *last.insert(known.unwrap_or_else(|| {
                    (parent.parent(), self.has_moved(parent.parent(), since, now))
                }));
            if moved {
                dirty.push(entity);
            }
        }
    }

    fn has_moved(&self, mut entity: Entity, since: Tick, now: Tick) -> bool {
        for _ in 0..DEEPEST {
            let Ok((transform, parent)) = self.ancestors.get(entity) else {
                // No query sees the changes of a hidden parent, so assume that it has moved.
                return self.hidden.0.contains_key(&entity);
            };
            let ticks = [Some(transform.last_changed()), parent.as_ref().map(Ref::last_changed)];
            if ticks.into_iter().flatten().any(|tick| tick.is_newer_than(since, now)) {
                return true;
            }
            let Some(parent) = parent else { return false };
            entity = parent.parent();
        }
        true
    }
}

/// The balls that may carry a wall or an attractor.
pub(super) type Carriers = (With<Ball>, Or<(With<Wall>, With<Children>, With<Attractor>)>);

pub(super) fn sync_walls<const IS_STEP: bool>(
    mut index: ResMut<WallIndex>,
    changes: Changes,
    walls: Query<WallData>,
    attractors: Query<AttractorData>,
    poses: LivePoses,
    faults: Res<Faults>,
    (ticks, clock): (SystemChangeTick, Clock),
    (mut trails, balls): (Trails, Query<BallView>),
    carriers: Query<(), Carriers>,
) {
    let (since, now) = (index.synced_at.replace(ticks.this_run()), ticks.this_run());
    let mut dirty = core::mem::take(&mut index.dirty);
    changes.list(since, now, &mut dirty);
    let dt = Some(clock.step()).filter(|&dt| IS_STEP && dt > 0.0);
    if dt.is_some() {
        dirty.append(&mut index.unswept);
    }
    dirty.sort_unstable_by_key(|entity| (entity.index_u32(), entity.to_bits()));
    dirty.dedup();
    let carrier_of = |key: Key| {
        Some(Entity::from_bits(lineage(&poses, key).last()?.0)).filter(|&it| balls.contains(it))
    };
    let way_of = |key: Key| {
        let ball = balls.get(carrier_of(key)?).ok()?.read(&poses, &clock.settings()).ok()?;
        Some(drive::carrying_way(&ball.properties, &ball.state, dt?))
    };
    // A wall on a ball stays on the list, since a change to that ball's velocity moves it too.
    dirty.retain(|&entity| {
        let Ok(data) = walls.get(entity) else {
            index.remove(entity);
            return false;
        };
        let edited = since.is_none_or(|since| data.wall.last_changed().is_newer_than(since, now));
        let rides = (data.parent.is_some() || balls.contains(entity))
            && lineage(&poses, entity.to_bits()).any(|it| balls.contains(Entity::from_bits(it.0)));
        let way = rides.then(|| dt.and_then(|_| way_of(entity.to_bits())).unwrap_or_default());
        match sync_wall(&mut index, (&data, way), (&poses, &mut trails), (edited, dt)) {
            Ok(()) => faults.forget(entity, Part::Wall),
            Err(fault) => {
                index.remove(entity);
                faults.report(entity, Part::Wall, fault);
            }
        }
        rides
    });
    (index.dirty, index.synced_this_frame, index.awaited) = (dirty, true, None);
    let WallIndex { moving, drivers, movements, acting, sensing, .. } = &mut *index;
    moving.set_wells(attractors.iter().filter_map(|it| {
        let mut well = faults.pass(it.entity, Part::Attractor, it.well(&poses))?;
        if let Some(dt) = dt {
            let moves = (drivers.get(&well.key), way_of(well.key));
            drive::sweep_point(
                (well.key, &mut well.centre, &mut well.motion),
                moves,
                (&poses, movements),
                dt,
            );
        }
        Some(well)
    }));
    #[cfg(not(dim3))]
    {
        for tether in moving.tethers_mut() {
            let moves = |key: Key| (drivers.get(&key), way_of(key));
            dt.into_iter()
                .for_each(|dt| drive::sweep_tether(tether, moves, (&poses, movements), dt));
        }
        moving.mount(&poses, dt.unwrap_or(clock.next_step()));
        // Do not report missing inertia if the wall was left out as invalid or broken, which already explains it.
        let is_left_out =
            |key: Key| walls.contains(Entity::from_bits(key)) && !moving.contains(key);
        for mechanism in
            moving.mechanisms().iter().filter(|it| it.site.inertia <= 0.0 && !is_left_out(it.key))
        {
            let fault = Fault::Missing("inertia, and no wall to work one out from");
            faults.report(Entity::from_bits(mechanism.key), Part::Inertia, fault);
        }
    }
    let is_active = |(key, node): (Key, Node)| {
        drivers.get(&key).is_some_and(|driver| driver.is_active(&node, clock.next_step()))
    };
    for (Carriage { is_driven, riders }, with_sensors) in [(acting, false), (sensing, true)] {
        riders.clear();
        if !carriers.is_empty() {
            riders.extend(moving.acting(with_sensors).filter_map(carrier_of));
            #[cfg(not(dim3))]
            riders
                .extend(moving.tethers().iter().filter_map(Tether::anchor).filter_map(carrier_of));
        }
        #[cfg(not(dim3))]
        riders.extend(moving.tethers().iter().flat_map(Tether::balls).map(Entity::from_bits));
        riders.sort_unstable();
        riders.dedup();
        *is_driven = !riders.is_empty()
            || moving.acting(with_sensors).any(|key| lineage(&poses, key).any(is_active));
    }
    index.commit();
    for portal in index.walls().dead_ends() {
        faults.report(Entity::from_bits(portal), Part::Portal, Fault::Missing("wall at its exit"));
    }
    if index.unswept.len() > 2 * index.drivers.len() {
        index.unswept.sort_unstable();
        index.unswept.dedup();
    }
    index.balls_move_walls = index.drivers.values().any(Driver::heeds_balls);
    faults.sweep(Part::Inertia);
    faults.sweep(Part::Attractor);
    faults.sweep(Part::Portal);
}

/// Updates one wall in the index. `way` is the path of the ball that carries the wall, if any. Such a wall is kept in
/// the moving set, so that a prediction can move it with the ball.
fn sync_wall(
    index: &mut WallIndex,
    (data, way): (&WallDataItem, Option<Parabola>),
    (poses, trails): (&impl Poses, &mut Trails),
    (edited, dt): (bool, Option<f64>),
) -> Result<(), Fault> {
    let (entity, key) = (data.entity, data.entity.to_bits());
    if edited || !index.walls().contains(key) {
        data.wall.check()?;
    }
    let pose = poses.node(key).ok_or(Fault::Missing("Transform"))?.facing_pose(poses)?;
    let properties = data.properties()?;
    if properties.hits_left == Some(0) {
        index.remove(entity);
        return Ok(());
    }
    let (pose, Wall { shape, sides, .. }) = (pose::solid(pose)?, &*data.wall);
    let is_driven = |(key, _): (Key, Node)| index.drivers.get(&key).is_some_and(Driver::is_driven);
    let is_carried =
        way.is_some() || (!index.drivers.is_empty() && lineage(poses, key).any(is_driven));
    let is_swept = match &data.mover {
        Some(mover) if !mover.is_automatic => true,
        mover => is_carried || trails.follow(index, (entity, mover.is_some()), pose, dt),
    };
    if !is_swept {
        index.moving.remove(key);
        return index.place_fixed(properties, (shape, *sides), edited, pose);
    }
    if index.walls().fixed.contains(key) {
        index.remove(entity);
    }
    let (pose, motion) = match dt {
        Some(dt) => {
            drive::sweep(key, (index.drivers.get(&key), way), (poses, &index.movements), dt)?
        }
        None => {
            index.unswept.push(entity);
            (pose, None)
        }
    };
    index.moving.admit(properties, (shape, *sides), edited, pose);
    index.moving.move_to(key, pose, motion)
}
