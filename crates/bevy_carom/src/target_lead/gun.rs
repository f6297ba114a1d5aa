use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::aim::{Barrel, Pace, Shot, aimed_spin};
use carom_sim::body::Properties;
use carom_sim::fault::{Fault, bounded, bounded_vector, extent, non_negative, positive};

use super::cartridge::Cartridge;
use super::solution::Intercept;
use crate::common::ball::{Ball, BallVelocity};
use crate::common::projectile::Projectile;
use crate::common::settings::BounceSettings;
use crate::common::spin::BallSpin;
use crate::common::surface::{BounceLayers, BounceMaterial};
use crate::dimension::{Linear, Stored, Vector, Vector32};

/// The relative rounding error by which an `f32` delay may exceed a whole number of steps without adding a step.
const DELAY_ROUNDING: f64 = 1.0e-6;

/// The one value that is fixed in every shot of a gun. Carom solves for the others.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum GunPace {
    /// A fixed speed at the muzzle, in world units per second.
    Speed(f32),
    /// A fixed flight time, in seconds. The gun uses whatever speed is needed.
    FlightTime(f32),
    /// A fixed angle above the horizontal, in radians, to the left or to the right. The gun uses whatever speed is
    /// needed.
    #[cfg(not(dim3))]
    Angle(f32),
}

/// Which of the two possible arcs a falling bullet takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum ShotArc {
    /// The low arc, which hits the target soonest.
    #[default]
    Low,
    /// The high arc: a lob, as from a mortar.
    High,
}

/// Describes a gun and its bullet, so that Carom can aim it. An `f32` speed converts into a `Gun`.
///
/// The five bullet fields are simply the five components that [`Self::fire`] spawns. Carom aims with the same values.
///
/// | field | component |
/// |---|---|
/// | `bullet` | [`Ball`] |
/// | `bullet_material` | [`BounceMaterial`] |
/// | `bullet_layers` | [`BounceLayers`] |
/// | `bullet_spin` | [`BallSpin`], if it is set |
/// | `projectile` | [`Projectile`] |
///
/// ```
/// # use bevy_carom::prelude::*;
/// use bevy_carom::guns::ShotArc;
///
/// let rifle = Gun::new(900.0).with_barrel(24.0).with_max_range(500.0);
/// let mortar = Gun::new(700.0).with_bullet(Ball::new(4.0)).with_arc(ShotArc::High);
/// let trick = Gun::new(500.0).with_banks(2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Gun {
    /// A fixed speed, flight time or angle. A speed of 1 by default.
    pub pace: GunPace,
    /// The bullet's `Ball`, with its radius, drag and acceleration. By default it is a point that does not fall.
    pub bullet: Ball,
    /// The bullet's material. It matters for *bank shots*, which bounce off walls on the way.
    pub bullet_material: BounceMaterial,
    /// The bullet's layers, which decide which walls block it.
    pub bullet_layers: BounceLayers,
    /// The gun's position in its entity's own frame. On a [`Turret`](crate::guns::Turret) it turns with the aim. Zero
    /// by default.
    pub muzzle_offset: Vector32,
    /// The barrel's length: how far along the aim the bullet starts, in world units. 0 by default.
    pub barrel: f32,
    /// If true, the shooter's velocity is added to the bullet's. False by default.
    pub inherits_velocity: bool,
    /// The seconds from now until the bullet is fired. The delay is rounded up to whole steps, unless the gun ignores
    /// walls. 0 by default.
    pub delay: f32,
    /// The greatest distance from the gun to the hit, in world units. No limit by default.
    pub max_range: Option<f32>,
    /// The longest time that the bullet may fly, in seconds. No limit by default.
    pub max_time: Option<f32>,
    /// The low or the high arc. Low by default.
    pub arc: ShotArc,
    /// The most *banks*, or bounces off straight walls, that a shot may use. The bullet needs a clear path through the
    /// walls, zones and portals. `Some(0)`, the default, allows no bounce. With `None`, the gun [ignores all of
    /// these](Self::ignoring_walls).
    pub banks: Option<u32>,
    /// The most work that one search for a shot may do, counted in tests of one wall. 2,000,000 by default. A multiple
    /// of the default also makes the search finer, for shots that have no exact formula.
    pub budget: u32,
    /// The bullet's spin, given as if it were fired along +X. It turns with the aim, so on a cloth, spin about +Y is
    /// always topspin (follow). `None` by default.
    #[reflect(default)]
    pub bullet_spin: Option<BallSpin>,
    /// The bullet's limits. Carom rejects a shot if the bullet would be spent before it hits. With `None`, the default,
    /// the bullet is a projectile with no limits.
    #[reflect(default)]
    pub projectile: Option<Projectile>,
    /// The fewest banks that a shot may have. 0 by default.
    #[reflect(default)]
    pub least_banks: u32,
    /// If true, the bullet's path must miss the solid balls that its layers collide with, allowing for their motion.
    /// False by default.
    #[reflect(default)]
    pub avoids_balls: bool,
    /// If true, the bullet must not come back to the shooter: to a wall or a ball on the shooter's entity or a parent,
    /// or within the length of the barrel. False by default.
    #[reflect(default)]
    pub avoids_shooter: bool,
    /// If true, Carom assumes that no other ball hits the target or the bullet, or makes the bullet spent. This is
    /// faster when there are many balls, but a shot may then miss. False by default.
    #[reflect(default)]
    pub ignores_other_balls: bool,
    /// If no shot hits the target, accept one that lands within this distance of it, in world units. 0 by default.
    #[reflect(default)]
    pub tolerance: f32,
}

