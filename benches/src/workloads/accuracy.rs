//! Each engine against an exact answer.

use crate::app::HZ;
use crate::check::{energy, stretch};
use crate::engines::Sim;
use crate::options::Options;
use crate::random::Rng;
use crate::report::Report;
use crate::scene::{Ball, Scene, Wall};
use crate::scenes::{self, GRAVITY};
use bevy::math::DVec2;
use bevy::prelude::*;
use std::f32::consts::TAU;

const TABLE: &str = "Accuracy";
/// The peers' most accurate settings, at many times their usual cost.
const SIXTEEN_STEPS: [&str; 2] = ["avian,tuned,lean,steps=16", "rapier,tuned,steps=16"];

pub fn drop_energy(options: &Options, report: &mut Report) {
    let scene = Scene {
        obstacles: vec![Wall::rectangle(Vec2::new(0.0, -50.0), Vec2::new(800.0, 100.0))],
        balls: vec![Ball { position: Vec2::new(0.0, 305.0), velocity: Vec2::ZERO, radius: 5.0 }],
        gravity: GRAVITY,
        ..default()
    };
    // A fall of 300 px and its rebound take 100.16 steps.
    for (bounces, steps, peers) in
        [(100, 10_016, ["avian,tuned,swept", "rapier"]), (10, 1002, SIXTEEN_STEPS)]
    {
        let work = format!("energy of a dropped ball after {bounces} bounces");
        report.table(TABLE).accuracy(
            &work,
            "within 0.01%",
            options.contenders(&peers),
            |settings| {
                let mut sim = Sim::new(settings, &scene);
                sim.run(steps);
                let percent = 100.0 * energy(&[sim.ball(0)], GRAVITY, 0.0)
                    / energy(&scene.balls, GRAVITY, 0.0);
                (format!("{percent:.3}%"), (percent - 100.0).abs() <= 0.01)
            },
        );
    }
}

pub fn ropes(options: &Options, report: &mut Report) {
    let mut scene = scenes::pendulums(1);
    let end = scene.ropes[0].end;
    scene.balls[0].position = end + Vec2::X * 50.0;
    let work = "energy of a pendulum after 100 swings";
    report.table(TABLE).accuracy(
        work,
        "within 0.01%",
        options.contenders(&SIXTEEN_STEPS),
        |settings| {
            let mut sim = Sim::new(settings, &scene);
            // A swing from the level and back takes 7.416 √(L / g), which is 107.2 steps.
            sim.run(10_720);
            let [now, first] = [sim.ball(0), scene.balls[0]]
                .map(|it| energy(&[it], GRAVITY, end.y - 50.0 - it.radius));
            let percent = 100.0 * now / first;
            (format!("{percent:.3}%"), (percent - 100.0).abs() <= 0.01)
        },
    );
    let (scene, work) = (scenes::chain(), "the worst stretch of the weighted chain in 640 steps");
    report.table(TABLE).accuracy(
        work,
        "under 0.5%",
        options.contenders(&SIXTEEN_STEPS),
        |settings| {
            let mut sim = Sim::new(settings, &scene);
            let after_a_step = |_| {
                sim.step();
                stretch(&sim.balls().collect::<Vec<_>>(), &scene)
            };
            let worst = (0..640).map(after_a_step).fold(0.0, f32::max);
            (format!("{worst:.3}%"), worst < 0.5)
        },
    );
}

/// Folds a coordinate on the unfolded straight line back into `-half..half`.
fn fold(x: f64, half: f64) -> f64 {
    half - ((x + half).rem_euclid(4.0 * half) - 2.0 * half).abs()
}

