//! Balls that spin and roll.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::{DQuat, DVec2, DVec3, Quat, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::body::{Cloth, Spin, SpinProperties};
use carom_sim::fault::{Fault, bounded, non_negative, positive};
use carom_sim::geometry::{angle_between, direction};

use super::plane::{GamePlane, Sighting};
use super::pose;
use crate::dimension::{Affine, Angular, IS_3D, Mapping, Rotary, Rotation, Turn};

/// Lets a ball spin. The ball then rolls on walls that have friction, and impacts exchange speed and spin. You can
/// write this component at any time.
///
/// In 2D the ball is seen from the side, and only its spin about z counts, unless the world has a
/// [`Cloth`](field@crate::plugins::BounceSettings::cloth).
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
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BallSpin {
    /// The angular velocity about each axis, in radians per second. z points at the viewer, so positive z is
    /// anticlockwise. Zero by default.
    pub velocity: Vec3,
    /// The moment of inertia, divided by mass × radius². It is 0.4 for a solid sphere, which is the default, 0.5 for a
    /// disc and 1 for a hoop.
    pub inertia: f32,
    /// Slows a rolling ball in a side view. The wall resists with a force at the ball's rim, of this value times the
    /// normal force. So the ball comes to a stop, and stays still on a slope of up to this gradient. 0 by default.
    pub rolling_resistance: f32,
    /// Extra friction against another ball when the slip is slow. The friction is [the
    /// material's](crate::surfaces::BounceMaterial::friction), plus this value times exp(−slip / [`Self::slow_speed`]).
    /// 0 by default.
    pub slow_friction: f32,
    /// The slip speed at which `slow_friction` has fallen to 37%, in world units per second. 1 by default.
    pub slow_speed: f32,
    /// Whether Carom rotates the ball's `Transform` to its `angle`, or in a 3D world to its `orientation`. True by
    /// default.
    pub turns_transform: bool,
    /// The ball's rotation about z, in radians from −π to π.
    #[cfg(not(dim3))]
    pub angle: f32,
    /// The ball's rotation about all three axes. Use it to draw a stripe or a number on the ball.
    pub orientation: Quat,
    /// How much spin bends the ball's flight through the air. A ball with backspin floats, and a ball with side spin
    /// curves. The acceleration is `lift` × spin × velocity, which does not change the speed. 0 by default. A football
    /// has about 0.01.
    #[reflect(default)]
    pub lift: f32,
}

/// Starts the spin's rotation from the `Transform`, so that a ball that is spawned rotated stays rotated.
fn start_at_transform(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(rotation) = world.get::<Transform>(entity).map(|it| it.rotation) else { return };
    let plane = world.get_resource::<GamePlane>().map(|it| Sighting::of_root(Some(it)));
    let (Some(mut spin), Ok(heading)) =
        (world.get_mut::<BallSpin>(entity), pose::heading(rotation))
    else {
        return;
    };
    if (spin.angle(), spin.orientation) != (0.0, Quat::IDENTITY) {
        return;
    }
    match plane {
        Some(plane) => spin.orientation = plane.seen(&Transform::from_rotation(rotation)).rotation,
        None if IS_3D => spin.orientation = rotation,
        None => {
            let angle = angle_between(DVec2::X, heading) as f32;
            *spin = spin.turned(angle, about_z(angle.into()));
        }
    }
}

#[inline]
pub(crate) fn about_z(angle: f64) -> Quat {
    let half = direction(0.5 * angle).as_vec2();
    Quat::from_xyzw(0.0, 0.0, half.y, half.x)
}

impl Default for BallSpin {
    fn default() -> Self {
        Self::STILL
    }
}

impl BallSpin {
    const STILL: Self = Self {
        velocity: Vec3::ZERO,
        inertia: 0.4,
        rolling_resistance: 0.0,
        slow_friction: 0.0,
        slow_speed: 1.0,
        turns_transform: true,
        #[cfg(not(dim3))]
        angle: 0.0,
        orientation: Quat::IDENTITY,
        lift: 0.0,
    };

    /// A spin of `rate` radians per second, anticlockwise.
    #[cfg(not(dim3))]
    pub const fn new(rate: f32) -> Self {
        Self::STILL.with_velocity(Vec3::new(0.0, 0.0, rate))
    }

    /// A spin of this many radians per second about each axis.
    #[cfg(dim3)]
    pub const fn new(velocity: Vec3) -> Self {
        Self::STILL.with_velocity(velocity)
    }

    /// Sets [`Self::lift`].
    #[must_use]
    pub const fn with_lift(self, lift: f32) -> Self {
        Self { lift, ..self }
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

    /// Stops Carom from rotating the ball's `Transform`, so that the game can set the rotation.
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
        bounded("lift", self.lift)?;
        non_negative("rolling resistance", rolling_resistance)?;
        non_negative("slow friction", slow_friction)?;
        positive("slow speed", slow_speed)?;
        let properties =
            SpinProperties { inertia, slow_friction, slow_speed, rolling_resistance, cloth };
        let spin = Spin::new(properties, self.velocity, self.orientation, self.angle());
        spin.check().map(|()| spin)
    }

    /// A copy, updated with the results of a step.
    #[inline]
    pub(crate) fn after(self, &Spin { velocity, orientation, angle, .. }: &Spin) -> Self {
        self.with_velocity(velocity).turned(angle, orientation)
    }

    #[inline]
    #[cfg_attr(dim3, expect(unused_variables, reason = "space has no one angle"))]
    fn turned(self, angle: f32, orientation: Quat) -> Self {
        Self {
            #[cfg(not(dim3))]
            angle,
            orientation,
            ..self
        }
    }

    #[inline]
    fn angle(&self) -> f32 {
        #[cfg(not(dim3))]
        return self.angle;
        #[cfg(dim3)]
        return 0.0;
    }

    /// The rotation to draw the ball with, in its parent's frame, at `radians` or `seconds` before the end of its step.
    #[inline]
    #[cfg_attr(dim3, expect(unused_variables, reason = "space has no one angle"))]
    pub(crate) fn drawn(
        &self,
        [radians, seconds]: [f64; 2],
        to_local: Option<Affine>,
        sighting: &Sighting,
    ) -> Option<Quat> {
        if !self.turns_transform {
            return None;
        }
        #[cfg(not(dim3))]
        if !sighting.is_solid() {
            let angle = f64::from(self.angle) - radians;
            let seen =
                |to_local: Affine| angle_between(DVec2::X, to_local.vector_to(direction(angle)));
            return angle.is_finite().then(|| about_z(to_local.map_or(angle, seen)));
        }

        let frame = to_local.map_or(Angular::NONE, |it| {
            Rotation::UNTURNED.angle_to(Rotation::of_axes(it.linear()))
        });
        let turns = [self.velocity.as_dvec3() * -seconds, frame.to_spin()]
            .into_iter()
            .filter(|&it| it != DVec3::ZERO);
        let turned = turns.fold(self.orientation.as_dquat(), |rotation, turn| {
            let (axis, angle) = turn.normalize_and_length();
            let half = direction(0.5 * angle);
            DQuat::from_vec4((axis * half.y).extend(half.x)) * rotation
        });
        turned.is_finite().then(|| sighting.ball_rotation(turned.as_quat()))
    }
}
