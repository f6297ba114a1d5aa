//! Restitution and friction. Every solver and every law of motion takes them from here.

use crate::body::Properties;
use crate::dimension::{Angular, Linear, Rotary, Vector};
use crate::tolerance::REST_TIME;
use crate::walls::WallProperties;

/// The coefficients of a contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    pub restitution: f64,
    pub friction: f64,
    /// The restitution falloff of each side. Zero once [`Self::at`] has applied them.
    pub falloffs: [f32; 2],
}

impl Material {
    #[inline]
    pub fn on_wall(ball: &Properties, wall: &WallProperties) -> Self {
        let restitution = f64::from(ball.restitution) * f64::from(wall.restitution);
        Self {
            restitution: if ball.clings { 0.0 } else { restitution },
            friction: if wall.is_portal() { 0.0 } else { wall.friction.max(ball.friction).into() },
            falloffs: [ball.falloff, wall.falloff],
        }
    }

    #[inline]
    pub fn between(a: &Properties, b: &Properties) -> Self {
        Self {
            restitution: f64::from(a.restitution) * f64::from(b.restitution),
            friction: a.friction.max(b.friction).into(),
            falloffs: [a.falloff, b.falloff],
        }
    }

    /// For an impact at this closing speed: each side's e becomes e / (1 + falloff × speed).
    #[inline]
    pub fn at(self, closing: f64) -> Self {
        if !self.falls_off() {
            return self;
        }
        let [a, b] = self.falloffs.map(|falloff| 1.0 + f64::from(falloff) * closing.max(0.0));
        Self { restitution: self.restitution / (a * b), falloffs: [0.0; 2], ..self }
    }

    #[inline]
    pub fn falls_off(self) -> bool {
        self.falloffs != [0.0; 2]
    }

    /// The same with a restitution of at most `most`.
    #[inline]
    pub fn no_livelier_than(self, most: f64) -> Self {
        Self { restitution: self.restitution.min(most), ..self }
    }

    /// The material for an impact whose `closing` speed includes a `premature` part u, applied in advance by the
    /// solver. u does not rebound, and still acts afterwards, so the rebound is e (closing − u) − u. Otherwise a bounce
    /// would add energy.
    #[inline]
    pub fn without(self, premature: f64, closing: f64) -> Self {
        if premature <= 0.0 || closing <= 0.0 {
            return self;
        }
        let restitution = self.restitution - (1.0 + self.restitution) * premature / closing;
        // Keep it just above zero. A contact with zero restitution would go on holding the ball.
        Self { restitution: restitution.max(f64::EPSILON * self.restitution), ..self }
    }

    /// Poisson's law: a contact that took the impulse p to stop its approach gives (1 + e) p in all.
    #[inline]
    pub fn normal_impulse(self, stopping: f64) -> f64 {
        stopping * (1.0 + self.restitution)
    }

    /// Coulomb's law: friction is at most μ times the normal impulse, force or acceleration.
    #[inline]
    pub fn most_friction(self, normal: f64) -> f64 {
        self.friction * normal.abs()
    }

    /// A ball's velocity after friction on a surface that changed its normal speed by `change`.
    #[inline]
    pub fn after_friction(
        self,
        velocity: Vector,
        surface: Vector,
        normal: Vector,
        change: f64,
    ) -> Vector {
        let most = self.most_friction(change);
        if most > 0.0 {
            velocity + normal.swirl(friction_impulse(-normal.cross_with(velocity - surface), most))
        } else {
            velocity
        }
    }
}

/// Clamps the impulse that would end a slip to the friction limit `most`. So friction never reverses a slip.
#[inline]
pub fn friction_impulse(ending_the_slip: Angular, most: f64) -> Angular {
    ending_the_slip.capped(most)
}

/// The normal speed below which a ball stops bouncing and stays in contact, under a pressing acceleration. It is never
/// less than the speed of a fall through the slop, v² = 2 a s.
#[inline]
pub fn restitution_threshold(press: f64, slop: f64) -> f64 {
    if press > 0.0 { (press * REST_TIME).max((2.0 * press * slop).sqrt()) } else { 0.0 }
}
