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

/// The share by which a delay in f32 may pass a whole number of steps, and still be that number.
const DELAY_ROUNDING: f64 = 1.0e-6;

/// What a gun fixes about its bullet's flight.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum GunPace {
    /// Its speed at the muzzle.
    Speed(f32),
    /// Its seconds in flight, at whatever speed that takes.
    FlightTime(f32),
    /// Its radians above the level, to the left or to the right, at whatever speed that takes.
    #[cfg(not(dim3))]
    Angle(f32),
}

/// Which of two shots a falling bullet takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum ShotArc {
    /// The earliest meeting.
    #[default]
    Low,
    /// The lob.
    High,
}

/// A gun and its bullet. A bare speed converts into one.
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
    /// A fixed speed, flight time or angle.
    pub pace: GunPace,
    /// The bullet: its radius, drag and acceleration. By default a point that does not fall.
    pub bullet: Ball,
    /// The bullet's material, for bank shots.
    pub bullet_material: BounceMaterial,
    /// The bullet's layers, which say what walls are in its way.
    pub bullet_layers: BounceLayers,
    /// Where the gun sits, in its entity's own frame. On a [`Turret`](crate::guns::Turret) it turns with the aim.
    pub muzzle_offset: Vector32,
    /// How far along the aim the bullet starts, in world units.
    pub barrel: f32,
    /// The shooter's velocity is added to the bullet's.
    pub inherits_velocity: bool,
    /// The seconds from now until it is fired. They are rounded up to whole steps, unless it ignores walls.
    pub delay: f32,
    /// The furthest that the meeting may be from the gun.
    pub max_range: Option<f32>,
    /// The longest that the bullet may fly.
    pub max_time: Option<f32>,
    /// The low or the high arc.
    pub arc: ShotArc,
    /// The bullet needs a free path through the walls, zones and portals, with at most this many bounces
    /// off straight walls: none by default. With `None` it [ignores them](Self::ignoring_walls).
    pub banks: Option<u32>,
    /// The most work for one search, in tests of one wall. 2,000,000 by default. A multiple of
    /// that also searches more finely for shots that have no closed form.
    pub budget: u32,
    /// The bullet's spin, as if it were fired along +X. So on a cloth, spin about +Y is follow.
    #[reflect(default)]
    pub bullet_spin: Option<BallSpin>,
    /// The bullet's limits. A shot that they would cut short is no shot.
    #[reflect(default)]
    pub projectile: Option<Projectile>,
    /// The fewest banks that a shot may have.
    #[reflect(default)]
    pub least_banks: u32,
    /// Its way must be clear of the solid balls that the bullet's layers meet, as they will fly.
    #[reflect(default)]
    pub avoids_balls: bool,
    /// Its way must not come back to the shooter: to a wall or a ball on its entity or a parent, or within
    /// the length of its barrel.
    #[reflect(default)]
    pub avoids_shooter: bool,
    /// No other ball is taken to strike the target or the bullet, or to spend the bullet. That costs less
    /// in a crowd, and a shot may then miss.
    #[reflect(default)]
    pub ignores_other_balls: bool,
    /// If no shot meets the target, one that lands within this distance of it will do.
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

    /// A gun that always points this many radians above the level, to the left or to the right. Its bullet
    /// falls.
    #[cfg(not(dim3))]
    pub fn angled(angle: f32) -> Self {
        Self { pace: GunPace::Angle(angle), bullet: Ball::new(0.0), ..Self::default() }
    }

    /// Sets [`Self::bullet`]. It falls as that ball would.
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

    /// For a bullet that the game flies itself: no wall, zone, portal or ball is in its way.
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

    /// The bullet of a solved shot. Spawn it, once its delay has passed, and it hits, as
    /// [`ProjectileHit`](crate::events::ProjectileHit) then tells. The gun's spin and projectile, if it has them, replace any that the entity has, so a kept bullet can be fired again.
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

    /// `barrel` has the part of the muzzle's offset that turns with the aim.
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
        // Carom can fly a bullet only from the start of a step.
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

/// Where a gun is for a [`LeadQuery`](crate::guns::LeadQuery), and how it moves. A position converts into a still one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Shooter {
    /// Where it is in the world. The muzzle offset is added unturned.
    pub position: Vector32,
    /// Its velocity, which moves the muzzle during a delay and may be inherited.
    pub velocity: Vector32,
    /// Who it is, for a gun that [avoids its shooter](Gun::avoids_shooter).
    pub entity: Option<Entity>,
}

impl Shooter {
    /// A shooter on the move.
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
