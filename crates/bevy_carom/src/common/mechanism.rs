//! Walls that balls turn or push.

use core::f64::consts::TAU;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded, bounded_vector, non_negative, positive};
use carom_sim::walls::{self, Law};

use super::order::SpawnOrder;
use super::pose::{Hierarchy, Node};

/// Lets balls turn or push a [`Wall`](crate::walls::Wall), together with the walls among its children. A *hinge* turns
/// about a pivot, and a *slider* moves along an axis.
///
/// Its [`travel`](Self::travel) counts from where it is spawned: in radians anticlockwise for a hinge, and in world
/// units for a slider. For a hinge, each force below is a torque. A mechanism does not collide with walls or other
/// mechanisms, so limit its motion with [stops](Self::with_stops).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::mechanisms::Mechanism;
///
/// let spinner = (Wall::rectangle(80.0, 6.0), Mechanism::hinge().with_damping(200.0));
/// let crate_ = (Wall::rectangle(40.0, 40.0), Mechanism::slider(Vec2::X).with_mass(4.0).with_friction(400.0));
/// let pad = (Wall::rectangle(60.0, 8.0), Mechanism::slider(Vec2::Y).with_spring(900.0).with_stops(-30.0, 0.0));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform, SpawnOrder)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct Mechanism {
    /// The direction of a slider, in its parent's frame. `None` for a hinge.
    pub axis: Option<Vec2>,
    /// The point that a hinge turns about, in its own frame. The origin by default.
    pub pivot: Vec2,
    /// How far the mechanism has moved. A hinge's angle does not wrap round. Writing this teleports the mechanism, and
    /// hits no ball.
    pub travel: f32,
    /// The change of `travel` per second. You can write it too.
    pub speed: f32,
    /// The mass. 1 by default, the same as a ball.
    pub mass: f32,
    /// A hinge's moment of inertia. By default it is computed from the mass, spread evenly over the closed walls, or
    /// along the lines if no wall is closed.
    pub inertia: Option<f32>,
    /// Multiplies the world's gravity for this mechanism. 0 by default.
    pub gravity_scale: f32,
    /// Where a hinge's weight acts, in its own frame. By default that is the middle of its shape.
    pub center_of_mass: Option<Vec2>,
    /// The spring's stiffness: the force for each unit of travel away from [`Self::rest`]. 0 by default.
    pub spring: f32,
    /// The travel at which the spring gives no force. 0 by default.
    pub rest: f32,
    /// The braking force for each unit of speed. 0 by default.
    pub damping: f32,
    /// Dry friction: a force of this size against the motion. It also holds the mechanism still. 0 by default.
    pub friction: f32,
    /// A steady force, like that of a motor. 0 by default.
    pub push: f32,
    /// The minimum and the maximum travel. With `None`, the default, there is no limit.
    pub stops: Option<[f32; 2]>,
    /// How much the mechanism bounces off its stops, from 0 to 1. 0 by default.
    pub stop_restitution: f32,
    placement: Option<Placement>,
}

/// The data from which a mechanism's `Transform` is computed for a given travel.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
struct Placement {
    /// The transform at a travel of zero.
    translation: Vec3,
    rotation: Quat,
    /// The travel that the transform shows, and the part lost in rounding it to `f32`.
    shown: [f32; 2],
    turns: i32,
}

impl Default for Mechanism {
    fn default() -> Self {
        Self::hinge()
    }
}

macro_rules! setters {
    ($($name:ident: $field:ident,)*) => {$(
        #[doc = concat!("Sets [`Self::", stringify!($field), "`].")]
        #[must_use]
        pub const fn $name(self, $field: f32) -> Self {
            Self { $field, ..self }
        }
    )*};
}

impl Mechanism {
    /// A hinge that turns freely about its origin.
    pub const fn hinge() -> Self {
        Self {
            axis: None,
            pivot: Vec2::ZERO,
            travel: 0.0,
            speed: 0.0,
            mass: 1.0,
            inertia: None,
            gravity_scale: 0.0,
            center_of_mass: None,
            spring: 0.0,
            rest: 0.0,
            damping: 0.0,
            friction: 0.0,
            push: 0.0,
            stops: None,
            stop_restitution: 0.0,
            placement: None,
        }
    }

    /// A slider that moves freely along `axis`, a direction in its parent's frame.
    pub const fn slider(axis: Vec2) -> Self {
        Self { axis: Some(axis), ..Self::hinge() }
    }

    setters! {
        with_travel: travel,
        with_speed: speed,
        with_mass: mass,
        with_gravity_scale: gravity_scale,
        with_spring: spring,
        with_rest: rest,
        with_damping: damping,
        with_friction: friction,
        with_push: push,
        with_stop_restitution: stop_restitution,
    }

    /// Sets [`Self::pivot`].
    #[must_use]
    pub const fn with_pivot(self, pivot: Vec2) -> Self {
        Self { pivot, ..self }
    }

