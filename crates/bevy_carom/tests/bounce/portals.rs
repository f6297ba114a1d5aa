use core::f32::consts::FRAC_PI_2;

use crate::prelude::*;

fn doors(sim: &mut Sim, places: [Transform; 2]) -> [Entity; 2] {
    let [a, b] = places.map(|it| sim.spawn((Wall::segment(vec2(0.0, -40.0), vec2(0.0, 40.0)), it)));
    sim.entity(a).insert(Portal::to(b));
    sim.entity(b).insert(Portal::to(a));
    [a, b]
}

fn turned(x: f32, y: f32) -> Transform {
    at(x, y).with_rotation(Quat::from_rotation_z(FRAC_PI_2))
}

#[test]
fn portal_turns_scales_and_mirrors_a_ball_and_its_spin() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let [a, b] = doors(
            &mut sim,
            [at(100.0, 0.0), turned(500.0, 500.0).with_scale(vec3(2.0, -2.0, 1.0))],
        );
        let ball = sim.spawn((Ball::new(5.0), at(0.0, 10.0), BallVelocity(vec2(250.0, 0.0))));
        sim.entity(ball).insert(BallSpin::default().with_velocity(Vec3::Z * 3.0));
        assert_near(sim.seconds(1.0).position(ball), (520.0, 800.0), 0.01);
        assert_close(sim.spin(ball).z, -3.0, 1e-5);
        let [jump] = sim.take::<BallTeleported>()[..] else { panic!() };
        assert_eq!((jump.portal, jump.exit), (a, b));
        assert_near(jump.from, (100.0, 10.0), 1e-3);
    }
}

#[test]
fn portal_that_moves_hands_on_the_velocity_that_it_sees() {
    let mut sim = alone();
    let [a, _] = doors(&mut sim, [at(100.0, 0.0), turned(0.0, 500.0)]);
    sim.entity(a).insert(WallDrive::default().with_velocity(vec2(-200.0, 0.0)));
    let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (0.0, 0.0));
    assert_near(sim.seconds(1.0).position(ball), (0.0, 600.0), 0.01);
}

#[test]
fn solid_ball_strikes_a_sleeper_beyond_a_portal_in_the_same_step() {
    let mut sim = alone().hz(2.0);
    doors(&mut sim, [at(100.0, 0.0), at(5000.0, 0.0)]);
    let sleeper = sim.ball(Ball::new(5.0).solid(), (5060.0, 0.0), (0.0, 0.0));
    sim.steps(5).ball(Ball::new(5.0).solid(), (0.0, 0.0), (400.0, 0.0));
    assert_near(sim.steps(1).position(sleeper), (5110.0, 0.0), 0.02);
}

#[test]
fn no_line_is_drawn_across_a_portal() {
    let mut sim = Sim::new();
    doors(&mut sim, [at(100.0, 0.0), turned(500.0, 500.0)]);
    let far = sim.spawn(Wall::segment(vec2(0.0, 700.0), vec2(900.0, 700.0)));
    let shot = Preview::imagined(Ball::new(5.0), Vec2::ZERO, vec2(250.0, 0.0));
    let path =
        sim.ask(move |preview: PathPreview| preview.predict(shot, 1.0)).unwrap().paths.remove(0);
    let ray = sim.spawn(BoxRay::new(Dir2::X, 350.0));
    let beam = sim.spawn(BoxRay::new(Dir2::X, 560.0).with_mode(CastMode::Beam(3)));
    sim.steps(1);
    let length = |line: &[Vec2]| line.windows(2).map(|it| it[0].distance(it[1])).sum::<f32>();
    let [ray, beam] = [ray, beam].map(|it| sim.get::<BoxRayHits>(it).clone());
    for (lines, wanted) in [
        (path.lines().map(length).collect::<Vec<_>>(), vec![100.0, 150.0]),
        (ray.branches.iter().map(|it| length(it)).collect(), vec![100.0, 200.0]),
        (beam.branches.iter().map(|it| length(it)).collect(), vec![100.0, 400.0, 60.0]),
    ] {
        assert_eq!(lines.len(), wanted.len());
        lines.into_iter().zip(wanted).for_each(|(found, wanted)| assert_close(found, wanted, 0.01));
    }
    assert_eq!((ray.hits[0].entity, ray.hits[0].distance), (far, 300.0));
    let straight = Cast::ray(Vec2::ZERO, Dir2::X, 900.0);
    assert!(sim.ask(move |walls: WallQuery| {
        walls.is_clear(straight, CastFilter::default().without_portals())
    }));
}

