//! Times the updates of several engines in turns, and checks what they did.

use crate::check::{Trace, inspect};
use crate::engines::{Engine, Settings, Sim};
use crate::options::Options;
use crate::report::{Findings, Timed};
use crate::scene::Scene;
use crate::timing::{median, turns};

/// A contender stops after this many seconds of warm-up, and again of timed steps, so that a slow
/// one cannot hold up the run. `--steps` lifts the limit.
const PATIENCE: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct Length {
    pub warm_up: usize,
    pub timed: usize,
}

struct Runner<'a> {
    scene: &'a Scene,
    sim: Sim,
    trace: Trace,
    times: Vec<f64>,
    steps: usize,
}

impl Runner<'_> {
    fn run(&mut self, steps: usize, patience: f64) {
        let mut spent = 0.0;
        for _ in 0..steps {
            let time = self.sim.step();
            self.times.push(time);
            self.trace.record(&self.sim);
            self.steps += 1;
            spent += time;
            if spent > patience {
                break;
            }
        }
    }
}

/// Every entry takes the same steps, so all are timed over the same part of their scene.
pub fn race(options: &Options, entries: Vec<(Settings, &Scene)>, length: Length) -> Vec<Timed> {
    let patience = if options.steps.is_some() { f64::INFINITY } else { PATIENCE };
    let timed = options.steps_or(length.timed);
    let mut runners: Vec<Runner> = entries
        .into_iter()
        .map(|(settings, scene)| {
            let sim = Sim::new(settings, scene);
            let mut runner =
                Runner { scene, sim, trace: Trace::default(), times: Vec::new(), steps: 0 };
            runner.run(length.warm_up, patience);
            Runner { trace: Trace::default(), times: Vec::new(), ..runner }
        })
        .collect();
    for steps in turns(timed) {
        for runner in &mut runners {
            runner.run(steps, patience * steps as f64 / timed as f64);
        }
    }
    let finish = |Runner { scene, sim, trace, times, steps }| {
        let mut findings = match sim.settings.engine {
            Engine::Drift => Findings::default(),
            _ => inspect(&sim, scene, &trace),
        };
        if steps < length.warm_up + timed {
            findings.note(format!("stopped after {steps} of {} steps", length.warm_up + timed));
        }
        Timed::new(&sim.settings, median(&times), &times, findings)
    };
    runners.into_iter().map(finish).collect()
}
