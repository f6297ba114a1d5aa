//! Whether a shot that exists is found. A bullet is fired at random, and a target is then put where
//! it would have been hit. The solver must find that shot or an earlier one.

use crate::random::Site;
use crate::*;

const STEPS: usize = 128;

/// Returns the share of the shots that took sixteen times the default budget to find.
fn plant(seed: u64, rough: bool, fit: impl Fn(Gun, &mut Dice) -> Gun) -> f32 {
    let (mut dice, mut planted, mut hard) = (Dice::new(seed), 0, 0);
    for number in 0..6 {
        let site = Site::numbered(number);
        let mut sim = site.level(&mut dice, rough, false);
        let (mut guns, mut bullets) = (Vec::new(), Vec::new());
        for _ in 0..150 {
            let (gun, way) = (fit(site.gun(&mut dice), &mut dice), dice.direction());
            let from = Shooter::moving(site.point(&mut dice), dice.point(100.0) * site.scale);
            let GunPace::Speed(speed) = gun.pace else { unreachable!() };
            let carried = if gun.inherits_velocity { from.velocity } else { Vec2::ZERO };
            let muzzle = from.position + way * gun.barrel;
            let bullet = sim.ball(gun.bullet, muzzle.into(), (way * speed + carried).into());
            sim.entity(bullet).insert(gun.bullet_layers);
            bullets.push(bullet);
            guns.push((gun, from, muzzle));
        }
        let tracks = track::record(&mut sim, &bullets, STEPS);
        for ((gun, from, muzzle), track) in guns.into_iter().zip(tracks) {
            let bounces = &track.bounces;
            let end =
                gun.banks.and_then(|banks| bounces.get(banks as usize)).map_or(2.0, |end| *end);
            let time = end as f32 * dice.range(0.3, 0.95);
            let speed =
                track.at(time.into()).distance(track.at(0.99 * f64::from(time))) / (0.01 * time);
            let off_corners = track.corners.iter().all(|&corner| corner > f64::from(time));
            let is_clear = sim.ask(move |walls: WallQuery| {
                walls.in_circle(muzzle, gun.bullet.radius + gun.barrel, default()).is_empty()
            });
            if !is_clear || !off_corners || time < 0.05 || speed < 30.0 * site.scale {
                continue;
            }
            let motion =
                TargetMotion::new(dice.point(150.0) * site.scale * f32::from(dice.u8(..2)));
            let start = track.at(time.into()) - motion.velocity * time;
            let mut is_found = |gun: Gun| {
                let shot = sim.query(|lead| lead.solve_at(from, &gun, start, motion));
                shot.is_ok_and(|shot| shot.time <= time + 2.0e-3)
            };
            planted += 1;
            if !is_found(gun) {
                hard += 1;
                assert!(is_found(gun.with_budget(16 * gun.budget)), "level {number}: {gun:?}");
            }
        }
    }
    assert!(planted > 600);
    hard as f32 / planted as f32
}

fn straight(mut gun: Gun, dice: &mut Dice) -> Gun {
    (gun.bullet.drag, gun.bullet.gravity_scale) = (0.0, 0.0);
    gun.with_banks(dice.u32(1..4))
}

#[test]
fn every_bank_of_a_straight_bullet_off_smooth_walls_is_found() {
    let hard = plant(20, false, straight);
    assert_eq!(hard, 0.0);
}

#[test]
fn every_bank_of_a_straight_bullet_off_rough_walls_is_found() {
    let hard = plant(21, true, straight);
    assert_eq!(hard, 0.0);
}

#[test]
fn every_shot_of_a_dragged_bullet_in_the_open_is_found() {
    let hard = plant(22, false, |mut gun, dice| {
        let GunPace::Speed(speed) = gun.pace else { unreachable!() };
        gun.bullet.drag = speed * dice.range(0.05, 0.5);
        (gun.bullet.gravity_scale, gun.inherits_velocity) = (dice.u8(..2).into(), true);
        gun.with_bullet_layers(BounceLayers::new(0, 0))
    });
    assert_eq!(hard, 0.0);
}

#[test]
fn banks_of_falling_and_dragged_bullets_are_found_if_need_be_by_a_finer_fan() {
    let hard = plant(23, true, |mut gun, dice| {
        gun.bullet.gravity_scale =
            if gun.bullet.drag > 0.0 { gun.bullet.gravity_scale } else { 1.0 };
        gun.with_banks(dice.u32(1..3))
    });
    assert!(hard < 0.01);
}

#[test]
fn every_shot_of_a_fixed_flight_time_in_the_open_is_found() {
    let (site, mut dice) = (Site::numbered(0), Dice::new(24));
    let mut sim = Sim::new().gravity(site.gravity);
    let (mut guns, mut bullets) = (Vec::new(), Vec::new());
    for _ in 0..1000 {
        let (gun, way) = (site.gun(&mut dice), dice.direction());
        let from = Shooter::moving(Vec2::ZERO, dice.point(100.0));
        let velocity = way * dice.range(20.0, 600.0) + from.velocity;
        let bullet = gun.bullet.with_drag(dice.range(0.0, 300.0));
        bullets.push(sim.ball(bullet, (way * gun.barrel).into(), velocity.into()));
        let timed = Gun::timed(dice.range(0.1, 2.0)).with_bullet(bullet).with_barrel(gun.barrel);
        guns.push((timed.inheriting_velocity(), from));
    }
    let mut missed = Vec::new();
    for ((gun, from), track) in guns.iter().zip(track::record(&mut sim, &bullets, STEPS)) {
        let GunPace::FlightTime(time) = gun.pace else { unreachable!() };
        let point = track.at(time.into());
        let shot = sim.query(|lead| lead.solve_at(*from, gun, point, default()));
        missed.extend(shot.is_err().then_some((gun, from, point)));
    }
    assert_eq!(missed, []);
}
