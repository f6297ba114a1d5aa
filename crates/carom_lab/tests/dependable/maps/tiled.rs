//! A Tiled map blocks where Tiled draws it.

use super::*;

const TMJ: &str = include_str!("../../fixtures/map_0_3.tmj");
const SQUARE: &str = r#"orientation="orthogonal" tilewidth="10" tileheight="10""#;
const SHARED: &str = r#"<tileset firstgid="1" source="../shared/t.tsx"/>"#;

fn map(attributes: &str, [width, height]: [u32; 2], body: &str) -> String {
    format!(r#"<map {attributes} width="{width}" height="{height}">{body}</map>"#)
}

fn layer([width, height]: [u32; 2], properties: &str, cells: &str) -> String {
    format!(
        r#"<layer name="a" width="{width}" height="{height}"><properties>{properties}</properties><data encoding="csv">{cells}</data></layer>"#
    )
}

const WALL: &str = r#"<property name="wall" type="bool" value="true"/>"#;

#[test]
fn json_map_has_its_tiles_objects_templates_and_properties() {
    let mut folder = Folder::new(WallMapPlugin::default());
    folder.write("t.tsj", r#"{"type": "tileset", "tilewidth": 10, "tileheight": 10, "tiles": [{"id": 1, "type": "ramp",
        "objectgroup": {"type": "objectgroup", "objects": [{"x": 0, "y": 0, "polygon": [{"x": 0, "y": 0}, {"x": 4, "y": 10}, {"x": 0, "y": 10}]}]}}]}"#);
    folder.write("peg.tj", r#"{"type": "template", "object": {"name": "peg", "ellipse": true, "width": 8, "height": 8, "properties": [{"name": "kick", "type": "float", "value": 30}]}}"#);
    for (name, text) in
        [("a.tmj", TMJ.into()), ("a.json", TMJ.replace("3,", "3.0,").replace("0, 0", "0.0, 0"))]
    {
        folder.write(name, text);
        let map = folder.load(name).unwrap();
        let root = folder.sim.spawn(from_top_left(WallMapRoot::new(map)));
        let sim = folder.sim.steps(2);
        assert_solid(
            sim,
            &[(3.0, 9.5), (17.0, 9.5), (25.0, 15.0), (54.0, 34.0)],
            &[(3.0, 1.0), (13.0, 9.5), (50.5, 30.5)],
        );
        let [peg, gate] = ["peg", "gate"].map(|word| named(sim, word));
        assert_eq!(sim.get::<BounceResponse>(peg), &BounceResponse::Kick(30.0));
        assert_eq!(sim.get::<BounceMaterial>(gate).friction, 0.25);
        assert_eq!(sim.get::<MapObject>(gate).properties["tint"], "#102030ff");
        sim.entity(root).despawn();
    }
}

#[test]
fn isometric_staggered_and_hexagonal_cells_lie_where_tiled_draws_them() {
    // Each has a wall in cells (1, 0) and (0, 1) of 2 by 2. These are their middles, and how far their right edges are.
    for (attributes, middles, reach) in [
        (
            r#"orientation="isometric" tilewidth="40" tileheight="20""#,
            [(60.0, 20.0), (20.0, 20.0)],
            20.0,
        ),
        (
            r#"orientation="staggered" staggeraxis="y" staggerindex="odd" tilewidth="40" tileheight="20""#,
            [(60.0, 10.0), (40.0, 20.0)],
            20.0,
        ),
        (
            r#"orientation="hexagonal" staggeraxis="y" staggerindex="even" hexsidelength="10" tilewidth="20" tileheight="30""#,
            [(40.0, 15.0), (10.0, 35.0)],
            10.0,
        ),
        (
            r#"orientation="hexagonal" staggeraxis="x" staggerindex="odd" hexsidelength="10" tilewidth="30" tileheight="20""#,
            [(35.0, 20.0), (15.0, 30.0)],
            15.0,
        ),
    ] {
        let tiles = r#"<tileset firstgid="1" tilewidth="10" tileheight="10"/>"#.to_owned()
            + &layer([2, 2], WALL, "0,1,1,0");
        let sim = &mut opened("a.tmx", map(attributes, [2, 2], &tiles));
        let (x, y) = middles[0];
        assert_solid(
            sim,
            &[middles[0], middles[1], (x + reach - 0.2, y)],
            &[(x + reach + 0.2, y), (x + 0.95 * reach, y - 9.0)],
        );
    }
}

