//! Previews and bank shots among 100 walls, checked on a plain billiard in `f64`.

use super::NO_PEER;
use crate::app::at;
use crate::engines::{Settings, Sim};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Figure, Findings, Report, duration};
use crate::scene::{self, Form, Scene, SortedWalls, Wall};
use crate::timing::{median, time_passes};
use bevy::ecs::system::SystemState;
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_carom::guns::TargetMotion;
use bevy_carom::prelude::{Gun, LeadQuery, PathPreview, Preview, Wall as Peg, WallDrive};
use std::f32::consts::FRAC_PI_4;
use std::iter::repeat_with;

const CASES: usize = 64;
const SPEED: f32 = 600.0;
const FRAME: f64 = 1.0 / 60.0;

/// 96 segments in a square of four more.
fn hundred_walls(rng: &mut Rng) -> Vec<Wall> {
    let sides = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    let inner =
        repeat_with(|| Wall::segment(rng.point(560.0), rng.direction() * rng.range(15.0, 40.0)));
    inner
        .take(96)
        .chain(sides.map(|side| Wall::segment(side * 600.0, side.perp() * 600.0)))
        .collect()
}

fn figure(times: &[f64], findings: Findings) -> Figure {
    Figure {
        measured: duration(median(times)),
        against: format!("a frame at 60 Hz: {}", duration(FRAME)),
        value: 100.0 * median(times) / FRAME,
        unit: "%",
        at_most: None,
        findings,
    }
}

/// The seconds for one preview in each pass, with these walls added, and how many came true.
fn time_previews(options: &Options, driven: &[Vec2]) -> (Vec<f64>, Findings) {
    let mut rng = Rng(13);
    let obstacles = hundred_walls(&mut rng);
    let sorted = SortedWalls::new(&obstacles);
    let balls = repeat_with(|| scene::Ball {
        position: rng.point(590.0),
        velocity: rng.direction() * SPEED,
        radius: 5.0,
    })
    .filter(|ball| sorted.is_clear(ball.position, 6.0))
    .take(CASES)
    .collect();
    let mut sim = Sim::new(Settings::new("carom"), &Scene { obstacles, balls, ..default() });
    for &place in driven {
        let peg = Peg::capsule(Vec2::NEG_X * 20.0, Vec2::X * 20.0, 4.0);
        sim.app.world_mut().spawn((peg, at(place), WallDrive::default().with_spin(2.0)));
    }
    sim.run(1);

    let balls: Vec<Entity> = sim.entities().collect();
    let mut state = SystemState::<PathPreview>::new(sim.app.world_mut());
    let preview = state.get_mut(sim.app.world_mut()).unwrap();
    let predict = |&ball: &Entity| preview.predict(Preview::of(ball), 2.0).unwrap_or_default();
    let times = time_passes(&balls, options.steps_or(40), predict);
    let predictions: Vec<_> = balls.iter().map(predict).collect();

    sim.run(128);
    let came_true = predictions.iter().zip(sim.balls()).filter(|(prediction, ball)| {
        let end = prediction.paths.first().map(|path| (path.position, path.velocity));
        end == Some((ball.position, ball.velocity))
    });
    let right = came_true.count();
    let impacts: usize = predictions.iter().map(|prediction| prediction.impacts.len()).sum();
    let mut findings = Findings::of(right == CASES, format!("{right} of {CASES} equal the flight"));
    findings.note(format!("{:.1} impacts each", impacts as f64 / CASES as f64));
    (times, findings)
}

pub fn preview(options: &Options, report: &mut Report) {
    let (times, findings) = time_previews(options, &[]);
    report.table(NO_PEER).figure("a preview of 2 s among 100 walls", figure(&times, findings));
    let pegs: Vec<Vec2> =
        (0..8).map(|rank| Vec2::from_angle(rank as f32 * FRAC_PI_4) * 330.0).collect();
    let cases = [
        ("one driven wall far away", &[Vec2::X * 5000.0][..], 1.2),
        ("eight turning pegs", &pegs, 3.0),
    ];
    for (name, driven, most) in cases {
        let (plain, (times, findings)) =
            (median(&time_previews(options, &[]).0), time_previews(options, driven));
        let (against, value) = (format!("with none: {}", duration(plain)), median(&times) / plain);
        let figure =
            Figure { against, value, unit: "×", at_most: Some(most), ..figure(&times, findings) };
        report.table(NO_PEER).figure(&format!("the same, with {name}"), figure);
    }
}

