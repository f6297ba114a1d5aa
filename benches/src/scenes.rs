//! The scenes whose updates are timed.

use crate::random::Rng;
use crate::scene::{Ball, Form, Rope, Scene, SortedWalls, Volley, Wall};
use bevy::prelude::*;
use std::f32::consts::PI;
use std::iter::repeat_with;

pub const GRAVITY: Vec2 = Vec2::new(0.0, -980.0);
const SOFT: f32 = 0.25;

/// The middle of a cell in a square grid about the origin.
pub fn grid_point(index: usize, columns: usize, pitch: f32) -> Vec2 {
    let cell = Vec2::new((index % columns) as f32, (index / columns) as f32);
    (cell + 0.5 - columns as f32 / 2.0) * pitch
}

/// Small, fast balls that ignore each other.
fn swarm_among(obstacles: Vec<Wall>, side: f32, count: usize, rng: &mut Rng) -> Scene {
    let sorted = SortedWalls::new(&obstacles);
    let balls = repeat_with(|| Ball {
        position: rng.point(side / 2.0 - 5.0),
        velocity: rng.direction() * 300.0,
        radius: 2.0,
    })
    .filter(|ball| sorted.is_clear(ball.position, 2.5))
    .take(count)
    .collect();
    Scene { room: Some(Vec2::splat(side)), obstacles, balls, ..default() }
}

/// The room grows with the segments, and is 4,000 px wide for 1,000 of them.
pub fn swarm(balls: usize, segments: usize) -> Scene {
    let mut rng = Rng(4);
    let side = 4000.0 * (segments as f32 / 1000.0).sqrt();
    let obstacles = repeat_with(|| {
        Wall::segment(rng.point(side / 2.0 - 60.0), rng.direction() * rng.range(20.0, 60.0))
    });
    swarm_among(obstacles.take(segments).collect(), side, balls, &mut rng)
}

/// A swarm of shots, of which a fiftieth end and are fired again in each step.
pub fn bullets(balls: usize, segments: usize) -> Scene {
    Scene { volley: Some(Volley { per_step: balls / 50, drag: 100.0 }), ..swarm(balls, segments) }
}

/// A swarm of soft, rough balls under gravity, which soon roll down the segments.
pub fn rolling(balls: usize, segments: usize) -> Scene {
    Scene { gravity: GRAVITY, restitution: SOFT, friction: 0.3, ..swarm(balls, segments) }
}

/// Four heaps of 1,000, with walls between them.
pub fn four_heaps() -> Scene {
    let (one, pitch) = (heap(1), 500.0);
    let shifts = [-1.5, -0.5, 0.5, 1.5].map(|rank| Vec2::X * (rank * pitch));
    let heap_at =
        |shift: Vec2| one.balls.iter().map(move |it| Ball { position: it.position + shift, ..*it });
    let between = |rank: f32| Wall::rectangle(Vec2::X * (rank * pitch), Vec2::new(100.0, 800.0));
    Scene {
        room: Some(Vec2::new(4.0 * pitch - 100.0, 800.0)),
        obstacles: [-1.0, 0.0, 1.0].map(between).into(),
        balls: shifts.into_iter().flat_map(heap_at).collect(),
        ..heap(1)
    }
}

/// Segments from 2 to 3,000 px long, as many at each order of size.
pub fn mixed_walls(balls: usize, segments: usize) -> Scene {
    let mut rng = Rng(9);
    let obstacles = repeat_with(|| {
        let reach = ops::powf(1500.0, rng.range(0.0, 1.0));
        Wall::segment(rng.point(2000.0 - reach), rng.direction() * reach)
    });
    swarm_among(obstacles.take(segments).collect(), 4000.0, balls, &mut rng)
}

/// 1,000 segments that turn, far enough apart to crush nothing.
pub fn turning_walls(balls: usize) -> Scene {
    let mut rng = Rng(10);
    let obstacles = (0..1000).map(|index| Wall {
        spin: rng.range(1.0, 2.0) * if index % 2 == 0 { 1.0 } else { -1.0 },
        ..Wall::segment(grid_point(index, 32, 125.0), rng.direction() * rng.range(20.0, 55.0))
    });
    swarm_among(obstacles.collect(), 4000.0, balls, &mut rng)
}

