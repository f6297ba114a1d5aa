//! Moves the entities that have a drive or waypoints, and keeps the index's copy of how entities move.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use carom_sim::body::BallKind;
use carom_sim::context::Damage;
use carom_sim::drive::{self, Disc, Driver, Itinerary, Movement, Progress};
use carom_sim::walls::Motion;

use super::index::WallIndex;
use crate::common::attractor::Attractor;
use crate::common::ball::{Ball, BallPosition, BallVelocity};
use crate::common::ball_state::BallState;
use crate::common::drive::{FlipperCoil, LastCoil, MovingWall, WallDrive};
use crate::common::faults::{Faults, Part};
use crate::common::mechanism::Mechanism;
use crate::common::pose::{self, DEEPEST, LivePoses, Poses};
use crate::common::rail::Rail;
use crate::common::settings::Clock;
use crate::common::smooth::SmoothMotion;
use crate::common::surface::{BounceLayers, BounceMaterial};
use crate::common::tether::Anchor;
use crate::common::wall::Wall;
use crate::common::waypoints::Waypoints;
use crate::dimension::{Linear, Stored};

/// The entities whose whole path through a step matters, and not only where they end.
type Carries = Or<(
    With<Wall>,
    With<Children>,
    With<Attractor>,
    With<SmoothMotion>,
    With<WallDrive>,
    With<Mechanism>,
    With<Anchor>,
    With<Rail>,
)>;

pub(super) fn drive(
    mut access: ParamSet<(
        (LivePoses, Query<(Entity, &Transform, Option<&ChildOf>, &mut WallDrive, &mut MovingWall)>),
        Query<&mut Transform>,
    )>,
    balls: Query<(
        &Ball,
        &BallPosition,
        &BallVelocity,
        &BallState,
        Option<&BounceLayers>,
        Option<&BounceMaterial>,
    )>,
    mut ends: Local<Vec<(Entity, Transform)>>,
    mut index: ResMut<WallIndex>,
    clock: Clock,
    faults: Res<Faults>,
) {
    let (dt, index) = (clock.step(), &mut *index);
    let damage = Damage::default();
    let mut movements = core::mem::take(&mut index.movements);
    movements.clear();
    let discs = || {
        let sound = balls
            .iter()
            .filter(|it| it.0.check().is_ok() && it.1.0.is_finite() && it.3.is_in_play());
        sound.map(|(ball, position, velocity, _, layers, material)| Disc {
            position: position.0.wide(),
            velocity: velocity.0.wide(),
            radius: ball.radius.into(),
            restitution: material.copied().unwrap_or_default().restitution.into(),
            speed: ball.speed,
            layers: BounceLayers::of(layers),
            is_solid: ball.kind == BallKind::Solid,
            is_immovable: ball.immovable,
        })
    };
    let (poses, mut driven) = access.p0();
    for (entity, transform, parent, mut drive, mut mover) in driven.iter_mut().filter(|_| dt > 0.0)
    {
        let (key, stored) = (entity.to_bits(), pose::node(transform, parent));
        let node = poses.seen(stored);
        let (mut orders, mut state) = (drive.orders(), mover.read());
        let world = (&poses, (index.walls(), &damage), discs);
        let movement = drive::movement_of((key, &node), (&mut orders, &mut state), world, dt);
        let mover = mover.bypass_change_detection();
        (mover.drive, mover.hand) = (state.drive, state.hand);
        // A `Movement` is large, so it is borrowed here and moved only once.
        let checked = movement.as_ref().map_err(|fault| *fault);
        let Some(moves) = faults.pass(entity, Part::Drive, checked.map(Movement::moves)) else {
            continue;
        };
        if orders.delay != drive.delay {
            drive.delay = orders.delay;
        }
        if moves && let Ok(movement) = movement {
            ends.push((entity, poses.sighting(&stored).shown(movement.end(), transform)));
            movements.insert(key, movement);
        }
    }
    let mut transforms = access.p1();
    for (entity, end) in ends.drain(..) {
        transforms.get_mut(entity).into_iter().for_each(|mut transform| *transform = end);
    }
    index.movements = movements;
    if dt > 0.0 {
        faults.sweep(Part::Drive);
    }
}

/// Copies to `BallState` whether a ball's waypoints move it. Predictions read the copy, so that a system can both
/// predict and write `Waypoints`.
pub(super) fn note_roads(mut balls: Query<(&Waypoints, &mut BallState)>) {
    for (waypoints, state) in &mut balls {
        state
            .map_unchanged(|state| &mut state.ignores_waypoints)
            .set_if_neq(!waypoints.moves_entity);
    }
}

