//! Balls that the game steers.

use crate::prelude::*;

const KINDS: [Ball; 2] = [Ball::new(10.0), Ball::new(10.0).solid()];

/// A world with gravity, for each tick rate, and each kind of ball.
fn worlds() -> impl Iterator<Item = (Sim, Ball)> {
    RATES.into_iter().flat_map(|hz| KINDS.map(|ball| (alone().gravity(GRAVITY).hz(hz), ball)))
}

fn runner(sim: &mut Sim, ball: Ball, place: (f32, f32), speed: f32) -> Entity {
    sim.spawn((ball, BallWalker::new(vec2(speed, 0.0)).falling(), at(place.0, place.1)))
}

fn ground(sim: &Sim, walker: Entity) -> Option<Entity> {
    sim.get::<WalkerContacts>(walker).ground().map(|it| it.entity)
}

#[test]
fn walker_slides_along_a_wall_with_no_impact_and_goes_on_past_its_end() {
    for (mut sim, ball) in worlds() {
        let wall = (Wall::rectangle(200.0, 20.0), BounceMaterial::new(1.0).with_friction(0.9));
        let wall = sim.spawn((wall, at(0.0, -10.0)));
        let walker = sim.spawn((ball, BallWalker::new(vec2(80.0, -60.0)), at(0.0, 20.0)));
        assert_near(sim.seconds(1.0).position(walker), (80.0, 10.0), 1e-3);
        let contacts: Vec<_> = sim.get::<WalkerContacts>(walker).iter().copied().collect();
        let [WalkerContact { entity, normal, is_ground: false, .. }] = contacts[..] else {
            panic!("{contacts:?}")
        };
        assert_eq!((entity, normal), (wall, Vec2::Y));
        // Round the corner the angle φ from the normal to the way back grows as r dφ/dt = w sin φ. That takes
        // (r / w) ln(1 / tan(φ₀ / 2)) to a right angle, and tan(φ₀ / 2) is a half.
        let free = 2.0 - 1.25 - 0.1 * ops::ln(2.0);
        let wanted = vec2(106.0, 8.0) + vec2(80.0, -60.0) * free;
        assert_near(sim.seconds(1.0).position(walker), wanted, 0.01);
        assert_eq!(sim.take::<Bounced>(), []);
    }
}

#[test]
fn walker_that_is_steered_once_a_frame_keeps_to_its_wall() {
    for rate in [30.0, 60.0, 144.0] {
        let mut sim = alone().frames_per_second(rate);
        sim.add_systems(Update, |mut it: Single<&mut BallWalker>| {
            it.velocity = vec2(300.0, -300.0)
        });
        sim.spawn(floor());
        let walker = sim.spawn((KINDS[1], BallWalker::default(), at(0.0, 10.0)));
        (0..60).for_each(|_| assert_close(sim.steps(1).position(walker).y, 10.0, 1e-3));
        assert!(sim.position(walker).x > 100.0);
    }
}

#[test]
fn walker_that_holds_towards_a_side_wall_still_strikes_what_it_falls_on() {
    for rank in 0..3 {
        for (mut sim, ball) in worlds() {
            sim.spawn(Wall::segment(vec2(10.0, -900.0), vec2(10.0, 900.0)));
            let (pad, walker) = (sim.spawn(floor()), runner(&mut sim, ball, (0.0, 29.6), 400.0));
            // It lands after 0.2 s, at 196.
            let wanted = match rank {
                0 => (sim.entity(pad).insert(BounceResponse::Kick(500.0)), 10.0 + 150.0 - 44.1).1,
                1 => (sim.entity(pad).insert(Breakable::new(1)), 10.0 - 44.1).1,
                _ => (sim.entity(walker).insert(BounceMaterial::new(0.9)), 10.0 + 52.92 - 44.1).1,
            };
            assert_near(sim.seconds(0.5).position(walker), (0.0, wanted), 0.01);
            assert_eq!((sim.take::<Bounced>().len(), ground(&sim, walker)), (1, None));
            assert_eq!(sim.get::<WalkerContacts>(walker).iter().next().unwrap().normal, -Vec2::X);
        }
    }
}

