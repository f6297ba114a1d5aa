//! Whole updates of balls in flight, beside the peers.

use super::{HARD_CASES, NO_PEER, SPEED};
use crate::engines::Settings;
use crate::options::Options;
use crate::race::{Length, race};
use crate::report::{Figure, Report, Timed, duration};
use crate::scene::Scene;
use crate::scenes;

const AVIAN_SWARM: &str = "avian,tuned,lean,sub=1";
const RAPIER_SWARM: &str = "rapier,sub=1,ccd=0,margin=5,unit=10";
const SWARM: &[&str] = &[AVIAN_SWARM, RAPIER_SWARM, "box2d,sub=1", "drift"];
/// The fastest settings may let balls through in a harder swarm, so safer ones run too.
const HARD_SWARM: &[&str] =
    &[AVIAN_SWARM, "avian,tuned,lean", RAPIER_SWARM, "rapier,tuned,sub=1", "box2d,sub=1"];
const GAS: &[&str] = &["avian,tuned,lean,sub=2", "rapier,tuned,unit=10,sub=1,ccd=0", "box2d,sub=1"];
const HEAP: &[&str] = &[
    "avian,lean,sub=2",
    "avian,lean,sleep,sub=2",
    "avian,lean,sleep",
    "rapier,sub=1,ccd=0",
    "rapier,sleep,sub=1,ccd=0",
    "rapier,sleep,ccd=0",
    "box2d,sleep",
];
const RESTING: &[&str] = &[
    "avian,lean,sub=1",
    "avian,lean,sleep,sub=1",
    "rapier,sub=1,ccd=0",
    "rapier,sleep,sub=1,ccd=0",
    "box2d,sleep,sub=1",
];

const JOINTS: &[&str] =
    &["avian,tuned,lean,sub=1", "rapier,tuned,unit=10,sub=1,ccd=0", "box2d,sub=1"];

const USUAL: Length = Length { warm_up: 16, timed: 64 };

fn run(options: &Options, peers: &[&'static str], scene: &Scene, length: Length) -> Vec<Timed> {
    let entries = options.contenders(peers).into_iter().map(|settings| (settings, scene));
    race(options, entries.collect(), length)
}

pub fn swarm(options: &Options, report: &mut Report) {
    let runs = run(options, SWARM, &scenes::swarm(100_000, 1000), Length { timed: 32, ..USUAL });
    report.table(SPEED).race("swarm: 100,000 balls among 1,000 segments", &runs, 25.0);
}

pub fn small_swarm(options: &Options, report: &mut Report) {
    let runs = run(options, SWARM, &scenes::swarm(10_000, 1000), Length { timed: 128, ..USUAL });
    report.table(SPEED).race("swarm of 10,000", &runs, 10.0);
}

pub fn bullets(options: &Options, report: &mut Report) {
    let (scene, bare) = (scenes::bullets(10_000, 1000), scenes::swarm(10_000, 1000));
    let mut entries: Vec<_> =
        options.contenders(SWARM).into_iter().map(|it| (it, &scene)).collect();
    entries.push((Settings::new("carom"), &bare));
    let mut runs = race(options, entries, Length { warm_up: 64, timed: 128 });
    let bare = runs.pop().expect("it was the last entry");
    report.table(SPEED).race(
        "10,000 bullets, of which 200 end and 200 are fired in each step",
        &runs,
        8.0,
    );
    let figure = Figure {
        measured: duration(runs[0].seconds),
        against: duration(bare.seconds),
        value: runs[0].seconds / bare.seconds,
        unit: "×",
        at_most: Some(2.0),
        findings: bare.findings,
    };
    report.table(NO_PEER).figure("those bullets, against a bare swarm", figure);
}

pub fn rolling(options: &Options, report: &mut Report) {
    let runs =
        run(options, HARD_SWARM, &scenes::rolling(10_000, 1000), Length { warm_up: 64, ..USUAL });
    report.table(SPEED).race("10,000 balls that spin and roll among 1,000 segments", &runs, 5.0);
}

pub fn gas(options: &Options, report: &mut Report) {
    let runs = run(options, GAS, &scenes::gas(10_000), Length { timed: 384, ..USUAL });
    report.table(SPEED).race("gas: 10,000 colliding balls", &runs, 6.0);
}

pub fn heap(options: &Options, report: &mut Report) {
    let runs = run(options, HEAP, &scenes::heap(1), Length { warm_up: 640, ..USUAL });
    report.table(HARD_CASES).race("a settled heap of 1,000 soft balls", &runs, 1.0);
}

pub fn resting(options: &Options, report: &mut Report) {
    for (kind, balls_collide) in [("ghost", false), ("solid", true)] {
        let scene = scenes::resting(10_000, balls_collide);
        let runs = run(options, RESTING, &scene, Length { warm_up: 96, timed: 32 });
        report.table(HARD_CASES).race(
            &format!("10,000 {kind} balls resting on a floor"),
            &runs,
            1.0,
        );
    }
}

pub fn gravity(options: &Options, report: &mut Report) {
    let scene = Scene { gravity: scenes::GRAVITY, ..scenes::swarm(10_000, 1000) };
    let runs = run(options, HARD_SWARM, &scene, USUAL);
    report.table(HARD_CASES).race("a swarm of 10,000 under gravity", &runs, 1.0);
}

pub fn huge_ball(options: &Options, report: &mut Report) {
    let runs = run(options, GAS, &scenes::huge_ball(10_000), USUAL);
    report.table(HARD_CASES).race("the gas, with one ball 50 times as wide", &runs, 1.0);
}

pub fn mixed_walls(options: &Options, report: &mut Report) {
    let runs = run(
        options,
        HARD_SWARM,
        &scenes::mixed_walls(10_000, 1000),
        Length { warm_up: 8, timed: 24 },
    );
    report.table(HARD_CASES).race("10,000 balls among 1,000 walls of 2 to 3,000 px", &runs, 1.0);
}

pub fn turning_walls(options: &Options, report: &mut Report) {
    let runs = run(options, HARD_SWARM, &scenes::turning_walls(10_000), USUAL);
    report.table(HARD_CASES).race("10,000 balls among 1,000 turning walls", &runs, 4.0);
}

pub fn battle(options: &Options, report: &mut Report) {
    let runs = run(options, GAS, &scenes::battle(), Length { timed: 128, ..USUAL });
    report.table(SPEED).race(
        "2,000 walkers, 5,000 bullets and 2,000 sight lines among 300 boxes",
        &runs,
        5.0,
    );
}

pub fn pendulums(options: &Options, report: &mut Report) {
    let runs = run(options, JOINTS, &scenes::pendulums(1000), Length { timed: 128, ..USUAL });
    report.table(HARD_CASES).race("1,000 pendulums", &runs, 1.0);
}

pub fn spinners(options: &Options, report: &mut Report) {
    let runs = run(options, JOINTS, &scenes::spinners(10_000), USUAL);
    report.table(HARD_CASES).race("10,000 balls among 1,000 spinners", &runs, 1.0);
}

pub fn chain(options: &Options, report: &mut Report) {
    let runs = run(options, JOINTS, &scenes::chain(), Length { timed: 256, ..USUAL });
    report.table(HARD_CASES).race("a chain of 50, with a weight of 100 links", &runs, 1.0);
}
