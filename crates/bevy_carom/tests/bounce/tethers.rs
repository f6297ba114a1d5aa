//! Ropes, rods, springs and rails.

use core::f32::consts::{PI, SQRT_2};

use crate::prelude::*;

const BEAD: Ball = Ball::new(5.0);

fn worlds() -> impl Iterator<Item = Sim> {
    RATES.into_iter().map(|hz| alone().hz(hz))
}

#[test]
fn pendulum_keeps_its_energy_over_a_hundred_swings_and_tells_its_tension() {
    let mut sim = alone().gravity(GRAVITY);
    let ball = sim.ball(BEAD.with_mass(2.0), (100.0, 0.0), (0.0, 0.0));
    let rope = sim.spawn(Tether::rope(ball, Vec2::ZERO, 100.0));
    // A swing from the level and back takes 7.416 √(L / g).
    sim.seconds(237.0);
    let (position, velocity) = (sim.position(ball), sim.velocity(ball));
    assert_close(0.5 * velocity.length_squared() + 980.0 * position.y, 0.0, 1e-4 * 98_000.0);
    // T = 3 m g cos θ, as it was half a tick ago.
    let tension = -3.0 * 2.0 * 9.8 * (position.y - 0.002 * velocity.y);
    assert_close(sim.get::<Tether>(rope).tension(), tension, 5.0);
}

#[test]
fn spring_swings_by_its_equation_and_a_damped_one_rests_at_its_stretch() {
    for mut sim in worlds().map(|sim| sim.gravity(GRAVITY)) {
        let [free, damped] =
            [0.0, 50.0].map(|x| sim.ball(BEAD.with_mass(2.0), (x, -100.0), (0.0, 0.0)));
        sim.spawn(Tether::spring(free, Vec2::ZERO, 100.0, 200.0, 0.0));
        let spring = sim.spawn(Tether::spring(damped, vec2(50.0, 0.0), 100.0, 200.0, 30.0));
        assert_near(sim.seconds(3.0).position(free), (0.0, -109.8 + 9.8 * ops::cos(30.0)), 0.02);
        assert_near(sim.position(damped), (50.0, -109.8), 0.002);
        assert!(sim.get::<BallState>(damped).is_at_rest());
        assert_close(sim.get::<Tether>(spring).tension(), 1960.0, 0.5);
    }
}

#[test]
fn reeling_in_keeps_the_angular_momentum_and_a_cut_lets_go() {
    for mut sim in worlds() {
        let ball = sim.ball(BEAD, (100.0, 0.0), (0.0, 100.0));
        sim.entity(ball).insert(Tether::rope(ball, Vec2::ZERO, 100.0).with_reel(25.0));
        let (position, velocity) = (sim.seconds(2.0).position(ball), sim.velocity(ball));
        assert_close(sim.get::<Tether>(ball).length, 50.0, 0.002);
        assert_close(position.perp_dot(velocity), 10_000.0, 2.0);
        // θ = ∫ h / r² dt = h t / (r₀ r).
        assert_near(position, Vec2::from_angle(4.0) * 50.0, 0.05);
        sim.entity(ball).remove::<Tether>();
        assert_near(sim.seconds(1.0).position(ball), position + velocity, 1e-3);
    }
}

#[test]
fn rope_that_is_too_short_draws_its_ball_in_with_no_speed_and_not_through_a_wall() {
    for mut sim in worlds() {
        let [free, blocked] = [-200.0, 200.0].map(|x| sim.ball(BEAD, (x, 0.0), (0.0, 0.0)));
        sim.spawn((Wall::rectangle(2.0, 400.0), at(150.0, 0.0)));
        [free, blocked]
            .into_iter()
            .for_each(|ball| _ = sim.spawn(Tether::rope(ball, Vec2::ZERO, 100.0)));
        assert_near(sim.seconds(1.0).position(free), (-100.0, 0.0), 1e-3);
        assert_near(sim.position(blocked), (156.0, 0.0), 1e-3);
        assert_eq!([free, blocked].map(|ball| sim.velocity(ball)), [Vec2::ZERO; 2]);
    }
}

#[test]
fn lively_rope_throws_its_ball_back_with_no_impact() {
    for mut sim in worlds() {
        let ball = sim.ball(BEAD, (0.0, 0.0), (200.0, 0.0));
        sim.spawn(Tether::rope(ball, Vec2::ZERO, 60.0).with_restitution(0.5));
        assert_near(sim.seconds(1.0).position(ball), (-10.0, 0.0), 1e-3);
        assert_eq!(sim.take::<Bounced>(), []);
    }
}

