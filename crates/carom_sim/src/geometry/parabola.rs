use super::{Bounds, Polynomial};
use crate::dimension::{Linear, Rotary, Vector};

/// Motion at a constant acceleration, from time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Parabola {
    pub position: Vector,
    pub velocity: Vector,
    pub acceleration: Vector,
}

impl Parabola {
    #[inline]
    pub fn new(position: Vector, velocity: Vector, acceleration: Vector) -> Self {
        Self { position, velocity, acceleration }
    }

    #[inline]
    pub fn straight(position: Vector, velocity: Vector) -> Self {
        Self::new(position, velocity, Vector::ZERO)
    }

    /// The parabola that passes three points at the start, middle and end of `duration`.
    pub fn through([start, middle, end]: [Vector; 3], duration: f64) -> Self {
        let (half, whole) = (middle - start, end - start);
        let acceleration = (whole - 2.0 * half) * (4.0 / (duration * duration));
        Self::new(start, (4.0 * half - whole) / duration, acceleration)
    }

    #[inline]
    pub fn at(&self, time: f64) -> Vector {
        self.position + (self.velocity + self.acceleration * (0.5 * time)) * time
    }

    #[inline]
    pub fn velocity_at(&self, time: f64) -> Vector {
        self.velocity + self.acceleration * time
    }

    /// The same motion with its clock started at `time`.
    #[inline]
    pub fn after(&self, time: f64) -> Self {
        Self::new(self.at(time), self.velocity_at(time), self.acceleration)
    }

    #[inline]
    pub fn relative_to(&self, other: &Self) -> Self {
        Self::new(
            self.position - other.position,
            self.velocity - other.velocity,
            self.acceleration - other.acceleration,
        )
    }

    #[inline]
    pub fn is_straight(&self) -> bool {
        self.acceleration == Vector::ZERO
    }

    /// The motion relative to an axis through `origin`, with its part along that unit axis removed.
    #[cfg(dim3)]
    #[inline]
    pub(crate) fn across(&self, origin: Vector, axis: Vector) -> Self {
        let across = |vector: Vector| vector.reject_from_normalized(axis);
        Self::new(across(self.position - origin), across(self.velocity), across(self.acceleration))
    }

    /// A box that holds the path from time 0 to `duration`: that of its Bézier control points.
    #[inline]
    pub fn bounds(&self, duration: f64) -> Bounds {
        Bounds::between(self.position, self.at(duration))
            .including(self.position + self.velocity * (0.5 * duration))
    }

    /// No point of the path is further than this from its start within `duration`.
    #[inline]
    pub fn travel(&self, duration: f64) -> f64 {
        (self.velocity.abs() + self.acceleration.abs() * (0.5 * duration)).element_sum() * duration
    }

    /// The length of the path up to `duration`: ∫ |v + a t| dt.
    pub fn length(&self, duration: f64) -> f64 {
        let size = self.acceleration.length();
        // Here the closed form would lose precision, and the midpoint rule is accurate to one part in 1e9.
        if size * duration <= 1.0e-4 * self.velocity.length() {
            return self.velocity_at(0.5 * duration).length() * duration;
        }
        let way = self.acceleration / size;
        let (along, across) = (self.velocity.dot(way), self.velocity.cross_with(way).norm());
        let integral = |speed: f64| {
            let bend = across * across * libm::asinh(speed / across);
            speed * libm::hypot(speed, across) + if bend.is_finite() { bend } else { 0.0 }
        };
        (integral(along + size * duration) - integral(along)) / (2.0 * size)
    }

    /// How far the path is past `origin` along `axis`, over time.
    #[inline]
    pub(crate) fn along(&self, origin: Vector, axis: Vector) -> Polynomial {
        Polynomial::quadratic(
            (self.position - origin).dot(axis),
            self.velocity.dot(axis),
            0.5 * self.acceleration.dot(axis),
        )
    }

    /// The times within `duration` at which it comes to within `reach` of the origin, from outside.
    pub(crate) fn entries(&self, reach: f64, duration: f64) -> impl Iterator<Item = f64> + use<> {
        let ring = Polynomial::quadratic(reach * reach, 0.0, 0.0);
        let gap = self.distance_squared(Vector::ZERO).minus(&ring);
        gap.roots(duration).into_iter().filter(move |&time| gap.derivative().at(time) < 0.0)
    }

    /// The squared distance from `point`, over time.
    pub(crate) fn distance_squared(&self, point: Vector) -> Polynomial {
        let (p, v, a) = (self.position - point, self.velocity, 0.5 * self.acceleration);
        Polynomial([p.dot(p), 2.0 * p.dot(v), v.dot(v) + 2.0 * p.dot(a), 2.0 * v.dot(a), a.dot(a)])
    }
}
