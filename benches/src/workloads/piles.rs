//! Piles and crowds, while they fall, pack and settle.

use super::scaling::MOST_GROWTH;
use super::{NO_PEER, PILES};
use crate::check::{inspect_pile, pile_overlap};
use crate::engines::{Settings, Sim};
use crate::options::Options;
use crate::report::{Figure, Findings, Report, Timed, duration};
use crate::scene::{Ball, Scene};
use crate::scenes;
use crate::timing::{median, turns};
use bevy::prelude::*;
use std::process::Command;

/// Each with its default count of substeps or iterations.
const PEERS: &[&str] = &["avian,lean,sleep", "rapier,sleep,ccd=0", "box2d,sleep"];
/// Three seconds.
const STEPS: usize = 192;

/// The mean step of each entry, and its deepest overlap at any step. The first step, in which an engine
/// takes in the scene, is not timed.
fn run(options: &Options, entries: Vec<(Settings, &Scene)>) -> Vec<(Timed, f32)> {
    let mut runners: Vec<_> = entries
        .into_iter()
        .map(|(settings, scene)| (Sim::new(settings, scene), scene, Vec::new(), 0.0_f32))
        .collect();
    runners.iter_mut().for_each(|(sim, ..)| sim.run(1));
    for steps in turns(options.steps_or(STEPS)) {
        for (sim, scene, times, overlap) in &mut runners {
            for _ in 0..steps {
                times.push(sim.step());
                *overlap = overlap.max(pile_overlap(sim, scene));
            }
        }
    }
    let finish = |(sim, scene, times, overlap): (Sim, &Scene, Vec<f64>, f32)| {
        let findings = inspect_pile(&sim, scene);
        (
            Timed::new(
                &sim.settings,
                times.iter().sum::<f64>() / times.len() as f64,
                &times,
                findings,
            ),
            overlap,
        )
    };
    runners.into_iter().map(finish).collect()
}

pub fn beside_peers(options: &Options, report: &mut Report) {
    for (work, scene) in [
        ("a heap of 1,000, as it falls and settles", scenes::heap(1)),
        ("the same, with masses 1 and 10 by turns", Scene { heavier: 10.0, ..scenes::heap(1) }),
        ("the same, with restitution 0", Scene { restitution: 0.0, ..scenes::heap(1) }),
        ("1,000 dead balls, all walked at one point", scenes::horde()),
        ("1,000 in a turning drum", scenes::drum()),
        ("1,000 through a Galton board", scenes::galton_board()),
        ("a heap with masses 1 and 100 by turns", Scene { heavier: 100.0, ..scenes::heap(1) }),
        ("1,000 of radii 1 to 10, with spin and friction", scenes::fruit()),
    ] {
        let entries = options.contenders(PEERS).into_iter().map(|settings| (settings, &scene));
        report.table(PILES).pile(work, &run(options, entries.collect()));
    }
}

pub fn ten_times(options: &Options, report: &mut Report) {
    let scenes = [scenes::heap(1), scenes::heap(10)];
    let mut runs =
        run(options, scenes.iter().map(|scene| (Settings::new("carom"), scene)).collect());
    let (small, large) = (runs.remove(0).0, runs.remove(0).0);
    let figure = Figure {
        measured: duration(large.seconds),
        against: duration(small.seconds),
        value: large.seconds / small.seconds,
        unit: "×",
        at_most: Some(MOST_GROWTH),
        findings: large.findings,
    };
    report.table(NO_PEER).figure("a heap ten times as wide, as it falls and settles", figure);
}

/// What is asleep should cost no more for something else being awake.
pub fn beside_sleepers(options: &Options, report: &mut Report) {
    let mut scenes = [scenes::resting(10_000, true), scenes::resting(10_000, true)];
    let far_end = scenes[1].balls[0].position - Vec2::X * 2000.0;
    scenes[1].room = scenes[1].room.map(|room| room + Vec2::X * 8000.0);
    scenes[1].balls.push(Ball { position: far_end, velocity: Vec2::X * 20.0, radius: 2.0 });
    let mut sims = scenes.each_ref().map(|scene| Sim::new(Settings::new("carom"), scene));
    let [alone, beside] = sims.each_mut().map(|sim| {
        sim.run(96);
        median(&(0..options.steps_or(64)).map(|_| sim.step()).collect::<Vec<_>>())
    });
    let findings = inspect_pile(&sims[1], &scenes[1]);
    let figure = Figure {
        measured: duration(beside),
        against: duration(alone),
        value: beside / alone,
        unit: "×",
        at_most: Some(1.2),
        findings,
    };
    report
        .table(NO_PEER)
        .figure("10,000 solid balls asleep and one that slides, against none", figure);
}

/// A process has one task pool, so each count of cores is timed in a child.
pub fn on_two_threads(options: &Options, report: &mut Report) {
    const IS_CHILD: &str = "CAROM_FOUR_HEAPS";
    if std::env::var(IS_CHILD).is_ok() {
        let scene = scenes::four_heaps();
        let (timed, overlap) = run(options, vec![(Settings::new("carom"), &scene)]).remove(0);
        return println!("{} {overlap}", timed.seconds);
    }
    // The thread that calls Bevy's pool works too, so even a pool of one would use two cores.
    let [one, two] = ["0", "0,1"].map(|cores| {
        let program = std::env::current_exe().expect("this program has a path");
        let mut child = Command::new("taskset");
        let output = child
            .args(["--cpu-list", cores])
            .arg(program)
            .arg("threads")
            .env(IS_CHILD, "")
            .output();
        let text = String::from_utf8(output.expect("taskset starts it again").stdout)
            .expect("it prints text");
        let mut numbers =
            text.split_whitespace().map(|it| it.parse::<f64>().expect("it prints numbers"));
        [(); 2].map(|()| numbers.next().expect("it prints a time and an overlap"))
    });
    let figure = Figure {
        measured: duration(two[0]),
        against: duration(one[0]),
        value: two[0] / one[0],
        unit: "×",
        at_most: Some(1.0 / 1.6),
        findings: Findings::of(
            one[1] == two[1] && two[1] <= 0.1,
            format!("overlap {:.2} r", two[1]),
        ),
    };
    report.table(NO_PEER).figure("four heaps that do not touch, on two cores against one", figure);
}
