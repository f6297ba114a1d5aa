//! With no option set, a shot that is solved hits. Each is fired, and the hit must be told.

use bevy::math::ops;

use crate::*;

const SMALL: Ball = Ball::new(0.2);

#[track_caller]
fn hits_if_solved(sim: &mut Sim, gun: Gun, target: Entity) -> Shot {
    let shot = sim.solve(gun, target)?;
    let bullet = sim.seconds(shot.delay.into()).spawn(gun.fire(&shot));
    let step = sim.world().resource::<Time<Fixed>>().timestep().as_secs_f64();
    let hits = sim.seconds(f64::from(shot.time - shot.delay) + step).take::<ProjectileHit>();
    assert!(hits.iter().any(|hit| (hit.ball, hit.other) == (bullet, target)), "{shot:?}: {hits:?}");
    Ok(shot)
}

fn solid_gun() -> Gun {
    Gun::new(600.0).with_bullet(Ball::new(1.0).solid())
}

#[test]
fn default_gun_heeds_walls_portals_wind_and_water_and_a_blind_one_does_not() {
    let wind = Zone::default().with_acceleration(vec2(0.0, 900.0));
    for (rank, hz) in (0..4).flat_map(|rank| RATES.map(|hz| (rank, hz))) {
        let mut sim = Sim::new().hz(hz);
        let thing = sim.spawn((Wall::rectangle(80.0, 900.0), at(200.0, 0.0)));
        let exit = sim.spawn((Wall::rectangle(80.0, 900.0).hitbox(), at(200.0, 5000.0)));
        match rank {
            1 => _ = sim.entity(thing).insert(Portal::to(exit)),
            2 => _ = sim.entity(thing).insert(wind),
            3 => _ = sim.entity(thing).insert(Zone::default().with_damping(2.0)),
            _ => {}
        }
        let target = sim.ball(SMALL, (400.0, 0.0), (0.0, 90.0));
        let time = 400.0 / f32::sqrt(600.0 * 600.0 - 90.0 * 90.0);
        assert_shot(
            sim.solve(Gun::new(600.0).ignoring_walls(), target),
            time,
            (400.0 / time, 90.0),
        );
        let miss = hits_if_solved(&mut sim, Gun::new(600.0), target).err().map(|it| it.reason);
        assert_eq!(miss, (rank < 2).then_some(NoInterceptReason::Blocked), "{rank}");
    }
}

#[test]
fn solid_bullet_is_blocked_by_a_ball_that_another_will_knock_into_its_way() {
    for is_knocked in [true, false] {
        let mut sim = Sim::new();
        sim.ball(Ball::new(5.0).solid(), (300.0, -40.0), (0.0, 0.0));
        // It strikes after 0.1 s, and the other is then on the line after 0.5 s.
        sim.ball(
            Ball::new(5.0).solid(),
            (300.0, -60.0),
            (0.0, if is_knocked { 100.0 } else { 0.0 }),
        );
        let target = sim.ball(SMALL, (400.0, 0.0), (0.0, 0.0));
        let miss = hits_if_solved(&mut sim, solid_gun(), target).err().map(|it| it.reason);
        assert_eq!(miss, is_knocked.then_some(NoInterceptReason::Blocked));
    }
}

#[test]
fn shot_is_blocked_by_the_ball_that_would_spend_it() {
    let mut sim = Sim::new();
    let [_, target] = [200.0, 400.0].map(|x| sim.ball(Ball::new(5.0), (x, 0.0), (0.0, 0.0)));
    let gun =
        |pierces| Gun::new(600.0).with_projectile(Projectile::default().with_pierces(pierces));
    assert_eq!(reason(sim.solve(gun(0), target)), NoInterceptReason::Blocked);
    hits_if_solved(&mut sim, gun(1), target).unwrap();
}

#[test]
fn shot_allows_for_an_attractor_that_moves() {
    for (hz, rides) in [(64.0, false), (10.0, false), (64.0, true)] {
        let mut sim = Sim::new().hz(hz);
        let (pull, drift) =
            ((Attractor::new(4.0e6, 30.0), BounceLayers::new(2, 2)), vec2(0.0, -150.0));
        let planet = sim.spawn((pull, at(200.0, 200.0)));
        if rides {
            sim.entity(planet).insert((SMALL, BallVelocity(drift)));
        } else {
            sim.entity(planet).insert(WallDrive::default().with_velocity(drift));
        }
        let target = sim.ball(SMALL, (400.0, 0.0), (0.0, 0.0));
        let gun = Gun::new(500.0).with_bullet_layers(BounceLayers::new(3, 3));
        assert!(hits_if_solved(&mut sim, gun, target).unwrap().velocity.y < -5.0);
    }
}

