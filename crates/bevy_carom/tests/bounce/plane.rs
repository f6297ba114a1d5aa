//! A plane in a 3D world.

use core::f32::consts::FRAC_PI_2;

use crate::prelude::*;

fn in_plane(plane: GamePlane) -> Sim {
    let mut sim = Sim::new();
    sim.insert_resource(plane);
    sim
}

#[test]
fn game_on_the_ground_keeps_its_heights_and_bounces_off_turned_walls() {
    for hz in RATES {
        let mut sim = in_plane(GamePlane::XZ).hz(hz);
        let mirror = Transform::from_xyz(10.0, 3.0, 0.0)
            .with_rotation(Quat::from_rotation_y(FRAC_PI_2 / 2.0));
        sim.spawn((Wall::segment(vec2(-5.0, 0.0), vec2(5.0, 0.0)), mirror));
        let ball = sim.spawn((
            Ball::new(0.0),
            BallVelocity(vec2(16.0, 0.0)),
            Transform::from_xyz(0.0, 0.7, 0.0),
        ));
        assert_near(sim.seconds(1.0).position(ball), (10.0, 6.0), 1.0e-4);
        assert!(sim.get::<Transform>(ball).translation.abs_diff_eq(vec3(10.0, 0.7, -6.0), 1.0e-4));
    }
}

#[test]
fn table_under_a_turned_parent_plays_in_that_plane_and_is_reported_if_seen_edge_on() {
    let (tilted, level) =
        (Quat::from_euler(EulerRot::XYZ, -1.2, 0.4, 0.3), Quat::from_rotation_x(-FRAC_PI_2));
    for (mut sim, turn, fits) in [
        (in_plane(GamePlane::turned(tilted).unwrap()), tilted, true),
        (in_plane(GamePlane::XZ), level, true),
        (Sim::new(), level, false),
    ] {
        let table = sim.spawn(Transform::from_rotation(turn));
        sim.spawn((Wall::rectangle(20.0, 10.0).hollow(), ChildOf(table)));
        let ball = sim.spawn((
            Ball::new(1.0),
            BallVelocity(vec2(10.0, 6.0)),
            Transform::from_xyz(0.0, 0.0, 1.0),
            ChildOf(table),
        ));
        let faults: Vec<_> =
            sim.seconds(1.0).take::<InputRejected>().iter().map(|it| it.fault).collect();
        if fits {
            assert!(
                faults.is_empty()
                    && sim
                        .get::<Transform>(ball)
                        .translation
                        .abs_diff_eq(vec3(8.0, 2.0, 1.0), 1.0e-4)
            );
        } else {
            assert_eq!(faults, [Fault::OutOfPlane; 2]);
        }
    }
}

#[test]
fn ball_on_a_cloth_is_seen_to_roll() {
    let mut sim = in_plane(GamePlane::XZ);
    sim.insert_resource(BounceSettings::default().with_cloth(Cloth::new(10.0).with_roll(0.0)));
    let spin = BallSpin::default().with_velocity(Vec3::Y * FRAC_PI_2);
    let ball = sim.spawn((Ball::new(1.0), spin, BallVelocity(Vec2::X * FRAC_PI_2)));
    // After a quarter turn, its top is in front.
    assert!(
        (sim.seconds(1.0).get::<Transform>(ball).rotation * Vec3::Y).abs_diff_eq(Vec3::X, 1.0e-3)
    );
}

#[test]
fn drive_turret_bullet_and_ray_all_keep_to_the_ground() {
    let mut sim = in_plane(GamePlane::XZ.with_height(2.0));
    let drive = WallDrive::default().with_velocity(vec2(0.0, 3.0)).with_spin(FRAC_PI_2);
    let wall = sim.spawn((Wall::circle(1.0), drive, Transform::from_xyz(-9.0, 5.0, 0.0)));
    let target = sim.spawn((TargetMotion::default(), Transform::from_xyz(0.0, 8.0, -20.0)));
    let turret = sim.spawn((
        TargetLead::new(target, 10.0),
        Turret::new(9.0),
        Transform::from_xyz(0.0, 1.0, 0.0),
    ));
    let ray = sim.spawn((BoxRay::new(Dir2::Y, 9.0), Transform::from_xyz(-9.0, 0.0, 4.0)));
    sim.seconds(1.0);
    for (entity, place) in [(wall, vec3(-9.0, 5.0, -3.0)), (turret, Vec3::Y)] {
        let pose = sim.get::<Transform>(entity);
        assert!(
            pose.translation.abs_diff_eq(place, 1.0e-4)
                && (pose.rotation * Vec3::X).abs_diff_eq(Vec3::NEG_Z, 1.0e-4),
            "{pose:?}"
        );
    }
    assert_close(sim.get::<BoxRayHits>(ray).hits[0].distance, 6.0, 1.0e-4);
    let bullet = Gun::new(10.0).fire(&sim.get::<LeadSolution>(turret).shot.unwrap());
    let bullet = sim.spawn(bullet);
    assert!(
        sim.seconds(1.0)
            .get::<Transform>(bullet)
            .translation
            .abs_diff_eq(vec3(0.0, 2.0, -10.0), 1.0e-4)
    );
}

#[test]
fn oblique_plane_is_the_same_under_a_parent_that_is_not_turned_with_it() {
    for turn in [Quat::from_rotation_x(-0.5), Quat::from_euler(EulerRot::XYZ, 2.2, 0.4, 0.0)] {
        let mut sim = in_plane(GamePlane::turned(turn).unwrap().with_height(f32::NAN));
        let level = sim.spawn(Transform::default());
        sim.spawn((
            Wall::rectangle(20.0, 10.0).hollow(),
            Transform::from_rotation(turn),
            ChildOf(level),
        ));
        let ball = sim.spawn((
            Ball::new(1.0),
            BallVelocity(vec2(10.0, 6.0)),
            Transform::from_translation(turn * Vec3::Z),
            ChildOf(level),
        ));
        let place = turn.inverse() * sim.seconds(1.0).get::<Transform>(ball).translation;
        assert!(place.abs_diff_eq(vec3(8.0, 2.0, 1.0), 1.0e-4), "{place}");
        assert!(sim.world().resource::<GamePlane>().to_world(Vec2::ONE).is_finite());
    }
}
