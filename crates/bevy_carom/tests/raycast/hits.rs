//! What a hit says.

use crate::*;

#[test]
fn hit_names_the_edges_by_which_the_line_enters_and_leaves() {
    use BoxEdge::{Bottom, Left, Right, Top};
    let mut sim = alone();
    let block = sim.block(0.0, 0.0);
    let ways = [
        (Vec2::X, Left, Right),
        (Vec2::NEG_X, Right, Left),
        (Vec2::Y, Bottom, Top),
        (Vec2::NEG_Y, Top, Bottom),
    ];
    for (way, enters, leaves) in ways {
        for radius in [0.0, 2.0] {
            // The line ends inside, and the exit is still found.
            let cast = Cast::between(-50.0 * way, Vec2::ZERO).with_radius(radius);
            assert_eq!(sim.nearest(cast).unwrap().exit, None);
            let hit = sim.nearest(cast.with_exits()).unwrap();
            let exit = hit.exit.unwrap();
            assert_eq!((hit.entity, hit.edge, exit.edge), (block, Some(enters), Some(leaves)));
            assert_close(exit.distance, 60.0 + radius, NEAR);
            assert_near(exit.point, 10.0 * way, NEAR);
            assert_near(exit.normal, way, NEAR);
        }
    }
}

#[test]
fn line_leaves_a_circle_or_a_ball_at_the_end_of_the_chord() {
    let mut sim = alone();
    sim.spawn((Wall::circle(5.0), at(50.0, 0.0)));
    sim.ball(Ball::new(5.0), (80.0, 0.0), (0.0, 0.0));
    let cast = line((0.0, 3.0), (100.0, 3.0)).with_exits();
    let hits = sim.query(|walls| walls.all_hits(cast, CastFilter::default().with_balls()));
    assert_eq!(hits.len(), 2);
    for (hit, x) in hits.iter().zip([54.0, 84.0]) {
        assert_eq!(hit.edge, None);
        assert_near(hit.exit.unwrap().point, (x, 3.0), NEAR);
        assert_near(hit.exit.unwrap().normal, (0.8, 0.6), NEAR);
    }
}

#[test]
fn line_leaves_an_open_wall_where_it_met_it() {
    let mut sim = alone();
    sim.spawn(segment((40.0, -9.0), (40.0, 9.0)));
    let exit = sim.nearest(line((0.0, 0.0), (99.0, 0.0)).with_exits()).unwrap().exit.unwrap();
    assert_eq!((exit.distance, exit.point, exit.normal), (40.0, vec2(40.0, 0.0), Vec2::X));
}

#[test]
fn solid_around_the_origin_is_left_unseen_unless_asked_for() {
    let mut sim = alone();
    let (home, next) = (sim.block(0.0, 0.0), sim.block(50.0, 0.0));
    for radius in [0.0, 2.0, 30.0] {
        let cast = line((1.0, 2.0), (99.0, 2.0)).with_radius(radius);
        assert_eq!(entities(&sim.all(cast)), [next]);
        let hits = sim.all(cast.with_inside().with_exits());
        assert_eq!(entities(&hits), [home, next]);
        assert_eq!((hits[0].began_inside, hits[1].began_inside), (true, false));
        assert_hit(Some(hits[0]), 0.0, (1.0, 2.0), (-1.0, 0.0));
        assert_close(hits[0].exit.unwrap().distance, 9.0 + radius, NEAR);
        assert_eq!(sim.nearest(cast.with_inside().with_exits()), Some(hits[0]));
    }
}