#[test]
fn target_that_is_driven_or_rides_on_something_is_led_along_its_way() {
    let shuttle = WallDrive::default().with_shuttle([vec2(400.0, 50.0), vec2(400.0, -50.0)], 200.0);
    let road = Waypoints::new([vec2(400.0, 30.0), vec2(900.0, 30.0)], 100.0);
    for (rank, hz) in (0..5).flat_map(|rank| RATES.map(|hz| (rank, hz))) {
        let mut sim = Sim::new().hz(hz);
        let (carrier, mark) = (sim.spawn(at(400.0, 0.0)), sim.spawn(at(20.0, 0.0)));
        sim.entity(mark).insert(ChildOf(carrier));
        let mut entity = sim.entity(carrier);
        let (target, wanted) = match rank {
            0 => (entity.insert(shuttle).id(), vec2(400.0, 0.0)),
            1 => (entity.insert((SMALL, road.clone())).id(), vec2(470.0, 30.0)),
            2 => (entity.insert(WallDrive::default().with_spin(2.0)), (mark, Vec2::ZERO)).1,
            3 => (entity.insert(road.clone()), (mark, vec2(490.0, 30.0))).1,
            _ => {
                (entity.insert((SMALL, BallVelocity(vec2(0.0, 70.0)))), (mark, vec2(420.0, 70.0))).1
            }
        };
        let turned = vec2(400.0 + 20.0 * ops::cos(2.0), 20.0 * ops::sin(2.0));
        let shot = sim.solve(Gun::timed(1.0), target).unwrap();
        assert_near(shot.point, if rank == 2 { turned } else { wanted }, 2e-3);
    }
}

#[test]
fn target_that_will_meet_a_bumper_or_a_piston_among_many_drives_is_hit() {
    for (hz, is_piston) in [(64.0, false), (10.0, false), (64.0, true), (250.0, true)] {
        let mut sim = Sim::new().hz(hz);
        let target = sim.ball(SMALL.solid(), (900.0, 0.0), (0.0, 50.0));
        if is_piston {
            let piston = WallDrive::default().with_velocity(vec2(0.0, -100.0));
            sim.spawn((Wall::rectangle(20.0, 10.0), at(900.0, 200.0), piston));
            for rank in 0..300_u16 {
                let mill = (Wall::rectangle(9.0, 1.0), WallDrive::default().with_spin(1.0));
                sim.spawn((mill, at(20.0 * f32::from(rank), 5000.0)));
            }
        } else {
            sim.spawn((Ball::new(10.0).immovable(), at(900.0, 40.0)));
        }
        assert!(hits_if_solved(&mut sim, Gun::new(500.0), target).unwrap().point.y < 0.0);
    }
}

#[test]
fn target_that_another_ball_will_let_through_a_brick_is_hit() {
    let mut sim = Sim::new();
    sim.spawn((Wall::rectangle(10.0, 10.0), Breakable::new(1), at(600.0, 50.0)));
    sim.ball(SMALL, (630.0, 50.0), (-200.0, 0.0));
    let target = sim.ball(SMALL, (600.0, 0.0), (0.0, 100.0));
    assert!(hits_if_solved(&mut sim, Gun::new(600.0), target).unwrap().point.y > 100.0);
}

#[test]
fn shot_into_a_crowd_too_large_to_follow_says_so() {
    let (mut sim, mut dice) = (Sim::new(), Dice::new(1));
    let crowd: Vec<_> = (0..2000_u16)
        .map(|rank| sim.ball(SMALL.solid(), (900.0, rank.into()), dice.point(9.0).into()))
        .collect();
    let miss = sim.solve(400.0, crowd[0]).unwrap_err();
    let blind = sim.solve(Gun::new(400.0).ignoring_other_balls(), crowd[0]);
    assert_eq!((miss.reason, miss.best_effort), (NoInterceptReason::Unforeseen, blind.ok()));
    assert!(blind.is_ok());
}

