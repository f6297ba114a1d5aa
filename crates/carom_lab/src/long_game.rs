//! The busy game, played to its end and hashed.

use core::time::Duration;

use bevy_app::prelude::*;
use bevy_carom::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::vec2;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

use crate::busy::{self, Progress};
use crate::busy_3d;

const STEPS: u32 = 10_000;
const STEPS_IN_SPACE: u32 = 600;
/// Enough for the step to use every thread.
const GHOSTS: u32 = 1100;
/// A crowd that is large enough for threads is slow, so it joins only for the last steps.
const GAS_STEP: u32 = STEPS - 40;

#[derive(Resource, Default)]
struct Summary(String);

/// The hash after 10,000 steps at `rate` frames a second, the counts of bricks broken and shots
/// fired, and the hash of the 3D game. `strangers` unrelated entities are spawned, and some despawned, after each of the game's.
pub fn play(rate: u16, strangers: u16) -> String {
    let mingle = move |world: &mut World| {
        let spawned: Vec<Entity> =
            (0..strangers).map(|_| world.spawn(Transform::default()).id()).collect();
        spawned.into_iter().step_by(2).for_each(|stranger| _ = world.despawn(stranger));
    };
    let mut app = App::new();
    app.add_plugins((TimePlugin, CaromPlugins::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / u32::from(rate),
        ))
        .add_systems(FixedLast, move |world: &mut World| match world.resource::<Progress>().step {
            STEPS => {
                let Progress { broken, fired, .. } = *world.resource();
                let summary = format!("{:016x} {broken} {fired}", busy::hash_world(world));
                world.insert_resource(Summary(summary));
            }
            GAS_STEP => add_gas(world),
            step if step.is_multiple_of(50) => mingle(world),
            _ => {}
        });
    busy::add_rules(&mut app, FixedPostUpdate);
    busy::build(app.world_mut(), GHOSTS, mingle);
    app.finish();
    while app.world().resource::<Progress>().step < STEPS {
        app.update();
    }
    format!(
        "{} {:016x}",
        app.world_mut().remove_resource::<Summary>().unwrap_or_default().0,
        play_in_space()
    )
}

fn play_in_space() -> u64 {
    let mut app = App::new();
    app.add_plugins((TimePlugin, bevy_carom3d::plugins::CaromPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    busy_3d::add_rules(&mut app, FixedPostUpdate);
    busy_3d::build(app.world_mut(), GHOSTS);
    app.finish();
    (0..=STEPS_IN_SPACE).for_each(|_| app.update());
    busy_3d::hash_world(app.world_mut())
}

/// 4,900 solid balls in a room of their own. Their impacts go into the hash.
fn add_gas(world: &mut World) {
    let mut dice = fastrand::Rng::with_seed(2);
    world.spawn((Wall::rectangle(860.0, 860.0).hollow(), Transform::from_xyz(2414.0, 414.0, 0.0)));
    for rank in 0..4900_u16 {
        let place = vec2(2000.0, 0.0) + 12.0 * vec2((rank % 70).into(), (rank / 70).into());
        let velocity = 400.0 * vec2(dice.f32(), dice.f32()) - 200.0;
        world.spawn((Ball::new(3.0).solid(), BallPosition(place), BallVelocity(velocity)));
    }
}
