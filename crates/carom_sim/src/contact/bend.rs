//! How a wall in the plane curves or turns under a ball.

use bevy_math::DVec2;

use crate::geometry::{Form, Parabola};
use crate::walls::Frame;

/// The acceleration along the normal that keeps a ball's gap as it is, and the curvature of its path then.
#[inline]
pub(super) fn of(
    form: &Form,
    frame: &Frame,
    &Parabola { position, velocity, .. }: &Parabola,
    normal: DVec2,
) -> [f64; 2] {
    match *form {
        Form::Flat { .. } => {
            let coriolis = 2.0 * (velocity - frame.velocity).dot(normal.perp());
            let arm = position - frame.pivot;
            let turning = frame.spin * (frame.spin * arm.dot(normal) - coriolis);
            [turning + (frame.acceleration + arm.perp() * frame.spin_rate).dot(normal), 0.0]
        }
        Form::Round { centre, outward, .. } => {
            let centre = frame.carrying(frame.to_world(centre));
            let slide = (velocity - centre.velocity).perp_dot(normal);
            let curvature = position.distance(centre.position).recip();
            [centre.acceleration.dot(normal) - outward * slide * slide * curvature, curvature]
        }
    }
}
