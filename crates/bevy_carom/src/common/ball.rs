use bevy_ecs::entity::MapEntities;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::body::{Anchor, BallKind, Properties, SpeedRule};
use carom_sim::fault::{Fault, bounded, bounded_vector, non_negative, positive};

use super::ball_state::BallState;
use super::order::SpawnOrder;
use super::plane::Sighting;
use super::surface::{BounceLayers, BounceMaterial};
use crate::dimension::Vector32;

/// A round body that flies, bounces and slides. It starts at the position of its `Transform`.
///
/// Its radius and velocity are in world units. Its scale and its parents do not change them.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// let pool_ball = (Ball::new(11.0).solid().with_drag(90.0), BounceMaterial::new(0.97));
/// let breakout_ball = Ball::new(7.0).with_speed(SpeedRule::Constant(400.0)).with_least_angle(0.25);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[require(Transform, BallPosition, BallVelocity, BallState, SpawnOrder)]
#[component(on_insert = copy_radius)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Ball {
    /// The radius, in world units. With 0, the default, the ball is a point.
    pub radius: f32,
    /// How the ball interacts with other balls. By default it passes through them.
    pub kind: BallKind,
    /// The mass, used in collisions with other solid balls. 1 by default.
    pub mass: f32,
    /// Multiplies the world's gravity for this ball. 1 by default.
    pub gravity_scale: f32,
    /// An extra acceleration, added to gravity, in world units per second squared. Zero by default.
    pub acceleration: Vector32,
    /// A constant deceleration, in world units per second squared, which brings the ball to a full stop. 0 by default.
    pub drag: f32,
    /// Keeps the speed constant, or limits it. By default the speed is free.
    pub speed: SpeedRule,
    /// The smallest angle to the horizontal, in radians, at which the ball leaves an impact. Use it so that a ball
    /// never bounces from side to side for ever. 0 by default.
    pub least_angle: f32,
    /// If true, the ball does not bounce off walls. It holds on to them, even upside down, and slides along them until
    /// a line ends. False by default.
    pub clings: bool,
    /// If true, other balls cannot push this ball. Use it for a player or a boss. False by default.
    ///
    /// The ball still moves, and walls still stop it. Other balls bounce off it as they do off a moving wall.
    #[reflect(default)]
    pub immovable: bool,
    /// Air resistance: the deceleration is this value times the velocity. Its unit is 1/second. 0 by default.
    #[reflect(default)]
    pub damping: f32,
}

/// Exists if `WallBouncePlugin` was added, or if the warning that it is missing has been logged.
#[derive(Resource)]
pub(crate) struct BallsAreHeardOf;

/// Copies the radius to `BallState`, so that rays see a new ball at once.
fn copy_radius(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let radius = world.get::<Ball>(entity).map(|ball| ball.radius);
    if let Some((radius, mut state)) = radius.zip(world.get_mut::<BallState>(entity)) {
        state.radius = radius;
    }
    if !world.contains_resource::<BallsAreHeardOf>() {
        world.commands().queue(move |world: &mut World| {
            if !world.contains_resource::<BallsAreHeardOf>() {
                log::warn!("the ball of {entity} will not move: add CaromPlugins or WallBouncePlugin to the app");
                world.insert_resource(BallsAreHeardOf);
            }
        });
    }
}

impl Default for Ball {
    fn default() -> Self {
        Self::new(0.0)
    }
}

impl Ball {
    /// A ball that bounces off walls, and passes through other balls.
    pub const fn new(radius: f32) -> Self {
        Self {
            radius,
            kind: BallKind::Ghost,
            mass: 1.0,
            gravity_scale: 1.0,
            acceleration: Vector32::ZERO,
            drag: 0.0,
            speed: SpeedRule::Free,
            least_angle: 0.0,
            clings: false,
            immovable: false,
            damping: 0.0,
        }
    }

    /// Makes the ball collide with other solid balls.
    #[must_use]
    pub const fn solid(self) -> Self {
        Self { kind: BallKind::Solid, ..self }
    }

    /// Makes the ball a sensor: it reports when it touches solid and sensor balls, but does not bounce off them.
    #[must_use]
    pub const fn sensor(self) -> Self {
        Self { kind: BallKind::Sensor, ..self }
    }

    /// Sets [`Self::clings`].
    #[must_use]
    pub const fn clinging(self) -> Self {
        Self { clings: true, ..self }
    }

    /// Makes the ball solid, and sets [`Self::immovable`](#structfield.immovable). The ball still moves, but other
    /// balls cannot push it. Use it for a player or a boss.
    #[must_use]
    pub const fn immovable(self) -> Self {
        Self { immovable: true, ..self.solid() }
    }