#[test]
fn idle_walker_is_carried_by_a_ferry_or_a_belt_and_lands_on_the_same_spot_after_a_jump() {
    for is_belt in [false, true] {
        for (mut sim, ball) in worlds() {
            let (ferry, walker) = (sim.spawn(floor()), runner(&mut sim, ball, (0.0, 10.0), 0.0));
            if is_belt {
                sim.entity(ferry).insert(Belt(60.0));
            } else {
                sim.entity(ferry).insert(WallDrive::default().with_velocity(vec2(60.0, 0.0)));
            }
            assert_near(sim.seconds(1.0).position(walker), (60.0, 10.0), 0.01);
            assert!(sim.get::<BallState>(walker).is_at_rest());
            assert_near(
                sim.get::<WalkerContacts>(walker).ground().unwrap().velocity,
                (60.0, 0.0),
                0.1,
            );
            sim.edit::<BallVelocity>(walker).y = 392.0;
            assert_near(sim.seconds(0.5).position(walker), (90.0, 83.5), 0.02);
            assert_eq!(ground(&sim, walker), None);
            assert_near(sim.seconds(0.5).position(walker), (120.0, 10.0), 0.03);
            assert_eq!(ground(&sim, walker), Some(ferry));
        }
    }
}

#[test]
fn walker_that_is_seen_from_above_is_carried_by_a_floor_and_feels_no_gravity() {
    for (mut sim, ball) in worlds() {
        sim.spawn((Wall::rectangle(200.0, 900.0), Zone::default().with_floor(vec2(0.0, 30.0))));
        let walker = sim.spawn((ball.with_drag(50.0), BallWalker::new(vec2(125.0, 0.0))));
        assert_near(sim.seconds(2.0).position(walker), (250.0, 24.0), 0.01);
    }
}

#[test]
fn walker_climbs_a_slope_at_its_pace_stands_on_it_and_is_stopped_by_a_steep_one() {
    for (mut sim, ball) in worlds() {
        let hill = [(-99.0, 0.0), (20.0, 0.0), (220.0, 150.0), (250.0, 190.0)].map(Vec2::from);
        let hill = sim.spawn(Wall::polyline(hill));
        let walker = runner(&mut sim, ball, (0.0, 10.0), 100.0);
        // On a slope of 3 in 4, its centre is 12.5 above the line.
        assert_near(sim.seconds(1.0).position(walker), (100.0, 72.5), 0.01);
        sim.edit::<BallWalker>(walker).velocity.x = 0.0;
        assert_near(sim.seconds(1.0).position(walker), (100.0, 72.5), 0.01);
        assert_eq!((sim.velocity(walker), ground(&sim, walker)), (Vec2::ZERO, Some(hill)));
        sim.edit::<BallWalker>(walker).velocity.x = 100.0;
        // There it is 10 from both slopes.
        assert_near(
            sim.seconds(2.0).position(walker),
            vec2(220.0, 150.0) + vec2(-1.0, 1.0) * (50.0 / 7.0),
            0.01,
        );
        sim.edit::<BallWalker>(walker).velocity.x = -200.0;
        assert_near(sim.seconds(1.5).position(walker), (220.0 - 50.0 / 7.0 - 300.0, 10.0), 0.01);
        assert_eq!(sim.take::<Bounced>(), []);
    }
}

#[test]
fn walker_that_runs_off_a_ledge_falls_on_a_parabola() {
    for (mut sim, ball) in worlds() {
        sim.spawn((Wall::rectangle(200.0, 20.0), at(0.0, -10.0)));
        let walker = runner(&mut sim, ball, (0.0, 10.0), 250.0);
        assert_near(sim.seconds(1.0).position(walker), (250.0, 10.0 - 490.0 * 0.36), 0.02);
    }
}

#[test]
fn walker_stands_on_a_ball() {
    for hz in RATES {
        for crate_ball in [Ball::new(30.0).solid(), Ball::new(30.0).immovable()] {
            for own in [KINDS[1], KINDS[1].immovable()] {
                let mut sim = alone().gravity(GRAVITY).hz(hz);
                sim.spawn((floor(), DEAD));
                let below = sim.spawn((crate_ball, at(0.0, 30.0)));
                let walker = runner(&mut sim, own, (0.0, 70.5), 0.0);
                if own.immovable && !crate_ball.immovable {
                    continue;
                }
                assert_near(sim.seconds(2.0).position(walker), (0.0, 70.0), 0.1);
                assert_eq!(ground(&sim, walker), Some(below), "{hz} Hz, {own:?}");
            }
        }
    }
}

