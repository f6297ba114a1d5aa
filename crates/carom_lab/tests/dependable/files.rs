//! An asset folder in memory, and the log.

use std::path::Path;
use std::sync::{Mutex, Once};

use bevy::asset::LoadState;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};

use crate::prelude::*;

pub struct Folder {
    pub sim: Sim,
    root: Dir,
}

impl Folder {
    pub fn new<M>(loaders: impl bevy::app::Plugins<M>) -> Self {
        let root = Dir::default();
        let shared = root.clone();
        let source = move |app: &mut App| {
            let root = shared.clone();
            let reader =
                AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
            app.register_asset_source(AssetSourceId::Default, reader);
        };
        let plugins = (
            TaskPoolPlugin::default(),
            source,
            AssetPlugin::default(),
            CaromPlugins::default(),
            loaders,
        );
        Self { sim: Sim::with(plugins), root }
    }

    pub fn write(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.root.insert_asset(Path::new(path), bytes.into());
    }

    pub fn load<A: Asset>(&mut self, path: &str) -> Result<Handle<A>, String> {
        let server = self.sim.world().resource::<AssetServer>().clone();
        let handle = server.load(path.to_owned());
        loop {
            self.sim.update();
            match server.load_state(&handle) {
                LoadState::Loaded => return Ok(handle),
                LoadState::Failed(error) => return Err(error.to_string()),
                _ => std::thread::yield_now(),
            }
        }
    }
}

static LINES: Mutex<Vec<(std::thread::ThreadId, String)>> = Mutex::new(Vec::new());

struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("bevy_carom")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            LINES.lock().unwrap().push((std::thread::current().id(), record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

/// The warnings and errors that Carom logs on this thread during some work.
pub fn logged(work: impl FnOnce()) -> Vec<String> {
    static START: Once = Once::new();
    START.call_once(|| {
        log::set_logger(&Recorder).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
    });
    let take = || {
        LINES
            .lock()
            .unwrap()
            .extract_if(.., |line| line.0 == std::thread::current().id())
            .map(|line| line.1)
            .collect::<Vec<_>>()
    };
    take();
    work();
    take()
}
