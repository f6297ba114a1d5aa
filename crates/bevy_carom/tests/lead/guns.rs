//! What a gun may be.

use core::f32::consts::FRAC_PI_2;

use crate::*;

#[test]
fn muzzle_offset_follows_the_gun_and_its_parents() {
    let mut sim = alone();
    let target = sim.mark((300.0, 430.0), (0.0, 0.0));
    let hull = Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let hull = sim.spawn(hull.with_scale(Vec3::splat(2.0)));
    let aim = TargetLead::new(target, Gun::new(250.0).with_muzzle_offset(vec2(5.0, 0.0)));
    let gun = sim.spawn((aim, at(10.0, 0.0), ChildOf(hull)));
    assert_shot(sim.steps(1).shot(gun), 2.0, (150.0, 200.0));
    assert_near(sim.shot(gun).unwrap().muzzle, (0.0, 30.0), 1.0e-4);
}

#[test]
fn barrel_starts_the_bullet_along_the_aim() {
    let mut sim = alone();
    let target = sim.mark((400.0, 0.0), (0.0, 150.0));
    let shot = sim.solve(Gun::new(200.0).with_barrel(100.0), target);
    assert_shot(shot, 2.0, (160.0, 120.0));
    assert_near(shot.unwrap().muzzle, (80.0, 60.0), 1.0e-3);
}

#[test]
fn bullet_inherits_the_velocity_of_the_guns_carrier() {
    let mut sim = alone();
    let (target, ship) = (sim.mark((400.0, 0.0), (0.0, 300.0)), sim.mark((0.0, 0.0), (0.0, 300.0)));
    let aim = TargetLead::new(target, Gun::new(200.0).inheriting_velocity());
    let gun = sim.spawn((aim, ChildOf(ship)));
    assert_shot(sim.steps(1).shot(gun), 2.0, (200.0, 0.0));
    assert_near(sim.shot(gun).unwrap().bullet_velocity, (200.0, 300.0), 1.0e-3);
}

#[test]
fn delay_moves_the_target_and_the_muzzle() {
    let mut sim = alone();
    let target = sim.mark((500.0, 0.0), (0.0, 100.0));
    let gun =
        sim.spawn((TargetLead::new(target, Gun::new(250.0).with_delay(1.0)), at(-200.0 * DT, 0.0)));
    // Nothing says how the gun moves, so it must be watched.
    sim.add_systems(FixedUpdate, |mut gun: Single<&mut Transform, With<TargetLead>>| {
        gun.translation.x += 100.0 * DT;
    });
    assert_shot(sim.steps(2).shot(gun), 3.0, (200.0, 150.0));
    assert_near(sim.shot(gun).unwrap().muzzle, (100.0, 0.0), 1.0e-3);
}

#[test]
fn greatest_range_and_time_forbid_a_later_meeting() {
    let mut sim = alone();
    let target = sim.mark((400.0, 0.0), (0.0, 100.0));
    let gun = Gun::new(250.0).with_delay(1.0);
    for allowed in [gun.with_max_range(501.0), gun.with_max_time(2.01)] {
        assert_shot(sim.solve(allowed, target), 3.0, (200.0, 150.0));
    }
    for forbidden in [gun.with_max_range(499.0), gun.with_max_time(1.99)] {
        let miss = sim.solve(forbidden, target).unwrap_err();
        assert_eq!(miss.reason, NoInterceptReason::OutOfRange);
        assert_shot(Ok(miss.best_effort.unwrap()), 3.0, (200.0, 150.0));
    }
}

#[test]
fn dragged_bullet_takes_longer_and_may_stop_short() {
    let mut sim = alone();
    let gun = Gun::new(350.0).with_bullet(Ball::new(0.0).with_drag(100.0));
    let (near, far) = (sim.mark((400.0, 0.0), (0.0, 150.0)), sim.mark((613.0, 0.0), (0.0, 0.0)));
    assert_shot(sim.solve(gun, near), 2.0, (280.0, 210.0));
    assert_eq!(reason(sim.solve(gun, far)), NoInterceptReason::OutOfRange);
}

