//! One event tells of a projectile's hit on anything.

use crate::prelude::*;

const KINDS: [Ball; 3] = [Ball::new(2.0), Ball::new(2.0).sensor(), Ball::new(2.0).solid()];
const CREEP: Ball = Ball::new(8.0);

/// Each is 8 in radius.
fn targets() -> [fn(&mut Sim, f32) -> Entity; 7] {
    [
        |sim, x| sim.spawn((CREEP, at(x, 0.0))),
        |sim, x| sim.spawn((CREEP.sensor(), at(x, 0.0))),
        |sim, x| sim.spawn((Wall::circle(8.0), WallSensor::Edge, at(x, 0.0))),
        |sim, x| sim.spawn((Wall::circle(8.0).hitbox(), at(x, 0.0))),
        |sim, x| sim.spawn((Wall::circle(8.0), BounceResponse::PassThrough, at(x, 0.0))),
        |sim, x| sim.spawn((CREEP.immovable(), at(x, 0.0))),
        |sim, x| sim.spawn((Wall::circle(8.0), at(x, 0.0))),
    ]
}

fn fire(sim: &mut Sim, ball: Ball, projectile: Projectile) -> Entity {
    sim.spawn((ball, projectile, BallVelocity(vec2(100.0, 0.0))))
}

#[test]
fn any_shot_hits_any_target_once_as_they_touch() {
    for (hz, ball) in [2.0, 10.0, 64.0].into_iter().flat_map(|hz| KINDS.map(|ball| (hz, ball))) {
        for (rank, target) in targets().into_iter().enumerate() {
            let mut sim = alone().hz(hz);
            // They touch on the very end of a step.
            let (target, shot) = (target(&mut sim, 60.0), fire(&mut sim, ball, default()));
            let hits = sim.seconds(1.0).take::<ProjectileHit>();
            let [hit] = hits[..] else { panic!("{hz} Hz, {:?}, {rank}: {hits:?}", ball.kind) };
            assert_eq!((hit.ball, hit.other), (shot, target));
            assert_close(hit.time as f32, 0.5, 1e-5);
            assert_near(hit.position, (50.0, 0.0), 1e-3);
        }
    }
}

#[test]
fn pierces_count_each_thing_that_a_shot_passes_through() {
    for (hz, pierces) in RATES.into_iter().flat_map(|hz| [(hz, 0_u8), (hz, 1)]) {
        for (ball, target) in KINDS[..2].iter().flat_map(|&it| (0..5).map(move |rank| (it, rank))) {
            let mut sim = alone().hz(hz);
            // Of several kinds, and at 2 Hz all within one step.
            let row = [(0, 12.0), (2, 30.0), (1, 48.0)];
            let row = row.map(|(kind, x)| targets()[(target + kind) % 5](&mut sim, x));
            let brick = sim.spawn((Wall::circle(1.0), Breakable::new(1), at(45.0, 0.0)));
            let limits = Projectile::default().with_pierces(pierces.into()).kept();
            let shot = fire(&mut sim, ball, limits);
            let hit: Vec<_> =
                sim.seconds(1.0).take::<ProjectileHit>().iter().map(|it| it.other).collect();
            assert_eq!(hit, row[..=pierces.into()], "{hz} Hz, {:?}, {target}", ball.kind);
            let [spent] = sim.take::<BallSpent>()[..] else { panic!("it is spent once") };
            assert_eq!((spent.cause, spent.other), (SpentBy::Pierces, hit.last().copied()));
            assert_near(sim.position(shot), (2.0 + 18.0 * f32::from(pierces), 0.0), 1e-3);
            assert_eq!(sim.get::<Breakable>(brick).hits, 1);
            assert_eq!(sim.take::<SensorEntered>().len(), sim.take::<SensorExited>().len());
        }
    }
}

#[test]
fn shot_hits_no_other_layer_no_zone_no_fellow_and_nothing_that_it_starts_in() {
    let mut sim = alone();
    sim.spawn((CREEP, Wall::circle(9.0).hitbox()));
    sim.spawn((CREEP, BounceLayers::new(2, 2), at(30.0, 0.0)));
    sim.spawn((Wall::circle(5.0).hitbox(), BounceLayers::new(2, 2), at(30.0, 0.0)));
    sim.spawn((Wall::circle(5.0), Zone::default(), at(50.0, 0.0)));
    sim.spawn((CREEP, Projectile::default(), at(70.0, 0.0)));
    let shot = fire(&mut sim, KINDS[0], Projectile::default().with_pierces(0));
    assert_eq!(sim.seconds(1.0).take::<ProjectileHit>(), []);
    assert_near(sim.position(shot), (100.0, 0.0), 1e-3);
}

