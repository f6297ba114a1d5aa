//! Leading shots, and turrets.

use core::f32::consts::FRAC_PI_2;

use crate::prelude::*;

fn solve(
    sim: &mut Sim,
    shooter: Shooter,
    gun: Gun,
    target: Entity,
) -> Result<Intercept, NoIntercept> {
    sim.ask(move |lead: LeadQuery| lead.solve(shooter, &gun, target))
}

/// Fires at a ball, and checks that the bullet reaches it in time.
#[track_caller]
pub fn assert_hits(sim: &mut Sim, gun: &Gun, shot: &Intercept, target: Entity) {
    let bullet = sim.spawn(gun.fire(shot));
    let step = sim.world().resource::<Time<Fixed>>().timestep().as_secs_f32();
    let hits = sim.steps((shot.time / step) as usize + 1).take::<ProjectileHit>();
    assert!(hits.iter().any(|it| [it.ball, it.other] == [bullet, target]), "{shot:?} missed");
}

#[test]
fn every_kind_of_bullet_from_a_moving_shooter_hits_every_kind_of_target() {
    let mut dice = Dice::new(6);
    for rank in 0..96 {
        let mut sim = Sim::new().hz(RATES[rank % 4]).gravity(GRAVITY);
        sim.spawn((Wall::cuboid(900.0, 2.0, 900.0), at(0.0, -9.0, 0.0)));
        let (place, mark) =
            ((20.0 * dice.direction()).with_y(dice.range(-7.0, 5.0)), Ball::new(0.05).sensor());
        let target = match rank / 4 % 3 {
            0 => sim.ball(mark.with_gravity_scale(0.0), place, dice.point(6.0)),
            1 => sim.ball(mark, place, dice.point(6.0) - 9.0 * Vec3::Y),
            _ => sim.ball(mark.with_damping(0.5), place, dice.point(6.0)),
        };
        let bullet = Ball::new(0.01);
        let bullet = [
            bullet.with_gravity_scale(0.0),
            bullet,
            bullet.with_damping(0.4),
            bullet.with_drag(2.0),
        ][rank / 12 % 4];
        let gun = Gun::new(40.0).with_bullet(bullet).inheriting_velocity();
        let shot =
            solve(&mut sim, Shooter::moving(Vec3::ZERO, dice.point(5.0)), gun, target).unwrap();
        assert_close(shot.velocity.length(), 40.0, 1.0e-3);
        assert_hits(&mut sim, &gun, &shot, target);
    }
}

#[test]
fn shot_meets_a_target_beyond_the_corner_of_its_route() {
    let mut sim = Sim::new();
    // After 2 s it is at (0, 6, 8), which is 10 away.
    let target = sim.spawn((
        Waypoints::new([vec3(0.0, 0.0, 8.0), vec3(0.0, 20.0, 8.0)], 5.0),
        at(4.0, 0.0, 8.0),
    ));
    let shot = solve(&mut sim, Vec3::ZERO.into(), Gun::new(5.0), target).unwrap();
    assert_near(shot.velocity, vec3(0.0, 3.0, 4.0), 1.0e-4);
}

#[test]
fn hidden_target_is_blocked_and_is_reached_by_a_bank_off_a_mesh() {
    let mut dice = Dice::new(8);
    for bullet in [Ball::new(0.0).with_gravity_scale(0.0), Ball::new(0.05).with_gravity_scale(0.2)]
    {
        let turn = dice.rotation();
        let mut sim = Sim::new().gravity(turn * GRAVITY);
        let pose = |transform: Transform| Transform::from_rotation(turn) * transform;
        sim.spawn((terrain([20, 20], |_, _| 0.0), pose(at(0.0, -3.0, 0.0))));
        sim.spawn((Wall::cuboid(0.2, 200.0, 200.0), pose(at(4.0, 99.0, 0.0))));
        let target = sim.ball(
            Ball::new(0.05).sensor().with_gravity_scale(0.0),
            turn * vec3(8.0, 0.0, 0.0),
            Vec3::ZERO,
        );
        let gun = Gun::new(20.0).with_bullet(bullet);
        assert_eq!(
            solve(&mut sim, Vec3::ZERO.into(), gun, target).unwrap_err().reason,
            NoInterceptReason::Blocked
        );
        let shot = solve(&mut sim, Vec3::ZERO.into(), gun.with_banks(1), target).unwrap();
        if bullet.radius == 0.0 {
            assert_near(shot.velocity, turn * vec3(16.0, -12.0, 0.0), 1.0e-3);
        }
        assert_hits(&mut sim, &gun, &shot, target);
    }
}

