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
