//! Turning to the aim.

use core::f32::consts::FRAC_PI_2;

use crate::*;

fn heading(sim: &Sim, turret: Entity) -> Vec2 {
    (sim.get::<Transform>(turret).rotation * Vec3::X).xy()
}

fn is_on_target(sim: &Sim, turret: Entity) -> bool {
    sim.get::<Turret>(turret).is_on_target()
}

#[test]
fn turret_turns_the_short_way_at_its_rate_and_says_when_it_is_there() {
    for side in [1.0, -1.0] {
        let mut sim = alone();
        let target = sim.mark((0.0, 100.0 * side), (0.0, 0.0));
        let turret = sim.spawn((TargetLead::new(target, 100.0), Turret::new(FRAC_PI_2)));
        assert_near(heading(sim.steps(32), turret), vec2(1.0, side).normalize(), 1.0e-4);
        assert_close(sim.shot(turret).unwrap().delay, 0.5, DT);
        assert!(!is_on_target(sim.steps(31), turret));
        assert!(is_on_target(sim.steps(2), turret));
        assert_near(heading(&sim, turret), (0.0, side), 1.0e-4);
        assert_shot(sim.shot(turret), 1.0, (0.0, 100.0 * side));
    }
}

#[test]
fn turret_keeps_the_promise_that_it_made_while_turning() {
    let mut dice = Dice::new(3);
    for _ in 0..20 {
        let mut sim = Sim::new();
        let (place, velocity) = (400.0 * dice.direction(), dice.point(70.0));
        let ball = sim.ball(Ball::new(5.0), place.into(), velocity.into());
        let gun = Gun::new(400.0).with_barrel(20.0).with_muzzle_offset(vec2(4.0, 9.0));
        let turret = sim.spawn((TargetLead::new(ball, gun), Turret::new(3.0)));
        let promise = sim.steps(1).shot(turret).unwrap();
        for _ in 0..(promise.delay / DT).round() as u32 {
            assert!(!is_on_target(&sim, turret));
            sim.steps(1);
        }
        let (shot, ahead) = (sim.shot(turret).unwrap(), heading(&sim, turret));
        assert!(is_on_target(&sim, turret));
        assert_near(shot.point, promise.point, 0.01);
        assert_near(shot.velocity, 400.0 * ahead, 0.01);
        assert_near(shot.muzzle, ahead.rotate(vec2(24.0, 9.0)), 1.0e-3);
        sim.assert_arrives(&gun, Ok(shot));
    }
}

#[test]
fn turret_on_a_turned_and_mirrored_hull_points_at_the_target() {
    for (hull, own) in [(vec3(-2.0, 2.0, 1.0), Vec3::ONE), (Vec3::ONE, vec3(-1.0, 1.0, 1.0))] {
        let mut sim = alone();
        let hull = Transform::from_rotation(Quat::from_rotation_z(1.0)).with_scale(hull);
        let (parent, target) = (sim.spawn(hull), sim.mark((30.0, -40.0), (0.0, 0.0)));
        let aim = (TargetLead::new(target, 100.0), Turret::new(8.0));
        let turret = sim.spawn((aim, Transform::from_scale(own), ChildOf(parent)));
        assert!(is_on_target(sim.steps(30), turret));
        let tip = hull.transform_point(sim.get::<Transform>(turret).transform_point(Vec3::X));
        assert_near(tip.xy().normalize(), (0.6, -0.8), 1.0e-4);
    }
}

#[test]
fn turret_with_no_shot_follows_the_best_effort_and_holds_fire() {
    let mut sim = alone();
    let target = sim.mark((400.0, 0.0), (0.0, 250.0));
    let turret = sim.spawn((TargetLead::new(target, 150.0), Turret::new(8.0)));
    assert_near(heading(sim.steps(20), turret), (0.8, 0.6), 1.0e-4);
    assert!(!is_on_target(&sim, turret));
}

