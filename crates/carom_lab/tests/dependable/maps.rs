//! SVG, Tiled and LDtk files through the asset server.

mod edits;
mod ldtk;
mod svg;
mod tiled;

use crate::prelude::*;

const SVG: &str = include_str!("../fixtures/drawing_0_2.svg");
const TMX: &str = include_str!("../fixtures/map_0_2.tmx");
const LDTK: &str = include_str!("../fixtures/project_0_2.ldtk");

const TILESET: &str = r#"<tileset name="t" tilewidth="10" tileheight="10" tilecount="2" columns="2">
 <image source="t.png" width="20" height="10"/>
 <tile id="0"><objectgroup><object id="1" x="0" y="0" width="10" height="10"/></objectgroup></tile>
 <tile id="1"><objectgroup><object id="1" x="0" y="0"><polygon points="0,0 4,10 0,10"/></object></objectgroup></tile>
</tileset>"#;
const TEMPLATE: &str = r#"<template><object type="bumper" width="20" height="20">
 <properties><property name="kick" type="float" value="300"/></properties><ellipse/></object></template>"#;
const LEVEL: &str = r#"{"identifier": "Far", "worldX": 100, "worldY": 0, "pxWid": 20, "pxHei": 20, "layerInstances": [
 {"__identifier": "Rock", "__cWid": 2, "__cHei": 2, "__gridSize": 10, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0,
  "layerDefUid": 1, "intGridCsv": [1, 0, 0, 0], "entityInstances": []}]}"#;

