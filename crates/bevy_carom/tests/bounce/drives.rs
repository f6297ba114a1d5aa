use core::f32::consts::PI;

use crate::prelude::*;

fn bar() -> Wall {
    Wall::segment(Vec2::ZERO, vec2(100.0, 0.0))
}

fn upright() -> Wall {
    Wall::segment(vec2(0.0, -50.0), vec2(0.0, 50.0))
}

fn angle(sim: &Sim, wall: Entity) -> f32 {
    (sim.get::<Transform>(wall).rotation * Vec3::X).truncate().to_angle()
}

/// A ball of radius 5 that the bar meets 80 along, at this angle.
fn ball_met_at(sim: &mut Sim, angle: f32) -> Entity {
    sim.ball(Ball::new(5.0), Vec2::from_angle(angle).rotate(vec2(80.0, 5.0)).into(), (0.0, 0.0))
}

#[test]
fn piston_strikes_at_the_speed_and_the_moment_that_it_has_reached() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let drive = WallDrive::default().with_place(vec2(10.0, 0.0), 500.0);
        sim.spawn((upright(), drive.with_delay(0.013)));
        let late = sim.ball(Ball::new(5.0), (14.9, 0.0), (0.0, 0.0));
        let drive =
            WallDrive::default().with_place(vec2(10.0, 200.0), 500.0).with_acceleration(2000.0);
        sim.spawn((upright(), at(0.0, 200.0), drive));
        let gathering = sim.ball(Ball::new(5.0), (7.5, 200.0), (0.0, 0.0));
        sim.seconds(1.0);
        assert_near(sim.position(late), (14.9 + 1000.0 * (1.0 - 0.013 - 0.0198), 0.0), 0.02);
        assert_near(sim.position(gathering), (7.5 + 200.0 * 0.95, 200.0), 0.02);
    }
}

#[test]
fn ball_on_a_lift_that_stops_dead_flies_on() {
    for hz in RATES {
        let mut sim = alone().hz(hz).gravity(vec2(0.0, -100.0));
        sim.spawn((
            bar(),
            WallDrive::default().with_place(vec2(0.0, 27.0), 500.0).with_acceleration(600.0),
        ));
        let ball = dead_ball(&mut sim, (50.0, 5.0), (0.0, 0.0));
        // The lift stops at 0.3 s, at a speed of 180.
        assert_near(sim.seconds(1.0).position(ball), (50.0, 32.0 + 126.0 - 24.5), 0.01);
    }
}

#[test]
fn tap_lifts_a_flipper_part_of_the_way_and_it_returns_to_its_stop() {
    let coil = FlipperCoil::new(0.0, 1.0).with_rise(40.0, 1000.0).with_return(10.0, 500.0);
    for hz in [64.0, 250.0] {
        let mut sim = alone().hz(hz);
        let flipper = sim.spawn((bar(), coil, coil.drive(true)));
        // Held for 0.02 s, it is at 0.2 and has a rate of 20, which takes it 0.4 further.
        let (near, far) = (ball_met_at(&mut sim, 0.5), ball_met_at(&mut sim, 0.61));
        sim.steps(1).entity(flipper).insert(coil.drive(false).with_delay(0.02 - hz.recip() as f32));
        sim.seconds(0.5);
        assert_close(sim.velocity(near).length(), 2.0 * 80.0 * 10.0, 0.5);
        assert_eq!(sim.velocity(far), Vec2::ZERO);
        assert_close(angle(&sim, flipper), 0.0, 1e-5);

        sim.entity(flipper).insert(coil.drive(true));
        sim.steps(1)
            .entity(flipper)
            .insert(coil.drive(false).with_delay(0.036 - hz.recip() as f32));
        let highest = (0..64).map(|_| angle(sim.steps(1), flipper)).fold(0.0, f32::max);
        assert!((0.95..=1.00001).contains(&highest), "{highest}");
    }
}

