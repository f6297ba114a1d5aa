//! Sliding round an arc or a corner. Under gravity this is a pendulum, which has no closed form, so
//! it goes in short legs: the angle by Runge-Kutta and, with no friction, the speed from energy.
//!
//! With s the speed round the circle, r̂ the spoke and t̂ the tangent, the surface pushes with
//! N = ∓(s²/R + a·r̂), and ds/dt = a·t̂ − sign(slip) (μ |N| + drag). A ball that can spin, or
//! is on a belt, has the law of [`Traction`] instead.

use bevy_math::{DVec2, DVec3};

use super::traction::Traction;
use crate::body::Body;
use crate::contact::{Material, WallContact};
use crate::context::StepContext;
use crate::geometry::{Form, Parabola, direction};
use crate::tolerance::{ACCELERATION_NOISE, ORBIT_ANGLE, STOPPED};

/// Enough to pin the end of a leg to 1e-13 of its length.
const BISECTIONS: u32 = 44;
/// A leg under this share of the longest has too few digits for a parabola to be fitted to its end.
const SHORTEST_FIT: f64 = 0.01;

pub(super) struct Orbit {
    centre: Parabola,
    radius: f64,
    /// From the centre to the ball at time 0.
    spoke: DVec2,
    outward: f64,
    /// Anticlockwise speeds about the centre: the ball's, and the turning surface's.
    speed: f64,
    tangent_speed: f64,
    acceleration: DVec2,
    material: Material,
    drag: f64,
    /// How hard drag presses it on a surface that pushes it along.
    dragged: f64,
    /// The direction in which it slips over the surface.
    sense: f64,
    clings: bool,
    /// The longest leg.
    stride: f64,
    rolling: Option<Rolling>,
}

/// In the sense of the orbit, which is that of the contact's tangent only outside a curve.
#[derive(Clone, Copy)]
struct Rolling {
    law: Traction,
    rim: f64,
    /// The rim of a ball that turns with the wall.
    carried: f64,
}

impl Orbit {
    /// `None` if the surface is flat, or grows.
    pub fn on(context: &StepContext, body: &Body, contact: &WallContact) -> Option<Self> {
        let (wall, piece) = context.walls.piece(contact.surface.0);
        let Form::Round { centre, outward, .. } = piece.surface(contact.surface.1)?.form else {
            return None;
        };
        let frame = context.frame(wall, body.flight.time);
        if frame.growth.is_some() {
            return None;
        }
        let centre = frame.carrying(frame.to_world(centre));
        let spoke = contact.normal * outward;
        let (acceleration, drag) = body.forces();
        let radius = body.flight.path.position.distance(centre.position);
        // The parabola strays by radius × angle³ / 40, which must not take a point through a wall.
        let is_tiny = 4.0 * body.flight.radius < radius * ORBIT_ANGLE * ORBIT_ANGLE * ORBIT_ANGLE;
        let angle =
            if is_tiny { libm::cbrt(4.0 * body.flight.radius / radius) } else { ORBIT_ANGLE };
        let mut orbit = Self {
            centre,
            radius,
            stride: angle * radius,
            spoke,
            outward,
            speed: spoke.perp_dot(body.flight.path.velocity - centre.velocity),
            tangent_speed: spoke.perp_dot(contact.surface_velocity - centre.velocity),
            acceleration: acceleration - centre.acceleration,
            material: contact.sliding_material(body),
            drag,
            dragged: if contact.moves {
                drag * body.flight.path.velocity.normalize_or_zero().dot(contact.normal)
            } else {
                0.0
            },
            sense: 0.0,
            clings: body.properties.clings,
            rolling: None,
        };
        if Traction::applies(body, contact) {
            let carried = body
                .state
                .spin
                .as_ref()
                .map_or(0.0, |spin| contact.turning * spin.leg.radius * outward);
            let mut motions =
                [orbit.speed - orbit.tangent_speed - carried, body.rim().z * outward - carried];
            let law = Traction::begin(
                body,
                contact,
                orbit.urge_and_press(spoke, orbit.speed),
                &mut motions,
            );
            orbit.speed = motions[0] + orbit.tangent_speed + carried;
            orbit.rolling = Some(Rolling { law, rim: motions[1] + carried, carried });
            return Some(orbit);
        }
        let slip = orbit.speed - orbit.tangent_speed;
        let stopped = slip.abs() <= orbit.resistance(spoke, orbit.speed) * STOPPED;
        orbit.sense = if stopped { spoke.perp_dot(orbit.acceleration) } else { slip }.signum();
        orbit.speed = if stopped { orbit.tangent_speed } else { orbit.speed };
        Some(orbit)
    }

