//! A drive's settings and its state. Both are saved under these type names.

use bevy_reflect::Reflect;

use crate::body::rounded;
use crate::dimension::{AXES, Extended, Stored, Vector, Vector32};
use crate::fault::{Fault, bounded, bounded_vector, extent, non_negative, positive};

/// The settings of a `WallDrive`, in the form that is saved. The fields of `WallDrive` document what each one means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Drive {
    pub velocity: Vector32,
    pub place: Option<Vector32>,
    pub speed: f32,
    pub spin: f32,
    pub angle: Option<f32>,
    pub turn_rate: f32,
    #[reflect(default)]
    pub acceleration: Option<f32>,
    #[reflect(default)]
    pub turn_acceleration: Option<f32>,
    #[reflect(default)]
    pub other_place: Option<Vector32>,
    #[reflect(default)]
    pub other_angle: Option<f32>,
    #[reflect(default)]
    pub stops: Option<[f32; 2]>,
    #[reflect(default)]
    pub delay: f32,
    #[reflect(default)]
    pub follows_hand: bool,
    #[reflect(default)]
    pub yields: bool,
    #[cfg(dim3)]
    pub axis: Vector32,
}

/// The state that a drive keeps from step to step. It is separate from the drive's settings, so that a game can replace
/// the settings without losing the state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct DriveState {
    pub(super) velocity: [f64; AXES],
    pub(super) spin: f64,
    /// Whether the drive is heading for `other_place`, and whether it is heading for `other_angle`.
    pub(super) returning: [bool; 2],
    /// Whether the entity, when first seen, was mirrored by a half turn about Y, and not about X.
    pub(super) mirrored: Option<bool>,
    /// The previous settings, which apply while new settings wait for their `delay`.
    pub(super) orders: Option<Drive>,
    #[reflect(default)]
    pub(super) remainder: Remainder,
}

/// The rounding error of a translation. Without it, a slow entity far from the origin would never move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Remainder {
    translation: Vector32,
    rest: Vector32,
}

impl Remainder {
    #[inline]
    pub(super) fn of(place: Vector) -> Self {
        let (translation, rest) = rounded(place);
        Self { translation, rest }
    }

    /// The remainder for this translation. It is zero if the game has since moved the entity, or if a loaded file held
    /// an invalid value.
    #[inline]
    pub(super) fn at(self, translation: Vector32) -> Vector {
        let is_rounding = self.rest.abs().cmple(translation.abs() * f32::EPSILON).all();
        if is_rounding && translation == self.translation { self.rest.wide() } else { Vector::ZERO }
    }
}

impl Drive {
    /// The drive's target position and angle, if a pointer may be controlling them.
    pub fn pointer_goal(&self) -> Option<Extended> {
        let is_plain = self.acceleration.or(self.turn_acceleration).or(self.other_angle).is_none()
            && self.other_place.is_none()
            && self.delay == 0.0;
        let goal = self.place.unwrap_or_default().extend(self.angle.unwrap_or_default());
        let has_goal = self.place.is_some() || self.angle.is_some();
        ((is_plain || self.follows_hand) && has_goal && goal.is_finite()).then_some(goal)
    }

    pub fn check(&self) -> Result<(), Fault> {
        bounded_vector("velocity", self.velocity)?;
        [self.place, self.other_place]
            .into_iter()
            .flatten()
            .try_for_each(|it| bounded_vector("place", it))?;
        #[cfg(dim3)]
        bounded_vector("axis", self.axis)?;
        extent("speed", self.speed)?;
        bounded("spin", self.spin)?;
        [self.angle, self.other_angle]
            .into_iter()
            .flatten()
            .try_for_each(|it| bounded("angle", it))?;
        self.stops.into_iter().flatten().try_for_each(|stop| bounded("stop", stop))?;
        extent("turn rate", self.turn_rate)?;
        self.acceleration.map_or(Ok(()), |it| positive("acceleration", it))?;
        self.turn_acceleration.map_or(Ok(()), |it| positive("turn acceleration", it))?;
        non_negative("delay", self.delay)
    }
}
