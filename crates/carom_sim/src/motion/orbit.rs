//! Sliding round an arc or a corner. Under gravity this is a pendulum, which has no closed form, so it uses short legs.
//! The angle comes from Runge-Kutta. With no friction, the speed comes from conservation of energy.
//!
//! With s the speed round the circle, r̂ the radial direction and t̂ the tangent, the surface pushes with N = ∓(s²/R +
//! a·r̂). The tangential acceleration a·t̂ then goes into the law of [`Traction`].

use bevy_math::{DVec2, DVec3};

use super::traction::Traction;
use crate::body::Body;
use crate::contact::WallContact;
use crate::context::StepContext;
use crate::geometry::{Form, Parabola, direction};
use crate::tolerance::{ACCELERATION_NOISE, ORBIT_ANGLE};

/// Enough to find the end of a leg to within 1e-13 of its length.
const BISECTIONS: u32 = 44;
/// A leg shorter than this fraction of the longest has too little precision to fit a parabola to its end point.
const SHORTEST_FIT: f64 = 0.01;

pub(super) struct Orbit {
    centre: Parabola,
    radius: f64,
    /// The direction from the centre to the ball at time 0.
    spoke: DVec2,
    outward: f64,
    /// Anticlockwise speeds about the centre: the ball's, and the turning surface's.
    speed: f64,
    tangent_speed: f64,
    acceleration: DVec2,
    clings: bool,
    /// The longest distance that one leg may cover.
    stride: f64,
    law: Traction,
    /// The ball's rim speed, and that of a ball that turns with the wall. Both are signed in the orbit's direction,
    /// which matches the contact's tangent only on the outside of a curve.
    rim: f64,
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
        let (carried, rim) = Traction::rims(body, contact);
        let radius = body.flight.path.position.distance(centre.position);
        // The parabola's error is radius × angle³ / 40, which must not take a point-sized ball through a wall.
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
            acceleration: body.forces().0 - centre.acceleration,
            clings: body.properties.clings,
            law: Traction::of(body, contact),
            rim: rim * outward,
            carried: carried * outward,
        };
        orbit.begin();
        Some(orbit)
    }

    fn begin(&mut self) {
        let mut motions = self.motions(self.speed, self.rim);
        self.law = self.law.begin(self.urge_and_press(self.spoke, self.speed), &mut motions);
        self.speed = motions[0] + self.tangent_speed + self.carried;
        self.rim = motions[1] + self.carried;
    }

    /// The speed and the rim speed, relative to the surface.
    fn motions(&self, speed: f64, rim: f64) -> [f64; 2] {
        [speed - self.tangent_speed - self.carried, rim - self.carried]
    }

    fn normal_acceleration(&self, spoke: DVec2, speed: f64) -> f64 {
        -self.outward * (speed * speed / self.radius + self.acceleration.dot(spoke))
    }

    fn urge_and_press(&self, spoke: DVec2, speed: f64) -> (f64, f64) {
        (spoke.perp_dot(self.acceleration), self.normal_acceleration(spoke, speed))
    }

    /// The rates of change of the ball's speed and rim speed.
    fn gains(&self, spoke: DVec2, speed: f64) -> [f64; 2] {
        let (urge, press) = self.urge_and_press(spoke, speed);
        self.law.rates(urge, press)
    }

    /// The ball's radial direction, speed and rim speed after `time`.
    fn follow(&self, time: f64) -> (DVec2, f64, f64) {
        let start = DVec3::new(0.0, self.speed, self.rim);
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
        let Some((inertia, follows)) = self.law.lossless() else { return (spoke, end.y, end.z) };
        let work = 2.0 * self.radius * self.acceleration.dot(spoke - self.spoke) / (1.0 + inertia);
        let speed = (self.speed * self.speed + work).max(0.0).sqrt().copysign(end.y);
        (spoke, speed, end.z + (speed - end.y) * follows)
    }

    /// The position and velocity after `time`, and the speed of the rim if this law sets it.
    pub fn state(&self, time: f64) -> (Parabola, Option<f64>) {
        let ((spoke, speed, rim), centre) = (self.follow(time), self.centre.after(time));
        let path = Parabola::straight(
            centre.position + spoke * self.radius,
            centre.velocity + spoke.perp() * speed,
        );
        (path, (self.law.inertia > 0.0).then_some(rim * self.outward))
    }

    /// A parabola that approximates the orbit, and for how long. It ends early if the surface stops pushing, friction
    /// stops the ball, or `faces` returns false for a time and a position.
    pub fn leg(&self, most: f64, faces: impl Fn(f64, DVec2) -> bool) -> (Parabola, f64) {
        let resistance = self.gains(self.spoke, self.speed)[0].abs();
        let (length, speed) = (self.stride, self.speed.abs());
        let strongest = 4.0 * (self.acceleration.length() + resistance);
        let natural = 2.0 * length / (speed + (speed * speed + 2.0 * strongest * length).sqrt());
        let goes_on = |time: f64| {
            let (spoke, speed, rim) = self.follow(time);
            let (urge, press) = self.urge_and_press(spoke, speed);
            (self.clings || press >= -ACCELERATION_NOISE * strongest)
                && self.law.holds(urge, press, self.motions(speed, rim))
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
            (self.state(lasts).0.position - position - velocity * lasts) * (2.0 / (lasts * lasts))
        } else {
            let inward = self.spoke * (self.speed * self.speed / self.radius);
            self.centre.acceleration + self.spoke.perp() * self.gains(self.spoke, self.speed)[0]
                - inward
        };
        (Parabola::new(position, velocity, acceleration), lasts)
    }
}

#[cfg(all(test, not(dim3)))]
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
            clings: false,
            stride: 100.0 * ORBIT_ANGLE,
            law: Traction::new(None, friction, 0.0),
            rim: 0.0,
            carried: 0.0,
        }
    }

    /// Follows the orbit leg by leg for `time`, or until the ball leaves the surface.
    fn follow(mut orbit: Orbit, mut time: f64) -> Orbit {
        while time > 0.0 && orbit.normal_acceleration(orbit.spoke, orbit.speed) >= 0.0 {
            orbit.begin();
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
