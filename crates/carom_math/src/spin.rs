//! Impacts that exchange speed and spin, and the stroke of a billiard cue.

use bevy_math::{DVec3, Dir2, Dir3, Vec2, Vec3};

use crate::precise::{contact_velocity, grip};
use crate::vector::{Sealed, widen, widen_direction, widen_size};

/// A ball that can spin. In 2D, set the z of its velocity, and the x and y of its spin, to zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpinningBall {
    /// Its velocity.
    pub velocity: Vec3,
    /// Its angular velocity about each axis, in radians per second, by the right-hand rule.
    pub spin: Vec3,
    /// Its radius.
    pub radius: f32,
    /// Its mass. 1 by default.
    pub mass: f32,
    /// Its moment of inertia divided by (mass × radius²). The default is 0.4, for a solid sphere.
    pub inertia: f32,
}

impl SpinningBall {
    /// A solid sphere of mass 1.
    #[must_use]
    pub const fn new(velocity: Vec3, spin: Vec3, radius: f32) -> Self {
        Self { velocity, spin, radius, mass: 1.0, inertia: 0.4 }
    }

    /// Sets [`Self::mass`].
    #[must_use]
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets [`Self::inertia`].
    #[must_use]
    pub const fn with_inertia(self, inertia: f32) -> Self {
        Self { inertia, ..self }
    }

    /// Its radius, mass and inertia, if all are above zero.
    fn sizes(&self) -> Option<[f64; 3]> {
        let size = |value: f32| widen(value).filter(|&value| value > 0.0);
        Some([size(self.radius)?, size(self.mass)?, size(self.inertia)?])
    }

    /// The velocity of the ball's point of contact, and the change in slip for each unit of impulse there.
    fn touch(&self, normal: DVec3) -> Option<(DVec3, f64)> {
        let [radius, mass, inertia] = self.sizes()?;
        let point = contact_velocity(self.velocity.widen()?, self.spin.widen()? * radius, normal);
        Some((point, (1.0 + inertia.recip()) / mass))
    }

    /// The ball after an impulse at a point on its surface. `normal` points from there to the ball's centre.
    fn pushed(self, impulse: DVec3, normal: DVec3) -> Option<Self> {
        let [radius, mass, inertia] = self.sizes()?;
        let velocity = Vec3::narrow(self.velocity.widen()? + impulse / mass)?;
        let spin = self.spin.widen()? + impulse.cross(normal) / (inertia * mass * radius);
        Some(Self { velocity, spin: Vec3::narrow(spin)?, ..self })
    }
}

/// The impulse on the first of two bodies. `relative` is the velocity of its point of contact, relative to the other's.
fn impulse(
    relative: DVec3,
    normal: DVec3,
    [inverse_mass, mobility]: [f64; 2],
    [restitution, friction]: [f32; 2],
) -> Option<DVec3> {
    let closing = (-relative.dot(normal)).max(0.0);
    let push = (1.0 + widen(restitution)?.max(0.0)) * closing / inverse_mass;
    Some(normal * push + grip(relative, normal, widen_size(friction)? * push, mobility))
}

/// A spinning ball after it hits a fixed wall. `normal` points towards the ball.
///
/// Friction opposes the slip of the point of contact. The friction impulse is just enough to stop the slip, but at most
/// `friction` times the normal impulse. A ball that is not moving towards the wall is unchanged.
///
/// Returns `None` if the radius, mass or inertia is not above zero, `friction` is negative, or any value is not finite.
///
/// ```
/// use bevy_math::{Dir3, Vec3, vec3};
/// use carom_math::{SpinningBall, spinning_rebound};
///
/// // On a rough floor it leaves rolling, at five sevenths of its speed.
/// let ball = SpinningBall::new(vec3(7.0, -10.0, 0.0), Vec3::ZERO, 1.0);
/// let after = spinning_rebound(ball, Dir3::Y, 1.0, 1.0).unwrap();
/// assert_eq!((after.velocity, after.spin), (vec3(5.0, 10.0, 0.0), vec3(0.0, 0.0, -5.0)));
/// ```
#[must_use]
pub fn spinning_rebound(
    ball: SpinningBall,
    normal: Dir3,
    restitution: f32,
    friction: f32,
) -> Option<SpinningBall> {
    let normal = widen_direction::<Vec3>(normal)?;
    let (point, mobility) = ball.touch(normal)?;
    let inverse_mass = f64::from(ball.mass).recip();
    ball.pushed(impulse(point, normal, [inverse_mass, mobility], [restitution, friction])?, normal)
}

