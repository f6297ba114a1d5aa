//! Seeded random worlds that mix the features, and what must hold in each of them.
//!
//! `CAROM_SEEDS=0..2000` runs those seeds in place of the few that are quick.

use crate::prelude::*;

const HALF: f32 = 5.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// With drives, zones and attractors.
    Lively,
    /// Nothing gives energy.
    Passive,
    /// And all is damped.
    Damped,
}

fn shape(dice: &mut Dice) -> Wall {
    let size = dice.point(0.5) + 0.8;
    match dice.u8(..6) {
        0 => Wall::cuboid(2.0 * size.x, size.y, 2.0 * size.z),
        1 => Wall::sphere(size.x),
        2 => Wall::capsule(size, -size, 0.3 * size.y),
        3 => Wall::cylinder(size.x, 2.0 * size.y),
        4 => terrain([3, 3], |x, z| 0.2 * size.x * (x * x + z * z) - 0.5),
        _ => terrain([3, 2], |_, _| dice.range(-0.3, 0.3)),
    }
}

fn material(dice: &mut Dice) -> BounceMaterial {
    BounceMaterial::new([0.0, 0.3, 0.7, 1.0][dice.usize(..4)])
        .with_friction([0.0, 0.2, 0.8][dice.usize(..3)])
}

/// A closed room of a box, a cylinder or triangles, with things in it and balls that start clear of them.
fn build(seed: u64, kind: Kind) -> (Sim, Vec<Entity>) {
    let mut dice = Dice::new(seed);
    let mut sim = Sim::new()
        .hz([10.0, 64.0, 64.0, 250.0][dice.usize(..4)])
        .gravity(GRAVITY + dice.point(2.0) * f32::from(dice.u8(..2)));
    let cube = Cuboid::from_length(2.0 * HALF);
    let room = [
        Wall::from(cube).hollow(),
        Wall::cylinder(HALF, 2.0 * HALF).hollow(),
        Wall::from_mesh(&cube.into()).unwrap(),
    ];
    sim.spawn((room[dice.usize(..3)].clone(), material(&mut dice)));
    for _ in 0..dice.u8(1..7) {
        let pose = Transform::from_translation(dice.point(2.5) - 1.5 * Vec3::Y)
            .with_rotation(dice.rotation());
        let wall = sim.spawn((shape(&mut dice), material(&mut dice), pose));
        let (axis, mut wall) = (dice.direction(), sim.entity(wall));
        match (kind, dice.u8(..8)) {
            (_, 0) => wall.insert(Breakable::new(3)),
            (_, 1) => wall.insert(WallSensor::Edge),
            (Kind::Lively, 2) => wall.insert(WallDrive::default().with_spin(1.5).about(axis)),
            (Kind::Lively, 3) => wall.insert(WallDrive::default().with_shuttle([axis, -axis], 2.0)),
            (Kind::Lively, 4) => {
                wall.insert((Wall::sphere(2.0), Zone::default().with_acceleration(15.0 * axis)))
            }
            (Kind::Lively, 5) => wall.insert(Attractor::new(20.0, 1.0)),
            _ => &mut wall,
        };
    }
    let mut balls = Vec::new();
    for rank in 0..dice.u8(1..16) {
        let place =
            vec3(f32::from(rank % 4) - 1.5, dice.range(2.0, 4.0), f32::from(rank / 4) - 1.5);
        let (radius, damping) = (
            dice.range(0.1, 0.45),
            if kind == Kind::Damped { 1.5 } else { 0.2 * f32::from(dice.u8(..2)) },
        );
        let ball = Ball::new(radius).with_mass(dice.range(0.5, 3.0)).with_damping(damping);
        if sim.ask(move |walls: WallQuery| {
            walls.in_sphere(place, radius, CastFilter::default()).is_empty()
        }) {
            let ball = sim.ball(
                (if dice.u8(..4) > 0 { ball.solid() } else { ball }, material(&mut dice)),
                place,
                dice.point(6.0),
            );
            let resistance =
                if kind == Kind::Damped { 0.1 } else { 0.02 * f32::from(dice.u8(..2)) };
            let spin = BallSpin::new(dice.point(20.0))
                .with_rolling_resistance(resistance)
                .with_lift(0.02 * f32::from(dice.u8(..2)));
            if dice.bool() {
                sim.entity(ball).insert(spin);
            }
            balls.push(ball);
        }
    }
    (sim, balls)
}

