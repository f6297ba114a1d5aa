//! Reasons, best efforts and bad input.

use bevy::ecs::entity_disabling::Disabled;

use crate::*;

#[test]
fn answer_gives_velocity_time_and_point() {
    let mut sim = alone();
    let target = sim.mark((410.0, 20.0), (0.0, 150.0));
    let gun = sim.spawn((TargetLead::new(target, 250.0), at(10.0, 20.0)));
    assert_shot(sim.steps(1).shot(gun), 2.0, (200.0, 150.0));
    let shot = sim.shot(gun).unwrap();
    assert_near(shot.point, (410.0, 320.0), 1.0e-3);
    assert_eq!((shot.muzzle, shot.delay, shot.banks), (vec2(10.0, 20.0), 0.0, 0));
}

#[test]
fn slow_bullet_gets_the_closest_approach() {
    let mut sim = alone();
    // The gap, |(400, 250 t)| - 150 t, is least at t = 1.2.
    let target = sim.mark((400.0, 0.0), (0.0, 250.0));
    let miss = sim.solve(150.0, target).unwrap_err();
    assert_eq!(miss.reason, NoInterceptReason::TooSlow);
    assert_shot(Ok(miss.best_effort.unwrap()), 1.2, (120.0, 90.0));
}

#[test]
fn mortar_out_of_range_still_aims_high_and_towards_the_target() {
    let mut sim = alone().gravity(vec2(0.0, -100.0));
    let target = sim.mark((630.0, 0.0), (0.0, 0.0));
    let miss = sim.solve(Gun::new(250.0).with_bullet(Ball::new(0.0)), target).unwrap_err();
    assert_near(miss.best_effort.unwrap().velocity.normalize(), Vec2::ONE.normalize(), 0.01);
}

#[test]
fn target_inside_the_barrel_is_too_close() {
    let mut sim = alone();
    let target = sim.mark((0.0, 10.0), (0.0, 0.0));
    let miss = sim.solve(Gun::new(100.0).with_barrel(20.0), target).unwrap_err();
    assert_eq!(miss.reason, NoInterceptReason::TooClose);
    assert_near(miss.best_effort.unwrap().velocity, (0.0, 100.0), 1.0e-3);
}

#[test]
fn lost_target_leaves_a_reason_and_no_aim() {
    let mut sim = alone();
    let target = sim.mark((100.0, 0.0), (0.0, 0.0));
    let gun = sim.spawn((TargetLead::new(target, 100.0), Turret::default()));
    assert!(sim.steps(1).get::<Turret>(gun).is_on_target());
    sim.entity(target).insert(Disabled);
    assert_eq!(sim.steps(1).shot(gun), Err(NoInterceptReason::TargetGone.into()));
    sim.entity(target).despawn();
    assert_eq!(sim.steps(1).shot(gun), Err(NoInterceptReason::TargetGone.into()));
    assert!(!sim.get::<Turret>(gun).is_on_target());
    sim.edit::<TargetLead>(gun).target = None;
    assert_eq!(sim.steps(1).shot(gun), Err(NoInterceptReason::NoTarget.into()));
}

#[test]
fn bad_gun_gives_a_reason_no_aim_and_one_report() {
    let numbers = [0.0, -1.0, f32::NAN, f32::INFINITY];
    let sound = Gun::new(100.0);
    let others = [
        sound.with_delay(-1.0),
        sound.with_barrel(f32::NAN),
        sound.with_max_range(f32::NAN),
        sound.with_muzzle_offset(Vec2::INFINITY),
        sound.with_bullet(Ball::new(-1.0)),
    ];
    for bad in numbers.map(Gun::new).into_iter().chain(numbers.map(Gun::timed)).chain(others) {
        let mut sim = alone();
        let target = sim.mark((100.0, 0.0), (0.0, 0.0));
        let gun = sim.spawn(TargetLead::new(target, sound));
        sim.steps(1).edit::<TargetLead>(gun).gun = bad;
        assert_eq!(sim.steps(4).shot(gun), Err(NoInterceptReason::InvalidInput.into()));
        let named: Vec<_> = sim.take::<InputRejected>().iter().map(|it| it.entity).collect();
        assert_eq!(named, [gun]);
        assert_eq!(reason(sim.solve(bad, target)), NoInterceptReason::InvalidInput);
        sim.edit::<TargetLead>(gun).gun = sound;
        assert_shot(sim.steps(1).shot(gun), 1.0, (100.0, 0.0));
    }
}

#[test]
fn bad_target_gives_a_reason_and_one_report_that_names_it() {
    for (place, velocity) in [((f32::NAN, 0.0), (0.0, 0.0)), ((9.0, 0.0), (0.0, f32::INFINITY))] {
        let mut sim = alone();
        let target = sim.mark(place, velocity);
        let guns = [0; 2].map(|_| sim.spawn(TargetLead::new(target, 100.0)));
        assert_eq!(sim.steps(4).shot(guns[1]), Err(NoInterceptReason::InvalidInput.into()));
        let named: Vec<_> = sim.take::<InputRejected>().iter().map(|it| it.entity).collect();
        assert_eq!(named, [target]);
    }
}

#[test]
fn extreme_but_legal_numbers_give_no_nan() {
    let (mut sim, mut dice) = (alone().gravity(GRAVITY), Dice::new(1));
    sim.spawn(Wall::rectangle(800.0, 600.0).hollow());
    let mut number = || [0.0_f32, 1.0e-30, 1.0e-3, 1.0, 300.0, 1.0e9][dice.usize(..6)];
    for round in 0..1500 {
        let pace = number().max(1.0e-30);
        let bullet = Ball::new(number()).with_drag(number()).with_gravity_scale(number().min(1.0));
        let mut gun = if round % 5 == 0 { Gun::timed(pace) } else { Gun::new(pace) }
            .with_bullet(bullet)
            .with_barrel(number())
            .with_delay(number())
            .with_arc(if round % 4 == 0 { ShotArc::High } else { ShotArc::Low })
            .with_budget(20_000);
        (gun.banks, gun.inherits_velocity) = ([None, Some(0), Some(2)][round % 3], round % 7 < 3);
        let from = Shooter::moving(vec2(number(), 0.0), vec2(0.0, number()));
        let (point, motion) = (vec2(number(), -number()), TargetMotion::new(vec2(number(), 0.0)));
        let shot = sim.query(|lead| lead.solve_at(from, &gun, point, motion));
        if let Some(aim) = shot.map_or_else(|miss| miss.best_effort, Some) {
            let vectors = [aim.velocity, aim.bullet_velocity, aim.muzzle, aim.point];
            assert!(vectors.iter().all(|it| it.is_finite()) && aim.time >= 0.0, "{gun:?} {aim:?}");
        }
    }
}
