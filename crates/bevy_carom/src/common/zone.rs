//! Walls that block nothing, and act on the balls whose centres are in them.

use std::sync::Arc;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::body::{Anchor, Cloth, check_cloth};
use carom_sim::fault::{Fault, bounded, bounded_vector, extent, non_negative};
use carom_sim::walls::{Acts, Boost, Entry, EntryHook, ZoneRules};

use super::surface::BounceLayers;
use crate::dimension::Vector32;

/// Turns a [`Wall`](crate::walls::Wall) into an area that acts on balls, such as sand, a slope or a hole. A zone blocks
/// nothing, and acts on each ball whose centre is inside it. A line or a mesh has no inside, so it acts only on balls
/// that cross it.
///
/// A zone sends the same events as a [`WallSensor`](crate::surfaces::WallSensor). The difference is that a sensor only
/// reports the ball, and projectiles hit it. A zone acts on the ball, and projectiles do not hit it.
///
/// Where zones overlap, their accelerations add up. For a value that a zone replaces, such as drag, the zone that was
/// spawned last wins. By default a zone changes nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// let sand = (Wall::circle(60.0), Zone::default().with_drag(900.0));
/// let slope = (Wall::rectangle(200.0, 80.0), Zone::default().with_acceleration(Vec2::X * 150.0));
/// let cup = (Wall::circle(9.0), Zone::default().capturing_below(140.0));
/// ```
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
pub struct Zone {
    /// Added to the ball's acceleration. It is in world space, in world units per second squared.
    pub acceleration: Vector32,
    /// Replaces the ball's [drag](crate::balls::Ball::drag).
    pub drag: Option<f32>,
    /// Replaces the ball's [damping](crate::balls::Ball::damping).
    pub damping: Option<f32>,
    /// Replaces the world's cloth, for each ball that can spin. If this cloth has the default gravity, it uses the
    /// gravity of the world's cloth.
    #[cfg(not(dim3))]
    pub cloth: Option<Cloth>,
    /// Gives the zone a floor, like a conveyor belt. The floor moves with the zone, and also at this velocity along the
    /// zone's own axes. Drag, damping and a cloth then bring a ball to the floor's velocity.
    pub floor: Option<Vector32>,
    /// The zone [captures](Captured) a ball that is slower than this speed, when the ball enters or at any later
    /// moment.
    pub captures_below: Option<f32>,
    /// A ball that enters gets these layers, and keeps them after it leaves. To choose which balls the zone acts on,
    /// give the zone its own [`BounceLayers`].
    pub to_layers: Option<BounceLayers>,
    /// Changes the velocity of a ball that enters and is not captured.
    pub boost: Option<Boost>,
}

impl Zone {
    #[cfg(dim3)]
    pub(crate) fn acts_inside(&self) -> bool {
        self.acceleration != Vector32::ZERO
            || self.drag.or(self.damping).is_some()
            || self.floor.is_some()
    }
    /// Sets [`Self::acceleration`].
    #[must_use]
    pub const fn with_acceleration(self, acceleration: Vector32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets [`Self::drag`].
    #[must_use]
    pub const fn with_drag(self, drag: f32) -> Self {
        Self { drag: Some(drag), ..self }
    }

    /// Sets [`Self::damping`].
    #[must_use]
    pub const fn with_damping(self, damping: f32) -> Self {
        Self { damping: Some(damping), ..self }
    }

    /// Sets [`cloth`](field@Self::cloth).
    #[cfg(not(dim3))]
    #[must_use]
    pub const fn with_cloth(self, cloth: Cloth) -> Self {
        Self { cloth: Some(cloth), ..self }
    }

    /// Sets [`Self::floor`].
    #[must_use]
    pub const fn with_floor(self, floor: Vector32) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// Sets [`Self::to_layers`].
    #[must_use]
    pub const fn sending_to(self, layers: BounceLayers) -> Self {
        Self { to_layers: Some(layers), ..self }
    }

    /// Sets [`Self::boost`].
    #[must_use]
    pub const fn with_boost(self, boost: Boost) -> Self {
        Self { boost: Some(boost), ..self }
    }

    /// Makes the zone capture every ball that enters.
    #[must_use]
    pub const fn capturing(self) -> Self {
        self.capturing_below(f32::MAX)
    }

    /// Sets [`Self::captures_below`].
    #[must_use]
    pub const fn capturing_below(self, speed: f32) -> Self {
        Self { captures_below: Some(super::storable(speed)), ..self }
    }

    pub(crate) fn cloth(&self) -> Option<Cloth> {
        #[cfg(not(dim3))]
        return self.cloth;
        #[cfg(dim3)]
        return None;
    }

    pub(crate) fn rules(&self, hook: Option<&ZoneHook>) -> Result<ZoneRules, Fault> {
        let (Self { acceleration, drag, damping, floor, captures_below, boost, .. }, cloth) =
            (*self, self.cloth());
        bounded_vector("zone's acceleration", acceleration)?;
        non_negative("zone's drag", drag.unwrap_or_default())?;
        non_negative("zone's damping", damping.unwrap_or_default())?;
        cloth.as_ref().map_or(Ok(()), check_cloth)?;
        bounded_vector("zone's floor", floor.unwrap_or_default())?;
        extent("zone's speed of capture", captures_below.unwrap_or_default())?;
        match boost {
            Some(Boost::Add(vector) | Boost::Set(vector)) => bounded_vector("boost", vector)?,
            Some(Boost::Scale(share)) => bounded("boost", share)?,
            _ => {}
        }
        let layers = self.to_layers.map(|layers| BounceLayers::of(Some(&layers)));
        let hook = hook.map(|hook| hook.0.clone());
        Ok(ZoneRules {
            acceleration,
            drag,
            damping,
            cloth,
            floor,
            captures_below,
            layers,
            boost,
            hook,
        })
    }
}

/// Holds a ball out of play in a [`Zone`]. The ball moves with the zone, and no ball, wall or ray hits it.
///
/// A zone inserts this component, and you can insert it too. To send the ball out again, remove the component and write
/// a velocity. The zone then leaves the ball alone until the ball has left it. Carom removes the component when the
/// zone is gone.
#[derive(Component, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[reflect(Component)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Captured {
    /// The zone.
    #[entities]
    pub zone: Entity,
    /// The ball's centre, in the zone's own frame.
    pub offset: Vector32,
}

