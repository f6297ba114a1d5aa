//! From a scenario to its outcome. It is compiled twice, as a part of `plane` and of `space`.

pub(super) mod numbers;
mod preview;
mod questions;
mod run;
pub(super) mod scenario;
pub(super) mod world;

use self::scenario::Scenario;
use super::{AXES, Vector, Vector32, carom};
use crate::{BadScenario, Outcome};

const MOST_STEPS: u32 = 10_000_000;
/// Steps times balls and walls. A run of this size takes minutes.
const MOST_WORK: u64 = 10_000_000_000;

pub fn run(text: &str) -> Result<Outcome, BadScenario> {
    let scenario = crate::read::parse(text)?;
    check(&scenario)?;
    run::run(&scenario)
}

fn check(scenario: &Scenario) -> Result<(), BadScenario> {
    if let Some(field) = super::foreign_key(scenario) {
        return Err(BadScenario::new(field, format!("a world of {AXES} dimensions has none")));
    }
    let things = (scenario.balls.len() + scenario.walls.len()) as u64;
    if scenario.steps.0 > MOST_STEPS || u64::from(scenario.steps.0) * things > MOST_WORK {
        return Err(BadScenario::new(
            "steps",
            "the run is too long: at most 1e7 steps, and 1e10 steps times balls and walls",
        ));
    }
    if let Some(index) = scenario.rays.iter().position(|ray| ray.pierce && ray.bounces.0 > 0) {
        return Err(BadScenario::new(
            format!("rays[{index}].pierce"),
            "a ray cannot both pierce and have bounces",
        ));
    }
    for (index, shot) in scenario.shots.iter().enumerate() {
        if shot.target.0 as usize >= scenario.balls.len() {
            return Err(BadScenario::new(
                format!("shots[{index}].target"),
                format!("there is no ball {}", shot.target.0),
            ));
        }
    }
    Ok(())
}
