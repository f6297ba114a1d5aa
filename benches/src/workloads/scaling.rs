//! Ten times as much, at the same density.

use super::NO_PEER;
use crate::engines::Settings;
use crate::options::Options;
use crate::race::{Length, race};
use crate::report::{Figure, Report, duration};
use crate::scene::Scene;
use crate::scenes::{gas, swarm};

/// Ten times the scene may cost this many times as much.
pub const MOST_GROWTH: f64 = 12.0;

/// A scene, given how many times its smallest size it is.
pub type Growing = fn(usize) -> Scene;

pub const SCENES: [(&str, Growing); 3] = [
    ("ten times a swarm of 10,000 and its 1,000 walls", |times| {
        swarm(10_000 * times, 1000 * times)
    }),
    ("ten times a gas of 5,000", |times| gas(5000 * times)),
    ("ten times 10,000 walls, around 10,000 balls", |times| swarm(10_000, 10_000 * times)),
];

pub fn run(options: &Options, report: &mut Report) {
    for (work, scene) in SCENES {
        let scenes = [scene(1), scene(10)];
        let entries = scenes.iter().map(|scene| (Settings::new("carom"), scene)).collect();
        let mut runs = race(options, entries, Length { warm_up: 16, timed: 64 });
        let (small, large) = (runs.remove(0), runs.remove(0));
        let mut findings = large.findings;
        findings.is_wrong |= small.findings.is_wrong;
        let figure = Figure {
            measured: duration(large.seconds),
            against: format!("{} ({})", duration(small.seconds), small.findings),
            value: large.seconds / small.seconds,
            unit: "×",
            at_most: Some(if scenes[0].balls_collide { 11.0 } else { MOST_GROWTH }),
            findings,
        };
        report.table(NO_PEER).figure(work, figure);
    }
}
