//! A drawing blocks as it is shown.

use super::*;

fn page(attributes: &str, body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:i="inkscape" width="200" height="200" {attributes}>{body}</svg>"#
    )
}

fn drawing(body: &str) -> Sim {
    opened("a.svg", page("", body))
}

#[test]
fn clone_has_what_its_original_says_at_any_depth_and_has_the_last_word() {
    let sim = &mut drawing(
        r##"<defs><rect id="pad" class="sensor" data-score="1" width="9" height="9"/>
        <g id="pair" data-kick="5"><use href="#pad"/><rect class="post" x="20" width="9" height="9"/></g></defs>
        <use id="one" href="#pad" y="20" data-score="2"/><use id="two" href="#one" y="20"/><use href="#pair" y="80" data-kick="7"/>
        <rect id="plain" x="99" width="9" height="9"/><rect x="120" width="9" height="9"/>"##,
    );
    let found: Vec<_> = all::<MapObject>(sim)
        .iter()
        .map(|it| {
            (it.id.clone(), it.is("sensor"), it.property::<u8>("score"), it.property::<u8>("kick"))
        })
        .collect();
    let wanted = [
        ("one", true, Some(2), None),
        ("two", true, Some(2), None),
        ("", true, Some(1), Some(7)),
        ("", false, None, Some(7)),
        ("plain", false, None, None),
        ("", false, None, None),
    ];
    assert!(
        found.len() == 6
            && wanted.iter().all(|it| found.contains(&(it.0.into(), it.1, it.2, it.3))),
        "{found:?}"
    );
    assert_eq!(all::<WallSensor>(sim).len(), 3);
}

