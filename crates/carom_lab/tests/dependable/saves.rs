use core::any::TypeId;

use bevy::asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy::ecs::entity::EntityHashMap;
use bevy::world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer};
use bevy::world_serialization::{DynamicWorld, DynamicWorldBuilder};
use serde::de::DeserializeSeed;

use crate::prelude::*;

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        panic!("the scene names an asset, {path}")
    }
}

pub fn extract(sim: &mut Sim) -> DynamicWorld {
    let placed: Vec<_> = sim
        .world()
        .iter_entities()
        .filter(EntityRef::contains::<Transform>)
        .map(|it| it.id())
        .collect();
    let registry = sim.world().resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(sim.world(), &registry).deny_all_resources();
    let builder =
        builder.deny_component::<GlobalTransform>().deny_component::<TransformTreeChanged>();
    builder
        .allow_resource::<BounceSettings>()
        .allow_resource::<bevy_carom3d::plugins::BounceSettings>()
        .allow_resource::<Progress>()
        .extract_resources()
        .extract_entities(placed.into_iter())
        .build()
}

pub fn save(sim: &mut Sim) -> String {
    extract(sim).serialize(&sim.world().resource::<AppTypeRegistry>().read()).unwrap()
}

pub fn load(mut sim: Sim, text: &str) -> (Sim, DynamicWorld, EntityHashMap<Entity>) {
    sim.register_type::<Tag>();
    // So that no entity keeps its id.
    (0..7).for_each(|_| _ = sim.spawn(()));
    let registry = sim.world().resource::<AppTypeRegistry>().clone();
    let reader =
        WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut NoAssets };
    let scene = reader.deserialize(&mut ron::Deserializer::from_str(text).unwrap()).unwrap();
    let mut entities = EntityHashMap::default();
    scene.write_to_world(sim.world_mut(), &mut entities).unwrap();
    (sim, scene, entities)
}

fn game_in_flight(steps: usize) -> Sim {
    let mut sim = busy_game(3);
    sim.steps(steps);
    sim
}

#[test]
fn world_saved_in_flight_goes_on_bit_for_bit_in_a_new_app() {
    for steps in [0, 1, 150, 433] {
        let mut original = game_in_flight(steps);
        let (mut loaded, ..) = load(empty_game(), &save(&mut original));
        for _ in 0..6 {
            assert_eq!(
                busy::hash_world(loaded.steps(80).world_mut()),
                busy::hash_world(original.steps(80).world_mut()),
                "saved at {steps}"
            );
        }
    }
}

#[test]
fn joints_saved_in_motion_go_on_bit_for_bit() {
    for steps in [0, 1, 70, 333] {
        let mut original = game_of_joints();
        let (mut loaded, ..) = load(empty_game(), &save(original.steps(steps)));
        let [found, wanted] =
            [&mut loaded, &mut original].map(|it| busy::hash_world(it.steps(200).world_mut()));
        assert_eq!(found, wanted, "saved at {steps}");
    }
}

#[test]
fn joints_saved_in_format_3_open_whole_and_play_on() {
    let mut sim = open_whole(empty_game(), "joints_format_3");
    let distance = |sim: &mut Sim| sim.ask(|bead: Single<&OnRail>| bead.distance);
    assert_ne!(distance(&mut sim), distance(sim.steps(50)));
    assert_eq!(sim.take::<InputRejected>(), []);
}

#[test]
#[ignore = "prints a scene, to keep as the fixture of a new format version"]
fn print_a_fixture_of_joints() {
    println!("{}", save(game_of_joints().steps(70)));
}

#[test]
fn pile_saved_as_it_flows_goes_on_bit_for_bit() {
    let (mut original, mut dice) = (Sim::new().gravity(GRAVITY), Dice::new(1));
    original.spawn(Wall::rectangle(170.0, 400.0).hollow());
    let soft = (Ball::new(5.0).solid(), BounceMaterial::new(0.3).with_friction(0.2));
    let place = |k: u8| 11.0 * vec2(f32::from(k % 15) - 7.0, f32::from(k / 15) - 17.0);
    let balls: Vec<_> = (0..180)
        .map(|k| original.spawn((soft, BallPosition(place(k) + dice.point(0.4)))))
        .collect();
    let (mut loaded, _, entities) = load(Sim::new(), &save(original.steps(24)));
    for ball in balls {
        assert_eq!(loaded.steps(1).position(entities[&ball]), original.steps(1).position(ball));
    }
}

