//! The command line.

use crate::engines::{Engine, Settings};
use crate::workloads::WORKLOADS;

#[derive(Default)]
pub struct Options {
    workloads: Vec<String>,
    pub only_carom: bool,
    /// Timed steps or passes, in place of each workload's own count.
    pub steps: Option<usize>,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--only" => match arguments.next().as_deref() {
                    Some("carom") => options.only_carom = true,
                    _ => return Err("--only takes `carom`".into()),
                },
                "--steps" => match arguments.next().and_then(|count| count.parse().ok()) {
                    None | Some(0) => return Err("--steps takes a count above zero".into()),
                    count => options.steps = count,
                },
                name if WORKLOADS.iter().any(|(known, _)| *known == name) => {
                    options.workloads.push(argument);
                }
                _ => return Err(format!("unknown argument `{argument}`")),
            }
        }
        Ok(options)
    }

    pub fn usage() -> String {
        let names: Vec<&str> = WORKLOADS.iter().map(|(name, _)| *name).collect();
        format!(
            "arguments: [WORKLOAD]... [--only carom] [--steps N]\nworkloads: {}",
            names.join(" ")
        )
    }

    pub fn chooses(&self, workload: &str) -> bool {
        self.workloads.is_empty() || self.workloads.iter().any(|name| name == workload)
    }

    pub fn steps_or(&self, usual: usize) -> usize {
        self.steps.unwrap_or(usual)
    }

    /// Carom, then these others unless they are skipped.
    pub fn contenders(&self, others: &[&'static str]) -> Vec<Settings> {
        let all = ["carom"].iter().chain(others).map(|text| Settings::new(text));
        all.filter(|settings| !self.only_carom || settings.engine == Engine::Carom).collect()
    }
}
