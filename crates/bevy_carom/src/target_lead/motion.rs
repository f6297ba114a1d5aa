//! How a target moves that Carom does not: as the game says, or as it is seen to.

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

/// The motion of a target or a shooter, in the world, as the game gives it. It moves nothing.
///
/// It goes before every other source: [`Waypoints`](crate::drives::Waypoints), the flight of a
/// [`Ball`](crate::balls::Ball) or the drive that carries it, then [`WatchedMotion`].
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
    /// Its velocity now.
    pub velocity: Vector32,
    /// Its steady acceleration.
    pub acceleration: Vector32,
}

impl TargetMotion {
    /// A straight line.
    pub const fn new(velocity: Vector32) -> Self {
        Self { velocity, acceleration: Vector32::ZERO }
    }

    /// Sets [`Self::acceleration`].
    #[must_use]
    pub const fn with_acceleration(self, acceleration: Vector32) -> Self {
        Self { acceleration, ..self }
    }
}

/// A plugin that keeps [`TargetMotion::velocity`] equal to a component of the game's, or of another
/// engine's, on every entity that has it.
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

/// One system for each [`VelocityFrom`]. They are kept here so that they follow the schedule of
/// the lead plugin, whichever is added first.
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

/// Marks a [`TargetMotion`] that goes when its source does, so that no aim is stale.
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

/// Motion found by watching a `Transform`, whether the game moves it in fixed steps or each frame.
///
/// It is added for you to a target that has no other source.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct WatchedMotion {
    /// Where it was after the last step, and after the last step or frame.
    step_position: Option<Vector32>,
    last_position: Option<Vector32>,
    /// The mean velocity over the last step. Zero if only frames move it.
    step_velocity: Option<Vector32>,
    /// Its velocity over the last frame, unless steps move it.
    frame_velocity: Vector32,
    /// `Some` if it is watched for.
    acceleration: Option<Vector32>,
    /// The part of the frame's velocity that comes before its steps.
    #[reflect(default)]
    early_velocity: Vector32,
    /// A fixed schedule has moved it since it was last watched there.
    #[reflect(default)]
    was_stepped: bool,
    /// How many times running it has been seen to move.
    #[reflect(default)]
    moves: u8,
}

impl WatchedMotion {
    /// Also watches for acceleration, and supposes that it lasts. It suits things that fall or
    /// thrust in fixed steps, and is noisy far from the origin.
    pub fn accelerating() -> Self {
        Self { acceleration: Some(Vector32::ZERO), ..Self::default() }
    }

    pub(super) fn seen_at(position: Vector32) -> Self {
        Self { step_position: Some(position), last_position: Some(position), ..Self::default() }
    }

    /// Whether it has moved more than once running. A lone move of a ball is a jump.
    pub(super) fn keeps_moving(&self) -> bool {
        self.moves > 1
    }

    pub(super) fn motion(&self, dt: f64) -> Option<TargetMotion> {
        let acceleration = self.acceleration.unwrap_or_default();
        // The mean velocity of a step is that of its middle.
        let velocity = self.step_velocity?
            + self.frame_velocity
            + self.early_velocity
            + acceleration * (0.5 * dt as f32);
        Some(TargetMotion { velocity, acceleration })
    }
}

type Watched<'a> =
    (&'a Transform, Option<&'a ChildOf>, &'a mut WatchedMotion, Option<&'a BallVelocity>);

/// What moves a ball that flies is its flight.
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
        // What frames do to a thing that steps move is taken to be easing, and no motion.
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

/// A step holds a varying number of frames, so what moved since the last step is timed by frame.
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

/// What the fixed schedules do after the last step of a frame is the next step's motion.
pub(super) fn watch_steps_end(mut watched: Query<Watched>, poses: LivePoses) {
    for (transform, parent, mut motion, _) in watched.iter_mut().filter(|it| !flies(it.3)) {
        let now = poses.position(transform, parent).ok().map(|position| position.narrow());
        if motion.last_position.is_some() && now != motion.last_position {
            (motion.last_position, motion.was_stepped) = (now, true);
        }
    }
}
