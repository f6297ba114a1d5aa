//! Fields of view.

use crate::*;

#[test]
fn view_holds_what_rays_reach_and_names_what_they_hit() {
    let (mut dice, mut counts) = (Dice::new(3), [0; 2]);
    for case in 0..60 {
        let mut sim = alone();
        for rank in 0..30 {
            let place = Transform::from_translation(dice.point(400.0).extend(0.0))
                .with_rotation(dice.rotation());
            match rank % 6 {
                0 => sim.spawn((Wall::rectangle(70.0, 30.0), place)),
                1 => sim.spawn((Wall::circle(35.0), place)),
                2 => sim.spawn((Wall::arc(60.0, 0.0, 4.0), place)),
                3 => sim.spawn((segment((-80.0, 0.0), (80.0, 0.0)), place)),
                4 => sim.spawn((segment((-80.0, 0.0), (80.0, 0.0)).one_way(), place)),
                _ => sim.spawn((Ball::new(12.0), BallPosition(place.translation.xy()))),
            };
        }
        let (eye, facing, width) =
            (dice.point(200.0), Dir2::new(dice.direction()).unwrap(), [1.0, 4.0, 7.0][case % 3]);
        let filter = CastFilter::default().with_balls();
        sim.query(|walls| {
            let view = walls.field_of_view(Sight::new(eye, 350.0).with_cone(facing, width), filter);
            let is_seen = |point: Vec2| {
                let is_in_cone =
                    libm::acosf(facing.dot((point - eye).normalize()).clamp(-1.0, 1.0))
                        < width / 2.0;
                is_in_cone
                    && point.distance(eye) < 350.0
                    && walls.is_clear(Cast::between(eye, point), filter)
            };
            for _ in 0..1000 {
                let point = eye + dice.point(370.0);
                let wanted = is_seen(point);
                if [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
                    .iter()
                    .all(|&it| is_seen(point + 0.02 * it) == wanted)
                {
                    assert_eq!(view.contains(point), wanted, "case {case}: {point}");
                    counts[usize::from(wanted)] += 1;
                }
                let hit = walls
                    .nearest_hit(Cast::between(eye, point), filter)
                    .filter(|hit| is_seen(hit.point.move_towards(eye, 0.01)));
                assert!(
                    hit.is_none_or(|hit| view.entities.contains(&hit.entity)),
                    "case {case}: {hit:?}"
                );
            }
        });
    }
    assert!(counts.iter().all(|&count| count > 5000), "{counts:?}");
}

#[test]
fn view_leaves_out_what_is_hidden_unless_it_sees_past_the_cover() {
    let mut sim = alone();
    let cover = sim.spawn((Wall::rectangle(20.0, 80.0), BounceLayers::new(2, 1), at(50.0, 0.0)));
    let [hidden, open, _far] =
        [(100.0, 0.0), (0.0, 100.0), (0.0, -300.0)].map(|(x, y)| sim.block(x, y));
    let sight = Sight::new(Vec2::ZERO, 200.0);
    assert_eq!(sim.query(|walls| walls.field_of_view(sight, default())).entities, [cover, open]);
    assert_eq!(
        sim.query(|walls| walls.field_of_view(sight.seeing_past(2), default())).entities,
        [cover, hidden, open]
    );
}

#[test]
fn view_and_clear_line_agree_with_the_rays_that_go_through_portals() {
    let mut checked = 0;
    for seed in 0..20 {
        let (mut sim, mut dice) = (Sim::with(BoxRaycastPlugin::default()), Dice::new(seed));
        let door = Wall::segment(vec2(0.0, -40.0), vec2(0.0, 40.0));
        let (turn, hand) = (dice.rotation(), if seed % 2 == 0 { 1.0 } else { -1.0 });
        let far = at(2000.0, 0.0).with_rotation(turn).with_scale(vec3(1.0, hand, 1.0));
        let exit = sim.spawn((door.clone(), far, WallSensor::Center));
        sim.spawn((door, at(100.0, 0.0), Portal::to(exit)));
        let hidden = sim.spawn((Wall::circle(10.0), at(200.0, 0.0)));
        let [seen, behind] =
            [100.0, -50.0].map(|x| sim.spawn((Wall::circle(10.0), far * at(x, 0.0))));
        let view =
            sim.ask(|it: WallQuery| it.field_of_view(Sight::new(Vec2::ZERO, 400.0), default()));
        assert!(view.entities == [seen], "{:?}, and not {hidden} or {behind}", view.entities);
        for _ in 0..50 {
            let point = vec2(dice.range(101.0, 450.0), dice.range(-190.0, 190.0));
            // The door spans slopes of up to 0.4, and the circle beyond it sines of up to 0.05.
            let (is_through, sine) =
                (point.y.abs() < 0.4 * point.x, point.y.abs() / point.length());
            let is_shaded =
                sine < 0.05 && (point.x > 199.5 || point.distance(vec2(200.0, 0.0)) < 10.0);
            let image = far.transform_point((point - vec2(100.0, 0.0)).extend(0.0)).truncate();
            let is_in_range = point.length() < 400.0;
            assert_eq!(view.contains(point), is_in_range && !is_through, "{point}");
            assert_eq!(view.contains(image), is_in_range && is_through && !is_shaded, "{point}");
            let line = Cast::between(Vec2::ZERO, point);
            assert_eq!(sim.ask(move |it: WallQuery| it.is_clear(line, default())), !is_through);
            checked += u32::from(is_through);
        }
    }
    assert!(checked > 300);
}

#[test]
fn view_goes_round_a_screen_that_wraps() {
    let mut sim = Sim::with(BoxRaycastPlugin::default());
    sim.spawn((Wall::rectangle(800.0, 600.0), ScreenWrap));
    let sight = Sight::new(vec2(350.0, 0.0), 150.0);
    let view = sim.ask(move |it: WallQuery| it.field_of_view(sight, default()));
    assert_eq!([450.0, -350.0, -290.0].map(|x| view.contains(vec2(x, 0.0))), [false, true, false]);
}
