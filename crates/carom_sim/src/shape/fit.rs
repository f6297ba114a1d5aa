//! Fits smooth curves with biarcs: pairs of arcs that share their tangents, so that a ball meets no corner.

use core::f64::consts::FRAC_PI_2;

use bevy_math::{DVec2, Vec2};

use super::Contour;
use crate::geometry::{Edge, angle_between};

/// Each curve is halved at most this often.
const DEPTH: u32 = 10;
/// Where a curve's derivative is zero at an end, its tangent is read this fraction of the way in from that end.
const JUST_INSIDE: f64 = 1.0e-6;

/// A curve over `0..=1`: its point and its derivative.
pub(super) type Curve<'a> = &'a dyn Fn(f64) -> (DVec2, DVec2);

/// Appends arcs that stay within `tolerance` of the curve.
pub(super) fn fit(curve: Curve, tolerance: f64, edges: &mut Vec<Edge>) {
    fit_between(curve, (0.0, 1.0), tolerance, DEPTH, edges);
}

fn fit_between(
    curve: Curve,
    (from, to): (f64, f64),
    tolerance: f64,
    depth: u32,
    edges: &mut Vec<Edge>,
) {
    let at = |fraction: f64| curve(from + (to - from) * fraction);
    let ((a, leaving), (b, arriving)) = (curve(from), curve(to));
    // The derivative is zero where a control point coincides with an end point.
    let leaving = leaving.normalize_or(at(JUST_INSIDE).1.normalize_or_zero());
    let arriving = arriving.normalize_or(at(1.0 - JUST_INSIDE).1.normalize_or_zero());
    let close = |arcs: &[Edge; 2]| {
        [0.15, 0.3, 0.5, 0.7, 0.85].into_iter().all(|fraction| {
            let point = at(fraction).0;
            arcs.iter().any(|arc| arc.closest_point(point).distance(point) <= tolerance)
        })
    };
    match biarc(a, leaving, b, arriving).filter(close) {
        Some(arcs) => edges.extend(arcs),
        None if depth == 0 || (a == b && at(0.5).0 == a) => edges.push(Edge::line(a, b)),
        None => {
            let middle = 0.5 * (from + to);
            fit_between(curve, (from, middle), tolerance, depth - 1, edges);
            fit_between(curve, (middle, to), tolerance, depth - 1, edges);
        }
    }
}

/// The two arcs from `a` to `b` whose four tangent lines are equally long.
fn biarc(a: DVec2, leaving: DVec2, b: DVec2, arriving: DVec2) -> Option<[Edge; 2]> {
    let chord = b - a;
    let along = chord.dot(leaving + arriving);
    let spread = 2.0 * (1.0 - leaving.dot(arriving)) * chord.length_squared();
    let reach = chord.length_squared() / (along + (along * along + spread).sqrt());
    let joint = 0.5 * (a + b + (leaving - arriving) * reach);
    let first = 2.0 * angle_between(leaving, joint - a);
    let second = 2.0 * angle_between(b - joint, arriving);
    (joint.is_finite() && first.abs() <= FRAC_PI_2 && second.abs() <= FRAC_PI_2)
        .then(|| [Edge::bent(a, joint, first), Edge::bent(joint, b, second)])
}

/// Extends a contour along a cubic Bézier curve that starts at its last point.
pub(super) fn fit_cubic(contour: Contour, controls: [Vec2; 4], tolerance: f64) -> Contour {
    if !controls.iter().all(|control| control.is_finite()) {
        return contour.line_to(Vec2::NAN);
    }
    let [p0, p1, p2, p3] = controls.map(|control| control.as_dvec2());
    let curve = |t: f64| {
        let (q0, q1, q2) = (p0.lerp(p1, t), p1.lerp(p2, t), p2.lerp(p3, t));
        let (r0, r1) = (q0.lerp(q1, t), q1.lerp(q2, t));
        (r0.lerp(r1, t), r1 - r0)
    };
    let mut edges = Vec::new();
    fit(&curve, tolerance, &mut edges);
    edges.iter().fold(contour, |contour, edge| contour.arc_to(edge.b.as_vec2(), edge.turn as f32))
}
