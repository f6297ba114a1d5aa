use crate::prelude::*;

const SOLID: Ball = Ball::new(5.0).solid();

#[test]
fn unequal_masses_part_as_momentum_and_restitution_say_at_the_exact_time() {
    let mut sim = alone();
    let heavy =
        sim.spawn((SOLID.with_mass(3.0), BounceMaterial::new(0.5), BallVelocity(vec2(100.0, 0.0))));
    let light = sim.ball(SOLID, (43.0, 0.0), (0.0, 0.0));
    let ghost = sim.ball(Ball::new(5.0), (20.0, 0.0), (0.0, 0.0));
    sim.steps(32);
    assert_near(sim.velocity(heavy), (62.5, 0.0), 1e-3);
    assert_near(sim.velocity(light), (112.5, 0.0), 1e-3);
    assert_eq!(sim.velocity(ghost), Vec2::ZERO);
    let [bounce] = sim.take::<Bounced>()[..] else { panic!("not one impact") };
    assert_close(bounce.time as f32, 0.33, 1e-6);
    assert_eq!(
        (bounce.ball, bounce.other, bounce.other_velocities),
        (heavy, light, Some([Vec2::ZERO, vec2(112.5, 0.0)]))
    );
}

#[test]
fn dead_row_moves_off_together() {
    let mut sim = alone();
    let row: Vec<_> = (0..6).map(|k| sim.spawn((SOLID, DEAD, at(10.0 * k as f32, 0.0)))).collect();
    sim.edit::<BallVelocity>(row[0]).0.x = 120.0;
    sim.steps(4);
    row.into_iter().for_each(|ball| assert_near(sim.velocity(ball), (20.0, 0.0), 0.01));
}

#[test]
fn cradle_works_on_a_floor_under_gravity() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn(floor());
    let row: Vec<_> =
        (0..200).map(|k| sim.ball(SOLID, (10.0 * k as f32, 5.0), (0.0, 0.0))).collect();
    sim.ball(SOLID, (-11.0, 5.0), (3.0, 0.0));
    sim.steps(64);
    assert_near(sim.velocity(row[199]), (3.0, 0.0), 1e-3);
    row[..199].iter().for_each(|&ball| assert_near(sim.velocity(ball), (0.0, 0.0), 1e-3));
}

#[test]
fn straight_break_of_a_tight_rack_is_symmetric() {
    let mut sim = alone();
    let places = (0..5).flat_map(|row| {
        (0..=row).map(move |k| (row as f32 * 75.0_f32.sqrt(), (2 * k - row) as f32 * 5.0))
    });
    let rack: Vec<_> = places.map(|place| (place, sim.ball(SOLID, place, (0.0, 0.0)))).collect();
    sim.ball(SOLID, (-30.0, 0.0), (1000.0, 0.0));
    sim.steps(2);
    for &((x, y), ball) in &rack {
        let mirror = rack.iter().find(|other| other.0 == (x, -y)).unwrap().1;
        assert_near(sim.velocity(ball), sim.velocity(mirror) * vec2(1.0, -1.0), 0.05);
    }
}

#[test]
fn elastic_gas_under_gravity_keeps_its_energy() {
    let (mut sim, mut dice) = (alone().gravity(GRAVITY), Dice::new(4));
    sim.spawn((Wall::rectangle(300.0, 900.0).hollow(), at(0.0, 450.0)));
    let place = |k: i32| (20.0 * (k % 10) as f32 - 90.0, 100.0 + 20.0 * (k / 10) as f32);
    let balls: Vec<_> =
        (0..100).map(|k| sim.ball(SOLID, place(k), (dice.direction() * 300.0).into())).collect();
    let energy = |sim: &Sim| {
        balls
            .iter()
            .map(|&ball| 0.5 * sim.velocity(ball).length_squared() + 980.0 * sim.position(ball).y)
            .sum::<f32>()
    };
    let before = energy(&sim);
    assert_close(energy(sim.steps(640)) / before, 1.0, 1e-3);
}

#[test]
fn column_stands_and_each_ball_knows_what_it_lies_on() {
    let mut sim = alone().gravity(GRAVITY);
    let mut stack = vec![sim.spawn(floor())];
    stack.extend(
        (0..10)
            .map(|k| sim.spawn((SOLID, BounceMaterial::new(0.5), at(0.0, 6.0 + 11.0 * k as f32)))),
    );
    sim.steps(256);
    for (k, pair) in stack.windows(2).enumerate() {
        assert_near(sim.position(pair[1]), (0.0, 5.0 + 10.0 * k as f32), 0.3);
        assert!(sim.get::<BallState>(pair[1]).is_at_rest());
        assert_eq!(sim.get::<BallState>(pair[1]).supports().collect::<Vec<_>>(), [pair[0]]);
    }
    sim.entity(stack[0]).despawn();
    assert_close(sim.steps(64).velocity(stack[10]).y, -980.0, 1.0);
}