#[test]
fn ball_saved_under_a_driven_parent_goes_on_bit_for_bit() {
    let still = WallDrive::default();
    for drive in [still.with_velocity(vec2(0.0, 64.0)), still.with_spin(0.7)] {
        let mut original = Sim::new();
        let flight =
            (Ball::new(2.0), BallVelocity(vec2(640.0, 0.0)), ChildOf(original.spawn(drive)));
        let balls =
            [original.spawn(flight.clone()), original.spawn((flight, SmoothMotion::default()))];
        let (mut loaded, _, entities) = load(Sim::new(), &save(original.steps(5)));
        for ball in balls {
            assert_eq!(loaded.steps(2).position(entities[&ball]), original.steps(2).position(ball));
        }
    }
}

#[test]
fn wall_on_a_turret_that_is_saved_as_it_turns_goes_on_bit_for_bit() {
    for is_child in [false, true] {
        let mut original = Sim::new();
        let target = original.spawn((TargetMotion::new(Vec2::ZERO), at(-300.0, 100.0)));
        let turret = original
            .spawn((TargetLead::new(target, Gun::new(500.0).ignoring_walls()), Turret::new(4.0)));
        let holder = if is_child { original.spawn(ChildOf(turret)) } else { turret };
        original.entity(holder).insert(Wall::capsule(Vec2::ZERO, vec2(60.0, 0.0), 5.0));
        original.spawn((Ball::new(5.0), at(20.0, 40.0)));
        let saves: Vec<String> = (0..24).map(|_| save(original.steps(1))).collect();
        let end = |sim: &mut Sim, steps| sim.steps(steps).ask(|ball: Single<&BallPosition>| ball.0);
        let wanted = end(&mut original, 16);
        assert!(wanted.distance(vec2(20.0, 40.0)) > 50.0, "the barrel must hit the ball");
        for (rank, text) in saves.iter().enumerate() {
            assert_eq!(end(&mut load(Sim::new(), text).0, 39 - rank), wanted, "saved at {rank}");
        }
    }
}

#[test]
fn moving_wall_of_a_scene_that_was_never_stepped_starts_where_it_is() {
    for is_driven in [false, true] {
        let mut editor = Sim::new();
        let wall =
            editor.spawn((Wall::rectangle(10.0, 90.0), MovingWall::default(), at(400.0, 0.0)));
        if is_driven {
            editor.entity(wall).insert(WallDrive::default().with_velocity(Vec2::Y));
        }
        let ball = editor.ball(Ball::new(5.0), (200.0, 0.0), (0.0, 0.0));
        let (mut sim, _, entities) = load(Sim::new(), &save(&mut editor));
        assert_eq!(sim.steps(3).position(entities[&ball]), vec2(200.0, 0.0));
    }
}

/// Every field of the file is in the loaded value. Entity ids are mapped, and are not compared.
fn assert_holds(saved: &dyn PartialReflect, loaded: &dyn PartialReflect, place: &str) {
    use bevy::reflect::ReflectRef::{Enum, List, Struct, TupleStruct};
    match (saved.reflect_ref(), loaded.reflect_ref()) {
        _ if loaded.represents::<Entity>() => {}
        (Struct(saved), Struct(loaded)) => (0..saved.field_len()).for_each(|rank| {
            assert_holds(
                saved.field_at(rank).unwrap(),
                loaded.field(saved.name_at(rank).unwrap()).unwrap(),
                place,
            );
        }),
        (TupleStruct(saved), TupleStruct(loaded)) if saved.field_len() == loaded.field_len() => {
            saved
                .iter_fields()
                .zip(loaded.iter_fields())
                .for_each(|(saved, loaded)| assert_holds(saved, loaded, place))
        }
        (List(saved), List(loaded)) if saved.len() == loaded.len() => saved
            .iter()
            .zip(loaded.iter())
            .for_each(|(saved, loaded)| assert_holds(saved, loaded, place)),
        (Enum(saved), Enum(loaded)) if saved.variant_name() == loaded.variant_name() => {
            saved
                .iter_fields()
                .zip(loaded.iter_fields())
                .for_each(|(saved, loaded)| assert_holds(saved.value(), loaded.value(), place));
        }
        _ => assert_eq!(
            saved.reflect_partial_eq(loaded),
            Some(true),
            "{place}: {saved:?} became {loaded:?}"
        ),
    }
}

/// A fixture is what a released version wrote. It is never to be written again: add another.
pub fn open_whole(sim: Sim, fixture: &str) -> Sim {
    let (sim, scene, entities) =
        load(sim, &std::fs::read_to_string(format!("{FIXTURES}/{fixture}.scn.ron")).unwrap());
    let registry = sim.world().resource::<AppTypeRegistry>().clone();
    for entity in &scene.entities {
        for saved in &entity.components {
            let kind = saved.get_represented_type_info().unwrap();
            let reflect =
                registry.read().get_type_data::<ReflectComponent>(kind.type_id()).unwrap().clone();
            let loaded = reflect.reflect(sim.world().entity(entities[&entity.entity])).unwrap();
            assert_holds(saved.as_ref(), loaded.as_partial_reflect(), kind.type_path());
        }
    }
    sim
}

