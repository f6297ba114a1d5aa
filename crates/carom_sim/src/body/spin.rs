//! A ball's spin. A step works with the rim speed ("rim" for short): the spin times the radius.

use core::f64::consts::TAU;

use bevy_math::{DQuat, DVec3, Quat, Vec3};

use crate::cloth::{self, Cloth};
use crate::dimension::{IS_3D, Matrix, Vector};
use crate::fault::{Fault, bounded};
use crate::geometry::{angle_between, direction};
use crate::tolerance::{LEAST_RADIUS, LIMIT, has_ended};

/// While its spin axis changes, a ball is rotated by at most this many radians at a time.
const MOST_TURN: f64 = 1.0;
/// The most parts into which a leg is split for that rotation.
const MOST_PARTS: f64 = 64.0;

/// The spin settings that a step does not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpinProperties {
    /// k, in I = k m r².
    pub inertia: f32,
    /// Between balls, μ gains `slow_friction` × exp(−slip / `slow_speed`).
    pub slow_friction: f32,
    pub slow_speed: f32,
    pub rolling_resistance: f32,
    /// In 2D, a ball with no cloth is seen from the side, and only its spin about z counts.
    pub cloth: Option<Cloth>,
}

impl SpinProperties {
    /// Whether the ball can rotate about every axis, even outside a zone with a cloth.
    #[inline]
    fn tumbles(&self) -> bool {
        IS_3D || self.cloth.is_some()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spin {
    pub properties: SpinProperties,
    pub velocity: Vec3,
    pub orientation: Quat,
    /// The ball's angle about z, from −π to π.
    pub angle: f32,
    /// The angle by which the ball turned about z in the last step.
    pub turned: f32,
    pub(crate) leg: Turning,
}

/// The spin during a step, at the time that its ball has reached.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Turning {
    pub radius: f64,
    pub rim: DVec3,
    pub rate: DVec3,
    /// The ball rolls on a cloth, so its rim speed follows its velocity.
    pub rolls: bool,
    /// The contact solver has applied the cloth's drag on its spin about z.
    pub is_solved: bool,
    /// The rim speed before the current impact.
    pub before: DVec3,
    /// A zone's cloth, and the velocity of the cloth under the ball.
    pub cloth: Option<Cloth>,
    pub floor: Vector,
    orientation: DQuat,
    turned: f64,
}

impl Turning {
    /// The velocity at which this spin would roll the ball on a cloth.
    #[inline]
    pub fn roll(&self) -> Vector {
        self.floor + cloth::roll_of(self.rim)
    }

    #[inline]
    pub fn set_roll(&mut self, roll: Vector) {
        self.rim = cloth::rim_for(roll - self.floor).with_z(self.rim.z);
    }
}

impl Spin {
    pub fn new(properties: SpinProperties, velocity: Vec3, orientation: Quat, angle: f32) -> Self {
        Self { properties, velocity, orientation, angle, turned: 0.0, leg: Turning::default() }
    }

    /// What lasts from step to step.
    #[inline]
    pub(crate) fn saved(&self) -> (Vec3, Quat, f32) {
        (self.velocity, self.orientation, self.angle)
    }

