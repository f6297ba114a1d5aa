//! The velocity after a bounce off a fixed wall.

use crate::precise;
use crate::vector::{Sealed, Vector, widen, widen_direction};
use bevy_math::{DVec2, Vec2};

/// The velocity after a perfect bounce, `v − 2 (v·n) n`. Either of the wall's two normals gives the same answer.
///
/// Returns zero if the velocity is not finite, or if the answer is too large for `f32`.
///
/// ```
/// use bevy_math::{Dir2, Dir3, vec2, vec3};
/// use carom_math::reflect;
///
/// assert_eq!(reflect(vec2(3.0, -4.0), Dir2::Y), vec2(3.0, 4.0));
/// assert_eq!(reflect(vec2(3.0, -4.0), Dir2::NEG_Y), vec2(3.0, 4.0));
/// assert_eq!(reflect(vec3(1.0, 2.0, 3.0), Dir3::Z), vec3(1.0, 2.0, -3.0));
/// ```
#[must_use]
pub fn reflect<V: Vector>(velocity: V, normal: V::Direction) -> V {
    rebound(velocity, normal, 1.0, 0.0)
}

/// The velocity after a perfect bounce off a wall that runs at `wall_angle`, in radians anticlockwise from the x axis.
/// The ball may come from either side.
///
/// Returns zero if an argument is not finite, or if the answer is too large for `f32`.
///
/// ```
/// use bevy_math::vec2;
/// use carom_math::reflect_at_angle;
///
/// let up = reflect_at_angle(vec2(10.0, 0.0), 45_f32.to_radians());
/// assert!(up.distance(vec2(0.0, 10.0)) < 1e-5);
/// ```
#[must_use]
pub fn reflect_at_angle(velocity: Vec2, wall_angle: f32) -> Vec2 {
    let reflected = || {
        let (sin, cos) = libm::sincos(widen(wall_angle)?);
        let normal = DVec2::new(-sin, cos);
        Vec2::narrow(precise::rebound(velocity.widen()?, normal, 1.0, 0.0))
    };
    reflected().unwrap_or_default()
}

/// The velocity after a bounce off a soft or rough wall. Either normal gives the same answer.
///
/// The speed along the normal is reversed and scaled by `restitution`. The slide along the wall
/// loses `friction` times that change of speed, and may stop but never reverses.
///
/// A negative coefficient counts as 0. The answer is zero if an argument is not finite, or if it
/// is too large for `f32`.
///
/// ```
/// use bevy_math::{Dir2, vec2};
/// use carom_math::rebound;
///
/// // The normal speed goes from −4 to 2. Half of that change comes off the slide.
/// assert_eq!(rebound(vec2(8.0, -4.0), Dir2::Y, 0.5, 0.5), vec2(5.0, 2.0));
/// assert_eq!(rebound(vec2(8.0, -4.0), Dir2::Y, 0.5, 9.0), vec2(0.0, 2.0));
/// ```
#[must_use]
pub fn rebound<V: Vector>(velocity: V, normal: V::Direction, restitution: f32, friction: f32) -> V {
    let rebounded = || {
        V::narrow(precise::rebound(
            velocity.widen()?,
            widen_direction::<V>(normal)?,
            widen(restitution)?.max(0.0),
            widen(friction)?.max(0.0),
        ))
    };
    rebounded().unwrap_or_default()
}