/// Opens a busy game that was saved after 300 steps, and sees it play on.
fn open_whole_and_play_on(fixture: &str) -> Sim {
    let mut sim = open_whole(empty_game(), fixture);
    let before = *sim.world().resource::<Progress>();
    let after = *sim.steps(500).world().resource::<Progress>();
    assert!(before.step == 300 && after.broken > before.broken && after.fired > before.fired);
    assert_eq!(sim.take::<InputRejected>(), []);
    sim
}

#[test]
fn scene_saved_by_version_0_1_opens_whole_and_plays_on() {
    open_whole_and_play_on("saved_0_1");
}

#[test]
fn scene_saved_by_version_0_2_opens_whole_and_plays_on() {
    let mut sim = open_whole_and_play_on("saved_0_2");
    let ground = sim.ask(|ground: Single<&Ground>| ground.clone());
    assert!(ground.contains(vec2(9.0, 1.0)) && !ground.contains(Vec2::ONE));
    assert_eq!(sim.take::<InputRejected>(), []);
}

#[test]
fn scene_saved_with_remainders_opens_whole_and_plays_on() {
    open_whole_and_play_on("saved_with_remainders");
}

#[test]
fn scene_saved_in_format_3_opens_whole_and_plays_on() {
    open_whole_and_play_on("saved_format_3");
}

#[test]
fn scene_saved_by_version_0_3_opens_whole_and_its_held_flipper_rises() {
    let mut sim = open_whole_and_play_on("saved_0_3");
    let pose = sim.ask(|flipper: Single<&Transform, With<FlipperCoil>>| **flipper);
    assert_close((pose.rotation * Vec3::X).truncate().to_angle(), 0.9, 1e-5);
}

#[test]
fn pile_that_version_0_1_saved_as_it_settled_comes_to_rest_in_its_box() {
    let mut sim = open_whole(Sim::new(), "settling_pile_0_1");
    let balls = |sim: &mut Sim| {
        sim.ask(|balls: Query<(&BallPosition, &BallState)>| {
            balls.iter().map(|(at, state)| (at.0, state.is_at_rest())).collect::<Vec<_>>()
        })
    };
    assert!(balls(&mut sim).iter().any(|&(_, at_rest)| !at_rest));
    let end = balls(sim.steps(1280));
    assert_eq!(end.len(), 24);
    for (rank, &(at, at_rest)) in end.iter().enumerate() {
        // The box is 130 by 400, and five rows of radius 10 are at most 100 high.
        assert!(at_rest && at.x.abs() < 55.01 && (-190.01..-100.0).contains(&at.y), "{at}");
        assert!(end[..rank].iter().all(|other| other.0.distance(at) > 19.0));
    }
    assert_eq!(sim.take::<InputRejected>(), []);
}

#[test]
fn ball_that_version_0_1_saved_as_it_slid_on_a_lift_slides_on_to_a_stop() {
    let mut sim = open_whole(Sim::new(), "sliding_on_a_lift_0_1");
    let ball = sim.ask(|ball: Query<Entity, With<Ball>>| ball.single().unwrap());
    // It slips at 196 over a lift that moves at (40, 16). Friction takes 98 a second of that.
    assert_near(sim.steps(64).velocity(ball), (138.0, 16.0), 0.01);
    assert_near(sim.steps(128).position(ball), (130.25 + 120.0 + 196.0, 18.0 + 48.0), 0.01);
    assert!(sim.get::<BallState>(ball).is_at_rest());
    assert_eq!(sim.take::<Bounced>(), []);
}

