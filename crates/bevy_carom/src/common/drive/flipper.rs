use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

use super::WallDrive;
use crate::common::storable;

/// Makes a wall a pinball flipper. Set [`is_held`](Self::is_held) from the player's button.
///
/// The flipper speeds up gradually, and stops instantly at both ends. It needs time to brake and turn back, so a short
/// tap lifts it only part of the way.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_carom::drives::FlipperCoil;
///
/// fn flip(keys: Res<ButtonInput<KeyCode>>, mut flippers: Query<&mut FlipperCoil>) {
///     for mut coil in &mut flippers {
///         coil.is_held = keys.pressed(KeyCode::Space);
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(WallDrive, LastCoil)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct FlipperCoil {
    /// The angle while the button is released, in radians. −0.5 by default.
    pub rest: f32,
    /// The angle while the button is held, in radians. 0.5 by default.
    pub raised: f32,
    /// The top speed while rising, in radians per second. 40 by default.
    pub rise_rate: f32,
    /// The acceleration while rising, in radians per second squared. 1,600 by default.
    pub rise_acceleration: f32,
    /// The top speed while falling back, in radians per second. 15 by default.
    pub return_rate: f32,
    /// The acceleration while falling back, in radians per second squared. It also brakes a rise. 400 by default.
    pub return_acceleration: f32,
    /// Whether the player holds the flipper's button. False by default.
    #[reflect(default)]
    pub is_held: bool,
}

/// The coil as it was at the last step. This is not in the coil, because the game may replace that with a new one.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(crate) struct LastCoil(Option<FlipperCoil>);

impl Default for FlipperCoil {
    fn default() -> Self {
        Self::new(-0.5, 0.5)
    }
}

impl FlipperCoil {
    /// A flipper that turns between these two angles, in radians.
    pub const fn new(rest: f32, raised: f32) -> Self {
        Self {
            rest,
            raised,
            rise_rate: 40.0,
            rise_acceleration: 1600.0,
            return_rate: 15.0,
            return_acceleration: 400.0,
            is_held: false,
        }
    }

    /// Sets [`Self::rise_rate`] and [`Self::rise_acceleration`].
    #[must_use]
    pub const fn with_rise(self, rise_rate: f32, rise_acceleration: f32) -> Self {
        Self { rise_rate: storable(rise_rate), rise_acceleration, ..self }
    }

    /// Sets [`Self::return_rate`] and [`Self::return_acceleration`].
    #[must_use]
    pub const fn with_return(self, return_rate: f32, return_acceleration: f32) -> Self {
        Self { return_rate: storable(return_rate), return_acceleration, ..self }
    }

    /// The drive for a held or a released button. Use it to press a flipper in a
    /// [snapshot](crate::preview::Snapshot::set_drive), or [partway through a step](WallDrive::delay).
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

    /// The drive that replaces `current` at the next step, if the coil has changed. While it has not, the drive is left
    /// to the game, which may write it too.
    pub(super) fn new_drive(&self, last: &LastCoil, current: &WallDrive) -> Option<WallDrive> {
        let is_idle = current.angle.is_none() && current.spin == 0.0;
        let has_changed = last.0.map_or(self.is_held, |last| last != *self);
        (is_idle || has_changed).then(|| {
            let WallDrive { angle, turn_rate, turn_acceleration, stops, .. } =
                self.drive(self.is_held);
            WallDrive { angle, other_angle: None, turn_rate, turn_acceleration, stops, ..*current }
        })
    }
}

pub(crate) fn work_flippers(mut flippers: Query<(&FlipperCoil, &mut LastCoil, &mut WallDrive)>) {
    for (coil, mut last, mut drive) in &mut flippers {
        if let Some(new) = coil.new_drive(&last, &drive) {
            *drive = new;
        }
        last.0 = Some(*coil);
    }
}
