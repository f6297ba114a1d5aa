//! When a ball on a straight line first touches a ball, a plane or a segment.

use crate::precise::{Wide, closest_fraction, first_touch};
use crate::ray_segment::passes_between;
use crate::vector::{Sealed, Vector, narrow, narrow_direction, unit, widen_direction, widen_size};
use bevy_math::{DVec2, Vec2};

/// A circle or a sphere that moves at a constant velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MovingBall<V: Vector> {
    /// The ball's centre at time 0.
    pub center: V,
    /// Its velocity.
    pub velocity: V,
    /// Its radius. 0 is a point, and a ball of negative radius hits nothing.
    pub radius: f32,
}

impl<V: Vector> MovingBall<V> {
    /// A ball at `center` at time 0.
    ///
    /// ```
    /// use bevy_math::{Vec2, vec2};
    /// use carom_math::MovingBall;
    ///
    /// let ball = MovingBall::new(Vec2::ZERO, vec2(300.0, 0.0), 8.0);
    /// assert_eq!(ball.radius, 8.0);
    /// ```
    #[must_use]
    pub const fn new(center: V, velocity: V, radius: f32) -> Self {
        Self { center, velocity, radius }
    }

    fn widen(self) -> Option<WideBall<V::Wide>> {
        Some(WideBall {
            center: self.center.widen()?,
            velocity: self.velocity.widen()?,
            radius: widen_size(self.radius)?,
        })
    }
}

/// Where and when a [`MovingBall`] first touches something.
///
/// A ball that already overlaps has an impact at time 0 if it is moving closer, and no impact otherwise. An exact graze
/// counts as an impact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact<V: Vector> {
    /// The time from now, never negative.
    pub time: f32,
    /// The point of contact, on the surface that was hit.
    pub point: V,
    /// The normal of that surface, towards the ball.
    pub normal: V::Direction,
}

/// When `ball` first touches `other`. The point is on `other`, and the normal faces `ball`.
///
/// Returns `None` if the balls are not moving closer or will miss, if a radius is negative, or if an argument or the
/// answer is not finite. [`ball_ball_rebound`](crate::ball_ball_rebound) gives the velocities after the impact.
///
/// ```
/// use bevy_math::{Dir2, vec2};
/// use carom_math::{MovingBall, ball_ball_impact};
///
/// let ball = MovingBall::new(vec2(0.0, 0.0), vec2(3.0, 0.0), 1.0);
/// let other = MovingBall::new(vec2(10.0, 0.0), vec2(-1.0, 0.0), 1.0);
/// let impact = ball_ball_impact(ball, other).unwrap();
/// assert_eq!((impact.time, impact.point, impact.normal), (2.0, vec2(7.0, 0.0), Dir2::NEG_X));
/// ```
#[must_use]
pub fn ball_ball_impact<V: Vector>(ball: MovingBall<V>, other: MovingBall<V>) -> Option<Impact<V>> {
    ball.widen()?.against_ball(other.widen()?)?.narrow()
}

/// When a ball first touches the plane through `point`, from either side. In 2D the plane is an infinite line.
///
/// Returns `None` if the ball is not moving closer, which includes a ball whose centre is on the plane. Also returns
/// `None` if the radius is negative, or if an argument or the answer is not finite.
///
/// ```
/// use bevy_math::{Dir3, Vec3, vec3};
/// use carom_math::{MovingBall, ball_plane_impact};
///
/// let ball = MovingBall::new(vec3(0.0, 7.0, 0.0), vec3(1.0, -2.0, 0.0), 1.0);
/// let impact = ball_plane_impact(ball, Vec3::ZERO, Dir3::Y).unwrap();
/// assert_eq!((impact.time, impact.point, impact.normal), (3.0, vec3(3.0, 0.0, 0.0), Dir3::Y));
/// ```
#[must_use]
pub fn ball_plane_impact<V: Vector>(
    ball: MovingBall<V>,
    point: V,
    normal: V::Direction,
) -> Option<Impact<V>> {
    ball.widen()?.against_plane(point.widen()?, widen_direction::<V>(normal)?)?.narrow()
}

