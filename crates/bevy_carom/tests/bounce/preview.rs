use crate::prelude::*;
use crate::properties::{furnish, random_ball};

fn predict(sim: &mut Sim, preview: Preview, seconds: f32) -> Prediction {
    sim.ask(move |ahead: PathPreview| Some(ahead.predict(preview, seconds).unwrap())).unwrap()
}

fn assert_is_the_flight(sim: &mut Sim, prediction: &Prediction, steps: usize, seed: u64) {
    sim.take::<Bounced>();
    let real = sim.steps(steps).take::<Bounced>();
    let is_shown = |ball: Entity| prediction.paths.iter().any(|path| path.ball == ball);
    let facts = |bounce: &Bounced| {
        (bounce.ball, bounce.other, bounce.point, bounce.normal, bounce.velocity_after)
    };
    let real: Vec<_> = real
        .iter()
        .filter(|bounce| is_shown(bounce.ball) || is_shown(bounce.other))
        .map(facts)
        .collect();
    assert!(prediction.impacts.iter().map(facts).eq(real), "seed {seed}");
    for path in &prediction.paths {
        assert_eq!(
            (path.position, path.velocity),
            (sim.position(path.ball), sim.velocity(path.ball)),
            "seed {seed}"
        );
    }
}

#[test]
fn preview_is_the_flight_bit_for_bit() {
    for seed in 0..60 {
        let mut dice = Dice::new(seed);
        let hz = [64, 60, 8][seed as usize % 3];
        let mut sim = alone().gravity(GRAVITY * dice.usize(..2) as f32).hz(hz as f64);
        for wall in furnish(&mut sim, &mut dice, Vec2::ZERO, 1.0).into_iter().skip(1) {
            let mut wall = sim.entity(wall);
            match dice.usize(..9) {
                0 => wall.insert(Breakable::new(2)),
                1 => wall.insert(BounceResponse::Kick(100.0)),
                2 => wall.insert(WallSensor::Edge),
                3 => wall.insert(WallDrive::default().with_spin(dice.range(-3.0, 3.0))),
                4 => wall.insert((
                    WallDrive::default().with_place(dice.point(100.0), 80.0),
                    BounceResponse::Stick,
                )),
                _ => &mut wall,
            };
        }
        let ball = random_ball(&mut sim, &mut dice, Vec2::ZERO, 1.0, seed % 2 == 0);
        sim.steps(dice.usize(..20));
        let prediction = predict(&mut sim, Preview::of(ball), 4.0);
        assert_is_the_flight(&mut sim, &prediction, 4 * hz, seed);
    }
}

#[test]
fn preview_with_other_balls_is_their_flight_too() {
    for seed in 0..12 {
        let mut dice = Dice::new(seed);
        let mut sim = alone().gravity(GRAVITY * dice.usize(..2) as f32);
        furnish(&mut sim, &mut dice, Vec2::ZERO, 1.0);
        let balls: Vec<_> =
            (0..30).map(|_| random_ball(&mut sim, &mut dice, Vec2::ZERO, 1.0, true)).collect();
        sim.steps(10);
        let prediction = predict(&mut sim, Preview::of(balls[7]).with_other_balls(), 3.0);
        assert_is_the_flight(&mut sim, &prediction, 192, seed);
    }
}

#[test]
fn imagined_ball_strikes_real_ones_and_changes_nothing() {
    let mut sim = alone();
    let (solid, still) = (Ball::new(5.0).solid(), (0.0, 0.0));
    let (struck, _missed) =
        (sim.ball(solid, (60.0, 0.0), still), sim.ball(solid, (60.0, 90.0), still));
    let brick = sim.spawn((Wall::rectangle(10.0, 10.0), at(100.0, 0.0), Breakable::new(1)));
    let prediction = predict(
        &mut sim,
        Preview::imagined(solid, Vec2::ZERO, vec2(100.0, 0.0)).with_other_balls(),
        1.0,
    );
    let [cue, object] = &prediction.paths[..] else { panic!("{prediction:?}") };
    assert_eq!(
        (cue.ball, object.ball, prediction.impacts[1].other),
        (Entity::PLACEHOLDER, struck, brick)
    );
    assert_near(cue.position, (50.0, 0.0), 1e-3);
    assert_near(*object.until(prediction.impacts[1].time).last().unwrap(), (90.0, 0.0), 1e-3);
    assert_near(object.position, (70.0, 0.0), 1e-3);
    assert_eq!(
        (sim.steps(1).position(struck), sim.get::<Breakable>(brick).hits),
        (vec2(60.0, 0.0), 1)
    );
}

#[test]
fn bad_preview_is_an_error() {
    let mut sim = alone();
    let wall = sim.spawn(floor());
    let errors = sim.ask(move |ahead: PathPreview| {
        let lost = Preview::imagined(Ball::new(1.0), Vec2::NAN, Vec2::ZERO);
        [(Preview::of(wall), 1.0), (lost, 1.0), (lost, -1.0)]
            .map(|(preview, seconds)| ahead.predict(preview, seconds).unwrap_err())
    });
    assert_eq!(
        errors,
        [Fault::Missing("Ball"), Fault::NotFinite("position"), Fault::Negative("duration")]
    );
}

#[test]
fn preview_tries_a_real_ball_in_another_place_or_layer() {
    let mut sim = alone();
    sim.spawn(floor());
    let ball = sim.ball(Ball::new(5.0), (0.0, 500.0), (0.0, -100.0));
    let lower = Preview::of(ball).with_position(vec2(7.0, 45.0));
    assert_near(predict(&mut sim, lower, 1.0).paths[0].position, (7.0, 65.0), 1e-3);
    let blind = lower.with_layers(BounceLayers::new(1, 0));
    assert_near(predict(&mut sim, blind, 1.0).paths[0].position, (7.0, -55.0), 1e-3);
}
