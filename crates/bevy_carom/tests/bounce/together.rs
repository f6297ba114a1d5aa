//! Features in pairs and threes.

use core::f32::consts::PI;

use bevy::ecs::entity_disabling::DefaultQueryFilters;

use crate::prelude::*;

const fn rough(restitution: f32, friction: f32) -> BounceMaterial {
    BounceMaterial::new(restitution).with_friction(friction)
}

fn direction(angle: f32) -> Vec2 {
    vec2(ops::cos(angle), ops::sin(angle))
}

fn turned(angle: f32) -> Transform {
    let half = direction(0.5 * angle);
    Transform::from_rotation(Quat::from_xyzw(0.0, 0.0, half.y, half.x))
}

fn rests(sim: &Sim, ball: Entity) -> bool {
    sim.get::<BallState>(ball).is_at_rest()
}

fn snapshot(sim: &mut Sim) -> Snapshot {
    sim.ask(|preview: PathPreview| preview.snapshot())
}

#[test]
fn flipper_throws_the_ball_that_lies_on_it() {
    for hz in [30.0, 64.0, 250.0] {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        let coil = FlipperCoil::new(-0.5, 0.5).with_rise(30.0, 1200.0);
        let blade = Wall::capsule(Vec2::ZERO, vec2(60.0, 0.0), 7.0);
        let rubber = rough(0.6, 0.4).with_falloff(0.002);
        sim.spawn((blade, turned(-0.5), coil, coil.drive(true), rubber));
        let place = direction(-0.5).rotate(vec2(20.0, 12.0));
        let ball = sim.ball(Ball::new(5.0), place.into(), (0.0, 0.0));
        let leaving = sim.seconds(0.1).velocity(ball).dot(direction(0.5).perp());
        // The blade meets it at 30 × 20 or more, and gravity takes under 100 of that.
        assert!(leaving > 500.0, "{hz}: {leaving}");
    }
}

#[test]
fn spinning_ball_comes_to_rest_in_a_narrow_v() {
    let mut dice = Dice::new(1);
    for round in 0..40 {
        let mut sim = alone().gravity(GRAVITY).hz(RATES[round % 4]);
        let half = dice.range(0.2, 0.5);
        for (side, friction) in [(1.0, 0.3), (-1.0, [0.1, 0.3][round / 4 % 2])] {
            let top = direction(0.5 * PI - side * half) * 300.0;
            sim.spawn((Wall::segment(Vec2::ZERO, top), rough(0.5, friction)));
        }
        let spin = BallSpin::new(dice.range(-40.0, 40.0));
        let ball = sim.spawn((Ball::new(10.0), spin, at(dice.range(-15.0, 15.0), 180.0)));
        assert_near(sim.seconds(6.0).position(ball), (0.0, 10.0 / ops::sin(half)), 0.01);
        assert!(rests(&sim, ball) && sim.spin(ball) == Vec3::ZERO, "{round}");
        assert_eq!(sim.take::<BallStalled>(), []);
    }
}

#[test]
fn spinning_balls_go_on_from_the_corner_of_a_rough_box_and_the_rim_of_a_bowl() {
    for (wall, edge) in [(Wall::rectangle(100.0, 40.0), 20.0), (Wall::arc(50.0, PI, 2.0 * PI), 0.0)]
    {
        let (mut sim, mut dice) = (alone().gravity(GRAVITY), Dice::new(2));
        sim.spawn((wall, rough(0.3, 0.6)));
        for _ in 0..6000 {
            let place = at(dice.range(38.0, 56.0), edge + dice.range(8.0, 30.0));
            let spin = BallSpin::new(dice.range(-20.0, 20.0));
            sim.spawn((Ball::new(8.0), spin, place, BallVelocity(Vec2::X * dice.range(0.0, 40.0))));
        }
        assert_eq!(sim.seconds(1.5).take::<BallStalled>(), []);
    }
}