impl Default for Gun {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl From<f32> for Gun {
    fn from(speed: f32) -> Self {
        Self::new(speed)
    }
}

impl Gun {
    /// A gun with a fixed muzzle speed.
    #[inline]
    pub fn new(speed: f32) -> Self {
        Self {
            pace: GunPace::Speed(speed),
            bullet: Ball::new(0.0).with_gravity_scale(0.0),
            bullet_material: BounceMaterial::default(),
            bullet_layers: BounceLayers::default(),
            muzzle_offset: Vector32::ZERO,
            barrel: 0.0,
            inherits_velocity: false,
            delay: 0.0,
            max_range: None,
            max_time: None,
            arc: ShotArc::Low,
            banks: Some(0),
            budget: 2_000_000,
            bullet_spin: None,
            projectile: None,
            least_banks: 0,
            avoids_balls: false,
            avoids_shooter: false,
            ignores_other_balls: false,
            tolerance: 0.0,
        }
    }

    /// A gun whose bullet always flies for the same time.
    pub fn timed(seconds: f32) -> Self {
        Self { pace: GunPace::FlightTime(seconds), ..Self::default() }
    }

    /// A gun that always points `angle` radians above the horizontal, to the left or to the right. Its bullet falls
    /// with gravity.
    #[cfg(not(dim3))]
    pub fn angled(angle: f32) -> Self {
        Self { pace: GunPace::Angle(angle), bullet: Ball::new(0.0), ..Self::default() }
    }

    /// Sets [`Self::bullet`]. The bullet then falls as that ball would. Unlike the default bullet, a `Ball::new` has
    /// gravity.
    #[must_use]
    pub fn with_bullet(self, bullet: Ball) -> Self {
        Self { bullet, ..self }
    }

    /// Sets [`Self::bullet_material`].
    #[must_use]
    pub fn with_bullet_material(self, bullet_material: BounceMaterial) -> Self {
        Self { bullet_material, ..self }
    }

    /// Sets [`Self::bullet_layers`].
    #[must_use]
    pub fn with_bullet_layers(self, bullet_layers: BounceLayers) -> Self {
        Self { bullet_layers, ..self }
    }

    /// Sets [`Self::bullet_spin`].
    #[must_use]
    pub fn with_bullet_spin(self, bullet_spin: BallSpin) -> Self {
        Self { bullet_spin: Some(bullet_spin), ..self }
    }