/// The straight parts of a point's endless flight: each one's start, direction and length.
fn legs(walls: &[Wall], from: Vec2, way: Vec2) -> impl Iterator<Item = (DVec2, DVec2, f64)> {
    let (mut from, mut way, mut last) = (from.as_dvec2(), way.as_dvec2().normalize(), None);
    std::iter::from_fn(move || {
        let hits = walls.iter().enumerate().filter_map(|(index, wall)| {
            let Form::Segment { half } = wall.form else { return None };
            let (half, offset) = (half.as_dvec2(), wall.centre.as_dvec2() - from);
            let (length, along) = (
                offset.perp_dot(half) / way.perp_dot(half),
                offset.perp_dot(way) / way.perp_dot(half),
            );
            (last != Some(index) && length > 0.0 && along.abs() <= 1.0)
                .then_some((length, index, half))
        });
        let (length, index, half) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let leg = (from, way, length);
        (from, way, last) =
            (from + way * length, way.reflect(half.perp().normalize()), Some(index));
        Some(leg)
    })
}

/// A hidden point that a shot of two banks is known to reach.
struct Puzzle {
    from: Vec2,
    target: Vec2,
    /// The time that the known shot takes.
    time: f32,
}

fn puzzle(walls: &[Wall], rng: &mut Rng) -> Option<Puzzle> {
    let from = rng.point(590.0);
    let known: Vec<_> = legs(walls, from, rng.direction()).take(3).collect();
    let [(_, _, first), (_, _, second), (start, way, third)] = known[..] else { return None };
    let target = (start + way * third / 2.0).as_vec2();
    let (_, _, sight) = legs(walls, from, target - from).next()?;
    let time = (first + second + third / 2.0) as f32 / SPEED;
    ((sight as f32) < from.distance(target)).then_some(Puzzle { from, target, time })
}

pub fn bank_shot(options: &Options, report: &mut Report) {
    let mut rng = Rng(14);
    let scene = Scene { obstacles: hundred_walls(&mut rng), ..default() };
    let walls = &scene.obstacles;
    let puzzles: Vec<Puzzle> =
        repeat_with(|| puzzle(walls, &mut rng)).flatten().take(CASES).collect();
    let mut sim = Sim::new(Settings::new("carom"), &scene);
    sim.run(1);

    let mut state = SystemState::<LeadQuery>::new(sim.app.world_mut());
    let lead = state.get_mut(sim.app.world_mut()).unwrap();
    let gun = Gun::new(SPEED).with_banks(2);
    let solve =
        |puzzle: &Puzzle| lead.solve_at(puzzle.from, &gun, puzzle.target, TargetMotion::default());
    let times = time_passes(&puzzles, options.steps_or(5), solve);

    let (mut right, mut twice) = (0, 0);
    for puzzle in &puzzles {
        let Ok(shot) = solve(puzzle) else { continue };
        let mut left = f64::from(shot.time * SPEED);
        let end =
            legs(walls, puzzle.from, shot.velocity).take(3).find_map(|(start, way, length)| {
                left -= length;
                (left <= 0.0).then(|| (start + way * (left + length)).as_vec2())
            });
        let hits = end.is_some_and(|end| end.distance(puzzle.target) < 0.5);
        right += usize::from(hits && shot.time <= puzzle.time + 1e-3);
        twice += usize::from(shot.banks == 2);
    }
    let mut findings =
        Findings::of(right == CASES, format!("{right} of {CASES} hit, no later than a known shot"));
    findings.note(format!("{twice} by two banks"));
    report
        .table(NO_PEER)
        .figure("a shot of up to two banks among 100 walls", figure(&times, findings));
}