#[test]
fn touching_balls_ride_inside_a_round_belt() {
    for hz in [30.0, 64.0, 250.0] {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn((Wall::circle(110.0).hollow(), Belt(100.0), rough(0.0, 0.3)));
        let apart = 2.0 * ops::asin(0.1);
        let balls = [-1.5, -0.5, 0.5, 1.5].map(|rank| {
            let place = BallPosition(direction(rank * apart - 0.5 * PI) * 100.0);
            sim.spawn((Ball::new(10.0).solid(), DEAD, place))
        });
        let mut angle = 0.0;
        for _ in 0..(8.0 * hz) as usize {
            sim.steps(1);
            let middle: Vec2 = balls.iter().map(|&ball| sim.position(ball)).sum();
            angle += ops::atan2(middle.x, -middle.y) / (8.0 * hz as f32);
        }
        // They swing about the slope on which friction just holds them.
        assert_close(angle, ops::atan(0.3), 0.03);
        assert!(sim.take::<BallStalled>().is_empty() && sim.take::<BallCrushed>().is_empty());
    }
}

#[test]
fn stack_that_a_belt_carries_is_at_rest() {
    for hz in RATES {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        sim.spawn((floor(), Belt(100.0), rough(0.0, 0.5)));
        let moving = (Ball::new(10.0).solid(), DEAD, BallVelocity(Vec2::X * 100.0));
        let balls = [10.0, 30.0].map(|y| sim.spawn((moving, at(0.0, y))));
        sim.seconds(2.0);
        for ball in balls {
            assert_near(sim.velocity(ball), (100.0, 0.0), 1e-3);
            assert!(rests(&sim, ball), "{hz}");
        }
    }
}

#[test]
fn conveyor_that_outruns_a_speed_rule_carries_the_ball_its_own_way() {
    for (hz, drag) in RATES.into_iter().flat_map(|hz| [(hz, 500.0), (hz, 5000.0)]) {
        let mut sim = alone().hz(hz);
        sim.spawn((Wall::circle(900.0), Zone::default().with_floor(vec2(60.0, -80.0))));
        let ball = Ball::new(10.0).with_drag(drag).with_speed(SpeedRule::AtMost(50.0));
        let ball = sim.ball(ball, (0.0, 0.0), (40.0, 20.0));
        assert_near(sim.seconds(3.0).velocity(ball), (30.0, -40.0), 1e-3);
    }
}

#[test]
fn attractor_draws_a_ball_over_a_cloth_to_rest_on_a_wall() {
    let mut dice = Dice::new(3);
    for round in 0..12 {
        let mut sim = alone().hz(RATES[round % 4]);
        sim.world_mut().resource_mut::<BounceSettings>().cloth = Some(Cloth::new(3900.0));
        sim.spawn((floor(), rough(0.5, 0.2)));
        sim.spawn((Attractor::new(8.0e6, 30.0), at(0.0, -60.0)));
        let ball =
            sim.spawn((Ball::new(10.0), BallSpin::default(), at(dice.range(-80.0, 80.0), 60.0)));
        assert_close(sim.seconds(20.0).position(ball).y, 10.0, 0.01);
        assert!(rests(&sim, ball) && sim.take::<BallStalled>().is_empty(), "{round}");
    }
}

#[test]
fn ball_with_drag_rests_on_a_floor_that_shuttles_or_turns() {
    let shuttle = WallDrive::default().with_shuttle([Vec2::X * 900.0, Vec2::ZERO], 60.0);
    for drive in [shuttle, WallDrive::default().with_spin(0.7)] {
        for hz in RATES {
            let mut sim = alone().hz(hz);
            sim.spawn((Wall::circle(400.0), Zone::default().with_floor(Vec2::ZERO), drive));
            let ball = sim.ball(Ball::new(5.0).with_drag(400.0), (80.0, 10.0), (30.0, 90.0));
            assert_eq!(snapshot(&mut sim).run_until_rest(3.0).unwrap().end, SnapshotEnd::Rest);
            assert!(rests(sim.seconds(2.0), ball), "{hz}");
        }
    }
}

#[test]
fn ball_that_a_current_pins_on_a_turned_smooth_wall_is_at_rest() {
    for (hz, angle) in RATES.into_iter().zip([0.3, 1.1, 2.0, -0.7]) {
        let mut sim = alone().hz(hz);
        sim.spawn((floor(), DEAD, turned(angle)));
        sim.spawn((
            Wall::circle(400.0),
            Zone::default().with_floor(Vec2::Y * -50.0),
            turned(angle),
        ));
        let start = direction(angle).perp() * 30.0;
        let ball = sim.ball(Ball::new(5.0).with_drag(300.0), start.into(), (0.0, 0.0));
        assert_near(sim.seconds(3.0).position(ball), start / 6.0, 0.01);
        assert!(rests(&sim, ball), "{hz}");
    }
}