impl Captured {
    /// Holds the ball in `zone`, at `offset` in the zone's own frame.
    pub const fn new(zone: Entity, offset: Vector32) -> Self {
        Self { zone, offset }
    }

    #[inline]
    pub(crate) fn anchor(&self) -> Result<Anchor, Fault> {
        let anchor = Anchor { wall: self.zone.to_bits(), offset: self.offset };
        bounded_vector("captured offset", self.offset).map(|()| anchor)
    }
}

/// A ball's entry into a zone, as it is passed to a [`ZoneHook`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct HookedEntry {
    /// The ball. For previews and trial shots, the entity is the same as in a
    /// [`HookedImpact`](crate::surfaces::HookedImpact).
    pub ball: Entity,
    /// The zone that has the hook.
    pub zone: Entity,
    /// The ball's layers.
    pub ball_layers: BounceLayers,
    /// The ball's centre.
    pub position: Vector32,
    /// The ball's velocity.
    pub velocity: Vector32,
}

/// What a [`ZoneHook`] decides for a ball that enters.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum ZoneReaction {
    /// What would happen with no hook.
    Usual,
    /// The ball goes on with this velocity, and is not captured.
    Velocity(Vector32),
    /// The ball takes these layers, in place of the zone's.
    Layers(BounceLayers),
    /// The ball is captured.
    Capture,
}

/// Your own function to decide what happens when a ball enters a [`Zone`]. Use it when the zone's fields are not
/// enough. The function must be pure, like that of a [`BounceHook`](crate::surfaces::BounceHook). It is not saved in
/// scenes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::zones::{ZoneHook, ZoneReaction};
///
/// let whirlpool = ZoneHook::new(|entry| ZoneReaction::Velocity(entry.velocity.perp()));
/// ```
#[derive(Component, Clone)]
#[require(Zone, HadZoneHook)]
#[component(on_remove = super::response::remove_mark::<HadZoneHook>)]
pub struct ZoneHook(EntryHook);

impl ZoneHook {
    /// Makes a hook from a function.
    pub fn new(decide: impl Fn(&HookedEntry) -> ZoneReaction + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |entry: &Entry, acts: &mut Acts| {
            let entry = HookedEntry {
                ball: Entity::from_bits(entry.ball),
                zone: Entity::from_bits(entry.zone),
                ball_layers: BounceLayers::new(entry.ball_layers.member, entry.ball_layers.sees),
                position: entry.position,
                velocity: entry.velocity,
            };
            match decide(&entry) {
                ZoneReaction::Usual => {}
                ZoneReaction::Velocity(it) => (acts.velocity, acts.captures) = (Some(it), false),
                ZoneReaction::Layers(it) => acts.layers = Some(BounceLayers::of(Some(&it))),
                ZoneReaction::Capture => acts.captures = true,
            }
        }))
    }
}

impl core::fmt::Debug for ZoneHook {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str("ZoneHook")
    }
}

/// Saved in place of a hook, so that Carom can report a scene that is loaded without its hook.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub(crate) struct HadZoneHook;
