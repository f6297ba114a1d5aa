//! Deserialization that rejects bad values, so that the error for a bad file has a line number. Each type is read
//! through a private copy of its fields, and the compiler checks that the copy matches the original.

use bevy_math::{Quat, Vec3};
use carom_sim::body::{BallKind, SpeedRule};
use carom_sim::shape::{WallShape, WallSides};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::common::ball::Ball;
use crate::common::spin::BallSpin;
use crate::common::surface::BounceMaterial;
use crate::common::wall::Wall;
use crate::dimension::Vector32;

#[derive(Deserialize)]
#[serde(remote = "Wall", rename = "Wall", deny_unknown_fields)]
struct WallFields {
    shape: WallShape,
    #[serde(default)]
    sides: WallSides,
    #[serde(default)]
    is_hitbox: bool,
}

#[derive(Deserialize)]
#[serde(remote = "BounceMaterial", rename = "BounceMaterial", deny_unknown_fields)]
#[serde(default = "BounceMaterial::default")]
struct MaterialFields {
    restitution: f32,
    friction: f32,
    falloff: f32,
}

#[derive(Deserialize)]
#[serde(remote = "Ball", rename = "Ball", deny_unknown_fields, default = "Ball::default")]
struct BallFields {
    radius: f32,
    kind: BallKind,
    mass: f32,
    gravity_scale: f32,
    acceleration: Vector32,
    drag: f32,
    speed: SpeedRule,
    least_angle: f32,
    clings: bool,
    immovable: bool,
    damping: f32,
}

#[derive(Deserialize)]
#[serde(
    remote = "BallSpin",
    rename = "BallSpin",
    deny_unknown_fields,
    default = "BallSpin::default"
)]
struct SpinFields {
    velocity: Vec3,
    inertia: f32,
    rolling_resistance: f32,
    slow_friction: f32,
    slow_speed: f32,
    turns_transform: bool,
    #[cfg(not(dim3))]
    angle: f32,
    orientation: Quat,
    lift: f32,
}

macro_rules! checked {
    ($($kind:ident by $twin:ident $(with $warn:ident)?),*) => {$(
        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = $twin::deserialize(deserializer)?;
                let bad = |fault| D::Error::custom(format_args!("bad {}: {fault}", stringify!($kind)));
                value.check().map_err(bad)?;
                $($warn(&value);)?
                Ok(value)
            }
        }
    )*};
}

checked!(Wall by WallFields with warn_of_slips, BounceMaterial by MaterialFields, Ball by BallFields, BallSpin by SpinFields);

/// Warns about values that are valid, but probably a mistake.
fn warn_of_slips(wall: &Wall) {
    match &wall.shape {
        #[cfg(not(dim3))]
        &WallShape::Arc { from, to, .. }
            if from.abs().max(to.abs()) > 2.0 * core::f32::consts::TAU =>
        {
            log::warn!(
                "a wall is `Arc(from: {from}, to: {to})`: those are radians, and look like degrees"
            );
        }
        #[cfg(not(dim3))]
        WallShape::Path(contours) if contours.iter().any(|it| it.turns.len() > it.points.len()) => {
            log::warn!(
                "a wall's `Path` has more `turns` than points, so some are not used: is a point missing?"
            );
        }
        _ => {}
    }
}
