use crate::prelude::*;

fn upright(x: f32) -> Wall {
    Wall::segment(vec2(x, -500.0), vec2(x, 500.0))
}

fn fire(sim: &mut Sim, ball: Ball, parts: impl Bundle, speed: f32) -> Entity {
    sim.spawn((ball, parts, BallVelocity(vec2(speed, 0.0))))
}

#[test]
fn range_is_the_length_of_the_path_and_a_spent_ball_is_despawned() {
    for hz in RATES {
        let mut sim = alone().hz(hz).gravity(vec2(0.0, -100.0));
        // It rises 50, and falls 32 in 0.8 s.
        let limits = Projectile::default().with_range(82.0);
        let ball = sim.spawn((Ball::new(1.0), limits, BallVelocity(vec2(0.0, 100.0))));
        let [spent] = sim.seconds(2.0).take::<BallSpent>()[..] else { panic!() };
        assert_eq!((spent.cause, spent.other), (SpentBy::Range, None));
        assert_close(spent.time as f32, 1.8, 1e-5);
        assert_near(spent.position, (0.0, 18.0), 1e-3);
        assert!(sim.world().get_entity(ball).is_err());
    }
}

#[test]
fn lifetime_that_ends_with_a_step_ends_in_it_and_a_kept_ball_can_be_fired_again() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let limits = Projectile::default().with_lifetime(1.0).kept();
        let ball = fire(&mut sim, Ball::new(1.0), limits, 70.0);
        assert_eq!(sim.seconds(1.0).get::<Projectile>(ball).spent, Some(SpentBy::Lifetime));
        assert_near(sim.seconds(1.0).position(ball), (70.0, 0.0), 1e-3);
        sim.entity(ball).insert((limits, BallVelocity(vec2(30.0, 0.0))));
        assert_near(sim.seconds(2.0).position(ball), (100.0, 0.0), 2e-3);
        assert_eq!(sim.take::<BallSpent>().len(), 2);
    }
}

#[test]
fn one_bullet_strikes_one_ball_of_a_row_and_does_its_damage() {
    let mut sim = alone();
    let row = [50.0, 70.0]
        .map(|x| sim.ball(Ball::new(5.0).solid().with_mass(1e-3), (x, 0.0), (0.0, 0.0)));
    sim.entity(row[1]).insert(BounceLayers::new(1, 0b10));
    let once = Projectile::default().with_bounces(0).with_damage(3);
    fire(&mut sim, Ball::new(1.0).solid(), (once, BounceLayers::new(0b11, 1)), 9000.0);
    let brick = sim.spawn((upright(-30.0), Breakable::new(5)));
    fire(&mut sim, Ball::new(1.0), once, -9000.0);
    let spent = sim.steps(1).take::<BallSpent>();
    assert_eq!(spent.iter().map(|it| it.other).collect::<Vec<_>>(), [Some(brick), Some(row[0])]);
    assert_eq!((sim.get::<Breakable>(brick).hits, sim.velocity(row[1])), (2, Vec2::ZERO));
}

#[test]
fn own_response_and_hook_decide_a_balls_impacts() {
    let mut sim = alone();
    let walls = [100.0, 200.0, 300.0].map(|x| sim.spawn(upright(x)));
    let arrow = fire(&mut sim, Ball::new(1.0), BounceResponse::Stick, 900.0);
    let limits = Projectile::default().with_pierces(1).kept();
    let slug = fire(&mut sim, Ball::new(1.0), (BounceResponse::PassThrough, limits), 900.0);
    let hook = BounceHook::new(|impact| Reaction::Velocity(0.5 * impact.rebound));
    let soft = fire(&mut sim, Ball::new(1.0), hook, 198.0);
    sim.seconds(1.0);
    assert_eq!(sim.get::<StuckTo>(arrow).wall, walls[0]);
    assert_near(sim.position(slug), (199.0, 0.0), 1e-3);
    assert_near(sim.position(soft), (49.5, 0.0), 1e-3);
    sim.entity(soft).remove::<BounceHook>().insert(BallVelocity(vec2(198.0, 0.0)));
    assert_near(sim.seconds(1.0).velocity(soft), (-198.0, 0.0), 1e-3);
}

#[test]
fn immovable_ball_kicks_as_a_bumper_and_a_slug_passes_through_solid_balls() {
    let mut sim = alone();
    sim.spawn((Ball::new(9.0).immovable(), at(50.0, 0.0), BounceResponse::Kick(70.0)));
    let ball = fire(&mut sim, Ball::new(1.0).solid(), (), 100.0);
    let row = [50.0, 70.0, 90.0].map(|x| sim.ball(Ball::new(5.0).solid(), (x, 100.0), (0.0, 0.0)));
    let parts =
        (BounceResponse::PassThrough, Projectile::default().with_pierces(1), at(0.0, 100.0));
    fire(&mut sim, Ball::new(1.0).solid(), parts, 9000.0);
    assert_near(sim.seconds(1.0).velocity(ball), (-170.0, 0.0), 1e-3);
    let [spent] = sim.take::<BallSpent>()[..] else { panic!() };
    assert_eq!((spent.cause, spent.other), (SpentBy::Pierces, Some(row[1])));
    assert!(row.iter().all(|&it| sim.velocity(it) == Vec2::ZERO));
}

#[test]
fn bullet_ignores_its_shooter_until_it_is_clear_and_then_strikes_it() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        sim.spawn(upright(101.0));
        let tank = sim.spawn((Ball::new(20.0).immovable(), at(0.0, 0.0)));
        let tower = sim.spawn((Wall::circle(20.0), at(0.0, 200.0)));
        for (shooter, y) in [(tank, 0.0), (tower, 200.0)] {
            let parts =
                (BallState::fired_by(shooter), Projectile::default().with_bounces(1), at(-10.0, y));
            fire(&mut sim, Ball::new(1.0).solid(), parts, 1000.0);
        }
        let spent = sim.seconds(1.0).take::<BallSpent>();
        assert_eq!(spent.len(), 2);
        for spent in spent {
            assert_eq!(spent.other, Some(if spent.position.y == 0.0 { tank } else { tower }));
            assert_close(spent.time as f32, 0.189, 1e-5);
        }
    }
}

#[test]
fn bad_limit_is_reported() {
    let mut sim = alone();
    let ball = fire(&mut sim, Ball::new(1.0), Projectile::default().with_range(-1.0), 9.0);
    let [fault] = sim.steps(3).take::<InputRejected>()[..] else { panic!() };
    assert_eq!((fault.entity, fault.fault), (ball, Fault::Negative("range")));
}
