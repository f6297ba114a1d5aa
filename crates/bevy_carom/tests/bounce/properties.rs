//! Seeded random worlds.

use core::f32::consts::TAU;

use crate::prelude::*;

fn material(dice: &mut Dice) -> BounceMaterial {
    let restitution = [0.0, 1.0, 1.0, dice.f32()][dice.usize(..4)];
    BounceMaterial::new(restitution).with_friction(if dice.bool() { 0.0 } else { dice.f32() })
}

/// A closed room that holds the circle of radius 200 and lies within that of 500, then its clutter.
pub fn furnish(sim: &mut Sim, dice: &mut Dice, centre: Vec2, scale: f32) -> Vec<Entity> {
    let place = |dice: &mut Dice, half: f32| {
        Transform::from_translation((centre + dice.point(half) * scale).extend(0.0))
            .with_rotation(dice.rotation())
            .with_scale(Vec3::splat(scale))
    };
    let room = match dice.usize(..4) {
        0 => Wall::circle(300.0),
        1 => Wall::rectangle(500.0, 450.0),
        2 => Wall::from(Ellipse::new(400.0, 250.0)),
        _ => Wall::polygon(
            (0..14).map(|k| Vec2::from_angle(TAU * k as f32 / 14.0) * dice.range(220.0, 480.0)),
        ),
    };
    let mut walls = vec![sim.spawn((room.hollow(), place(dice, 0.0), material(dice)))];
    for _ in 0..12 {
        let wall = match dice.usize(..7) {
            0 => Wall::segment(dice.point(150.0), dice.point(150.0)),
            1 => Wall::polyline((0..4).map(|_| dice.point(100.0))),
            2 => Wall::rectangle(dice.range(1.0, 90.0), dice.range(1.0, 90.0)),
            3 => Wall::circle(dice.range(1.0, 60.0)),
            4 => Wall::arc(dice.range(2.0, 120.0), 0.0, dice.range(0.1, 6.0)),
            5 => Wall::capsule(dice.point(50.0), dice.point(50.0), dice.range(1.0, 20.0)),
            _ => Wall::segment(dice.point(150.0), dice.point(150.0)).one_way(),
        };
        walls.push(sim.spawn((wall, place(dice, 250.0), material(dice))));
    }
    walls
}

pub fn random_ball(
    sim: &mut Sim,
    dice: &mut Dice,
    centre: Vec2,
    scale: f32,
    solid: bool,
) -> Entity {
    let radius = if dice.usize(..8) == 0 && !solid { 0.0 } else { dice.range(2.0, 15.0) };
    let drag = if dice.usize(..4) == 0 { dice.range(0.0, 200.0) } else { 0.0 };
    let mut ball =
        Ball::new(radius * scale).with_drag(drag * scale).with_mass(dice.range(0.5, 5.0));
    (ball.kind, ball.clings) =
        (if solid { BallKind::Solid } else { BallKind::Ghost }, dice.usize(..10) == 0);
    let velocity = dice.direction() * [10.0, 300.0, 1000.0, 20_000.0][dice.usize(..4)] * scale;
    sim.spawn((
        ball,
        material(dice),
        BallPosition(centre + dice.point(120.0) * scale),
        BallVelocity(velocity),
    ))
}

/// Worlds at pixel scale, at metre scale and far from the origin, at fast and slow rates.
pub fn world(seed: u64, solid: bool) -> (Sim, Vec<Entity>, Entity, f32) {
    let mut dice = Dice::new(seed);
    let (centre, scale) = [(Vec2::ZERO, 1.0), (Vec2::ZERO, 0.01), (vec2(30_000.0, -20_000.0), 1.0)]
        [seed as usize % 3];
    let gravity = GRAVITY * scale * dice.usize(..3).min(1) as f32;
    let mut sim = Sim::new().gravity(gravity).hz([64.0, 64.0, 10.0, 240.0][dice.usize(..4)]);
    let room = furnish(&mut sim, &mut dice, centre, scale)[0];
    let balls = (0..24).map(|_| random_ball(&mut sim, &mut dice, centre, scale, solid)).collect();
    (sim, balls, room, scale)
}

/// Whether a point is in the room, worked out from the room's own description.
fn is_inside(sim: &Sim, room: Entity, point: Vec2) -> bool {
    let transform = sim.get::<Transform>(room);
    let offset = (point.as_dvec2() - transform.translation.truncate().as_dvec2()).extend(0.0);
    let local = (transform.rotation.as_dquat().normalize().inverse() * offset).truncate()
        / f64::from(transform.scale.x);
    match &sim.get::<Wall>(room).shape {
        WallShape::Circle(radius) => local.length() < f64::from(*radius),
        WallShape::Rectangle { size, .. } => local.abs().cmplt(size.as_dvec2() / 2.0).all(),
        WallShape::Ellipse(half) => (local / half.as_dvec2()).length() < 1.0 + 1e-5,
        WallShape::Polygon(points) => (0..points.len()).any(|k| {
            let (a, b) = (points[k].as_dvec2(), points[(k + 1) % points.len()].as_dvec2());
            a.perp_dot(local) >= 0.0
                && local.perp_dot(b) >= 0.0
                && (b - a).perp_dot(local - a) > 0.0
        }),
        shape => panic!("{shape:?} is no room"),
    }
}