    /// Sets [`Self::mass`].
    #[must_use]
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets [`Self::gravity_scale`].
    #[must_use]
    pub const fn with_gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets [`Self::acceleration`].
    #[must_use]
    pub const fn with_acceleration(self, acceleration: Vector32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets [`Self::drag`].
    #[must_use]
    pub const fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Sets [`Self::damping`].
    #[must_use]
    pub const fn with_damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets [`Self::speed`].
    #[must_use]
    pub const fn with_speed(self, speed: SpeedRule) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`Self::least_angle`].
    #[must_use]
    pub const fn with_least_angle(self, least_angle: f32) -> Self {
        Self { least_angle, ..self }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), Fault> {
        non_negative("radius", self.radius)?;
        positive("mass", self.mass)?;
        bounded("gravity scale", self.gravity_scale)?;
        bounded_vector("acceleration", self.acceleration)?;
        non_negative("drag", self.drag)?;
        non_negative("damping", self.damping)?;
        if let SpeedRule::Constant(speed) | SpeedRule::AtMost(speed) = self.speed {
            non_negative("speed rule", speed)?;
        }
        non_negative("least angle", self.least_angle)
    }

    #[inline]
    pub(crate) fn total_acceleration(&self, gravity: Vector32) -> Vector32 {
        gravity * self.gravity_scale + self.acceleration
    }

    #[inline(always)]
    pub(crate) fn properties(
        &self,
        material: Option<&BounceMaterial>,
        layers: Option<&BounceLayers>,
        gravity: Vector32,
    ) -> Result<Properties, Fault> {
        self.check()?;
        material.map_or(Ok(()), BounceMaterial::check)?;
        let Self { radius, kind, mass, drag, speed, least_angle, clings, immovable, .. } = *self;
        let acceleration = self.total_acceleration(gravity);
        bounded_vector("acceleration", acceleration)?;
        let BounceMaterial { restitution, friction, falloff } =
            material.copied().unwrap_or_default();
        Ok(Properties {
            radius,
            mass,
            restitution,
            friction,
            falloff,
            drag,
            damping: self.damping,
            lift: 0.0,
            acceleration,
            layers: BounceLayers::of(layers),
            speed,
            least_angle,
            kind,
            clings,
            immovable,
            reports_touches: false,
        })
    }
}

/// The true centre of a ball, in world space. The ball's `Transform` only says where it is drawn.
///
/// To move the ball, write either component. If you write both, the `Transform` wins.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(on_add = start_at_transform)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct BallPosition(pub Vector32);

/// Sets the position from the `Transform`, so that it is right even before the first step.
fn start_at_transform(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let sighting = Sighting::of_root(world.get_resource());
    let start =
        world.get::<Transform>(entity).map(|transform| sighting.point(transform.translation));
    let is_new = world.get::<BallState>(entity).is_some_and(|state| !state.placed);
    let is_unset =
        world.get::<BallPosition>(entity).is_some_and(|position| position.0 == Vector32::ZERO);
    let Some(start) = start.filter(|start| {
        is_new && is_unset && start.is_finite() && world.get::<ChildOf>(entity).is_none()
    }) else {
        return;
    };
    if let Some(mut position) = world.get_mut::<BallPosition>(entity) {
        position.0 = start;
    }
    if let Some(mut state) = world.get_mut::<BallState>(entity) {
        state.drawn = start;
    }
}

/// A ball's velocity in world space, in world units per second. You can write it at any time.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct BallVelocity(pub Vector32);

macro_rules! deref_to_vector {
    ($($kind:ty),*) => {$(
        impl core::ops::Deref for $kind {
            type Target = Vector32;

            fn deref(&self) -> &Vector32 {
                &self.0
            }
        }

        impl core::ops::DerefMut for $kind {
            fn deref_mut(&mut self) -> &mut Vector32 {
                &mut self.0
            }
        }
    )*};
}

deref_to_vector!(BallPosition, BallVelocity);

/// Attaches a ball to a wall, so that the ball moves with the wall.
///
/// A sticky wall inserts this component. You can insert it too, for example to serve a ball from a paddle. Remove it to
/// release the ball. Carom removes it when the wall is gone.
#[derive(Component, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct StuckTo {
    /// The wall.
    #[entities]
    pub wall: Entity,
    /// The ball's centre, in the wall's own frame.
    pub offset: Vector32,
}

impl StuckTo {
    /// Attaches the ball to `wall`, at `offset` in the wall's own frame.
    pub const fn new(wall: Entity, offset: Vector32) -> Self {
        Self { wall, offset }
    }

    #[inline]
    pub(crate) fn anchor(stuck: Option<&Self>) -> Result<Option<Anchor>, Fault> {
        let Some(&Self { wall, offset }) = stuck else { return Ok(None) };
        bounded_vector("stuck offset", offset)
            .map(|()| Some(Anchor { wall: wall.to_bits(), offset }))
    }
}