#[test]
fn heap_settles_at_any_rate_and_scale_with_little_overlap() {
    for (hz, scale, count) in [(64, 1.0, 400), (4, 1.0, 60), (240, 1.0, 60), (64, 0.01, 60)] {
        let (mut sim, mut dice) = (alone().gravity(GRAVITY * scale).hz(hz as f64), Dice::new(5));
        sim.spawn((
            Wall::rectangle(190.0 * scale, 1000.0 * scale).hollow(),
            at(0.0, 500.0 * scale),
        ));
        let mut place = |k: i32| {
            (vec2(12.0 * (k % 15) as f32 - 84.0, 20.0 + 12.0 * (k / 15) as f32) + dice.point(0.9))
                * scale
        };
        let soft = (Ball::new(5.0 * scale).solid(), BounceMaterial::new(0.5));
        let balls: Vec<_> = (0..count).map(|k| sim.spawn((soft, BallPosition(place(k))))).collect();
        sim.steps(12 * hz);
        for (rank, &ball) in balls.iter().enumerate() {
            let place = sim.position(ball) / scale;
            assert!(sim.velocity(ball) == Vec2::ZERO, "{hz} {scale}: {}", sim.velocity(ball));
            assert!(place.x.abs() < 90.01 && place.y > 4.99, "{hz} {scale}: {place}");
            let nearest = balls[..rank]
                .iter()
                .map(|&other| place.distance(sim.position(other) / scale))
                .fold(10.0, f32::min);
            // The manual allows a tenth of the smaller radius.
            assert!(nearest >= 9.5, "{hz} {scale}: {nearest}");
        }
        assert!(sim.take::<BallStalled>().is_empty());
    }
}

#[test]
fn thousand_dropped_balls_come_to_a_true_rest_within_eight_seconds() {
    for seed in 0..4 {
        let (mut sim, mut dice) = (alone().gravity(GRAVITY), Dice::new(seed));
        sim.spawn((Wall::rectangle(400.0, 800.0).hollow(), at(198.0, 400.0)));
        let soft = (Ball::new(5.0).solid(), BounceMaterial::new(0.5));
        let mut place =
            |k: u16| 11.0 * (vec2((k % 36).into(), (k / 36).into()) + 0.5) + dice.point(0.45);
        let balls: Vec<_> = (0..1000).map(|k| sim.spawn((soft, BallPosition(place(k))))).collect();
        let places =
            |sim: &Sim| -> Vec<Vec2> { balls.iter().map(|&ball| sim.position(ball)).collect() };
        assert!(places(sim.steps(8 * 64)) == places(sim.steps(64)), "seed {seed}");
    }
}

#[test]
fn sleeping_heap_wakes_when_a_ball_under_it_goes() {
    let mut sim = alone().gravity(GRAVITY);
    sim.spawn(floor());
    let stack: Vec<_> =
        (0..4).map(|k| sim.spawn((SOLID, DEAD, at(0.0, 5.0 + 10.0 * k as f32)))).collect();
    assert_eq!(sim.steps(128).velocity(stack[3]), Vec2::ZERO);
    sim.entity(stack[0]).despawn();
    assert_near(sim.steps(64).position(stack[3]), (0.0, 25.0), 0.1);
}

#[test]
fn solid_ball_that_meets_no_other_flies_as_a_ghost_does_at_any_rate() {
    for seed in 0..24 {
        let hz = [3.0, 10.0, 30.0][seed as usize % 3];
        let ends = [BallKind::Ghost, BallKind::Solid].map(|kind| {
            let (mut sim, mut dice) = (alone().gravity(GRAVITY).hz(hz), Dice::new(seed));
            crate::properties::furnish(&mut sim, &mut dice, Vec2::ZERO, 1.0);
            let mut ball = Ball::new(4.0).with_drag(dice.range(0.0, 400.0));
            ball.kind = kind;
            let ball = sim.ball(ball, dice.point(100.0).into(), dice.point(900.0).into());
            (sim.steps(3 * hz as usize).position(ball), sim.velocity(ball))
        });
        assert_eq!(ends[0], ends[1], "seed {seed}");
    }
}
