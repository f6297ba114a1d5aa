//! Walls that are swept as they move.

mod flipper;

pub use flipper::FlipperCoil;
pub(crate) use flipper::{LastCoil, work_flippers};

use bevy_ecs::entity::{ComponentCloneCtx, SourceComponent};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::drive::{Drive, DriveState, Mover, Pointer};
use carom_sim::fault::bounded;

use super::storable;
use crate::dimension::{Affine, POSE, Vector32};

/// Lets a wall that you move by its `Transform` hit balls. In each step the wall *sweeps* from its last position, angle
/// and scale to the new ones, and passes its surface velocity to the balls that it hits.
///
/// Carom adds this component to a wall that the game keeps moving. A single, separate move of such a wall is still a
/// teleport. Insert the component yourself to have every move swept.
///
/// If you write the `Transform` in a fixed step, the wall gets there in that step, turning the short way about the
/// entity's origin. If you write it once a frame, the move is spread over that frame's duration, so the wall has the
/// same speed at any frame rate. Enabling, cloning, loading or reparenting a wall is not a sweep, and hits nothing.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[component(clone_behavior = Custom(clone_unswept))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct MovingWall {
    pub(crate) last_pose: Option<[f64; POSE]>,
    /// False until the first step. Until then the pose is read again while the entity is being built.
    pub(crate) started: bool,
    #[reflect(default)]
    pub(crate) drive: DriveState,
    #[reflect(default)]
    pub(crate) hand: Pointer,
    /// Whether Carom added this component, and not the game.
    #[reflect(default)]
    pub(crate) is_automatic: bool,
    /// Whether `last_pose` was recorded for this entity in this world, and not loaded from a scene or cloned.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) is_native: bool,
}

fn clone_unswept(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    if let Some(&mover) = source.read::<MovingWall>() {
        context.write_target_component(MovingWall { is_native: false, ..mover });
    }
}

impl MovingWall {
    /// Makes the next change of pose a teleport, which hits nothing.
    pub fn teleport(&mut self) {
        (self.last_pose, self.started, self.is_native) = (None, true, false);
        self.hand.backlog = 0.0;
    }

    /// The component that Carom adds to a wall that the game keeps moving. The move starts at `from`, and takes
    /// `seconds`, or else one step.
    pub(crate) fn automatic(from: Affine, seconds: f64) -> Self {
        let mut mover = Self::default().after_step(Some(from), 0.0);
        (mover.is_automatic, mover.hand.backlog) = (true, seconds);
        mover
    }

    /// Whether the next change of pose is a teleport.
    pub(crate) fn is_jumping(&self) -> bool {
        self.last_pose.is_none() && !self.is_native
    }

    /// Converts to the simulation's type. A corrupt pose from a save file is dropped.
    pub(crate) fn read(&self) -> Mover {
        let usable =
            |pose: &[f64; POSE]| pose.iter().all(|&value| bounded("pose", value as f32).is_ok());
        let pose = self.last_pose.filter(usable).map(|pose| Affine::from_cols_array(&pose));
        let last_pose = pose.and_then(|pose| super::pose::solid(pose).ok());
        Mover { last_pose, drive: self.drive, hand: self.hand }
    }

    /// The state after a step of `dt`. `pose` is the new pose, if the entity is a wall.
    pub(crate) fn after_step(self, pose: Option<Affine>, dt: f64) -> Self {
        let last_pose = pose.map(|pose| pose.to_cols_array());
        Self { last_pose, started: true, is_native: true, hand: self.hand.after(dt), ..self }
    }
}

