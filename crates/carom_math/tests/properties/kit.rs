//! Random cases, and slow searches that know none of the crate's formulas.

use bevy_math::{DVec3, Dir2, Dir3, Vec2, Vec3};
use carom_math::Vector;
use fastrand::Rng;

/// Lets one test serve both dimensions, by checking every answer in 3D `f64`.
pub trait Space: Vector {
    fn from_3d(vector: Vec3) -> Self;
    fn exact(self) -> DVec3;
    fn direction(self) -> Option<Self::Direction>;
}

impl Space for Vec2 {
    fn from_3d(vector: Vec3) -> Self {
        vector.truncate()
    }

    fn exact(self) -> DVec3 {
        self.extend(0.0).into()
    }

    fn direction(self) -> Option<Dir2> {
        Dir2::new(self).ok()
    }
}

impl Space for Vec3 {
    fn from_3d(vector: Vec3) -> Self {
        vector
    }

    fn exact(self) -> DVec3 {
        self.into()
    }

    fn direction(self) -> Option<Dir3> {
        Dir3::new(self).ok()
    }
}

/// The numbers of one seeded case.
pub struct Case(Rng);

impl Case {
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub fn vector<V: Space>(&mut self, extent: f32) -> V {
        V::from_3d(Vec3::from([(); 3].map(|()| self.range(-extent, extent))))
    }

    pub fn direction<V: Space>(&mut self) -> V::Direction {
        self.vector::<V>(1.0).direction().unwrap()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }
}

/// Names the seed of a case that fails.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the case has seed {}", self.0);
        }
    }
}

const CASES: u64 = 4000;

/// Runs a check on every seed.
pub fn for_cases(mut check: impl FnMut(&mut Case)) {
    for seed in (0..CASES).map(Seed) {
        check(&mut Case(Rng::with_seed(seed.0)));
    }
}

/// Runs a check that says whether its case was a hit, and insists on plenty of hits and misses.
pub fn for_hits_and_misses(mut check: impl FnMut(&mut Case) -> bool) {
    let mut hits = 0;
    for_cases(|case| hits += u64::from(check(case)));
    let enough = CASES / 50;
    assert!((enough..CASES - enough).contains(&hits), "{hits} hits");
}

/// Where a convex function is least, by ternary search.
pub fn lowest(f: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..100 {
        let third = (high - low) / 3.0;
        if f(low + third) <= f(high - third) {
            high -= third;
        } else {
            low += third;
        }
    }
    low
}

/// The border between `outside`, where `gap` is positive, and `inside`, where it is not.
pub fn bisect(gap: impl Fn(f64) -> f64, mut outside: f64, mut inside: f64) -> f64 {
    for _ in 0..80 {
        let middle = (outside + inside) / 2.0;
        if gap(middle) > 0.0 {
            outside = middle;
        } else {
            inside = middle;
        }
    }
    inside
}

/// When a convex gap first closes. One that is closed already counts only while it deepens.
pub fn first_closing(gap: impl Fn(f64) -> f64) -> Option<f64> {
    if gap(0.0) <= 0.0 {
        return (gap(1e-7) < gap(0.0)).then_some(0.0);
    }
    let deepest = lowest(&gap, 0.0, 1e7);
    (gap(deepest) <= 0.0).then(|| bisect(&gap, 0.0, deepest))
}

/// The distance from a point to a segment, from the triangle's angles and area.
pub fn distance_to_segment(point: DVec3, a: DVec3, b: DVec3) -> f64 {
    let [to_a, to_b, base] = [a - point, b - point, b - a].map(DVec3::length_squared);
    if (to_a - to_b).abs() >= base {
        to_a.min(to_b).sqrt()
    } else {
        (a - point).cross(b - point).length() / base.sqrt()
    }
}

/// Equal to a few `f32` roundings of the larger of the expected value and `scale`.
#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64, scale: f64) {
    let actual = actual.into();
    let tolerance = 1e-6 * expected.abs().max(scale);
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

/// [`assert_near`] for vectors.
#[track_caller]
pub fn assert_at(actual: impl Space, expected: DVec3, scale: f64) {
    let tolerance = 1e-6 * expected.length().max(scale);
    assert!(actual.exact().distance(expected) <= tolerance, "{actual:?} is not {expected}");
}