#[test]
fn wrapped_screen_is_a_torus_for_balls_and_rays_even_through_its_corners() {
    let mut dice = Dice::new(1);
    for hz in RATES {
        let mut sim = Sim::new().hz(hz);
        sim.spawn((Wall::rectangle(800.0, 600.0), ScreenWrap));
        let velocities =
            (0..60).map(|_| dice.point(9000.0)).chain([vec2(4100.0, 3075.0), vec2(-1230.0, 0.0)]);
        let balls: Vec<_> =
            velocities.map(|it| (sim.ball(Ball::new(5.0), (0.0, 0.0), it.into()), it)).collect();
        sim.seconds(1.0);
        for (ball, velocity) in balls {
            let size = vec2(800.0, 600.0);
            assert_near(
                sim.position(ball),
                (velocity + 0.5 * size).rem_euclid(size) - 0.5 * size,
                0.02,
            );
        }
        sim.spawn((Wall::circle(10.0), at(-200.0, -150.0)));
        let corner = Cast::between(Vec2::ZERO, vec2(800.0, 600.0));
        let hit = sim.ask(move |walls: WallQuery| walls.nearest_hit(corner, CastFilter::default()));
        assert_close(hit.unwrap().distance, 740.0, 1e-3);
        let endless = Cast::ray(Vec2::ZERO, Dir2::X, f32::INFINITY);
        assert!(
            sim.ask(move |walls: WallQuery| walls.beam(endless, 9, CastFilter::default()))
                .cut_short
        );
    }
}

#[test]
fn lost_exit_and_a_loop_are_reported_by_name() {
    let mut sim = alone();
    let [a, b] = doors(&mut sim, [at(100.0, 0.0), at(500.0, 0.0)]);
    sim.entity(b).despawn();
    let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (200.0, 0.0));
    assert_near(sim.seconds(1.0).position(ball), (200.0, 0.0), 1e-3);
    let [fault] = sim.take::<InputRejected>()[..] else { panic!() };
    assert_eq!((fault.entity, fault.fault), (a, Fault::Missing("wall at its exit")));

    // Each exit lies on the other pair's entry.
    let first = doors(&mut sim, [at(300.0, 0.0), at(900.0, 0.0)]);
    let second = doors(&mut sim, [at(900.0, 0.0), at(300.0, 0.0)]);
    let [fault] = sim.seconds(1.0).take::<InputRejected>()[..] else { panic!() };
    assert!(fault.fault == Fault::Loops && [first, second].as_flattened().contains(&fault.entity));
}

#[test]
fn points_of_a_path_end_at_a_portal_and_previews_and_snapshots_tell_the_same() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let [entry, _] = doors(&mut sim, [at(100.0, 0.0), turned(500.0, 500.0)]);
        sim.spawn(Wall::segment(vec2(0.0, 605.0), vec2(900.0, 605.0)));
        let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (240.0, 0.0));
        let (ahead, mut snapshot) = sim.ask(move |preview: PathPreview| {
            (preview.predict(Preview::of(ball), 1.0).unwrap(), preview.snapshot())
        });
        let path = ahead.path(ball).unwrap();
        assert_near(*path.points.last().unwrap(), (100.0, 0.0), 0.01);
        assert_near(path.beyond[0].points[0], (500.0, 500.0), 0.01);
        assert_near(path.position, (500.0, 560.0), 0.01);
        let ends =
            |time| path.lines_until(time).map(|line| line[line.len() - 1]).collect::<Vec<_>>();
        assert_eq!(ends(0.0), [Vec2::ZERO]);
        assert_near(ends(ahead.impacts[0].time)[1], (500.0, 600.0), 0.01);
        assert!(matches!(ahead.events[0], SnapshotEvent::BallTeleported(it) if it.portal == entry));

        snapshot.set_tracing(true);
        assert_eq!(snapshot.run_for(1.0).unwrap(), ahead);
    }
}

#[test]
fn box_ray_can_ignore_portals_or_see_only_balls() {
    let mut sim = Sim::new();
    doors(&mut sim, [at(100.0, 0.0), turned(500.0, 500.0)]);
    let wall = sim.spawn((Wall::circle(10.0), at(200.0, 0.0)));
    let ball = sim.ball(Ball::new(5.0), (300.0, 0.0), (0.0, 0.0));
    let straight = BoxRay::new(Dir2::X, 900.0).without_portals();
    let rays = [BoxRay::new(Dir2::X, 900.0), straight.clone(), straight.only_balls()]
        .map(|it| sim.spawn(it));
    sim.steps(1);
    let hits =
        rays.map(|ray| sim.get::<BoxRayHits>(ray).first().map(|hit| (hit.entity, hit.distance)));
    assert_eq!(hits, [None, Some((wall, 190.0)), Some((ball, 295.0))]);
}
