//! Steps a scenario and gathers its outcome.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_math::DVec3;
use bevy_time::{Fixed, Time};

use super::carom::balls::BallKind;
use super::carom::prelude::*;
use super::scenario::Scenario;
use super::world::Lab;
use super::{Vector, Vector32};
use super::{preview, questions};
use crate::BadScenario;
use crate::outcome::{BallOutcome, Crossing, ImpactOutcome, Outcome, coordinates};

const LISTED_IMPACTS: usize = 1000;

/// The least and greatest coordinates of a ball at the end of any step.
#[derive(Component)]
struct Range(Vector32, Vector32);

/// When a ball was captured or spent.
#[derive(Component)]
struct Gone(f64);

pub fn run(scenario: &Scenario) -> Result<Outcome, BadScenario> {
    let mut lab = Lab::new(scenario)?;
    lab.check(scenario)?;
    let mut outcome = Outcome::default();
    let mut asking = SystemState::<(WallQuery, LeadQuery)>::new(lab.app.world_mut());
    let (walls, lead) =
        asking.get(lab.app.world()).map_err(|error| BadScenario::new("the world", error))?;
    outcome.rays =
        scenario.rays.iter().map(|ray| questions::cast(&walls, ray, &lab.indexes)).collect();
    outcome.shots =
        scenario.shots.iter().map(|shot| questions::shoot(&lead, shot, &lab.balls)).collect();

    let previewed =
        if scenario.preview { preview::fly_ahead(&mut lab, scenario)? } else { Vec::new() };

    lab.app
        .world_mut()
        .insert_batch(lab.balls.iter().map(|&ball| (ball, Range(Vector32::MAX, Vector32::MIN))));
    let mut ranges = lab.app.world_mut().query::<(&BallPosition, &mut Range)>();
    let dt = lab.app.world().resource::<Time<Fixed>>().timestep().as_secs_f64();
    let movers: Vec<_> =
        scenario.walls.iter().zip(lab.walls.clone()).filter(|(spec, _)| spec.moves()).collect();
    for step in 1..=scenario.steps.0 {
        for (spec, wall) in &movers {
            if let Some(mut transform) =
                lab.app.world_mut().get_mut::<bevy_transform::components::Transform>(*wall)
            {
                *transform = spec.transform(f64::from(step) * dt);
            }
        }
        steer(&mut lab, scenario);
        lab.app.update();
        lab.check(scenario)?;
        note_events(&mut lab, scenario, &mut outcome);
        for (position, mut range) in ranges.iter_mut(lab.app.world_mut()) {
            *range = Range(range.0.min(position.0), range.1.max(position.0));
        }
    }
    note_balls(&mut lab, scenario, &mut outcome);
    super::super::note_walls(lab.app.world(), &lab.walls, &mut outcome);
    for (ball, at) in outcome.balls.iter_mut().zip(previewed) {
        ball.previewed = Some(coordinates(at));
    }
    Ok(outcome)
}

fn steer(lab: &mut Lab, scenario: &Scenario) {
    for (spec, &ball) in scenario.balls.iter().zip(&lab.balls) {
        let mut ball = lab.app.world_mut().entity_mut(ball);
        let wanted = ball.get::<BallPosition>().and_then(|position| spec.steer(position.0));
        if let (Some(wanted), Some(mut walker)) = (wanted, ball.get_mut::<BallWalker>()) {
            walker.velocity = wanted;
        }
    }
}

/// The deepest overlap of two solid balls, as a share of the smaller radius.
fn deepest_overlap(mut discs: Vec<(Vector, f64)>) -> f64 {
    let left = |&(centre, radius): &(Vector, f64)| centre.x - radius;
    discs.sort_by(|a, b| left(a).total_cmp(&left(b)));
    let mut deepest: f64 = 0.0;
    for (rank, &(centre, radius)) in discs.iter().enumerate() {
        for other in discs[rank + 1..].iter().take_while(|other| left(other) < centre.x + radius) {
            deepest =
                deepest.max((radius + other.1 - centre.distance(other.0)) / radius.min(other.1));
        }
    }
    deepest
}

fn note_events(lab: &mut Lab, scenario: &Scenario, outcome: &mut Outcome) {
    let world = lab.app.world_mut();
    for bounce in world.resource_mut::<Messages<Bounced>>().drain() {
        outcome.impact_count += 1;
        if outcome.impacts.len() < LISTED_IMPACTS {
            let (other, is_ball) = (lab.indexes[&bounce.other], bounce.other_velocities.is_some());
            outcome.impacts.push(ImpactOutcome {
                time: bounce.time,
                ball: lab.indexes[&bounce.ball],
                wall: (!is_ball).then_some(other),
                other_ball: is_ball.then_some(other),
                point: coordinates(bounce.point),
                normal: coordinates(bounce.normal),
            });
        }
    }
    for entry in world.resource_mut::<Messages<SensorEntered>>().drain() {
        let (time, [ball, sensor]) =
            (entry.time, [entry.ball, entry.sensor].map(|it| lab.indexes[&it]));
        if lab.balls.get(sensor) == Some(&entry.sensor) {
            outcome.crossings.push(Crossing {
                time,
                ball: sensor,
                wall: None,
                other_ball: Some(ball),
            });
        } else if scenario.walls[sensor].sensor {
            outcome.crossings.push(Crossing { time, ball, wall: Some(sensor), other_ball: None });
        }
    }
    let mut gone: Vec<_> = lab.drain::<BallCaptured>().map(|it| (it.ball, Gone(it.time))).collect();
    gone.extend(lab.drain::<BallSpent>().map(|it| (it.ball, Gone(it.time))));
    lab.app.world_mut().insert_batch(gone);
}

fn note_balls(lab: &mut Lab, scenario: &Scenario, outcome: &mut Outcome) {
    let mut balls = lab.app.world_mut().query::<(
        &Ball,
        &BallPosition,
        &BallVelocity,
        &BallState,
        Option<&BallSpin>,
        &Range,
        Option<&Gone>,
    )>();
    let mut discs = Vec::new();
    for (ball, position, velocity, state, spin, range, gone) in
        balls.iter_many(lab.app.world(), &lab.balls)
    {
        if ball.kind == BallKind::Solid && gone.is_none() && ball.radius > 0.0 {
            discs.push((Vector::from(position.0), ball.radius.into()));
        }
        let speed = Vector::from(velocity.0).length();
        let (spin, inertia) =
            spin.map_or((DVec3::ZERO, 0.0), |it| (it.velocity.as_dvec3(), it.inertia));
        let turning = f64::from(inertia) * (spin * f64::from(ball.radius)).length_squared();
        let depth =
            f64::from(ball.gravity_scale) * scenario.gravity.0.dot(Vector::from(position.0));
        outcome.energy += f64::from(ball.mass) * (0.5 * (speed * speed + turning) - depth);
        let (low, high) =
            (coordinates(range.0.min(position.0)), coordinates(range.1.max(position.0)));
        outcome.balls.push(BallOutcome {
            at: coordinates(position.0),
            velocity: coordinates(velocity.0),
            speed,
            spin: spin.to_array().map(f64::to_degrees),
            low,
            high,
            at_rest: state.is_at_rest(),
            gone: gone.map(|gone| gone.0),
            previewed: None,
        });
    }
    outcome.overlap = deepest_overlap(discs);
}
