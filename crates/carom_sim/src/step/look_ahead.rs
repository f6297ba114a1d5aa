//! Finds how many steps a ball can fly before it must be tested against the static walls again.

use core::ops::ControlFlow;

use crate::body::{Properties, State};
use crate::context::StepContext;
use crate::dimension::Stored;
use crate::geometry::Bounds;
use crate::motion::free;
use crate::tolerance::{LIMIT, ROUNDING, magnitude};
use crate::walls::reach;

/// The path is searched this many steps at a time.
const WINDOW: u8 = 12;

/// How many of the next steps, up to `most`, are sure to be one free parabola each, provided that the ball and the
/// static walls do not change. The ball must not be in a sensor.
pub(super) fn clear_steps(
    context: &StepContext,
    properties: &Properties,
    state: &State,
    most: u8,
) -> u8 {
    let is_bound = state.ending.is_some()
        || state.walk.is_some()
        || state.spin.as_ref().is_some_and(|it| it.cloth().is_some());
    let coasts = free::coast(properties, state.exact_position(), state.velocity.wide());
    let Some((path, lasts)) = coasts.filter(|_| !is_bound) else { return 0 };
    let lifetime = state.limits.as_ref().map_or(f64::INFINITY, |limits| limits.lifetime);
    let most = most.min((lasts.min(lifetime) / context.dt) as u8);
    let duration = f64::from(most) * context.dt;
    let size = magnitude(path.position) + path.travel(duration);
    if size.max(magnitude(path.velocity) + magnitude(path.acceleration) * duration)
        > 0.5 * f64::from(LIMIT)
    {
        return 0;
    }
    // Each step rounds the velocity, so the ball drifts a little further from the exact path.
    let margin = reach(properties.radius.into(), size) + f64::from(most) * ROUNDING * size;
    let fixed = context.walls.fixed;
    let mut steps = 0;
    while steps < most {
        let count = WINDOW.min(most - steps);
        let (part, length) =
            (path.after(f64::from(steps) * context.dt), f64::from(count) * context.dt);
        let chord = part.at(length) - part.position;
        let margin = margin + part.acceleration.abs().element_sum() * (0.125 * length * length);
        let mut first = f64::INFINITY;
        let area = Bounds::between(part.position, part.position + chord).grown(margin);
        let _ = fixed.outlines.try_in_box(&area, |index| {
            let piece = &fixed.pieces[index as usize];
            first = first.min(piece.first_nearness(part.position, chord, margin));
            ControlFlow::Continue(())
        });
        if first <= 1.0 {
            return steps + (first * f64::from(count)) as u8;
        }
        steps += count;
    }
    steps
}