#[test]
fn damped_ball_never_gets_below_two_floor_portals() {
    for hz in RATES {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        let door = Wall::segment(vec2(-40.0, 0.0), vec2(40.0, 0.0));
        let first = sim.spawn(door.clone());
        let place = turned(PI).with_translation(Vec3::X * 300.0);
        let second = sim.spawn((door, place, Portal::to(first)));
        sim.entity(first).insert(Portal::to(second));
        let ball = sim.ball(Ball::new(5.0).with_damping(1.5), (7.0, 60.0), (0.0, 0.0));
        for _ in 0..40 {
            assert!(sim.seconds(0.5).position(ball).y > -0.01, "{hz}");
        }
        assert!(rests(&sim, ball) && sim.take::<BallStalled>().is_empty(), "{hz}");
        sim.take::<BallTeleported>();
        assert_eq!(sim.seconds(1.0).take::<BallTeleported>(), []);
    }
}

#[test]
fn no_ball_presses_another_below_two_floor_portals() {
    for (hz, aside) in [(10.0, 0.0), (64.0, 0.0), (64.0, 4.0), (250.0, 1.0)] {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        let first = sim.spawn(floor());
        let place = turned(PI).with_translation(Vec3::X * 20_000.0);
        let second = sim.spawn((floor(), place, Portal::to(first)));
        sim.entity(first).insert(Portal::to(second));
        let balls = [at(5.0, 0.001), at(5.0 + aside, 30.0)]
            .map(|place| sim.spawn((Ball::new(10.0).solid(), DEAD, place)));
        for _ in 0..(3.0 * hz) as usize {
            sim.steps(1);
            assert!(balls.iter().all(|&ball| sim.position(ball).y > -0.1), "{hz} {aside}");
        }
    }
}

#[test]
fn ball_that_slides_along_the_edge_of_a_boost_pad_is_boosted_at_most_once() {
    let mut dice = Dice::new(4);
    for round in 0..40 {
        let (angle, radius) = (dice.range(-3.0, 3.0), dice.range(3.0, 12.0));
        let along = direction(angle);
        let mut sim = alone().gravity(along.rotate(GRAVITY)).hz(RATES[round % 4]);
        sim.spawn((floor(), turned(angle)));
        let pad = Wall::from(Rect::new(0.0, radius, 400.0, 60.0));
        sim.spawn((pad, Zone::default().with_boost(Boost::Add(Vec2::X * 366.0)), turned(angle)));
        let start = along.rotate(vec2(-20.0, radius));
        let ball = sim.ball(Ball::new(radius), start.into(), (along * 100.0).into());
        let speed = sim.seconds(2.0).velocity(ball).length();
        let entries = sim.take::<SensorEntered>().len();
        assert!(entries <= 1, "{round}: {entries}");
        assert_close(speed, 100.0 + 366.0 * entries as f32, 0.01);
    }
}

#[test]
fn pad_that_sends_a_ball_at_a_wall_it_touches_boosts_it_once() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let pad = Zone::default().with_boost(Boost::Set(vec2(-100.0, -100.0)));
        sim.spawn((Wall::from(Rect::new(0.0, -50.0, 500.0, 50.0)), pad));
        // The ball slides in along this, and the boost is square to it.
        let side = Wall::segment(vec2(-20.0, 20.0), vec2(20.0, -20.0));
        let touching = -5.0 * core::f32::consts::FRAC_1_SQRT_2;
        sim.spawn((side, at(touching, touching)));
        let ball = sim.ball(Ball::new(5.0), (-10.0, 10.0), (40.0, -40.0));
        assert_near(sim.seconds(0.5).velocity(ball), (100.0, 100.0), 0.01);
        assert_eq!(sim.take::<BallStalled>(), []);
    }
}

