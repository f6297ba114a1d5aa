//! Saves and rollback in 3D.

use bevy_carom3d::prelude as space;
use bevy_ggrs::prelude::*;
use carom_lab::busy_3d;

use crate::prelude::*;
use crate::rollback::{mismatches, sync_test};
use crate::saves::{load, open_whole, save};

fn empty_game() -> Sim {
    let mut sim = Sim::with(space::CaromPlugins::default());
    busy_3d::add_rules(&mut sim, FixedPostUpdate);
    sim
}

fn game_after(steps: usize) -> Sim {
    let mut sim = empty_game();
    busy_3d::build(sim.world_mut(), 5);
    sim.steps(steps);
    sim
}

#[test]
fn world_saved_in_flight_goes_on_bit_for_bit_in_a_new_app() {
    for steps in [0, 1, 90, 333] {
        let mut original = game_after(steps);
        let (mut loaded, ..) = load(empty_game(), &save(&mut original));
        let [found, wanted] =
            [&mut loaded, &mut original].map(|it| busy_3d::hash_world(it.steps(200).world_mut()));
        assert_eq!(found, wanted, "saved at {steps}");
    }
}

#[test]
fn scenes_saved_in_format_3_and_by_version_0_3_open_whole_and_play_on() {
    for fixture in ["space_format_3", "space_0_3"] {
        let mut sim = open_whole(empty_game(), fixture);
        let before = *sim.world().resource::<Progress>();
        let after = *sim.steps(300).world().resource::<Progress>();
        assert!(after.broken > before.broken && after.fired > before.fired);
    }
}

#[test]
#[ignore = "prints a scene, to keep as the fixture of a new format version"]
fn print_a_fixture() {
    println!("{}", save(&mut game_after(50)));
}

#[test]
fn rollback_has_no_mismatch_and_ends_as_a_run_with_none() {
    let mut app = sync_test(space::CaromGgrsPlugin::default());
    app.require_rollback::<Tag>()
        .rollback_component_with_copy::<Tag>()
        .rollback_resource_with_copy::<Progress>()
        .checksum_resource_with_hash::<Progress>();
    busy_3d::add_rules(&mut app, GgrsSchedule);
    busy_3d::build(app.world_mut(), 5);
    assert_eq!(mismatches(&mut app, 250), 0);
    let progress = *app.world().resource::<Progress>();
    assert!(progress.step > 200 && progress.broken > 3 && progress.fired > 3, "{progress:?}");
    assert_eq!(
        busy_3d::hash_world(app.world_mut()),
        busy_3d::hash_world(game_after(progress.step as usize).world_mut())
    );
}

#[test]
fn plane_and_space_run_in_one_app_and_never_meet() {
    let mut sim = Sim::with((CaromPlugins::default(), space::CaromPlugins::default()));
    sim.spawn((Wall::circle(1.0), at(3.0, 0.0)));
    let flat = sim.ball(Ball::new(1.0), (0.0, 0.0), (4.0, 0.0));
    let round = sim.spawn((space::Ball::new(1.0), space::BallVelocity(4.0 * Vec3::X)));
    sim.seconds(1.0);
    assert_eq!([flat, round].map(|ball| sim.get::<Transform>(ball).translation.x), [-2.0, 4.0]);
}
