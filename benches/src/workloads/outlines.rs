//! Loading large outlines, and digging in them.

use super::NO_PEER;
use crate::app::{headless_app, start};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Figure, Findings, Report, duration};
use crate::timing::{median, seconds};
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_carom::events::Fault;
use bevy_carom::prelude::*;
use bevy_carom::walls::Ground;

fn app() -> App {
    let mut app = headless_app();
    app.add_plugins(CaromPlugins::default());
    start(&mut app);
    app
}

fn is_solid(app: &mut App, point: Vec2) -> bool {
    let ask = move |walls: WallQuery| !walls.at_point(point, CastFilter::default()).is_empty();
    app.world_mut().run_system_once(ask).expect("the plugins are there")
}

/// Three in ten, at random, and always the first.
fn cells(count: usize) -> impl Iterator<Item = IVec2> {
    let (side, mut rng) = (count.isqrt() as i32, Rng(31));
    (0..side * side)
        .filter(move |&it| it == 0 || rng.range(0.0, 1.0) < 0.3)
        .map(move |it| ivec2(it % side, it / side))
}

fn comb(points: usize) -> Wall {
    let teeth = (0..points).map(|it| vec2(4.0 * it as f32, if it % 2 == 0 { 20.0 } else { 10.0 }));
    Wall::polygon(teeth.chain([vec2(4.0 * points as f32, 0.0), Vec2::ZERO]))
}

fn hills(count: usize) -> Ground {
    let is_filled = |it: UVec2| ops::cos(it.x as f32 / 17.0) + ops::cos(it.y as f32 / 23.0) > 0.0;
    Ground::from_mask(UVec2::splat(count.isqrt() as u32), 8.0, is_filled)
        .expect("it is within the limits")
}

fn compare(report: &mut Report, work: &str, [small, large]: [(f64, bool); 2], at_most: f64) {
    let figure = Figure {
        measured: duration(large.0),
        against: duration(small.0),
        value: large.0 / small.0,
        unit: "×",
        at_most: Some(at_most),
        findings: Findings::of(small.1 && large.1, "solid where it should be"),
    };
    report.table(NO_PEER).figure(work, figure);
}

pub fn load(options: &Options, report: &mut Report) {
    let kinds: [(&str, fn(&mut World, usize)); 3] = [
        ("loading a million tiles, against 100,000", |world, count| {
            _ = world.spawn(Wall::tiles(cells(count), Vec2::splat(8.0)))
        }),
        ("loading a comb of 100,000 points, against 10,000", |world, count| {
            _ = world.spawn(comb(count / 10))
        }),
        ("loading a mask of a million pixels, against 100,000", |world, count| {
            _ = world.spawn(hills(count))
        }),
    ];
    for (work, spawn) in kinds {
        let once = |count: usize| {
            let mut app = app();
            let time = seconds(|| {
                spawn(app.world_mut(), count);
                app.update();
            });
            (time, is_solid(&mut app, Vec2::splat(7.0)))
        };
        let measure = |count: usize| {
            let (times, checks): (Vec<_>, Vec<_>) =
                (0..options.steps_or(5)).map(|_| once(count)).unzip();
            (median(&times), !checks.contains(&false))
        };
        compare(report, work, [100_000, 1_000_000].map(measure), 12.0);
    }
}

pub fn dig(options: &Options, report: &mut Report) {
    let tiles = |count: usize| {
        Ground::from_tiles(cells(count), Vec2::splat(8.0)).expect("it is within the limits")
    };
    let kinds: [(&str, fn(usize) -> Ground, fn(&mut Ground, Vec2) -> Result<(), Fault>); 2] = [
        ("a crater in a million pixels, against 10,000", hills, |ground, place| {
            ground.cut(Wall::circle(24.0), place)
        }),
        ("clearing a tile of a million, against 10,000", tiles, |ground, place| {
            ground.set_tile((place / 8.0).as_ivec2(), false)
        }),
    ];
    for (work, build, edit) in kinds {
        let measure = |count: usize| {
            let (mut app, mut rng, mut is_right) = (app(), Rng(32), true);
            let ground = app.world_mut().spawn(build(count)).id();
            app.update();
            let once = |_| {
                let place = rng.point(200.0) + 250.0;
                let time = seconds(|| {
                    is_right &= app
                        .world_mut()
                        .get_mut(ground)
                        .is_some_and(|mut it| edit(&mut it, place).is_ok());
                    app.update();
                });
                is_right &= !is_solid(&mut app, place);
                time
            };
            (median(&(0..options.steps_or(48)).map(once).collect::<Vec<_>>()), is_right)
        };
        compare(report, work, [10_000, 1_000_000].map(measure), 1.5);
    }
}
