//! A quick, conservative test that a path meets no wall.

use core::ops::ControlFlow;

use super::Walls;
use super::set::WallSet;
use crate::geometry::Parabola;
use crate::tolerance::{LEAST_RADIUS, ROUNDING};

pub(super) fn is_clear(fixed: &WallSet, path: &Parabola, duration: f64, radius: f64) -> bool {
    let span = path.bounds(duration);
    let reach = reach(radius, span.magnitude());
    let near = fixed.outlines.try_in_box(&span.grown(reach), |index| {
        let is_near = fixed.pieces[index as usize]
            .may_be_within(span.centre(), 0.5 * span.size().length() + reach);
        if is_near { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    near.is_continue() && is_in_no_sensor(fixed, path)
}

pub(super) fn movers_are_clear(walls: Walls, path: &Parabola, duration: f64, radius: f64) -> bool {
    let span = path.bounds(duration);
    let area = span.grown(reach(radius, span.magnitude()));
    walls.try_moving_pieces_in(&area, |_| ControlFlow::Break(())).is_continue()
        && is_in_no_sensor(walls.moving, path)
}

#[inline]
fn is_in_no_sensor(set: &WallSet, path: &Parabola) -> bool {
    !set.has_solid_sensors()
        || set.try_solids_near(true, path.position, |_| ControlFlow::Break(())).is_continue()
}

/// An upper bound on the safe radius plus the slop, for a ball whose coordinates are at most `size`.
#[inline]
pub(crate) fn reach(radius: f64, size: f64) -> f64 {
    radius * 1.001 + 16.0 * ROUNDING * size + 4.0 * LEAST_RADIUS
}