    /// Sets [`Self::projectile`].
    #[must_use]
    pub fn with_projectile(self, projectile: Projectile) -> Self {
        Self { projectile: Some(projectile), ..self }
    }

    /// Sets [`Self::muzzle_offset`].
    #[must_use]
    pub fn with_muzzle_offset(self, muzzle_offset: Vector32) -> Self {
        Self { muzzle_offset, ..self }
    }

    /// Sets [`Self::barrel`].
    #[must_use]
    pub fn with_barrel(self, barrel: f32) -> Self {
        Self { barrel, ..self }
    }

    /// Sets [`Self::inherits_velocity`].
    #[must_use]
    pub fn inheriting_velocity(self) -> Self {
        Self { inherits_velocity: true, ..self }
    }

    /// Sets [`Self::delay`].
    #[must_use]
    pub fn with_delay(self, delay: f32) -> Self {
        Self { delay, ..self }
    }

    /// Sets [`Self::max_range`].
    #[must_use]
    pub fn with_max_range(self, range: f32) -> Self {
        Self { max_range: Some(range), ..self }
    }

    /// Sets [`Self::max_time`].
    #[must_use]
    pub fn with_max_time(self, seconds: f32) -> Self {
        Self { max_time: Some(seconds), ..self }
    }

    /// Sets [`Self::arc`].
    #[must_use]
    pub fn with_arc(self, arc: ShotArc) -> Self {
        Self { arc, ..self }
    }

    /// Aims as if no wall, zone, portal or ball were in the way. Use it for a bullet that your game moves itself.
    #[must_use]
    pub fn ignoring_walls(self) -> Self {
        Self { banks: None, least_banks: 0, ..self }
    }

    /// Sets [`Self::ignores_other_balls`].
    #[must_use]
    pub fn ignoring_other_balls(self) -> Self {
        Self { ignores_other_balls: true, ..self }
    }

    /// Sets [`Self::tolerance`].
    #[must_use]
    pub fn with_tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Allows up to `banks` bounces on the way.
    #[must_use]
    pub fn with_banks(self, banks: u32) -> Self {
        Self { banks: Some(banks), ..self }
    }

    /// Sets [`Self::least_banks`], and allows at least that many.
    #[must_use]
    pub fn with_least_banks(self, least_banks: u32) -> Self {
        Self { least_banks, banks: self.banks.max(Some(least_banks)), ..self }
    }

    /// Sets [`Self::avoids_balls`].
    #[must_use]
    pub fn avoiding_balls(self) -> Self {
        Self { avoids_balls: true, ..self }
    }

    /// Sets [`Self::avoids_shooter`].
    #[must_use]
    pub fn avoiding_shooter(self) -> Self {
        Self { avoids_shooter: true, ..self }
    }

    /// Sets [`Self::budget`].
    #[must_use]
    pub fn with_budget(self, budget: u32) -> Self {
        Self { budget, ..self }
    }

    /// Returns the bullet of a solved shot, as a bundle. Spawn it once the shot's delay has passed. It then hits the
    /// target, and [`ProjectileHit`](crate::events::ProjectileHit) reports the hit.
    ///
    /// If the gun has a `bullet_spin` or a `projectile`, these replace any that the entity already has. So you can fire
    /// a kept bullet again by inserting the bundle on it.
    pub fn fire(&self, shot: &Intercept) -> impl Bundle + use<> {
        let place = Transform::from_translation(shot.muzzle.at_depth_of(Vec3::ZERO));
        let aim = shot.velocity.wide().normalize_or(Vector::X);
        let spin = self.bullet_spin.map(|spin| spin.with_velocity(aimed_spin(spin.velocity, aim)));
        let has_parts = spin.is_some() || self.projectile.is_some();
        let parts = has_parts.then(|| Box::new((spin, self.projectile)));
        (
            Cartridge { parts, target: shot.target.0, muzzle: shot.muzzle },
            self.bullet,
            self.bullet_material,
            self.bullet_layers,
            BallVelocity(shot.bullet_velocity),
            place,
        )
    }

