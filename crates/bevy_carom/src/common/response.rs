//! What a wall does besides bouncing. These are data, so they act inside the step and in previews.

use std::sync::Arc;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use carom_sim::fault::{Fault, bounded, non_negative};
use carom_sim::reaction::{Hook, HookInput, OwnResponse, Reaction, Response};

use super::surface::BounceLayers;
use crate::dimension::Vector32;

/// What a wall does to a ball that hits it. Every response is reported as [`Bounced`](crate::events::Bounced).
///
/// You can also put it on a ball. It then applies to that ball in its own impacts, unless the wall has another
/// response. A ball that other balls cannot push acts as a wall to them, so its response applies to them.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum BounceResponse {
    /// The ball bounces.
    #[default]
    Bounce,
    /// The ball flies on. It still counts as a hit on a [`Breakable`].
    PassThrough,
    /// The ball loses all its speed.
    Stop,
    /// The ball sticks, and gets a [`StuckTo`](crate::balls::StuckTo).
    Stick,
    /// The ball bounces, and gains this speed along the normal, as from a pinball bumper.
    Kick(f32),
    /// The wall acts like a Breakout paddle. A ball that hits the middle leaves along the wall's own Y axis. A ball
    /// that hits nearer to an end leaves at an angle towards that end, of up to this many radians.
    Steer(f32),
}

impl BounceResponse {
    pub(crate) fn checked(self) -> Result<Response, Fault> {
        Ok(match self {
            Self::Bounce => Response::Bounce,
            Self::PassThrough => Response::PassThrough,
            Self::Stop => Response::Stop,
            Self::Stick => Response::Stick,
            Self::Kick(speed) => non_negative("kick", speed).map(|()| Response::Kick(speed))?,
            Self::Steer(angle) => {
                bounded("steering angle", angle).map(|()| Response::Steer(angle))?
            }
        })
    }
}

/// Makes a wall break after a number of hits, and send [`WallBroken`](crate::events::WallBroken). The wall is gone from
/// the moment of its last hit, even for later balls in the same step.
#[derive(Component, Clone, Copy, Debug, Eq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Breakable {
    /// The hits left. 1 by default. Set it to zero to break the wall. Raise it to repair a broken wall that was kept.
    pub hits: u32,
    /// Whether the entity is despawned when it breaks. True by default.
    pub despawns: bool,
    /// If true, each new touch counts as a hit, as when a ball slides on to the wall. If false, the default, only
    /// impacts count.
    #[reflect(default)]
    pub by_touch: bool,
    /// Whether the wall had hits left when Carom last checked.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(skip, default = "bool::default"))]
    pub(crate) is_whole: bool,
}

impl PartialEq for Breakable {
    fn eq(&self, other: &Self) -> bool {
        (self.hits, self.despawns, self.by_touch) == (other.hits, other.despawns, other.by_touch)
    }
}

impl Default for Breakable {
    fn default() -> Self {
        Self::new(1)
    }
}

impl Breakable {
    /// Breaks after `hits` hits.
    pub const fn new(hits: u32) -> Self {
        Self { hits, despawns: true, by_touch: false, is_whole: hits > 0 }
    }

    /// Keeps the entity when the wall breaks, so that you can animate it or repair it.
    #[must_use]
    pub const fn kept(self) -> Self {
        Self { despawns: false, ..self }
    }

    /// Makes each new touch a hit.
    #[must_use]
    pub const fn by_touch(self) -> Self {
        Self { by_touch: true, ..self }
    }
}

/// The minimum approach speed at which an impact triggers a wall's [`BounceResponse`], or counts as a hit on a
/// [`Breakable`]. A slower impact is a plain bounce. A wall that lets balls pass through does so at any speed.
///
/// ```
/// # use bevy_carom::prelude::*;
/// use bevy_carom::surfaces::LeastImpact;
///
/// let slingshot = (BounceResponse::Kick(600.0), LeastImpact(80.0));
/// let window = (Breakable::new(1), LeastImpact(300.0));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct LeastImpact(pub f32);

