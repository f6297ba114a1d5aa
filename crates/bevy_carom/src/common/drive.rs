//! Walls that are swept as they move.

use core::f64::consts::PI;

use bevy_ecs::prelude::*;
use bevy_math::{DAffine2, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded, bounded_vector, extent};
use carom_sim::geometry::{angle_between, direction};

use super::pose;

/// A drive this near its angle has arrived: a stored rotation is no finer.
const ARRIVED: f64 = 1.0e-6;
/// A sweep takes the short way round, so a step must turn less than half a turn.
const MOST_TURN: f64 = 0.99 * PI;

/// Makes a wall sweep from its last pose to its new one in each step, and hand its surface velocity
/// to the balls that it meets. Without it, a wall that moves has teleported.
///
/// Write the `Transform` in a fixed step, or let a [`WallDrive`] do so. It turns about the entity's
/// origin, the short way.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
pub struct MovingWall {
    pub(crate) last_pose: Option<[f64; 6]>,
    /// Until the first step, the pose is taken afresh as the entity is put together.
    pub(crate) started: bool,
}

impl MovingWall {
    /// Makes the next change of pose a jump, which strikes nothing.
    pub fn teleport(&mut self) {
        *self = Self { last_pose: None, started: true };
    }

    pub(crate) fn last_pose(&self) -> Option<DAffine2> {
        let usable =
            |pose: &[f64; 6]| pose.iter().all(|&value| bounded("pose", value as f32).is_ok());
        self.last_pose.filter(usable).map(|pose| DAffine2::from_cols_array(&pose))
    }
}

/// Moves an entity's `Transform` in each step, in its parent's frame, so that it hits alike at any
/// frame rate. Set the goals from any system. Previews follow it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// let paddle = WallDrive::default().with_place(Vec2::new(0.0, -250.0), 2000.0);
/// let mut flipper = WallDrive::default().with_angle(-0.5, 20.0);
/// flipper.angle = Some(0.5); // the key is down
/// let windmill = WallDrive::default().with_spin(1.0);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(MovingWall, Transform)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct WallDrive {
    /// Its velocity, while there is no [`Self::place`].
    pub velocity: Vec2,
    /// A place to go to, and stop at.
    pub place: Option<Vec2>,
    /// The speed at which it goes to its place.
    pub speed: f32,
    /// Its radians a second anticlockwise, while there is no [`Self::angle`].
    pub spin: f32,
    /// An angle to turn to the short way, and stop at.
    pub angle: Option<f32>,
    /// The radians a second at which it turns to its angle.
    pub turn_rate: f32,
}

impl WallDrive {
    /// Moves at a velocity.
    #[must_use]
    pub fn with_velocity(self, velocity: Vec2) -> Self {
        Self { velocity, place: None, ..self }
    }

    /// Goes to a place at a speed.
    #[must_use]
    pub fn with_place(self, place: Vec2, speed: f32) -> Self {
        Self { place: Some(place), speed, ..self }
    }

    /// Turns steadily.
    #[must_use]
    pub fn with_spin(self, spin: f32) -> Self {
        Self { spin, angle: None, ..self }
    }

    /// Turns to an angle at a rate.
    #[must_use]
    pub fn with_angle(self, angle: f32, turn_rate: f32) -> Self {
        Self { angle: Some(angle), turn_rate, ..self }
    }

    /// The transform one step on.
    pub(crate) fn advance(&self, transform: &Transform, dt: f64) -> Result<Transform, Fault> {
        bounded_vector("velocity", self.velocity)?;
        bounded_vector("place", self.place.unwrap_or_default())?;
        extent("speed", self.speed)?;
        bounded("spin", self.spin)?;
        bounded("angle", self.angle.unwrap_or_default())?;
        extent("turn rate", self.turn_rate)?;
        bounded_vector("translation", transform.translation.truncate())?;

        let here = transform.translation.truncate().as_dvec2();
        let there = match self.place.map(|place| place.as_dvec2()) {
            Some(place) if place.distance(here) <= f64::from(self.speed) * dt => place,
            Some(place) => here + (place - here).normalize_or_zero() * (f64::from(self.speed) * dt),
            None => here + self.velocity.as_dvec2() * dt,
        };
        let turn = match self.angle {
            Some(angle) => {
                let (way, most) = (
                    angle_between(pose::heading(transform.rotation)?, direction(angle.into())),
                    f64::from(self.turn_rate) * dt,
                );
                if way.abs() <= ARRIVED { 0.0 } else { way.max(-most).min(most) }
            }
            None => f64::from(self.spin) * dt,
        };
        let rotation = if turn == 0.0 {
            transform.rotation
        } else {
            pose::turned(transform.rotation, turn.clamp(-MOST_TURN, MOST_TURN))?
        };
        Ok(Transform {
            translation: there.as_vec2().extend(transform.translation.z),
            rotation,
            ..*transform
        })
    }
}