#[test]
fn ball_that_strikes_a_rod_end_on_bounces_as_off_a_wall() {
    for mut sim in worlds() {
        let held = sim.ball(BEAD.solid(), (50.0, 0.0), (0.0, 0.0));
        sim.spawn(Tether::rod(held, Vec2::ZERO, 50.0));
        let ball = sim.ball(BEAD.solid(), (90.0, 0.0), (-100.0, 0.0));
        assert_near(sim.seconds(1.0).position(ball), (130.0, 0.0), 1e-3);
    }
}

#[test]
fn anchor_tows_its_ball_however_it_is_moved() {
    for way in 0..3 {
        let mut sim = alone();
        let anchor = sim.spawn(at(50.0, 0.0));
        match way {
            0 => _ = sim.entity(anchor).insert(WallDrive::default().with_velocity(vec2(64.0, 0.0))),
            1 => _ = sim.entity(anchor).insert(Waypoints::new([vec2(900.0, 0.0)], 64.0)),
            _ => {
                _ = sim.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>| {
                    all.get_mut(anchor).unwrap().translation.x += 1.0
                })
            }
        }
        let ball = sim.ball(BEAD, (20.0, 0.0), (0.0, 0.0));
        sim.spawn(Tether::rope(ball, anchor, 50.0));
        assert_near(sim.seconds(1.0).position(ball), (64.0, 0.0), 1e-3);
        assert_near(sim.velocity(ball), (64.0, 0.0), 1e-3);
    }
}

#[test]
fn weight_on_a_rope_pulls_the_mechanism_that_it_hangs_from() {
    for mut sim in worlds().map(|sim| sim.gravity(GRAVITY)) {
        let slider = sim.spawn(Mechanism::slider(Vec2::Y).with_mass(3.0));
        let hook = sim.spawn((at(20.0, 0.0), ChildOf(slider)));
        let ball = sim.ball(BEAD, (20.0, -50.0), (0.0, 0.0));
        let rope = sim.spawn(Tether::rope(ball, hook, 50.0));
        assert_close(sim.seconds(1.0).get::<Mechanism>(slider).travel, -122.5, 0.01);
        assert_close(sim.get::<Tether>(rope).tension(), 735.0, 0.05);
    }
}

#[test]
fn gun_leads_a_pendulum_and_a_snapshot_shows_a_cut() {
    let mut sim = Sim::new().gravity(GRAVITY);
    let ball = sim.ball(BEAD, (100.0, 0.0), (0.0, 0.0));
    let rope = sim.spawn(Tether::rope(ball, Vec2::ZERO, 100.0));
    let gun = Gun::new(400.0);
    let shot =
        sim.steps(9).ask(move |it: LeadQuery| it.solve(vec2(0.0, -400.0), &gun, ball)).unwrap();
    let (mut cut, [position, velocity]) =
        (sim.ask(|it: PathPreview| it.snapshot()), [sim.position(ball), sim.velocity(ball)]);
    cut.cut(rope).and_then(|()| cut.run_for(0.5)).unwrap();
    assert_near(
        cut.ball(ball).unwrap().position,
        position + velocity * 0.5 + GRAVITY * 0.125,
        1e-3,
    );
    assert_close(shot.point.length(), 100.0, 0.01);
    sim.spawn(gun.fire(&shot));
    assert_eq!(sim.seconds(2.0).take::<ProjectileHit>().first().map(|it| it.other), Some(ball));
}

#[test]
fn bad_tether_is_reported_and_its_ball_flies_free() {
    let bad: [fn(&mut Sim, Entity) -> Tether; 6] = [
        |_, ball| Tether::rope(ball, ball, 9.0),
        |_, ball| Tether::rod(ball, Vec2::ZERO, 0.0),
        |_, ball| Tether::rope(ball, Vec2::NAN, 9.0),
        |_, ball| Tether::spring(ball, Vec2::ZERO, 9.0, -1.0, 0.0),
        |sim, ball| Tether::rope(sim.spawn(at(0.0, 0.0)), ball, 9.0),
        |sim, ball| {
            let gone = sim.spawn(at(0.0, 0.0));
            sim.entity(gone).despawn();
            Tether::rope(ball, gone, 9.0)
        },
    ];
    for tether in bad {
        let mut sim = alone();
        let ball = sim.ball(BEAD, (0.0, 0.0), (64.0, 0.0));
        let tether = tether(&mut sim, ball);
        let tether = sim.spawn(tether);
        assert_near(sim.seconds(1.0).position(ball), (64.0, 0.0), 0.0);
        assert_eq!(
            sim.take::<InputRejected>().iter().map(|it| it.entity).collect::<Vec<_>>(),
            [tether]
        );
    }
}

/// A straight of 100, a half circle of radius 50, a straight of 100, and a square corner down to the start.
fn circuit() -> Contour {
    Contour::new(Vec2::ZERO)
        .line_to(vec2(100.0, 0.0))
        .arc_to(vec2(100.0, 100.0), PI)
        .line_to(vec2(0.0, 100.0))
        .close()
}