#[test]
fn root_layers_groups_symbols_switches_and_markers_hand_down_their_names_and_properties() {
    let body = r##"<symbol id="s" class="tree" overflow="visible"><rect width="9" height="9"/></symbol>
        <marker id="m" markerUnits="userSpaceOnUse" markerWidth="9" markerHeight="9"><rect width="9" height="9"/></marker>
        <g i:label="Ground"><g id="west" data-belt="3"><g><use href="#s"/></g>
        <switch><rect systemLanguage="xx" id="never" width="9" height="9"/><rect id="chosen" y="40" width="9" height="9"/></switch>
        <svg id="inner" x="50"><path class="arrow" d="M0 0H30" stroke="red" marker-end="url(#m)"/></svg></g></g>"##;
    let objects =
        all::<MapObject>(&mut opened("a.svg", page(r#"class="level" data-friction="0.5""#, body)));
    assert!(
        objects.iter().all(|it| ["Ground", "west", "level"].iter().all(|word| it.is(word))
            && it.properties.len() == 2)
    );
    assert_eq!(
        ["tree", "never", "chosen", "inner", "arrow"]
            .map(|word| objects.iter().filter(|it| it.is(word)).count()),
        [1, 0, 1, 2, 2]
    );
}

#[test]
fn paint_that_is_not_seen_does_not_block_unless_a_property_asks() {
    let body = r#"<rect width="20" height="20" style="fill-opacity:0;stroke:red"/><rect x="30" width="20" height="20" opacity="0"/>
        <g opacity="0"><rect x="60" width="20" height="20"/></g><rect x="90" width="20" height="20" fill="transparent"/>
        <rect x="120" width="20" height="20" opacity="0" data-wall="true"/><rect id="sand" y="50" width="20" height="20" fill-opacity="0" stroke="red" data-drag="9"/>"#;
    let sim = &mut opened("a.svg", page(r#"style="background-color:white""#, body));
    assert_solid(
        sim,
        &[(130.0, 10.0)],
        &[(10.0, 10.0), (40.0, 10.0), (70.0, 10.0), (100.0, 10.0), (150.0, 150.0)],
    );
    assert_close(distance_from(sim, (10.0, -10.0), Vec2::X).unwrap(), 10.0, 1e-3);
    let sand = named(sim, "sand");
    assert_eq!(sim.get::<Wall>(sand).sides, WallSides::Solid);
}

#[test]
fn clone_of_a_symbol_is_moved_once() {
    let sim = &mut drawing(
        r##"<symbol id="s" style="overflow:visible"><rect width="10" height="10"/></symbol><use href="#s" transform="translate(40 30)"/>"##,
    );
    assert_solid(sim, &[(45.0, 35.0)], &[(85.0, 65.0), (5.0, 5.0)]);
}

#[test]
fn solid_stroke_is_stretched_dashed_and_clipped_at_its_corners_as_drawn() {
    let sim = &mut drawing(
        r#"<g fill="none" stroke="red" stroke-width="4" class="solid_stroke"><path d="M5 10H15V30" transform="scale(4 1)"/>
        <path d="M0 60H100" stroke-dasharray="20 10"/><path d="M100 110H150V160" stroke-width="20" stroke-linejoin="miter-clip" stroke-miterlimit="1.2"/></g>"#,
    );
    assert_solid(
        sim,
        &[(30.0, 11.9), (67.9, 20.0), (10.0, 60.0), (35.0, 60.0)],
        &[(30.0, 12.1), (68.1, 20.0), (25.0, 60.0)],
    );
    // The point is cut 12 from the corner, which is 8.49 along each axis.
    assert_solid(sim, &[(158.4, 101.6)], &[(158.6, 101.4)]);
}

#[test]
fn clip_cuts_solids_and_lines() {
    let sim = &mut drawing(
        r#"<clipPath id="c"><circle cx="50" cy="50" r="30"/></clipPath><g clip-path="url(#c)" transform="translate(10)">
        <rect width="200" height="50"/><path d="M0 68H200" stroke="red"/><rect y="150" width="200" height="9"/></g>"#,
    );
    assert_solid(sim, &[(60.0, 21.0), (89.0, 49.0)], &[(60.0, 19.0), (91.0, 49.0), (60.0, 155.0)]);
    // The line is a chord from x = 36 to 84.
    assert_eq!(
        [35.0, 37.0, 83.0, 85.0].map(|x| distance_from(sim, (x, -60.0), Vec2::NEG_Y).is_some()),
        [false, true, true, false]
    );
}

#[test]
fn portal_turns_a_ball_as_its_exit_is_turned_by_a_transform_or_by_its_points() {
    for exit in
        [r#"d="M0 -10V10" transform="translate(150 100) rotate(90)""#, r#"d="M160 100H140""#]
    {
        let sim = &mut drawing(&format!(
            r#"<g stroke="red"><path d="M50 40V60" data-portal="out"/><path id="out" {exit}/></g>"#
        ));
        let ball = sim.ball(Ball::new(1.0), (40.0, -55.0), (30.0, 0.0));
        assert_near(sim.seconds(1.0).position(ball), (145.0, -120.0), 0.01);
    }
}

#[test]
fn mirrored_one_way_line_blocks_from_the_mirrored_side() {
    for (transform, blocks_from_above) in
        [("", true), ("matrix(-1 0 0 1 100 0)", true), ("matrix(1 0 0 -1 0 100)", false)]
    {
        let sim = &mut drawing(&format!(
            r#"<path d="M0 50Q50 52 100 50" fill="none" stroke="red" class="one_way" transform="{transform}"/>"#
        ));
        assert_eq!(
            distance_from(sim, (50.0, 0.0), Vec2::NEG_Y).is_some(),
            blocks_from_above,
            "{transform}"
        );
    }
}

#[test]
fn drawing_past_a_million_curves_is_refused_before_it_is_unfolded() {
    let clones: String = (0..40)
        .map(|it| format!(r##"<g id="n{}"><use href="#n{it}"/><use href="#n{it}"/></g>"##, it + 1))
        .collect();
    for body in [
        format!(r#"<path d="M0 0{}"/>"#, "q1 2 3 0".repeat(1 << 20)),
        format!(r#"<circle id="n0" r="1"/>{clones}"#),
    ] {
        assert!(
            open("a.svg", page("", &body), |it| it)
                .err()
                .unwrap()
                .contains("a million lines and curves")
        );
    }
}

#[test]
fn style_sheet_matches_what_it_would_in_a_browser() {
    let sim = &mut drawing(
        r#"<style>*{transform-origin:center} g > rect:first-child{fill:none;stroke:red} circle+rect{display:none}</style>
        <g id="a"><rect id="b" width="99" height="99"/><rect id="c" width="9" height="9"/><circle cx="30" cy="5" r="5"/><rect x="50" width="9" height="9"/></g>"#,
    );
    assert_solid(sim, &[(5.0, 5.0), (30.0, 5.0)], &[(50.0, 50.0), (55.0, 5.0)]);
    assert_eq!(all::<Wall>(sim).len(), 3);
}

#[test]
fn sensor_may_be_bare_or_from_an_entity_or_in_a_group_that_says_otherwise() {
    let body = r#"&coin;<rect class="sensor" fill="none" width="8" height="8"/><g data-sensor="false"><rect class="sensor" width="8" height="8"/></g>"#;
    let text =
        r#"<!DOCTYPE svg [<!ENTITY coin '<rect id="coin" class="sensor" width="8" height="8"/>'>]>"#
            .to_owned() + &page("", body);
    assert_eq!(all::<WallSensor>(&mut opened("a.svg", text)).len(), 3);
}

#[test]
fn portals_of_a_clone_lead_to_each_other_and_a_group_or_a_dashed_line_may_be_an_exit() {
    let sim = &mut drawing(
        r##"<g id="pair" stroke="red"><path d="M20 0V10" data-portal="out"/><g id="out"><path d="M100 0V10" stroke-dasharray="1 9"/></g></g><use id="copy" href="#pair" y="50"/>"##,
    );
    for y in [-5.0, -55.0] {
        let ball = sim.ball(Ball::new(1.0), (10.0, y), (30.0, 0.0));
        assert_near(sim.seconds(1.0).position(ball), (120.0, y), 0.01);
    }
}

#[test]
fn dots_and_a_line_beside_a_filled_part_block() {
    let sim = &mut drawing(
        r#"<path class="solid_stroke" d="M10 10H40" stroke="red" stroke-width="4" stroke-linecap="round" stroke-dasharray="0 10"/><path d="M2 52h6v6h-6z M12 60H38" stroke="red"/>"#,
    );
    assert_solid(sim, &[(21.9, 10.0), (5.0, 55.0)], &[(25.0, 10.0)]);
    assert_close(distance_from(sim, (25.0, -50.0), Vec2::NEG_Y).unwrap(), 10.0, 1e-3);
}