fn run(turn: u64, check: fn(u64) -> Result<(), String>) {
    let text = std::env::var("CAROM_SEEDS").unwrap_or("0..160".into());
    let (first, end) = text.split_once("..").expect("CAROM_SEEDS is a range, such as 0..2000");
    let seeds =
        (first.parse::<u64>().unwrap()..end.parse().unwrap()).filter(|seed| seed % 4 == turn);
    let failures: Vec<_> =
        seeds.filter_map(|seed| Some(format!("seed {seed}: {}", check(seed).err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn ensure(holds: bool, what: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(what()) }
}

#[test]
fn any_world_keeps_its_balls_and_is_foreseen_by_its_snapshot() {
    run(0, |seed| {
        let (mut sim, balls) = build(seed, Kind::Lively);
        let mut snapshot = sim.seconds(1.0).ask(|preview: PathPreview| preview.snapshot());
        snapshot.run_for(3.0).unwrap();
        let crushed = sim.seconds(3.0).take::<BallCrushed>();
        ensure(sim.take::<InputRejected>().is_empty(), || "input was rejected".into())?;
        balls.into_iter().try_for_each(|ball| {
            let (found, foreseen) = (sim.position(ball), snapshot.ball(ball).unwrap().position);
            let is_kept =
                found.abs().max_element() < HALF || crushed.iter().any(|it| it.ball == ball);
            ensure(found == foreseen && is_kept, || {
                format!("{ball} is at {found}, foreseen at {foreseen}")
            })
        })
    });
}

fn energy(sim: &Sim, balls: &[Entity]) -> f32 {
    let gravity = sim.world().resource::<BounceSettings>().gravity;
    let of = |&entity: &Entity| {
        let (ball, spin) = (sim.get::<Ball>(entity), sim.world().get::<BallSpin>(entity));
        let turning =
            spin.map_or(0.0, |it| it.inertia * (it.velocity * ball.radius).length_squared());
        ball.mass
            * (0.5 * (sim.velocity(entity).length_squared() + turning)
                - gravity.dot(sim.position(entity)))
    };
    balls.iter().map(of).sum()
}

#[test]
fn passive_world_gains_no_energy_and_no_ball_enters_a_wall() {
    run(1, |seed| {
        let (mut sim, balls) = build(seed, Kind::Passive);
        let mut least = energy(&sim, &balls);
        // A thousandth of what they would gain by falling through the room.
        let allowed = 1.0e-3
            * G
            * 2.0
            * HALF
            * balls.iter().map(|&ball| sim.get::<Ball>(ball).mass).sum::<f32>();
        (0..50).try_for_each(|rank| {
            let now = energy(sim.seconds(0.1), &balls);
            least = least.min(now);
            ensure(now <= least + allowed, || format!("{least} became {now} in tenth {rank}"))?;
            let sunk = sim.ask(|walls: WallQuery, balls: Query<(Entity, &Ball, &BallPosition)>| {
                let is_sunk = |ball: &Ball, place: Vec3| {
                    walls.nearest_point(place, 0.9 * ball.radius, CastFilter::default()).is_some()
                };
                balls.iter().find(|it| is_sunk(it.1, it.2.0)).map(|it| it.0)
            });
            ensure(sunk.is_none() && sim.take::<BallStalled>().is_empty(), || {
                format!("{sunk:?} has sunk, or one has stalled, in tenth {rank}")
            })
        })
    });
}

#[test]
fn damped_world_comes_to_rest() {
    run(2, |seed| {
        let (mut sim, balls) = build(seed, Kind::Damped);
        // More than gravity along the floor, down which a ball would creep for minutes.
        for &ball in &balls {
            sim.edit::<Ball>(ball).drag = 3.0;
        }
        let moves = |sim: &Sim| {
            // Nothing slows the twist of a ball that lies on another, since only walls resist rolling.
            let twists = |ball| {
                sim.velocity(ball) == Vec3::ZERO
                    && sim.get::<BallState>(ball).supports().all(|it| balls.contains(&it))
            };
            balls
                .iter()
                .copied()
                .find(|&ball| !sim.get::<BallState>(ball).is_at_rest() && !twists(ball))
        };
        let mut rests = (0..60).any(|_| moves(sim.seconds(1.0)).is_none());
        // Down a groove that is only just steep enough, the terminal speed is as small as you like. So a ball gets more
        // time, but only for as long as it is lower after each second.
        let gravity = sim.world().resource::<BounceSettings>().gravity;
        for _ in 0..600 {
            let Some(ball) = moves(&sim) else { break };
            let before = sim.position(ball);
            rests = moves(sim.seconds(1.0)).is_none();
            if gravity.dot(sim.position(ball) - before) <= 0.0 {
                break;
            }
        }
        ensure(rests, || {
            format!("{:?}", moves(&sim).map(|ball| (ball, sim.position(ball), sim.velocity(ball))))
        })
    });
}

#[test]
fn preview_is_the_flight_and_a_solved_shot_hits() {
    run(3, |seed| {
        let ((mut sim, balls), mut dice) = (build(seed, Kind::Lively), Dice::new(!seed));
        if let Some(&ball) = balls.first() {
            let path = sim
                .ask(move |preview: PathPreview| preview.predict(Preview::of(ball), 1.0))
                .unwrap();
            let (found, foreseen) = (sim.seconds(1.0).position(ball), path.paths[0].position);
            ensure(found == foreseen, || format!("it is at {found}, foreseen at {foreseen}"))?;
        }
        let target = sim.ball(Ball::new(0.1).sensor(), vec3(2.5, 4.0, 2.0), dice.point(4.0));
        let gun = Gun::new(15.0).with_bullet(Ball::new(0.02)).with_banks(dice.u32(..2));
        if let Ok(shot) =
            sim.ask(move |lead: LeadQuery| lead.solve(vec3(-3.0, 3.0, -2.0), &gun, target))
        {
            crate::guns::assert_hits(&mut sim, &gun, &shot, target);
        }
        Ok(())
    });
}