#[test]
fn guns_that_share_what_they_foresee_get_the_shots_that_each_would_alone() {
    let (mut sim, mut dice) = (Sim::new(), Dice::new(2));
    sim.spawn(Wall::rectangle(300.0, 300.0).hollow());
    let duels: Vec<_> = (0..40_u8)
        .map(|rank| {
            let place = vec2((rank % 8).into(), (rank / 8).into()) * 30.0 - 105.0;
            let ball = sim.ball(Ball::new(9.0).solid(), place.into(), dice.point(200.0).into());
            let speed = dice.range(60.0, 600.0);
            (sim.spawn(TargetLead::new(ball, speed)), speed, ball)
        })
        .collect();
    sim.steps(1);
    for (gun, speed, ball) in duels {
        assert_eq!(Ok(sim.shot(gun).unwrap()), sim.solve(speed, ball));
    }
}

#[derive(Component)]
struct Slides;

#[test]
fn ball_or_hitbox_that_its_transform_moves_is_watched_and_then_led() {
    for is_ball in [true, false] {
        let mut sim = Sim::new();
        sim.add_systems(FixedUpdate, |mut it: Single<&mut Transform, With<Slides>>| {
            it.translation.y += 64.0 * DT;
        });
        let target = sim.spawn((Slides, at(400.0, 0.0)));
        if is_ball {
            sim.entity(target).insert(Ball::new(2.0));
        } else {
            sim.entity(target).insert(Wall::circle(2.0).hitbox());
            assert_eq!(reason(sim.steps(2).solve(600.0, target)), NoInterceptReason::Watching);
        }
        hits_if_solved(sim.steps(5), Gun::new(600.0), target).unwrap();
    }
}

#[test]
fn ball_that_is_put_somewhere_once_stands_still() {
    let mut sim = Sim::new();
    let target = sim.spawn((SMALL, Targetable::default(), at(400.0, 0.0)));
    sim.steps(3).edit::<Transform>(target).translation = vec3(0.0, 300.0, 0.0);
    assert_shot(sim.steps(1).solve(600.0, target), 0.5, (0.0, 600.0));
}

#[test]
fn delay_is_rounded_up_to_whole_steps() {
    for (hz, delay) in [(64.0, 7.0 / 64.0), (10.0, 0.1), (2.0, 0.5)] {
        let mut sim = Sim::new().hz(hz);
        let target = sim.ball(SMALL, (400.0, 0.0), (0.0, 300.0));
        let shot = hits_if_solved(&mut sim, Gun::new(600.0).with_delay(0.1), target).unwrap();
        assert_close(shot.delay, delay, 1e-6);
    }
}

fn on_open_ground(hz: f64) -> Sim {
    let mut sim = Sim::new().gravity(GRAVITY).hz(hz);
    sim.spawn((floor(), at(0.0, -30.0), BounceMaterial::new(0.0)));
    sim
}

/// Where a shot's bullet first touches a wall.
fn landing(sim: &mut Sim, gun: &Gun, shot: &Intercept) -> Vec2 {
    let bullet = sim.spawn(gun.fire(shot));
    let bounces = sim.seconds(f64::from(shot.time) + 1.0).take::<Bounced>();
    bounces.iter().find(|it| it.ball == bullet).unwrap().point
}

#[test]
fn lob_lands_on_a_point_of_the_ground_and_hits_a_worm_that_is_smaller_than_it() {
    for (hz, arc) in RATES.into_iter().flat_map(|hz| [(hz, ShotArc::Low), (hz, ShotArc::High)]) {
        let mut sim = on_open_ground(hz);
        let gun = |radius| Gun::new(700.0).with_bullet(Ball::new(radius)).with_arc(arc);
        let point = sim.mark((300.0, -30.0), (0.0, 0.0));
        let shot = sim.solve(gun(4.0), point).unwrap();
        assert_near(landing(&mut sim, &gun(4.0), &shot), (300.0, -30.0), 0.02);
        let worm = sim.ball(Ball::new(8.0).solid(), (-350.0, -22.0), (0.0, 0.0));
        hits_if_solved(&mut sim, gun(10.0), worm).unwrap();
    }
}

