use crate::prelude::*;

#[test]
fn wall_moved_by_its_transform_strikes_only_if_it_opted_in() {
    for (opts_in, teleports, speed) in
        [(true, false, 2.0 * 100.0 * 64.0), (true, true, 0.0), (false, false, 0.0)]
    {
        let mut sim = alone();
        let wall = sim.spawn(Wall::rectangle(2.0, 50.0));
        let ball = sim.ball(Ball::new(5.0), (50.0, 0.0), (0.0, 0.0));
        sim.steps(1);
        if opts_in {
            sim.entity(wall).insert(MovingWall::default());
        }
        sim.edit::<Transform>(wall).translation.x = 100.0;
        if teleports {
            sim.edit::<MovingWall>(wall).teleport();
        }
        assert_near(sim.steps(1).velocity(ball), (speed, 0.0), 0.01);
    }
}

#[test]
fn wall_put_together_in_parts_does_not_sweep_from_the_origin() {
    let mut sim = alone();
    let ball = sim.ball(Ball::new(5.0), (50.0, 0.0), (0.0, 0.0));
    let parent = sim.spawn(at(100.0, 0.0));
    let wall = sim.spawn((Wall::circle(5.0), MovingWall::default()));
    sim.entity(wall).insert(at(100.0, 0.0)).insert(ChildOf(parent));
    assert_eq!(sim.steps(2).velocity(ball), Vec2::ZERO);
}

#[test]
fn driven_paddle_hits_alike_at_30_and_144_frames_a_second() {
    for rate in [30, 144] {
        let mut sim = alone().frames_per_second(rate.into());
        let paddle = sim.spawn((Wall::rectangle(20.0, 50.0), WallDrive::default()));
        let ball = sim.ball(Ball::new(5.0), (100.0, 0.0), (0.0, 0.0));
        sim.add_systems(Update, |mut drive: Single<&mut WallDrive>| {
            **drive = drive.with_place(vec2(300.0, 0.0), 900.0)
        });
        sim.steps(rate as usize);
        assert_near(sim.velocity(ball), (1800.0, 0.0), 0.01);
        assert_eq!(sim.get::<Transform>(paddle).translation.x, 300.0);
    }
}

#[test]
fn driven_flipper_hands_on_its_surface_speed_and_stops_at_its_angle() {
    let mut sim = alone();
    let start = Transform::from_rotation(Quat::from_rotation_z(-0.5));
    let flipper = sim.spawn((
        Wall::capsule(Vec2::ZERO, vec2(100.0, 0.0), 4.0),
        start,
        WallDrive::default().with_angle(0.5, 20.0),
    ));
    let ball = sim.ball(Ball::new(5.0), (60.0, 9.0), (0.0, 0.0));
    assert_near(sim.steps(10).velocity(ball), (0.0, 2.0 * 20.0 * 60.0), 0.1);
    assert_close(sim.get::<Transform>(flipper).rotation.to_euler(EulerRot::ZYX).0, 0.5, 1e-5);
}

#[test]
fn dead_ball_on_a_spinning_bar_flies_out_as_a_bead_on_a_rod() {
    let mut sim = alone();
    sim.spawn((Wall::segment(Vec2::ZERO, vec2(900.0, 0.0)), WallDrive::default().with_spin(2.0)));
    let ball = dead_ball(&mut sim, (50.0, 5.0), (0.0, 100.0));
    // Along the bar r'' = ω² r, from r = 50 and r' = 5 ω.
    let along = 50.0 * ops::cosh(2.0) + 5.0 * ops::sinh(2.0);
    assert_near(sim.steps(64).position(ball), Vec2::from_angle(2.0).rotate(vec2(along, 5.0)), 0.1);
}

#[test]
fn crushed_ball_stays_inside_the_fixed_walls_and_an_event_says_so() {
    for (restitution, speed) in
        [(1.0, 200.0), (0.5, 200.0), (0.0, 200.0), (0.0, 5.0), (0.9, 5000.0)]
    {
        let mut sim = alone();
        sim.spawn(Wall::rectangle(800.0, 600.0).hollow());
        let paddle = sim.spawn((
            Wall::rectangle(40.0, 40.0),
            at(360.0, 0.0),
            WallDrive::default().with_velocity(vec2(speed, 0.0)),
        ));
        let ball = sim.spawn((Ball::new(5.0), BounceMaterial::new(restitution), at(390.0, 0.0)));
        for _ in 0..192 {
            assert!(sim.steps(1).position(ball).x.abs() <= 395.01);
        }
        let crush = sim.take::<BallCrushed>()[0];
        assert_eq!((crush.ball, crush.wall), (ball, paddle));
        assert!(sim.take::<BallStalled>().is_empty());
    }
}

#[test]
fn no_ball_leaves_a_spinning_drum() {
    let mut dice = Dice::new(3);
    for spin in [0.5, 3.0, 12.0, -25.0] {
        let mut sim = alone().gravity(GRAVITY);
        sim.spawn((
            Wall::rectangle(200.0, 200.0).hollow(),
            BounceMaterial::new(0.7).with_friction(0.2),
            WallDrive::default().with_spin(spin),
        ));
        let balls: Vec<_> = (0..20)
            .map(|rank| {
                sim.spawn((
                    Ball::new((rank as f32 - 6.0).max(0.0)),
                    BounceMaterial::new(dice.f32()),
                    at(dice.range(-60.0, 60.0), 0.0),
                ))
            })
            .collect();
        sim.steps(640);
        balls.iter().for_each(|&ball| {
            assert!(sim.position(ball).length() < 141.5, "{spin}: {:?}", sim.get::<Ball>(ball))
        });
        assert_eq!((sim.take::<BallStalled>().len(), sim.take::<BallCrushed>().len()), (0, 0));
    }
}