#[test]
fn falling_bullet_takes_the_low_or_the_high_arc() {
    let mut sim = alone().gravity(vec2(0.0, -100.0));
    let gun = Gun::new(250.0).with_bullet(Ball::new(0.0));
    let (near, far) = (sim.mark((600.0, 0.0), (0.0, 0.0)), sim.mark((626.0, 0.0), (0.0, 0.0)));
    assert_shot(sim.solve(gun, near), 3.0, (200.0, 150.0));
    assert_shot(sim.solve(gun.with_arc(ShotArc::High), near), 4.0, (150.0, 200.0));
    assert_eq!(reason(sim.solve(gun, far)), NoInterceptReason::OutOfRange);
}

#[test]
fn bullet_that_falls_and_drags_arrives_on_both_arcs() {
    let mut sim = Sim::new().gravity(vec2(0.0, -100.0));
    let target = sim.mark((300.0, 0.0), (0.0, 0.0));
    let gun = Gun::new(250.0).with_bullet(Ball::new(0.0).with_drag(20.0));
    let [low, high] = [gun, gun.with_arc(ShotArc::High)].map(|gun| sim.solve(gun, target));
    assert!(low.unwrap().velocity.y < low.unwrap().velocity.x);
    assert!(high.unwrap().velocity.y > high.unwrap().velocity.x);
    sim.assert_arrives(&gun, low);
    sim.assert_arrives(&gun, high);
}

#[test]
fn fixed_flight_time_chooses_the_speed() {
    let mut sim = alone().gravity(vec2(0.0, -100.0));
    let target = sim.mark((400.0, 0.0), (0.0, 150.0));
    let gun = Gun::timed(2.0);
    assert_shot(sim.solve(gun, target), 2.0, (200.0, 150.0));
    assert_shot(sim.solve(gun.with_bullet(Ball::new(0.0)), target), 2.0, (200.0, 250.0));
    let dragged = gun.bullet.with_drag(100.0);
    assert_shot(sim.solve(gun.with_bullet(dragged), target), 2.0, (280.0, 210.0));
}

#[test]
fn target_on_the_muzzle_is_met_at_once_by_any_bullet() {
    let mut sim = alone().gravity(GRAVITY);
    let target = sim.mark((0.0, 0.0), (10.0, 0.0));
    let (plain, falling) = (Gun::new(100.0), Gun::new(100.0).with_bullet(Ball::new(1.0)));
    let dragged = plain.with_bullet(Ball::new(1.0).with_drag(5.0));
    for gun in [plain, falling, dragged, plain.with_banks(2), falling.with_banks(1)] {
        let shot = sim.solve(gun, target).unwrap();
        assert_eq!((shot.time, shot.point), (0.0, Vec2::ZERO));
        assert_close(shot.velocity.length(), 100.0, 1.0e-3);
    }
}

#[test]
fn lob_of_a_solid_bullet_with_drag_lands_where_it_was_promised_at_a_low_rate() {
    for (hz, drag, reach) in [(10.0, 200.0, 600.0), (7.0, 90.0, -450.0), (30.0, 300.0, 500.0)] {
        let mut sim = Sim::new().gravity(GRAVITY).hz(hz);
        let target = sim.mark((reach, 0.0), (0.0, 0.0));
        let bullet = Ball::new(2.0).solid().with_drag(drag);
        let mut gun = Gun::new(1300.0).with_bullet(bullet).with_banks(0);
        gun.arc = ShotArc::High;
        let shot = sim.solve(gun, target).unwrap();
        let bullet = sim.spawn(gun.fire(&shot));
        let steps = (shot.time * hz as f32).floor();
        let (at, velocity) = (sim.steps(steps as usize).position(bullet), sim.velocity(bullet));
        // The rest of the way is one parabola, with the drag against the step's first velocity.
        let (left, acceleration) =
            (shot.time - steps / hz as f32, GRAVITY - velocity.normalize() * drag);
        assert_near(at + (velocity + 0.5 * left * acceleration) * left, (reach, 0.0), 0.05);
    }
}

#[test]
fn gun_that_is_edited_while_it_is_disabled_has_its_new_target_and_speed() {
    let mut sim = alone();
    let [old, new] = [300.0, -300.0].map(|x| sim.mark((x, 0.0), (0.0, 0.0)));
    let gun = sim.spawn(TargetLead::new(old, 100.0));
    sim.steps(2)
        .entity(gun)
        .insert((bevy::ecs::entity_disabling::Disabled, TargetLead::new(new, 600.0)));
    sim.steps(2).entity(gun).remove::<bevy::ecs::entity_disabling::Disabled>();
    assert_shot(sim.steps(1).shot(gun), 0.5, (-600.0, 0.0));
}