#[test]
fn shot_that_a_ghost_spends_ends_there_in_its_preview_too() {
    let mut sim = alone().hz(2.0);
    let target = sim.ball(CREEP, (40.0, 0.0), (-20.0, 0.0));
    let shot = fire(&mut sim, KINDS[0], Projectile::default().with_pierces(0));
    let ahead = sim.ask(move |it: PathPreview| it.predict(Preview::of(shot), 1.0).unwrap());
    assert_eq!((ahead.hits[0].other, ahead.spent[0].other), (target, Some(target)));
    assert_near(ahead.paths[0].position, (25.0, 0.0), 1e-3);
    assert!(ahead.paths[0].points.iter().all(|point| point.x < 25.001));
}

#[test]
fn shot_that_sleeps_stays_where_it_is_when_a_ball_runs_into_it() {
    for (hz, kind) in RATES.into_iter().flat_map(|hz| KINDS.map(|kind| (hz, kind))) {
        for (pierces, has_bystander) in [(0, false), (0, true), (1, false), (1, true)] {
            let (mut sim, place) = (alone().hz(hz), vec2(50.0, 0.0));
            if has_bystander {
                sim.spawn((CREEP, at(-500.0, 0.0), BallVelocity(Vec2::Y), SmoothMotion::default()));
            }
            let limits = Projectile::default().with_pierces(pierces);
            let mine = sim.spawn((CREEP, limits, at(place.x, 0.0), SmoothMotion::default()));
            sim.spawn((kind, BallVelocity(vec2(100.0, 0.0)), SmoothMotion::default()));
            let ahead = sim.ask(move |it: PathPreview| it.predict(Preview::of(mine), 1.0).unwrap());
            assert_eq!((ahead.hits.len(), ahead.spent.len()), (1, usize::from(pierces == 0)));
            ahead.paths[0].points.iter().for_each(|&point| assert_eq!(point, place));
            for _ in 0..hz as usize {
                let drawn = sim.steps(1).world().get::<Transform>(mine);
                assert!(drawn.is_none_or(|it| it.translation.xy() == place), "{drawn:?}");
            }
            assert_close(sim.take::<ProjectileHit>()[0].time as f32, 0.4, 1e-5);
        }
    }
}

#[test]
fn impulse_and_force_are_divided_by_the_mass_and_last_one_step() {
    for (hz, ball) in RATES.into_iter().flat_map(|hz| KINDS.map(|ball| (hz, ball))) {
        let (mut sim, dt) = (alone().hz(hz), hz.recip() as f32);
        let mut push = BallPush::from_impulse(vec2(40.0, 0.0));
        push.force = vec2(0.0, 800.0);
        let ball = sim.spawn((ball.with_mass(4.0), push));
        let ahead = sim.ask(move |it: PathPreview| it.predict(Preview::of(ball), 1.0).unwrap());
        assert_near(sim.seconds(1.0).velocity(ball), (10.0, 200.0 * dt), 1e-4);
        assert_near(sim.position(ball), (10.0, 200.0 * dt * (1.0 - 0.5 * dt)), 1e-4);
        assert_eq!(ahead.paths[0].position, sim.position(ball));
        assert_eq!(*sim.get::<BallPush>(ball), BallPush::default());
    }
}

#[test]
fn hit_on_a_ball_that_sleeps_has_the_bits_of_one_on_a_ball_that_is_kept_awake() {
    let [asleep, awake] = [false, true].map(|is_kept_awake| {
        let mut sim = alone();
        let target = sim.ball(CREEP.with_drag(333.0), (90.1, 0.3), (37.7, 1.9));
        fire(sim.seconds(0.5), KINDS[0], default());
        for _ in 0..64 {
            if is_kept_awake {
                sim.edit::<Ball>(target).set_changed();
            }
            sim.steps(1);
        }
        sim.take::<ProjectileHit>()[0].time
    });
    assert_eq!(asleep, awake);
}
