//! Clear lines and bank shots.

use crate::*;

fn marble(speed: f32) -> Gun {
    Gun::new(speed).with_bullet(Ball::new(5.0).with_gravity_scale(0.0))
}

/// A block between the origin and (400, 0), under a ceiling that a marble touches at y = 150.
fn hall(ceiling: BounceMaterial) -> Sim {
    let mut sim = Sim::new();
    sim.spawn((Wall::rectangle(20.0, 100.0), at(200.0, 0.0)));
    sim.spawn((floor(), at(0.0, 155.0), ceiling));
    sim
}

#[test]
fn clear_line_allows_for_the_bullets_radius() {
    let mut sim = alone();
    sim.spawn((Wall::rectangle(20.0, 20.0), at(200.0, 14.0)));
    let target = sim.mark((400.0, 0.0), (0.0, 0.0));
    assert_shot(sim.solve(marble(400.0).ignoring_walls(), target), 1.0, (400.0, 0.0));
    assert_shot(sim.solve(Gun::new(400.0).with_banks(0), target), 1.0, (400.0, 0.0));
    for gun in [marble(400.0), marble(400.0).with_banks(0)] {
        let miss = sim.solve(gun, target).unwrap_err();
        assert_eq!((miss.reason, miss.cut_short), (NoInterceptReason::Blocked, false));
        assert_shot(Ok(miss.best_effort.unwrap()), 1.0, (400.0, 0.0));
    }
}

#[test]
fn only_walls_that_would_stop_the_bullet_are_in_its_way() {
    let mut sim = alone();
    let screen = || segment((0.0, -50.0), (0.0, 50.0));
    sim.spawn((screen(), at(50.0, 0.0), WallSensor::Edge));
    sim.spawn((screen().hitbox(), at(100.0, 0.0)));
    sim.spawn((segment((0.0, 50.0), (0.0, -50.0)).one_way(), at(150.0, 0.0)));
    sim.spawn((screen(), at(200.0, 0.0), BounceLayers::new(0b10, u32::MAX)));
    let target = sim.mark((400.0, 0.0), (0.0, 0.0));
    sim.entity(target).insert(Wall::circle(30.0));
    let gun = marble(400.0).with_banks(0);
    assert_eq!(reason(sim.solve(gun, target)), NoInterceptReason::Blocked);
    let gun = gun.with_bullet_layers(BounceLayers::new(1, 1));
    assert_shot(sim.solve(gun, target), 1.0, (400.0, 0.0));
}

#[test]
fn blocked_low_arc_gives_way_to_the_lob() {
    let mut sim = alone().gravity(vec2(0.0, -100.0));
    sim.spawn(segment((300.0, -50.0), (300.0, 150.0)));
    let target = sim.mark((600.0, 0.0), (0.0, 0.0));
    let gun = Gun::new(250.0).with_bullet(Ball::new(2.0)).with_banks(0);
    assert_shot(sim.solve(gun, target), 4.0, (150.0, 200.0));
}

#[test]
fn shell_that_lands_on_a_resting_target_has_not_banked() {
    let mut sim = alone().gravity(vec2(0.0, -100.0));
    sim.spawn((floor(), at(0.0, -5.0)));
    for x in 1..60 {
        let x = 10.0 * x as f32;
        let target = sim.ball(Ball::new(5.0), (x, 0.0), (0.0, 0.0));
        for (arc, side) in [(ShotArc::Low, -1.0), (ShotArc::High, 1.0)] {
            let gun = Gun::new(250.0).with_bullet(Ball::new(5.0)).with_arc(arc).with_banks(0);
            let shot = sim.solve(gun, target).unwrap();
            // The range is 625 sin 2θ, and the time 5 sin θ.
            let cosine = (1.0 - f64::from(x * x) / 390_625.0).sqrt();
            assert_close(shot.time, (12.5 * (1.0 + side * cosine)).sqrt() as f32, 1.0e-3);
            assert_eq!(shot.banks, 0);
        }
    }
}

#[test]
fn bank_meets_a_still_or_a_moving_target() {
    let mut sim = hall(default());
    for velocity in [(0.0, 0.0), (100.0, -30.0)] {
        let target = sim.mark((400.0 - velocity.0, -velocity.1), velocity);
        let gun = marble(500.0).with_banks(2);
        let shot = sim.solve(gun, target);
        assert_shot(shot, 1.0, (400.0, 300.0));
        assert_eq!(shot.unwrap().banks, 1);
        sim.assert_arrives(&gun, shot);
    }
}

#[test]
fn soft_and_rough_walls_are_no_mirrors() {
    // Up at 300 for half a second, and down at 150 for one. The push is 450, so a friction of 0.2
    // takes 90 of the 400 along the wall.
    for (friction, x) in [(0.0, 600.0), (0.2, 510.0)] {
        let mut sim = hall(BounceMaterial::new(0.5).with_friction(friction));
        let (gun, target) = (marble(500.0).with_banks(1), sim.mark((x, 0.0), (0.0, 0.0)));
        let shot = sim.solve(gun, target);
        assert_shot(shot, 1.5, (400.0, 300.0));
        sim.assert_arrives(&gun, shot);
    }
}

