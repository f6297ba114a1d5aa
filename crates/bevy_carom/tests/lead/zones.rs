//! Shots that zones, portals, fields and drives lead astray. Each is fired, and must arrive.

use bevy::prelude::*;
use bevy_carom::guns::{Intercept, NoIntercept, NoInterceptReason};
use bevy_carom::prelude::*;
use bevy_carom::zones::{Attractor, Portal, ScreenWrap};

use crate::common::*;

fn solve(sim: &mut Sim, gun: Gun, target: Entity) -> Result<Intercept, NoIntercept> {
    sim.ask(move |lead: LeadQuery| lead.solve(Vec2::ZERO, &gun, target))
}

/// Fires a sensor bullet at a small solid ball.
#[track_caller]
fn assert_hits(sim: &mut Sim, gun: Gun, target: Entity) -> Intercept {
    let gun = gun.with_bullet(gun.bullet.sensor());
    let shot = solve(sim, gun, target).unwrap();
    let bullet = sim.spawn(gun.fire(&shot));
    let entries = sim.seconds(f64::from(shot.time) + 0.5).take::<SensorEntered>();
    assert!(entries.iter().any(|it| (it.ball, it.sensor) == (target, bullet)), "{shot:?}");
    shot
}

fn small(sim: &mut Sim, position: (f32, f32), velocity: (f32, f32)) -> Entity {
    sim.ball(Ball::new(0.1).solid(), position, velocity)
}

#[test]
fn shot_allows_for_wind_sand_and_air_at_any_rate() {
    for (hz, gun) in RATES.into_iter().flat_map(|hz| [(hz, Gun::new(600.0)), (hz, Gun::timed(1.2))])
    {
        let mut sim = Sim::new().hz(hz);
        let wind = Zone::default().with_acceleration(vec2(-100.0, 700.0));
        sim.spawn((Wall::rectangle(120.0, 9000.0), at(150.0, 0.0), wind));
        sim.spawn((Wall::circle(80.0), at(400.0, 100.0), Zone::default().with_drag(40.0)));
        let target = small(&mut sim, (400.0, 0.0), (0.0, 90.0));
        let bullet = Ball::new(0.0).with_damping(0.4);
        assert_hits(&mut sim, gun.with_bullet(bullet).with_banks(0), target);
    }
}

#[test]
fn shot_takes_a_portal_into_a_closed_room() {
    let mut sim = Sim::new();
    sim.spawn((Wall::rectangle(400.0, 400.0).hollow(), at(1000.0, 0.0)));
    let door = Wall::segment(vec2(-60.0, 0.0), vec2(60.0, 0.0));
    let exit = sim.spawn((door.clone(), at(1000.0, -100.0), WallSensor::Center));
    sim.spawn((door, at(0.0, 100.0), Portal::to(exit)));
    let target = small(&mut sim, (1030.0, 100.0), (0.0, 0.0));
    let shot = assert_hits(&mut sim, Gun::new(500.0).with_banks(0), target);
    assert_near(shot.velocity, vec2(30.0, 300.0).normalize() * 500.0, 0.01);
}

#[test]
fn shot_goes_round_a_planet() {
    let mut sim = Sim::new();
    sim.spawn((Wall::circle(80.0), at(150.0, 0.0), Attractor::new(8.0e6, 80.0)));
    let target = small(&mut sim, (300.0, 0.0), (0.0, 0.0));
    sim.entity(target).insert(BounceLayers::new(0b10, 0b10));
    let gun = Gun::new(250.0).with_bullet_layers(BounceLayers::new(0b11, 0b11));
    assert_hits(&mut sim, gun.with_banks(0), target);
}

#[test]
fn target_is_led_through_a_portal_and_not_past_a_pocket() {
    let mut sim = Sim::new();
    sim.spawn((Wall::rectangle(800.0, 600.0), ScreenWrap));
    let target = small(&mut sim, (390.0, 200.0), (300.0, 0.0));
    assert!(assert_hits(&mut sim, Gun::new(400.0), target).point.x < 0.0);

    let doomed = small(&mut sim, (300.0, -200.0), (100.0, 0.0));
    sim.spawn((Wall::circle(10.0), at(330.0, -200.0), Zone::default().capturing()));
    assert!(solve(&mut sim, Gun::new(400.0), doomed).is_err());
    assert_eq!(
        solve(sim.seconds(1.0), Gun::new(4.0e4), doomed).unwrap_err().reason,
        NoInterceptReason::TargetGone
    );
}

#[test]
fn bullet_that_would_be_spent_first_is_no_shot() {
    let mut sim = Sim::new();
    let target = small(&mut sim, (300.0, 0.0), (0.0, 0.0));
    let ranged =
        |range: f32| Gun::new(400.0).with_projectile(Projectile::default().with_range(range));
    assert_eq!(
        solve(&mut sim, ranged(299.0), target).unwrap_err().reason,
        NoInterceptReason::OutOfRange
    );
    assert_hits(&mut sim, ranged(301.0), target);
    assert_eq!(sim.take::<BallSpent>().len(), 1);
}

#[test]
fn gun_foresees_a_gate_and_a_target_that_a_drive_will_strike() {
    // The gate is shut now and open when the bullet comes, or the other way about.
    for (from, is_open) in [(0.0, true), (-200.0, false)] {
        let mut sim = Sim::new();
        let hub =
            sim.spawn((at(300.0, from), WallDrive::default().with_velocity(vec2(0.0, 200.0))));
        sim.spawn((Wall::rectangle(10.0, 100.0), ChildOf(hub)));
        let (gun, target) =
            (Gun::new(300.0).with_banks(0), small(&mut sim, (400.0, 0.0), (0.0, 0.0)));
        if is_open {
            assert_hits(&mut sim, gun, target);
        } else {
            assert_eq!(
                solve(&mut sim, gun, target).unwrap_err().reason,
                NoInterceptReason::Blocked
            );
        }
    }
    let mut sim = Sim::new();
    sim.spawn((
        Wall::rectangle(50.0, 10.0),
        at(400.0, -30.0),
        WallDrive::default().with_place(vec2(400.0, 0.0), 80.0),
    ));
    let target = small(&mut sim, (400.0, 0.0), (0.0, 0.0));
    assert!(assert_hits(&mut sim, Gun::new(400.0), target).point.y > 100.0);
}
