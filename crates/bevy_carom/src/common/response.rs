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

/// What a wall does to a ball that strikes it. Each is reported as [`Bounced`](crate::events::Bounced).
///
/// On a ball, it says what that ball's own impacts do to it, where the wall has no other response. A
/// ball that cannot be moved is a wall to other balls, so its response acts on them.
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
    /// The ball bounces, and gains this speed along the normal, as from a bumper.
    Kick(f32),
    /// The ball leaves along the wall's own Y axis if it hits the middle, and leans by up to this
    /// many radians towards the end that it is nearer, as from a breakout paddle.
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

/// A wall that breaks. From the moment of its last hit it is gone, even for later balls in the same
/// step, and [`WallBroken`](crate::events::WallBroken) says so.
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
    /// The hits that it has left. Set it to zero to break the wall, and raise it to mend one that is kept.
    pub hits: u32,
    /// Whether the entity is despawned when it breaks. True by default.
    pub despawns: bool,
    /// Whether each new touch is a hit, as when a ball slides on to it, and not only each impact.
    #[reflect(default)]
    pub by_touch: bool,
    /// It had hits left when it was last looked at.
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

    /// Leaves the entity when it breaks, to animate or to mend.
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

/// The least closing speed at which an impact sets off a wall's [`BounceResponse`], or is a hit on a
/// [`Breakable`]. A slower one is a plain bounce. A wall that lets balls pass does so at any speed.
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

/// Makes a wall report balls, by [`SensorEntered`](crate::events::SensorEntered) and
/// [`SensorExited`](crate::events::SensorExited), and leave them alone. No speed skips it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum WallSensor {
    /// A ball is in it while any part of the ball is.
    #[default]
    Edge,
    /// A ball is in it while its centre is, as in a pocket.
    Center,
}

/// An impact that a [`BounceHook`] is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct HookedImpact {
    /// The ball. [`Entity::PLACEHOLDER`] for an imagined one. A gun's trial bullet is named as
    /// its target.
    pub ball: Entity,
    /// The wall, or the other ball.
    pub wall: Entity,
    /// The ball's layers, by which a hook can tell kinds of ball apart.
    pub ball_layers: BounceLayers,
    /// Where they touch.
    pub point: Vector32,
    /// The unit normal there, towards the ball.
    pub normal: Vector32,
    /// The ball's velocity.
    pub velocity: Vector32,
    /// The ball's [spin](crate::balls::BallSpin::velocity), or zero if it has none.
    pub spin: Vec3,
    /// The velocity that a plain bounce would give.
    pub rebound: Vector32,
    /// The velocity of the wall's surface there, or of the other ball.
    pub surface_velocity: Vector32,
    /// When, in seconds on the clock of Carom's schedule. A preview and a gun give the time at which
    /// it will be.
    pub time: f64,
}

/// Decides the impacts of a wall or a ball, for what [`BounceResponse`] cannot say.
///
/// The function must be pure. It is called from any thread, for previews and trial shots too, and
/// may be called twice for one impact. It is not saved in scenes.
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

/// Saved in place of a hook, so that a scene which is loaded without it can be told.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(crate) struct HadBounceHook;

pub(super) fn remove_mark<Mark: Component>(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<Mark>();
}

/// Two are equal if one is a clone of the other.
impl PartialEq for BounceHook {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl BounceHook {
    /// Wraps a function.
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

/// A copy of a ball's response and hook. Guns read this, so a system may aim and edit those two.
#[derive(Component, Clone, Debug)]
pub(crate) struct BallResponse(pub Arc<OwnResponse>);
