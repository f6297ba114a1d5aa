//! Breaks the walls whose hits the game itself has set to zero, and holds the function that despawns entities.

use bevy_app::App;
use bevy_ecs::prelude::*;

use crate::common::events::{self, WallBroken};
use crate::common::order::SpawnOrder;
use crate::common::response::Breakable;
use crate::common::settings::StepLength;
use crate::common::wall::Wall;

/// The function with which Carom despawns an entity. Rollback replaces it with its own.
#[derive(Resource)]
pub(crate) struct Despawner(pub fn(&mut World, Entity));

pub(crate) fn despawn(world: &mut World, entity: Entity) {
    world.resource::<Despawner>().0(world, entity);
}

/// Despawns a broken wall, unless an observer has given it more hits.
pub(crate) fn despawn_if_broken(world: &mut World, wall: Entity) {
    if world.get::<Breakable>(wall).is_some_and(|wall| wall.despawns && wall.hits == 0) {
        despawn(world, wall);
    }
}

pub(super) fn register(app: &mut App) {
    app.add_message::<WallBroken>();
    app.world_mut()
        .get_resource_or_insert_with(|| Despawner(|world, entity| _ = world.despawn(entity)));
}

pub(super) fn break_spent_walls(
    mut walls: Query<(Entity, &SpawnOrder, &mut Breakable), (Changed<Breakable>, With<Wall>)>,
    length: Res<StepLength>,
    mut commands: Commands,
) {
    let mut broken = Vec::new();
    for (wall, &order, mut breakable) in &mut walls {
        let breakable = breakable.bypass_change_detection();
        let was_whole = core::mem::replace(&mut breakable.is_whole, breakable.hits > 0);
        broken.extend(
            (breakable.hits == 0 && (was_whole || breakable.despawns)).then_some((order, wall)),
        );
    }
    broken.sort_unstable();
    for (_, wall) in broken {
        let event = WallBroken {
            entity: wall,
            ball: Entity::PLACEHOLDER,
            time: length.ended.as_secs_f64(),
            wall,
        };
        commands.queue(move |world: &mut World| {
            events::tell(world, event, [event.ball, wall]);
            despawn_if_broken(world, wall);
        });
    }
}
