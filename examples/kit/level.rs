//! Starts the game once its level files have loaded.

use bevy::asset::AssetLoadFailedEvent;
use bevy::prelude::*;
use bevy::time::TimeSystems;
use bevy_carom::maps::WallMap;
use bevy_carom::prelude::*;

use crate::round::{self, Phase};

/// The files that the game was loaded from.
#[derive(Resource)]
pub(crate) struct LevelFiles(pub Vec<UntypedHandle>);

/// The maps that [`map_files`] loaded, in its order.
#[derive(Resource)]
pub struct Maps(pub Vec<Handle<WallMap>>);

/// A plugin that loads a file from `assets/`, makes it a resource and starts a new game. A bad
/// file's error is shown in place of the game, and the restart key reads the file again.
pub fn level_file<L: Asset + Resource + Clone>(path: &'static str) -> impl Plugin {
    move |app: &mut App| {
        let handle = app.world().resource::<AssetServer>().load::<L>(path).untyped();
        app.insert_resource(LevelFiles(vec![handle]))
            .add_systems(PreUpdate, (start_when_loaded::<L>, show_failure::<L>));
    }
}

/// The same for SVG and Tiled files, which it lists in [`Maps`].
pub fn map_files(paths: &'static [&'static str]) -> impl Plugin {
    move |app: &mut App| {
        let server = app.add_plugins(WallMapPlugin::default()).world().resource::<AssetServer>();
        let maps: Vec<Handle<WallMap>> = paths.iter().map(|&path| server.load(path)).collect();
        app.insert_resource(LevelFiles(maps.iter().map(|map| map.clone().untyped()).collect()))
            .insert_resource(Maps(maps))
            // Early, so that the first map's walls are there for the first step.
            .add_systems(First, (start_when_mapped, show_failure::<WallMap>).after(TimeSystems));
    }
}

fn start_when_mapped(
    mut changes: MessageReader<AssetEvent<WallMap>>,
    maps: Res<Maps>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let is_new =
        |change: &&AssetEvent<WallMap>| matches!(change, AssetEvent::LoadedWithDependencies { .. });
    if changes.read().filter(is_new).count() > 0 && maps.0.iter().all(|map| server.is_loaded(map)) {
        commands.queue(round::restart);
    }
}

fn start_when_loaded<L: Asset + Resource + Clone>(
    mut changes: MessageReader<AssetEvent<L>>,

    levels: Res<Assets<L>>,
    mut commands: Commands,
) {
    for change in changes.read() {
        if let AssetEvent::LoadedWithDependencies { id } = *change
            && let Some(level) = levels.get(id)
        {
            commands.insert_resource(level.clone());
            commands.queue(round::restart);
        }
    }
}

/// The asset server has logged it too.
fn show_failure<L: Asset>(
    mut failures: MessageReader<AssetLoadFailedEvent<L>>,
    mut commands: Commands,
) {
    for failure in failures.read() {
        // With RUST_BACKTRACE set, a backtrace follows the first line.
        let cause = failure.error.to_string().lines().take(1).collect();
        commands.insert_resource(Phase::BadLevel(cause));
    }
}
