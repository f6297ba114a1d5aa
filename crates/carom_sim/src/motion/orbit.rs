//! Sliding round an arc or a corner. Under gravity this is a pendulum, which has no closed form, so
//! it goes in short legs: the angle by Runge-Kutta and, with no friction, the speed from energy.
//!
//! With s the speed round the circle, r̂ the spoke and t̂ the tangent, the surface pushes with
//! N = ∓(s²/R + a·r̂), and ds/dt = a·t̂ − sign(slip) (μ |N| + drag).

use bevy_math::DVec2;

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
    /// The direction in which it slips over the surface.
    sense: f64,
    clings: bool,
    /// The longest leg.
    stride: f64,
}

impl Orbit {
    /// `None` if the surface is flat.
    pub fn on(context: &StepContext, body: &Body, contact: &WallContact) -> Option<Self> {
        let (wall, piece) = context.walls.piece(contact.surface.0);
        let Form::Round { centre, outward, .. } = piece.surface(contact.surface.1)?.form else {
            return None;
        };
        let frame = context.frame(wall, body.flight.time);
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
            material: contact.material,
            drag,
            sense: 0.0,
            clings: body.properties.clings,
        };
        let slip = orbit.speed - orbit.tangent_speed;
        let stopped = slip.abs() <= orbit.resistance(spoke, orbit.speed) * STOPPED;
        orbit.sense = if stopped { spoke.perp_dot(orbit.acceleration) } else { slip }.signum();
        orbit.speed = if stopped { orbit.tangent_speed } else { orbit.speed };
        Some(orbit)
    }

    fn normal_acceleration(&self, spoke: DVec2, speed: f64) -> f64 {
        -self.outward * (speed * speed / self.radius + self.acceleration.dot(spoke))
    }

    fn resistance(&self, spoke: DVec2, speed: f64) -> f64 {
        self.material.most_friction(self.normal_acceleration(spoke, speed)) + self.drag
    }

    fn gain(&self, spoke: DVec2, speed: f64) -> f64 {
        spoke.perp_dot(self.acceleration) - self.sense * self.resistance(spoke, speed)
    }

    fn spoke_and_speed(&self, time: f64) -> (DVec2, f64) {
        let start = DVec2::new(0.0, self.speed);
        let turned = |distance: f64| direction(distance / self.radius).rotate(self.spoke);
        let rate = |state: DVec2| DVec2::new(state.y, self.gain(turned(state.x), state.y));
        let first = DVec2::new(self.speed, self.gain(self.spoke, self.speed));
        let second = rate(start + first * (0.5 * time));
        let third = rate(start + second * (0.5 * time));
        let fourth = rate(start + third * time);
        let end = start + (first + 2.0 * (second + third) + fourth) * (time / 6.0);
        let spoke = turned(end.x);
        if self.material.friction > 0.0 || self.drag > 0.0 {
            return (spoke, end.y);
        }
        let squared =
            self.speed * self.speed + 2.0 * self.radius * self.acceleration.dot(spoke - self.spoke);
        (spoke, squared.max(0.0).sqrt().copysign(end.y))
    }

    /// The position and velocity after `time`.
    pub fn state(&self, time: f64) -> (DVec2, DVec2) {
        let (spoke, speed) = self.spoke_and_speed(time);
        (
            self.centre.at(time) + spoke * self.radius,
            self.centre.velocity_at(time) + spoke.perp() * speed,
        )
    }

    /// A parabola that stands in for the orbit, and for how long. It ends early where the surface
    /// stops pushing, friction stops the ball, or `faces` (given a time and a place) says no.
    pub fn leg(&self, most: f64, faces: impl Fn(f64, DVec2) -> bool) -> (Parabola, f64) {
        let resistance = self.resistance(self.spoke, self.speed);
        let (length, speed) = (self.stride, self.speed.abs());
        let strongest = 4.0 * (self.acceleration.length() + resistance);
        let natural = 2.0 * length / (speed + (speed * speed + 2.0 * strongest * length).sqrt());
        let goes_on = |time: f64| {
            let (spoke, speed) = self.spoke_and_speed(time);
            (self.clings
                || self.normal_acceleration(spoke, speed) >= -ACCELERATION_NOISE * strongest)
                && (resistance == 0.0 || (speed - self.tangent_speed) * self.sense > 0.0)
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
            self.centre.acceleration + self.spoke.perp() * self.gain(self.spoke, self.speed)
                - inward
        };
        (Parabola::new(position, velocity, acceleration), lasts)
    }
}