#[test]
fn ground_and_values_with_no_bound_are_saved_as_json() {
    fn assert_returns<T: serde::Serialize + serde::de::DeserializeOwned + PartialEq>(value: T) {
        let text = serde_json::to_string(&value).unwrap();
        assert!(serde_json::from_str::<T>(&text).unwrap() == value, "{text}");
    }
    let ground = Ground::from_tiles([IVec2::ZERO, ivec2(-40, 3)], Vec2::splat(10.0)).unwrap();
    let endless = f32::INFINITY;
    let drive = WallDrive::default().with_place(Vec2::X, endless).with_swing([0.0, 1.0], endless);
    assert_returns((
        drive,
        FlipperCoil::default().with_rise(endless, 9.0),
        Zone::default().capturing_below(endless),
    ));
    assert_returns((Sight::new(Vec2::ZERO, endless), Cast::ray(Vec2::ZERO, Dir2::X, endless)));
    assert_returns((ground.clone(), Turret::default(), TargetPicker::default(), Gun::angled(1.0)));

    let mut sim = Sim::new();
    sim.spawn((ground.clone(), Turret::default()));
    sim.spawn(BoxRay::default().with_mode(CastMode::Beam(1)));
    let (scene, registry) =
        (extract(sim.steps(1)), sim.world().resource::<AppTypeRegistry>().read());
    let text = serde_json::to_string(&DynamicWorldSerializer::new(&scene, &registry)).unwrap();
    let reader = WorldDeserializer { type_registry: &registry, load_from_path: &mut NoAssets };
    let scene = reader.deserialize(&mut serde_json::Deserializer::from_str(&text)).unwrap();
    let mut loaded = Sim::new();
    scene.write_to_world(loaded.world_mut(), &mut default()).unwrap();
    assert!(loaded.ask(|it: Single<&Ground>| it.contains(vec2(-395.0, 35.0))));
}

#[test]
fn bricks_that_were_broken_stay_so_when_their_map_is_put_back() {
    let open = || {
        let mut folder = Folder::new(WallMapPlugin::default());
        folder.write("a.svg", include_str!("../fixtures/drawing_0_2.svg"));
        let map = WallMapRoot::new(folder.load("a.svg").unwrap());
        (folder.sim, map)
    };
    let walls =
        |sim: &mut Sim| sim.steps(2).ask(|it: Query<Entity, With<Wall>>| Vec::from_iter(it));
    let (mut sim, map) = open();
    let root = sim.spawn(map);
    let before = walls(&mut sim);
    sim.entity(before[0]).despawn();
    let (fresh, map) = open();
    let (mut loaded, _, entities) = load(fresh, &save(&mut sim));
    loaded.entity(entities[&root]).insert(map);
    assert_eq!(walls(&mut loaded).len(), before.len() - 1);
}

#[test]
#[ignore = "prints a scene, to keep as the fixture of a new format version"]
fn print_a_fixture() {
    let mut sim = game_in_flight(299);
    let tag = sim.ask(|tags: Query<&Tag, With<BoxRay>>| *tags.single().unwrap());
    let far = at(5000.0, 0.0);
    let shapes = [
        Wall::segment(Vec2::X, Vec2::Y),
        Wall::polyline([Vec2::X, Vec2::Y]),
        Wall::polygon([Vec2::X, Vec2::Y, Vec2::ONE]),
        Wall::path([Contour::new(Vec2::X).arc_to(Vec2::Y, 1.0)]),
    ];
    shapes
        .into_iter()
        .for_each(|wall| _ = sim.spawn((tag, far, wall.one_way(), BounceResponse::Steer(1.0))));
    sim.spawn((
        tag,
        far,
        Ball::new(1.0).clinging(),
        SmoothMotion::default(),
        TargetMotion::new(Vec2::X),
        TargetLead::unaimed(Gun::timed(1.0)),
    ));
    let paint = Zone::default().with_drag(1.0).with_cloth(Cloth::new(9.0)).with_floor(Vec2::X);
    let paint = paint.with_boost(Boost::Scale(0.5)).sending_to(BounceLayers::new(2, 3));
    let zone = sim.spawn((tag, far, Wall::circle(3.0), paint, MapObject::default()));
    sim.spawn((tag, far, Ball::new(1.0), Captured::new(zone, Vec2::X)));
    let mut coil = FlipperCoil::new(0.1, 0.9);
    coil.is_held = true;
    sim.spawn((tag, far, coil));
    let swing =
        WallDrive::default().with_swing([0.0, 1.0], 2.0).with_shuttle([Vec2::X, Vec2::Y], 3.0);
    sim.spawn((tag, far, swing));
    let gun = Gun::new(9.0).with_projectile(Projectile::default().with_range(4.0));
    sim.spawn((
        tag,
        far,
        TargetLead::unaimed(gun.with_bullet_spin(BallSpin::new(2.0)).avoiding_balls()),
    ));
    let howitzer = Gun::angled(0.7).with_tolerance(9.0).ignoring_other_balls();
    let hooks = (BounceHook::new(|_| Reaction::Usual), ZoneHook::new(|_| ZoneReaction::Usual));
    sim.spawn((tag, far, TargetLead::unaimed(howitzer), BallPush::from_force(Vec2::X), hooks));
    let mut ground = Ground::from_tiles([IVec2::ZERO, IVec2::X], Vec2::splat(10.0)).unwrap();
    ground.cut(Wall::circle(4.0), Vec2::ZERO).unwrap();
    sim.spawn((tag, at(-5000.0, 0.0), ground.lifting(Dir2::Y)));
    println!("{}", save(sim.steps(1)));
}