#[test]
fn tolerance_takes_a_shot_that_a_roof_stops_or_that_falls_short() {
    // At 500, the furthest point on a level 30 lower is (v / g) √(v² + 2 g h) = 283.5 away.
    for (x, is_roofed) in [(200.0, true), (300.0, false)] {
        let mut sim = on_open_ground(64.0);
        if is_roofed {
            sim.spawn((Wall::circle(20.0).hollow(), at(x, -30.0)));
        }
        let (point, gun) =
            (sim.mark((x, -30.0), (0.0, 0.0)), Gun::new(500.0).with_bullet(Ball::new(0.0)));
        assert!(sim.solve(gun.with_tolerance(15.0), point).is_err());
        let shot = sim.solve(gun.with_tolerance(25.0), point).unwrap();
        assert_near(landing(&mut sim, &gun, &shot), (x, -30.0), 25.0);
    }
}

#[test]
fn gun_of_fixed_angle_solves_for_its_speed_to_either_side() {
    let gun = Gun::angled(core::f32::consts::FRAC_PI_4);
    for (hz, side) in RATES.into_iter().flat_map(|hz| [(hz, 1.0), (hz, -1.0)]) {
        let mut sim = on_open_ground(hz);
        // At 45°, the range is v² / g.
        let level = sim.mark((490.0 * side, 0.0), (0.0, 0.0));
        assert_shot(sim.solve(gun, level), 1.0, (490.0 * side, 490.0));
        let above = sim.mark((100.0 * side, 101.0), (0.0, 0.0));
        assert_eq!(reason(sim.solve(gun, above)), NoInterceptReason::OutOfRange);

        let wind = Zone::default().with_acceleration(vec2(200.0, 0.0));
        sim.spawn((Wall::rectangle(100.0, 900.0), wind, at(200.0 * side, 0.0)));
        let walker = sim.ball(SMALL.with_gravity_scale(0.0), (400.0 * side, 0.0), (30.0, 0.0));
        let shell = Ball::new(0.0).with_drag(90.0).with_damping(0.2);
        let shot = hits_if_solved(&mut sim, gun.with_bullet(shell), walker).unwrap();
        assert_close(shot.velocity.x * side, shot.velocity.y, 1e-3);
    }
}

#[test]
fn wall_below_the_target_is_the_thing_to_hit() {
    let mut sim = Sim::new();
    let target = sim.mark((300.0, 0.0), (0.0, 0.0));
    sim.spawn((Wall::circle(20.0), ChildOf(target)));
    assert_shot(sim.solve(600.0, target), 0.5, (600.0, 0.0));
}

#[test]
fn picker_takes_the_one_in_the_open_however_many_are_nearer_behind_a_wall() {
    for choice in [TargetChoice::Nearest, TargetChoice::HighestScore, TargetChoice::SoonestHit] {
        let mut sim = alone();
        sim.spawn(segment((50.0, -900.0), (50.0, 900.0)));
        let mut mark = |x: f32| {
            sim.spawn((
                Targetable::default().with_score(-x.abs()),
                TargetMotion::default(),
                at(x, 0.0),
            ))
        };
        (0..70_u8).for_each(|rank| _ = mark(60.0 + f32::from(rank)));
        let open = mark(-500.0);
        let gun = sim.spawn((TargetLead::unaimed(600.0), TargetPicker::new(choice, 900.0)));
        assert_eq!(sim.steps(1).get::<TargetLead>(gun).target, Some(open));
    }
}

#[test]
fn target_that_was_struck_once_is_not_taken_to_be_steered() {
    for (hz, wait) in [64.0, 250.0].into_iter().flat_map(|hz| (0..4).map(move |it| (hz, it))) {
        let mut sim = Sim::new().hz(hz);
        let [target, _] =
            [0.0, 70.0].map(|y| sim.ball(Ball::new(10.0).solid(), (400.0, y), (0.0, 0.0)));
        sim.steps(3).edit::<BallVelocity>(target).0 = vec2(0.0, 200.0);
        // It stops dead on its twin.
        let shot = hits_if_solved(sim.steps(wait), Gun::new(600.0), target);
        assert_near(shot.unwrap().point, (400.0, 50.0), 1e-2);
    }
}

