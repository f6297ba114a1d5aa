//! Copies mechanisms, tethers and rails between their components and the index.

use std::sync::Arc;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::DVec2;
use bevy_transform::components::Transform;
use carom_sim::Key;
use carom_sim::fault::{Fault, bounded_vector};
use carom_sim::pose::lineage;
use carom_sim::step::Balls;
use carom_sim::walls::{self, End};

use super::index::WallIndex;
use crate::common::ball::Ball;
use crate::common::faults::{Faults, Part};
use crate::common::mechanism::Mechanism;
use crate::common::order::SpawnOrder;
use crate::common::pose::{self, LivePoses, Poses};
use crate::common::rail::{OnRail, Rail};
use crate::common::response::Breakable;
use crate::common::settings::Clock;
use crate::common::smooth::SmoothMotion;
use crate::common::tether::{Anchor, Tether, TetherEnd};
use crate::common::wall::Wall;

type Unmarked = (Without<Ball>, Without<Anchor>);

fn mark_anchor(tether: &Tether, unmarked: &Query<(), Unmarked>, commands: &mut Commands) {
    if let TetherEnd::Entity(end) = tether.to
        && unmarked.contains(end)
    {
        commands.entity(end).try_insert(Anchor);
    }
}

/// Marks a new tether's anchor at once, since a preview may run before any step.
pub(super) fn mark_new_anchor(
    insert: On<Insert, Tether>,
    tethers: Query<&Tether>,
    unmarked: Query<(), Unmarked>,
    mut commands: Commands,
) {
    tethers.get(insert.entity).into_iter().for_each(|it| mark_anchor(it, &unmarked, &mut commands));
}

pub(super) fn mark_anchors(
    tethers: Query<&Tether>,
    unmarked: Query<(), Unmarked>,
    mut commands: Commands,
) {
    tethers.iter().for_each(|tether| mark_anchor(tether, &unmarked, &mut commands));
}

/// The components of joints, and the transforms that follow from them.
#[derive(SystemParam)]
pub(crate) struct Joints<'w, 's> {
    poses: ParamSet<
        'w,
        's,
        (LivePoses<'static, 'static>, Query<'static, 'static, &'static mut Transform>),
    >,
    mechanisms: Query<'w, 's, (Entity, &'static SpawnOrder, &'static mut Mechanism)>,
    tethers: Query<'w, 's, (Entity, &'static SpawnOrder, &'static mut Tether)>,
    railed: Query<'w, 's, (Entity, &'static SpawnOrder, &'static mut OnRail)>,
    rails: Query<'w, 's, &'static Rail>,
    breakables: Query<'w, 's, &'static Breakable, With<Wall>>,
    /// Whether each entity with a `Transform` is a ball.
    things: Things<'w, 's>,
    eased: Query<'w, 's, Entity, (With<SmoothMotion>, Without<Ball>)>,
    moves: Local<'s, Vec<(Entity, Transform)>>,
}

impl Joints<'_, '_> {
    /// Writes the state of the index's mechanisms to their components and transforms.
    fn show_mechanisms(&mut self, index: &WallIndex) {
        let poses = self.poses.p0();
        for mechanism in index.moving.mechanisms() {
            let entity = Entity::from_bits(mechanism.key);
            if let Ok((.., mut own)) = self.mechanisms.get_mut(entity) {
                own.set_if_neq(own.following(mechanism));
                let both = mechanism.transform(&poses).ok().zip(poses.stored(mechanism.key));
                self.moves.extend(
                    both.map(|(seen, old)| {
                        (entity, poses.sighting(&old).shown(seen, &old.transform))
                    }),
                );
            }
        }
        let mut transforms = self.poses.p1();
        for (entity, new) in self.moves.drain(..) {
            transforms.get_mut(entity).into_iter().for_each(|mut old| _ = old.set_if_neq(new));
        }
    }

