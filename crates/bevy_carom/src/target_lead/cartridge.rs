//! Passes data from a gun to its bullet, in addition to the components that every bullet has.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use carom_sim::query::Region;
use carom_sim::tolerance::slop;
use carom_sim::walls::WallProperties;
use smallvec::SmallVec;

use crate::common::ball::{Ball, BallPosition};
use crate::common::ball_state::BallState;
use crate::common::pose::DEEPEST;
use crate::common::projectile::Projectile;
use crate::common::spin::BallSpin;
use crate::common::wall::Wall;
use crate::dimension::{Stored, Vector32};
use crate::sync::walls::WallIndex;

/// A bullet within this many linear slops of its target may count as starting inside it.
const NEAR: f64 = 8.0;
/// The most entities in a target's hierarchy that are searched for its walls.
const MOST_PARTS: usize = 4 * DEEPEST;

/// Finishes setting up a bullet when it is inserted. It is needed because a bundle cannot hold an optional component,
/// or add to a `BallState` that the game spawns with it.
#[derive(Component)]
#[require(Projectile)]
#[component(on_insert = unpack)]
pub(super) struct Cartridge {
    pub parts: Option<Box<(Option<BallSpin>, Option<Projectile>)>>,
    pub target: Option<Entity>,
    pub muzzle: Vector32,
}

fn unpack(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(mut cartridge) = world.get_mut::<Cartridge>(entity) else { return };
    let (parts, target, muzzle) = (cartridge.parts.take(), cartridge.target, cartridge.muzzle);
    #[cfg(not(dim3))]
    if let Some(place) =
        world.get_resource::<crate::common::plane::GamePlane>().map(|it| it.to_world(muzzle))
    {
        world
            .get_mut::<bevy_transform::components::Transform>(entity)
            .into_iter()
            .for_each(|mut it| it.translation = place);
        world.get_mut::<BallPosition>(entity).into_iter().for_each(|mut it| it.0 = muzzle);
    }
    let (centre, radius) = (muzzle.wide(), world.get::<Ball>(entity).map_or(0.0, |it| it.radius));
    let radius = f64::from(radius) + NEAR * slop(centre, radius.into());
    let targets = target.map(|it| easily_missed(&world, it, &Region::Circle { centre, radius }));
    if let Some(mut state) = world.get_mut::<BallState>(entity) {
        state.aim_at(targets.into_iter().flatten());
    }
    let (Some((spin, projectile)), mut commands) = (parts.as_deref(), world.commands()) else {
        return;
    };
    if let Some(spin) = spin {
        commands.entity(entity).try_insert(*spin);
    }
    if let Some(projectile) = projectile {
        commands.entity(entity).try_insert(*projectile);
    }
}

/// The parts of a target (its ball and its walls) on which the usual rules might report no hit, for a bullet that
/// starts in `start`. Tracking them adds cost to each step, so for most bullets the list is empty.
fn easily_missed(world: &World, target: Entity, start: &Region) -> SmallVec<[Entity; 1]> {
    let (mut parts, mut rank) = (SmallVec::from_buf([target]), 0);
    while let Some(&part) = parts.get(rank) {
        let children = world.get::<Children>(part).into_iter().flatten().copied();
        parts.extend(children.take(MOST_PARTS - parts.len()));
        rank += 1;
    }
    parts.retain(|part| world.get::<Wall>(*part).is_some());
    if let Some(walls) = world.get_resource::<WallIndex>().map(WallIndex::walls)
        && !parts.is_empty()
    {
        let is_part = |wall: &WallProperties| parts.contains(&Entity::from_bits(wall.key));
        let mut may_appear_in = walls.have_portals();
        walls.overlapping(start, &is_part, |_, _| may_appear_in = true);
        parts.retain(|_| may_appear_in);
    }
    let ball = world.get_entity(target).ok().and_then(|it| {
        let (ball, state, position) =
            it.get_components::<(&Ball, &BallState, &BallPosition)>().ok()?;
        let is_near = !state.placed || start.distance(position.0.wide()) <= ball.radius.into();
        (is_near || it.contains::<Projectile>()).then_some(target)
    });
    let ball = ball.filter(|ball| !parts.contains(ball));
    parts.extend(ball);
    parts
}