#[test]
fn yielding_drive_far_away_changes_no_shot() {
    for gun in [Gun::new(600.0), Gun::new(600.0).ignoring_other_balls()] {
        let [plain, beside] = [false, true].map(|yields| {
            let mut sim = Sim::new();
            let (piston, drive) =
                (Wall::rectangle(20.0, 10.0), WallDrive::default().with_velocity(vec2(0.0, -60.0)));
            sim.spawn((piston.clone(), at(400.0, 80.0), drive));
            sim.spawn((piston, at(-3000.0, 0.0), if yields { drive.yielding() } else { drive }));
            let target = sim.ball(Ball::new(8.0), (400.0, 0.0), (0.0, 150.0));
            hits_if_solved(sim.steps(1), gun, target).unwrap().point
        });
        assert_near(beside, plain, 1e-2);
    }
}

#[test]
fn wall_on_a_ball_is_hit_once() {
    let ways = [vec2(-200.0, 0.0), vec2(200.0, 0.0), vec2(0.0, 450.0)];
    for (rank, hz) in (0..24_u8).flat_map(|rank| [10.0, 64.0, 250.0].map(|hz| (rank, hz))) {
        let mut sim = Sim::new().hz(hz);
        let ball = sim.ball(
            Ball::new(1.0),
            (400.0 + f32::from(rank), -30.0),
            ways[usize::from(rank % 3)].into(),
        );
        let wall = if rank % 2 == 0 { Wall::circle(5.0).hitbox() } else { Wall::circle(5.0) };
        let target = sim.spawn((wall, at(0.0, 30.0), ChildOf(ball)));
        if rank >= 12 {
            sim.entity(target).insert(MovingWall::default());
        }
        let gun = Gun::new(900.0).with_projectile(Projectile::default().with_bounces(0));
        let shot = sim.steps(2).solve(gun, target).unwrap();
        sim.spawn(gun.fire(&shot));
        let hits = sim.seconds(2.0).take::<ProjectileHit>();
        assert_eq!(
            hits.iter().map(|hit| hit.other).collect::<Vec<_>>(),
            [target],
            "{rank} at {hz} Hz"
        );
    }
}

#[test]
fn hitbox_that_is_a_sensor_too_is_hit() {
    for sensor in [WallSensor::Edge, WallSensor::Center] {
        let mut sim = Sim::new();
        let target = sim.spawn((Wall::circle(20.0).hitbox(), sensor, at(200.0, 0.0)));
        let shot = sim.steps(2).solve(Gun::new(600.0), target).unwrap();
        sim.spawn(Gun::new(600.0).fire(&shot));
        assert_eq!(sim.seconds(1.0).take::<ProjectileHit>().len(), 1);
    }
}

const BULLETS: [Ball; 3] = [Ball::new(0.0), Ball::new(2.0).sensor(), Ball::new(2.0).solid()];

/// Fires a solved shot, and lists what it hits.
fn things_hit(sim: &mut Sim, gun: Gun, target: Entity) -> Vec<Entity> {
    let shot = sim.solve(gun, target).unwrap();
    let bullet = sim.spawn(gun.fire(&shot));
    let hits = sim.seconds(2.0).take::<ProjectileHit>();
    hits.iter().filter(|hit| hit.ball == bullet).map(|hit| hit.other).collect()
}

fn soft_target(sim: &mut Sim, rank: usize, place: Transform) -> [Entity; 2] {
    let (target, round) = (sim.spawn(place), Wall::circle(20.0));
    let part = if rank == 4 { sim.spawn(ChildOf(target)) } else { target };
    match rank {
        0 => sim.entity(part).insert(Ball::new(20.0)),
        1 => sim.entity(part).insert(Ball::new(20.0).sensor()),
        2 => sim.entity(part).insert((round, WallSensor::Edge)),
        _ => sim.entity(part).insert(round.hitbox()),
    };
    [target, part]
}

#[test]
fn bullet_that_starts_in_its_target_hits_it_once_and_not_its_shooter() {
    for (rank, x) in (0..5).flat_map(|rank| [0.0, 5.0, 19.0, 20.0, 22.0].map(|x| (rank, x))) {
        for (bullet, hz) in BULLETS.into_iter().zip([2.0, 64.0, 10.0]) {
            let mut sim = Sim::new().hz(hz);
            sim.spawn((Ball::new(9.0), Wall::circle(9.0).hitbox()));
            let [target, part] = soft_target(&mut sim, rank, at(x, 0.0));
            let hit = things_hit(sim.steps(1), Gun::new(300.0).with_bullet(bullet), target);
            assert_eq!(hit, [part], "{rank}, {x}, {:?}", bullet.kind);
        }
    }
}

