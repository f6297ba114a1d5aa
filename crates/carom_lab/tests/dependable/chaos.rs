//! Bad values in every field, and entities pulled about at random.

use std::collections::HashSet;

use bevy::ecs::entity_disabling::Disabled;
use bevy::reflect::ReflectMut;

use crate::prelude::*;

/// Visits every number in a value.
fn numbers(value: &mut dyn PartialReflect, visit: &mut dyn FnMut(&mut dyn PartialReflect)) {
    match value.reflect_mut() {
        ReflectMut::Struct(it) => {
            (0..it.field_len()).for_each(|rank| numbers(it.field_at_mut(rank).unwrap(), visit))
        }
        ReflectMut::TupleStruct(it) => {
            (0..it.field_len()).for_each(|rank| numbers(it.field_mut(rank).unwrap(), visit))
        }
        ReflectMut::Enum(it) => {
            (0..it.field_len()).for_each(|rank| numbers(it.field_at_mut(rank).unwrap(), visit))
        }
        ReflectMut::List(it) => {
            (0..it.len().min(2)).for_each(|rank| numbers(it.get_mut(rank).unwrap(), visit))
        }
        ReflectMut::Array(it) => {
            (0..it.len()).for_each(|rank| numbers(it.get_mut(rank).unwrap(), visit))
        }
        ReflectMut::Opaque(it)
            if it.represents::<f32>()
                || it.represents::<f64>()
                || it.represents::<u32>()
                || it.represents::<usize>() =>
        {
            visit(it)
        }
        _ => {}
    }
}

/// Writes a bad value into the `wanted`th number of an entity. False if it has fewer.
fn spoil(world: &mut World, entity: Entity, wanted: usize, bad: f32) -> bool {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let is_ours = |path: &str| {
        path.starts_with("bevy_carom::") && !path.ends_with("SpawnOrder")
            || path.ends_with("::Transform")
    };
    let mut kinds: Vec<_> = registry
        .iter_with_data::<ReflectComponent>()
        .filter(|(kind, _)| is_ours(kind.type_info().type_path()))
        .collect();
    kinds.sort_by_key(|(kind, _)| kind.type_info().type_path());
    let mut rank = 0;
    for (_, reflect) in kinds {
        let mut entity = world.entity_mut(entity);
        let Some(mut component) = reflect.reflect_mut(&mut entity) else { continue };
        numbers(component.as_partial_reflect_mut(), &mut |number| {
            if rank == wanted {
                // The one that has the number's type takes.
                let _ = (
                    number.try_apply(&bad),
                    number.try_apply(&f64::from(bad)),
                    number.try_apply(&(bad as u32)),
                    number.try_apply(&(bad as usize)),
                );
            }
            rank += 1;
        });
    }
    rank > wanted
}

/// A ball in a room of its own, and where it must be after some steps.
fn add_witness(sim: &mut Sim) -> impl Fn(&Sim, usize) + use<> {
    let apart = BounceLayers::new(1 << 9, 1 << 9);
    sim.spawn((Wall::rectangle(110.0, 110.0).hollow(), at(0.0, 50_000.0), apart));
    let ball = sim.spawn((
        Ball::new(5.0).solid().with_gravity_scale(0.0),
        at(0.0, 50_000.0),
        BallVelocity(vec2(640.0, 0.0)),
        apart,
    ));
    move |sim, steps| {
        assert_near(
            sim.position(ball),
            (((10 * steps + 150) % 200).abs_diff(100) as f32 - 50.0, 50_000.0),
            0.05,
        )
    }
}

fn tagged(sim: &mut Sim) -> Vec<Entity> {
    sim.ask(|tags: Query<(Entity, &Tag), Allow<Disabled>>| {
        tags.iter().sort_by_key::<&Tag, _>(|tag| tag.number).map(|it| it.0).collect::<Vec<_>>()
    })
}

fn assert_no_nan_has_spread(sim: &mut Sim, spoilt: &HashSet<Entity>) {
    for (entity, position, velocity) in
        sim.world_mut().query::<(Entity, &BallPosition, &BallVelocity)>().iter(sim.world())
    {
        assert!(spoilt.contains(&entity) || position.0.is_finite() && velocity.0.is_finite());
    }
    for solution in sim.world_mut().query::<&LeadSolution>().iter(sim.world()) {
        assert!(solution.aim().is_none_or(|aim| aim.velocity.is_finite()
            && aim.point.is_finite()
            && aim.time.is_finite()));
    }
    for hit in
        sim.world_mut().query::<&BoxRayHits>().iter(sim.world()).flat_map(|answer| &answer.hits)
    {
        assert!(hit.point.is_finite() && hit.normal.is_finite() && hit.distance.is_finite());
    }
}

#[test]
fn each_bad_value_in_each_field_is_survived_and_reported_at_most_once() {
    // One of each sort: the heap's twelve balls are alike.
    assert!(spoil_each_field(busy_game(1), 13..24) > 1000);
}

