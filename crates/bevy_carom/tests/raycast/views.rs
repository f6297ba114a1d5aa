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
