use crate::prelude::*;

/// What began to be touched and when, and the same for what ceased to be.
fn touches(sim: &mut Sim) -> [Vec<(Entity, f32)>; 2] {
    [
        sim.take::<TouchBegan>().iter().map(|it| (it.other, it.time as f32)).collect(),
        sim.take::<TouchEnded>().iter().map(|it| (it.other, it.time as f32)).collect(),
    ]
}

fn bricks(sim: &mut Sim, parts: impl Bundle + Clone) -> Vec<Entity> {
    (0..10)
        .map(|k| {
            sim.spawn((
                Wall::rectangle(20.0, 10.0),
                at(10.0 + 20.0 * k as f32, -5.0),
                parts.clone(),
            ))
        })
        .collect()
}

#[test]
fn ball_that_slides_over_bricks_touches_each_in_turn_at_any_speed() {
    for (speed, gravity, is_on_ball, ball) in [
        (100.0, GRAVITY, true, Ball::new(5.0)),
        (100.0, Vec2::ZERO, false, Ball::new(5.0)),
        (40_000.0, GRAVITY, false, Ball::new(5.0).solid()),
    ] {
        let mut sim = alone().gravity(gravity);
        let row = if is_on_ball { bricks(&mut sim, ()) } else { bricks(&mut sim, TouchEvents) };
        let ball = sim.ball(ball, (10.0, 5.0), (speed, 0.0));
        if is_on_ball {
            sim.entity(ball).insert(TouchEvents);
        }
        let [began, ended] = touches(sim.steps(160));
        assert_eq!((began.len(), ended.len()), (10, 10));
        for (k, &brick) in row.iter().enumerate() {
            assert_eq!((began[k].0, ended[k].0), (brick, brick));
            assert_close(began[k].1 * speed, (20.0 * k as f32 - 10.0).max(0.0), 0.1);
            assert_close(ended[k].1 * speed, 20.0 * k as f32 + 10.0, 0.15);
        }
    }
}

#[test]
fn bounce_is_a_touch_that_ends_at_once_and_a_rest_is_one_that_lasts() {
    let mut sim = alone().gravity(GRAVITY);
    let wall = sim.spawn(floor());
    let ball = sim.spawn((Ball::new(5.0), BounceMaterial::new(0.5), TouchEvents, at(7.0, 105.0)));
    let first = sim.steps(32).take::<TouchBegan>()[0];
    assert_close(first.time as f32, (200.0_f32 / 980.0).sqrt(), 1e-5);
    assert_eq!(
        (first.ball, first.other, first.point, first.normal),
        (ball, wall, vec2(7.0, 0.0), Vec2::Y)
    );
    assert_close(sim.take::<TouchEnded>()[0].time as f32, first.time as f32, 1e-5);
    let [began, ended] = touches(sim.steps(256));
    assert_eq!(began.len(), ended.len() + 1);
    assert_eq!(sim.get::<BallState>(ball).touches().collect::<Vec<_>>(), [wall]);
    sim.entity(wall).despawn();
    assert_eq!(touches(sim.steps(2)), [vec![], vec![(wall, 4.5)]]);
}

#[test]
fn ball_that_swings_in_a_bowl_or_rides_a_drum_touches_it_once() {
    for spin in [0.0, 2.0] {
        let mut sim = alone().gravity(GRAVITY);
        let rough = BounceMaterial::new(0.0).with_friction(0.1 * spin);
        sim.spawn((
            Wall::circle(1000.0).hollow(),
            rough,
            TouchEvents,
            WallDrive::default().with_spin(spin),
        ));
        sim.ball(Ball::new(5.0), (0.0, -995.0), (600.0, 0.0));
        assert_eq!(touches(sim.steps(256)).map(|list| list.len()), [1, 0]);
    }
}

#[test]
fn fast_balls_touch_at_the_exact_time_and_each_hears_when_the_other_is_gone() {
    let mut sim = alone();
    let first = sim.ball(Ball::new(5.0).solid(), (0.0, 0.0), (50_000.0, 0.0));
    let second = sim.spawn((Ball::new(5.0).solid(), TouchEvents, at(110.0, 0.0)));
    let [began, ended] = touches(sim.steps(1));
    for list in [began, ended] {
        let [(other, time)] = list[..] else { panic!("not one event") };
        assert_eq!(other, second);
        assert_close(time, 0.002, 1e-7);
    }
    for keeper in [0, 1] {
        let pair = [0.0, 10.0].map(|x| {
            sim.spawn((Ball::new(5.0).solid(), TouchEvents, at(x, 100.0 + 50.0 * keeper as f32)))
        });
        assert_eq!(touches(sim.steps(64)).map(|list| list.len()), [1, 0]);
        sim.entity(pair[1 - keeper]).despawn();
        let ends = sim.steps(2).take::<TouchEnded>();
        let [ended] = ends[..] else { panic!("not one end for {keeper}: {ends:?}") };
        assert_eq!((ended.ball, ended.other), (pair[keeper], pair[1 - keeper]));
    }
    assert_eq!(sim.velocity(first), Vec2::ZERO);

    let pair = [0.0, 10.0].map(|x| sim.spawn((Ball::new(5.0).solid(), TouchEvents, at(x, 300.0))));
    assert_eq!(touches(sim.steps(2)).map(|list| list.len()), [1, 0]);
    pair.into_iter().for_each(|ball| sim.entity(ball).despawn());
    assert_eq!(touches(sim.steps(2)).map(|list| list.len()), [0, 1]);
}