#[test]
fn snapshot_sees_a_yielding_shuttle_go_on_once_a_brick_has_broken() {
    let mut sim = alone();
    let drive = WallDrive::default().with_shuttle([Vec2::X * 200.0, Vec2::ZERO], 60.0).yielding();
    sim.spawn((Wall::circle(10.0), DEAD, drive));
    sim.spawn((Wall::rectangle(10.0, 80.0), at(60.0, 0.0), Breakable::new(1), LeastImpact(200.0)));
    let puck = dead_ball(&mut sim, (30.0, 0.0), (0.0, 0.0));
    sim.ball(Ball::new(2.0), (60.0, 500.0), (0.0, -400.0));
    let mut ahead = snapshot(&mut sim);
    ahead.run_for(2.0).unwrap();
    assert_eq!(ahead.ball(puck).unwrap().position, sim.seconds(2.0).position(puck));
    assert!(sim.position(puck).x > 70.0);
}

#[test]
fn two_yielding_mallets_stop_on_a_puck_between_them() {
    for hz in RATES {
        for (speeds, restitution) in [([300.0, 300.0], 0.0), ([700.0, 90.0], 0.8)] {
            let mut sim = alone().hz(hz);
            let mallets = [(-1.0, speeds[0]), (1.0, speeds[1])].map(|(side, speed)| {
                let drive = WallDrive::default().with_place(Vec2::X * -200.0 * side, speed);
                sim.spawn((Wall::circle(20.0), at(100.0 * side, 0.0), drive.yielding()))
            });
            let puck = sim.spawn((Ball::new(10.0), BounceMaterial::new(restitution)));
            assert_eq!(sim.seconds(20.0).take::<BallCrushed>(), [], "{hz}");
            for mallet in mallets {
                let place = sim.get::<Transform>(mallet).translation.truncate();
                assert_close(place.distance(sim.position(puck)), 30.0, 0.5);
            }
        }
    }
}

#[test]
fn ball_inside_a_cliff_of_ground_flies_as_it_does_inside_tiles() {
    let tiles = || (-40..40).flat_map(|x| (-40..40).map(move |y| IVec2::new(x, y)));
    let size = Vec2::splat(4.0);
    for kind in [Ball::new(5.0), Ball::new(5.0).solid()] {
        let (mut sim, mut dice) = (alone(), Dice::new(5));
        sim.spawn(Ground::from_tiles(tiles(), size).unwrap());
        for _ in 0..20 {
            let (start, velocity) = (dice.point(150.0), dice.direction() * 500.0);
            let ball = sim.ball(kind, start.into(), velocity.into());
            assert_near(sim.seconds(1.0).position(ball), start + velocity, 0.01);
            sim.entity(ball).despawn();
        }
    }
}

#[test]
fn jump_that_takes_only_the_centre_above_a_one_way_line_falls_back() {
    for hz in RATES {
        for (above, lands) in [(1.0, false), (15.0, false), (17.0, true)] {
            let mut sim = alone().gravity(GRAVITY).hz(hz);
            sim.spawn((floor().one_way(), DEAD));
            let speed = (1960.0_f32 * (50.0 + above)).sqrt();
            let ball = sim.ball(Ball::new(16.0), (0.0, -50.0), (0.0, speed));
            let wanted = if lands { 16.0 } else { -50.0 + speed - 490.0 };
            assert_close(sim.seconds(1.0).position(ball).y, wanted, 0.01);
        }
    }
}

#[test]
fn one_way_line_that_a_ball_is_coming_through_hides_no_corner() {
    let mut sim = alone();
    sim.spawn(floor().one_way());
    sim.spawn((Wall::segment(Vec2::ZERO, vec2(0.0, -50.0)), at(100.0, -1.0)));
    let ball = sim.ball(Ball::new(10.0), (0.0, -12.0), (100.0, 15.0));
    for _ in 0..128 {
        assert!(sim.steps(1).position(ball).distance(vec2(100.0, -1.0)) > 9.99);
    }
}

