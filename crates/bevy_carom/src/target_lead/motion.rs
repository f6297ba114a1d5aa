//! The motion of targets that Carom does not move. The game gives it, or Carom measures it.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::BoxedSystem;
use bevy_reflect::prelude::*;
use bevy_time::{Time, Virtual};
use bevy_transform::components::Transform;

use crate::common::ball::BallVelocity;
use crate::common::pose::{LivePoses, Poses};
use crate::common::settings::Clock;
use crate::dimension::{Linear, Vector32};

/// Tells guns how a target or a shooter is moving, in world space. This component does not move the entity.
///
/// It has priority over every other source of motion. The others, in order, are
/// [`Waypoints`](crate::drives::Waypoints), the flight of a [`Ball`](crate::balls::Ball) or the drive that carries the
/// entity, and [`WatchedMotion`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct TargetMotion {
    /// The current velocity, in world units per second. Zero by default.
    pub velocity: Vector32,
    /// A constant acceleration, in world units per second squared. Zero by default.
    pub acceleration: Vector32,
}

impl TargetMotion {
    /// Motion in a straight line, at a constant velocity.
    pub const fn new(velocity: Vector32) -> Self {
        Self { velocity, acceleration: Vector32::ZERO }
    }

    /// Sets [`Self::acceleration`].
    #[must_use]
    pub const fn with_acceleration(self, acceleration: Vector32) -> Self {
        Self { acceleration, ..self }
    }
}

/// A plugin that copies a velocity from the component `C` to [`TargetMotion::velocity`], on every entity that has a
/// `C`. Use it when your game or another physics engine moves the targets.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::guns::VelocityFrom;
///
/// #[derive(Component)]
/// struct Speed(Vec2);
///
/// App::new().add_plugins((TargetLeadPlugin::default(), VelocityFrom::new(|speed: &Speed| speed.0)));
/// ```
#[derive(Debug)]
pub struct VelocityFrom<C>(fn(&C) -> Vector32);

impl<C: Component> VelocityFrom<C> {
    /// Reads the velocity with this function.
    pub fn new(read: fn(&C) -> Vector32) -> Self {
        Self(read)
    }
}

/// One system for each [`VelocityFrom`]. They are kept here so that they run in the schedule of `TargetLeadPlugin`,
/// whichever plugin is added first.
#[derive(Resource, Default)]
pub(super) struct Sources(Vec<BoxedSystem>);

impl<C: Component> Plugin for VelocityFrom<C> {
    fn build(&self, app: &mut App) {
        let read = self.0;
        let copy = move |mut movers: Query<(Entity, &C, Option<&mut TargetMotion>)>,
                         mut commands: Commands| {
            for (entity, source, motion) in &mut movers {
                match motion {
                    Some(mut motion) => motion.velocity = read(source),
                    None => {
                        _ = commands
                            .entity(entity)
                            .try_insert((TargetMotion::new(read(source)), Copied))
                    }
                }
            }
        };
        let mut system: BoxedSystem = Box::new(IntoSystem::into_system(copy));
        system.initialize(app.world_mut());
        app.world_mut().get_resource_or_init::<Sources>().0.push(system);
        app.add_observer(
            |remove: On<Remove, C>, copied: Query<(), With<Copied>>, mut commands: Commands| {
                if copied.contains(remove.entity) {
                    commands.entity(remove.entity).try_remove::<(TargetMotion, Copied)>();
                }
            },
        );
    }
}

/// Marks a [`TargetMotion`] that is removed with its source component, so that no gun aims with a stale velocity.
#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(crate) struct Copied;

pub(super) fn copy_velocities(world: &mut World) {
    if world.resource::<Sources>().0.is_empty() {
        return;
    }
    world.resource_scope(|world, mut sources: Mut<Sources>| {
        for source in &mut sources.0 {
            if let Err(error) = source.run((), world) {
                log::error!("a VelocityFrom could not run: {error}");
            }
        }
    });
}

/// Measures an entity's motion by watching its `Transform`. It works whether the game moves the entity in fixed steps
/// or in each frame.
///
/// Carom adds this component to a target that has no other source of motion.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct WatchedMotion {
    /// The position after the last step. `last_position` is the position after the last step or frame.
    step_position: Option<Vector32>,
    last_position: Option<Vector32>,
    /// The mean velocity over the last step. Zero if the entity moves only in frames.
    step_velocity: Option<Vector32>,
    /// The velocity over the last frame. Zero if the entity moves in steps.
    frame_velocity: Vector32,
    /// `Some` if acceleration is measured too.
    acceleration: Option<Vector32>,
    /// The part of the frame's velocity that comes from moves before the frame's fixed steps.
    #[reflect(default)]
    early_velocity: Vector32,
    /// Whether a fixed schedule has moved the entity since the last step watched it.
    #[reflect(default)]
    was_stepped: bool,
    /// How many times in a row the entity has been seen to move.
    #[reflect(default)]
    moves: u8,
}