pub fn spinners(balls: usize) -> Scene {
    let mut rng = Rng(11);
    let bar = |index: usize| {
        let size = Vec2::new(rng.range(40.0, 110.0), 4.0);
        Wall::rectangle(grid_point(index, 32, 125.0), if index % 2 == 0 { size } else { size.yx() })
    };
    Scene { are_hinged: true, ..swarm_among((0..1000).map(bar).collect(), 4000.0, balls, &mut rng) }
}

/// Each is let go from the side, on a rope of 50 px.
pub fn pendulums(count: usize) -> Scene {
    let (mut rng, mut scene) =
        (Rng(12), Scene { room: Some(Vec2::splat(4200.0)), gravity: GRAVITY, ..default() });
    for ball in 0..count {
        let end = grid_point(ball, 32, 125.0);
        let position = end + Vec2::from_angle(rng.range(-1.0, 0.0)) * 50.0;
        scene.balls.push(Ball { position, velocity: Vec2::ZERO, radius: 4.0 });
        scene.ropes.push(Rope { ball, other: None, end, length: 50.0 });
    }
    scene
}

/// Fifty links of 10 px, let go from the level. The last ball weighs as much as a hundred others.
pub fn chain() -> Scene {
    let mut scene = Scene { room: Some(Vec2::splat(4200.0)), gravity: GRAVITY, ..default() };
    for ball in 0..50 {
        let (end, radius) = (Vec2::X * 10.0 * ball as f32, if ball == 49 { 20.0 } else { 2.0 });
        scene.balls.push(Ball { position: end + Vec2::X * 10.0, velocity: Vec2::ZERO, radius });
        scene.ropes.push(Rope { ball, other: ball.checked_sub(1), end, length: 10.0 });
    }
    scene
}

/// Colliding balls that cover a fifth of their room.
pub fn gas(count: usize) -> Scene {
    let mut rng = Rng(5);
    let side = (count as f32 * PI * 16.0 / 0.2).sqrt();
    let columns = (count as f32).sqrt().ceil() as usize;
    let pitch = side / columns as f32;
    let balls = (0..count).map(|index| Ball {
        position: grid_point(index, columns, pitch) + rng.point(pitch / 2.0 - 4.1),
        velocity: rng.direction() * 200.0,
        radius: 4.0,
    });
    Scene {
        room: Some(Vec2::splat(side)),
        balls: balls.collect(),
        balls_collide: true,
        ..default()
    }
}

/// A gas, with a ball fifty times as wide in place of its middle.
pub fn huge_ball(count: usize) -> Scene {
    let mut scene = gas(count);
    scene.balls.retain(|ball| ball.position.length() > 205.0);
    scene.balls.push(Ball { position: Vec2::ZERO, velocity: Vec2::new(40.0, 30.0), radius: 200.0 });
    scene
}

/// Soft balls, about to fall into a heap some 25 deep: 1,000 for each 400 px of its width.
pub fn heap(thousands: usize) -> Scene {
    let (mut rng, columns) = (Rng(11), 36 * thousands);
    let cell = |index: usize| {
        Vec2::new((index % columns) as f32 - columns as f32 / 2.0, (index / columns) as f32)
    };
    let balls = (0..1000 * thousands).map(|index| Ball {
        position: (cell(index) + 0.5) * 11.0 + rng.point(0.45) - Vec2::Y * 398.0,
        velocity: Vec2::ZERO,
        radius: 5.0,
    });
    Scene {
        room: Some(Vec2::new(400.0 * thousands as f32, 800.0)),
        balls: balls.collect(),
        gravity: GRAVITY,
        restitution: SOFT,
        balls_collide: true,
        ..default()
    }
}

/// 1,000 rough balls that spin, in rows of one size. The widest are ten times as wide as the smallest.
pub fn fruit() -> Scene {
    let (mut rng, mut floor, mut balls) = (Rng(17), -400.0, Vec::new());
    for radius in
        [3.0_f32, 5.0, 3.0, 9.0, 3.0, 5.0, 3.0, 16.0, 3.0, 5.0, 3.0, 9.0, 3.0, 5.0, 3.0, 30.0]
            .into_iter()
            .cycle()
    {
        let (pitch, left) = (2.2 * radius, 1000 - balls.len());
        let columns = ((400.0 / pitch) as usize).min(left);
        balls.extend((0..columns).map(|column| Ball {
            position: Vec2::new((column as f32 + 0.5) * pitch - 200.0, floor + 0.5 * pitch)
                + rng.point(0.09 * radius),
            velocity: Vec2::ZERO,
            radius,
        }));
        floor += pitch;
        if columns == left {
            break;
        }
    }
    Scene { balls, friction: 0.3, ..heap(1) }
}