#[test]
fn ball_that_is_steered_at_a_side_wall_is_turned_by_it_at_full_speed() {
    for ball in [Ball::new(5.0), Ball::new(5.0).solid()] {
        let mut sim = alone().hz(1.6);
        sim.spawn((Wall::rectangle(100.0, 10.0), at(0.0, -5.0), BounceResponse::Steer(1.0)));
        sim.spawn(Wall::segment(vec2(48.0, 0.0), vec2(48.0, 900.0)));
        let ball = sim.ball(ball, (43.0, 105.0), (0.0, -200.0));
        let lean = direction(43.0 / 50.0) * 200.0;
        assert_near(sim.steps(1).velocity(ball), (-lean.y, lean.x), 0.01);
    }
}

#[test]
fn whole_step_has_a_budget_however_many_balls_are_absurd() {
    let (mut sim, mut dice) = (alone(), Dice::new(6));
    sim.spawn(Wall::rectangle(400.0, 400.0).hollow());
    for _ in 0..600 {
        sim.ball(Ball::new(5.0), dice.point(150.0).into(), (dice.direction() * 9.0e8).into());
    }
    let calm = sim.ball(Ball::new(5.0), (194.0, 0.0), (128.0, 0.0));
    assert_near(sim.steps(1).position(calm), (194.0, 0.0), 1e-3);
    assert!(sim.take::<BallStalled>().len() >= 590);
    assert!(sim.take::<Bounced>().len() < 500_000);
}

#[test]
fn parent_that_the_game_disables_in_its_own_way_still_places_its_wall() {
    #[derive(Component)]
    struct Dormant;

    for is_spawned_so in [false, true] {
        let mut sim = alone();
        let id = sim.world_mut().register_component::<Dormant>();
        sim.world_mut().resource_mut::<DefaultQueryFilters>().register_disabling_component(id);
        let parent = sim.steps(1).spawn(at(0.0, -100.0));
        if is_spawned_so {
            sim.entity(parent).insert(Dormant);
        }
        sim.spawn((floor(), ChildOf(parent)));
        sim.entity(parent).insert(Dormant);
        let ball = sim.ball(Ball::new(5.0), (0.0, 50.0), (0.0, -200.0));
        assert_near(sim.seconds(1.0).position(ball), (0.0, -40.0), 1e-3);
        sim.edit::<Transform>(parent).translation.y = 100.0;
        assert_near(sim.seconds(1.0).position(ball), (0.0, 30.0), 1e-3);
    }
}

#[test]
fn speed_does_not_depend_on_the_place() {
    for hz in [64.0, 250.0] {
        for (x, speed) in [(1.0e6, 1.0), (1.0e5, 0.2), (-3.0e4, 7.3), (1000.0, 0.001)] {
            for ball in [Ball::new(50.0), Ball::new(50.0).solid()] {
                let mut sim = alone().hz(hz);
                let ball = sim.ball(ball, (x, 0.0), (speed, 0.0));
                let moved = sim.seconds(4.0).position(ball).x - x;
                assert_close(moved, 4.0 * speed, x.abs() * f32::EPSILON);
            }
        }
    }
}

#[test]
fn friction_of_a_ball_and_a_wall_is_the_greater_of_the_two() {
    for (own, walls) in [(0.4, 0.0), (0.1, 0.4), (0.4, 0.3)] {
        let mut sim = alone().gravity(GRAVITY);
        sim.spawn((floor(), rough(0.0, walls)));
        let start = (at(0.0, 5.0), BallVelocity(Vec2::X * 280.0));
        let ball = sim.spawn((Ball::new(5.0), rough(0.0, own), start));
        assert_close(sim.seconds(1.0).position(ball).x, 280.0 * 280.0 / (0.8 * 980.0), 0.01);
    }
}

#[test]
fn friction_of_two_balls_is_the_greater_of_the_two_with_or_without_spin() {
    for spins in [[false, false], [true, false], [false, true], [true, true]] {
        let mut sim = alone();
        let starts = [(0.2, at(-10.0, 0.0), vec2(100.0, 400.0)), (0.0, at(0.0, 0.0), Vec2::ZERO)];
        let balls = starts.map(|(friction, place, velocity)| {
            sim.spawn((Ball::new(5.0).solid(), rough(1.0, friction), place, BallVelocity(velocity)))
        });
        for (ball, spins) in balls.into_iter().zip(spins) {
            if spins {
                sim.entity(ball).insert(BallSpin::default());
            }
        }
        // The normal impulse is 100, and the slip outlasts a fifth of that.
        assert_near(sim.steps(1).velocity(balls[1]), (100.0, 20.0), 1e-3);
        assert_close(sim.velocity(balls[0]).y, 380.0, 1e-3);
    }
}

