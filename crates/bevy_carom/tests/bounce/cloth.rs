//! Spin on a cloth, seen from above.

use bevy::math::DVec2;

use crate::prelude::*;
use crate::spin::energy;

const TABLE: PoolTable = PoolTable::new(1.0);
const RADIUS: f32 = TABLE.radius();

fn on_cloth(cloth: Cloth, hz: f64) -> Sim {
    let mut sim = Sim::new().hz(hz);
    sim.world_mut().resource_mut::<BounceSettings>().cloth = Some(cloth);
    sim
}

fn struck(sim: &mut Sim, place: Vec2, stroke: CueStroke) -> Entity {
    let ((velocity, spin), (ball, material, still)) =
        (stroke.strike(RADIUS).unwrap(), TABLE.ball());
    sim.spawn((
        ball,
        material,
        still.with_velocity(spin),
        BallPosition(place),
        BallVelocity(velocity),
    ))
}

fn rack(sim: &mut Sim, dice: &mut Dice, gap: f32) -> Vec<Entity> {
    sim.spawn((Wall::from(Rectangle::from_size(TABLE.size())).hollow(), TABLE.cushion()));
    let seats = (0..5_u8).flat_map(|row| {
        (0..=row).map(move |seat| {
            vec2(0.75_f32.sqrt() * f32::from(row), f32::from(seat) - 0.5 * f32::from(row))
        })
    });
    let mut balls: Vec<_> = seats
        .map(|seat| {
            sim.spawn((
                TABLE.ball(),
                BallPosition(vec2(0.6, 0.0) + (2.0 * RADIUS + gap) * seat + dice.point(0.3 * gap)),
            ))
        })
        .collect();
    let stroke = CueStroke::new(dice.range(2.0, 8.0), Dir2::X).with_offset(dice.point(0.35));
    balls.push(struck(sim, vec2(-0.6, dice.range(-0.01, 0.01)), stroke));
    balls
}

#[test]
fn masse_ends_rolling_the_way_that_coriolis_says_at_any_rate() {
    let stroke = CueStroke::new(2.0, Dir2::X).with_elevation(1.2).with_offset(vec2(0.3, -0.4));
    let (velocity, spin) = stroke.strike(RADIUS).unwrap();
    let roll = RADIUS * vec2(spin.y, -spin.x);
    let (slip, rolling) = (velocity - roll, (5.0 * velocity + 2.0 * roll) / 7.0);
    let slid = slip.length() / (3.5 * 0.2 * 9.81) * (velocity + rolling) / 2.0;
    let ends = [10.0, 240.0].map(|hz| {
        let mut sim = on_cloth(TABLE.cloth().with_roll(0.05), hz);
        let ball = struck(&mut sim, Vec2::ZERO, stroke);
        assert_near(
            sim.steps(8 * hz as usize).position(ball),
            slid + rolling * rolling.length() / (2.0 * 0.05 * 9.81),
            1e-4,
        );
        assert!(sim.get::<BallState>(ball).is_at_rest() && sim.spin(ball) == Vec3::ZERO);
        sim.get::<BallSpin>(ball).orientation
    });
    assert!(ends[0].angle_between(ends[1]) < 0.05, "{ends:?}");
}

#[test]
fn ball_that_rolls_a_quarter_of_its_girth_has_its_top_at_its_front() {
    let mut sim = on_cloth(TABLE.cloth().with_roll(0.0), 64.0);
    let (way, rate) = (vec2(0.6, 0.8), core::f32::consts::FRAC_PI_2);
    let spin = BallSpin::default().with_velocity(rate * way.perp().extend(0.0));
    let ball = sim.spawn((Ball::new(RADIUS), spin, BallVelocity(rate * RADIUS * way)));
    let top = sim.steps(64).get::<BallSpin>(ball).orientation * Vec3::Z;
    assert!(top.distance(way.extend(0.0)) < 1e-4, "{top}");
    assert_eq!(sim.get::<Transform>(ball).rotation, Quat::IDENTITY);
}

