//! Runs a scenario, a small world in one JSON file, through Carom's public API.
//! `docs/scenarios.md` gives the format.

pub mod busy;
pub mod busy_3d;
pub mod long_game;
#[cfg(doctest)]
mod manual;
mod outcome;
mod plane;
mod read;
mod space;

use serde::Deserialize;
use thiserror::Error;

pub use outcome::Outcome;

/// Why a scenario cannot be run.
#[derive(Debug, Error)]
#[error("{field}: {cause}")]
pub struct BadScenario {
    field: String,
    cause: String,
}

impl BadScenario {
    fn new(field: impl ToString, cause: impl ToString) -> Self {
        Self { field: field.to_string(), cause: cause.to_string() }
    }
}

/// Reads a scenario and runs it.
///
/// # Errors
/// If the file is bad. The error names the field.
pub fn run(file: impl std::io::Read) -> Result<Outcome, BadScenario> {
    #[derive(Deserialize)]
    struct Heading {
        dimensions: Option<f64>,
    }
    let text = read::text(file)?;
    match read::parse::<Heading>(&text)?.dimensions {
        None | Some(2.0) => plane::runner::run(&text),
        Some(3.0) => space::runner::run(&text),
        Some(other) => Err(BadScenario::new("dimensions", format!("{other} is not 2 or 3"))),
    }
}