/// Turns a wall into a sensor, which detects balls and does not affect their motion. It sends
/// [`SensorEntered`](crate::events::SensorEntered) and [`SensorExited`](crate::events::SensorExited), however fast the
/// ball is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum WallSensor {
    /// A ball is inside the sensor while any part of the ball is inside.
    #[default]
    Edge,
    /// A ball is inside the sensor while its centre is inside, as in a pool pocket.
    ///
    /// A [`Zone`](crate::zones::Zone) tests the centre too, but the two differ. A sensor only reports the ball, and
    /// projectiles hit it. A zone acts on the ball, and projectiles do not hit it.
    Center,
}

/// The impact that is passed to a [`BounceHook`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct HookedImpact {
    /// The ball. It is [`Entity::PLACEHOLDER`] for the imagined ball of a preview. When a gun tests a shot, its trial
    /// bullet has the entity of the target.
    pub ball: Entity,
    /// The wall, or the other ball.
    pub wall: Entity,
    /// The ball's layers, by which a hook can tell kinds of ball apart.
    pub ball_layers: BounceLayers,
    /// The contact point.
    pub point: Vector32,
    /// The unit normal at the contact point, pointing towards the ball.
    pub normal: Vector32,
    /// The ball's velocity.
    pub velocity: Vector32,
    /// The ball's [spin](crate::balls::BallSpin::velocity), or zero if it has none.
    pub spin: Vec3,
    /// The velocity that a plain bounce would give.
    pub rebound: Vector32,
    /// The velocity of the wall's surface at the contact point, or the velocity of the other ball.
    pub surface_velocity: Vector32,
    /// The time of the impact, in seconds on the clock of Carom's schedule. For a preview or a gun, this is the future
    /// time at which the impact will happen.
    pub time: f64,
}

/// Your own function to decide what happens in each impact of a wall or a ball. Use it when [`BounceResponse`] is not
/// enough.
///
/// The function must be pure: the same result for the same input, and no side effects. Carom calls it from any thread,
/// for previews and trial shots too, and may call it twice for one impact. It is not saved in scenes.
///
/// ```
/// # use bevy_carom::prelude::*;
/// use bevy_carom::surfaces::{BounceHook, Reaction};
///
/// let glass = BounceHook::new(|impact| {
///     if impact.velocity.length() > 500.0 { Reaction::PassThrough } else { Reaction::Usual }
/// });
/// ```
#[derive(Component, Clone)]
#[require(HadBounceHook)]
#[component(on_remove = remove_mark::<HadBounceHook>)]
pub struct BounceHook(pub(crate) Hook);

/// Saved in place of a hook, so that Carom can report a scene that is loaded without its hook.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(crate) struct HadBounceHook;

pub(super) fn remove_mark<Mark: Component>(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<Mark>();
}

/// Two hooks are equal if one is a clone of the other.
impl PartialEq for BounceHook {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl BounceHook {
    /// Makes a hook from a function.
    pub fn new(decide: impl Fn(&HookedImpact) -> Reaction + Send + Sync + 'static) -> Self {
        Self(Arc::new(
            move |&HookInput {
                      ball,
                      wall,
                      ball_layers,
                      point,
                      normal,
                      velocity,
                      spin,
                      rebound,
                      surface_velocity,
                      time,
                  }| {
                let ball_layers = BounceLayers::new(ball_layers.member, ball_layers.sees);
                let (ball, wall) = (Entity::from_bits(ball), Entity::from_bits(wall));
                decide(&HookedImpact {
                    ball,
                    wall,
                    ball_layers,
                    point,
                    normal,
                    velocity,
                    spin,
                    rebound,
                    surface_velocity,
                    time,
                })
            },
        ))
    }
}

impl core::fmt::Debug for BounceHook {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str("BounceHook")
    }
}

/// A copy of a ball's response and hook. Guns read the copy, so that one system can both aim and edit the originals.
#[derive(Component, Clone, Debug)]
pub(crate) struct BallResponse(pub Arc<OwnResponse>);
