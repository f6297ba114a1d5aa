//! The levels of an LDtk project lie apart.

use super::*;

/// Of 2 by 1 cells of 10, in which one cell is filled.
fn level(name: &str, [x, y, depth]: [i32; 3], cell: usize) -> String {
    format!(
        r#"{{"identifier": "{name}", "worldX": {x}, "worldY": {y}, "worldDepth": {depth}, "pxWid": 20, "pxHei": 10,
        "fieldInstances": [{{"__identifier": "friction", "__value": 0.5}}], "layerInstances": [{{"__identifier": "Rock", "__cWid": 2, "__cHei": 1,
        "__gridSize": 10, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "layerDefUid": 1, "intGridCsv": {}, "entityInstances": []}}]}}"#,
        ["[1, 0]", "[0, 1]"][cell]
    )
}

fn project(rest: &str) -> String {
    format!(
        r#"{{"defs": {{"layers": [{{"uid": 1, "intGridValues": [{{"value": 1, "identifier": "ice", "groupUid": 4}}],
        "intGridValuesGroups": [{{"uid": 4, "identifier": "Slippery"}}]}}]}}, {rest}}}"#
    )
}

#[test]
fn levels_at_other_depths_or_in_other_worlds_lie_apart_and_each_can_be_put_at_its_own_place() {
    let by_depth = project(&format!(
        r#""levels": [{}, {}]"#,
        level("B", [100, 0, -1], 1),
        level("A", [100, 0, 0], 0)
    ));
    let world = |name, cell| {
        format!(r#"{{"identifier": "{name}", "levels": [{}]}}"#, level("A", [100, 0, 0], cell))
    };
    let by_world =
        project(&format!(r#""levels": [], "worlds": [{}, {}]"#, world("Up", 0), world("Down", 1)));
    let second: [fn(WallMapRoot) -> WallMapRoot; 2] =
        [|it| it.with_level("B").at_world_place(), |it| it.with_level("Down/A").at_world_place()];
    for (text, second) in [by_depth, by_world].into_iter().zip(second) {
        let sim = &mut open("a.ldtk", text.clone(), |it| it).unwrap().sim;
        assert_solid(sim, &[(105.0, 5.0)], &[(115.0, 5.0)]);
        assert_eq!(all::<Wall>(sim).len(), 2);
        assert_solid(
            &mut open("a.ldtk", text, second).unwrap().sim,
            &[(115.0, 5.0)],
            &[(105.0, 5.0)],
        );
    }
}

#[test]
fn levels_in_a_row_start_where_the_file_has_them_and_hand_down_their_fields_and_groups() {
    let text = project(&format!(
        r#""worldLayout": "LinearHorizontal", "levels": [{}, {}]"#,
        level("A", [-1, -1, 0], 0),
        level("B", [-1, -1, 0], 1)
    ));
    let sim = &mut open("a.ldtk", text.clone(), |it| it).unwrap().sim;
    assert_solid(sim, &[(-0.5, -0.5), (38.5, 8.5)], &[(9.5, 5.0), (39.5, 5.0)]);
    assert!(
        all::<MapObject>(sim)
            .iter()
            .all(|it| it.is("ice") && it.is("Slippery") && it.property("friction") == Some(0.5))
    );
    assert_solid(
        &mut open("a.ldtk", text, |it| it.with_level("B").at_world_place()).unwrap().sim,
        &[(9.5, -0.5)],
        &[(8.5, 5.0)],
    );
}
