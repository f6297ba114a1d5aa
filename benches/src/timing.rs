//! Clocks and medians.

use bevy::prelude::*;
use std::hint::black_box;
use std::time::Instant;

/// Contenders take this many turns each, so that a slow spell of the machine falls on all of them.
/// A turn is many steps long, so that caches are as warm as in a game.
const TURNS: usize = 4;

/// Shares `steps` out among the turns.
pub fn turns(steps: usize) -> impl Iterator<Item = usize> {
    (0..TURNS).map(move |turn| (steps + turn) / TURNS).filter(|&length| length > 0)
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

pub fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// The median seconds in an update of each app, after a warm-up.
pub fn time_updates<const N: usize>(mut apps: [&mut App; N], steps: usize) -> [f64; N] {
    for app in &mut apps {
        (0..16).for_each(|_| app.update());
    }
    let mut times = [const { Vec::new() }; N];
    for length in turns(steps) {
        for (app, times) in apps.iter_mut().zip(&mut times) {
            times.extend((0..length).map(|_| seconds(|| app.update())));
        }
    }
    times.map(|times| median(&times))
}

/// The seconds for one case, in each of several passes over them all.
pub fn time_passes<Case, Answer>(
    cases: &[Case],
    passes: usize,
    solve: impl Fn(&Case) -> Answer,
) -> Vec<f64> {
    let pass = || {
        for case in cases {
            black_box(solve(black_box(case)));
        }
    };
    (0..passes).map(|_| seconds(pass) / cases.len() as f64).collect()
}

#[derive(Default)]
pub struct Casts {
    /// The seconds for one cast, in each pass.
    pub times: Vec<f64>,
    /// The answer to each case.
    pub distances: Vec<Option<f32>>,
}

/// The whole hit is timed, so that its normal cannot be optimised away.
pub fn time_casts<Case, Hit>(
    cases: &[Case],
    passes: usize,
    cast: impl Fn(&Case) -> Option<Hit>,
    distance: impl Fn(Hit) -> f32,
) -> Casts {
    let distances = cases.iter().map(|case| cast(case).map(&distance)).collect();
    Casts { times: time_passes(cases, passes, cast), distances }
}