fn open(
    path: &str,
    text: impl Into<Vec<u8>>,
    settle: fn(WallMapRoot) -> WallMapRoot,
) -> Result<Folder, String> {
    let mut folder = Folder::new(WallMapPlugin::default());
    folder.write("shared/t.tsx", TILESET);
    folder.write("shared/bumper.tx", TEMPLATE);
    folder.write("maps/far.ldtkl", LEVEL);
    folder.write("shared/loop.tx", r#"<template><object template="loop.tx"/></template>"#);
    folder.write(&format!("maps/{path}"), text);
    let map = folder.load(&format!("maps/{path}"))?;
    folder.sim.spawn(settle(WallMapRoot::new(map)));
    assert_eq!(folder.sim.steps(2).take::<InputRejected>(), []);
    Ok(folder)
}

fn from_top_left(walls: WallMapRoot) -> WallMapRoot {
    walls.with_anchor(vec2(-0.5, 0.5))
}

/// Which of some points are solid, with y down as in the file.
#[track_caller]
fn assert_solid(sim: &mut Sim, solid: &[(f32, f32)], empty: &[(f32, f32)]) {
    let points: Vec<Vec2> = solid.iter().chain(empty).map(|it| vec2(it.0, -it.1)).collect();
    assert_eq!(
        are_solid(sim, &points),
        [vec![true; solid.len()], vec![false; empty.len()]].concat()
    );
}

/// A map with its top left corner at the origin.
fn opened(path: &str, text: impl Into<Vec<u8>>) -> Sim {
    open(path, text, from_top_left).unwrap().sim
}

fn all<C: Component + Clone>(sim: &mut Sim) -> Vec<C> {
    let world = sim.world_mut();
    world.query::<&C>().iter(world).cloned().collect()
}

fn named(sim: &mut Sim, word: &str) -> Entity {
    let world = sim.world_mut();
    world.query::<(Entity, &MapObject)>().iter(world).find(|it| it.1.is(word)).unwrap().0
}

#[test]
fn query_in_the_first_step_of_a_map_sees_its_walls() {
    let mut folder = Folder::new(WallMapPlugin::default());
    folder.write("a.svg", SVG);
    let map = folder.load("a.svg").unwrap();
    folder.sim.spawn(from_top_left(WallMapRoot::new(map)));
    let (world, cast) = (folder.sim.world_mut(), Cast::ray(vec2(160.0, -150.0), Dir2::Y, 900.0));
    world.run_schedule(PreUpdate);
    let look = world.register_system(move |walls: WallQuery| walls.nearest_hit(cast, default()));
    assert_close(world.run_system(look).unwrap().unwrap().distance, 30.0, 0.01);
}

#[test]
fn svg_has_its_units_transforms_fill_rules_and_properties() {
    let sim = &mut open("a.svg", SVG, from_top_left).unwrap().sim;
    // Two inches are 192 pixels, so a unit of the view box is two.
    assert_solid(
        sim,
        &[(50.0, 35.0), (105.0, 5.0), (20.0, 144.0)],
        &[(65.0, 25.0), (120.0, 20.0), (20.0, 148.0)],
    );
    assert_close(distance_from(sim, (160.0, -150.0), Vec2::Y).unwrap(), 30.0, 0.01);
    assert_close(distance_from(sim, (30.0, -170.0), Vec2::NEG_Y).unwrap(), 10.0, 1e-3);
    let [sand, peg] = ["sand", "peg"].map(|word| named(sim, word));
    assert_eq!(sim.get::<Zone>(sand).drag, Some(250.0));
    assert_eq!(sim.get::<BounceMaterial>(peg).restitution, 0.5);
    assert_eq!(sim.get::<MapObject>(peg).property("score"), Some(30));
    assert_near(sim.get::<Transform>(peg).translation.truncate(), (160.0, -100.0), 1e-3);
}

#[test]
fn tiled_has_its_flips_offsets_templates_and_objects() {
    let sim = &mut open("a.tmx", TMX, from_top_left).unwrap().sim;
    // The wedge is wide at its bottom left; then flipped across, down, diagonally, and all three.
    let wide = [(3.0, 9.5), (17.0, 9.5), (23.0, 0.5), (39.5, 3.0), (40.5, 7.0)];
    assert_solid(sim, &wide, &[(3.0, 1.0), (13.0, 9.5), (23.0, 9.0), (31.0, 3.0), (49.0, 7.0)]);
    assert_solid(sim, &[(95.0, 125.0), (210.0, 95.0)], &[(105.0, 105.0), (205.0, 105.0)]);
    assert_close(distance_from(sim, (140.0, -50.0), vec2(-0.6, 0.8)).unwrap(), 40.0, 1e-3);
    let bumper = named(sim, "bumper");
    assert_eq!(sim.get::<BounceResponse>(bumper), &BounceResponse::Kick(300.0));
    assert_eq!(distance_from(sim, (305.0, -5.0), vec2(-1.0, 0.0)).map(|it| it > 100.0), Some(true));
    assert_close(distance_from(sim, (305.0, -5.0), Vec2::X).unwrap(), 15.0, 1e-3);
    let ball = sim.ball(Ball::new(2.0), (3.0, -28.0), (40.0, 0.0));
    sim.world_mut().resource_mut::<BounceSettings>().gravity = GRAVITY;
    assert_near(sim.seconds(1.0).position(ball), (43.0, -28.0), 1e-3);
    assert_eq!(sim.take::<Bounced>(), []);
}

#[test]
fn tiled_lies_by_default_with_its_bottom_left_tile_about_the_origin() {
    let sim = &mut open("a.tmx", TMX, |it| it).unwrap().sim;
    assert_solid(sim, &[(-4.0, 4.0), (44.0, -4.0)], &[(-6.0, 0.0), (0.0, 6.0)]);
}

#[test]
fn infinite_map_has_cells_on_both_sides_of_the_origin() {
    let chunk = |x: i32, first: &str| {
        format!(
            r#"<chunk x="{x}" y="0" width="16" height="16">{first}{}</chunk>"#,
            ",0".repeat(255)
        )
    };
    let map = format!(
        r#"<map version="1.10" orientation="orthogonal" width="1" height="1" tilewidth="10" tileheight="10" infinite="1">
        <tileset firstgid="1" source="../shared/t.tsx"/><layer id="1" name="a" width="1" height="1"><data encoding="csv">{}{}</data></layer></map>"#,
        chunk(-32, "1"),
        chunk(16, "1")
    );
    assert_solid(
        &mut open("a.tmx", map, from_top_left).unwrap().sim,
        &[(5.0, 5.0), (485.0, 5.0)],
        &[(15.0, 5.0), (325.0, 5.0)],
    );
}

#[test]
fn ldtk_has_its_grids_pivots_and_levels() {
    let sim =
        &mut open("a.ldtk", LDTK, |it| it.with_property("water", "sensor", true)).unwrap().sim;
    assert_solid(
        sim,
        &[(5.0, 15.0), (25.0, 15.0), (105.0, 5.0), (13.0, 3.0)],
        &[(5.0, 5.0), (25.0, 5.0), (115.0, 5.0), (13.0, 9.0)],
    );
    let [water, door] = ["water", "Door"].map(|word| named(sim, word));
    assert_eq!(sim.get::<WallSensor>(water), &WallSensor::Edge);
    assert_eq!(sim.get::<Breakable>(door).hits, 3);
    let sim = &mut open("a.ldtk", LDTK, |it| it.with_level("Far")).unwrap().sim;
    assert_solid(sim, &[(5.0, -15.0)], &[(5.0, -5.0), (5.0, 15.0)]);
}

#[test]
fn edited_file_is_spawned_afresh() {
    let mut folder = open("a.svg", SVG, from_top_left).unwrap();
    folder.write("maps/a.svg", SVG.replace("translate(10 10)", "translate(10 30)"));
    folder.sim.world().resource::<AssetServer>().reload("maps/a.svg");
    while are_solid(folder.sim.steps(1), &[vec2(50.0, -35.0)])[0] {
        std::thread::yield_now();
    }
    assert_solid(&mut folder.sim, &[(50.0, 75.0), (105.0, 5.0)], &[]);
}

#[test]
fn byte_order_mark_and_line_ends_change_nothing() {
    let walls = |path: &str, text: String| {
        let mut sim = open(path, text, |it| it).unwrap().sim;
        let world = sim.world_mut();
        world
            .query::<(&Wall, &Transform)>()
            .iter(world)
            .map(|it| (it.0.clone(), *it.1))
            .collect::<Vec<_>>()
    };
    for (path, text) in [("a.svg", SVG), ("a.TMX", TMX), ("a.ldtk", LDTK)] {
        assert_eq!(
            walls(path, format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))),
            walls(path, text.into())
        );
    }
}

