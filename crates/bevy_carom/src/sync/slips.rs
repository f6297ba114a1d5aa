//! Warnings about input that is valid, but probably a mistake.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use carom_sim::walls::WallProperties;

use super::walls::WallIndex;
use crate::common::ball::{Ball, BallPosition};
use crate::common::ball_state::BallState;
use crate::common::drive::MovingWall;
use crate::common::ground::{Ground, GroundChunk};
use crate::common::portal::Portal;
use crate::common::response::{BounceHook, BounceResponse, Breakable, HadBounceHook, WallSensor};
use crate::common::settings::BounceSettings;
use crate::common::surface::{Belt, BounceLayers, BounceMaterial};
use crate::common::walker::BallWalker;
use crate::common::wall::Wall;
use crate::common::zone::{HadZoneHook, Zone, ZoneHook};
use crate::dimension::{IS_3D, Stored, Vector32};

/// A mistake in a spawner repeats in all that it spawns, so each warning is logged for only this many entities.
const MOST_NAMED: usize = 8;
/// The list of new entities keeps this much capacity, so that a stream of bullets allocates nothing.
const MOST_KEPT: usize = 4096;
/// A solid box that is this many times as wide as a ball inside it may have been meant as a hollow room.
const ROOMY: f64 = 8.0;

#[derive(Resource, Default)]
pub(super) struct Slips {
    new: Vec<Entity>,
    named: HashMap<&'static str, Vec<Entity>>,
}

pub(super) fn register(app: &mut App) {
    type Suspects = (
        (Wall, Ball, BounceResponse, Breakable, HadBounceHook, WallSensor),
        (Zone, HadZoneHook, Portal, Belt, BallWalker),
    );
    app.init_resource::<Slips>().add_observer(
        |add: On<Add, Suspects>, mut slips: ResMut<Slips>| slips.new.push(add.entity),
    );
}

pub(super) fn warn(world: &mut World) {
    if world.resource::<Slips>().new.is_empty() {
        return;
    }
    let mut new = core::mem::take(&mut world.resource_mut::<Slips>().new);
    let mut holds = None;
    for entity in new.drain(..) {
        let Ok(found) = world.get_entity(entity) else { continue };
        let slip = slip_of(found).map(|slip| (entity, slip));
        if let Some((entity, slip)) = slip.or_else(|| room_of(found, world.resource())) {
            name(world, entity, slip);
        } else if let Some((slip, cure)) = slippery(found)
            && !holds.get_or_insert_with(|| holds_of_balls(world))[cure]
        {
            name(world, entity, slip);
        }
    }
    new.shrink_to(MOST_KEPT);
    world.resource_mut::<Slips>().new = new;
}

pub(crate) fn name(world: &mut World, entity: Entity, slip: &'static str) {
    let name = world.get::<Name>(entity).map(|name| format!(" ({name})")).unwrap_or_default();
    let named = world.resource_mut::<Slips>().into_inner().named.entry(slip).or_default();
    if named.len() < MOST_NAMED && !named.contains(&entity) {
        named.push(entity);
        log::warn!("{entity}{name} {slip}");
    }
}

/// The warning for a belt or a moving floor with no grip of its own. The index picks the flag in [`holds_of_balls`]
/// that says whether balls supply the grip instead.
fn slippery(entity: EntityRef) -> Option<(&'static str, usize)> {
    let runs = |zone: &Zone| {
        zone.floor.is_some_and(|floor| floor != Vector32::ZERO || entity.contains::<MovingWall>())
    };
    let holds =
        |zone: &Zone| zone.drag.is_some() || zone.damping.is_some() || zone.cloth().is_some();
    if entity.contains::<Belt>() && !entity.contains::<GroundChunk>() && !is_rough(entity.get()) {
        let slip =
            "has a Belt and no friction, so it moves no ball: add BounceMaterial::with_friction";
        Some((slip, 0))
    } else {
        let slip = "is a Zone whose floor moves, and no ball has drag on it: add Zone::with_drag";
        entity.get().is_some_and(|zone| runs(zone) && !holds(zone)).then_some((slip, 1))
    }
}

fn is_rough(material: Option<&BounceMaterial>) -> bool {
    material.is_some_and(|material| material.friction > 0.0)
}

