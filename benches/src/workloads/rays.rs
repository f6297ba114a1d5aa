//! Rays against boxes, on one thread.

use super::SPEED;
use crate::engines::{Engine, Sim};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Findings, Report, Timed};
use crate::scene::{Scene, SortedWalls, Wall};
use crate::timing::{Casts, median, time_casts, turns};
use bevy::math::bounding::Aabb2d;
use bevy::prelude::*;
use std::iter::repeat_with;
use std::ops::RangeInclusive;

const LENGTH: f32 = 1000.0;
/// Distances agree within this many pixels.
const CLOSE: f32 = 0.01;
/// A ray this near a corner may hit or miss: four `f32` ulps at the edge of the field. Carom counts
/// a graze within rounding as a hit, so that no ray slips through a seam.
const GRAZE: f64 = 0.001;

fn box_size(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.range(10.0, 40.0), rng.range(10.0, 40.0))
}

/// The nearest hit, by a slab test of every box in `f64`: from that of boxes a graze larger to that
/// of boxes a graze smaller. A miss is infinitely far.
fn brute_force(ray: Ray2d, boxes: &[Aabb2d]) -> RangeInclusive<f32> {
    let reach = |corner: Vec2, shift: f64| {
        (corner.as_dvec2() + shift - ray.origin.as_dvec2()) / ray.direction.as_dvec2()
    };
    let nearest = |growth: f64| {
        let entries = boxes.iter().filter_map(|aabb| {
            let (a, b) = (reach(aabb.min, -growth), reach(aabb.max, growth));
            let (entry, exit) = (a.min(b).max_element(), a.max(b).min_element());
            (0.0..=exit.min(LENGTH.into())).contains(&entry).then_some(entry as f32)
        });
        entries.fold(f32::INFINITY, f32::min)
    };
    nearest(GRAZE) - CLOSE..=nearest(-GRAZE) + CLOSE
}

fn agree(a: Option<f32>, b: Option<f32>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() <= CLOSE)
}

fn hits_and_mean(distances: &[Option<f32>]) -> (usize, f64) {
    let hits = distances.iter().flatten().count();
    (hits, distances.iter().flatten().copied().map(f64::from).sum::<f64>() / hits as f64)
}

/// Runs each contender in turn. `exact` judges the first 1,000 cases, and every other on which
/// the contenders disagree.
fn race_casts(
    contenders: &[(Engine, &'static str)],
    passes: usize,
    exact: impl Fn(usize) -> RangeInclusive<f32>,
    mut cast: impl FnMut(usize, usize) -> Casts,
) -> Vec<Timed> {
    let mut all: Vec<Casts> = contenders.iter().map(|_| Casts::default()).collect();
    for passes in turns(passes) {
        for (index, total) in all.iter_mut().enumerate() {
            let turn = cast(index, passes);
            total.times.extend(turn.times);
            total.distances = turn.distances;
        }
    }
    let first = &all[0].distances;
    let is_disputed = |case: usize| all.iter().any(|it| !agree(it.distances[case], first[case]));
    let judged: Vec<_> = (0..first.len())
        .filter(|&case| case < 1000 || is_disputed(case))
        .map(|case| (case, exact(case)))
        .collect();
    let finish = |(&(engine, label), casts): (&(Engine, &'static str), &Casts)| {
        let (hits, mean) = hits_and_mean(&casts.distances);
        let mut findings = Findings::default();
        findings.note(format!("{hits} hits at a mean of {mean:.3} px"));
        let distance = |case: usize| casts.distances[case].unwrap_or(f32::INFINITY);
        let wrong = judged.iter().filter(|(case, exact)| !exact.contains(&distance(*case))).count();
        findings.check(wrong == 0, format!("{wrong} of {} differ from brute force", judged.len()));
        Timed { engine, label, seconds: median(&casts.times), worst: None, findings }
    };
    contenders.iter().zip(&all).map(finish).collect()
}

pub fn nearest_hit(options: &Options, report: &mut Report) {
    let mut rng = Rng(6);
    let places: Vec<_> =
        repeat_with(|| (rng.point(4000.0), box_size(&mut rng))).take(10_000).collect();
    let obstacles: Vec<_> =
        places.iter().map(|&(centre, size)| Wall::rectangle(centre, size)).collect();
    let boxes: Vec<_> =
        places.iter().map(|&(centre, size)| Aabb2d::new(centre, size / 2.0)).collect();
    // The engines differ by design on a ray that starts inside a box, so none does.
    let sorted = SortedWalls::new(&obstacles);
    let rays: Vec<Ray2d> =
        repeat_with(|| Ray2d::new(rng.point(4000.0), Dir2::new(rng.direction()).unwrap()))
            .filter(|ray| sorted.is_clear(ray.origin, 0.1))
            .take(100_000)
            .collect();
    let exact = |case: usize| brute_force(rays[case], &boxes);

    let scene = Scene { obstacles, ..default() };
    let settings = options.contenders(&["avian", "rapier"]);
    let contenders: Vec<_> = settings.iter().map(|it| (it.engine, it.label)).collect();
    let mut sims: Vec<Sim> = settings.into_iter().map(|it| Sim::new(it, &scene)).collect();
    // The peers improve their trees as they step.
    sims.iter_mut().for_each(|sim| sim.run(200));
    let runs = race_casts(&contenders, options.steps_or(12), exact, |index, passes| {
        sims[index].cast(&rays, LENGTH, passes)
    });
    report.table(SPEED).race("nearest hit among 10,000 boxes, one thread", &runs, 5.0);
}

/// Each peer brings its own version of parry.
macro_rules! time_parry {
    ($peer:ident, $cases:expr, $passes:expr) => {{
        use $peer::parry::{bounding_volume::Aabb, query::Ray, query::RayCast};
        let cast = |(ray, aabb): &(Ray2d, Aabb2d)| {
            let ray = Ray::new(ray.origin, *ray.direction);
            Aabb::new(aabb.min, aabb.max).cast_local_ray_and_get_normal(&ray, LENGTH, true)
        };
        time_casts($cases, $passes, cast, |hit| hit.time_of_impact)
    }};
}

/// About half of the rays hit. The branch predictor learns the short list, and not the long one.
pub fn one_box(options: &Options, report: &mut Report) {
    for (count, name, passes) in [(1000, "1,000", 2000), (100_000, "100,000", 40)] {
        let mut rng = Rng(7);
        let cases: Vec<(Ray2d, Aabb2d)> = repeat_with(|| {
            let origin = rng.direction() * 100.0;
            let direction = Dir2::new(rng.point(32.0) - origin).unwrap();
            (Ray2d::new(origin, direction), Aabb2d::new(Vec2::ZERO, box_size(&mut rng) / 2.0))
        })
        .take(count)
        .collect();
        let exact = |case: usize| brute_force(cases[case].0, &[cases[case].1]);

        let settings = options.contenders(&["avian", "rapier"]);
        let contenders: Vec<_> = settings.iter().map(|it| (it.engine, it.label)).collect();
        let runs = race_casts(&contenders, options.steps_or(passes), exact, |index, passes| {
            match contenders[index].0 {
                Engine::Avian => time_parry!(avian2d, &cases, passes),
                Engine::Rapier => time_parry!(bevy_rapier2d, &cases, passes),
                _ => time_casts(
                    &cases,
                    passes,
                    |&(ray, aabb)| bevy_carom::math::ray_box(ray, LENGTH, aabb),
                    |hit| hit.distance,
                ),
            }
        });
        let work = format!("one ray against one box, with the normal, beside parry: {name} pairs");
        report.table(SPEED).race(&work, &runs, 2.0);
    }
}
