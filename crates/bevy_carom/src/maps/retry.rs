//! Reloads a failed map when one of its files is edited. Bevy itself watches only the files of a successful load.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bevy_asset::{AssetPath, AssetServer, Assets, Handle};
use bevy_ecs::prelude::*;

use super::files::{NamedFile, Seen};

/// The maps whose load has ended since the last frame. A map that failed has the list of its files.
#[derive(Resource, Clone, Default)]
pub(super) struct Failures(Arc<Mutex<HashMap<AssetPath<'static>, Option<Seen>>>>);

impl Failures {
    pub fn note(&self, map: AssetPath<'static>, seen: Option<Seen>) {
        self.0.lock().into_iter().for_each(|mut all| _ = all.insert(map.clone(), seen.clone()));
    }
}

type Watched = HashMap<AssetPath<'static>, Vec<(Handle<NamedFile>, Option<u64>)>>;

pub(super) fn retry_maps(
    failures: Res<Failures>,
    server: Res<AssetServer>,
    files: Res<Assets<NamedFile>>,
    mut watched: Local<Watched>,
) {
    for (map, seen) in failures.0.lock().iter_mut().flat_map(|all| all.drain()) {
        let seen = seen.into_iter().flatten().filter(|_| server.watching_for_changes());
        watched.insert(map, seen.map(|(file, hash)| (server.load(file), hash)).collect());
    }
    watched.retain(|map, own| {
        let is_edited = files.is_changed()
            && own
                .iter()
                .any(|(file, hash)| files.get(file).is_some_and(|it| Some(it.hash()) != *hash));
        if is_edited {
            server.reload(map);
        }
        !is_edited && !own.is_empty()
    });
}