#[test]
fn bullet_that_leaves_a_portal_in_its_target_hits_it() {
    for (rank, hz) in (0..5).flat_map(|rank| RATES.map(|hz| (rank, hz))) {
        let (mut sim, door) = (Sim::new().hz(hz), segment((0.0, -50.0), (0.0, 50.0)));
        let exit = sim.spawn((door.clone(), BounceLayers::new(0, 0), at(2000.0, 0.0)));
        sim.spawn((door, Portal::to(exit), at(100.0, 0.0)));
        let [target, part] = soft_target(&mut sim, rank, at(2010.0, 0.0));
        assert_eq!(things_hit(sim.steps(1), Gun::new(300.0), target), [part], "{rank}");
    }
}

#[test]
fn bullet_hits_the_missile_that_it_was_aimed_at_and_no_other() {
    for (bullet, hz) in BULLETS.into_iter().flat_map(|it| RATES.map(|hz| (it, hz))) {
        for missile in [Ball::new(3.0), Ball::new(3.0).sensor()] {
            let limits = [Projectile::default(), Projectile::default().with_pierces(0)];
            let mut sim = Sim::new().hz(hz);
            let [_, target] = [0, 1].map(|rank| {
                let place = at([200.0, 400.0][rank], 0.0);
                sim.spawn((missile, limits[rank], place, BallVelocity(-Vec2::X)))
            });
            let gun = Gun::new(300.0).with_bullet(bullet);
            assert_eq!(things_hit(sim.steps(1), gun, target), [target]);
        }
    }
}

#[test]
fn shot_allows_for_a_force_that_lasts_one_step() {
    for (hz, is_walled) in RATES.into_iter().flat_map(|hz| [(hz, false), (hz, true)]) {
        let (mut sim, dt) = (Sim::new().hz(hz), hz.recip() as f32);
        if is_walled {
            sim.spawn((floor(), WallDrive::default().with_velocity(-Vec2::Y), at(0.0, -900.0)));
        }
        let mut push = BallPush::default();
        push.force = vec2(0.0, 100.0 / dt);
        let target = sim.spawn((SMALL, push, at(400.0, 0.0), BallVelocity(vec2(0.0, -10.0))));
        let shot = hits_if_solved(&mut sim, Gun::timed(1.0), target).unwrap();
        assert_near(shot.point, (400.0, 100.0 * (1.0 - 0.5 * dt) - 10.0), 1e-2);
    }
}

#[test]
fn target_whose_drive_will_yield_is_led_to_where_it_stops() {
    for hz in RATES {
        let mut sim = Sim::new().hz(hz);
        sim.spawn((floor(), at(0.0, -100.0)));
        sim.spawn((Ball::new(10.0), BounceMaterial::new(0.0), at(400.0, -90.0)));
        let drive = WallDrive::default().with_velocity(vec2(0.0, -200.0)).yielding();
        let piston = sim.spawn((Wall::rectangle(40.0, 10.0), drive, at(400.0, 0.0)));
        let mark = sim.spawn((Wall::circle(1.0).hitbox(), at(0.0, 30.0), ChildOf(piston)));
        let shot = hits_if_solved(&mut sim, Gun::timed(1.0), mark).unwrap();
        assert_near(shot.point, (400.0, -45.0), 0.05);
    }
}

#[test]
fn shot_is_blocked_by_the_hitbox_that_will_spend_it_and_not_by_one_that_will_have_left() {
    let gun = Gun::new(400.0).with_projectile(Projectile::default().with_pierces(0));
    for (rank, hz) in (0..8).flat_map(|rank| [2.0, 64.0, 2500.0].map(|hz| (rank, hz))) {
        let (mut sim, comes, way) = (Sim::new().hz(hz), rank % 2 == 0, vec2(0.0, 100.0));
        let creep = sim.spawn(at(200.0, if comes { -50.0 } else { 0.0 }));
        match rank / 2 % 2 {
            0 => sim.entity(creep).insert(WallDrive::default().with_velocity(way)),
            _ => sim.entity(creep).insert((SMALL, BounceLayers::new(0, 0), BallVelocity(way))),
        };
        let body = sim.spawn((Wall::circle(10.0).hitbox(), ChildOf(creep)));
        if rank >= 4 {
            sim.entity(body).insert((Wall::circle(10.0), WallSensor::Edge));
        }
        let target = sim.ball(SMALL, (400.0, 0.0), (0.0, 0.0));
        let miss = hits_if_solved(&mut sim, gun, target).err().map(|it| it.reason);
        assert_eq!(miss, comes.then_some(NoInterceptReason::Blocked), "{rank} at {hz} Hz");
    }
}

