use std::process::Command;

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};

use crate::prelude::*;

/// The task pool is one to a process, so each count of threads needs its own.
#[test]
fn hash_is_the_same_at_any_thread_count_and_frame_rate_and_among_strangers() {
    let run = |arguments: [&str; 3]| {
        let output =
            Command::new(env!("CARGO_BIN_EXE_same_bits")).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let plain = run(["1", "30", "0"]);
    let counts: Vec<u32> =
        plain.split_whitespace().skip(1).take(2).map(|count| count.parse().unwrap()).collect();
    assert!(counts[0] > 100 && counts[1] > 100, "the world is not busy: {plain}");
    assert_eq!(run(["4", "144", "3"]), plain);
}

#[test]
fn hash_notices_one_bit() {
    let [mut first, mut second] = [busy_game(5), busy_game(5)];
    assert_eq!(
        busy::hash_world(first.steps(50).world_mut()),
        busy::hash_world(second.steps(50).world_mut())
    );
    second.ask(|mut balls: Query<&mut BallVelocity>| {
        balls.iter_mut().for_each(|mut velocity| velocity.0.x = velocity.0.x.next_up())
    });
    assert_ne!(busy::hash_world(first.world_mut()), busy::hash_world(second.world_mut()));
}

#[test]
fn no_two_systems_of_a_step_are_ambiguous() {
    let mut sim = busy_game(0);
    sim.edit_schedule(FixedPostUpdate, |schedule| {
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
    });
    let built = sim.world_mut().schedule_scope(FixedPostUpdate, |world, schedule| {
        schedule
            .initialize(world)
            .map(|_| ())
            .map_err(|error| error.to_string(schedule.graph(), world))
    });
    assert_eq!(built, Ok(()));
}
