//! Seeded random worlds that mix all features, as games do, and what must hold in each of them.
//!
//! `CAROM_SEEDS=0..20000` runs those seeds in place of the few that are quick, and `CAROM_SHOW=1`
//! prints each world and its steps.

#[path = "../common/mod.rs"]
mod common;

mod checks;
mod joints;
mod plan;
mod view;

/// Later seeds that reach rare cases.
const RARE: &[u64] = &[
    403,   // a dead stop at constant speed
    607,   // constant speed, all but along gravity
    2216,  // a pad's edge in a pile
    2684,  // a flow under a moving wall
    5369,  // a corner behind a one-way line
    5508,  // a pile near a portal, after a brick has broken
    6934,  // a spinning ball in a flow that has stopped
    7551,  // an impact that slows a ball for its capture
    8729,  // a large pile at a portal
    14337, // an island that swings in a bowl
    16243, // a wall that outruns a speed rule
    16327, // the end of a slip on a cloth, in a field
    16718, // drag that only just holds a ball
    16787, // a ball with no spin in a turning arc
    17922, // a spin at the edge of rounding
];

fn seeds() -> Vec<u64> {
    let Ok(text) = std::env::var("CAROM_SEEDS") else {
        return (0..400).chain(RARE.iter().copied()).collect();
    };
    let (first, end) = text.split_once("..").expect("CAROM_SEEDS is a range, such as 0..20000");
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

/// Each check has one seed in four, by its `turn`.
fn run(turn: u64, check: fn(u64) -> Result<(), String>) {
    let failures = seeds().into_iter().filter(|seed| seed % 4 == turn).filter_map(|seed| {
        let failure = check(seed).err()?;
        eprintln!("seed {seed}: {failure}");
        Some(seed)
    });
    assert_eq!(failures.collect::<Vec<_>>(), [0; 0], "these seeds fail");
}

#[test]
fn any_world_keeps_its_balls_and_is_foreseen_by_its_snapshot() {
    run(0, checks::is_foreseen);
}

#[test]
fn passive_world_gains_no_energy() {
    run(1, checks::gains_no_energy);
}

#[test]
fn world_with_drag_comes_to_rest_and_falls_silent() {
    run(2, checks::comes_to_rest);
}

#[test]
fn lone_flight_is_the_same_turned_mirrored_scaled_and_at_another_rate() {
    run(3, checks::is_the_same_in_any_view);
}

#[test]
fn preview_with_no_option_is_the_flight() {
    run(1, checks::is_previewed);
}

#[test]
fn shot_that_a_default_gun_solves_hits() {
    run(2, checks::solved_shot_hits);
    let shots = checks::SHOTS.load(std::sync::atomic::Ordering::Relaxed);
    assert!(shots as usize >= seeds().len() / 8, "only {shots} shots were solved");
}