/// When a ball first touches the segment from `a` to `b`: on either side, or on an end.
///
/// A segment of zero length is a point. Returns `None` if the ball will miss or is not moving closer,
/// which includes a ball whose centre is on the segment. Also returns `None` if the radius is negative,
/// or if an argument or the answer is not finite.
///
/// ```
/// use bevy_math::{Dir2, Vec2, vec2};
/// use carom_math::{MovingBall, ball_segment_impact};
///
/// let (a, b) = (Vec2::ZERO, vec2(8.0, 0.0));
/// let falling_at = |x| MovingBall::new(vec2(x, 15.0), vec2(0.0, -1.0), 5.0);
///
/// let side = ball_segment_impact(falling_at(2.0), a, b).unwrap();
/// assert_eq!((side.time, side.point, side.normal), (10.0, vec2(2.0, 0.0), Dir2::Y));
///
/// let end = ball_segment_impact(falling_at(11.0), a, b).unwrap();
/// assert_eq!((end.time, end.point), (11.0, b));
/// ```
#[must_use]
pub fn ball_segment_impact(ball: MovingBall<Vec2>, a: Vec2, b: Vec2) -> Option<Impact<Vec2>> {
    ball.widen()?.against_segment(a.widen()?, b.widen()?)?.narrow()
}

#[derive(Clone, Copy)]
struct WideBall<W> {
    center: W,
    velocity: W,
    radius: f64,
}

impl<W: Wide> WideBall<W> {
    fn against_ball(self, other: Self) -> Option<WideImpact<W>> {
        let offset = self.center - other.center;
        let velocity = self.velocity - other.velocity;
        let reach = self.radius + other.radius;
        let time = first_touch(offset, velocity, reach)?;
        // If the radii are almost zero, the offset at impact is only rounding error. Treat the impact as head on.
        let left = Some(offset + velocity * time).filter(|left| left.length() <= 2.0 * reach);
        let normal = left.and_then(unit).or_else(|| unit(-velocity))?;
        Some(WideImpact {
            time,
            point: other.center + other.velocity * time + normal * other.radius,
            normal,
        })
    }

    fn against_point(self, point: W) -> Option<WideImpact<W>> {
        self.against_ball(Self { center: point, velocity: W::ZERO, radius: 0.0 })
    }

    /// The normal may have any length, so that a segment's normal need not be normalised, which would round it.
    fn against_plane(self, point: W, normal: W) -> Option<WideImpact<W>> {
        let side = (self.center - point).dot(normal);
        let facing = normal * side.signum();
        let closing = -self.velocity.dot(facing);
        (side != 0.0 && closing > 0.0).then(|| {
            let length = normal.length();
            let time = ((side.abs() - self.radius * length) / closing).max(0.0);
            let height = self.radius.min(side.abs() / length);
            let normal = facing / length;
            WideImpact { time, point: self.center + self.velocity * time - normal * height, normal }
        })
    }
}

impl WideBall<DVec2> {
    fn against_segment(self, a: DVec2, b: DVec2) -> Option<WideImpact<DVec2>> {
        let normal = (b - a).perp();
        let on_line = self.against_plane(a, normal);
        let clear_of_line =
            (self.center - a).dot(normal).abs() > self.radius * Wide::length(normal);

        // For a ball that already overlaps, only the nearest point of the segment matters. The segment is convex, so a
        // ball that is leaving does not come back.
        let fraction = closest_fraction(self.center, a, b);
        if fraction == 0.0 || fraction == 1.0 {
            let end = if fraction == 0.0 { a } else { b };
            if (self.center - end).length_squared() <= self.radius * self.radius {
                return self.against_point(end);
            }
        } else if !clear_of_line {
            return on_line;
        }

        let on_side = on_line.filter(|impact| {
            let leading_point = self.center - impact.normal * self.radius;
            clear_of_line && passes_between(leading_point, self.velocity, a, b)
        });
        on_side.or_else(|| {
            [a, b]
                .into_iter()
                .filter_map(|end| self.against_point(end))
                .min_by(|one, other| one.time.total_cmp(&other.time))
        })
    }
}

struct WideImpact<W> {
    time: f64,
    point: W,
    normal: W,
}

impl<W> WideImpact<W> {
    fn narrow<V: Vector<Wide = W>>(self) -> Option<Impact<V>> {
        Some(Impact {
            time: narrow(self.time)?,
            point: V::narrow(self.point)?,
            normal: narrow_direction::<V>(self.normal)?,
        })
    }
}