#[test]
fn soft_bullet_banks_as_it_would_off_a_soft_wall() {
    let mut sim = hall(BounceMaterial::default());
    let gun = marble(500.0).with_banks(1).with_bullet_material(BounceMaterial::new(0.5));
    let target = sim.mark((600.0, 0.0), (0.0, 0.0));
    let shot = sim.solve(gun, target);
    assert_shot(shot, 1.5, (400.0, 300.0));
    sim.assert_arrives(&gun, shot);
}

#[test]
fn wall_so_rough_that_the_bullet_leaves_it_squarely_is_used_too() {
    let mut sim = alone();
    sim.spawn(segment((40.0, -99.0), (40.0, 30.0)));
    sim.spawn((floor(), at(0.0, 155.0), BounceMaterial::new(0.5).with_friction(2.0)));
    let target = sim.mark((112.5, 0.0), (0.0, 0.0));
    assert_shot(sim.solve(marble(500.0).with_banks(1), target), 1.125, (300.0, 400.0));
}

#[test]
fn small_rough_plate_far_away_is_found() {
    let mut sim = alone();
    sim.spawn((Wall::rectangle(20.0, 100.0), at(200.0, 0.0)));
    let rough = BounceMaterial::new(0.5).with_friction(0.2);
    sim.spawn((segment((1999.0, 1505.0), (2001.0, 1505.0)), rough));
    let target = sim.mark((5100.0, 0.0), (0.0, 0.0));
    assert_shot(sim.solve(marble(5000.0).with_banks(1), target), 1.5, (4000.0, 3000.0));
}

#[test]
fn two_banks_go_where_one_cannot() {
    let mut sim = Sim::new();
    // A corridor with a baffle from each side.
    for side in [1.0, -1.0] {
        sim.spawn((floor(), at(0.0, 155.0 * side)));
        let x = 400.0 - 200.0 * side;
        sim.spawn((segment((x, 100.0 * side), (x, -155.0 * side)), BounceResponse::Stop));
    }
    let target = sim.mark((800.0, 0.0), (0.0, 0.0));
    assert_eq!(reason(sim.solve(marble(500.0).with_banks(1), target)), NoInterceptReason::Blocked);
    let gun = marble(500.0).with_banks(2);
    let shot = sim.solve(gun, target);
    assert_shot(shot, 2.0, (400.0, 300.0));
    sim.assert_arrives(&gun, shot);
}

#[test]
fn falling_bullet_banks_off_the_floor_beyond_its_range() {
    let mut sim = Sim::new().gravity(vec2(0.0, -100.0));
    sim.spawn((floor(), at(0.0, -5.0)));
    // One and a half hops of (200, 150) end at the top of the second.
    let target = sim.mark((900.0, 112.5), (0.0, 0.0));
    let gun = Gun::new(250.0).with_bullet(Ball::new(5.0)).with_banks(1);
    let shot = sim.solve(gun, target);
    assert_shot(shot, 4.5, (200.0, 150.0));
    sim.assert_arrives(&gun, shot);
}

#[test]
fn search_says_when_its_budget_cut_it_short() {
    let mut sim = hall(default());
    let target = sim.mark((400.0, 0.0), (0.0, 0.0));
    let miss = sim.solve(marble(500.0).with_banks(2).with_budget(1), target).unwrap_err();
    assert_eq!((miss.reason, miss.cut_short), (NoInterceptReason::Blocked, true));
    assert!(!sim.solve(marble(500.0).with_banks(2), target).unwrap().cut_short);
}

#[test]
fn default_budget_covers_two_banks_among_a_hundred_walls() {
    let (mut sim, mut dice) = (alone(), Dice::new(2));
    sim.spawn(Wall::rectangle(1300.0, 1300.0).hollow());
    for _ in 0..99 {
        let place = Transform::from_translation(dice.point(600.0).extend(0.0));
        let size = vec2(dice.range(20.0, 70.0), dice.range(10.0, 30.0));
        sim.spawn((Wall::rectangle(size.x, size.y), place.with_rotation(dice.rotation())));
    }
    let (mut banked, mut cut) = (0, 0);
    for _ in 0..60 {
        let (from, point) = (dice.point(600.0), dice.point(600.0));
        let (gun, motion) = (marble(900.0).with_banks(2), TargetMotion::new(dice.point(100.0)));
        let shot = sim.query(|lead| lead.solve_at(from, &gun, point, motion));
        cut += u32::from(shot.map_or_else(|miss| miss.cut_short, |shot| shot.cut_short));
        banked += u32::from(shot.is_ok_and(|shot| shot.banks == 2));
    }
    assert_eq!(cut, 0);
    assert!(banked > 0);
}
