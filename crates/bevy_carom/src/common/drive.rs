//! Walls that are swept as they move.

mod flipper;

pub use flipper::FlipperCoil;
pub(crate) use flipper::work_flippers;

use bevy_ecs::entity::{ComponentCloneCtx, SourceComponent};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::drive::{Drive, DriveState, Mover, Pointer};
use carom_sim::fault::bounded;

use crate::dimension::{Affine, POSE, Vector32};

/// Makes a wall sweep from its last pose to its new one in each step, by place, angle and scale, and
/// hand its surface velocity to the balls that it meets. A wall that the game moves along is
/// given one, and a lone move of that wall is still a jump. Insert your own to have every move swept.
///
/// A `Transform` that is written in a fixed step is reached in that step, turning the short way about
/// the entity's origin. One that is written in a frame is reached in that frame's time, so the wall
/// has the same speed at any frame rate. A wall that is enabled, cloned, loaded or given another
/// parent strikes nothing by that.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[component(clone_behavior = Custom(clone_unswept))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct MovingWall {
    pub(crate) last_pose: Option<[f64; POSE]>,
    /// Until the first step, the pose is taken afresh as the entity is put together.
    pub(crate) started: bool,
    #[reflect(default)]
    pub(crate) drive: DriveState,
    #[reflect(default)]
    pub(crate) hand: Pointer,
    /// Carom has added it, and not the game.
    #[reflect(default)]
    pub(crate) is_automatic: bool,
    /// Its last pose is this world's, and not one that a scene or another entity had.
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
    /// Makes the next change of pose a jump, which strikes nothing.
    pub fn teleport(&mut self) {
        (self.last_pose, self.started, self.is_native) = (None, true, false);
        self.hand.backlog = 0.0;
    }

    /// For a wall that the game moves on from this pose, in a move that takes these seconds, or else a step.
    pub(crate) fn automatic(from: Affine, seconds: f64) -> Self {
        let mut mover = Self::default().after_step(Some(from), 0.0);
        (mover.is_automatic, mover.hand.backlog) = (true, seconds);
        mover
    }

    /// Whether its next change of pose is a jump.
    pub(crate) fn is_jumping(&self) -> bool {
        self.last_pose.is_none() && !self.is_native
    }

    /// As the simulation sees it, without a pose that a file has spoilt.
    pub(crate) fn read(&self) -> Mover {
        let usable =
            |pose: &[f64; POSE]| pose.iter().all(|&value| bounded("pose", value as f32).is_ok());
        let pose = self.last_pose.filter(usable).map(|pose| Affine::from_cols_array(&pose));
        let last_pose = pose.and_then(|pose| super::pose::solid(pose).ok());
        Mover { last_pose, drive: self.drive, hand: self.hand }
    }

    /// As a step of `dt` leaves it, at this pose if it is a wall.
    pub(crate) fn after_step(self, pose: Option<Affine>, dt: f64) -> Self {
        let last_pose = pose.map(|pose| pose.to_cols_array());
        Self { last_pose, started: true, is_native: true, hand: self.hand.after(dt), ..self }
    }
}

/// Moves an entity's `Transform` in each step, in its parent's frame, and sweeps its wall and those of
/// its children. It starts, gathers speed and stops at its own moments within a step, so it hits alike
/// at any rate. Set the goals from any system. Previews and guns foresee it.
///
/// A goal that moves on from frame to frame is taken for a hand, and followed at the hand's speed.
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
    /// Its velocity, while there is no [`Self::place`].
    pub velocity: Vector32,
    /// A place to go to, and stop at.
    pub place: Option<Vector32>,
    /// The speed at which it goes to its place.
    pub speed: f32,
    /// Its radians a second anticlockwise, while there is no [`Self::angle`].
    pub spin: f32,
    /// An angle to turn to the short way, and stop at.
    pub angle: Option<f32>,
    /// The radians a second at which it turns to its angle.
    pub turn_rate: f32,
    /// The acceleration with which it takes up its velocity or its speed. With none that is at once.
    #[reflect(default)]
    pub acceleration: Option<f32>,
    /// The same for its spin or its turn rate.
    #[reflect(default)]
    pub turn_acceleration: Option<f32>,
    /// With one, it goes to and fro between its place and this.
    #[reflect(default)]
    pub other_place: Option<Vector32>,
    /// With one, it swings between its angle and this, through the angles whose numbers lie between.
    #[reflect(default)]
    pub other_angle: Option<f32>,
    /// Two angles that it never passes on its way to an angle. It stops dead at them.
    #[reflect(default)]
    pub stops: Option<[f32; 2]>,
    /// The seconds from the start of the next step until these orders replace the last. It counts down.
    #[reflect(default)]
    pub delay: f32,
    /// Its goals are always a hand's, from their first move.
    #[reflect(default)]
    pub follows_hand: bool,
    /// It stops where its own wall would pin a ball against another.
    #[reflect(default)]
    pub yields: bool,
    /// The axis about which it turns, in its parent's frame. With none, which is zero, it is Y.
    #[cfg(dim3)]
    pub axis: Vector32,
}

impl WallDrive {
    /// Moves at a velocity.
    #[must_use]
    pub fn with_velocity(self, velocity: Vector32) -> Self {
        Self { velocity, place: None, other_place: None, ..self }
    }

    /// Goes to a place at a speed.
    #[must_use]
    pub fn with_place(self, place: Vector32, speed: f32) -> Self {
        Self { place: Some(place), other_place: None, speed, ..self }
    }

    /// Turns steadily.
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

    /// Turns to an angle at a rate.
    #[must_use]
    pub fn with_angle(self, angle: f32, turn_rate: f32) -> Self {
        Self { angle: Some(angle), other_angle: None, turn_rate, ..self }
    }

    /// Goes to and fro between two places, to the first one first.
    #[must_use]
    pub fn with_shuttle(self, [first, second]: [Vector32; 2], speed: f32) -> Self {
        Self { place: Some(first), other_place: Some(second), speed, ..self }
    }

    /// Swings between two angles, to the first one first.
    #[must_use]
    pub fn with_swing(self, [first, second]: [f32; 2], turn_rate: f32) -> Self {
        Self { angle: Some(first), other_angle: Some(second), turn_rate, ..self }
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

    /// The orders of the next step, in which a flipper's coil may have replaced these.
    pub(crate) fn next_orders(&self, coil: Option<&FlipperCoil>) -> Drive {
        coil.and_then(|coil| coil.new_drive(self)).as_ref().unwrap_or(self).orders()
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