    /// Checks the gun, and builds the simulation's `Shot`. `barrel` holds the part of the muzzle's offset that turns
    /// with the aim.
    #[inline]
    pub(super) fn shot(
        &self,
        pivot: Vector,
        mut barrel: Barrel,
        drift: Vector,
        (settings, dt): (&BounceSettings, f64),
    ) -> Result<Shot, Fault> {
        let pace = match self.pace {
            GunPace::Speed(speed) => positive("speed", speed).map(|()| Pace::Speed(speed.into())),
            GunPace::FlightTime(time) => {
                positive("flight time", time).map(|()| Pace::FlightTime(time.into()))
            }
            #[cfg(not(dim3))]
            GunPace::Angle(angle) => bounded("angle", angle).map(|()| Pace::Angle(angle.into())),
        }?;
        non_negative("tolerance", self.tolerance)?;
        bounded_vector("muzzle", pivot.narrow())?;
        bounded_vector("muzzle offset", barrel.muzzle.narrow())?;
        bounded_vector("shooter's velocity", drift.narrow())?;
        non_negative("barrel", self.barrel)?;
        non_negative("delay", self.delay)?;
        let (max_range, max_time) =
            (self.max_range.unwrap_or(f32::INFINITY), self.max_time.unwrap_or(f32::INFINITY));
        extent("greatest range", max_range)?;
        extent("greatest time", max_time)?;
        if self.least_banks > self.banks.unwrap_or(0) {
            return Err(Fault::OutOfRange("least count of banks"));
        }
        barrel.muzzle.x += f64::from(self.barrel);
        let bullet = self.bullet.properties(
            Some(&self.bullet_material),
            Some(&self.bullet_layers),
            settings.gravity,
        )?;
        // A bullet can start to fly only at the start of a step.
        let steps = (f64::from(self.delay) / dt * (1.0 - DELAY_ROUNDING)).ceil();
        Ok(Shot {
            ignores_balls: self.ignores_other_balls,
            tolerance: self.tolerance.into(),
            target_radius: 0.0,
            nobody: Entity::PLACEHOLDER.to_bits(),
            least_banks: self.least_banks,
            avoids: [self.avoids_balls, self.avoids_shooter],
            shooter: Entity::PLACEHOLDER.to_bits(),
            pivot,
            barrel,
            drift,
            inherited: if self.inherits_velocity { drift } else { Vector::ZERO },
            delay: if self.banks.is_some() { steps * dt } else { self.delay.into() },
            pace,
            bullet: Properties { lift: self.bullet_spin.map_or(0.0, |spin| spin.lift), ..bullet },
            spin: self
                .bullet_spin
                .map(|spin| Ok((spin.read(settings.cloth())?.properties, spin.velocity)))
                .transpose()?,
            limits: self.projectile.as_ref().map(Projectile::limits).transpose()?,
            high: self.arc == ShotArc::High,
            max_time: max_time.into(),
            max_range: max_range.into(),
            banks: self.banks,
            budget: self.budget,
            target: Entity::PLACEHOLDER.to_bits(),
        })
    }
}

/// The position and velocity of a gun, for a [`LeadQuery`](crate::guns::LeadQuery). A position converts into a
/// `Shooter` that stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Shooter {
    /// The position in world space. The gun's muzzle offset is added to it without any rotation.
    pub position: Vector32,
    /// The shooter's velocity. It moves the muzzle during a delay, and the bullet may inherit it.
    pub velocity: Vector32,
    /// The shooter's entity, for a gun that [avoids its shooter](Gun::avoids_shooter).
    pub entity: Option<Entity>,
}

impl Shooter {
    /// A shooter that is moving.
    pub const fn moving(position: Vector32, velocity: Vector32) -> Self {
        Self { position, velocity, entity: None }
    }

    /// Sets [`Self::entity`].
    #[must_use]
    pub const fn with_entity(self, entity: Entity) -> Self {
        Self { entity: Some(entity), ..self }
    }
}

impl From<Vector32> for Shooter {
    fn from(position: Vector32) -> Self {
        Self::moving(position, Vector32::ZERO)
    }
}
