//! The kinds of cast, and filters.

use crate::*;

#[test]
fn length_limits_a_ray_and_may_be_infinite() {
    let mut sim = alone();
    sim.block(1.0e6, 0.0);
    for radius in [0.0, 2.0] {
        let ray = |length| Cast::ray(Vec2::ZERO, Dir2::X, length).with_radius(radius);
        assert!(sim.query(|walls| walls.is_clear(ray(999_980.0), default())));
        assert!(!sim.query(|walls| walls.is_clear(ray(999_995.0), default())));
        assert_eq!(sim.nearest(ray(f32::INFINITY)).unwrap().distance, 999_990.0 - radius);
        let away = Cast::ray(Vec2::ZERO, Dir2::NORTH_EAST, f32::INFINITY);
        assert_eq!(sim.nearest(away.with_radius(radius)), None);
    }
}

#[test]
fn all_hits_lists_each_wall_once_nearest_first() {
    let mut sim = alone();
    let room = sim.spawn((Wall::rectangle(200.0, 200.0).hollow(), at(150.0, 0.0)));
    let (far, near) = (sim.block(300.0, 0.0), sim.block(100.0, 0.0));
    for radius in [0.0, 3.0] {
        let hits = sim.all(line((0.0, 0.0), (400.0, 0.0)).with_radius(radius));
        assert_eq!(entities(&hits), [room, near, far]);
        let distances: Vec<f32> = hits.iter().map(|hit| hit.distance + radius).collect();
        assert_eq!(distances, [50.0, 90.0, 290.0]);
    }
}

#[test]
fn ray_with_a_radius_meets_a_corner_that_a_thin_one_misses() {
    let mut sim = alone();
    sim.block(100.0, 0.0);
    let cast = line((0.0, 13.0), (200.0, 13.0));
    assert_eq!(sim.nearest(cast), None);
    assert_hit(sim.nearest(cast.with_radius(5.0)), 86.0, (90.0, 10.0), (-0.8, 0.6));
}

#[test]
fn ray_with_a_radius_stops_where_a_ball_of_that_radius_bounces() {
    let mut sim = Sim::new();
    sim.spawn((Wall::from(Ellipse::new(40.0, 15.0)), at(100.0, 20.0)));
    let hit = sim.nearest(line((0.0, 0.0), (200.0, 10.0)).with_radius(6.0)).unwrap();
    sim.ball(Ball::new(6.0), (0.0, 0.0), (200.0, 10.0));
    let bounce = sim.steps(64).take::<Bounced>()[0];
    assert_near(hit.point, bounce.point, NEAR);
    assert_near(hit.normal, bounce.normal, NEAR);
}

#[test]
fn filters_pass_over_layers_lists_closures_and_the_caster() {
    let mut sim = alone();
    let [a, b, c] = [50.0, 100.0, 150.0].map(|x| sim.block(x, 0.0));
    sim.entity(b).insert(BounceLayers::new(0b10, u32::MAX));
    let (plain, listed, not_c) = (CastFilter::default(), [a, b], |entity| entity != c);
    let cases = [
        (plain.in_layers(0b10), vec![b]),
        (plain.in_layers(0b01), vec![a, c]),
        (plain.in_layers(0), vec![]),
        (plain.excluding(&listed), vec![c]),
        (plain.passing(&not_c), vec![a, b]),
        (plain.cast_by(a), vec![b, c]),
    ];
    sim.query(|walls| {
        for radius in [0.0, 3.0] {
            let cast = line((0.0, 0.0), (200.0, 0.0)).with_radius(radius);
            for (filter, wanted) in &cases {
                assert_eq!(&entities(&walls.all_hits(cast, *filter)), wanted);
                let nearest = walls.nearest_hit(cast, *filter).map(|hit| hit.entity);
                assert_eq!(nearest.as_ref(), wanted.first());
            }
        }
    });
}

#[test]
fn walls_in_one_place_are_hit_in_spawn_order() {
    let mut sim = alone();
    let spare = [sim.spawn(()), sim.spawn(())];
    spare.into_iter().for_each(|entity| sim.entity(entity).despawn());
    let piled = [0; 4].map(|_| sim.block(50.0, 0.0));
    for radius in [0.0, 3.0] {
        let cast = line((0.0, 1.0), (99.0, 1.0)).with_radius(radius);
        assert_eq!(entities(&sim.all(cast)), piled);
        assert_eq!(sim.nearest(cast).unwrap().entity, piled[0]);
    }
}