#[test]
fn ball_that_spins_in_place_is_not_at_rest_until_it_stops() {
    let mut sim = on_cloth(TABLE.cloth().with_spin_drag(10.0), 10.0);
    let ball = sim.spawn((Ball::new(RADIUS), BallSpin::new(7.5)));
    assert!(!sim.steps(7).get::<BallState>(ball).is_at_rest());
    assert!(sim.steps(2).get::<BallState>(ball).is_at_rest());
    assert_close(sim.get::<BallSpin>(ball).angle, 7.5 * 7.5 / 20.0, 1e-5);
}

#[test]
fn putt_across_a_slope_agrees_with_small_steps_at_any_rate() {
    let (slope, start) = (vec2(0.0, -0.3), vec2(1.5, 0.4));
    let (mut place, mut velocity, mut roll) = (DVec2::ZERO, start.as_dvec2(), DVec2::ZERO);
    let (dt, push) = (1e-6, slope.as_dvec2());
    for _ in 0..3_000_000 {
        let slip = velocity - roll;
        if slip.length() > 1e-5 {
            let friction = slip * (0.2 * 9.81 * dt / slip.length());
            (velocity, roll) = (velocity + push * dt - friction, roll + friction / 0.4);
        } else {
            velocity += (push / 1.4 - velocity * (0.05 * 9.81 / velocity.length())) * dt;
            roll = velocity;
        }
        place += velocity * dt;
    }
    for hz in [10.0, 240.0] {
        let mut sim = on_cloth(TABLE.cloth().with_roll(0.05), hz).gravity(slope);
        let ball = sim.spawn((Ball::new(RADIUS), BallSpin::default(), BallVelocity(start)));
        assert_near(sim.steps(3 * hz as usize).position(ball), place.as_vec2(), 5e-4);
    }
}

#[test]
fn topspin_that_holds_a_ball_on_a_cushion_at_a_slant_ends_alike_at_any_rate() {
    let ends = [10.0, 64.0, 240.0].map(|hz| {
        let mut sim = on_cloth(TABLE.cloth().with_roll(0.05), hz);
        sim.spawn((Wall::segment(vec2(RADIUS, -9.0), vec2(RADIUS, 9.0)), BounceMaterial::new(0.5)));
        let ball = sim
            .spawn((Ball::new(RADIUS), BallSpin::default().with_velocity(vec3(-60.0, 150.0, 0.0))));
        assert_eq!(sim.steps(4 * hz as usize).take::<BallStalled>(), []);
        assert!(sim.get::<BallState>(ball).is_at_rest());
        sim.position(ball)
    });
    assert!(ends[0].y > 0.1 && ends[0].x.abs() < 1e-4, "{ends:?}");
    ends.into_iter().for_each(|end| assert_near(end, ends[2], 2e-3));
}

#[test]
fn friction_between_pool_balls_falls_with_the_speed_of_the_slip() {
    for english in [0.5, 3.0] {
        let mut sim = on_cloth(TABLE.cloth().with_slide(0.0).with_spin_drag(0.0), 64.0);
        let (ball, material, spin) = TABLE.ball();
        sim.spawn((
            ball,
            material,
            spin.with_velocity(english / RADIUS * Vec3::Z),
            BallVelocity(vec2(0.3, 0.0)),
        ));
        let other = sim.spawn((TABLE.ball(), at(0.1, 0.0)));
        let ahead = 0.3 * 1.95 / 2.0;
        assert_near(
            sim.steps(32).velocity(other),
            (ahead, ahead * (0.009_951 + 0.108 * ops::exp(-1.088 * english))),
            1e-5,
        );
    }
}

