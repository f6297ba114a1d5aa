//! The settings of a ball: radius, mass, material and rules.

use bevy_reflect::Reflect;

use crate::Layers;
use crate::dimension::{Vector, Vector32};
use crate::geometry::Parabola;
use crate::tolerance::{DIRECTION_NOISE, LIMIT};

/// How a ball interacts with other balls. Two balls interact only if neither is a `Ghost`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum BallKind {
    /// The ball collides with walls only, and passes through other balls. This is the cheapest kind.
    #[default]
    Ghost,
    /// The ball also collides with other solid balls.
    Solid,
    /// The ball reports when it touches a solid or sensor ball, but does not bounce off that ball.
    Sensor,
}

/// A rule for a ball's speed. The rule applies at every moment, but a wall can push the ball faster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum SpeedRule {
    /// The ball may have any speed.
    #[default]
    Free,
    /// The ball always moves at this speed, unless it stands still.
    Constant(f32),
    /// The ball moves no faster than this speed.
    AtMost(f32),
}

impl SpeedRule {
    #[inline]
    pub(crate) fn apply(self, velocity: Vector) -> Vector {
        let (least, most) = match self {
            Self::Free => return velocity,
            Self::Constant(speed) => (speed, speed),
            Self::AtMost(speed) => (0.0, speed),
        };
        let speed = velocity.length();
        if speed > 0.0 {
            velocity * (speed.clamp(least.into(), most.into()) / speed)
        } else {
            velocity
        }
    }

    /// Whether a ball with this velocity has reached the rule's speed, or is held at it.
    #[inline]
    pub(crate) fn binds(self, velocity: Vector) -> bool {
        match self {
            Self::Free => false,
            Self::Constant(_) => true,
            Self::AtMost(most) => velocity.length() >= f64::from(most) * (1.0 - DIRECTION_NOISE),
        }
    }

    /// Applies the rule to the start of a path. With a constant speed, a ball at rest starts to move along its
    /// acceleration.
    pub(crate) fn begin(self, path: Parabola) -> Parabola {
        let sets_off = path.velocity == Vector::ZERO && matches!(self, Self::Constant(_));
        let velocity = self.apply(if sets_off { path.acceleration } else { path.velocity });
        Parabola { velocity, ..path }
    }

    /// Whether the rule removes any part of an acceleration, now or in the next moment.
    pub(crate) fn acts(self, velocity: Vector, acceleration: Vector) -> bool {
        self.binds(velocity)
            && (matches!(self, Self::Constant(_)) || velocity.dot(acceleration) >= 0.0)
    }

    /// The acceleration that remains while the rule acts. The rule is a force along the velocity, which cancels the
    /// part that would change the speed.
    pub(crate) fn holding(self, velocity: Vector, acceleration: Vector) -> Vector {
        let Some(heading) = velocity.try_normalize() else { return Vector::ZERO };
        let gain = acceleration.dot(heading);
        acceleration - heading * if matches!(self, Self::AtMost(_)) { gain.max(0.0) } else { gain }
    }

    /// The time at which a path reaches the speed of an `AtMost` rule.
    pub(crate) fn time_to_bind(self, path: &Parabola) -> f64 {
        let (Self::AtMost(most), false) = (self, path.is_straight()) else { return f64::INFINITY };
        let (half, rate) =
            (path.velocity.dot(path.acceleration), path.acceleration.length_squared());
        // A ball that already has that speed must still get a leg of non-zero length.
        let most = f64::from(most).max(path.velocity.length() * (1.0 + 0.5 * DIRECTION_NOISE));
        let room = most * most - path.velocity.length_squared();
        ((half * half + rate * room).sqrt() - half) / rate
    }
}

/// The values of a ball that a step does not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Properties {
    pub radius: f32,
    pub mass: f32,
    pub restitution: f32,
    /// How fast restitution falls as the impact speed rises.
    pub falloff: f32,
    pub friction: f32,
    pub drag: f32,
    /// A deceleration of this many times its velocity.
    pub damping: f32,
    /// An acceleration of this many times spin × velocity.
    pub lift: f32,
    /// Gravity included.
    pub acceleration: Vector32,
    pub layers: Layers,
    pub speed: SpeedRule,
    pub least_angle: f32,
    pub kind: BallKind,
    pub clings: bool,
    pub immovable: bool,
    pub reports_touches: bool,
}

impl Properties {
    /// Whether the ball has damping or lift. These forces grow with speed, so its path is never a parabola.
    #[inline]
    pub(crate) fn feels_air(&self) -> bool {
        (self.damping > 0.0) | (self.lift != 0.0)
    }
    /// Applies the ball's own rules to the velocity with which it leaves a surface.
    pub(crate) fn after_impact(&self, velocity: Vector, normal: Vector) -> Vector {
        // After a full stop, only rounding error is left. A constant speed must not use that as a direction.
        let least = if let SpeedRule::Constant(speed) = self.speed { speed } else { 0.0 };
        let has_stopped = least > 0.0 && velocity.length() < DIRECTION_NOISE * f64::from(least);
        let mut velocity = if has_stopped { Vector::ZERO } else { self.speed.apply(velocity) };
        if self.least_angle > 0.0 {
            let angle = f64::from(self.least_angle).min(core::f64::consts::FRAC_PI_2);
            let least = crate::geometry::direction(angle) * velocity.length();
            if velocity.y.abs() < least.y {
                let up = if velocity.y == 0.0 { normal.y } else { velocity.y };
                let level = velocity.with_y(0.0);
                velocity = (level / level.length() * least.x).with_y(if up < 0.0 {
                    -least.y
                } else {
                    least.y
                });
            }
        }
        within_limit(velocity)
    }
}

/// Clamps a velocity to `LIMIT`, since restitution above 1, or a kick, can add speed without end.
#[inline]
pub(crate) fn within_limit(velocity: Vector) -> Vector {
    let most = f64::from(LIMIT);
    if velocity.length_squared() > most * most { velocity.clamp_length_max(most) } else { velocity }
}