#[test]
fn no_shot_is_at_a_brick_or_off_one_that_another_ball_breaks_first() {
    for [is_bank, is_sooner, yields] in (0..8).map(|rank| [1, 2, 4].map(|bit| rank & bit != 0)) {
        let mut sim = Sim::new();
        let brick = sim.spawn((Wall::rectangle(80.0, 10.0), Breakable::new(1), at(300.0, 105.0)));
        sim.ball(SMALL, (300.0, if is_sooner { 120.0 } else { 400.0 }), (0.0, -100.0));
        let mark = sim.ball(SMALL, (600.0, 0.0), (0.0, 0.0));
        if yields {
            let drive = WallDrive::default().with_velocity(Vec2::X).yielding();
            sim.spawn((Wall::circle(9.0), drive, at(0.0, 3000.0)));
        }
        let gun = Gun::new(600.0).with_least_banks(is_bank.into());
        let shot = hits_if_solved(&mut sim, gun, if is_bank { mark } else { brick });
        assert_eq!(shot.is_ok(), !is_sooner, "{is_bank}");
    }
}

#[test]
fn one_way_target_is_hit_from_its_front_and_is_no_shot_from_behind() {
    for (y, is_in_front) in [(-300.0, true), (300.0, false)] {
        let mut sim = Sim::new();
        let target = sim.spawn((Wall::rectangle(80.0, 10.0).one_way(), at(20.0, y)));
        assert_eq!(hits_if_solved(&mut sim, Gun::new(600.0), target).is_ok(), is_in_front);
    }
}

#[test]
fn hitbox_on_a_falling_ball_is_hit_where_its_parabola_says_at_any_rate() {
    for hz in RATES {
        let mut sim = Sim::new().gravity(GRAVITY).hz(hz);
        let ball = sim.spawn((SMALL, BounceLayers::new(0, 0), at(0.0, 100.0)));
        sim.spawn((Wall::rectangle(90.0, 20.0).hitbox(), ChildOf(ball)));
        sim.spawn((Ball::new(1.0).with_gravity_scale(0.0), Projectile::default()));
        let hits = sim.seconds(0.5).take::<ProjectileHit>();
        assert_close(hits[0].time as f32, f32::sqrt(2.0 * 89.0 / 980.0), 1e-4);
    }
}

#[test]
fn ball_that_carries_a_hitbox_is_in_the_way_only_if_the_bullet_comes_to_it_first() {
    let gun = Gun::new(400.0).with_projectile(Projectile::default().with_pierces(0));
    for (x, radius, is_hit) in
        [(40.0, 8.0, false), (-40.0, 8.0, true), (0.0, 12.0, true), (0.0, 8.0, false)]
    {
        let mut sim = Sim::new();
        let parent = sim.ball(Ball::new(10.0).solid(), (200.0, 0.0), (10.0, 0.0));
        let target = sim.spawn((Wall::circle(radius).hitbox(), at(x, 0.0), ChildOf(parent)));
        assert_eq!(hits_if_solved(&mut sim, gun, target).is_ok(), is_hit, "{x} {radius}");
    }
}

#[test]
fn bullet_that_starts_in_the_brick_that_it_is_aimed_at_wears_it_once() {
    for (bullet, barrel) in BULLETS.into_iter().flat_map(|it| [9.0, 11.0, 20.0].map(|by| (it, by)))
    {
        let mut sim = Sim::new();
        let brick = sim.spawn((Wall::rectangle(30.0, 30.0), Breakable::new(3), at(25.0, 0.0)));
        let gun = Gun::new(300.0).with_bullet(bullet).with_barrel(barrel);
        assert_eq!(things_hit(sim.steps(1), gun, brick), [brick]);
        assert_eq!(sim.get::<Breakable>(brick).hits, 2);
    }
}