    /// Sets [`Self::inertia`].
    #[must_use]
    pub const fn with_inertia(self, inertia: f32) -> Self {
        Self { inertia: Some(inertia), ..self }
    }

    /// Lets gravity act on the mechanism, at this point in its own frame. Sets `gravity_scale` to 1.
    #[must_use]
    pub const fn with_weight_at(self, center_of_mass: Vec2) -> Self {
        Self { center_of_mass: Some(center_of_mass), gravity_scale: 1.0, ..self }
    }

    /// Sets [`Self::stops`]. Either may be infinite.
    #[must_use]
    pub const fn with_stops(self, least: f32, greatest: f32) -> Self {
        Self { stops: Some([-super::storable(-least), super::storable(greatest)]), ..self }
    }

    pub(crate) fn law(&self, gravity: Vec2) -> Result<Law, Fault> {
        let signed = [
            ("travel", self.travel),
            ("speed", self.speed),
            ("rest", self.rest),
            ("gravity scale", self.gravity_scale),
        ];
        signed.into_iter().try_for_each(|(name, value)| bounded(name, value))?;
        // A torque is a force times a length, so these may go as far as the square of the limit.
        let root = |value: f32| value.abs().sqrt().copysign(value + 0.0);
        let forces = [
            ("spring", self.spring),
            ("damping", self.damping),
            ("friction", self.friction),
            ("push", self.push.abs()),
        ];
        forces.into_iter().try_for_each(|(name, value)| non_negative(name, root(value)))?;
        positive("mass", self.mass)?;
        self.inertia.map_or(Ok(()), |inertia| positive("inertia", root(inertia)))?;
        bounded_vector("pivot", self.pivot)?;
        bounded_vector("centre of mass", self.center_of_mass.unwrap_or_default())?;
        if let Some(axis) = self.axis {
            bounded_vector("axis", axis)?;
            axis.try_normalize().ok_or(Fault::Zero("axis"))?;
        }
        let stops = self.stops.unwrap_or([f32::NEG_INFINITY, f32::INFINITY]);
        if stops.iter().any(|stop| stop.is_nan()) {
            return Err(Fault::NotFinite("stop"));
        } else if stops[0] > stops[1] {
            return Err(Fault::Conflicts("stops in the wrong order: the least comes first"));
        } else if !(0.0..=1.0).contains(&self.stop_restitution) {
            return Err(Fault::OutOfRange("stop restitution"));
        }
        bounded("stop", 0.0_f32.clamp(stops[0], stops[1]))?;
        Ok(Law {
            axis: self.axis,
            pivot: self.pivot,
            mass: self.mass.into(),
            inertia: self.inertia.map(f64::from),
            centre: self.center_of_mass.map(|it| it.as_dvec2()),
            spring: self.spring.into(),
            rest: self.rest.into(),
            damping: self.damping.into(),
            friction: self.friction.into(),
            push: self.push.into(),
            gravity: gravity.as_dvec2() * f64::from(self.gravity_scale),
            stops: stops.map(f64::from),
            restitution: self.stop_restitution.into(),
        })
    }

    /// Converts to the simulation's type. If the game has written the `Transform`, the mechanism is moved there and
    /// keeps its travel.
    pub(crate) fn read(
        &self,
        (entity, order): (Entity, SpawnOrder),
        (node, nodes): (&Node, &impl Hierarchy),
        gravity: Vec2,
    ) -> Result<walls::Mechanism, Fault> {
        let (law, now) = (self.law(gravity)?, node.transform);
        let (mut home, mut travel, mut turns) = (now, f64::from(self.travel), 0);
        // A corrupt save file could hold any value.
        if let Some(placed) =
            self.placement.filter(|it| it.shown.iter().all(|&it| bounded("", it).is_ok()))
        {
            let shown: f64 = placed.shown.into_iter().map(f64::from).sum();
            home = Transform { translation: placed.translation, rotation: placed.rotation, ..now };
            if law.moved((home, shown), node, nodes) != Ok(now) {
                home = law.moved((now, -shown), node, nodes)?;
            }
            (travel, turns) =
                (if self.travel == placed.shown[0] { shown } else { travel }, placed.turns);
        }
        travel = travel.clamp(law.stops[0], law.stops[1]);
        turns = turns.saturating_add((travel / TAU - f64::from(turns)) as i32)
            * i32::from(law.axis.is_none());
        let (key, speed, site) = (entity.to_bits(), self.speed.into(), Default::default());
        Ok(walls::Mechanism { key, order: order.0, law, home, travel, speed, turns, site })
    }

    /// A copy, updated with the simulation's state.
    pub(crate) fn following(
        self,
        &walls::Mechanism { home, travel, speed, turns, .. }: &walls::Mechanism,
    ) -> Self {
        let (shown, Transform { translation, rotation, .. }) =
            (walls::Mechanism::rounded(travel), home);
        let placement = Some(Placement { translation, rotation, shown, turns });
        Self { travel: shown[0], speed: speed as f32, placement, ..self }
    }
}
