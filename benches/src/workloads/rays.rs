//! Rays against boxes and balls.

use super::{NO_PEER, SPEED};
use crate::engines::{Engine, Settings, Sim};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Figure, Findings, Report, Timed, duration};
use crate::scene::{Ball, Scene, SortedWalls, Wall};
use crate::timing::{Casts, median, seconds, time_casts, turns};
use bevy::ecs::system::SystemState;
use bevy::math::bounding::{Aabb2d, BoundingVolume};
use bevy::prelude::*;
use bevy_carom::prelude::{Cast, CastFilter, WallQuery};
use std::hint::black_box;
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

/// 10,000 boxes, and 100,000 rays.
fn field() -> (Scene, Vec<Aabb2d>, Vec<Ray2d>) {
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
    (Scene { obstacles, ..default() }, boxes, rays)
}

pub fn nearest_hit(options: &Options, report: &mut Report) {
    let (scene, boxes, rays) = field();
    let exact = |case: usize| brute_force(rays[case], &boxes);
    let settings = options.contenders(&["avian", "rapier", "box2d"]);
    let contenders: Vec<_> = settings.iter().map(|it| (it.engine, it.label)).collect();
    let mut sims: Vec<Sim> = settings.into_iter().map(|it| Sim::new(it, &scene)).collect();
    // The peers improve their trees as they step.
    sims.iter_mut().for_each(|sim| sim.run(200));
    let runs = race_casts(&contenders, options.steps_or(12), exact, |index, passes| {
        sims[index].cast(&rays, LENGTH, passes)
    });
    report.table(SPEED).race("nearest hit among 10,000 boxes, one thread", &runs, 5.0);
}

/// The median seconds for a ray, in each of two ways of casting them all.
fn time_both(options: &Options, count: usize, ways: [&dyn Fn(); 2]) -> [f64; 2] {
    let passes: Vec<_> = (0..options.steps_or(12)).map(|_| ways.map(seconds)).collect();
    [0, 1].map(|way| median(&passes.iter().map(|it| it[way]).collect::<Vec<_>>()) / count as f64)
}

fn casts_in(scene: &Scene, rays: &[Ray2d]) -> (Sim, Vec<Cast>) {
    let mut sim = Sim::new(Settings::new("carom"), scene);
    sim.run(1);
    (sim, rays.iter().map(|ray| Cast::ray(ray.origin, ray.direction, LENGTH)).collect())
}

pub fn many_at_once(options: &Options, report: &mut Report) {
    let (scene, _, rays) = field();
    let (mut sim, casts) = casts_in(&scene, &rays);
    let mut state = SystemState::<WallQuery>::new(sim.app.world_mut());
    let walls = state.get(sim.app.world()).unwrap();
    let together = || walls.nearest_hit_of_each(&casts, default());
    let singly =
        || casts.iter().map(|&cast| walls.nearest_hit(cast, default())).collect::<Vec<_>>();
    let [with, without] = time_both(
        options,
        casts.len(),
        [&|| _ = black_box(together()), &|| _ = black_box(singly())],
    );
    let figure = Figure {
        measured: duration(with),
        against: format!("one at a time: {}", duration(without)),
        value: with / without,
        unit: "×",
        at_most: None,
        findings: Findings::of(together() == singly(), "the same hits"),
    };
    report.table(NO_PEER).figure("a ray among 10,000 boxes, of 100,000 cast at once", figure);
}

pub fn among_balls(options: &Options, report: &mut Report) {
    let (mut scene, boxes, rays) = field();
    let disc = |aabb: &Aabb2d| Ball {
        position: aabb.center(),
        velocity: Vec2::ZERO,
        radius: aabb.half_size().x,
    };
    scene.balls = boxes.iter().map(disc).collect();
    let (mut sim, casts) = casts_in(&scene, &rays);
    let mut state = SystemState::<WallQuery>::new(sim.app.world_mut());
    let (walls, balls) = (state.get(sim.app.world()).unwrap(), CastFilter::default().only_balls());
    let cast_all =
        |filter| casts.iter().for_each(|&cast| _ = black_box(walls.nearest_hit(cast, filter)));
    let [with, without] =
        time_both(options, casts.len(), [&|| cast_all(balls), &|| cast_all(default())]);
    let is_wrong = |&(ray, &cast): &(&Ray2d, &Cast)| {
        let entries = sim.balls().filter_map(|ball| {
            let (offset, way) =
                ((ball.position - ray.origin).as_dvec2(), ray.direction.as_dvec2().normalize());
            let entry = way.dot(offset)
                - (f64::from(ball.radius).powi(2) - way.perp_dot(offset).powi(2)).sqrt();
            (0.0..=LENGTH.into()).contains(&entry).then_some(entry as f32)
        });
        !agree(entries.reduce(f32::min), walls.nearest_hit(cast, balls).map(|hit| hit.distance))
    };
    let wrong = rays.iter().zip(&casts).take(200).filter(is_wrong).count();
    let figure = Figure {
        measured: duration(with),
        against: format!("among 10,000 boxes: {}", duration(without)),
        value: with / without,
        unit: "×",
        at_most: Some(2.0),
        findings: Findings::of(wrong == 0, format!("{wrong} of 200 differ from brute force")),
    };
    report.table(NO_PEER).figure("a ray among 10,000 balls", figure);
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