#[test]
fn bad_file_is_refused_with_its_path_and_cause() {
    let nested = format!("{}{}</svg>", "<g>".repeat(9000), "</g>".repeat(9000));
    for (path, text, cause) in [
        ("a.svg", SVG.replace("</svg>", ""), "ends before"),
        ("a.svg", SVG.replace("</svg>", &nested), "nested more than"),
        ("a.svg", SVG.replace("\"0.5\"", "\"0,5\""), "`restitution` is `0,5`"),
        ("a.tmx", TMX.replace("orthogonal", "oblique"), "oblique"),
        ("a.tmx", TMX.replace("t.tsx", "gone.tsx"), "gone.tsx"),
        ("a.tmx", TMX.replace("../shared/t.tsx", "../../t.tsx"), "outside the asset folder"),
        ("a.tmx", TMX.replace("bumper.tx", "loop.tx"), "loop.tx"),
        ("a.tmx", TMX.replace("1,1,1,1,1", "1,1"), "fewer cells"),
        ("a.tmx", TMX.replace("width=\"5\"", "width=\"2000000000\""), "16 million cells"),
        ("a.tmx", TMX.replace("x=\"200\"", "x=\"NaN\""), "NaN"),
        ("a.tmj", r#"{"tilewidth": 8}"#.into(), "not a Tiled map"),
        ("a.tmj", r#"{"layers": ["#.repeat(900) + &"]}".repeat(900), "nested more than"),
        ("a.tmj", r#"{"tilewidth": 8,}"#.into(), "line 1"),
        ("a.ldtk", LDTK.replace("0, 0, 2,", ""), "has 3 cells"),
        ("a.ldtk", LDTK.replace("far.ldtkl", "gone.ldtkl"), "gone.ldtkl"),
        ("a.ldtk", "[".repeat(100_000), "line 1"),
    ] {
        let error = open(path, text, |it| it).err().unwrap_or_default();
        assert!(
            error.contains(&format!("maps/{path}")) && error.contains(cause),
            "{cause}: {error}"
        );
    }
}

#[test]
fn mechanism_is_read_with_its_angles_in_degrees_and_other_things_keep_its_names() {
    let text = r#"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200">
        <rect id="gate" width="40" height="4" data-mechanism="hinge" data-pivot_x="-20" data-stop_max="90" data-push="900"/>
        <rect id="door" y="99" width="9" height="9" data-mechanism="lever" data-mass="heavy"/></svg>"#;
    let sim = &mut open("a.svg", text, from_top_left).unwrap().sim;
    let [gate, door] = ["gate", "door"].map(|word| named(sim, word));
    let hinge = *sim.get::<Mechanism>(gate);
    assert_eq!((hinge.pivot, hinge.push), (vec2(-20.0, 0.0), 900.0));
    assert_close(hinge.stops.unwrap()[1], core::f32::consts::FRAC_PI_2, 1e-6);
    assert!(sim.world().get::<Mechanism>(door).is_none());
    assert!(
        open("a.svg", text.replace("data-push=\"900", "data-mass=\"0"), from_top_left).is_err()
    );
}