#[test]
fn yielding_paddle_stops_before_a_row_of_balls_that_ends_on_a_wall() {
    for (hz, count, ends_on_a_ball) in [(64.0, 2, false), (10.0, 5, false), (250.0, 3, true)] {
        let mut sim = alone().hz(hz);
        if ends_on_a_ball {
            sim.ball(Ball::new(10.0).solid().immovable(), (110.0, 0.0), (0.0, 0.0));
        } else {
            sim.spawn(Wall::segment(vec2(100.0, -50.0), vec2(100.0, 50.0)));
        }
        let drive = WallDrive::default().with_velocity(vec2(200.0, 0.0)).yielding();
        let paddle = sim.spawn((Wall::rectangle(10.0, 60.0), at(-60.0, 0.0), drive));
        let ball = |rank: u8| (Ball::new(5.0).solid(), DEAD, at(12.0 * f32::from(rank), 0.0));
        let last = (0..count).map(|rank| sim.spawn(ball(rank))).last().unwrap();
        assert_near(sim.seconds(4.0).position(last), (95.0, 0.0), 0.5);
        assert_close(
            sim.get::<Transform>(paddle).translation.x,
            95.0 - 10.0 * f32::from(count),
            1.0,
        );
        assert_eq!(sim.take::<BallCrushed>(), []);
    }
}

#[test]
fn ball_keeps_its_greatest_speed_however_hard_another_pushes_it() {
    for (hz, mass) in [(10.0, 1.0), (64.0, 50.0), (250.0, 8.0)] {
        let mut sim = alone().hz(hz);
        let pusher = Ball::new(5.0).solid().with_mass(mass).with_acceleration(vec2(4000.0, 0.0));
        sim.spawn((pusher, DEAD, at(-10.0, 0.0), BallVelocity(vec2(100.0, 0.0))));
        let slow = Ball::new(5.0).solid().with_speed(SpeedRule::AtMost(100.0));
        let slow = sim.spawn((slow, DEAD, BallVelocity(vec2(100.0, 0.0))));
        assert_near(sim.seconds(1.0).position(slow), (100.0, 0.0), 1.5);
    }
}

#[test]
fn wall_pushes_a_row_of_balls_faster_than_their_rule_and_crushes_none() {
    let mut sim = alone();
    let drive = WallDrive::default().with_velocity(vec2(300.0, 0.0));
    sim.spawn((Wall::rectangle(10.0, 60.0), at(-10.0, 0.0), drive));
    let slow = (Ball::new(5.0).solid().with_speed(SpeedRule::AtMost(100.0)), DEAD);
    let balls = [0.0, 10.0, 20.0].map(|x| sim.spawn((slow, at(x, 0.0))));
    assert_near(sim.seconds(1.0).position(balls[2]), (320.0, 0.0), 1.5);
    assert_eq!((sim.take::<BallCrushed>(), sim.take::<BallStalled>()), (vec![], vec![]));
}

#[test]
fn floor_gives_back_a_kick_that_sends_a_ball_into_it() {
    for (kick, floor_restitution, lean) in [(500.0, 1.0, 0.3_f32), (200.0, 0.5, 0.2)] {
        let mut sim = alone();
        sim.spawn((floor(), BounceMaterial::new(floor_restitution)));
        let normal = -direction(lean);
        let touched = vec2(50.0, 5.0) - 5.0 * normal;
        let face = Wall::segment(touched - 4.0 * normal.perp(), touched + 4.0 * normal.perp());
        sim.spawn((face, BounceResponse::Kick(kick)));
        let ball = sim.ball(Ball::new(5.0), (0.0, 5.0), (400.0, 0.0));
        let kicked = vec2(400.0, 0.0).reflect(normal) + normal * kick;
        let wanted = kicked * vec2(1.0, -floor_restitution);
        assert_near(sim.seconds(0.25).velocity(ball), wanted, 0.01);
    }
}