#[test]
fn two_walkers_that_cannot_be_moved_block_each_other() {
    for (hz, speed) in RATES.into_iter().flat_map(|hz| [(hz, 0.0), (hz, 50.0)]) {
        let mut sim = alone().hz(hz);
        let both = [(-50.0, 150.0), (50.0, -speed)].map(|(x, speed)| {
            sim.spawn((KINDS[1].immovable(), BallWalker::new(vec2(speed, 0.0)), at(x, 0.0)))
        });
        let met = -50.0 + 150.0 * 80.0 / (150.0 + speed);
        assert_near(sim.seconds(2.0).position(both[0]), (met, 0.0), 0.01);
        assert_near(sim.position(both[1]), (met + 20.0, 0.0), 0.01);
        assert_eq!(sim.take::<BallStalled>(), []);
    }
}

#[test]
fn ball_on_waypoints_keeps_to_its_road_when_it_is_struck() {
    for (mut sim, _) in worlds() {
        let road = Waypoints::new([vec2(900.0, 0.0)], 4.0);
        let creep = sim.spawn((KINDS[1], road));
        sim.ball(KINDS[1].with_gravity_scale(0.0), (3.0, -100.0), (0.0, 700.0));
        assert_near(sim.seconds(2.0).position(creep), (8.0, 0.0), 1e-3);
        assert_eq!(sim.take::<Bounced>().len(), 1);
    }
}

#[test]
fn velocity_that_is_written_in_every_step_is_still_a_stroke() {
    let mut sim = alone();
    sim.spawn(floor());
    let wave: Vec<_> = (0..20_u8)
        .map(|rank| {
            let shot = Projectile::default().with_bounces(0).kept();
            sim.spawn((Ball::new(2.0), shot, at(0.0, 20.0 + f32::from(rank))))
        })
        .collect();
    for step in 0..128_u8 {
        for &bullet in &wave {
            sim.edit::<BallVelocity>(bullet).0 = vec2(900.0 * ops::sin(step.into()), -40.0);
        }
        sim.steps(1);
    }
    assert_eq!(sim.take::<BallSpent>().len(), 20);

    let served = sim.ball(KINDS[0], (0.0, 11.0), (300.0, 0.0));
    sim.steps(2).edit::<BallVelocity>(served).0 = Vec2::ZERO;
    sim.steps(1).edit::<BallVelocity>(served).0 = vec2(0.0, -300.0);
    assert_eq!(sim.steps(1).velocity(served), vec2(0.0, 300.0));
}

#[test]
fn snapshot_steers_a_walker_as_the_game_does() {
    for (mut sim, ball) in worlds() {
        sim.spawn(Wall::circle(200.0).hollow());
        let walker = runner(&mut sim, ball, (0.0, -150.0), 90.0);
        let mut ahead = sim.seconds(1.0).ask(|it: PathPreview| it.snapshot());
        ahead.steer(walker, vec2(-120.0, 0.0)).unwrap();
        ahead.run_for(1.0).unwrap();
        sim.edit::<BallWalker>(walker).velocity.x = -120.0;
        assert_eq!(ahead.ball(walker).unwrap().position, sim.seconds(1.0).position(walker));
        assert_near(sim.position(walker), (-30.0, -f32::sqrt(190.0 * 190.0 - 900.0)), 0.05);
    }
}

#[test]
fn walker_with_a_bad_value_is_reported_and_goes_on_once_that_is_mended() {
    for bad in [BallWalker::new(Vec2::NAN), BallWalker::default().with_steepest_slope(45.0)] {
        let mut sim = alone();
        let walker = sim.spawn((KINDS[1], BallWalker::default()));
        sim.steps(2).entity(walker).insert(bad);
        assert_eq!(sim.steps(3).take::<InputRejected>().len(), 1);
        sim.entity(walker).insert(BallWalker::new(vec2(64.0, 0.0)));
        assert_near(sim.steps(3).position(walker), (3.0, 0.0), 1e-4);
    }
}
