//! Queries among many balls, against a scan of them all.

use crate::*;

#[test]
fn rays_circles_and_nearest_balls_agree_with_a_scan_as_balls_fly_come_and_go() {
    let (mut dice, mut sim, mut balls) = (Dice::new(2), Sim::new(), Vec::new());
    for _ in 0..6 {
        for _ in 0..400 {
            let radius = if dice.u8(..100) == 0 { 150.0 } else { dice.range(1.0, 9.0) };
            balls.push((
                sim.ball(Ball::new(radius), dice.point(1000.0).into(), dice.point(900.0).into()),
                radius,
            ));
        }
        sim.steps(2);
        balls.retain(|&(ball, _)| dice.u8(..9) > 0 || !sim.world_mut().despawn(ball));
        let all: Vec<_> = balls
            .iter()
            .map(|&(ball, radius)| (ball, sim.position(ball).as_dvec2(), f64::from(radius)))
            .collect();
        let filter = CastFilter::default().only_balls();
        sim.query(|walls| {
            for _ in 0..200 {
                let (origin, way, reach) =
                    (dice.point(1200.0), dice.direction(), dice.range(0.0, 300.0));
                let mut gaps: Vec<_> = all
                    .iter()
                    .map(|&(ball, at, radius)| (at.distance(origin.as_dvec2()) - radius, ball))
                    .collect();
                gaps.retain(|it| it.0 <= reach.into());
                assert_eq!(
                    walls.in_circle(origin, reach, filter),
                    gaps.iter().map(|it| it.1).collect::<Vec<_>>()
                );
                gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
                assert_eq!(
                    entities(&walls.nearest_balls(origin, reach, 5, filter)),
                    gaps.iter().take(5).map(|it| it.1).collect::<Vec<_>>()
                );

                let entry = |&(ball, at, radius): &(Entity, bevy::math::DVec2, f64)| {
                    let (offset, way) = (at - origin.as_dvec2(), way.as_dvec2().normalize());
                    let miss = way.perp_dot(offset);
                    Some((way.dot(offset) - (radius * radius - miss * miss).sqrt(), ball))
                        .filter(|it| (0.0..500.0).contains(&it.0))
                };
                let first = all.iter().filter_map(entry).min_by(|a, b| a.0.total_cmp(&b.0));
                let hit =
                    walls.nearest_hit(Cast::ray(origin, Dir2::new(way).unwrap(), 500.0), filter);
                assert_eq!(hit.map(|hit| hit.entity), first.map(|it| it.1));
            }
        });
    }
}

#[test]
fn many_casts_at_once_get_what_each_would_alone() {
    let (mut dice, mut sim) = (Dice::new(4), alone());
    let blocks: Vec<_> =
        (0..200).map(|_| sim.block(dice.range(-500.0, 500.0), dice.range(-500.0, 500.0))).collect();
    let casts: Vec<_> =
        (0..5000).map(|_| Cast::between(dice.point(500.0), dice.point(500.0))).collect();
    let is_late = |entity| !blocks[..90].contains(&entity);
    for filter in
        [CastFilter::default().excluding(&blocks[..90]), CastFilter::default().passing(&is_late)]
    {
        sim.query(|walls| {
            let wanted: Vec<_> =
                casts.iter().map(|&cast| walls.all_hits(cast, filter).first().copied()).collect();
            assert!(wanted.iter().flatten().count() > 1000);
            assert_eq!(walls.nearest_hit_of_each(&casts, filter), wanted);
        });
    }
}
