use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::body::{Ending, Limits, SpentBy};
use carom_sim::fault::{Fault, extent};

/// Makes a ball a bullet. [`ProjectileHit`](crate::events::ProjectileHit) reports each of its hits.
///
/// It can have limits on bounces, pierces, lifetime and range, and has none by default. Each limit counts down as the
/// ball flies. At the exact moment that one runs out, the ball is *spent*: it is out of play, and
/// [`BallSpent`](crate::events::BallSpent) says why.
///
/// ```
/// # use bevy_carom::prelude::*;
/// let ricochet = (Ball::new(2.0), Projectile::default().with_bounces(2).with_damage(3));
/// let arrow = (Ball::new(2.0).sensor(), Projectile::default().with_pierces(1).with_range(600.0));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Projectile {
    /// The bounces left. With `bounces = n`, the projectile bounces n times, off walls or balls, and is spent at the
    /// next impact.
    pub bounces: Option<u32>,
    /// The pierces left. With `pierces = n`, the projectile passes through n things, and is spent on the next. These
    /// count: sensors, hitboxes, anything that lets it [pass](crate::surfaces::BounceResponse::PassThrough) and, unless
    /// the projectile is solid, balls.
    pub pierces: Option<u32>,
    /// The flight time left, in seconds. This and `range` are `f64`, so that rounding errors do not add up over many
    /// steps.
    pub lifetime: Option<f64>,
    /// The distance left along the path, in world units.
    pub range: Option<f64>,
    /// How many hits each of its hits takes off a [`Breakable`](crate::surfaces::Breakable). 1 by default.
    pub damage: u32,
    /// Whether the entity is despawned once it is spent. True by default.
    pub despawns: bool,
    /// Why the projectile is spent, or `None` if it is not. To fire it again, insert a new `Projectile`.
    pub spent: Option<SpentBy>,
}

/// A projectile with no limits.
impl Default for Projectile {
    fn default() -> Self {
        Self {
            bounces: None,
            pierces: None,
            lifetime: None,
            range: None,
            damage: 1,
            despawns: true,
            spent: None,
        }
    }
}

impl Projectile {
    /// Sets [`Self::bounces`].
    #[must_use]
    pub const fn with_bounces(self, bounces: u32) -> Self {
        Self { bounces: Some(bounces), ..self }
    }

    /// Sets [`Self::pierces`].
    #[must_use]
    pub const fn with_pierces(self, pierces: u32) -> Self {
        Self { pierces: Some(pierces), ..self }
    }

    /// Sets [`Self::lifetime`].
    #[must_use]
    pub const fn with_lifetime(self, lifetime: f32) -> Self {
        Self { lifetime: Some(lifetime as f64), ..self }
    }

    /// Sets [`Self::range`].
    #[must_use]
    pub const fn with_range(self, range: f32) -> Self {
        Self { range: Some(range as f64), ..self }
    }

    /// Sets [`Self::damage`].
    #[must_use]
    pub const fn with_damage(self, damage: u32) -> Self {
        Self { damage, ..self }
    }

    /// Keeps the entity when the projectile is spent, so that you can animate it or use it again.
    #[must_use]
    pub const fn kept(self) -> Self {
        Self { despawns: false, ..self }
    }

    #[inline]
    pub(crate) fn limits(&self) -> Result<Limits, Fault> {
        let [lifetime, range] = [self.lifetime, self.range].map(|it| it.unwrap_or(f64::INFINITY));
        extent("lifetime", lifetime as f32)?;
        extent("range", range as f32)?;
        Ok(Limits {
            bounces: self.bounces,
            pierces: self.pierces,
            lifetime,
            range,
            damage: self.damage,
        })
    }

    /// A copy, updated with the results of a step.
    #[inline]
    pub(crate) fn after(self, limits: &Limits, ending: Option<Ending>) -> Self {
        Self {
            bounces: limits.bounces,
            pierces: limits.pierces,
            lifetime: self.lifetime.and(Some(limits.lifetime)),
            range: self.range.and(Some(limits.range)),
            spent: if let Some(Ending::Spent(cause)) = ending { Some(cause) } else { None },
            ..self
        }
    }
}