    pub fn check(&self) -> Result<(), Fault> {
        self.velocity.to_array().into_iter().try_for_each(|part| bounded("spin", part))?;
        bounded("angle", self.angle)?;
        self.orientation
            .to_array()
            .into_iter()
            .try_for_each(|part| bounded("orientation", part))?;
        if self.orientation.length_squared() == 0.0 {
            Err(Fault::Zero("orientation"))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(crate) fn inertia(&self) -> f64 {
        self.properties.inertia.into()
    }

    /// The rolling resistance against walls. A ball on a cloth has none.
    #[inline]
    pub(crate) fn rolling_resistance(&self) -> f64 {
        if self.cloth().is_some() { 0.0 } else { self.properties.rolling_resistance.into() }
    }

    /// The cloth under the ball: a zone's, or else the world's.
    #[inline]
    pub(crate) fn cloth(&self) -> Option<&Cloth> {
        self.leg.cloth.as_ref().or(self.properties.cloth.as_ref())
    }

    /// Puts the ball on a zone's cloth, or takes it off. While the ball is on no cloth, its rolling spin is stored and
    /// has no effect.
    #[inline]
    pub(crate) fn set_cloth(&mut self, zone: Option<Cloth>) {
        let table = self.properties.cloth;
        if table.is_none() && zone.is_some() != self.leg.cloth.is_some() {
            self.velocity = self.of_rim(self.leg.rim);
            let roll = zone.map_or(DVec3::ZERO, |_| self.velocity.as_dvec3() * self.leg.radius);
            self.leg.rim = roll.with_z(self.leg.rim.z);
        }
        self.leg.cloth = zone.map(|zone| zone.on(table));
    }

    /// Takes the spin through a portal that transforms vectors by `map`. A mirroring portal reverses the spin.
    #[cfg(not(dim3))]
    pub(crate) fn carry(&mut self, map: Matrix) {
        let (hand, along) = (map.determinant().signum(), map.x_axis.normalize_or(Vector::X));
        let rim = self.leg.rim;
        self.leg.rim = along.rotate(rim.truncate() * Vector::new(hand, 1.0)).extend(rim.z * hand);
        let turn = angle_between(Vector::X, along * hand);
        let (angle, half) = (f64::from(self.angle) + turn, direction(0.5 * turn));
        self.angle = (angle - TAU * (angle / TAU).round()) as f32;
        self.leg.orientation = DQuat::from_xyzw(0.0, 0.0, half.y, half.x) * self.leg.orientation;
    }

    /// The extra friction coefficient against another ball, at this slip speed.
    #[inline]
    pub(crate) fn friction(&self, slip: f64) -> f64 {
        let SpinProperties { slow_friction, slow_speed, .. } = self.properties;
        let extra =
            if slow_friction > 0.0 { libm::exp(-slip / f64::from(slow_speed)) } else { 0.0 };
        f64::from(slow_friction) * extra
    }

    /// Begins a step from what is saved.
    pub(crate) fn start(&mut self, radius: f32) {
        let radius = f64::from(radius).max(LEAST_RADIUS);
        let counted = if self.properties.tumbles() { Vec3::ONE } else { Vec3::Z };
        let rim = (self.velocity * counted).as_dvec3() * radius;
        self.leg =
            Turning { radius, rim, orientation: self.orientation.as_dquat(), ..Turning::default() };
    }

    /// Converts a rim speed to radians per second.
    #[inline]
    pub(crate) fn of_rim(&self, rim: DVec3) -> Vec3 {
        let most = f64::from(LIMIT);
        let spin = (rim / self.leg.radius).clamp(DVec3::splat(-most), DVec3::splat(most)).as_vec3();
        if IS_3D || self.cloth().is_some() { spin } else { self.velocity.with_z(spin.z) }
    }

    #[inline]
    fn z_drag(&self) -> f64 {
        let cloth = self.cloth().filter(|_| !self.leg.is_solved);
        cloth.map_or(0.0, |cloth| f64::from(cloth.spin_drag) * self.leg.radius)
    }

    #[inline]
    fn rim_after(&self, seconds: f64) -> DVec3 {
        let rim = self.leg.rim + self.leg.rate * seconds;
        rim.with_z((rim.z.abs() - self.z_drag() * seconds).max(0.0).copysign(rim.z) + 0.0)
    }

    /// Advances the spin along the ball's leg. `velocity` is the ball's velocity at the end.
    #[inline]
    pub(crate) fn advance(&mut self, seconds: f64, velocity: Vector) {
        let (start, end) = (self.leg.rim, self.rim_after(seconds));
        let stopped = end.z == 0.0 && self.z_drag() > 0.0;
        let lasted = if stopped { seconds.min(start.z.abs() / self.z_drag()) } else { seconds };
        if !IS_3D {
            self.leg.turned += 0.5 * (start.z + end.z) * lasted / self.leg.radius;
        }
        if self.properties.tumbles() && (start != DVec3::ZERO || end != DVec3::ZERO) {
            self.tumble(seconds, start, end);
        }
        let has_ended = has_ended(start.length_squared(), end.length_squared());
        self.leg.rim = if has_ended { DVec3::ZERO } else { end };
        if self.leg.rolls {
            self.leg.set_roll(velocity);
        }
    }

    /// Magnus's series for a spin that changes steadily: θ = h (ω₀ + ω₁) / 2 + h² (ω₁ × ω₀) / 12.
    fn tumble(&mut self, seconds: f64, start: DVec3, end: DVec3) {
        let is_steady =
            start.cross(end).length_squared() <= 1.0e-12 * start.dot(end) * start.dot(end);
        let most = seconds * start.abs().max(end.abs()).length() / self.leg.radius;
        let parts = if is_steady { 1.0 } else { (most / MOST_TURN).ceil().clamp(1.0, MOST_PARTS) };
        let (length, mut from) = (seconds / parts, start);
        let scale = length / self.leg.radius;
        for part in 1..=parts as u32 {
            let to = self.rim_after(length * f64::from(part));
            let turn = (from + to) * (0.5 * scale) + to.cross(from) * (scale * scale / 12.0);
            let half = direction(0.5 * turn.length());
            let axis = turn.normalize_or_zero() * half.y;
            self.leg.orientation =
                DQuat::from_xyzw(axis.x, axis.y, axis.z, half.x) * self.leg.orientation;
            from = to;
        }
    }

    /// Rounds the end of a step into what is saved, and starts the next from that.
    pub(crate) fn conclude(&mut self, radius: f32) {
        let Turning { rim, mut orientation, turned, .. } = self.leg;
        if turned != 0.0 {
            let angle = f64::from(self.angle) + turned;
            self.angle = (angle - TAU * (angle / TAU).round()) as f32;
            if !self.properties.tumbles() {
                let half = direction(0.5 * turned);
                orientation = DQuat::from_xyzw(0.0, 0.0, half.y, half.x) * orientation;
            }
        }
        if orientation != self.orientation.as_dquat() {
            self.orientation = orientation.normalize().as_quat();
        }
        (self.velocity, self.turned) = (self.of_rim(rim), turned as f32);
        self.start(radius);
    }
}