#[test]
fn turret_yaws_and_pitches_in_its_hulls_frame_and_its_shot_hits() {
    let mut dice = Dice::new(9);
    for _ in 0..20 {
        let (mut sim, turn) = (Sim::new(), dice.rotation());
        let hull = sim.spawn(Transform::from_translation(dice.point(3.0)).with_rotation(turn));
        let target = sim.ball(Ball::new(0.02).sensor(), 40.0 * dice.direction(), dice.point(3.0));
        let gun = Gun::new(50.0).with_barrel(2.0).with_muzzle_offset(vec3(0.3, 0.5, -0.2));
        let turret = sim.spawn((TargetLead::new(target, gun), Turret::new(3.0), ChildOf(hull)));
        assert!(sim.steps(80).get::<Turret>(turret).is_on_target());
        let (own, shot) =
            (sim.get::<Transform>(turret).rotation, sim.get::<LeadSolution>(turret).shot.unwrap());
        assert_near(turn * own * Vec3::NEG_Z * 50.0, shot.velocity, 0.01);
        // It does not roll.
        assert_close((own * Vec3::X).y, 0.0, 1.0e-5);
        assert_near(
            shot.muzzle,
            sim.get::<Transform>(hull).translation + turn * own * vec3(0.3, 0.5, -2.2),
            1.0e-3,
        );
        assert_hits(&mut sim, &gun, &shot, target);
    }
}

#[test]
fn mirrored_turret_on_a_mirrored_hull_points_along_its_shot_and_fires_from_its_muzzle() {
    let (mut dice, offset) = (Dice::new(10), vec3(0.3, 0.5, -0.2));
    let signs =
        |bits: usize| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 }));
    // The first eight have no hull.
    for rank in 0..72 {
        let mut sim = Sim::new().hz(RATES[dice.usize(..4)]);
        let target = sim.ball(Ball::new(0.02).sensor(), 40.0 * dice.direction(), dice.point(3.0));
        let gun = Gun::new(50.0).with_barrel(2.0).with_muzzle_offset(offset);
        let own = Transform::from_scale(signs(rank) * vec3(1.0, 2.0, 0.5));
        let turret = sim.spawn((TargetLead::new(target, gun), Turret::new(3.0), own));
        let mut hull = Transform::IDENTITY;
        if rank >= 8 {
            hull = hull.with_rotation(dice.rotation()).with_scale(signs(rank / 8));
            let parent = sim.spawn(hull);
            sim.entity(turret).insert(ChildOf(parent));
        }
        // A target that passes under the turret makes it swing round a second time.
        assert!((0..3).any(|_| sim.seconds(1.5).get::<Turret>(turret).is_on_target()), "{rank}");
        let pose = hull.compute_affine() * sim.get::<Transform>(turret).compute_affine();
        let forward = pose.transform_vector3(Vec3::NEG_Z).normalize();
        let shot = sim.get::<LeadSolution>(turret).shot.unwrap();
        assert_near(shot.velocity, 50.0 * forward, 0.01);
        assert_near(shot.muzzle, pose.transform_point3(offset) + 2.0 * forward, 1.0e-3);
        assert_hits(&mut sim, &gun, &shot, target);
    }
}

#[test]
fn turret_turns_at_its_rate_and_stops_at_its_limits() {
    let mut sim = Sim::new();
    let target = sim.spawn((at(-10.0, 10.0, 0.0), TargetMotion::default()));
    let turret = Turret::new(FRAC_PI_2);
    let [free, low, narrow] =
        [turret, turret.with_pitch_limits(0.0, 0.5), turret.with_yaw_limits(-1.0, 1.0)]
            .map(|turret| sim.spawn((TargetLead::new(target, 100.0), turret)));
    let angles = |sim: &Sim, turret| {
        Vec3::from(sim.get::<Transform>(turret).rotation.to_euler(EulerRot::YXZ))
    };
    assert_near(angles(sim.steps(16), free), vec3(0.25, 0.25, 0.0) * FRAC_PI_2, 1.0e-4);
    assert_near(angles(sim.steps(64), free), vec3(1.0, 0.5, 0.0) * FRAC_PI_2, 1.0e-4);
    assert_near(angles(&sim, low), vec3(FRAC_PI_2, 0.5, 0.0), 1.0e-4);
    assert_near(angles(&sim, narrow), vec3(1.0, 0.5 * FRAC_PI_2, 0.0), 1.0e-4);
    for turret in [low, narrow] {
        assert!(!sim.get::<Turret>(turret).is_on_target());
        assert_eq!(
            sim.get::<LeadSolution>(turret).shot.unwrap_err().reason,
            NoInterceptReason::PastLimits
        );
    }
}

#[test]
fn turret_with_an_offset_muzzle_hits_what_is_overhead_or_has_no_shot() {
    for (offset, place, has_shot) in [
        (vec3(0.0, 0.3, 0.0), vec3(0.0, 10.0, 0.0), true),
        (vec3(0.0, 0.3, 0.0), vec3(0.0, -10.0, 0.25), false),
        (vec3(0.2, 0.0, 0.0), vec3(0.1, 10.0, 0.0), false),
        (vec3(0.2, 0.3, 0.0), vec3(0.25, 10.0, 0.0), true),
    ] {
        let (mut sim, gun) =
            (Sim::new(), Gun::new(30.0).with_barrel(1.5).with_muzzle_offset(offset));
        let target = sim.ball(Ball::new(0.02).sensor(), place, Vec3::ZERO);
        let turret = sim.spawn((TargetLead::new(target, gun), Turret::new(9.0)));
        let shot = sim.steps(64).get::<LeadSolution>(turret).shot;
        assert_eq!(shot.is_ok(), has_shot, "{shot:?}");
        shot.iter().for_each(|shot| assert_hits(&mut sim, &gun, shot, target));
    }
}