#[test]
fn touches_in_a_pile_alternate_match_its_geometry_and_change_no_flight() {
    let places = [false, true].map(|listens| {
        let (mut sim, mut dice) = (alone().gravity(GRAVITY), Dice::new(1));
        sim.spawn((
            Wall::rectangle(100.0, 600.0).hollow(),
            BounceMaterial::new(0.5).with_friction(0.2),
        ));
        let soft = (Ball::new(9.0).solid().with_drag(20.0), BounceMaterial::new(0.5));
        let balls: Vec<_> = (0..30)
            .map(|k| {
                sim.spawn((
                    soft,
                    BallPosition(
                        vec2(22.0 * (k % 4) as f32 - 33.0, 22.0 * (k / 4) as f32) + dice.point(1.9),
                    ),
                ))
            })
            .collect();
        balls.iter().filter(|_| listens).for_each(|&ball| _ = sim.entity(ball).insert(TouchEvents));
        sim.steps(512);
        let mut told: Vec<_> =
            sim.take::<TouchBegan>().iter().map(|it| (it.ball, it.other, it.time, true)).collect();
        told.extend(sim.take::<TouchEnded>().iter().map(|it| (it.ball, it.other, it.time, false)));
        told.sort_by(|a, b| a.2.total_cmp(&b.2));
        assert_eq!(told.is_empty(), !listens);
        for (a, b) in (0..30).flat_map(|b| (0..b).map(move |a| (a, b))).filter(|_| listens) {
            let own: Vec<bool> = told
                .iter()
                .filter(|it| (it.0, it.1) == (balls[a], balls[b]))
                .map(|it| it.3)
                .collect();
            assert!(own.iter().enumerate().all(|(rank, &began)| began == (rank % 2 == 0)));
            let gap = sim.position(balls[a]).distance(sim.position(balls[b])) - 18.0;
            assert!(if own.len() % 2 == 1 { gap < 0.2 } else { gap > 0.0 }, "{gap}");
        }
        balls.iter().map(|&ball| sim.position(ball)).collect::<Vec<_>>()
    });
    assert_eq!(places[0], places[1]);
}

#[test]
fn bricks_break_by_touch_as_a_ball_slides_on_to_each() {
    for (hz, gravity, hits) in [(64.0, Vec2::ZERO, 1), (5.0, Vec2::ZERO, 1), (64.0, GRAVITY, 3)] {
        let mut sim = alone().gravity(gravity).hz(hz);
        let row = bricks(&mut sim, (Breakable::new(hits).by_touch().kept(), TouchEvents));
        sim.ball(Ball::new(5.0), (10.0, 5.0), (100.0, 0.0));
        let broken = sim.steps(2 * hz as usize).take::<WallBroken>();
        assert!(row.iter().all(|&brick| sim.get::<Breakable>(brick).hits == hits - 1), "{hz}");
        assert_eq!(broken.len(), if hits == 1 { 10 } else { 0 });
        for (k, broke) in broken.iter().enumerate() {
            assert_close(broke.time as f32, (0.2 * k as f32 - 0.1).max(0.0), 1e-3);
        }
        assert!(sim.take::<Bounced>().is_empty());
    }
}

#[test]
fn brick_that_breaks_by_touch_still_returns_a_ball_and_counts_it_once() {
    for hits in [1, 2] {
        let mut sim = alone();
        let brick = sim.spawn((floor(), Breakable::new(hits).by_touch().kept(), TouchEvents));
        let ball = sim.ball(Ball::new(5.0), (0.0, 30.0), (10.0, -100.0));
        assert_near(sim.steps(32).velocity(ball), (10.0, 100.0), 1e-3);
        assert_eq!(sim.get::<Breakable>(brick).hits, hits - 1);
        assert_eq!(touches(&mut sim).map(|list| list.len()), [1, 1]);
    }
}

#[test]
fn slow_impact_sets_off_no_kick_and_breaks_nothing() {
    for (speed, leaves, hits_left) in [(79.0, 79.0, 5), (81.0, 681.0, 4)] {
        for ball in [Ball::new(5.0), Ball::new(5.0).solid()] {
            let mut sim = alone();
            let wall = sim.spawn((
                floor(),
                BounceResponse::Kick(600.0),
                Breakable::new(5),
                LeastImpact(80.0),
            ));
            let ball = sim.ball(ball, (0.0, 20.0), (500.0, -speed));
            assert_near(sim.steps(32).velocity(ball), (500.0, leaves), 1e-3);
            assert_eq!(sim.get::<Breakable>(wall).hits, hits_left);
        }
    }
}

#[test]
fn least_impact_that_is_not_a_speed_is_rejected() {
    let mut sim = alone();
    let wall = sim.spawn((floor(), LeastImpact(f32::NAN)));
    let [rejected] = sim.steps(1).take::<InputRejected>()[..] else { panic!("not one report") };
    assert_eq!((rejected.entity, rejected.fault), (wall, Fault::NotFinite("least impact")));
}
