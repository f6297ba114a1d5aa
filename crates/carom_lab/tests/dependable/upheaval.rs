//! Every kind of entity is disabled, cloned, reparented, saved and loaded. The world must then play as
//! one that was built fresh in the state that it has come to.

use bevy::ecs::entity_disabling::Disabled;

use crate::prelude::*;
use crate::saves::{load, save};

const KINDS: u32 = 13;

#[derive(Component, Reflect, Clone)]
#[reflect(Component)]
struct Pooled;

#[derive(Component, Reflect, Clone)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
struct Parked;

#[derive(Clone, Copy)]
struct Thing {
    kind: u32,
    entity: Entity,
    place: Vec2,
    /// Which of the roots it is under.
    root: Option<usize>,
    is_hidden: bool,
}

/// Whole numbers, so that a parent rounds nothing.
const ROOTS: [Vec2; 2] = [vec2(0.0, 0.0), vec2(-40.0, 24.0)];

fn app() -> Sim {
    let mut sim = Sim::new();
    sim.register_type::<Pooled>().register_type::<Parked>();
    sim.world_mut().register_disabling_component::<Pooled>();
    sim.world_mut().register_disabling_component::<Parked>();
    sim
}

/// Nothing moves until it is launched.
fn spawn(sim: &mut Sim, kind: u32, place: Vec2) -> Entity {
    let entity = sim.spawn(at(place.x, place.y));
    let (mut it, wall) = (sim.entity(entity), Wall::rectangle(50.0, 30.0));
    match kind {
        0 => it.insert(wall),
        1 => it.insert((wall, Breakable::new(2))),
        2 => it.insert((wall, WallSensor::Edge)),
        3 => it.insert((wall, Zone::default().with_damping(2.0))),
        4 => it.insert((wall, WallDrive::default())),
        5 => it.insert(wall.hitbox()),
        6 => it.insert(Ball::new(6.0)),
        7 => it.insert((Ball::new(9.0).solid(), Targetable::default())),
        8 => it.insert((Ball::new(9.0).solid(), BallSpin::new(0.0), TouchEvents)),
        9 => it.insert((Ball::new(9.0).sensor(), Projectile::default().with_bounces(3))),
        10 => it
            .insert(BoxRay::new(Dir2::NORTH_EAST, 900.0).with_mode(CastMode::Beam(3)).with_balls()),
        11 => it.insert((
            TargetLead::unaimed(Gun::new(500.0).with_max_time(2.0)),
            TargetPicker::default(),
        )),
        _ => it.insert((wall, ScreenWrap, BounceLayers::new(1, 0))),
    };
    entity
}

fn outcome(sim: &mut Sim, things: &[Thing]) -> Vec<Vec<Vec2>> {
    for (rank, thing) in (0_u8..).zip(things) {
        let mut entity = sim.entity(thing.entity);
        if let Some(mut velocity) = entity.get_mut::<BallVelocity>() {
            velocity.0 = vec2(150.0 - 13.0 * f32::from(rank), 70.0 + 41.0 * f32::from(rank % 5));
        } else if let Some(mut drive) = entity.get_mut::<WallDrive>() {
            *drive = drive.with_spin(1.0);
        }
    }
    sim.steps(64);
    let read = |thing: &Thing| {
        let Ok(it) = sim.world().get_entity(thing.entity) else { return Vec::new() };
        let hits = it.get::<BoxRayHits>().into_iter().flat_map(|it| &it.hits).map(|hit| hit.point);
        let shot = it.get::<LeadSolution>().and_then(|it| it.shot.ok()).map(|shot| shot.point);
        let left = it.get::<Breakable>().map(|it| Vec2::splat(it.hits as f32));
        hits.chain(shot).chain(left).chain(it.get::<BallPosition>().map(|it| it.0)).collect()
    };
    things.iter().map(read).collect()
}

#[test]
fn world_that_has_been_through_anything_plays_as_a_fresh_one() {
    for seed in 0..40 {
        let (mut dice, mut sim, mut things) = (Dice::new(seed), app(), Vec::<Thing>::new());
        let room = Wall::rectangle(1000.0, 1000.0).hollow();
        sim.spawn(room.clone());
        let mut roots = ROOTS.map(|it| sim.spawn(at(it.x, it.y)));
        let mut cells: Vec<Vec2> =
            (0..144_u8).map(|it| vec2((it % 12).into(), (it / 12).into()) * 72.0 - 400.0).collect();
        dice.shuffle(&mut cells);
        for kind in (0..2 * KINDS).map(|it| it % KINDS) {
            let place = cells.pop().unwrap();
            things.push(Thing {
                kind,
                entity: spawn(&mut sim, kind, place),
                place,
                root: None,
                is_hidden: false,
            });
        }
        for _ in 0..80 {
            let rank = dice.usize(..things.len());
            let thing = &mut things[rank];
            match dice.u8(..12) {
                0..3 if thing.is_hidden => {
                    sim.entity(thing.entity).remove::<(Disabled, Pooled, Parked)>();
                    thing.is_hidden = false;
                }
                way @ 0..3 => {
                    let mut entity = sim.entity(thing.entity);
                    match way {
                        0 => entity.insert(Disabled),
                        1 => entity.insert(Pooled),
                        _ => entity.insert(Parked),
                    };
                    thing.is_hidden = true;
                }
                3..6 => {
                    let twin = Thing {
                        entity: sim.entity(thing.entity).clone_and_spawn(),
                        place: cells.pop().unwrap(),
                        ..*thing
                    };
                    put(&mut sim, &twin, roots);
                    things.push(twin);
                }
                6..11 => {
                    cells.insert(0, thing.place);
                    (thing.root, thing.place) =
                        ([None, Some(0), Some(1)][dice.usize(..3)], cells.pop().unwrap());
                    put(&mut sim, thing, roots);
                }
                _ => {
                    let (loaded, _, names) = load(app(), &save(&mut sim));
                    (sim, roots) = (loaded, roots.map(|root| names[&root]));
                    things.iter_mut().for_each(|thing| thing.entity = names[&thing.entity]);
                }
            }
            sim.steps(dice.usize(..3));
        }
        sim.steps(1);

        let mut fresh = app();
        fresh.spawn(room);
        things.retain(|thing| !thing.is_hidden);
        let twins: Vec<_> = things
            .iter()
            .map(|it| Thing { entity: spawn(&mut fresh, it.kind, it.place), ..*it })
            .collect();
        let (found, wanted) = (outcome(&mut sim, &things), outcome(fresh.steps(1), &twins));
        for (thing, (found, wanted)) in things.iter().zip(found.iter().zip(&wanted)) {
            let is_alike = found.len() == wanted.len()
                && found.iter().zip(wanted).all(|(a, b)| a.distance(*b) < 0.05);
            assert!(is_alike, "seed {seed}, kind {}: {found:?} is not {wanted:?}", thing.kind);
        }
        assert_eq!(sim.take::<InputRejected>(), []);
    }
}

fn put(sim: &mut Sim, thing: &Thing, roots: [Entity; 2]) {
    let (mut entity, local) =
        (sim.entity(thing.entity), thing.place - thing.root.map_or(Vec2::ZERO, |it| ROOTS[it]));
    entity
        .insert(at(local.x, local.y))
        .get_mut::<MovingWall>()
        .into_iter()
        .for_each(|mut wall| wall.teleport());
    match thing.root {
        Some(root) => entity.insert(ChildOf(roots[root])),
        None => entity.remove::<ChildOf>(),
    };
}