#[test]
fn isometric_objects_lie_along_the_grid_and_tile_objects_stand_upright() {
    let objects = r#"<objectgroup><object x="20" y="0" width="20" height="40"/><object gid="1" x="0" y="40" width="10" height="10"/></objectgroup>"#;
    let sim = &mut opened(
        "a.tmx",
        map(
            r#"orientation="isometric" tilewidth="40" tileheight="20""#,
            [2, 2],
            &format!("{SHARED}{objects}"),
        ),
    );
    // The rectangle covers cells (1, 0) and (1, 1). The tile stands on the map's left corner.
    assert_solid(
        sim,
        &[(60.0, 20.0), (40.0, 30.0), (79.0, 20.0), (-4.0, 11.0), (4.0, 19.0)],
        &[(40.0, 10.0), (20.0, 20.0), (70.0, 30.0), (6.0, 12.0)],
    );
}

#[test]
fn map_groups_tilesets_and_collision_shapes_hand_down_their_classes_and_properties() {
    let tileset = r#"<tileset firstgid="1" class="rock" tilewidth="10" tileheight="10"><properties><property name="belt" value="2"/></properties>
        <tile id="0"><objectgroup><object width="10" height="5" type="sensor"><properties><property name="belt" value="3"/></properties></object>
        <object y="5" width="10" height="5"/></objectgroup></tile></tileset>"#;
    let body = format!(
        r#"<properties><property name="friction" value="0.5"/></properties>{tileset}<group name="Cave"><group name="West">{}
        <objectgroup><object gid="1" x="50" y="10"/></objectgroup></group></group>"#,
        layer([2, 1], "", "1,1")
    );
    let sim = &mut opened("a.tmx", map(SQUARE, [2, 1], &body));
    let objects = all::<MapObject>(sim);
    assert!(objects.iter().all(|it| it.is("Cave")
        && it.is("West")
        && it.is("rock")
        && it.property("friction") == Some(0.5)));
    assert_eq!(
        objects
            .iter()
            .filter(|it| it.property("belt") == Some(if it.is("sensor") { 3 } else { 2 }))
            .count(),
        4
    );
    assert_solid(sim, &[(15.0, 7.0), (55.0, 7.0)], &[(15.0, 2.0), (55.0, 2.0)]);
}

