//! From bytes to JSON, with errors that name the field.

use std::io::Read;

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use crate::BadScenario;

/// Five times an ordinary file of 100,000 balls.
const MOST_BYTES: u64 = 64 << 20;
const DEEPEST: u32 = 64;

fn whole(cause: &dyn ToString) -> BadScenario {
    BadScenario::new("the file", cause.to_string())
}

pub fn text(file: impl Read) -> Result<String, BadScenario> {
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
    Ok(text.into())
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, BadScenario> {
    let mut json = serde_json::Deserializer::from_str(text);
    let scenario = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        match error.path().iter().next() {
            None | Some(Segment::Unknown) => whole(error.inner()),
            Some(_) => BadScenario::new(error.path(), error.inner()),
        }
    })?;
    json.end().map_err(|error| whole(&error))?;
    Ok(scenario)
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