/// Moves and turns a wall for you: a paddle, a flipper, a lift or a windmill.
///
/// In each step the drive moves its entity's `Transform`, in the parent's frame, and sweeps the walls of the entity and
/// its children. It starts, speeds up and stops at exact times within a step, so it hits balls the same way at any tick
/// rate. You can set its goals from any system. Previews and guns predict its motion.
///
/// The fields form two independent groups, *moving* and *turning*, plus three options. In each group, choose one of the
/// first three rows. The rows marked "also" add to that choice.
///
/// | group | to | fields | set by |
/// |---|---|---|---|
/// | moving | move steadily | `velocity` | `with_velocity` |
/// | moving | go to a place | `place`, `speed` | `with_place` |
/// | moving | go back and forth | `place`, `other_place`, `speed` | `with_shuttle` |
/// | moving | also speed up gradually | `acceleration` | `with_acceleration` |
/// | turning | turn steadily | `spin` | `with_spin` |
/// | turning | turn to an angle | `angle`, `turn_rate` | `with_angle` |
/// | turning | swing back and forth | `angle`, `other_angle`, `turn_rate` | `with_swing` |
/// | turning | also speed up gradually | `turn_acceleration` | `with_turn_acceleration` |
/// | turning | also limit the angle | `stops` | `with_stops` |
/// | option | start later | `delay` | `with_delay` |
/// | option | follow a mouse | `follows_hand` | `following_hand` |
/// | option | stop before crushing a ball | `yields` | `yielding` |
///
/// If a goal keeps moving from frame to frame, the drive treats it as a pointer, such as a mouse, and follows it at the
/// pointer's speed.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// let paddle = WallDrive::default().with_place(Vec2::new(0.0, -250.0), 2000.0);
/// let mut flipper = WallDrive::default().with_angle(-0.5, 20.0);
/// flipper.angle = Some(0.5); // the key is down
/// let windmill = WallDrive::default().with_spin(1.0);
/// let gate = WallDrive::default().with_swing([-0.6, 0.6], 2.0);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(MovingWall, Transform)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct WallDrive {
    /// The velocity, in units per second. It is used only while [`Self::place`] is `None`. Zero by default.
    pub velocity: Vector32,
    /// A position to move to and stop at. `None` by default.
    pub place: Option<Vector32>,
    /// The speed at which the wall moves to `place`, in units per second. 0 by default.
    pub speed: f32,
    /// The angular velocity, in radians per second anticlockwise. It is used only while [`Self::angle`] is `None`. 0 by
    /// default.
    pub spin: f32,
    /// An angle to turn to and stop at, in radians. The wall turns the short way. `None` by default.
    pub angle: Option<f32>,
    /// The rate at which the wall turns to `angle`, in radians per second. 0 by default.
    pub turn_rate: f32,
    /// How fast the wall reaches its `velocity` or `speed`, in units per second squared. With `None`, the default, it
    /// does so at once.
    #[reflect(default)]
    pub acceleration: Option<f32>,
    /// How fast the wall reaches its `spin` or `turn_rate`, in radians per second squared. With `None`, the default, it
    /// does so at once.
    #[reflect(default)]
    pub turn_acceleration: Option<f32>,
    /// If set, the wall moves back and forth between `place` and this position. `None` by default.
    #[reflect(default)]
    pub other_place: Option<Vector32>,
    /// If set, the wall swings between `angle` and this angle. It passes through the values between the two numbers,
    /// even if that is the long way round. `None` by default.
    #[reflect(default)]
    pub other_angle: Option<f32>,
    /// Two angles, in radians, that the wall never passes while it turns to `angle`. It stops at them instantly. `None`
    /// by default.
    #[reflect(default)]
    pub stops: Option<[f32; 2]>,
    /// The seconds, from the start of the next step, until these settings replace the previous ones. It counts down. 0
    /// by default.
    #[reflect(default)]
    pub delay: f32,
    /// If true, the goals are always treated as a pointer, such as a mouse, from their very first move. False by
    /// default.
    #[reflect(default)]
    pub follows_hand: bool,
    /// If true, the drive stops where its own wall would pin a ball against another wall. False by default.
    #[reflect(default)]
    pub yields: bool,
    /// The axis to turn about, in the parent's frame. Zero, the default, means Y.
    #[cfg(dim3)]
    pub axis: Vector32,
}

