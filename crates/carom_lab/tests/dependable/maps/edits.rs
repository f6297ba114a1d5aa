//! A map follows its files and its root, however Bevy's assets are set up.

use bevy::asset::io::memory::{Dir, MemoryAssetReader, MemoryAssetWriter};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy::asset::processor::{AssetProcessor, FileTransactionLogFactory};
use bevy::ecs::entity_disabling::Disabled;
use std::path::Path;
use std::sync::mpsc;

use super::*;

/// Steps until something holds. Files load on other threads, so that takes no fixed count of steps.
#[track_caller]
fn wait_for(sim: &mut Sim, holds: impl Fn(&mut Sim) -> bool) {
    let nap = || std::thread::sleep(core::time::Duration::from_millis(1));
    assert!((0..20_000).inspect(|_| nap()).any(|_| holds(sim.steps(1))));
}

#[test]
fn disabled_child_goes_with_its_level_and_a_disabled_root_catches_up() {
    let mut folder = open("a.svg", SVG, from_top_left).unwrap();
    let peg = named(&mut folder.sim, "peg");
    let root = folder.sim.get::<ChildOf>(peg).parent();
    folder.sim.entity(root).insert_recursive::<Children>(Disabled);
    folder.write(
        "maps/a.svg",
        SVG.replace("width=\"2in\"", "width=\"4in\"").replace("\"peg\"", "\"pin\""),
    );
    folder.sim.world().resource::<AssetServer>().reload("maps/a.svg");
    wait_for(&mut folder.sim, |sim| {
        sim.world().resource::<Assets<WallMap>>().iter().all(|it| it.1.bounds().width() > 300.0)
    });
    assert_eq!(all::<MapObject>(folder.sim.steps(3)), []);
    folder.sim.entity(root).remove::<Disabled>();
    assert!(all::<MapObject>(folder.sim.steps(1)).iter().any(|it| it.is("pin")));
    assert!(folder.sim.world().get_entity(peg).is_err());
}

fn with_source(source: AssetSourceBuilder, assets: AssetPlugin) -> Sim {
    /// The processor's log would otherwise go beside the crate.
    fn log(app: &mut App) {
        let file_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("processor/log");
        if let Some(processor) = app.world().get_resource::<AssetProcessor>() {
            processor
                .data()
                .set_log_factory(Box::new(FileTransactionLogFactory { file_path }))
                .unwrap();
        }
    }
    let mut app = App::new();
    app.register_asset_source(AssetSourceId::Default, source);
    let sources = std::sync::Mutex::new(
        app.world_mut().remove_resource::<bevy::asset::io::AssetSourceBuilders>(),
    );
    let add = move |app: &mut App| _ = app.insert_resource(sources.lock().unwrap().take().unwrap());
    Sim::with((
        TaskPoolPlugin::default(),
        add,
        assets,
        log,
        CaromPlugins::default(),
        WallMapPlugin::default(),
    ))
}

fn source_of(files: &Dir) -> AssetSourceBuilder {
    let root = files.clone();
    AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }))
}

fn spawn(sim: &mut Sim, path: &'static str) -> Handle<WallMap> {
    let map = sim.world().resource::<AssetServer>().load(path);
    sim.spawn(WallMapRoot::new(map.clone()));
    map
}

const ONE_TILE: &str = r#"<map orientation="orthogonal" tilewidth="10" tileheight="10" width="1" height="1"><tileset firstgid="1" source="t.tsx"/>
    <layer width="1" height="1"><data encoding="csv">1</data></layer></map>"#;

#[test]
fn map_loads_again_when_its_bad_tileset_is_mended_or_edited() {
    struct Watcher;
    impl AssetWatcher for Watcher {}
    let (files, (give, take)) = (Dir::default(), mpsc::channel());
    files.insert_asset_text(Path::new("a.tmx"), ONE_TILE);
    files.insert_asset_text(Path::new("t.tsx"), "<tileset>");
    let source = source_of(&files)
        .with_watcher(move |events| give.send(events).ok().map(|()| Box::new(Watcher) as _));
    let sim = &mut with_source(
        source,
        AssetPlugin { watch_for_changes_override: Some(true), ..default() },
    );
    let (map, events) = (spawn(sim, "a.tmx"), take.recv().unwrap());
    wait_for(sim, |sim| sim.world().resource::<AssetServer>().load_state(&map).is_failed());
    for (text, count) in [(TILESET, 1), ("<tileset/>", 0)] {
        sim.steps(20);
        files.insert_asset_text(Path::new("t.tsx"), text);
        events.try_send(AssetSourceEvent::ModifiedAsset("t.tsx".into())).unwrap();
        wait_for(sim, |sim| all::<Wall>(sim).len() == count);
    }
}

#[test]
fn maps_load_through_the_asset_processor() {
    let (files, read) = (Dir::default(), Dir::default());
    let written = read.clone();
    for (path, text) in [("a.tmx", ONE_TILE), ("t.tsx", TILESET), ("a.svg", SVG)] {
        files.insert_asset_text(Path::new(path), text);
    }
    let source = source_of(&files)
        .with_processed_reader(move || Box::new(MemoryAssetReader { root: read.clone() }))
        .with_processed_writer(move |_| {
            Some(Box::new(MemoryAssetWriter { root: written.clone() }))
        });
    let sim = &mut with_source(
        source,
        AssetPlugin {
            mode: AssetMode::Processed,
            use_asset_processor_override: Some(true),
            ..default()
        },
    );
    let maps = [spawn(sim, "a.tmx"), spawn(sim, "a.svg")];
    wait_for(sim, |sim| {
        maps.iter().all(|map| sim.world().resource::<Assets<WallMap>>().contains(map))
    });
}
