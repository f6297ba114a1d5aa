//! Rolls back the walls that a game builds, moves or changes.

use bevy_app::prelude::*;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, CloneStrategy, ComponentSnapshotPlugin,
    GgrsComponentSnapshots, LoadWorld, RollbackEntityMap, RollbackFrameCount, RollbackId,
    SaveWorld,
};

use crate::common::ground::GroundChunk;
use crate::common::settings::RollbackClock;
use crate::common::wall::Wall;

type Snapshots = GgrsComponentSnapshots<Wall>;

#[derive(Resource, Default)]
struct IsStepping(bool);

pub(super) fn register(app: &mut App) {
    let set = |to: bool| (move |mut flag: ResMut<IsStepping>| flag.0 = to).ambiguous_with_all();
    app.init_resource::<IsStepping>()
        .add_observer(mark)
        .add_systems(
            AdvanceWorld,
            (
                set(true).in_set(AdvanceWorldSystems::First),
                set(false).in_set(AdvanceWorldSystems::Last),
            ),
        )
        .add_systems(
            LoadWorld,
            keep_parents
                .after(LoadWorldSystems::EntityFlush)
                .before(LoadWorldSystems::Data)
                .ambiguous_with_all(),
        );
    if !app.world().contains_resource::<Snapshots>() {
        let save = ComponentSnapshotPlugin::<CloneStrategy<Wall>>::save;
        let save = (Snapshots::sync_depth, Snapshots::discard_old_snapshots, save).chain();
        app.init_resource::<Snapshots>()
            .add_systems(SaveWorld, save.in_set(SaveWorldSystems::Snapshot))
            .add_systems(LoadWorld, load.in_set(LoadWorldSystems::Data));
    }
    #[cfg(feature = "maps")]
    app.add_systems(
        GgrsSchedule,
        crate::maps::spawn_due_maps
            .run_if(resource_exists::<bevy_asset::Assets<crate::maps::WallMap>>)
            .before(crate::common::sets::CaromSystems::Step)
            .ambiguous_with_all(),
    );
}

/// Gives a new wall `Rollback`. A wall that is spawned between the steps of a session is skipped, since a rollback
/// would lose it. So is a chunk of a `Ground`, which rebuilds its own walls.
fn mark(
    add: On<Add, Wall>,
    chunks: Query<(), With<GroundChunk>>,
    (clock, is_stepping): (Res<RollbackClock>, Res<IsStepping>),
    mut commands: Commands,
) {
    if (clock.frame == 0 || is_stepping.0) && !chunks.contains(add.entity) {
        commands.entity(add.entity).try_insert_if_new(Rollback);
    }
}

/// Restores walls as bevy_ggrs would, but does not write an unchanged wall, so that it is not cut into pieces again.
fn load(
    mut walls: Query<(Entity, &RollbackId, Option<&mut Wall>)>,
    mut snapshots: ResMut<Snapshots>,
    frame: Res<RollbackFrameCount>,
    mut commands: Commands,
) {
    let snapshot = snapshots.rollback(frame.0).get();
    for (entity, id, wall) in &mut walls {
        match (wall, snapshot.get(id)) {
            (Some(mut wall), Some(saved)) if *wall != *saved => *wall = saved.clone(),
            (Some(_), None) => _ = commands.entity(entity).remove::<Wall>(),
            (None, Some(saved)) => _ = commands.entity(entity).insert(saved.clone()),
            _ => {}
        }
    }
}

/// Maps each parent that is not rolled back, such as the root of a map, to itself. Otherwise bevy_ggrs
/// warns about each of its children.
fn keep_parents(
    parents: Query<Entity, (With<Children>, Without<RollbackId>)>,
    mut map: ResMut<RollbackEntityMap>,
) {
    let pairs = parents.iter().map(|parent| (parent, parent));
    *map = pairs.chain(map.iter()).collect::<EntityHashMap<Entity>>().into();
}
