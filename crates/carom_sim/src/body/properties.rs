//! What a ball is.

use bevy_math::{DVec2, Vec2};
use bevy_reflect::Reflect;

use crate::Layers;
use crate::tolerance::LIMIT;

/// How a ball meets other balls. Two balls meet only if neither is `Ghost`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum BallKind {
    /// It meets walls only. This is the cheapest kind.
    #[default]
    Ghost,
    /// It strikes other solid balls.
    Solid,
    /// It reports touching solid and sensor balls, and bounces off neither.
    Sensor,
}

/// A rule for a ball's speed, applied after each impact and at both ends of each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum SpeedRule {
    /// Any speed.
    #[default]
    Free,
    /// Always this speed, unless the ball stands still.
    Constant(f32),
    /// No more than this speed.
    AtMost(f32),
}

impl SpeedRule {
    #[inline]
    pub(crate) fn apply(self, velocity: DVec2) -> DVec2 {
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
}

/// All about a ball that a step does not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Properties {
    pub radius: f32,
    pub mass: f32,
    pub restitution: f32,
    /// How that falls with the speed of an impact.
    pub falloff: f32,
    /// On other balls, where both can spin.
    pub friction: f32,
    pub drag: f32,
    /// A deceleration of this many times its velocity.
    pub damping: f32,
    /// Gravity included.
    pub acceleration: Vec2,
    pub layers: Layers,
    pub speed: SpeedRule,
    pub least_angle: f32,
    pub kind: BallKind,
    pub clings: bool,
    pub immovable: bool,
    pub reports_touches: bool,
}

impl Properties {
    /// Whether free flight depends on the length of a step.
    pub(crate) fn depends_on_steps(&self) -> bool {
        let (pulled, dragged) = (self.acceleration != Vec2::ZERO, self.drag > 0.0);
        (pulled && dragged)
            || (self.speed != SpeedRule::Free && (pulled || dragged || self.damping > 0.0))
    }

    /// Applies the ball's own rules to the velocity with which it leaves a surface.
    pub(crate) fn after_impact(&self, velocity: DVec2, normal: DVec2) -> DVec2 {
        let mut velocity = self.speed.apply(velocity);
        if self.least_angle > 0.0 {
            let angle = f64::from(self.least_angle).min(core::f64::consts::FRAC_PI_2);
            let least = crate::geometry::direction(angle) * velocity.length();
            if velocity.y.abs() < least.y {
                let up = if velocity.y == 0.0 { normal.y } else { velocity.y };
                velocity = DVec2::new(
                    least.x.copysign(velocity.x),
                    if up < 0.0 { -least.y } else { least.y },
                );
            }
        }
        within_limit(velocity)
    }
}

/// Restitution above 1, or a kick, can add speed without end.
#[inline]
pub(crate) fn within_limit(velocity: DVec2) -> DVec2 {
    let most = f64::from(LIMIT);
    if velocity.length_squared() > most * most { velocity.clamp_length_max(most) } else { velocity }
}