#[test]
fn each_tile_with_hits_breaks_alone_whether_the_file_or_the_game_says_so() {
    let bricks = |properties| {
        map(SQUARE, [3, 1], &format!("{SHARED}{}", layer([3, 1], properties, "1,1,1")))
    };
    let by_game = open("a.tmx", bricks(""), |it| from_top_left(it).with_property("a", "hits", 1))
        .unwrap()
        .sim;
    for mut sim in [opened("a.tmx", bricks(r#"<property name="hits" value="1"/>"#)), by_game] {
        sim.ball(Ball::new(1.0), (15.0, 9.0), (0.0, -20.0));
        assert_solid(sim.seconds(1.0), &[(5.0, 5.0), (25.0, 5.0)], &[(15.0, 5.0)]);
    }
}

#[test]
fn what_tiled_leaves_out_of_a_file_is_not_missed() {
    let body = r#"<properties><property name="tint" type="color" value=""/></properties>
        <tileset firstgid="1" tilewidth="10" tileheight="10"><image source="a.png"/><wangsets><wangset name="w" tile="-1"/></wangsets>
        <tile id="0"><image source="b.png"/><objectgroup><object width="5" height="10"/></objectgroup></tile></tileset>
        <layer width="2" height="1"><data><tile/><tile gid="1"/></data></layer>"#;
    assert_solid(
        &mut opened("a.tmx", map(SQUARE, [2, 1], body)),
        &[(12.0, 5.0)],
        &[(2.0, 5.0), (17.0, 5.0)],
    );
}

#[test]
fn tile_at_grid_size_is_fitted_and_its_offset_is_scaled() {
    // The picture is 40 by 20, and so is drawn at a quarter of its width.
    for (mode, top) in [("stretch", 0.0), ("preserve-aspect-fit", 2.5)] {
        let tileset = format!(
            r#"<tileset firstgid="1" tilewidth="40" tileheight="20" tilerendersize="grid" fillmode="{mode}"><tileoffset x="8" y="0"/>
            <tile id="0"><objectgroup><object width="40" height="20"/></objectgroup></tile></tileset>"#
        );
        let sim = &mut opened("a.tmx", map(SQUARE, [1, 1], &(tileset + &layer([1, 1], "", "1"))));
        assert_solid(
            sim,
            &[(2.1, top + 0.1), (11.9, 9.9 - top)],
            &[(1.9, 5.0), (12.1, 5.0), (5.0, top - 0.1)],
        );
    }
}

#[test]
fn games_own_property_may_have_one_of_our_names_but_a_slip_on_a_wall_is_refused() {
    let with = |shape: &str, value: &str| {
        let object = format!(
            r#"<objectgroup><object width="9" height="9"><properties><property name="member" value="{value}"/></properties>{shape}</object></objectgroup>"#
        );
        open("a.tmx", map(SQUARE, [1, 1], &object), |it| it)
            .map(|mut it| all::<MapObject>(&mut it.sim)[0].properties["member"].clone())
    };
    assert_eq!(
        [with("<point/>", "team 2"), with("", "red team")],
        [Ok("team 2".into()), Ok("red team".into())]
    );
    assert!(with("", "-2").unwrap_err().contains("`member` is `-2`"));
}

#[test]
fn map_loads_up_to_each_limit_and_is_refused_past_it() {
    for (count, loads) in [(512, true), (513, false)] {
        let mut folder = Folder::new(WallMapPlugin::default());
        (0..count).for_each(|rank| folder.write(&format!("{rank}.tsx"), TILESET));
        let tilesets: String = (0..count)
            .map(|rank| format!(r#"<tileset firstgid="{}" source="{rank}.tsx"/>"#, 1 + 2 * rank))
            .collect();
        folder.write("a.tmx", map(SQUARE, [1, 1], &tilesets));
        assert_eq!(folder.load::<WallMap>("a.tmx").is_ok(), loads);
    }
    let chequers = ("1,0,".repeat(1024) + &"0,1,".repeat(1024)).repeat(600);
    for (body, cause) in [
        (SHARED.to_owned() + &layer([2048, 1200], "", &chequers), "four million points"),
        (
            format!("<objectgroup>{}</objectgroup>", r#"<object x="1"/>"#.repeat((1 << 20) + 1)),
            "a million objects",
        ),
    ] {
        assert!(open("a.tmx", map(SQUARE, [1, 1], &body), |it| it).err().unwrap().contains(cause));
    }
}

#[test]
fn collision_shape_may_come_from_a_template() {
    let tileset = r#"<tileset firstgid="1" tilewidth="10" tileheight="10"><tile id="0"><objectgroup><object template="../shared/bumper.tx" x="0" y="0"/></objectgroup></tile></tileset>"#;
    let sim =
        &mut opened("a.tmx", map(SQUARE, [1, 1], &(tileset.to_owned() + &layer([1, 1], "", "1"))));
    assert_solid(sim, &[(10.0, 19.0)], &[(1.0, 1.0)]);
    assert_eq!(all::<BounceResponse>(sim), [BounceResponse::Kick(300.0)]);
}

#[test]
fn layer_packed_with_zstd_has_its_cells_unless_its_checksum_is_wrong() {
    let file = |data: &str| {
        let data = format!(r#"<data encoding="base64" compression="zstd">{data}</data>"#);
        let layer = format!(
            r#"<layer name="a" width="2" height="2"><properties>{WALL}</properties>{data}</layer>"#
        );
        map(
            SQUARE,
            [2, 2],
            &format!(r#"<tileset firstgid="1" tilewidth="10" tileheight="10"/>{layer}"#),
        )
    };
    // The cells 1, 0, 0, 1, as the `zstd` program packs them.
    let sim = &mut opened("a.tmx", file("KLUv/QRYZQAAMAEAAQAAAAEAG8ACEQP0ng=="));
    assert_solid(sim, &[(5.0, 5.0), (15.0, 15.0)], &[(15.0, 5.0), (5.0, 15.0)]);
    let error =
        open("a.tmx", file("KLUv/QRYZQAAMAEAAQAAAAEAG8ACEQP0nw=="), from_top_left).err().unwrap();
    assert!(error.contains("zstd data is damaged"), "{error}");
}