#[test]
fn bead_keeps_its_speed_round_arcs_and_corners_both_ways() {
    for (mut sim, speed) in worlds().zip([400.0, -400.0, 400.0, -400.0]) {
        let rail = sim.spawn((Rail(circuit()), at(30.0, 40.0)));
        let bead = sim.spawn((BEAD, OnRail::at(rail, 50.0), BallVelocity(vec2(speed, 77.0))));
        let distance = (50.0 + 3.0 * speed).rem_euclid(300.0 + 50.0 * PI);
        assert_close(sim.seconds(3.0).get::<OnRail>(bead).distance, distance, 0.1);
        assert_near(sim.velocity(bead), sim.get::<OnRail>(bead).direction() * speed, 0.05);
    }
}

#[test]
fn bead_falls_along_a_slope_stops_at_its_end_and_rests_in_a_corner() {
    for mut sim in worlds().map(|sim| sim.gravity(GRAVITY)) {
        let slope = sim.spawn(Rail(Contour::new(Vec2::ZERO).line_to(vec2(400.0, -300.0))));
        let vee = sim.spawn(Rail(
            Contour::new(vec2(-50.0, 50.0)).line_to(Vec2::ZERO).line_to(vec2(50.0, 50.0)),
        ));
        let faller = sim.spawn((BEAD, OnRail::nearest(slope), at(-9.0, 30.0)));
        let rester = sim.spawn((BEAD.with_drag(150.0), OnRail::at(vee, 9.0)));
        assert_close(sim.seconds(1.0).get::<OnRail>(faller).distance, 0.5 * 0.6 * 980.0, 0.01);
        assert_near(sim.seconds(9.0).position(faller), (400.0, -300.0), 1e-3);
        assert_close(sim.get::<OnRail>(rester).distance, 50.0 * SQRT_2, 0.01);
        assert!([faller, rester].iter().all(|&it| sim.get::<BallState>(it).is_at_rest()));
    }
}

#[test]
fn train_is_pushed_round_a_bend_and_makes_room_for_one_more() {
    for mut sim in worlds() {
        let rail = sim.spawn(Rail(circuit()));
        let dead = (BEAD.solid(), BounceMaterial::new(0.0));
        let train: Vec<_> = (0..8_u8)
            .map(|rank| sim.spawn((dead, OnRail::at(rail, 10.0 + 10.0 * f32::from(rank)))))
            .collect();
        let added = sim.spawn((dead, OnRail::at(rail, 45.0)));
        let distances =
            |sim: &Sim| train.iter().map(|&it| sim.get::<OnRail>(it).distance).collect::<Vec<_>>();
        for (found, wanted) in
            distances(sim.seconds(1.0)).into_iter().zip([5, 15, 25, 35, 55, 65, 75, 85_u8])
        {
            assert_close(found, wanted.into(), 0.05);
        }
        assert_near(sim.position(added), (45.0, 0.0), 0.05);
        sim.entity(train[0]).insert(BallVelocity(vec2(900.0, 0.0)));
        let ahead = distances(sim.seconds(1.5));
        // Nine share the momentum. On the bend their chords are shorter than their arcs, which spreads them a little.
        assert_close(ahead.iter().sum::<f32>() / 8.0, 45.0 + 150.0, 0.5);
        assert!(ahead.windows(2).all(|pair| pair[1] - pair[0] > 9.99));
    }
}

#[test]
fn waypoints_follow_a_curve_and_tell_how_far_they_have_come() {
    let mut sim = alone();
    let creep = sim.spawn(Waypoints::along(&circuit(), 100.0));
    let seen = |sim: &Sim| {
        let place = sim.get::<Transform>(creep).translation.xy();
        (place, sim.get::<Waypoints>(creep).distance(place))
    };
    let (place, distance) = seen(sim.seconds(2.0));
    assert_near(place, vec2(100.0, 50.0) + Vec2::from_angle(2.0 - 0.5 * PI) * 50.0, 0.01);
    assert_close(distance, 200.0, 1e-3);
    assert_close(seen(sim.seconds(3.0)).1, 500.0 - 300.0 - 50.0 * PI, 0.01);
}

#[test]
fn rough_blow_on_a_pendulum_adds_no_energy() {
    for degrees in (10..80_u8).step_by(7) {
        let (mut sim, arm) = (alone(), Vec2::from_angle(f32::from(degrees).to_radians()));
        sim.spawn((floor(), BounceMaterial::new(1.0).with_friction(0.8)));
        let start = (at(0.0, 5.5), BallVelocity(arm.perp() * -300.0));
        let ball = sim.spawn((BEAD, BallSpin::default(), start));
        sim.spawn(Tether::rod(ball, vec2(0.0, 5.5) - arm * 200.0, 200.0));
        let (velocity, rim) = (sim.steps(8).velocity(ball), 5.0 * sim.spin(ball).z);
        assert_eq!(sim.take::<Bounced>().len(), 1);
        assert!(velocity.length_squared() + 0.4 * rim * rim <= 90_010.0, "{velocity}, {rim}");
    }
}