pub fn position(options: &Options, report: &mut Report) {
    let velocity = Vec2::from_angle(31f32.to_radians()) * 500.0;
    let scene = Scene {
        room: Some(Vec2::new(800.0, 600.0)),
        balls: vec![Ball { position: Vec2::ZERO, velocity, radius: 5.0 }],
        ..default()
    };
    let usual = ["avian,tuned,swept", "rapier,tuned,margin=100"];
    for (name, steps, peers) in [("10,000", 10_000, usual), ("640", 640, SIXTEEN_STEPS)] {
        let line = velocity.as_dvec2() * steps as f64 / HZ;
        let exact = DVec2::new(fold(line.x, 395.0), fold(line.y, 295.0));
        // Each step may round an f32 coordinate below 512 by 2⁻¹⁶ px.
        let most = steps as f64 * 2f64.sqrt() / 65_536.0;
        let work = format!("position in a room after {name} steps");
        let target = format!("rounding alone: {most:.3} px");
        report.table(TABLE).accuracy(&work, &target, options.contenders(&peers), |settings| {
            let mut sim = Sim::new(settings, &scene);
            sim.run(steps);
            let error = sim.ball(0).position.as_dvec2().distance(exact);
            (format!("{error:.3} px off"), error <= most)
        });
    }
}

pub fn tunnelling(options: &Options, report: &mut Report) {
    let around = |twelfths: f32| Vec2::from_angle(twelfths * TAU / 12.0);
    let corner = |index: u8| around(f32::from(index % 12)) * 400.0;
    let apothem = 400.0 * ops::cos(TAU / 24.0);
    let is_inside = |ball: &Ball| {
        (0..12u8).all(|side| around(f32::from(side) + 0.5).dot(ball.position) <= apothem)
    };

    for speed in [1e3, 1e4, 1e5, 1e6] {
        let mut rng = Rng(2);
        let ball =
            |_| Ball { position: rng.point(250.0), velocity: rng.direction() * speed, radius: 2.0 };
        let scene = Scene {
            obstacles: (0..12)
                .map(|index| Wall::between(corner(index), corner(index + 1)))
                .collect(),
            balls: (0..1000).map(ball).collect(),
            ..default()
        };
        let work =
            format!("tunnelling: 1,000 balls at {speed:e} px/s in a ring of segments, 128 steps");
        let contenders = options.contenders(&["avian,tuned,primed,swept", "rapier,tuned"]);
        report.table(TABLE).accuracy(
            &work,
            "none escapes, speed within 0.01%",
            contenders,
            |settings| {
                let mut sim = Sim::new(settings, &scene);
                sim.run(128);
                let escaped = sim.balls().filter(|ball| !is_inside(ball)).count();
                let change = |ball: Ball| 100.0 * (ball.velocity.length() / speed - 1.0).abs();
                let worst = sim.balls().map(change).fold(0.0, f32::max);
                (
                    format!("{escaped} escaped, speed up to {worst:.3}% off"),
                    escaped == 0 && worst <= 0.01,
                )
            },
        );
    }
}

pub fn seams(options: &Options, report: &mut Report) {
    let tile = |index: i32| {
        Wall::rectangle(Vec2::new(index as f32 * 32.0 + 16.0, -16.0), Vec2::splat(32.0))
    };
    let ball = |index: i32| {
        // Spread the impact point across a tile, and the impact time across a step.
        let impact = Vec2::new((index as f32 + 0.5) * 0.032, 5.0);
        let height = 25.0 + 6.25 * (index as f32 * 0.618_034).fract();
        Ball {
            position: impact + Vec2::new(-height, height),
            velocity: Vec2::new(400.0, -400.0),
            radius: 5.0,
        }
    };
    let scene = Scene {
        obstacles: (-8..8).map(tile).collect(),
        balls: (0..1000).map(ball).collect(),
        ..default()
    };
    let work = "seams: 1,000 bounces off a floor of tiles";
    let contenders = options.contenders(&["avian,tuned,sub=1", "rapier,tuned,unit=0.01"]);
    report.table(TABLE).accuracy(work, "within 0.001°", contenders, |settings| {
        let mut sim = Sim::new(settings, &scene);
        sim.run(16);
        let angles: Vec<f32> =
            sim.balls().map(|ball| ball.velocity.angle_to(Vec2::ONE).abs().to_degrees()).collect();
        let bent = angles.iter().filter(|&&angle| angle > 1.0).count();
        let worst = angles.iter().copied().fold(0.0, f32::max);
        (
            format!("{bent} bent by over 1°, worst {worst:.3}°"),
            angles.iter().all(|&angle| angle <= 0.001),
        )
    });
}
