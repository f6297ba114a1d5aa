//! A swarm in which a wall breaks in every step, beside the same swarm with none that can.

use super::NO_PEER;
use crate::check::{Trace, inspect};
use crate::engines::{Settings, Sim};
use crate::options::Options;
use crate::report::{Figure, Report, duration};
use crate::scenes::swarm;
use crate::timing::time_updates;
use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_carom::walls::WallShape;

/// A wall of this swarm is struck about once in this many steps.
const STEPS_TO_A_HIT: u32 = 6;

pub fn run(options: &Options, report: &mut Report) {
    let (scene, steps) = (swarm(10_000, 1000), options.steps_or(128));
    let [mut bricks, mut plain] = [(); 2].map(|()| Sim::new(Settings::new("carom"), &scene));
    let segments = |sim: &mut Sim| -> Vec<Entity> {
        let world = sim.app.world_mut();
        let mut walls = world.query::<(Entity, &Wall)>();
        walls
            .iter(world)
            .filter(|it| matches!(it.1.shape, WallShape::Segment(..)))
            .map(|it| it.0)
            .collect()
    };
    for (rank, wall) in (0..).zip(segments(&mut bricks)) {
        bricks.app.world_mut().entity_mut(wall).insert(Breakable::new(1 + rank / STEPS_TO_A_HIT));
    }
    let [with, without] = time_updates([&mut bricks.app, &mut plain.app], steps);
    let mut findings = inspect(&bricks, &scene, &Trace::default());
    let broken = scene.obstacles.len() - segments(&mut bricks).len();
    findings
        .check(2 * broken >= steps.min(1000), format!("{broken} broke in {} steps", steps + 16));
    let figure = Figure {
        measured: duration(with),
        against: format!("with none that can break: {}", duration(without)),
        value: with / without,
        unit: "×",
        at_most: None,
        findings,
    };
    report.table(NO_PEER).figure("a swarm of 10,000 in which a brick breaks in each step", figure);
}
