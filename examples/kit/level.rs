//! Starts the game once its level file has loaded.

use bevy::asset::AssetLoadFailedEvent;
use bevy::prelude::*;

use crate::round::{self, Phase};

#[derive(Resource)]
pub(crate) struct LevelFile {
    pub path: &'static str,
    _keeps_it_loaded: UntypedHandle,
}

/// A plugin that loads a file from `assets/`, makes it a resource and starts a new game. A bad
/// file's error is shown in place of the game, and the restart key reads the file again.
pub fn level_file<L: Asset + Resource + Clone>(path: &'static str) -> impl Plugin {
    move |app: &mut App| {
        let handle = app.world().resource::<AssetServer>().load::<L>(path).untyped();
        app.insert_resource(LevelFile { path, _keeps_it_loaded: handle })
            .add_systems(PreUpdate, start_when_loaded::<L>);
    }
}

fn start_when_loaded<L: Asset + Resource + Clone>(
    mut changes: MessageReader<AssetEvent<L>>,
    mut failures: MessageReader<AssetLoadFailedEvent<L>>,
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
    // The asset server has logged it too.
    for failure in failures.read() {
        // With RUST_BACKTRACE set, a backtrace follows the first line.
        let cause = failure.error.to_string().lines().take(1).collect();
        commands.insert_resource(Phase::BadLevel(cause));
    }
}
