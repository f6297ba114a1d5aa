//! The line and the filter of a cast.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use carom_sim::broad_phase::Disc;
use carom_sim::fault::{Fault, bounded_vector, extent, non_negative};
use carom_sim::query::Ray;
use carom_sim::walls::WallProperties;

use crate::common::storable;
use crate::dimension::{Direction, Stored, Vector, Vector32};

/// A line is lengthened by this fraction, so that rounding cannot lose a hit at its very end.
const END_SLACK: f64 = 1.0e-12;

/// A line to cast, in world space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Cast {
    origin: Vector32,
    /// The direction, not yet normalized.
    way: Vector,
    length: f64,
    radius: f32,
    pub(super) finds_exits: bool,
    pub(super) finds_inside: bool,
    /// Whether the line must reach an end point, as with `Cast::between`.
    pub(super) has_goal: bool,
}

impl Cast {
    /// A line from `origin` in a direction. The length may be infinite.
    #[inline]
    pub fn ray(origin: Vector32, direction: Direction, length: f32) -> Self {
        Self::along(origin, direction.wide(), storable(length).into())
    }

    /// A line from one point to another.
    #[inline]
    pub fn between(from: Vector32, to: Vector32) -> Self {
        let way = to.wide() - from.wide();
        let line =
            Self::along(from, if way == Vector::ZERO { Vector::X } else { way }, way.length());
        Self { has_goal: true, ..line }
    }

    #[inline]
    pub(super) fn along(origin: Vector32, way: Vector, length: f64) -> Self {
        Self {
            origin,
            way,
            length,
            radius: 0.0,
            finds_exits: false,
            finds_inside: false,
            has_goal: false,
        }
    }

    /// Casts a ball of this radius along the line. A hit's distance is then how far the ball's centre has moved.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Fills in each hit's [`exit`](crate::rays::RayHit::exit).
    #[must_use]
    pub fn with_exits(self) -> Self {
        Self { finds_exits: true, ..self }
    }

    /// Counts each solid that the line begins in as a hit at distance 0, marked
    /// [`began_inside`](crate::rays::RayHit::began_inside). Without this, the line leaves such a solid with no hit.
    #[must_use]
    pub fn with_inside(self) -> Self {
        Self { finds_inside: true, ..self }
    }

    #[inline]
    pub(super) fn checked(&self) -> Result<Ray, Fault> {
        bounded_vector("origin", self.origin)?;
        non_negative("radius", self.radius)?;
        let size = self.way.length();
        if !(size > 0.0 && size.is_finite()) {
            return Err(if size == 0.0 {
                Fault::Zero("direction")
            } else {
                Fault::NotFinite("direction")
            });
        }
        extent("length", self.length as f32)?;
        let is_endless = self.length >= f32::MAX.into();
        Ok(Ray {
            origin: self.origin.wide(),
            direction: self.way / size,
            // So that a line which ends exactly on a wall hits it, whichever way a root rounds.
            length: if is_endless { f64::INFINITY } else { self.length * (1.0 + END_SLACK) },
            radius: self.radius.into(),
            mirror: Vector::ZERO,
        })
    }
}

/// Chooses what a query can hit. By default it hits every wall and hitbox, but no sensor, zone or ball. A line is
/// teleported by each portal that the filter does not exclude.
#[derive(Clone, Copy)]
pub struct CastFilter<'a> {
    layers: u32,
    pub(super) caster: Entity,
    excluded: &'a [Entity],
    test: Option<&'a dyn Fn(Entity) -> bool>,
    pub(super) walls: bool,
    pub(super) sensors: bool,
    pub(super) balls: bool,
    pub(super) portals: bool,
}

impl Default for CastFilter<'_> {
    fn default() -> Self {
        Self {
            layers: u32::MAX,
            caster: Entity::PLACEHOLDER,
            excluded: &[],
            test: None,
            walls: true,
            sensors: false,
            balls: false,
            portals: true,
        }
    }
}

impl core::fmt::Debug for CastFilter<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter
            .debug_struct("CastFilter")
            .field("layers", &self.layers)
            .field("caster", &self.caster)
            .finish_non_exhaustive()
    }
}

impl<'a> CastFilter<'a> {
    /// Hits only entities in these layers.
    #[must_use]
    pub fn in_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Names the entity that makes the cast. The cast does not hit this entity, and any report of bad input names it.
    #[must_use]
    pub fn cast_by(self, caster: Entity) -> Self {
        Self { caster, ..self }
    }

    /// Ignores these entities.
    #[must_use]
    pub fn excluding(self, excluded: &'a [Entity]) -> Self {
        Self { excluded, ..self }
    }

    /// Hits only the entities for which `test` returns true.
    #[must_use]
    pub fn passing(self, test: &'a dyn Fn(Entity) -> bool) -> Self {
        Self { test: Some(test), ..self }
    }

    /// Hits sensor walls and zones too.
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Hits balls too, at their [`BallPosition`](crate::balls::BallPosition).
    #[must_use]
    pub fn with_balls(self) -> Self {
        Self { balls: true, ..self }
    }

    /// Goes straight past portals, and is not teleported.
    #[cfg(not(dim3))]
    #[must_use]
    pub fn without_portals(self) -> Self {
        Self { portals: false, ..self }
    }

    /// Hits balls, and no walls.
    #[must_use]
    pub fn only_balls(self) -> Self {
        Self { balls: true, walls: false, ..self }
    }

    /// A function that copies the filter on any thread. `None` if the filter holds a closure, which might not be
    /// `Sync`.
    pub(super) fn for_any_thread(self) -> Option<impl Fn() -> Self + Sync> {
        let Self { layers, caster, excluded, test, walls, sensors, balls, portals } = self;
        test.is_none().then_some(move || Self {
            layers,
            caster,
            excluded,
            test: None,
            walls,
            sensors,
            balls,
            portals,
        })
    }

    #[inline]
    pub(super) fn admits(&self, entity: Entity, member: u32) -> bool {
        (member & self.layers != 0 || self.layers == u32::MAX)
            && entity != self.caster
            && !self.excluded.contains(&entity)
            && self.test.is_none_or(|test| test(entity))
    }

    #[inline]
    pub(super) fn sees_ball(&self, ball: &Disc) -> bool {
        self.balls && self.admits(Entity::from_bits(ball.key), ball.member)
    }

    #[inline]
    pub(super) fn sees(&self, wall: &WallProperties) -> bool {
        self.walls
            && (wall.sensor.is_none() || (self.sensors && !wall.is_portal()))
            && self.admits(Entity::from_bits(wall.key), wall.layers.member)
    }
}