#[test]
fn restitution_falls_with_speed_and_a_hook_knows_the_surface_and_the_time() {
    let mut sim = alone();
    sim.spawn((upright(), BounceMaterial::new(0.9).with_falloff(0.005)));
    let balls = [100.0, 400.0].map(|speed| sim.ball(Ball::new(5.0), (50.0, 0.0), (-speed, 0.0)));
    let tell =
        BounceHook::new(|it| Reaction::Velocity(vec2(9.0 * it.surface_velocity.x, it.time as f32)));
    sim.spawn((
        upright(),
        at(0.0, 900.0),
        tell,
        WallDrive::default().with_velocity(vec2(10.0, 0.0)),
    ));
    let told = sim.ball(Ball::new(5.0), (20.0, 900.0), (0.0, 0.0));
    let ahead =
        sim.seconds(0.5).ask(move |preview: PathPreview| preview.predict(Preview::of(told), 1.5));
    sim.seconds(1.5);
    assert_near(sim.velocity(balls[0]), (60.0, 0.0), 1e-3);
    assert_near(sim.velocity(balls[1]), (120.0, 0.0), 1e-3);
    assert_near(sim.velocity(told), (90.0, 1.5), 1e-3);
    assert_eq!(ahead.unwrap().paths[0].velocity, sim.velocity(told));
}

#[test]
fn swing_shuttle_and_route_turn_back_at_their_own_moments() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let gate =
            sim.spawn((bar(), at(0.0, 900.0), WallDrive::default().with_swing([2.0, -2.0], 7.0)));
        let shuttle = WallDrive::default().with_shuttle([vec2(-30.0, 0.0), vec2(40.0, 0.0)], 300.0);
        let route = Waypoints::new([vec2(-30.0, 200.0), vec2(40.0, 200.0)], 300.0).looping();
        sim.spawn((upright(), shuttle));
        sim.spawn((upright(), at(0.0, 200.0), route));
        let balls = [0.0, 200.0].map(|y| sim.ball(Ball::new(5.0), (44.0, y), (0.0, 0.0)));
        sim.seconds(1.0);
        assert_close(angle(&sim, gate), -1.0, 1e-4);
        balls
            .into_iter()
            .for_each(|ball| assert_close(sim.position(ball).x, 44.0 + 600.0 * 0.67, 0.02));
    }
}

#[test]
fn child_of_a_drive_strikes_about_its_parents_origin_mirrored_or_not() {
    for (hz, hand) in RATES.into_iter().zip([1.0, -1.0, 1.0, -1.0]) {
        let mut sim = alone().hz(hz);
        let root = sim.spawn(Transform::from_scale(vec3(1.0, hand, 1.0)));
        let hub = sim.spawn((WallDrive::default().with_angle(1.0, 9.0), ChildOf(root)));
        sim.spawn((bar(), at(40.0, 0.0), ChildOf(hub)));
        let ball = ball_met_at(&mut sim, 0.9);
        sim.edit::<Transform>(ball).translation.y *= hand;
        let wanted = Vec2::from_angle(0.9).perp() * vec2(1.0, hand) * 2.0 * 9.0 * 80.0;
        assert_near(sim.seconds(0.5).velocity(ball), wanted, 0.05);
    }
}

#[test]
fn preview_foresees_nested_drives_routes_and_walls_that_it_reaches_late() {
    let mut dice = Dice::new(1);
    for _ in 0..30 {
        let mut sim = alone().hz([20.0, 64.0][dice.usize(..2)]);
        sim.spawn(Wall::rectangle(900.0, 900.0).hollow());
        for _ in 0..3 {
            let [a, b, c] = [(); 3].map(|()| dice.point(300.0));
            let hub =
                sim.spawn((at(a.x, a.y), WallDrive::default().with_spin(dice.range(-3.0, 3.0))));
            let slider =
                WallDrive::default().with_shuttle([vec2(20.0, 0.0), vec2(70.0, 0.0)], 60.0);
            let arm = sim.spawn((slider.with_acceleration(200.0), ChildOf(hub)));
            sim.spawn((Wall::capsule(Vec2::ZERO, vec2(30.0, 0.0), 6.0), ChildOf(arm)));
            sim.spawn((
                Wall::circle(20.0),
                at(b.x, b.y),
                Waypoints::new([b + 50.0, b - 30.0], 90.0).looping(),
            ));
            sim.spawn((bar(), at(c.x, c.y), WallDrive::default().with_swing([-1.0, 1.0], 2.0)));
        }
        let ball = sim.ball(Ball::new(6.0), (-430.0, 0.0), (dice.direction() * 700.0).into());
        sim.steps(dice.usize(..9));
        let ahead =
            sim.ask(move |preview: PathPreview| preview.predict(Preview::of(ball), 3.0)).unwrap();
        assert_eq!(ahead.paths[0].position, sim.seconds(3.0).position(ball));
    }
}