    fn normal_acceleration(&self, spoke: DVec2, speed: f64) -> f64 {
        self.dragged - self.outward * (speed * speed / self.radius + self.acceleration.dot(spoke))
    }

    fn resistance(&self, spoke: DVec2, speed: f64) -> f64 {
        self.material.most_friction(self.normal_acceleration(spoke, speed)) + self.drag
    }

    fn urge_and_press(&self, spoke: DVec2, speed: f64) -> (f64, f64) {
        (spoke.perp_dot(self.acceleration), self.normal_acceleration(spoke, speed))
    }

    /// How its speed and its rim change.
    fn gains(&self, spoke: DVec2, speed: f64) -> [f64; 2] {
        let (urge, press) = self.urge_and_press(spoke, speed);
        match &self.rolling {
            Some(rolling) => rolling.law.rates(urge, press),
            None => [urge - self.sense * self.resistance(spoke, speed), 0.0],
        }
    }

    /// Its spoke, speed and rim after `time`.
    fn follow(&self, time: f64) -> (DVec2, f64, f64) {
        let start = DVec3::new(0.0, self.speed, self.rolling.map_or(0.0, |rolling| rolling.rim));
        let turned = |distance: f64| direction(distance / self.radius).rotate(self.spoke);
        let rate_at = |spoke: DVec2, speed: f64| {
            let [gain, turning] = self.gains(spoke, speed);
            DVec3::new(speed, gain, turning)
        };
        let rate = |state: DVec3| rate_at(turned(state.x), state.y);
        let first = rate_at(self.spoke, self.speed);
        let second = rate(start + first * (0.5 * time));
        let third = rate(start + second * (0.5 * time));
        let fourth = rate(start + third * time);
        let end = start + (first + 2.0 * (second + third) + fourth) * (time / 6.0);
        let spoke = turned(end.x);
        let inertia = match &self.rolling {
            Some(Rolling { law, .. }) if law.is_lossless() => law.inertia,
            None if self.material.friction == 0.0 && self.drag == 0.0 => 0.0,
            _ => return (spoke, end.y, end.z),
        };
        let work = 2.0 * self.radius * self.acceleration.dot(spoke - self.spoke) / (1.0 + inertia);
        let speed = (self.speed * self.speed + work).max(0.0).sqrt().copysign(end.y);
        (spoke, speed, end.z + (speed - end.y))
    }

    /// The position and velocity after `time`, and the speed of the rim if this law sets it.
    pub fn state(&self, time: f64) -> (DVec2, DVec2, Option<f64>) {
        let (spoke, speed, rim) = self.follow(time);
        (
            self.centre.at(time) + spoke * self.radius,
            self.centre.velocity_at(time) + spoke.perp() * speed,
            self.rolling.map(|_| rim * self.outward),
        )
    }

