//! What it costs to keep a large, nearly still level up to date.

use super::NO_PEER;
use crate::app::{at, headless_app, start};
use crate::engines::{Settings, Sim};
use crate::options::Options;
use crate::report::{Figure, Findings, Report, duration};
use crate::scenes::{self, grid_point};
use crate::timing::time_updates;
use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_carom::drives::MovingWall;
use bevy_carom::prelude::*;

const WALLS: usize = 100_000;
const MOVED: usize = 100;

/// Circles this point, clear of its neighbours.
#[derive(Component)]
struct Orbit(Vec2);

fn orbit(time: Res<Time>, mut walls: Query<(&mut Transform, &Orbit)>) {
    let offset = Vec2::from_angle(time.elapsed_secs() * 10.0) * 10.0;
    for (mut transform, centre) in &mut walls {
        transform.translation = (centre.0 + offset).extend(0.0);
    }
}

fn build(with_carom: bool, swept: bool) -> App {
    let mut app = headless_app();
    if with_carom {
        app.add_plugins(CaromPlugins::default());
    }
    app.add_systems(FixedUpdate, orbit);
    start(&mut app);
    for index in 0..WALLS {
        let centre = grid_point(index, 317, 40.0);
        let mut wall = app.world_mut().spawn((Wall::rectangle(10.0, 10.0), at(centre)));
        if index % (WALLS / MOVED) == 0 {
            wall.insert(Orbit(centre));
            if swept {
                wall.insert(MovingWall::default());
            }
        }
    }
    app
}

/// The walls that a ray from just below finds where their `Transform` says.
fn count_in_place(world: &mut World) -> usize {
    let mut state = SystemState::<(WallQuery, Query<(Entity, &Transform), With<Wall>>)>::new(world);
    let (query, walls) = state.get_mut(world).unwrap();
    let is_found = |&(wall, transform): &(Entity, &Transform)| {
        let cast = Cast::ray(transform.translation.truncate() - Vec2::Y * 12.0, Dir2::Y, 20.0);
        let hit = query.nearest_hit(cast, CastFilter::default());
        hit.is_some_and(|hit| hit.entity == wall && (hit.distance - 7.0).abs() < 0.01)
    };
    walls.iter().filter(is_found).count()
}

pub fn run(options: &Options, report: &mut Report) {
    let mut moving = Sim::new(Settings::new("drift"), &scenes::swarm(WALLS, 1000));
    for (how, swept) in [("moved", false), ("swept by `MovingWall`", true)] {
        let (mut app, mut bare) = (build(true, swept), build(false, swept));
        let [with, without, moving_all] =
            time_updates([&mut app, &mut bare, &mut moving.app], options.steps_or(128));
        let found = count_in_place(app.world_mut());
        let mut findings = Findings::default();
        findings.note(format!(
            "{} with the plugins less {} without",
            duration(with),
            duration(without)
        ));
        findings.check(found == WALLS, format!("{found} found in place"));
        let figure = Figure {
            measured: duration(with - without),
            against: format!("moving 100,000 entities: {}", duration(moving_all)),
            value: 100.0 * (with - without) / moving_all,
            unit: "%",
            at_most: Some(10.0),
            findings,
        };
        report.table(NO_PEER).figure(&format!("100,000 still walls, 100 {how} each step"), figure);
    }
}

/// A hundred balls in the first room of a driven map, which has this many rooms of one tile.
fn driven_map(side: i32) -> App {
    let mut app = headless_app();
    app.add_plugins(CaromPlugins::default());
    start(&mut app);
    let cells = (0..side * side).map(|index| IVec2::new(index % side, index / side));
    let map =
        Wall::tiles(cells.filter(|cell| cell.x % 2 == 0 || cell.y % 2 == 0), Vec2::splat(100.0));
    app.world_mut().spawn((map, WallDrive::default().with_velocity(Vec2::X * 5.0)));
    for index in 0..100 {
        let velocity = BallVelocity(Vec2::from_angle(index as f32) * 300.0);
        app.world_mut().spawn((Ball::new(2.0), at(Vec2::splat(150.0)), velocity));
    }
    app
}

pub fn large_mover(options: &Options, report: &mut Report) {
    let (mut large, mut small) = (driven_map(365), driven_map(3));
    let [with, without] = time_updates([&mut large, &mut small], options.steps_or(256));
    let world = large.world_mut();
    let room = world.resource::<Time<Fixed>>().elapsed_secs() * 5.0 * Vec2::X + 150.0;
    let mut balls = world.query::<&BallPosition>();
    let escaped = balls.iter(world).filter(|it| (it.0 - room).abs().max_element() > 48.01).count();
    let figure = Figure {
        measured: duration(with),
        against: format!("in one room: {}", duration(without)),
        value: with / without,
        unit: "×",
        at_most: None,
        findings: Findings::of(escaped == 0, format!("{escaped} escaped")),
    };
    report.table(NO_PEER).figure("100 balls in a driven map of 100,000 tiles", figure);
}
