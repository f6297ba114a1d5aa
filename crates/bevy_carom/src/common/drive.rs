//! Walls that are swept as they move.

mod flipper;
mod hand;
mod stride;

pub use flipper::FlipperCoil;
pub(crate) use stride::Stride;

use bevy_ecs::entity::{ComponentCloneCtx, SourceComponent};
use bevy_ecs::prelude::*;
use bevy_math::{DAffine2, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded, bounded_vector, extent, non_negative, positive};

use self::hand::Hand;

/// Makes a wall sweep from its last pose to its new one in each step, by place, angle and scale, and
/// hand its surface velocity to the balls that it meets. Without it, a wall that the game moves has
/// teleported.
///
/// A `Transform` that is written in a fixed step is reached in that step, turning the short way about
/// the entity's origin. One that is written in a frame is reached in that frame's time, so the wall
/// has the same speed at any frame rate. A wall that is enabled, cloned, loaded or given another
/// parent strikes nothing by that.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[component(clone_behavior = Custom(clone_unswept))]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
pub struct MovingWall {
    pub(crate) last_pose: Option<[f64; 6]>,
    /// Until the first step, the pose is taken afresh as the entity is put together.
    pub(crate) started: bool,
    #[reflect(default)]
    drive: DriveState,
    #[reflect(default)]
    pub(crate) hand: Hand,
    /// Its last pose is this world's, and not one that a scene or another entity had.
    #[reflect(ignore)]
    pub(crate) is_native: bool,
}

/// What a drive carries from step to step. It is kept here so that a game may replace the drive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_carom"]
struct DriveState {
    velocity: [f64; 2],
    spin: f64,
    /// It is on its way to its other place, and to its other angle.
    returning: [bool; 2],
    /// It was first seen mirrored by a half turn about Y, and not about X.
    mirrored: Option<bool>,
    /// The orders that hold while new ones are delayed.
    orders: Option<WallDrive>,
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

    /// Whether its next change of pose is a jump.
    pub(crate) fn is_jumping(&self) -> bool {
        self.last_pose.is_none() && !self.is_native
    }

    pub(crate) fn last_pose(&self) -> Option<DAffine2> {
        let usable =
            |pose: &[f64; 6]| pose.iter().all(|&value| bounded("pose", value as f32).is_ok());
        let pose = self.last_pose.filter(usable).map(|pose| DAffine2::from_cols_array(&pose));
        pose.and_then(|pose| super::pose::solid(pose).ok())
    }

    /// As a step of `dt` leaves it, at this pose if it is a wall.
    pub(crate) fn after_step(self, pose: Option<DAffine2>, dt: f64) -> Self {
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
    /// The acceleration with which it takes up its velocity or its speed. With none that is at once.
    #[reflect(default)]
    pub acceleration: Option<f32>,
    /// The same for its spin or its turn rate.
    #[reflect(default)]
    pub turn_acceleration: Option<f32>,
    /// With one, it goes to and fro between its place and this.
    #[reflect(default)]
    pub other_place: Option<Vec2>,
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
        Self { place: Some(place), other_place: None, speed, ..self }
    }

    /// Turns steadily.
    #[must_use]
    pub fn with_spin(self, spin: f32) -> Self {
        Self { spin, angle: None, ..self }
    }

    /// Turns to an angle at a rate.
    #[must_use]
    pub fn with_angle(self, angle: f32, turn_rate: f32) -> Self {
        Self { angle: Some(angle), other_angle: None, turn_rate, ..self }
    }

    /// Goes to and fro between two places, to the first one first.
    #[must_use]
    pub fn with_shuttle(self, [first, second]: [Vec2; 2], speed: f32) -> Self {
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

    pub(crate) fn check(&self) -> Result<(), Fault> {
        bounded_vector("velocity", self.velocity)?;
        [self.place, self.other_place]
            .into_iter()
            .flatten()
            .try_for_each(|it| bounded_vector("place", it))?;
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