#[test]
fn break_gains_no_energy_comes_to_rest_and_is_its_own_preview() {
    for seed in 0..16 {
        let (mut sim, mut dice) =
            (on_cloth(TABLE.cloth(), [64.0, 10.0][seed as usize % 2]), Dice::new(seed));
        let balls = rack(&mut sim, &mut dice, [0.0, 1e-4, 2e-3][seed as usize % 3]);
        let mut snapshot = sim.ask(|preview: PathPreview| preview.snapshot());
        assert_eq!(snapshot.run_until_rest(40.0).unwrap().end, SnapshotEnd::Rest, "seed {seed}");
        let total = |sim: &Sim| balls.iter().map(|&ball| energy(sim, ball, 0.0)).sum::<f64>();
        let mut last = total(&sim);
        for _ in 0..(snapshot.time() / snapshot.timestep()).round() as usize {
            let now = total(sim.steps(1));
            assert!(now <= last * (1.0 + 1e-6), "seed {seed}: from {last} to {now}");
            last = now;
        }
        for &ball in &balls {
            let ahead = snapshot.ball(ball).unwrap();
            assert_eq!(
                (ahead.position, ahead.orientation),
                (sim.position(ball), sim.get::<BallSpin>(ball).orientation)
            );
            assert!((ahead.position.abs() + RADIUS).cmple(TABLE.size() / 2.0 + 1e-5).all());
        }
        assert!(last == 0.0 && sim.take::<BallStalled>().is_empty(), "seed {seed}");
    }
}

#[test]
fn preview_can_suppose_a_stroke() {
    let mut sim = on_cloth(TABLE.cloth(), 64.0);
    let stroke = CueStroke::new(1.0, Dir2::X).with_offset(vec2(0.4, -0.4)).with_elevation(0.5);
    let ((velocity, spin), still) =
        (stroke.strike(RADIUS).unwrap(), sim.spawn((TABLE.ball(), at(0.0, 5.0))));
    let shot = Preview::of(still)
        .with_position(Vec2::ZERO)
        .with_velocity(velocity)
        .with_spin(TABLE.ball().2.with_velocity(spin));
    let ahead = sim.ask(move |preview: PathPreview| preview.predict(shot, 1.0).unwrap());
    let ball = struck(&mut sim, Vec2::ZERO, stroke);
    assert_eq!(sim.steps(64).position(ball), ahead.paths[0].position);
    assert!(ahead.paths[0].position.y < -0.1);
}

#[test]
fn gun_hits_a_swerving_ball_with_a_swerving_bullet() {
    for (seed, banks) in (0..8).zip([None, Some(0)].into_iter().cycle()) {
        let (mut sim, mut dice) = (on_cloth(TABLE.cloth(), 64.0), Dice::new(seed));
        let stroke = CueStroke::new(1.0, Dir2::Y).with_offset(dice.point(0.4)).with_elevation(0.7);
        let target = struck(&mut sim, vec2(1.5, 0.0), stroke);
        let mut gun = Gun::new(3.0)
            .with_bullet(Ball::new(RADIUS))
            .with_bullet_spin(BallSpin::default().with_velocity(dice.point(90.0).extend(9.0)));
        gun.banks = banks;
        let shot = sim.ask(move |lead: LeadQuery| lead.solve(Vec2::ZERO, &gun, target)).unwrap();
        let bullet = sim.spawn(gun.fire(&shot));
        let steps = (shot.time / DT) as usize;
        let left = shot.time - steps as f32 * DT;
        sim.steps(steps);
        for ball in [bullet, target] {
            // No more than friction can add in what is left of the step.
            assert_near(sim.position(ball) + sim.velocity(ball) * left, shot.point, 3e-4);
        }
    }
}

#[test]
fn bad_cloth_or_cushion_is_reported() {
    let mut sim = on_cloth(TABLE.cloth().with_slide(-1.0), 64.0);
    sim.spawn((floor(), CushionHeight(1.0)));
    let faults: Vec<_> = sim.steps(1).take::<InputRejected>().iter().map(|it| it.fault).collect();
    assert_eq!(
        faults,
        [Fault::Negative("cloth's sliding friction"), Fault::OutOfRange("cushion height")]
    );
}