#[test]
fn no_ball_leaves_a_closed_room_or_runs_out_of_budget() {
    let mut wrong = Vec::new();
    for seed in 0..90 {
        let (mut sim, balls, room, _) = world(seed, seed % 5 == 0);
        for step in 0..200 {
            sim.steps(1);
            let escaped = balls
                .iter()
                .copied()
                .filter(|&ball| !is_inside(&sim, room, sim.position(ball)))
                .map(|ball| ("escaped", ball))
                .next();
            if let Some((what, ball)) =
                escaped.or(sim.take::<BallStalled>().first().map(|stall| ("stalled", stall.ball)))
            {
                wrong.push(format!(
                    "seed {seed} step {step}: {what} {:?} at {} {}",
                    sim.get::<Ball>(ball),
                    sim.position(ball),
                    sim.velocity(ball)
                ));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn energy_never_rises_in_a_still_world() {
    let mut wrong = Vec::new();
    for seed in 100..160 {
        let (mut sim, balls, room, scale) = world(seed, seed % 5 == 0);
        // A ball that starts sunk in a wall or a ball is lifted out, which takes energy.
        for &ball in &balls {
            let (place, radius) = (sim.position(ball), sim.get::<Ball>(ball).radius);
            if !sim
                .ask(move |walls: WallQuery| {
                    walls.in_circle(place, radius, CastFilter::default().with_balls().cast_by(ball))
                })
                .is_empty()
            {
                sim.entity(ball).despawn();
            }
        }
        let one_way = sim.ask(|walls: Query<(Entity, &Wall)>| {
            walls
                .iter()
                .filter(|wall| wall.1.sides == WallSides::OneWay)
                .map(|wall| wall.0)
                .collect::<Vec<_>>()
        });
        one_way.into_iter().for_each(|wall| sim.entity(wall).despawn());
        let balls: Vec<_> =
            balls.into_iter().filter(|&ball| sim.world().get_entity(ball).is_ok()).collect();
        let (gravity, centre) = (
            sim.world().resource::<BounceSettings>().gravity.as_dvec2(),
            sim.get::<Transform>(room).translation.truncate(),
        );
        // What rounding a position and a velocity can add, and mending the overlaps of a heap.
        let lift =
            if seed % 5 == 0 { 0.05 * scale } else { 6e-7 * (centre.length() + 1000.0 * scale) };
        let groups: Vec<&[Entity]> = balls.chunks(if seed % 5 == 0 { 99 } else { 1 }).collect();
        let energy = |sim: &Sim, group: &[Entity]| {
            group.iter().fold([0.0; 2], |[sum, slack], &ball| {
                let (mass, kinetic) = (
                    f64::from(sim.get::<Ball>(ball).mass),
                    0.5 * sim.velocity(ball).as_dvec2().length_squared(),
                );
                [
                    sum + mass * (kinetic - gravity.dot((sim.position(ball) - centre).as_dvec2())),
                    slack + mass * (1e-6 * kinetic + gravity.length() * f64::from(lift)),
                ]
            })
        };
        for step in 0..200 {
            let before: Vec<_> = groups.iter().map(|group| energy(&sim, group)).collect();
            sim.steps(1);
            if let Some((group, before)) = groups.iter().zip(before).find(|(group, before)| {
                energy(&sim, group)[0] > before[0] + before[1] + energy(&sim, group)[1]
            }) {
                wrong.push(format!(
                    "seed {seed} step {step}: {before:?} to {:?}, {:?} {}",
                    energy(&sim, group),
                    sim.get::<Ball>(group[0]),
                    sim.velocity(group[0])
                ));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn first_impact_agrees_with_a_test_of_every_wall() {
    let (mut sim, mut dice) = (alone().hz(1.0), Dice::new(6));
    let segment = |dice: &mut Dice| {
        let (middle, half) = (
            dice.point(2000.0),
            dice.direction() * [1.0, 20.0, 30.0, 900.0][dice.usize(..31) / 10],
        );
        (middle - half, middle + half)
    };
    let mut walls: Vec<_> = (0..600)
        .map(|_| segment(&mut dice))
        .map(|(a, b)| (sim.spawn(Wall::segment(a, b)), a, b))
        .collect();
    for _ in 0..12 {
        for _ in 0..40 {
            let (rank, (a, b)) = (dice.usize(..walls.len()), segment(&mut dice));
            walls[rank] = (sim.entity(walls[rank].0).insert(Wall::segment(a, b)).id(), a, b);
            sim.entity(walls.swap_remove(dice.usize(..walls.len())).0).despawn();
        }
        let start = |_| {
            let (position, velocity, radius) = (
                dice.point(2000.0),
                dice.direction() * dice.range(10.0, 3000.0),
                dice.range(0.5, 30.0),
            );
            let moving = bevy_carom::math::MovingBall::new(position, velocity, radius);
            let times = walls.iter().filter_map(|&(_, a, b)| {
                Some(bevy_carom::math::ball_segment_impact(moving, a, b)?.time)
            });
            (
                sim.ball(Ball::new(radius), position.into(), velocity.into()),
                times.filter(|&time| time <= 1.0).reduce(f32::min),
            )
        };
        let balls: Vec<_> = (0..100).map(start).collect();
        let began = sim.world().resource::<Time<Fixed>>().elapsed_secs_f64();
        let bounces = sim.steps(1).take::<Bounced>();
        for (ball, wanted) in balls {
            let found = bounces
                .iter()
                .find(|bounce| bounce.ball == ball)
                .map(|bounce| (bounce.time - began) as f32);
            assert_close(found.unwrap_or(9.0), wanted.unwrap_or(9.0), 1e-5);
            sim.entity(ball).despawn();
        }
    }
}