    /// A parabola that stands in for the orbit, and for how long. It ends early where the surface
    /// stops pushing, friction stops the ball, or `faces` (given a time and a place) says no.
    pub fn leg(&self, most: f64, faces: impl Fn(f64, DVec2) -> bool) -> (Parabola, f64) {
        let resistance = match self.rolling {
            Some(_) => self.gains(self.spoke, self.speed)[0].abs(),
            None => self.resistance(self.spoke, self.speed),
        };
        let (length, speed) = (self.stride, self.speed.abs());
        let strongest = 4.0 * (self.acceleration.length() + resistance);
        let natural = 2.0 * length / (speed + (speed * speed + 2.0 * strongest * length).sqrt());
        let goes_on = |time: f64| {
            let (spoke, speed, rim) = self.follow(time);
            let holds = match self.rolling {
                Some(Rolling { law, carried, .. }) => {
                    let (urge, press) = self.urge_and_press(spoke, speed);
                    law.holds(urge, press, [speed - self.tangent_speed - carried, rim - carried])
                }
                None => resistance == 0.0 || (speed - self.tangent_speed) * self.sense > 0.0,
            };
            (self.clings
                || self.normal_acceleration(spoke, speed) >= -ACCELERATION_NOISE * strongest)
                && holds
                && faces(time, self.centre.at(time) + spoke * self.radius)
        };
        let mut lasts = natural.min(most);
        if !goes_on(lasts) {
            let mut safe = 0.0;
            for _ in 0..BISECTIONS {
                let middle = 0.5 * (safe + lasts);
                if goes_on(middle) { safe = middle } else { lasts = middle }
            }
        }
        let (position, velocity) = (
            self.centre.position + self.spoke * self.radius,
            self.centre.velocity + self.spoke.perp() * self.speed,
        );
        let acceleration = if lasts > SHORTEST_FIT * natural {
            (self.state(lasts).0 - position - velocity * lasts) * (2.0 / (lasts * lasts))
        } else {
            let inward = self.spoke * (self.speed * self.speed / self.radius);
            self.centre.acceleration + self.spoke.perp() * self.gains(self.spoke, self.speed)[0]
                - inward
        };
        (Parabola::new(position, velocity, acceleration), lasts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const G: f64 = 980.0;

    /// On a circle of radius 100 about the origin, at `angle` from +X.
    fn orbit(angle: f64, speed: f64, outward: f64, friction: f64, gravity: f64) -> Orbit {
        Orbit {
            centre: Parabola::default(),
            radius: 100.0,
            spoke: direction(angle),
            outward,
            speed,
            tangent_speed: 0.0,
            acceleration: DVec2::new(0.0, -gravity),
            material: Material { restitution: 0.0, friction, falloffs: [0.0; 2] },
            drag: 0.0,
            dragged: 0.0,
            sense: speed.signum(),
            clings: false,
            stride: 100.0 * ORBIT_ANGLE,
            rolling: None,
        }
    }

    /// Follows it leg by leg for `time`, or until the surface lets go.
    fn follow(mut orbit: Orbit, mut time: f64) -> Orbit {
        while time > 0.0 && orbit.normal_acceleration(orbit.spoke, orbit.speed) >= 0.0 {
            let lasts = orbit.leg(time, |_, _| true).1;
            (orbit.spoke, orbit.speed, _) = orbit.follow(lasts);
            time -= lasts;
        }
        orbit
    }

    #[test]
    fn ball_in_a_bowl_reaches_the_bottom_in_a_quarter_of_a_pendulums_period() {
        for swing in [0.1, 0.8, 1.5] {
            // Gauss: the period is that of small swings over the AGM of 1 and cos(swing / 2).
            let means = (0..8).fold((1.0, libm::cos(0.5 * swing)), |(a, b): (f64, f64), _| {
                (0.5 * (a + b), (a * b).sqrt())
            });
            let quarter = core::f64::consts::FRAC_PI_2 * (100.0 / G).sqrt() / means.0;
            let end =
                follow(orbit(swing - core::f64::consts::FRAC_PI_2, 0.0, -1.0, 0.0, G), quarter);
            assert!(end.spoke.distance(DVec2::NEG_Y) < 1e-5, "{swing}: {}", end.spoke);
        }
    }

    #[test]
    fn ball_leaves_a_dome_at_two_thirds_of_its_height() {
        let speed = 20.0;
        let end = follow(orbit(core::f64::consts::FRAC_PI_2, speed, 1.0, 0.0, G), 10.0);
        assert!((end.spoke.y - (2.0 + speed * speed / (100.0 * G)) / 3.0).abs() < 1e-6);
    }

    #[test]
    fn friction_in_a_ring_slows_a_ball_as_one_over_time() {
        // ds/dt = −μ s² / R.
        let end = follow(orbit(0.0, 500.0, -1.0, 0.2, 0.0), 2.0);
        assert!((end.speed - 500.0 / (1.0 + 0.2 * 500.0 * 2.0 / 100.0)).abs() < 1e-5);
    }
}
