//! Counts bytes and allocations. Nothing is timed here.

use bevy::prelude::{IntoScheduleConfigs, PostUpdate, TransformSystems};
use carom_benches::check::{Trace, inspect};
use carom_benches::engines::{Settings, Sim};
use carom_benches::report::{Figure, Findings, Report};
use carom_benches::scene::Scene;
use carom_benches::scenes::{self, gas, swarm};
use carom_benches::workloads::scaling::{MOST_GROWTH, SCENES};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const BALLS: usize = 100_000;
const STEADY_STEPS: usize = 64;

/// The bytes that an app holds after some steps, spare capacity included.
fn held(engine: &'static str, scene: &Scene) -> (f64, Sim) {
    let region = Region::new(ALLOCATOR);
    let mut sim = Sim::new(Settings::new(engine), scene);
    sim.run(16);
    let change = region.change();
    (change.bytes_allocated as f64 - change.bytes_deallocated as f64, sim)
}

/// The bytes beyond those of the same entities with only a `Transform`.
fn beyond_bevy(scene: &Scene) -> (f64, Sim) {
    let (bevy, _) = held("still", scene);
    let (carom, sim) = held("carom", scene);
    (carom - bevy, sim)
}

fn checked(sim: &Sim, scene: &Scene) -> Findings {
    inspect(sim, scene, &Trace::default())
}

fn megabytes(bytes: f64) -> String {
    format!("{:.2} MB", bytes / 1e6)
}

fn bytes_a_ball(mut scene: Scene) -> Figure {
    let (full, sim) = beyond_bevy(&scene);
    let findings = checked(&sim, &scene);
    let count = std::mem::take(&mut scene.balls).len();
    let (empty, _) = beyond_bevy(&scene);
    Figure {
        measured: megabytes(full),
        against: format!("with no balls: {}", megabytes(empty)),
        value: (full - empty) / count as f64,
        unit: " bytes a ball",
        at_most: Some(if scene.balls_collide { 400.0 } else { 160.0 }),
        findings,
    }
}

fn growth(small: &Scene, large: &Scene) -> Figure {
    // What the plugins hold in an empty app would flatter the ratio.
    let (empty, _) = beyond_bevy(&Scene::default());
    let (before, _) = beyond_bevy(small);
    let (after, sim) = beyond_bevy(large);
    Figure {
        measured: megabytes(after - empty),
        against: megabytes(before - empty),
        value: (after - empty) / (before - empty),
        unit: "×",
        at_most: Some(MOST_GROWTH),
        findings: checked(&sim, large),
    }
}

/// The median count of allocations in a step, their total over all the steps, and the run.
fn allocations(engine: &'static str, scene: &Scene, warm_up: usize) -> (usize, usize, Sim) {
    let mut sim = Sim::new(Settings::new(engine), scene);
    // Propagation allocates a varying number of times, which would hide a few of Carom's.
    sim.app.configure_sets(PostUpdate, TransformSystems::Propagate.run_if(|| false));
    sim.run(warm_up);
    let mut counts = [(); STEADY_STEPS].map(|()| {
        let region = Region::new(ALLOCATOR);
        sim.run(1);
        let change = region.change();
        change.allocations + change.reallocations
    });
    counts.sort_unstable();
    (counts[STEADY_STEPS / 2], counts.iter().sum(), sim)
}

/// Judged by the median step: now and then a record count of impacts grows a buffer.
fn steady_step(scene: &Scene, warm_up: usize, at_most: Option<f64>) -> Figure {
    let (bevy, bevy_total, _) = allocations("drift", scene, warm_up);
    let (carom, total, sim) = allocations("carom", scene, warm_up);
    Figure {
        measured: format!("{carom} in the median step, {total} in {STEADY_STEPS}"),
        against: format!("moving alone: {bevy}, and {bevy_total}"),
        value: carom as f64 - bevy as f64,
        unit: " allocations",
        at_most,
        findings: checked(&sim, scene),
    }
}

fn main() -> ExitCode {
    // The first app also pays for the task pools.
    held("carom", &swarm(10_000, 1000));

    let mut report = Report::default();
    report.table("Memory beyond Bevy's own");
    report.figure("100,000 ghost balls", bytes_a_ball(swarm(BALLS, 1000)));
    report.figure("100,000 solid balls", bytes_a_ball(gas(BALLS)));
    for (work, scene) in SCENES {
        report.figure(work, growth(&scene(1), &scene(10)));
    }
    for (work, scene) in scenes::small() {
        let work = format!("a steady step of a small `{work}`, on one thread");
        report.figure(&work, steady_step(&scene, 1024, Some(0.0)));
    }
    for (work, scene) in
        [("a swarm of 100,000", swarm(BALLS, 1000)), ("a gas of 10,000", gas(10_000))]
    {
        let work = format!("a steady step of {work}, where Bevy's task pool allocates");
        report.figure(&work, steady_step(&scene, 64, None));
    }
    report.exit_code()
}