pub(super) fn walk(
    mut access: ParamSet<(
        (LivePoses, Query<(Entity, &Transform, Option<&ChildOf>, &Waypoints)>),
        Query<(&mut Transform, &mut Waypoints)>,
    )>,
    carriers: Query<(), Carries>,
    mut moves: Local<Vec<(Entity, Option<Vec3>, Progress)>>,
    mut index: ResMut<WallIndex>,
    clock: Clock,
    faults: Res<Faults>,
) {
    let (dt, (poses, walkers)) = (clock.step(), access.p0());
    for (entity, transform, parent, waypoints) in walkers.iter().filter(|it| it.3.moves_entity) {
        let stored = pose::node(transform, parent);
        let node = poses.seen(stored);
        let mut movement = index
            .movements
            .remove(&entity.to_bits())
            .unwrap_or_else(|| Movement::still(node.transform));
        let next =
            waypoints.itinerary().walk(waypoints.progress(), &node, &poses, dt, &mut movement);
        if let Some(next) = faults.pass(entity, Part::Waypoints, next) {
            let place = || {
                poses
                    .sighting(&stored)
                    .translation(movement.path.position.narrow(), transform.translation)
            };
            moves.push((entity, movement.moves().then(place), next));
        }
        if movement.moves() && carriers.contains(entity) {
            index.movements.insert(entity.to_bits(), movement);
        }
    }
    faults.sweep(Part::Waypoints);
    let mut walkers = access.p1();
    for (entity, place, Progress { next, remainder }) in moves.drain(..) {
        if let Ok((mut transform, mut waypoints)) = walkers.get_mut(entity) {
            place.into_iter().for_each(|it| transform.translation = it);
            waypoints.bypass_change_detection().remainder = remainder;
            waypoints.map_unchanged(|waypoints| &mut waypoints.next).set_if_neq(next);
        }
    }
}

/// Copies drives and waypoints to the index. Guns read the copy, so that a system can both aim and set drives.
pub(super) fn copy_drivers(
    movers: Query<
        (
            Entity,
            AnyOf<(&MovingWall, &WallDrive, &Waypoints, &Mechanism)>,
            Option<(&FlipperCoil, &LastCoil)>,
        ),
        Carries,
    >,
    families: Query<&Children>,
    mut index: ResMut<WallIndex>,
) {
    let WallIndex { drivers, dirty, .. } = &mut *index;
    // When an entity starts or stops being driven, its walls move between the fixed set and the moving set.
    let mut refile = |entity: Entity| {
        dirty.push(entity);
        dirty.extend(families.iter_descendants(entity).take(DEEPEST * DEEPEST * DEEPEST));
    };
    let mut count = 0;
    for (entity, (mover, drive, waypoints, mechanism), coil) in &movers {
        let driver = drivers.entry(entity.to_bits()).or_default();
        let was_driven = driver.is_driven();
        let route = waypoints.filter(|it| it.moves_entity).map(|new| {
            let kept = driver.route.take().filter(|old| old.0.borrowed() == new.itinerary());
            let copy =
                || Itinerary { points: new.points.clone(), speed: new.speed, loops: new.loops };
            (kept.map_or_else(|| Arc::new(copy()), |kept| kept.0), new.progress())
        });
        *driver = Driver {
            mover: mover.map(MovingWall::read),
            drive: drive.map(|drive| drive.next_orders(coil)),
            route,
            is_mechanism: mechanism.is_some(),
        };
        if driver.is_driven() != was_driven {
            refile(entity);
        }
        count += 1;
    }
    if drivers.len() > count {
        drivers
            .extract_if(|&key, _| !movers.contains(Entity::from_bits(key)))
            .for_each(|(key, _)| refile(Entity::from_bits(key)));
    }
}

pub(super) fn end_sweeps(
    clock: Clock,
    mut index: ResMut<WallIndex>,
    mut movers: Query<(Entity, &mut MovingWall)>,
    mut drawn: Query<(Entity, &mut SmoothMotion), Without<Ball>>,
    poses: LivePoses,
) {
    let (dt, WallIndex { moving, drivers, movements, unswept, swung, .. }) =
        (clock.step(), &mut *index);
    if dt == 0.0 {
        return;
    }
    for (entity, mut smooth) in &mut drawn {
        let (key, driver) = (entity.to_bits(), drivers.get(&entity.to_bits()));
        let own = moving.pose(key).map(|pose| (pose, moving.motion(key).cloned()));
        let carried = || {
            drive::sweep(key, (driver, None), (&poses, movements), dt)
                .ok()
                .filter(|it| it.1.is_some())
        };
        let pushed = swung.remove(&entity).and_then(|from| {
            let to = poses.of(entity).and_then(pose::solid).ok()?;
            Some((to, Motion::steady(from, to, dt)))
        });
        smooth.record_sweep(pushed.or(own).or_else(carried), dt);
    }
    for (entity, mut mover) in &mut movers {
        // Bypass change detection: the wall's properties are the same, so the index need not read it again.
        *mover.bypass_change_detection() = mover.after_step(moving.pose(entity.to_bits()), dt);
        if let Some(driver) = drivers.get_mut(&entity.to_bits()) {
            driver.mover = Some(mover.read());
        }
        if mover.hand.backlog > 0.0 {
            unswept.push(entity);
        }
    }
    moving.end_step();
    movements.clear();
}
