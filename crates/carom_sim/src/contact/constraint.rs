//! A contact, in the form that the multi-ball solvers use.

use super::material::Material;
use super::wall::WallContact;
use crate::body::Body;
use crate::dimension::Vector;

/// A slot that holds no ball. As one side of a constraint, it means a wall.
pub const NOBODY: u32 = u32::MAX;

/// The ball in slot `a` must not approach `b`.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub a: u32,
    pub b: u32,
    /// Towards `a`.
    pub normal: Vector,
    /// The velocity of the wall's surface, if `b` is a wall.
    pub surface_velocity: Vector,
    pub material: Material,
}

impl Constraint {
    #[inline]
    pub fn between(bodies: &[Body], [a, b]: [u32; 2], normal: Vector) -> Self {
        let material =
            Material::between(&bodies[a as usize].properties, &bodies[b as usize].properties);
        Self { a, b, normal, surface_velocity: Vector::ZERO, material }
    }

    #[inline]
    pub fn on_wall(
        a: u32,
        &WallContact { normal, surface_velocity, material, .. }: &WallContact,
    ) -> Self {
        Self { a, b: NOBODY, normal, surface_velocity, material }
    }

    #[inline]
    pub fn velocities(&self, bodies: &[Body], now: f64) -> [Vector; 2] {
        let of = |body: &Body| body.flight.path.velocity_at(now - body.flight.time);
        [
            of(&bodies[self.a as usize]),
            bodies.get(self.b as usize).map_or(self.surface_velocity, of),
        ]
    }

    #[inline]
    pub fn closing(&self, bodies: &[Body], now: f64) -> f64 {
        let [a, b] = self.velocities(bodies, now);
        (b - a).dot(self.normal)
    }

    /// Adjusts the material for an impact at `now`: see [`Material::at`] and [`Material::without`].
    #[inline]
    pub fn at_impact(self, bodies: &[Body], now: f64) -> Self {
        let of = |ball: u32| {
            bodies
                .get(ball as usize)
                .filter(|it| it.state.in_island)
                .map_or(Vector::ZERO, |it| it.premature(now))
        };
        let premature = (of(self.b) - of(self.a)).dot(self.normal);
        if premature > 0.0 || self.material.falls_off() {
            let closing = self.closing(bodies, now);
            Self { material: self.material.at(closing).without(premature, closing), ..self }
        } else {
            self
        }
    }

    /// The change in closing speed for a unit of impulse.
    #[inline]
    pub fn inverse_mass(&self, bodies: &[Body]) -> f64 {
        let [a, b] =
            [self.a, self.b].map(|ball| bodies.get(ball as usize).map_or(0.0, Body::inverse_mass));
        a + b
    }
}