    /// Updates the joints and their components after the balls' step of length `dt`.
    pub fn follow(&mut self, balls: &Balls, index: &mut WallIndex, dt: f64) {
        balls.move_joints(&mut index.moving, dt);
        for tether in index.moving.tethers() {
            let entity = Entity::from_bits(tether.key);
            if let End::Rail { ref rail, distance, piece } = tether.end {
                if let (Ok((.., mut own)), Some(distance)) = (self.railed.get_mut(entity), distance)
                {
                    own.set_if_neq(own.following(rail, distance, piece));
                }
            } else if let Ok((.., mut own)) = self.tethers.get_mut(entity) {
                own.set_if_neq(own.following(tether));
            }
        }
        if index.moving.mechanisms().is_empty() {
            return;
        }
        let (poses, WallIndex { drivers, swung, .. }) = (self.poses.p0(), &mut *index);
        let is_mechanism = |key: Key| drivers.get(&key).is_some_and(|it| it.is_mechanism);
        let carried = self
            .eased
            .iter()
            .filter(|it| lineage(&poses, it.to_bits()).any(|it| is_mechanism(it.0)));
        swung.extend(carried.filter_map(|it| Some((it, poses.of(it).and_then(pose::solid).ok()?))));
        self.show_mechanisms(index);
        index.moving.mount(&self.poses.p0(), dt);
        index.moving.commit();
    }
}

type Things<'w, 's> = Query<'w, 's, Has<Ball>, With<Transform>>;

fn check_ball(things: &Things, entity: Entity) -> Result<(), Fault> {
    if things.get(entity) == Ok(true) { Ok(()) } else { Err(Fault::Missing("Ball to hold")) }
}

fn far_end(tether: &Tether, things: &Things, poses: &impl Poses) -> Result<End, Fault> {
    let point = |key: Option<Key>, place: DVec2| End::Point {
        key,
        place,
        motion: None,
        last: None,
        mechanism: None,
    };
    check_ball(things, tether.ball)?;
    match tether.to {
        TetherEnd::Point(place) => {
            bounded_vector("far end", place).map(|()| point(None, place.as_dvec2()))
        }
        TetherEnd::Entity(end) if end == tether.ball => {
            Err(Fault::Conflicts("the same ball at both ends"))
        }
        TetherEnd::Entity(end) => match things.get(end) {
            Ok(false) if lineage(poses, end.to_bits()).any(|it| it.0 == tether.ball.to_bits()) => {
                Err(Fault::Conflicts("a far end that its own ball carries"))
            }
            Ok(true) => Ok(End::Ball(end.to_bits())),
            Ok(false) => Ok(point(Some(end.to_bits()), poses.of(end)?.translation)),
            Err(_) => Err(Fault::Missing("entity at its far end")),
        },
    }
}

pub(super) fn copy_joints(
    mut joints: Joints,
    mut index: ResMut<WallIndex>,
    (clock, faults): (Clock, Res<Faults>),
    mut had_any: Local<bool>,
) {
    let has_any =
        !joints.mechanisms.is_empty() || !joints.tethers.is_empty() || !joints.railed.is_empty();
    if !core::mem::replace(&mut *had_any, has_any) && !has_any && !index.moving.has_joints() {
        return;
    }
    let (poses, things, gravity) = (joints.poses.p0(), &joints.things, clock.settings().gravity);
    let WallIndex { moving, drivers, .. } = &mut *index;
    let is_driven =
        |key: &Key| drivers.get(key).is_some_and(|it| it.drive.is_some() || it.route.is_some());
    let over_drives =
        drivers.keys().filter(|&key| is_driven(key)).flat_map(|&key| lineage(&poses, key));
    let mut over_drives: Vec<Key> = over_drives.map(|it| it.0).collect();
    over_drives.sort_unstable();
    let read = |(entity, &order, mechanism): (Entity, &SpawnOrder, &Mechanism)| {
        let node =
            pose::Hierarchy::node(&poses, entity.to_bits()).ok_or(Fault::Missing("Transform"))?;
        let mut above = lineage(&poses, entity.to_bits()).map(|it| Entity::from_bits(it.0));
        if over_drives.binary_search(&entity.to_bits()).is_ok() {
            return Err(Fault::Conflicts("a WallDrive or Waypoints, on it or on a child"));
        } else if above.any(|it| {
            is_driven(&it.to_bits())
                || things.get(it) == Ok(true)
                || (it != entity && joints.mechanisms.contains(it))
        }) {
            return Err(Fault::Conflicts("a Ball, or a parent that Carom moves"));
        }
        node.pose(&poses).and_then(pose::solid)?;
        let mechanism = mechanism.read((entity, order), (&node, &poses), gravity)?;
        node.with(mechanism.transform(&poses)?)
            .pose(&poses)
            .and_then(pose::solid)
            .map(|_| mechanism)
    };
    let tie = |(entity, &order, tether): (Entity, &SpawnOrder, &Tether)| {
        tether.read((entity, order), far_end(tether, things, &poses)?)
    };
    let mut placed: EntityHashMap<Result<Arc<walls::Rail>, Fault>> = EntityHashMap::default();
    let mut hold = |(entity, &order, own): (Entity, &SpawnOrder, &OnRail)| {
        check_ball(things, entity)?;
        let rail = joints.rails.get(own.rail).map_err(|_| Fault::Missing("Rail to be on"))?;
        let place =
            || rail.placed(own.rail, poses.of(own.rail).and_then(pose::solid)?).map(Arc::new);
        own.read((entity, order), placed.entry(own.rail).or_insert_with(place).clone()?)
    };
    let ties = joints.tethers.iter().filter_map(|it| faults.pass(it.0, Part::Tether, tie(it)));
    let held = joints.railed.iter().filter_map(|it| faults.pass(it.0, Part::Rail, hold(it)));
    let mechanisms =
        joints.mechanisms.iter().filter_map(|it| faults.pass(it.0, Part::Mechanism, read(it)));
    let is_broken =
        |key: Key| joints.breakables.get(Entity::from_bits(key)).is_ok_and(|it| it.hits == 0);
    moving.set_joints(mechanisms, ties.chain(held).filter(|it| !it.hangs_on(&poses, is_broken)));
    faults.sweep(Part::Rail);
    faults.sweep(Part::Mechanism);
    faults.sweep(Part::Tether);
    joints.show_mechanisms(&index);
}
