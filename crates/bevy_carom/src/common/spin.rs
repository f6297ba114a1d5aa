//! Balls that spin and roll.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::{DVec2, Quat, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::body::{Cloth, Spin, SpinProperties};
use carom_sim::fault::{Fault, non_negative, positive};
use carom_sim::geometry::{angle_between, direction};

use super::pose;

/// Lets a ball spin. It then rolls on rough walls, and trades speed for spin in each impact. Write it
/// at any time.
///
/// The ball is seen from the side, and only its spin about z counts, unless the world has a
/// [`Cloth`](crate::BounceSettings::cloth).
///
/// ```
/// # use bevy_carom::prelude::*;
/// let pinball = (Ball::new(10.0), BallSpin::default());
/// let orange = (Ball::new(30.0).solid(), BallSpin::default().with_rolling_resistance(0.02), BounceMaterial::new(0.2).with_friction(0.5));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[component(on_add = start_at_transform)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct BallSpin {
    /// Its radians a second about each axis. z is towards the viewer, so it is anticlockwise.
    pub velocity: Vec3,
    /// Its moment of inertia over mass × radius²: 0.4 for a solid sphere, which is the default, 0.5
    /// for a disc and 1 for a hoop.
    pub inertia: f32,
    /// From the side, a wall resists its rolling with this times the normal force, at its rim. So it
    /// comes to a stop, and stays on a slope of this gradient. 0 by default.
    pub rolling_resistance: f32,
    /// Its friction on another ball is [its material's](crate::BounceMaterial::friction) and this much more, times
    /// exp(−slip / [`Self::slow_speed`]). 0 by default.
    pub slow_friction: f32,
    /// The speed of slip at which that extra friction is down to 37%.
    pub slow_speed: f32,
    /// Whether its `Transform` is turned to [`Self::angle`]. True by default.
    pub turns_transform: bool,
    /// The radians that it has turned about z, from −π to π.
    pub angle: f32,
    /// How it has turned about all three axes, to draw a stripe or a number by.
    pub orientation: Quat,
}

/// A ball that is spawned turned stays so.
fn start_at_transform(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let heading = world.get::<Transform>(entity).and_then(|it| pose::heading(it.rotation).ok());
    if let Some((heading, mut spin)) = heading.zip(world.get_mut::<BallSpin>(entity))
        && (spin.angle, spin.orientation) == (0.0, Quat::IDENTITY)
    {
        spin.angle = angle_between(DVec2::X, heading) as f32;
        spin.orientation = about_z(spin.angle.into());
    }
}

#[inline]
pub(crate) fn about_z(angle: f64) -> Quat {
    let half = direction(0.5 * angle).as_vec2();
    Quat::from_xyzw(0.0, 0.0, half.y, half.x)
}

impl Default for BallSpin {
    fn default() -> Self {
        Self::new(0.0)
    }
}

impl BallSpin {
    /// This many radians a second, anticlockwise.
    pub const fn new(rate: f32) -> Self {
        Self {
            velocity: Vec3::new(0.0, 0.0, rate),
            inertia: 0.4,
            rolling_resistance: 0.0,
            slow_friction: 0.0,
            slow_speed: 1.0,
            turns_transform: true,
            angle: 0.0,
            orientation: Quat::IDENTITY,
        }
    }

    /// Sets [`Self::velocity`].
    #[must_use]
    pub const fn with_velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// Sets [`Self::inertia`].
    #[must_use]
    pub const fn with_inertia(self, inertia: f32) -> Self {
        Self { inertia, ..self }
    }

    /// Sets [`Self::rolling_resistance`].
    #[must_use]
    pub const fn with_rolling_resistance(self, rolling_resistance: f32) -> Self {
        Self { rolling_resistance, ..self }
    }

    /// Sets [`Self::slow_friction`] and [`Self::slow_speed`].
    #[must_use]
    pub const fn with_slow_friction(self, slow_friction: f32, slow_speed: f32) -> Self {
        Self { slow_friction, slow_speed, ..self }
    }

    /// Leaves the rotation of its `Transform` to the game.
    #[must_use]
    pub const fn without_turning_transform(self) -> Self {
        Self { turns_transform: false, ..self }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.read(None).map(drop)
    }

    /// The spin as the simulation sees it.
    #[inline]
    pub(crate) fn read(&self, cloth: Option<Cloth>) -> Result<Spin, Fault> {
        let Self { inertia, rolling_resistance, slow_friction, slow_speed, .. } = *self;
        positive("inertia", inertia)?;
        non_negative("rolling resistance", rolling_resistance)?;
        non_negative("slow friction", slow_friction)?;
        positive("slow speed", slow_speed)?;
        let properties =
            SpinProperties { inertia, slow_friction, slow_speed, rolling_resistance, cloth };
        let spin = Spin::new(properties, self.velocity, self.orientation, self.angle);
        spin.check().map(|()| spin)
    }

    /// The same, as a step has left it.
    #[inline]
    pub(crate) fn after(self, &Spin { velocity, orientation, angle, .. }: &Spin) -> Self {
        Self { velocity, orientation, angle, ..self }
    }
}
