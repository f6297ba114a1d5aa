//! 10,000 guns, each leading its own target.

use super::NO_PEER;
use crate::app::{at, headless_app, position, start};
use crate::engines::none::{Drift, drift};
use crate::engines::{Settings, Sim};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Figure, Findings, Report, duration};
use crate::scenes;
use crate::timing::time_updates;
use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_carom::guns::TargetMotion;
use bevy_carom::prelude::*;
use std::iter::repeat_with;

const COUNT: usize = 10_000;
/// Faster than any target, so that each has just one shot.
const BULLET_SPEED: f32 = 900.0;

#[derive(Clone, Copy, PartialEq)]
enum Targets {
    /// Moved by a system of the game's.
    Drifting,
    Balls,
}

#[derive(Clone, Copy, PartialEq)]
enum Guns {
    None,
    Aiming,
    Turning,
}

/// A gun, its target and the target's velocity.
type Duel = (Entity, Entity, Vec2);

fn build(targets: Targets, guns: Guns) -> (App, Vec<Duel>) {
    let mut app = headless_app();
    if guns != Guns::None || targets == Targets::Balls {
        app.add_plugins(CaromPlugins::default());
    }
    app.add_systems(FixedUpdate, drift);
    start(&mut app);

    let (world, mut rng, mut duels) = (app.world_mut(), Rng(12), Vec::new());
    for _ in 0..COUNT {
        let (place, velocity) = (at(rng.point(2000.0)), rng.direction() * rng.range(50.0, 300.0));
        let mount = at(rng.point(2000.0));
        let target = match (targets, guns) {
            (Targets::Balls, _) => world.spawn((place, Ball::new(2.0), BallVelocity(velocity))),
            (Targets::Drifting, Guns::None) => world.spawn((place, Drift(velocity))),
            (Targets::Drifting, _) => {
                world.spawn((place, Drift(velocity), TargetMotion::new(velocity)))
            }
        }
        .id();
        let lead = (mount, TargetLead::new(target, BULLET_SPEED));
        match guns {
            Guns::None => {}
            Guns::Aiming => duels.push((world.spawn(lead).id(), target, velocity)),
            Guns::Turning => {
                duels.push((world.spawn((lead, Turret::default())).id(), target, velocity))
            }
        }
    }
    (app, duels)
}

/// Whether the bullet, at its speed, is where the target is at the shot's time.
fn hits(world: &World, &(gun, target, velocity): &Duel) -> bool {
    let Some(Ok(shot)) = world.get::<LeadSolution>(gun).map(|solution| solution.shot) else {
        return false;
    };
    let bullet = position(world.entity(gun)) + shot.velocity * shot.time;
    let meeting = position(world.entity(target)) + velocity * shot.time;
    shot.time >= 0.0
        && (shot.velocity.length() - BULLET_SPEED).abs() < 0.01
        && bullet.distance(meeting) < 0.01 + 1e-5 * meeting.length()
}

fn measure(options: &Options, targets: Targets, guns: Guns, at_most: Option<f64>) -> Figure {
    let ((mut app, duels), (mut alone, _)) = (build(targets, guns), build(targets, Guns::None));
    let [with, without] = time_updates([&mut app, &mut alone], options.steps_or(256));
    let right = duels.iter().filter(|duel| hits(app.world(), duel)).count();
    Figure {
        measured: duration(with),
        against: format!("moving the targets alone: {}", duration(without)),
        value: with / without,
        unit: "×",
        at_most,
        findings: Findings::of(right == COUNT, format!("{right} shots hit")),
    }
}

pub fn straight_targets(options: &Options, report: &mut Report) {
    let figure = measure(options, Targets::Drifting, Guns::Aiming, Some(2.0));
    report.table(NO_PEER).figure("10,000 turrets leading straight targets", figure);
    let figure = measure(options, Targets::Drifting, Guns::Turning, Some(3.0));
    report.figure("the same, each also turned by a `Turret`", figure);
}

pub fn ball_targets(options: &Options, report: &mut Report) {
    let figure = measure(options, Targets::Balls, Guns::Aiming, Some(2.0));
    report.table(NO_PEER).figure("10,000 turrets leading balls", figure);
}

/// Each gun has a clear line of 100 to 400 px to its own target, which stands still.
fn among_walls(gun: Gun) -> (App, Vec<Duel>) {
    let (scene, mut rng, mut duels) = (scenes::swarm(0, 1000), Rng(15), Vec::new());
    let mut app = Sim::new(Settings::new("carom"), &scene).app;
    app.update();
    let lines: Vec<[Vec2; 2]> = {
        let mut state = SystemState::<WallQuery>::new(app.world_mut());
        let walls = state.get_mut(app.world_mut()).unwrap();
        let line = || {
            let from = rng.point(1900.0);
            [from, from + rng.direction() * rng.range(100.0, 400.0)]
        };
        let is_clear = |&[from, to]: &[Vec2; 2]| {
            walls.is_clear(Cast::between(from, to).with_radius(0.1), default())
        };
        repeat_with(line).filter(is_clear).take(COUNT).collect()
    };
    for [from, to] in lines {
        let target = app.world_mut().spawn((at(to), TargetMotion::default())).id();
        let gun = app.world_mut().spawn((at(from), TargetLead::new(target, gun))).id();
        duels.push((gun, target, Vec2::ZERO));
    }
    (app, duels)
}

pub fn clear_lines(options: &Options, report: &mut Report) {
    let gun = Gun::new(BULLET_SPEED);
    let ((mut app, duels), (mut blind, _)) = (among_walls(gun), among_walls(gun.ignoring_walls()));
    let [with, without] = time_updates([&mut app, &mut blind], options.steps_or(256));
    let right = duels.iter().filter(|duel| hits(app.world(), duel)).count();
    let figure = Figure {
        measured: duration(with),
        against: format!("ignoring the walls: {}", duration(without)),
        value: with / without,
        unit: "×",
        at_most: Some(2.0),
        findings: Findings::of(right == COUNT, format!("{right} shots hit")),
    };
    report.table(NO_PEER).figure("10,000 guns with a clear line, among 1,000 walls", figure);
}
