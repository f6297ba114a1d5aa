//! Checks that a million steps with spawns and despawns do not grow memory, and that a nearest-hit
//! cast allocates nothing, once the balls are indexed.

use std::alloc::System;
use std::collections::VecDeque;
use std::process::ExitCode;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_carom::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const STEPS: u32 = 1_000_000;
const WARM_UP: u32 = 200_000;
/// A buffer may still reach a new high mark. A leak of one byte for each spawn is more than this.
const SLACK: i64 = 64 * 1024;

fn main() -> ExitCode {
    let region = Region::new(ALLOCATOR);
    let held = || region.change().bytes_allocated as i64 - region.change().bytes_deallocated as i64;
    let mut app = App::new();
    app.add_plugins(CaromPlugins::new(Update));
    // Waking threads would take longer than the steps.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.insert_resource(
        BounceSettings::default().with_gravity(Vec2::NEG_Y * 300.0).with_timestep(1.0 / 64.0),
    );
    app.world_mut().spawn(Wall::rectangle(400.0, 400.0).hollow());
    app.world_mut().spawn((Wall::rectangle(80.0, 8.0), WallDrive::default().with_spin(1.0)));
    app.world_mut().spawn((
        Turret::new(4.0),
        TargetPicker::default(),
        TargetLead::unaimed(Gun::new(900.0).with_max_time(0.1)),
    ));
    app.world_mut().spawn(BoxRay::default());

    let (mut alive, mut warm) = (VecDeque::new(), 0);
    for step in 0..STEPS {
        if step % 4 == 0 {
            alive.push_back(spawn(app.world_mut(), step / 4));
        }
        if let Some(oldest) = (alive.len() > 30).then(|| alive.pop_front()).flatten() {
            // A brick may have broken already.
            let _ = app.world_mut().try_despawn(oldest);
        }
        app.update();
        warm = if step == WARM_UP { held() } else { warm };
    }
    let (end, casts) = (held(), allocations_in_casts(app.world_mut()));
    println!(
        "held after {WARM_UP} steps: {warm} bytes; after {STEPS}: {end}; allocations in 2,000 casts: {casts}"
    );
    if end <= warm + SLACK && casts == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn spawn(world: &mut World, rank: u32) -> Entity {
    let place = Vec2::new((rank * 37 % 301) as f32 - 150.0, (rank * 53 % 293) as f32 - 150.0);
    let mut entity = world.spawn(Transform::from_translation(place.extend(0.0)));
    match rank % 6 {
        0 => entity.insert((Wall::rectangle(40.0, 10.0), Breakable::new(1))),
        1 => entity.insert((Wall::circle(20.0), WallSensor::Edge)),
        2 => entity.insert((
            Ball::new(9.0).solid(),
            BallVelocity(place.perp()),
            Targetable::default(),
        )),
        3 => entity.insert((Ball::new(4.0), BallVelocity(3.0 * place), SmoothMotion::default())),
        4 => entity.insert(Ball::new(-1.0)),
        _ => entity.insert(Wall::circle(f32::NAN)),
    };
    entity.id()
}

fn allocations_in_casts(world: &mut World) -> usize {
    let mut state = SystemState::<WallQuery>::new(world);
    let walls = state.get(world).expect("the plugins are added");
    let count = |filter: CastFilter| {
        let region = Region::new(ALLOCATOR);
        for rank in 0..1000_u16 {
            let cast =
                Cast::ray(Vec2::splat(100.0), Rot2::degrees(rank.into()) * Dir2::X, f32::INFINITY);
            let hit = walls.nearest_hit(cast.with_radius((rank % 2).into()), filter);
            assert!(hit.is_some(), "the room is closed");
        }
        region.change().allocations + region.change().reallocations
    };
    let (among_walls, balls) = (count(CastFilter::default()), CastFilter::default().with_balls());
    // The first casts at balls build their index, which may have to grow.
    println!("allocations to index the balls: {}", count(balls));
    among_walls + count(balls)
}
