use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

use super::WallDrive;

/// How a pinball flipper rises and falls. It gathers speed, stops dead at both ends, and turns back
/// no faster than it can brake, so a tap lifts it only part of the way.
///
/// It does nothing by itself: write its [drive](Self::drive) from the state of the button.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::drives::FlipperCoil;
///
/// fn flip(keys: Res<ButtonInput<KeyCode>>, mut flippers: Query<(&FlipperCoil, &mut WallDrive)>) {
///     for (coil, mut drive) in &mut flippers {
///         *drive = coil.drive(keys.pressed(KeyCode::Space));
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(WallDrive)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct FlipperCoil {
    /// Its angle when it is let go.
    pub rest: f32,
    /// Its angle when it is held.
    pub raised: f32,
    /// The radians a second to which it rises. 40 by default.
    pub rise_rate: f32,
    /// How fast it gathers that. 1,600 by default.
    pub rise_acceleration: f32,
    /// The radians a second to which it falls. 15 by default.
    pub return_rate: f32,
    /// How fast it gathers that, and brakes a rise. 400 by default.
    pub return_acceleration: f32,
}

impl Default for FlipperCoil {
    fn default() -> Self {
        Self::new(-0.5, 0.5)
    }
}

impl FlipperCoil {
    /// One that turns between these angles.
    pub const fn new(rest: f32, raised: f32) -> Self {
        Self {
            rest,
            raised,
            rise_rate: 40.0,
            rise_acceleration: 1600.0,
            return_rate: 15.0,
            return_acceleration: 400.0,
        }
    }

    /// Sets [`Self::rise_rate`] and [`Self::rise_acceleration`].
    #[must_use]
    pub const fn with_rise(self, rise_rate: f32, rise_acceleration: f32) -> Self {
        Self { rise_rate, rise_acceleration, ..self }
    }

    /// Sets [`Self::return_rate`] and [`Self::return_acceleration`].
    #[must_use]
    pub const fn with_return(self, return_rate: f32, return_acceleration: f32) -> Self {
        Self { return_rate, return_acceleration, ..self }
    }

    /// The drive for a button that is held, or not.
    pub fn drive(&self, is_held: bool) -> WallDrive {
        let (angle, rate, acceleration) = if is_held {
            (self.raised, self.rise_rate, self.rise_acceleration)
        } else {
            (self.rest, self.return_rate, self.return_acceleration)
        };
        let drive =
            WallDrive::default().with_angle(angle, rate).with_turn_acceleration(acceleration);
        drive.with_stops([self.rest, self.raised])
    }
}
