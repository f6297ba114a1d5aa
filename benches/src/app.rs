//! The headless app that every engine runs in.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};

pub const HZ: f64 = 64.0;

/// An app that takes one fixed step in each update.
pub fn headless_app() -> App {
    // On two cores Bevy's default gives the compute pool one thread, so set it explicitly.
    let threads = std::env::var("COMPUTE_THREADS").map_or_else(
        |_| bevy::tasks::available_parallelism(),
        |count| count.parse().expect("COMPUTE_THREADS is a count"),
    );
    let mut pools = TaskPoolPlugin::default();
    pools.task_pool_options.compute.min_threads = threads;
    pools.task_pool_options.compute.max_threads = threads;

    let mut app = App::new();
    app.add_plugins((pools, TimePlugin, TransformPlugin))
        .insert_resource(Time::<Fixed>::from_hz(HZ))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app
}

/// Finishes the app and runs the first update, which takes no fixed step.
///
/// Systems run one after another, which is faster for the peers. Parallel loops stay parallel.
pub fn start(app: &mut App) {
    app.finish();
    app.cleanup();
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.update();
    assert!(app.world().resource::<Time<Fixed>>().elapsed().is_zero());
}

pub fn at(position: Vec2) -> Transform {
    Transform::from_translation(position.extend(0.0))
}

pub fn position(entity: EntityRef) -> Vec2 {
    entity.get::<Transform>().expect("it was spawned with one").translation.truncate()
}