impl WatchedMotion {
    /// Measures acceleration too, and assumes that it continues. This suits targets that fall or thrust in fixed steps.
    /// The measurement is noisy far from the origin.
    pub fn accelerating() -> Self {
        Self { acceleration: Some(Vector32::ZERO), ..Self::default() }
    }

    pub(super) fn seen_at(position: Vector32) -> Self {
        Self { step_position: Some(position), last_position: Some(position), ..Self::default() }
    }

    /// Whether the entity has moved more than once in a row. A single move of a ball is a teleport.
    pub(super) fn keeps_moving(&self) -> bool {
        self.moves > 1
    }

    pub(super) fn motion(&self, dt: f64) -> Option<TargetMotion> {
        let acceleration = self.acceleration.unwrap_or_default();
        // The mean velocity over a step is the velocity at its middle, so add half a step of acceleration.
        let velocity = self.step_velocity?
            + self.frame_velocity
            + self.early_velocity
            + acceleration * (0.5 * dt as f32);
        Some(TargetMotion { velocity, acceleration })
    }
}

type Watched<'a> =
    (&'a Transform, Option<&'a ChildOf>, &'a mut WatchedMotion, Option<&'a BallVelocity>);

/// A ball with a velocity is predicted from its flight, so it is not watched.
fn flies(velocity: Option<&BallVelocity>) -> bool {
    velocity.is_some_and(|velocity| velocity.0 != Vector32::ZERO)
}

pub(super) fn watch(mut watched: Query<Watched>, poses: LivePoses, clock: Clock) {
    let dt = clock.step() as f32;
    for (transform, parent, mut motion, ball) in watched.iter_mut().filter(|_| dt > 0.0) {
        if flies(ball) {
            motion.set_if_neq(WatchedMotion {
                acceleration: motion.acceleration,
                ..WatchedMotion::default()
            });
            continue;
        }
        let position = poses.position(transform, parent).ok().map(|position| position.narrow());
        // If steps move the entity, its movement in frames is assumed to be interpolation, and is ignored.
        let moved_by_step =
            core::mem::take(&mut motion.was_stepped) || position != motion.last_position;
        if moved_by_step {
            (motion.frame_velocity, motion.early_velocity) = (Vector32::ZERO, Vector32::ZERO);
        }
        let before = if moved_by_step { motion.step_position } else { motion.last_position };
        let velocity = position.zip(before).map(|(now, before)| (now - before) / dt);
        let gained = velocity
            .zip(motion.step_velocity)
            .map_or(Vector32::ZERO, |(now, before)| (now - before) / dt);
        motion.acceleration = motion.acceleration.map(|_| gained);
        (motion.step_position, motion.last_position) = (position, position);
        motion.step_velocity = velocity;
        let moves = motion.motion(0.0).is_some_and(|it| it.velocity != Vector32::ZERO);
        motion.moves = if moves { motion.moves.saturating_add(moved_by_step.into()) } else { 0 };
    }
}

/// Measures movement outside the steps by the frame's duration, because the number of frames in a step varies.
pub(super) fn watch_frame<const IS_EARLY: bool>(
    mut watched: Query<Watched>,
    poses: LivePoses,
    time: Option<Res<Time<Virtual>>>,
) {
    let dt = time.map_or(0.0, |time| time.delta_secs());
    for (transform, parent, mut motion, _) in
        watched.iter_mut().filter(|it| dt > 0.0 && !flies(it.3))
    {
        if let (Ok(now), Some(before)) = (poses.position(transform, parent), motion.last_position) {
            let is_eased = motion.step_velocity.is_some_and(|velocity| velocity != Vector32::ZERO);
            let mut new = WatchedMotion { last_position: Some(now.narrow()), ..*motion };
            let part = if IS_EARLY { &mut new.early_velocity } else { &mut new.frame_velocity };
            *part = if is_eased || motion.was_stepped {
                Vector32::ZERO
            } else {
                (now.narrow() - before) / dt
            };
            let moves = *part != Vector32::ZERO;
            motion
                .set_if_neq(WatchedMotion { moves: new.moves.saturating_add(moves.into()), ..new });
        }
    }
}

/// Counts a move that the fixed schedules make after the frame's last step as part of the next step's motion.
pub(super) fn watch_steps_end(mut watched: Query<Watched>, poses: LivePoses) {
    for (transform, parent, mut motion, _) in watched.iter_mut().filter(|it| !flies(it.3)) {
        let now = poses.position(transform, parent).ok().map(|position| position.narrow());
        if motion.last_position.is_some() && now != motion.last_position {
            (motion.last_position, motion.was_stepped) = (now, true);
        }
    }
}
