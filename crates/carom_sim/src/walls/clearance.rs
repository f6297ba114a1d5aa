//! A quick and cautious test that a path meets no wall.

use core::ops::ControlFlow;

use super::set::WallSet;
use crate::geometry::{Bounds, Parabola};
use crate::tolerance::{LEAST_RADIUS, ROUNDING};

/// Only if the set is `still` are its pieces where they are stored.
pub(super) fn is_clear(
    set: &WallSet,
    still: bool,
    path: &Parabola,
    duration: f64,
    radius: f64,
) -> bool {
    let span = path.bounds(duration);
    let reach = reach(radius, span.magnitude());
    let near = set.outlines.try_in_box(&span.grown(reach), |index| {
        let is_near = !still
            || set.pieces[index as usize]
                .may_be_within(span.centre(), 0.5 * span.size().length() + reach);
        if is_near { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let start = Bounds::around(path.position, 0.0);
    near.is_continue()
        && (set.sensors.is_empty()
            || set.sensors.try_in_box(&start, |_| ControlFlow::Break(())).is_continue())
}

/// More than the safe radius and the slop of a ball whose coordinates reach `size`.
#[inline]
pub(crate) fn reach(radius: f64, size: f64) -> f64 {
    radius * 1.001 + 16.0 * ROUNDING * size + 4.0 * LEAST_RADIUS
}
