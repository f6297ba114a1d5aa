//! How a wall in space curves or turns under a ball.

use bevy_math::DVec3;

use crate::geometry::{Form, Parabola};
use crate::walls::Frame;

/// The acceleration along the normal that keeps a ball's gap constant, and the greatest curvature of its path then.
///
/// With u the ball's velocity relative to the wall, and κ the curvature along u, the acceleration is
/// n·(carrying + 2 ω × u) − κ u².
#[inline]
pub(super) fn of(
    form: &Form,
    frame: &Frame,
    &Parabola { position, velocity, .. }: &Parabola,
    normal: DVec3,
) -> [f64; 2] {
    let carrying = frame.carrying(position);
    let seen = velocity - carrying.velocity;
    let turning = (carrying.acceleration + 2.0 * frame.spin.cross(seen)).dot(normal);
    let home = frame.to_home(position);
    let Some(core) = form.core(home) else { return [turning, 0.0] };
    let (along, slide) =
        frame.turned_home(seen.reject_from_normalized(normal)).normalize_and_length();
    [
        turning - form.curvature(home, form.distance(home), along) * slide * slide,
        home.distance(core.centre).recip(),
    ]
}