#[test]
fn muzzle_behind_the_pivot_hits_a_target_that_is_nearer_than_the_pivot() {
    let mut sim = Sim::new();
    let target = sim.mark((0.0, 10.0), (0.0, 0.0));
    let gun = Gun::new(100.0).with_muzzle_offset(vec2(-30.0, 0.0));
    let turret = sim.spawn((TargetLead::new(target, gun), Turret::default()));
    let shot = sim.steps(1).shot(turret);
    sim.assert_arrives(&gun, shot);
}

#[test]
fn slow_turret_fires_though_two_targets_are_nearest_by_turns() {
    for (swing, period) in [(4.0, 10), (60.0, 25), (90.0, 7)] {
        let mut sim = alone();
        let pair = [1.0, -1.0].map(|side| {
            sim.spawn((Targetable::default(), TargetMotion::default(), at(0.0, 200.0 * side)))
        });
        let turret =
            sim.spawn((TargetLead::unaimed(500.0), TargetPicker::default(), Turret::new(1.0)));
        let fires = (0..400).any(|step| {
            let shift = if step / period % 2 == 0 { swing } else { -swing };
            sim.edit::<Transform>(pair[0]).translation.y = 200.0 + shift;
            sim.edit::<Transform>(pair[1]).translation.y = -200.0 + shift;
            is_on_target(sim.steps(1), turret)
        });
        assert!(fires, "a swing of {swing}");
    }
}

#[test]
fn turret_leaves_its_target_only_for_one_that_is_clearly_better() {
    let mut sim = alone();
    let [first, second] = [100.0, 300.0]
        .map(|x| sim.spawn((Targetable::default(), TargetMotion::default(), at(x, 0.0))));
    let turret = sim.spawn((TargetLead::unaimed(500.0), TargetPicker::default(), Turret::new(1.0)));
    for (x, wanted) in [(300.0, first), (85.0, first), (75.0, second)] {
        sim.edit::<Transform>(second).translation.x = x;
        assert_eq!(sim.steps(3).get::<TargetLead>(turret).target, Some(wanted));
    }
}

#[test]
fn muzzle_under_an_uneven_scale_is_where_the_shot_starts() {
    let mut sim = alone();
    let hull = Transform::from_scale(vec3(1.0, 2.0, 1.0));
    let (parent, target) = (sim.spawn(hull), sim.mark((150.0, 200.0), (0.0, 0.0)));
    let gun = Gun::new(400.0).with_muzzle_offset(vec2(30.0, 12.0));
    let turret = sim.spawn((TargetLead::new(target, gun), Turret::new(4.0), ChildOf(parent)));
    assert!(is_on_target(sim.steps(40), turret));
    let [muzzle, ahead] = [30.0, 31.0].map(|x| {
        hull.transform_point(sim.get::<Transform>(turret).transform_point(vec3(x, 12.0, 0.0))).xy()
    });
    assert_near(sim.shot(turret).unwrap().muzzle, muzzle, 0.01);
    assert_near((ahead - muzzle).normalize(), (vec2(150.0, 200.0) - muzzle).normalize(), 1e-4);
}

#[test]
fn plain_turret_turns_as_one_on_a_still_hull_does() {
    let (mut sim, mut dice) = (alone(), Dice::new(4));
    let hull = sim.spawn(Transform::IDENTITY);
    let pairs = [(); 200].map(|()| {
        let target = sim.mark(dice.point(400.0).into(), dice.point(120.0).into());
        let pose = Transform::from_rotation(Quat::from_rotation_z(dice.range(-3.0, 3.0)));
        let turret = (TargetLead::new(target, 300.0), Turret::new(dice.range(1.0, 9.0)), pose);
        [sim.spawn(turret), sim.spawn((turret, ChildOf(hull)))]
    });
    for _ in 0..128 {
        sim.steps(1);
        for [plain, mounted] in pairs {
            assert_near(heading(&sim, plain), heading(&sim, mounted), 1.0e-4);
            assert_near(
                sim.shot(plain).unwrap().velocity,
                sim.shot(mounted).unwrap().velocity,
                0.05,
            );
        }
    }
}