impl WallDrive {
    /// Moves at a steady velocity. Clears `place` and `other_place`.
    #[must_use]
    pub fn with_velocity(self, velocity: Vector32) -> Self {
        Self { velocity, place: None, other_place: None, ..self }
    }

    /// Moves to `place` at `speed`, and stops there. Clears `other_place`.
    #[must_use]
    pub fn with_place(self, place: Vector32, speed: f32) -> Self {
        Self { place: Some(place), other_place: None, speed: storable(speed), ..self }
    }

    /// Turns steadily, at `spin` radians per second. Clears `angle` and `other_angle`.
    #[must_use]
    pub fn with_spin(self, spin: f32) -> Self {
        Self { spin, angle: None, other_angle: None, ..self }
    }

    /// Sets [`Self::axis`].
    #[cfg(dim3)]
    #[must_use]
    pub fn about(self, axis: Vector32) -> Self {
        Self { axis, ..self }
    }

    /// Turns to `angle` at `turn_rate` radians per second, and stops there. Clears `other_angle`.
    #[must_use]
    pub fn with_angle(self, angle: f32, turn_rate: f32) -> Self {
        Self { angle: Some(angle), other_angle: None, turn_rate: storable(turn_rate), ..self }
    }

    /// Moves back and forth between two places. It goes to `first` first.
    #[must_use]
    pub fn with_shuttle(self, [first, second]: [Vector32; 2], speed: f32) -> Self {
        Self { place: Some(first), other_place: Some(second), speed: storable(speed), ..self }
    }

    /// Swings between two angles. It turns to `first` first.
    #[must_use]
    pub fn with_swing(self, [first, second]: [f32; 2], turn_rate: f32) -> Self {
        Self {
            angle: Some(first),
            other_angle: Some(second),
            turn_rate: storable(turn_rate),
            ..self
        }
    }

    /// Sets [`Self::acceleration`].
    #[must_use]
    pub fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration: Some(acceleration), ..self }
    }

    /// Sets [`Self::turn_acceleration`].
    #[must_use]
    pub fn with_turn_acceleration(self, acceleration: f32) -> Self {
        Self { turn_acceleration: Some(acceleration), ..self }
    }

    /// Sets [`Self::stops`].
    #[must_use]
    pub fn with_stops(self, stops: [f32; 2]) -> Self {
        Self { stops: Some(stops), ..self }
    }

    /// Sets [`Self::delay`].
    #[must_use]
    pub fn with_delay(self, delay: f32) -> Self {
        Self { delay, ..self }
    }

    /// Sets [`Self::follows_hand`].
    #[must_use]
    pub fn following_hand(self) -> Self {
        Self { follows_hand: true, ..self }
    }

    /// Sets [`Self::yields`].
    #[must_use]
    pub fn yielding(self) -> Self {
        Self { yields: true, ..self }
    }

    /// The drive settings for the next step. A flipper's coil may replace the current ones.
    pub(crate) fn next_orders(&self, coil: Option<(&FlipperCoil, &LastCoil)>) -> Drive {
        coil.and_then(|(coil, last)| coil.new_drive(last, self)).as_ref().unwrap_or(self).orders()
    }

    #[inline]
    pub(crate) fn orders(&self) -> Drive {
        Drive {
            velocity: self.velocity,
            place: self.place,
            speed: self.speed,
            spin: self.spin,
            angle: self.angle,
            turn_rate: self.turn_rate,
            acceleration: self.acceleration,
            turn_acceleration: self.turn_acceleration,
            other_place: self.other_place,
            other_angle: self.other_angle,
            stops: self.stops,
            delay: self.delay,
            follows_hand: self.follows_hand,
            yields: self.yields,
            #[cfg(dim3)]
            axis: self.axis,
        }
    }
}