#[test]
fn flipper_mirrored_by_a_half_turn_about_y_is_as_one_mirrored_by_scale() {
    for (turn, tip) in [(Quat::from_rotation_y(PI), -100.0), (Quat::from_rotation_x(PI), 100.0)] {
        let mut sim = alone();
        let flipper = sim.spawn((
            bar(),
            Transform::from_rotation(turn),
            WallDrive::default().with_angle(0.3, 20.0),
        ));
        let end = sim.seconds(0.5).get::<Transform>(flipper).transform_point(Vec3::X * 100.0);
        assert_near(end.truncate(), Vec2::from_angle(0.3) * tip, 1e-3);
    }
}

#[test]
fn wall_that_is_enabled_cloned_loaded_or_reparented_strikes_nothing() {
    for case in 0..5 {
        let mut sim = alone();
        let wall = sim.spawn((Wall::circle(5.0), MovingWall::default()));
        let ball = sim.ball(Ball::new(5.0), (300.0, 0.0), (0.0, 0.0));
        let far = sim.steps(2).spawn(at(600.0, 0.0));
        match case {
            0 => {
                sim.entity(wall).insert(Disabled);
                sim.edit::<Transform>(wall).translation.x = 600.0;
                sim.entity(wall).remove::<Disabled>();
            }
            1 => {
                let clone = sim.entity(wall).clone_and_spawn();
                sim.edit::<Transform>(clone).translation.x = 600.0;
            }
            2 => {
                let saved =
                    MovingWall::from_reflect(&*sim.get::<MovingWall>(wall).to_dynamic()).unwrap();
                sim.spawn((Wall::circle(5.0), saved, ChildOf(far)));
            }
            3 => _ = sim.entity(wall).insert(ChildOf(far)),
            _ => {
                sim.entity(wall).insert(ChildOf(far));
                sim.steps(2).entity(wall).remove::<ChildOf>();
            }
        }
        assert_eq!(sim.steps(3).velocity(ball), Vec2::ZERO, "case {case}");
    }
}

#[test]
fn circle_that_grows_strikes_at_its_rims_speed_and_carries_a_ball_that_rests_on_it() {
    for hz in RATES {
        let mut sim = alone().hz(hz).gravity(vec2(0.0, -500.0));
        sim.spawn((Wall::circle(50.0), MovingWall::default()));
        sim.add_systems(
            FixedUpdate,
            |mut wall: Single<&mut Transform, With<Wall>>, time: Res<Time>| {
                wall.scale = Vec3::splat(1.0 + time.elapsed_secs());
            },
        );
        let struck = sim.ball(Ball::new(5.0).with_gravity_scale(0.0), (42.0, -56.0), (0.0, 0.0));
        let carried = dead_ball(&mut sim, (0.0, 55.0), (0.0, 50.0));
        assert_near(sim.seconds(1.0).position(struck), (84.0, -112.0), 0.05);
        assert_near(sim.position(carried), (0.0, 105.0), 0.01);
    }
}

#[test]
fn driven_map_of_many_tiles_meets_balls_and_rays_where_it_is() {
    let mut sim = Sim::new();
    let tiles = (0..10_000).map(|rank| ivec2(2 * (rank % 100), 2 * (rank / 100)));
    let turned = Transform::from_rotation(Quat::from_rotation_z(0.5 * PI));
    let drive = WallDrive::default().with_velocity(vec2(0.0, -40.0));
    sim.spawn((Wall::tiles(tiles, Vec2::splat(10.0)), turned, drive));
    let ball = sim.ball(Ball::new(2.0), (-1005.0, -22.0), (0.0, 0.0));
    assert_near(sim.seconds(1.0).position(ball), (-1005.0, -62.0), 0.01);
    let cast = Cast::ray(vec2(-505.0, -100.0), Dir2::Y, 900.0);
    for cast in [cast, cast.with_radius(1.0)] {
        let hit = sim.ask(move |walls: WallQuery| walls.nearest_hit(cast, CastFilter::default()));
        assert_near(hit.unwrap().point, (-505.0, -40.0), 0.01);
    }
}

