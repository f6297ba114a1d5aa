//! 10,000 guns, each leading its own target.

use super::NO_PEER;
use crate::app::{at, headless_app, position, start};
use crate::engines::none::{Drift, drift};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Figure, Findings, Report, duration};
use crate::timing::time_updates;
use bevy::prelude::*;
use bevy_carom::prelude::*;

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
