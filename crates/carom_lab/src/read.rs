//! From bytes to a checked scenario.

use std::io::Read;

use serde_path_to_error::Segment;

use crate::BadScenario;
use crate::runner::scenario::Scenario;

/// Five times an ordinary file of 100,000 balls.
const MOST_BYTES: u64 = 64 << 20;
const DEEPEST: u32 = 64;
const MOST_STEPS: u32 = 10_000_000;
/// Steps times balls and walls. A run of this size takes minutes.
const MOST_WORK: u64 = 10_000_000_000;

pub fn read(file: impl Read) -> Result<Scenario, BadScenario> {
    let whole = |cause: &dyn ToString| BadScenario::new("the file", cause.to_string());
    let mut bytes = Vec::new();
    file.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| whole(&error))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(whole(&"it is larger than 64 MiB"));
    }
    let text =
        str::from_utf8(&bytes).map_err(|error| whole(&format!("it is not UTF-8 ({error})")))?;
    let text = text.trim_start_matches('\u{feff}');
    if !text.trim_start().starts_with('{') {
        return Err(whole(&"it is not a JSON object: it must begin with `{`"));
    } else if is_too_deep(text) {
        return Err(whole(&"it is nested more than 64 deep"));
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let scenario = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        match error.path().iter().next() {
            None | Some(Segment::Unknown) => whole(error.inner()),
            Some(_) => BadScenario::new(error.path(), error.inner()),
        }
    })?;
    json.end().map_err(|error| whole(&error))?;
    check(&scenario).map(|()| scenario)
}

/// The parser skips `about` and `expect` at any depth, so the depth is counted here.
fn is_too_deep(text: &str) -> bool {
    let (mut depth, mut in_string, mut escaped) = (0_u32, false, false);
    text.bytes().any(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > DEEPEST
    })
}

fn check(scenario: &Scenario) -> Result<(), BadScenario> {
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