#[test]
fn tied_ball_ignores_a_portal_and_is_crushed_by_a_piston() {
    for mut sim in worlds() {
        let rail = sim.spawn(Rail(Contour::new(Vec2::ZERO).line_to(vec2(900.0, 0.0))));
        let exit = sim.spawn((Wall::circle(9.0), at(0.0, 500.0)));
        sim.spawn((Wall::circle(9.0), Portal::to(exit), at(50.0, 0.0)));
        let bead = sim.spawn((BEAD, OnRail::at(rail, 0.0), BallVelocity(vec2(100.0, 0.0))));
        let held = sim.ball(BEAD, (0.0, -200.0), (0.0, 0.0));
        sim.spawn(Tether::rod(held, vec2(50.0, -200.0), 50.0));
        let piston = WallDrive::default().with_velocity(vec2(40.0, 0.0));
        sim.spawn((Wall::rectangle(4.0, 60.0), piston, at(-17.0, -200.0)));
        assert_near(sim.seconds(1.0).position(bead), (100.0, 0.0), 1e-3);
        assert_near(sim.position(held), (0.0, -200.0), 1e-3);
        assert_eq!(sim.take::<BallCrushed>().iter().map(|it| it.ball).collect::<Vec<_>>(), [held]);
    }
}

#[test]
fn snapshot_foresees_anchors_and_rails_that_move_or_break() {
    let mut sim = alone().gravity(GRAVITY);
    let crank = sim.spawn(WallDrive::default().with_spin(2.0));
    let pin = sim.spawn((at(30.0, 0.0), ChildOf(crank)));
    let rail = sim.spawn((Rail(circuit()), Waypoints::new([vec2(0.0, 500.0)], 90.0)));
    let brick = sim.spawn((Wall::circle(9.0), Breakable::new(1).kept(), at(400.0, 0.0)));
    let hub =
        sim.spawn((Wall::circle(9.0), Mechanism::hinge().with_gravity_scale(1.0), at(800.0, 0.0)));
    sim.spawn((Wall::circle(9.0), Breakable::new(1), at(0.0, -50.0), ChildOf(hub)));
    let balls =
        [(30.0, -60.0), (400.0, -60.0), (0.0, 0.0)].map(|place| sim.ball(BEAD, place, (0.0, 0.0)));
    sim.spawn(Tether::rod(balls[0], pin, 60.0));
    sim.spawn(Tether::rope(balls[1], brick, 60.0));
    sim.entity(balls[2]).insert(OnRail::at(rail, 120.0));
    sim.ball(BEAD, (400.0, 40.0), (0.0, 0.0));
    sim.ball(BEAD, (770.0, -50.0), (600.0, 0.0));
    let mut ahead = sim.steps(1).ask(|it: PathPreview| it.snapshot());
    ahead.run_for(1.0).unwrap();
    assert!(sim.seconds(1.0).position(balls[1]).y < -200.0);
    assert_eq!(balls.map(|it| ahead.ball(it).unwrap().position), balls.map(|it| sim.position(it)));
    assert_eq!(ahead.mechanism(hub).unwrap()[0], sim.get::<Mechanism>(hub).travel);
}

#[test]
fn constant_speed_holds_up_a_rail_and_a_reel_stalls_at_a_wall() {
    for mut sim in worlds().map(|sim| sim.gravity(GRAVITY)) {
        let rail = sim.spawn(Rail(Contour::new(Vec2::ZERO).line_to(vec2(400.0, 300.0))));
        let steady = (BEAD.with_speed(SpeedRule::Constant(100.0)), BallVelocity(vec2(80.0, 60.0)));
        let bead = sim.spawn((steady, OnRail::at(rail, 0.0)));
        sim.spawn((Wall::rectangle(99.0, 2.0), at(-200.0, -44.0)));
        let held = sim.ball(BEAD, (-200.0, -60.0), (0.0, 0.0));
        let rope = sim.spawn(Tether::rope(held, vec2(-200.0, 0.0), 60.0).with_reel(20.0));
        assert_close(sim.seconds(2.0).get::<OnRail>(bead).distance, 200.0, 0.01);
        assert_near(sim.position(held), (-200.0, -50.0), 0.1);
        assert!(sim.velocity(held).length() < 0.01 && sim.get::<Tether>(rope).tension() < 1e5);
    }
}