/// Whether any ball has friction on walls, and whether any ball has grip on a floor.
fn holds_of_balls(world: &mut World) -> [bool; 2] {
    let has_cloth = world.resource::<BounceSettings>().cloth().is_some();
    let mut balls = world.query::<(&Ball, Option<&BounceMaterial>, Has<BallWalker>)>();
    balls.iter(world).fold([false, has_cloth], |[rubs, drags], (ball, material, walks)| {
        [rubs || walks || is_rough(material), drags || walks || ball.drag + ball.damping > 0.0]
    })
}

fn slip_of(entity: EntityRef) -> Option<&'static str> {
    let (wall, responds) = (
        entity.get::<Wall>(),
        entity.contains::<BounceResponse>() || entity.contains::<BounceHook>(),
    );
    let senses =
        entity.contains::<WallSensor>() || entity.contains::<Zone>() || entity.contains::<Portal>();
    let is_filled_in = entity.contains::<GroundChunk>();
    #[cfg(feature = "lyon")]
    let is_filled_in = is_filled_in || entity.contains::<crate::lyon::WallFromShape>();
    let has_lost_hook = (entity.contains::<HadBounceHook>() && !entity.contains::<BounceHook>())
        || (entity.contains::<HadZoneHook>() && !entity.contains::<ZoneHook>());
    Some(match wall {
        _ if has_lost_hook && !entity.contains::<GroundChunk>() => {
            "was saved with a BounceHook or a ZoneHook, which a scene cannot store: insert it again after loading"
        }
        Some(wall) if wall.shape == Wall::default().shape && !is_filled_in => {
            if IS_3D {
                "has a Wall with no shape: make it with Wall::cuboid or the like"
            } else {
                "has a Wall with no shape: make it with Wall::rectangle or the like, or add WallFromShape"
            }
        }
        #[cfg(dim3)]
        Some(wall) if wall.is_sheet() && entity.get::<Zone>().is_some_and(Zone::acts_inside) => {
            "is a Zone with forces, on a mesh or a one-way wall, which has no inside: use a cuboid, a sphere, a capsule or a cylinder"
        }
        Some(wall) if responds && wall.is_hitbox => {
            "is a hitbox, which balls ignore, so its BounceResponse or BounceHook does nothing: drop `.hitbox()`"
        }
        Some(_) if senses && (responds || entity.contains::<Breakable>()) => {
            "is a sensor, a zone or a portal, which no ball strikes, so its BounceResponse, BounceHook or Breakable does nothing: put that on another Wall"
        }
        _ if entity.contains::<ZoneHook>() && !entity.contains::<Zone>() => {
            "has a ZoneHook and no Zone: add Zone::default()"
        }
        _ if entity.contains::<BallWalker>() && !entity.contains::<Ball>() => {
            "has a BallWalker and no Ball: add one"
        }
        None if senses => {
            "has a WallSensor, a Zone or a Portal, and no Wall to give it a shape: add one"
        }
        None if entity.contains::<Breakable>() => {
            "has Breakable, which works only on a Wall: add one, or for a ball use Projectile"
        }
        None if responds && !entity.contains::<Ball>() && !entity.contains::<Ground>() => {
            "has a BounceResponse or a BounceHook, which works only on a Wall or a Ball: put it on that entity itself"
        }
        _ => return None,
    })
}

fn room_of(entity: EntityRef, index: &WallIndex) -> Option<(Entity, &'static str)> {
    let (ball, position) =
        (entity.get::<Ball>()?, entity.get::<BallPosition>().filter(|it| it.is_finite())?);
    let (layers, state) = (BounceLayers::of(entity.get()), entity.get::<BallState>()?);
    let blocks = |wall: &WallProperties| {
        wall.layers.meet(layers) && !state.ignores(Entity::from_bits(wall.key))
    };
    let room = index.walls().plain_solid_round(
        position.wide(),
        2.0 * ROOMY * f64::from(ball.radius),
        &blocks,
    )?;
    Some((
        Entity::from_bits(room),
        "is a solid Wall with a ball spawned inside it, and will not keep that ball in: for a room, use `.hollow()`",
    ))
}