/// 1,000 dead balls on a spiral, all walked at its middle.
pub fn horde() -> Scene {
    let balls = (1..=1000_u16).map(|rank| Ball {
        position: Vec2::from_angle(2.399_963 * f32::from(rank)) * 14.0 * f32::from(rank).sqrt(),
        velocity: Vec2::ZERO,
        radius: 10.0,
    });
    let room = Some(Vec2::splat(1000.0));
    Scene {
        room,
        balls: balls.collect(),
        restitution: 0.0,
        balls_collide: true,
        walk: Some(100.0),
        ..default()
    }
}

/// 5,000 bullets and 2,000 walkers among 300 boxes.
pub fn battle() -> Scene {
    let mut rng = Rng(13);
    let block = |_| {
        Wall::rectangle(rng.point(1900.0), Vec2::new(rng.range(30.0, 90.0), rng.range(30.0, 90.0)))
    };
    let obstacles: Vec<Wall> = (0..300).map(block).collect();
    let sorted = SortedWalls::new(&obstacles);
    let mut scene = swarm_among(obstacles, 4000.0, 5000, &mut rng);
    let places = (0..2500).map(|index| grid_point(index, 50, 78.0) + rng.point(25.0));
    let walkers = places.filter(|&place| sorted.is_clear(place, 10.5)).take(2000);
    scene.balls.extend(walkers.map(|position| Ball {
        position,
        velocity: Vec2::ZERO,
        radius: 10.0,
    }));
    Scene { restitution: 0.0, balls_collide: true, walk: Some(100.0), bullets: 5000, ..scene }
}

/// The heap's balls in a square drum that turns at 1 rad/s.
pub fn drum() -> Scene {
    let mut scene = heap(1);
    scene.balls.iter_mut().for_each(|ball| ball.position.y += 150.0);
    let drum =
        Wall { centre: Vec2::ZERO, form: Form::Frame { inside: Vec2::splat(500.0) }, spin: 1.0 };
    Scene { room: Some(Vec2::splat(1000.0)), obstacles: vec![drum], ..scene }
}

/// The heap's balls, dropped through eight rows of pegs.
pub fn galton_board() -> Scene {
    let mut scene = heap(1);
    scene.balls.iter_mut().for_each(|ball| ball.position.y += 480.0);
    let peg = |index: u8| {
        let (column, row) = (f32::from(index % 9), f32::from(index / 9));
        let centre = Vec2::new(40.0 * column + 20.0 * (row % 2.0) - 170.0, 50.0 - 25.0 * row);
        Wall { centre, form: Form::Disc { radius: 3.0 }, spin: 0.0 }
    };
    Scene { obstacles: (0..72).map(peg).collect(), ..scene }
}

/// A row of soft balls that do not touch, just above a floor.
pub fn resting(count: usize, balls_collide: bool) -> Scene {
    let width = count as f32 * 6.0;
    let balls = (0..count).map(|index| Ball {
        position: Vec2::new((index as f32 + 0.5) * 6.0 - width / 2.0, -97.0),
        velocity: Vec2::ZERO,
        radius: 2.0,
    });
    Scene {
        room: Some(Vec2::new(width, 200.0)),
        balls: balls.collect(),
        gravity: GRAVITY,
        restitution: SOFT,
        balls_collide,
        ..default()
    }
}

/// Scenes of too few balls for a second thread, by the names of their workloads.
pub fn small() -> [(&'static str, Scene); 6] {
    let mut battle = battle();
    battle.balls.drain(250..5000);
    battle.balls.truncate(500);
    [
        ("swarm", swarm(500, 100)),
        ("bullets", bullets(500, 100)),
        ("rolling", rolling(500, 100)),
        ("gas", gas(500)),
        ("turning-walls", turning_walls(500)),
        ("battle", Scene { bullets: 250, ..battle }),
    ]
}