#[test]
fn slow_drive_and_slow_walk_keep_their_speeds_far_from_the_origin() {
    for (hz, speed) in [(64.0, 1.9), (250.0, 10.0)] {
        let mut sim = alone().hz(hz);
        let (start, velocity) = (at(1.0e6, 0.0), vec2(speed, 0.0));
        let lift =
            sim.spawn((Wall::circle(9.0), start, WallDrive::default().with_velocity(velocity)));
        let creep =
            sim.spawn((Wall::circle(9.0), start, Waypoints::new([vec2(2.0e6, 0.0)], speed)));
        let mut ahead = snapshot(sim.steps(1));
        ahead.run_for(2.0).unwrap();
        sim.seconds(2.0);
        for wall in [lift, creep] {
            let found = *sim.get::<Transform>(wall);
            assert_close(found.translation.x - 1.0e6, speed * (2.0 + 1.0 / hz as f32), 0.0625);
            assert_eq!(ahead.transform(wall), Ok(found));
        }
    }
}

#[test]
fn ball_comes_to_rest_on_a_smooth_floor_that_is_turned_with_its_gravity() {
    for angle in [0.3, 1.1, -2.6, 4.0] {
        let mut sim = alone().gravity(direction(angle).rotate(GRAVITY));
        sim.spawn((floor(), turned(angle), BounceMaterial::new(0.5)));
        let ball = sim.spawn((Ball::new(5.0), BallPosition(direction(angle).perp() * 60.0)));
        assert_near(sim.seconds(2.0).position(ball), direction(angle).perp() * 5.0, 0.01);
        assert!(rests(&sim, ball) && sim.velocity(ball) == Vec2::ZERO, "at {angle}");
    }
}

#[test]
fn ball_that_friction_holds_on_a_turning_plank_goes_round_with_it_at_any_rate() {
    for (hz, spin, arm) in RATES.into_iter().flat_map(|hz| [(hz, 0.5, 200.0), (hz, -0.6, 90.0)]) {
        let mut sim = alone().gravity(GRAVITY).hz(hz);
        let drive = WallDrive::default().with_spin(spin);
        sim.spawn((Wall::segment(vec2(-300.0, 0.0), vec2(300.0, 0.0)), rough(0.0, 1.0), drive));
        let ball = sim.ball(Ball::new(5.0), (arm, 5.0), (0.0, spin * arm));
        // It cannot turn with the plank, so its point of contact moves along by r θ.
        let wanted = direction(spin).rotate(vec2(arm + 5.0 * spin, 5.0));
        assert_near(sim.seconds(1.0).position(ball), wanted, 0.02);
    }
}

#[test]
fn ball_under_a_driven_parent_starts_at_its_transform_at_any_rate() {
    for hz in RATES {
        let mut sim = alone().hz(hz);
        let parent = sim.spawn((at(5.0, 7.0), WallDrive::default().with_velocity(vec2(0.0, 64.0))));
        let ball = sim.spawn((Ball::new(1.0), at(1.0, 2.0), ChildOf(parent)));
        assert_eq!(sim.steps(3).position(ball), vec2(6.0, 9.0));
    }
}

#[test]
fn ball_that_gets_its_transform_back_flies_on() {
    let mut sim = alone();
    let ball = sim.ball(Ball::new(1.0), (0.0, 0.0), (640.0, 0.0));
    sim.steps(3).entity(ball).remove::<Transform>();
    sim.steps(1).entity(ball).insert(at(30.0, 0.0));
    assert_eq!(sim.steps(2).position(ball), vec2(50.0, 0.0));
}

#[test]
fn snapshot_takes_an_edit_to_an_eased_picture_as_the_game_does() {
    for lift in [1.0, 50.0] {
        let mut sim = alone();
        let ball =
            sim.spawn((Ball::new(5.0), BallVelocity(vec2(640.0, 0.0)), SmoothMotion::default()));
        sim.steps(3).edit::<Transform>(ball).translation.y += lift;
        let mut ahead = snapshot(&mut sim);
        ahead.run_for(DT).unwrap();
        let found = [sim.steps(1).position(ball), ahead.ball(ball).unwrap().position];
        assert_eq!(found, [vec2(40.0, lift); 2]);
    }
}