#[test]
fn each_bad_value_in_a_joint_is_survived_and_reported_at_most_once() {
    assert!(spoil_each_field(game_of_joints(), 0..1) > 200);
}

/// Returns the count of reports. It leaves out the entities of some ranks.
fn spoil_each_field(mut sim: Sim, left_out: core::ops::Range<usize>) -> usize {
    sim.register_type::<Transform>().world_mut().resource_mut::<BounceSettings>().budget = 512;
    sim.steps(30);
    let (witness, mut steps, mut reports) = (add_witness(&mut sim), 0, 0);
    let all = tagged(&mut sim);
    for original in all[..left_out.start].iter().chain(&all[left_out.end..]).copied() {
        for rank in 0.. {
            let mut has_field = true;
            for bad in BAD {
                if sim.world().get_entity(original).is_err() {
                    has_field = false;
                    break;
                }
                let copy = sim
                    .entity(original)
                    .clone_and_spawn_with_opt_out(|parts| _ = parts.deny::<Tag>());
                has_field = spoil(sim.world_mut(), copy, rank, bad);
                sim.world_mut().resource_mut::<Progress>().step = 30;
                steps += 2;
                witness(sim.steps(2), steps);
                assert_no_nan_has_spread(&mut sim, &HashSet::from([copy]));
                let faults: Vec<_> = sim
                    .take::<InputRejected>()
                    .into_iter()
                    .filter(|rejected| rejected.entity == copy)
                    .collect();
                assert!(faults.len() <= 1, "{faults:?}");
                reports += faults.len();
                sim.world_mut().despawn(copy);
            }
            if !has_field {
                break;
            }
        }
    }
    reports
}

#[derive(Resource)]
struct Vandal(Dice);

fn pull_about(world: &mut World, victim: Entity, other: Entity) {
    let choice = world.resource_mut::<Vandal>().0.usize(..6);
    let is_safe_parent = |world: &World| {
        world.get::<Tag>(other).is_some()
            && other != victim
            && world.get::<ChildOf>(other).is_none()
    };
    let adopts = is_safe_parent(world);
    let Some(mut victim) =
        world.get_entity_mut(victim).ok().filter(|victim| victim.contains::<Tag>())
    else {
        return;
    };
    match choice {
        0 => victim.despawn(),
        1 => _ = victim.insert(Disabled),
        2 if adopts => _ = victim.insert(ChildOf(other)),
        3 => _ = victim.remove::<(ChildOf, MovingWall, BounceMaterial)>(),
        _ => _ = victim.remove::<Disabled>(),
    }
}

#[test]
fn random_damage_from_systems_and_observers_leaves_distant_balls_alone() {
    for seed in 0..12 {
        let (mut sim, mut dice, mut spoilt) = (busy_game(30), Dice::new(seed), HashSet::new());
        sim.register_type::<Transform>()
            .insert_resource(Vandal(Dice::new(seed)))
            .world_mut()
            .resource_mut::<BounceSettings>()
            .budget = 512;
        sim.add_observer(
            |bounce: On<Bounced>, mut vandal: ResMut<Vandal>, mut commands: Commands| {
                let (victim, other) = (bounce.entity, bounce.other);
                if vandal.0.usize(..60) == 0 {
                    commands.queue(move |world: &mut World| pull_about(world, victim, other));
                }
            },
        );
        let witness = add_witness(&mut sim);
        for step in 1..=250 {
            let all = tagged(&mut sim);
            let (Some(&victim), Some(&other)) = (dice.choice(&all), dice.choice(&all)) else {
                break;
            };
            if step % 4 == 0 {
                pull_about(sim.world_mut(), victim, other);
            } else if spoil(sim.world_mut(), victim, dice.usize(..60), BAD[dice.usize(..BAD.len())])
            {
                spoilt.insert(victim);
            }
            witness(sim.steps(1), step);
            assert_no_nan_has_spread(&mut sim, &spoilt);
        }
    }
}

#[test]
fn each_bad_setting_is_survived_and_reported_at_most_once() {
    let usual = BounceSettings::default().with_budget(512);
    for bad in BAD {
        let spoilt = [
            (usual.with_gravity(vec2(bad, -9.0)), bad.is_nan() || bad.abs() > 1e9),
            (usual.with_timestep(bad), bad.is_nan() || bad <= 0.0 || bad > 1e9),
            (usual.with_budget((bad as u32).min(512)), bad as u32 == 0),
        ];
        for (settings, is_refused) in spoilt {
            let mut sim = busy_game(5);
            sim.steps(30).take::<InputRejected>();
            sim.insert_resource(settings);
            assert_no_nan_has_spread(sim.steps(5), &HashSet::new());
            let mut reports = sim.take::<InputRejected>();
            reports.retain(|report| report.entity == Entity::PLACEHOLDER);
            assert_eq!(reports.len(), usize::from(is_refused), "{settings:?}");
        }
    }
}
