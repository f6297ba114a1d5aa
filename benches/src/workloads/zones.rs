//! Balls among zones, beside the same balls among the same shapes as walls.

use super::NO_PEER;
use crate::app::{at, headless_app, start};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Figure, Findings, Report, duration};
use crate::scenes::grid_point;
use crate::timing::time_updates;
use bevy::prelude::*;
use bevy_carom::prelude::*;

const SPEED: f32 = 300.0;
const PITCH: f32 = 125.0;
const SIDE: f32 = 40.0;
const WIND: f32 = 400.0;

fn build(as_zones: bool) -> App {
    let (mut app, mut rng) = (headless_app(), Rng(21));
    app.add_plugins(CaromPlugins::default());
    start(&mut app);
    let world = app.world_mut();
    world.spawn(Wall::rectangle(34.0 * PITCH, 34.0 * PITCH).hollow());
    for index in 0..1000 {
        let centre = grid_point(index, 32, PITCH);
        let mut wall = world.spawn((Wall::rectangle(SIDE, SIDE), at(centre)));
        if as_zones {
            wall.insert(Zone::default().with_acceleration(rng.direction() * WIND));
        }
    }
    for index in 0..10_000 {
        let start = grid_point(index % 1000, 32, PITCH) + 0.5 * PITCH + rng.point(20.0);
        world.spawn((Ball::new(4.0), at(start), BallVelocity(rng.direction() * SPEED)));
    }
    app
}

pub fn run(options: &Options, report: &mut Report) {
    let (mut zones, mut walls) = (build(true), build(false));
    let [with, without] = time_updates([&mut zones, &mut walls], options.steps_or(256));
    let world = zones.world_mut();
    let squares: Vec<Vec2> = (0..1000).map(|index| grid_point(index, 32, PITCH)).collect();
    let (mut inside, mut wrong) = (0, 0);
    for (position, state) in world.query::<(&BallPosition, &BallState)>().iter(world) {
        let gap = |centre: &Vec2| (position.0 - centre).abs().max_element() - 0.5 * SIDE;
        let least = squares.iter().map(gap).fold(f32::INFINITY, f32::min);
        let is_in = state.sensors().next().is_some();
        inside += usize::from(is_in);
        wrong += usize::from(least.abs() > 0.01 && is_in != (least < 0.0));
    }
    let figure = Figure {
        measured: duration(with),
        against: format!("among the same as walls: {}", duration(without)),
        value: with / without,
        unit: "×",
        at_most: Some(2.0),
        findings: Findings::of(wrong == 0, format!("{inside} in a zone, {wrong} wrongly placed")),
    };
    report.table(NO_PEER).figure("10,000 balls among 1,000 zones", figure);
}