#[test]
fn windmill_sweeps_balls_with_drag_off_the_tips_of_its_sails() {
    let mut dice = Dice::new(8);
    for hz in [10.0, 64.0, 250.0] {
        for sail in
            [Wall::rectangle(210.0, 14.0), Wall::capsule(vec2(-98.0, 0.0), vec2(98.0, 0.0), 7.0)]
        {
            let mut sim = alone().hz(hz);
            sim.spawn((sail, WallDrive::default().with_spin(0.9)));
            let balls = [(); 60].map(|()| {
                let place = vec2(0.0, dice.range(90.0, 112.0)).extend(0.0);
                let ball = Ball::new(8.0).with_drag(dice.range(100.0, 900.0));
                let material = BounceMaterial::new(dice.range(0.0, 0.8));
                sim.spawn((ball, material, Transform::from_translation(place)))
            });
            assert_eq!(sim.seconds(10.0).take::<BallStalled>(), []);
            for ball in balls {
                let turn = sim.ask(|sail: Single<&Transform, With<Wall>>| sail.rotation);
                let seen = (turn.inverse() * sim.position(ball).extend(0.0)).abs();
                assert!(vec2((seen.x - 98.0).max(0.0), seen.y).length() > 14.99, "{seen}");
            }
        }
    }
}

#[test]
fn flipper_goes_to_rest_by_itself_and_follows_its_button() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let coil = FlipperCoil::new(-0.3, 1.0).with_rise(4.0, 2.0);
        let flipper = sim.spawn((bar(), coil));
        assert_close(angle(sim.seconds(1.0), flipper), -0.3, 1e-5);
        let hold = |sim: &mut Sim, is_held| {
            sim.entity(flipper).get_mut::<FlipperCoil>().unwrap().is_held = is_held;
        };
        hold(&mut sim, true);
        // From rest, it turns by 2 t² / 2.
        assert_close(angle(sim.seconds(1.0), flipper), 0.7, 1e-4);
        assert_close(angle(sim.seconds(1.0), flipper), 1.0, 1e-5);
        hold(&mut sim, false);
        assert_close(angle(sim.seconds(1.0), flipper), -0.3, 1e-5);
    }
}

#[test]
fn preview_knows_of_a_button_that_was_pressed_since_the_last_step() {
    let mut sim = alone();
    let flipper = sim.spawn((bar(), FlipperCoil::new(0.0, 1.0).with_rise(40.0, 1000.0)));
    let ball = ball_met_at(&mut sim, 0.2);
    sim.steps(3).entity(flipper).get_mut::<FlipperCoil>().unwrap().is_held = true;
    let ahead =
        sim.ask(move |preview: PathPreview| preview.predict(Preview::of(ball), 0.5)).unwrap();
    // The flipper reaches 0.2 after 0.02 s, at a rate of 20.
    assert_close(ahead.impacts[0].time as f32, 0.02, 1e-4);
    assert_close(ahead.impacts[0].velocity_after.length(), 2.0 * 80.0 * 20.0, 1.0);
    assert_eq!(sim.seconds(0.5).position(ball), ahead.paths[0].position);
}

#[test]
fn flipper_follows_a_coil_that_is_edited_or_replaced() {
    let mut sim = alone();
    let mut coil = FlipperCoil::new(f32::NAN, 0.5);
    let flipper = sim.spawn((bar(), coil));
    sim.steps(2);
    for (rest, is_held, wanted) in
        [(-0.5, false, -0.5), (-0.8, false, -0.8), (-0.8, true, 0.5), (-0.2, false, -0.2)]
    {
        coil = FlipperCoil::new(rest, 0.5).with_return(f32::INFINITY, 400.0);
        coil.is_held = is_held;
        sim.entity(flipper).insert(coil);
        assert_close(angle(sim.seconds(1.0), flipper), wanted, 1e-5);
    }
}