/// Two spinning balls after they collide, with the same friction as in [`spinning_rebound`]. `normal` points from the
/// second ball to the first. Momentum and angular momentum are conserved.
#[must_use]
pub fn spinning_ball_ball_rebound(
    [first, second]: [SpinningBall; 2],
    normal: Dir3,
    restitution: f32,
    friction: f32,
) -> Option<[SpinningBall; 2]> {
    let normal = widen_direction::<Vec3>(normal)?;
    let (own, other) = (first.touch(normal)?, second.touch(-normal)?);
    let inverse_mass = f64::from(first.mass).recip() + f64::from(second.mass).recip();
    let push =
        impulse(own.0 - other.0, normal, [inverse_mass, own.1 + other.1], [restitution, friction])?;
    Some([first.pushed(push, normal)?, second.pushed(-push, -normal)?])
}

/// A stroke of a cue on a ball that lies on a table, seen from above with z up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect), type_path = "carom_math")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CueStroke {
    /// The cue's speed.
    pub speed: f32,
    /// The direction in which the cue points, along the table.
    pub direction: Dir2,
    /// The angle by which the back of the cue is raised, in radians. 0 by default.
    pub elevation: f32,
    /// Where the cue's tip touches the ball, in ball radii from the middle. As the player sees it, x is to the right
    /// and y is up. Beyond about 0.5 a real cue would slip.
    pub offset: Vec2,
    /// The ball's mass divided by the cue's mass. 0.3 by default.
    pub mass_ratio: f32,
    /// The ball's moment of inertia divided by (mass × radius²). 0.4 by default.
    pub inertia: f32,
}

impl CueStroke {
    /// A level stroke on the middle of the ball.
    #[must_use]
    pub const fn new(speed: f32, direction: Dir2) -> Self {
        Self { speed, direction, elevation: 0.0, offset: Vec2::ZERO, mass_ratio: 0.3, inertia: 0.4 }
    }

    /// Sets [`Self::elevation`].
    #[must_use]
    pub const fn with_elevation(self, elevation: f32) -> Self {
        Self { elevation, ..self }
    }

    /// Sets [`Self::offset`].
    #[must_use]
    pub const fn with_offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// Sets [`Self::mass_ratio`].
    #[must_use]
    pub const fn with_mass_ratio(self, mass_ratio: f32) -> Self {
        Self { mass_ratio, ..self }
    }

    /// Sets [`Self::inertia`].
    #[must_use]
    pub const fn with_inertia(self, inertia: f32) -> Self {
        Self { inertia, ..self }
    }

    /// The velocity and the spin that this stroke gives to a ball at rest.
    ///
    /// The impact is elastic, and acts along the cue's direction d at the offset q. The impulse for each unit of the
    /// ball's mass is j = 2V / (1 + m/M + |q|²/k), where V is `speed`, m/M is `mass_ratio` and k is `inertia`. The
    /// table absorbs the downward part. The spin is ω = j (q × d) / (k r), where r is `radius`.
    ///
    /// Returns `None` if the tip misses the ball, the radius or the inertia is not above zero, the speed or the mass
    /// ratio is negative, or any value is not finite.
    ///
    /// ```
    /// use bevy_math::{Dir2, vec2};
    /// use carom_math::CueStroke;
    ///
    /// // Two fifths of the radius above the middle, the ball rolls from the start.
    /// let (velocity, spin) = CueStroke::new(2.0, Dir2::X).with_offset(vec2(0.0, 0.4)).strike(0.03).unwrap();
    /// assert!((velocity.x - 0.03 * spin.y).abs() < 1e-6);
    /// ```
    #[must_use]
    pub fn strike(&self, radius: f32) -> Option<(Vec2, Vec3)> {
        let size = |value: f32| widen(value).filter(|&value| value > 0.0);
        let (radius, inertia) = (size(radius)?, size(self.inertia)?);
        let offset = self.offset.widen().filter(|offset| offset.dot(*offset) <= 1.0)?;
        let ahead = widen_direction::<Vec2>(self.direction)?;
        let (sine, cosine) = libm::sincos(widen(self.elevation)?);
        let (along, up) = ((ahead * cosine).extend(-sine), (ahead * sine).extend(cosine));
        let tip = (ahead.perp() * -offset.x).extend(0.0) + up * offset.y;
        let blow = 2.0 * widen_size(self.speed)?
            / (1.0 + widen_size(self.mass_ratio)? + offset.dot(offset) / inertia);
        Some((
            Vec2::narrow(ahead * (blow * cosine))?,
            Vec3::narrow(tip.cross(along) * (blow / (inertia * radius)))?,
        ))
    }
}
